"""Predictions beside outcomes, in a batch of resamples. A plain estimate is the batch of one."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Generic, Self, TypeVar

import numpy as np

from reportgen.cached import cached
from reportgen.data.predictions import Link, Predictions
from reportgen.data.response import Response
from reportgen.data.sample import count_subjects, subset_subjects
from reportgen.kernels.arrays import Array, as_counts, sums_between
from reportgen.kernels.centiles import rows_at
from reportgen.kernels.clustering import Clusters, allowing_for_clusters
from reportgen.kernels.concordance import Concordance
from reportgen.kernels.distributions import TestValue, critical_value, z_test
from reportgen.kernels.intervals import IDENTITY
from reportgen.kernels.likelihood import Likelihood
from reportgen.kernels.lowess import Smoother
from reportgen.kernels.products import dots
from reportgen.kernels.ranking import Ranking
from reportgen.kernels.sampling import Sampling
from reportgen.kernels.statistic import Statistic, Summary
from reportgen.measures.curve import Curve, CurvePlan, Lowess, bin_edges, smooth_bins
from reportgen.measures.pairs import Pairing, shares, shares_with_influence
from reportgen.measures.recalibration import Recalibration, ScaledLink
from reportgen.results.samples import MANY_SUBJECTS

T = TypeVar("T")


class unweighted(Generic[T]):
    """A cached property that is the same in every resample, so that they all share it."""

    def __init__(self, compute: Callable[[Any], T]) -> None:
        self.compute = compute

    def __get__(self, evaluation: "Evaluation", owner: type) -> T:
        return evaluation.remember(self.compute.__name__, lambda: self.compute(evaluation))


@dataclass(frozen=True)
class Evaluation(ABC):
    response: Response
    predictions: Predictions
    subjects: Array | None = None
    folds: Array | None = None  # concordance then counts only pairs that share a fold
    resample_counts: Array | None = None  # [B or 1, n], how often each row is drawn
    clusters: Clusters | None = None
    has_errors: bool = True  # false where the estimates alone are wanted, as of refits on the original rows
    _shared: dict[object, Any] = field(default_factory=dict, repr=False)

    link: ClassVar[Link]
    lowess_span: ClassVar = 2 / 3

    @property
    def exact(self) -> bool:
        """Whether statistics carry influence values, which those of resamples never do."""
        return self.has_errors and self.resample_counts is None

    @property
    def _counts_rows_once(self) -> bool:
        return self.resample_counts is None and self.response.sampling is None

    @cached
    def weights(self) -> Array:
        """What each row counts for in every statistic, [B or 1, n]: its count times its sampling weight."""
        return self.response.weights(self.resample_counts)

    @cached
    def sampling(self) -> Sampling | None:
        """The design that errors follow."""
        sampling = self.response.sampling
        if sampling is not None and sampling.unit_count == 1:
            return sampling.inside_unit(self.subjects)
        return sampling

    def weighted(self, influence: Array) -> Array:
        """From the derivative by each row's weight to its influence value."""
        return influence if self.sampling is None else influence * self.sampling.weights

    @cached
    def counts(self) -> Array:
        """How often each row is there, whatever its sampling weight."""
        if self.resample_counts is None:
            return np.ones((1, len(self.response.y)), np.intp)
        return as_counts(self.resample_counts)

    @property
    def pair_weights(self) -> Array:
        """The `weights` for the kernels that rank: as integers where they are whole, which sum ten times as fast."""
        return self.counts if self.response.sampling is None else self.weights

    @cached
    def total(self) -> Array:
        return np.array([float(len(self.response.y))]) if self._counts_rows_once else self.weights.sum(axis=1)

    def reweighted(self, counts: Array) -> Self:
        """The same rows, in the resamples that these counts give."""
        return replace(self, resample_counts=counts)

    def bootstrapped(self, counts: Array) -> Self:
        """As `reweighted`, for counts that `Units.bootstrap` drew."""
        return replace(self, response=self.response.redrawn, resample_counts=counts)

    def without_sampling(self) -> Self:
        """For counts of rows, which are never weighted."""
        return self if self.response.sampling is None else self._unsampled

    @cached
    def _unsampled(self) -> Self:
        return replace(self, response=replace(self.response, sampling=None))

    def take(self, rows: Array, response: Response | None = None) -> Self:
        """Some of the rows, in order. `response` is their outcome, where the caller keeps it for its caches."""
        return replace(
            self,
            response=response or self.response.take(rows),
            predictions=self.predictions.take(rows),
            subjects=subset_subjects(self.subjects, rows),
            folds=None if self.folds is None else self.folds[rows],
            resample_counts=None if self.resample_counts is None else self.resample_counts.take(rows, axis=1),
            clusters=None if self.clusters is None else self.clusters.take(rows),
            _shared={},
        )

    def in_set(self, place: int) -> Self:
        """In one imputed set. As it stands, an evaluation speaks of the first."""
        return (
            replace(self, predictions=self.predictions.in_set(place), _shared={}) if self.predictions.others else self
        )

    def sets(self) -> Iterator[Self]:
        return map(self.in_set, range(1 + len(self.predictions.others)))

    def without_clusters(self) -> Self:
        return self if self.clusters is None else replace(self, clusters=None)

    def within_clusters(self) -> Self:
        """With only the pairs of rows that share a cluster."""
        return self if self.clusters is None else replace(self, folds=self.clusters.of_row)

    @cached
    def _error_clusters(self) -> Clusters | None:
        """What errors must allow for beyond a sum over many independent subjects."""
        if self.clusters is not None and self.clusters.present > 1:
            return self.clusters
        if self.sampling is None and self.subjects is not None and 1 < self.subject_count < MANY_SUBJECTS:
            return Clusters(self.subjects)
        return None

    @property
    def subjects_are_clusters(self) -> bool:
        """Whether they are so few that errors treat them as clusters."""
        return self._error_clusters is not None and self._error_clusters is not self.clusters

    @cached
    def _folds_are_clusters(self) -> bool:
        clusters = self._error_clusters
        if clusters is None or self.folds is None:
            return False
        fold_of_cluster = np.zeros(len(clusters.sizes), self.folds.dtype)
        fold_of_cluster[clusters.of_row] = self.folds
        in_one_fold = np.array_equal(fold_of_cluster[clusters.of_row], self.folds)
        return in_one_fold and len(np.unique(self.folds)) == clusters.present

    def summary(self, statistic: Statistic, of_pairs: bool = False) -> Summary:
        """A statistic of these rows, with an error that allows for their subjects, sampling and clusters."""
        of_pairs_within = of_pairs and self._folds_are_clusters
        if self.sampling is not None:
            return statistic.design_summary(self.sampling, self._error_clusters, of_pairs_within)
        return statistic.summary(self.subjects, self._error_clusters, of_pairs_within)

    def test_of_zero(self, statistic: Statistic) -> TestValue:
        """Wald's, before `allowing_for_clusters`."""
        if self.sampling is None:
            return z_test(statistic.value[0] / statistic.standard_error(self.subjects))
        summary = statistic.design_summary(self.sampling)
        return z_test(np.divide(summary.value, summary.se), summary.df)

    def widening(self, statistic: Statistic) -> float:
        """How many times clusters widen a statistic's interval."""
        summary = self.summary(statistic)
        if summary.between is None:
            return 1.0
        return np.sqrt(summary.design_effect) * critical_value(summary.df) / critical_value(self.design_df)

    @property
    def design_df(self) -> float | None:
        return None if self.sampling is None else self.sampling.df

    def remember(self, key: object, compute: Callable[[], T]) -> T:
        if key not in self._shared:
            self._shared[key] = compute()
        return self._shared[key]

    def mean(self, values: Array) -> Statistic:
        """Of row values [B or 1, n]."""
        sums = values.sum(axis=1) if self._counts_rows_once else dots(values, self.weights)
        mean = sums / self.total
        return Statistic(mean, self.weighted((values[0] - mean) / self.total) if self.exact else None)

    @cached
    def observed(self) -> Statistic:
        """The event rate, the risk at the horizon or the mean outcome."""
        return self.mean(self.response.y[None])

    def observed_interval(self) -> tuple[float, float]:
        summary = self.summary(self.observed)
        return IDENTITY.interval(summary.value, summary.se, summary.df or self.subject_count - 1)

    @property
    def subject_count(self) -> int:
        return count_subjects(self.subjects, len(self.response.y))

    @cached
    def expected(self) -> Statistic:
        return self.mean(self.predictions.value)

    @unweighted
    def squared_errors(self) -> Array:
        return np.square(self.response.y - self.predictions.value)

    @cached
    def squared_error(self) -> Statistic:
        return self.mean(self.squared_errors)

    @unweighted
    def ranking(self) -> Ranking:
        predictions = self.predictions
        return Ranking(predictions.value, predictions.link if predictions.linear else predictions.value)

    @cached
    def arranged_weights(self) -> Array:
        if self._counts_rows_once:
            return np.broadcast_to(self.counts, self.ranking.values.shape)
        if self.response.sampling is not None:
            return self.ranking.arrange(self.weights)
        small = self.counts.astype(np.min_scalar_type(self.counts.max(initial=0)))  # to stay in the processor's cache
        return self.ranking.arrange(small).astype(np.intp)

    def below(self, thresholds: Array) -> Array:
        return self.remember(("below", thresholds.tobytes()), lambda: self.ranking.below(thresholds))

    @unweighted
    def concordance(self) -> Concordance:
        return Concordance(self.response.levels, self.ranking)

    def pairings(self) -> list[Pairing]:
        return [Pairing(self.concordance, self.pair_weights, {"c": self.pair_weights})]

    @cached
    def _concordant_shares(self) -> dict[str, Statistic]:
        if self.exact:
            return self.shares_in_folds(self.pairings())
        return shares(self.pairings())

    def shares_in_folds(self, pairings: list[Pairing]) -> dict[str, Statistic]:
        """Of the pairs that share a fold. With a few sampling units in each, their own errors would be far too large.

        A unit then counts the pairs within it twice, so the errors are those of all pairs.
        """
        within = shares_with_influence(pairings, self.folds)
        has_units = self.sampling is not None and self.sampling.units is not None
        if self.folds is None or not has_units or self._folds_are_clusters:
            return within
        among_all = shares_with_influence(pairings, None)
        return {name: replace(each, influence=among_all[name].influence) for name, each in within.items()}

    def concordant_share(self, name: str) -> Statistic:
        return self._concordant_shares[name]

    @cached
    def c(self) -> Statistic:
        return self.concordant_share("c")

    @abstractmethod
    def likelihood(self, weights: Array) -> Likelihood:
        """Of the outcome, given predictions on the link scale."""

    @unweighted
    def scaled_link(self) -> ScaledLink:
        return ScaledLink.of(self.predictions.link)

    @cached
    def recalibration(self) -> Recalibration:
        usable = self.scaled_link.usable
        likelihood = self.likelihood(self.weights if usable is None else self.weights * usable)
        return Recalibration(likelihood, self.scaled_link, self.subjects, self.exact, self.sampling)

    def tests(self) -> dict[str, TestValue]:
        """Those that hold on rows that the model never saw."""
        chance = self.test_of_zero(self.c - 0.5)
        return {**self.recalibration.tests(), "c_chance": chance}

    def tested_statistics(self, test: str) -> list[Statistic]:
        """Those that a test hangs on."""
        match test:
            case "c_chance":
                return [self.c]
            case "slope":
                return [self.recalibration.slope]
            case "intercept":
                return [self.recalibration.intercept]
            case "calibration":
                return [self.recalibration.intercept, self.recalibration.slope]
        return [self.observed - self.expected]

    def allowing_for_clusters(self, name: str, test: TestValue) -> TestValue:
        if self._error_clusters is None:
            return test
        summaries = [self.summary(each) for each in self.tested_statistics(name)]
        if (between := summaries[0].between) is None:
            return test
        return allowing_for_clusters(test, [each.design_effect for each in summaries], between.df)

    def apparent_tests(self) -> dict[str, TestValue]:
        """Those that hold on the rows that the model was fitted to."""
        return {}

    def calibration_line(self) -> tuple[float, float]:
        """The intercept and slope that turn the link into a recalibrated one."""
        return self.recalibration.line

    def intercept_update(self) -> tuple[float, TestValue]:
        """What to add to the link if the slope stays 1, and the test that it is 0."""
        return self.recalibration.intercept.value[0], self.recalibration.tests()["intercept"]

    def target(self) -> Array:
        """Row values [B or 1, n] whose mean is what is predicted."""
        return self.response.y[None]

    def fit_curve(self) -> Curve:
        """The smooth calibration curve, for a batch of one."""
        target = self.target()[0]
        return Lowess(self.ranking, target, self.lowess_span, self.link.limits, self.subjects, self.sampling).curve()

    @cached
    def curve(self) -> Curve:
        curve = replace(self.fit_curve(), internal=self.folds is not None)
        if self._error_clusters is None:
            return curve
        widening = max(self.widening(self.observed - self.expected), self.widening(self.recalibration.slope))
        return curve.widened(widening)

    def curve_like(self, plan: CurvePlan) -> Array:
        """Each member's curve [B, points], smoothed as in the `plan` of a fitted curve."""
        assert isinstance(plan, Smoother)
        edges = self.below(bin_edges(plan))
        weights = self.arranged_weights
        predicted = sums_between(weights * self.ranking.sorted, edges)
        return smooth_bins(plan, sums_between(weights, edges), predicted, self.observed_between(edges))

    def observed_between(self, edges: Array) -> Array:
        """Weighted sums of the `target` between positions in the ranking."""
        return sums_between(self.ranking.arrange(self.weights * self.target()), edges)

    def risk_groups(self, count: int) -> Array:
        """Each row's group, from 0, among at most `count` of equal weight. Equal predictions are never parted."""
        ordered = self.ranking.sorted[0]
        # A centile between two predictions parts the rows as the lower of the two does.
        places = np.arange(1, count) * (len(ordered) - 1) // count
        if self.sampling is not None:
            copies = self.sampling.copies[self.ranking.order[0]]
            places = rows_at(copies, np.arange(1, count) * (copies.sum() - 1) / count)
        limits = np.unique(ordered[places])
        return limits[limits < ordered[-1]].searchsorted(self.predictions.value[0])
