"""Performance in subgroups, and how the levels of a column differ."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from reportgen.data.groups import Part, Rest
from reportgen.kernels.arrays import Array
from reportgen.kernels.clustering import allowing_for_clusters
from reportgen.kernels.distributions import TestValue, chi_squared_test
from reportgen.kernels.sampling import design_test
from reportgen.kernels.statistic import ROUNDING, Summary
from reportgen.measures.measure import Interval
from reportgen.results.performance import HypothesisTest, SubgroupDifference
from reportgen.results.row import Row
from reportgen.validation.parts import AssessedPart, AssessedWithRests, group_row, part_rows, summaries_by_key
from reportgen.validation.plan import Key, Plan

OTHER_LEVELS = "other levels"


def subgroup_rows(
    plan: Plan, sample: str, subgroups: Sequence[Part], assessed: AssessedWithRests, shown: Collection[str]
) -> Iterator[Row]:
    """`assessed` holds the subgroups that are large enough to be shown, and their rests."""
    large = [AssessedPart(part, assessment) for part, assessment in assessed if isinstance(part, Part)]
    rests = {rest.of.name: assessment for rest, assessment in assessed if isinstance(rest, Rest)}
    yield from part_rows(plan, sample, large, shown)
    yield from (group_row(sample, part) for part in subgroups if part.is_small)
    for column, members in groupby(large, lambda each: each.part.column):
        levels = list(members)
        if len(levels) < 2:
            continue
        # Two levels are each other's rest.
        others = [rests.get(own.part.name, other.assessment) for own, other in zip(levels, levels[::-1], strict=True)]
        for model in shown:
            for key, summaries in summaries_by_key(levels, model).items():
                for level, own, rest in zip(levels, summaries, others, strict=True):
                    yield from _difference(model, sample, key, level.part, own, rest.models[model].summaries[key])
                yield from _heterogeneity(model, sample, key, column, summaries)


def _has_error(key: Key, summary: Summary) -> bool:
    """Where all have one prediction, rounding can leave a trace of an error. A ceiling tells the measure's size."""
    least = ROUNDING**2 if np.isfinite(key.measure.scale.highest) else 0
    return bool(np.isfinite(summary.value) and summary.independent_variance > least)


def _difference(model: str, sample: str, key: Key, part: Part, own: Summary, rest: Summary) -> Iterator[Row]:
    are_shares = bool(own.trials and rest.trials and np.isfinite([own.value, rest.value, own.se, rest.se]).all())
    if not (are_shares or (_has_error(key, own) and _has_error(key, rest))):
        return
    gap = Summary.combination(np.array([1.0, -1.0]), [own, rest])
    interval = key.measure.difference_interval(gap, key.at)
    others = key.measure.interval(rest, key.at)
    if are_shares:
        interval = _newcombe(interval, key.measure.interval(own, key.at), others)
    yield SubgroupDifference(
        model=model,
        sample=sample,
        name=key.measure.name,
        at=key.at,
        group=part.name,
        against=OTHER_LEVELS,
        others=others.estimate,
        **interval.fields(),
    )


def _newcombe(gap: Interval, one: Interval, other: Interval) -> Interval:
    """Limits for a difference of two shares, from their own. Unlike Wald's, they hold where a share is near 0 or 1."""
    correlation = 0.0
    if one.se * other.se > 0:  # not 0 where they share clusters or sampling units
        correlation = np.clip((one.se**2 + other.se**2 - gap.se**2) / (2 * one.se * other.se), -1, 1)

    def reach(first: float, second: float) -> float:
        return float(np.sqrt(max(first**2 + second**2 - 2 * correlation * first * second, 0)))

    estimate = one.estimate - other.estimate
    return gap._replace(
        estimate=estimate,
        lower=estimate - reach(one.estimate - one.lower, other.upper - other.estimate),
        upper=estimate + reach(one.upper - one.estimate, other.estimate - other.lower),
    )


def _with_pooled_errors(summaries: Sequence[Summary]) -> Sequence[Summary]:
    """A share of 0 or 1 has no error of its own, so then all take that of the pooled share, and Q is Pearson's test."""
    shares = [(each, each.trials) for each in summaries if each.trials and np.isfinite(each.value)]
    if not any(each.value in (0, 1) for each, _ in shares):
        return summaries
    values = [each.value for each, _ in shares]
    sizes = [trials.effective(each.value, each.se) for each, trials in shares]
    pooled = np.average(values, weights=sizes)
    return [Summary(value, np.sqrt(pooled * (1 - pooled) / size)) for value, size in zip(values, sizes, strict=True)]


def _heterogeneity(model: str, sample: str, key: Key, column: str, summaries: Sequence[Summary]) -> Iterator[Row]:
    known = [each for each in _with_pooled_errors(summaries) if _has_error(key, each)]
    if len(known) > 1:
        group = f"{column}:{key.measure.name}"
        test = _MeasureByLevel(known).cochran_test()
        yield HypothesisTest(model=model, sample=sample, name="heterogeneity", at=key.at, group=group, **vars(test))


@dataclass(frozen=True)
class _MeasureByLevel:
    """One measure at the levels of a column. They are taken to be independent, but for the clusters that they share."""

    summaries: Sequence[Summary]

    @property
    def _values(self) -> Array:
        return np.array([each.value for each in self.summaries])

    @property
    def _precisions(self) -> Array:
        return 1 / np.array([each.independent_variance for each in self.summaries])

    def _against_others(self, level: int) -> Summary:
        """The level less the precision-weighted mean of the others."""
        others = self._precisions
        others[level] = 0
        contrast = -others / others.sum()
        contrast[level] = 1
        return Summary.combination(contrast, self.summaries)

    def _wald_test(self) -> TestValue:
        """With the covariances that shared units and strata give. For independent levels it is Cochran's."""
        contrasts = np.diff(np.eye(len(self.summaries)), axis=0)
        covariance = contrasts @ Summary.design_covariance(self.summaries) @ contrasts.T
        gaps = contrasts @ self._values
        df = max(each.df or 1 for each in self.summaries)
        return design_test(gaps @ np.linalg.pinv(covariance) @ gaps, len(gaps), df)

    def cochran_test(self) -> TestValue:
        deviations = self._values - np.average(self._values, weights=self._precisions)
        test = chi_squared_test(self._precisions @ np.square(deviations), len(self.summaries) - 1)
        if self.summaries[0].sampled:
            test = self._wald_test()
        gaps = [self._against_others(level) for level in range(len(self.summaries))]
        clustered = [gap.between.df for gap in gaps if gap.between]
        if not clustered:
            return test
        return allowing_for_clusters(test, [gap.design_effect for gap in gaps], min(clustered))
