"""Evaluating risks of a binary outcome."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from reportgen.cached import cached
from reportgen.data.predictions import LOGIT_LINK
from reportgen.kernels.arrays import Array, softplus
from reportgen.kernels.distributions import TestValue, chi_squared_test, z_test
from reportgen.kernels.inference import design_effect
from reportgen.kernels.likelihood import Binomial
from reportgen.kernels.statistic import Statistic
from reportgen.measures.confusion import Confusion
from reportgen.measures.evaluation import unweighted
from reportgen.measures.risk import RiskEvaluation, net_benefit


class BinaryEvaluation(RiskEvaluation):
    link = LOGIT_LINK

    def likelihood(self, weights: Array) -> Binomial:
        return Binomial(self.response.y, weights)

    @cached
    def c(self) -> Statistic:
        area = self.area_under_roc()
        if area.influence is None or self.sampling is not None:
            return area
        # DeLong's divisor is one less than each class; Obuchowski's, one less than the subjects in it.
        is_case = self.cases.is_case
        factors = np.where(is_case, self._divisor_factor(is_case), self._divisor_factor(~is_case))
        return replace(area, influence=area.influence * factors)

    def _divisor_factor(self, rows: Array) -> float:
        size = np.count_nonzero(rows if self.subjects is None else np.bincount(self.subjects[rows]))
        return np.sqrt(np.divide(size, size - 1))

    def observed_between(self, edges: Array) -> Array:
        cases, _ = self.tally.before(edges)
        return np.diff(cases, axis=1)

    @unweighted
    def log_losses(self) -> Array:
        return softplus(self.predictions.link * (1 - 2 * self.response.y))

    @cached
    def log_loss(self) -> Statistic:
        return self.mean(self.log_losses)

    def nagelkerke(self) -> Statistic:
        rate = self.observed
        null = rate * rate.log() + (1 - rate) * (1 - rate).log()
        return (1 - (2 * (self.log_loss + null)).exp()) / (1 - (2 * null).exp())

    @unweighted
    def risks_of_cases(self) -> Array:
        return self.predictions.value * self.response.y

    def discrimination_slope(self) -> Statistic:
        of_cases = self.mean(self.risks_of_cases)
        return of_cases / self.observed - (self.expected - of_cases) / (1 - self.observed)

    def average_precision(self) -> Statistic:
        influence = self.weighted(self.tally.average_precision_influence()) if self.exact else None
        return Statistic(self.tally.average_precision(), influence)

    def kolmogorov_smirnov(self) -> Statistic:
        below, above = self.tally.gaps()
        value = np.maximum(below.max(axis=1, initial=0), above.max(axis=1, initial=0))
        value[self.tally.case_total * self.tally.control_total == 0] = np.nan
        if not self.exact or np.isnan(value[0]):
            return Statistic(value)
        if below.max() >= above.max():
            cutoff = self._risk_of_case(int(below.argmax()))
        else:
            cutoff = np.nextafter(self._risk_of_case(int(above.argmax())), np.inf)
        cells = self.confusion(cutoff)
        return Statistic(value, (cells.tp / (cells.tp + cells.fn) - cells.fp / (cells.fp + cells.tn)).influence)

    def _risk_of_case(self, rank: int) -> float:
        return self.ranking.sorted[0, self.cases.positions[0, rank]]

    def from_confusion(self, compute: Callable[[Confusion], Statistic], cutoff: float) -> Statistic:
        """The rows of one cell have one influence, so the arithmetic is done on four values and not on every row."""
        if not self.exact:
            return compute(self.confusion(cutoff))
        counts, cell_of_row = self._cells(cutoff)
        by_cell = compute(Confusion(*map(Statistic, counts, np.eye(len(counts)))))
        influence, denominator = (
            None if each is None else self.weighted(each.take(cell_of_row))
            for each in (by_cell.influence, by_cell.denominator)
        )
        return replace(by_cell, influence=influence, denominator=denominator)

    @cached
    def _latest_cells(self) -> dict[float, tuple[list[Array], Array]]:
        return {}

    def _cells(self, cutoff: float) -> tuple[list[Array], Array]:
        """The weight in each cell, and each row's cell, in the order of `Confusion`. Only the latest are kept."""
        if cutoff not in self._latest_cells:
            is_negative = ~(self.predictions.value[0] >= cutoff)
            cell_of_row = 2 * is_negative + ~self.cases.is_case
            self._latest_cells.clear()
            self._latest_cells[cutoff] = list(np.bincount(cell_of_row, self.weights[0], 4)[:, None]), cell_of_row
        return self._latest_cells[cutoff]

    def net_benefit(self, cutoff: float) -> Statistic:
        cells = self.confusion(cutoff)
        return net_benefit(cells.tp, cells.fp, cutoff) / cells.total

    def tests(self) -> dict[str, TestValue]:
        if self.sampling is not None:
            [terms] = self.tested_statistics("spiegelhalter")
            return super().tests() | {"spiegelhalter": self.test_of_zero(terms)}
        own = {"spiegelhalter": self._spiegelhalter(), "hosmer_lemeshow": self._hosmer_lemeshow(fitted=0)}
        return super().tests() | own

    def tested_statistics(self, test: str) -> list[Statistic]:
        if test == "spiegelhalter":
            return [self.mean(self._spiegelhalter_terms()[None])]
        return super().tested_statistics(test)

    def _spiegelhalter_terms(self) -> Array:
        risk = self.predictions.value[0]
        return (self.response.y - risk) * (1 - 2 * risk)

    def _spiegelhalter(self) -> TestValue:
        risk = self.predictions.value[0]
        terms = self._spiegelhalter_terms()
        variance = np.square(1 - 2 * risk) @ (risk * (1 - risk)) * design_effect(terms, self.subjects)
        return z_test(terms.sum() / np.sqrt(variance))

    def apparent_tests(self) -> dict[str, TestValue]:
        """Hosmer and Lemeshow's test takes counts for binomial, which weighted ones are not."""
        return {"hosmer_lemeshow": self._hosmer_lemeshow(fitted=2)} if self.sampling is None else {}

    def _hosmer_lemeshow(self, fitted: int) -> TestValue:
        groups = self.risk_groups(10)
        residuals = self.response.y - self.predictions.value[0]
        size = np.bincount(groups)
        df = len(size) - fitted
        if df <= 0:
            return chi_squared_test(np.nan, 0)
        expected = np.bincount(groups, self.predictions.value[0])
        excess = np.bincount(groups, residuals)
        parts = np.where(excess == 0, 0, excess**2 / (expected * (1 - expected / size)))
        return chi_squared_test(parts.sum() / design_effect(residuals, self.subjects), df)
