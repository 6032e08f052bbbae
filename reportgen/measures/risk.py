"""What binary and survival outcomes share: each row has a risk, and ends as a case or a control."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

import numpy as np

from reportgen.cached import cached
from reportgen.kernels.arrays import Array
from reportgen.kernels.concordance import Concordance, Levels
from reportgen.kernels.distributions import Z, critical_value
from reportgen.kernels.intervals import Trials, wilson
from reportgen.kernels.ranking import Cases, Tally
from reportgen.kernels.sampling import Sampling
from reportgen.kernels.statistic import ROUNDING, Statistic
from reportgen.measures.confusion import Confusion
from reportgen.measures.evaluation import Evaluation, unweighted
from reportgen.measures.pairs import Pairing

Amount = TypeVar("Amount", Array, Statistic)


class RiskEvaluation(Evaluation):
    @property
    def class_weights(self) -> Array:
        """What each row counts for as a case or a control."""
        return self.pair_weights

    def arranged_class_weights(self) -> Array:
        weights = self.class_weights
        return self.arranged_weights if weights is self.pair_weights else self.ranking.arrange(weights)

    @unweighted
    def cases(self) -> Cases:
        return Cases(self.ranking, self.response.y > 0)

    @cached
    def tally(self) -> Tally:
        return Tally(self.cases, self.arranged_class_weights())

    def positives(self, thresholds: Array) -> tuple[Array, Array]:
        """The weight of cases, and of controls, predicted at or above each threshold, [B, T]."""
        return self.tally.from_(self.below(thresholds))

    def effective_size(self) -> float:
        """The number of independent, uncensored subjects that would tell the observed risk as well as these rows do."""
        if self.sampling is not None:
            return self._design_size(self.sampling)
        summary = self.observed.summary(self.subjects)
        size = Trials(len(self.response.y), self.subject_count).effective(summary.value, summary.se)
        return size / self.widening(self.observed) ** 2

    def _design_size(self, sampling: Sampling) -> float:
        """Korn and Graubard's, which is smaller for few degrees of freedom."""
        summary = self.summary(replace(self.observed, denominator=sampling.weights))
        assert summary.trials is not None
        return summary.trials.effective(summary.value, summary.se) * (Z / critical_value(summary.df)) ** 2

    def observed_interval(self) -> tuple[float, float]:
        return wilson(self.observed.value[0], self.effective_size())

    def area_under_roc(self) -> Statistic:
        if self.folds is not None:
            classes = Concordance(Levels((~self.cases.is_case).astype(np.intp)), self.ranking)
            pairing = Pairing(classes, self.class_weights, {"area": self.class_weights})
            return self.shares_in_folds([pairing])["area"]
        tally = self.tally
        value = np.divide(*tally.pairs())
        if not self.exact:
            return Statistic(value)
        class_total = np.where(self.cases.is_case, tally.case_total, tally.control_total)
        return Statistic(value, (tally.placements() - value) * self.class_weights[0] / class_total)

    @cached
    def _latest_confusion(self) -> dict[float, Confusion]:
        return {}

    def confusion(self, cutoff: float) -> Confusion:
        """Only the latest is kept: its influence values are four columns."""
        if cutoff not in self._latest_confusion:
            self._latest_confusion.clear()
            self._latest_confusion[cutoff] = self._count_confusion(cutoff)
        return self._latest_confusion[cutoff]

    def _count_confusion(self, cutoff: float) -> Confusion:
        true, false = (each[:, 0] for each in self.positives(np.array([cutoff])))
        differences = (true, false, self.tally.case_total - true, self.tally.control_total - false)
        # Weights for censoring do not sum exactly, which would leave a trace in an empty cell.
        counts = [np.where(np.abs(each) < ROUNDING * self.total, 0, each) for each in differences]
        if not self.exact:
            return Confusion(*map(Statistic, counts))
        positive = self.predictions.value[0] >= cutoff
        is_case = self.cases.is_case
        cells = (positive & is_case, positive & ~is_case, ~positive & is_case, ~positive & ~is_case)
        return Confusion(*map(Statistic, counts, map(self.weights_in, cells)))

    def weights_in(self, cell: Array) -> Array:
        """What each row adds to the cell that these rows make up."""
        return self.weighted(cell.view(np.int8))

    def from_confusion(self, compute: Callable[[Confusion], Statistic], cutoff: float) -> Statistic:
        return compute(self.confusion(cutoff))

    @abstractmethod
    def net_benefit(self, cutoff: float) -> Statistic: ...

    def net_benefits(self, thresholds: Array) -> Array:
        true, false = self.positives(thresholds)
        return net_benefit(true, false, thresholds) / self.total[:, None]


def of_risks(evaluation: Evaluation) -> RiskEvaluation:
    """Where there are cut-offs, bands or thresholds, which only an outcome with risks is given."""
    assert isinstance(evaluation, RiskEvaluation)
    return evaluation


def net_benefit(true: Amount, false: Amount, threshold: Array | float) -> Amount:
    return true - false * (threshold / (1 - threshold))
