"""The kinds of measure, and how each gets its interval."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from reportgen.kernels.arrays import Array
from reportgen.kernels.intervals import IDENTITY, Scale, distance_interval, effective_trials, wilson
from reportgen.kernels.statistic import ROUNDING, Statistic, Summary
from reportgen.measures.curve import Curve
from reportgen.results.outcome import Definition


class Interval(NamedTuple):
    estimate: float
    se: float = np.nan
    lower: float = np.nan
    upper: float = np.nan


@dataclass(frozen=True)
class Measure:
    """Equal by its definition, so that it can key a table in another process too."""

    definition: Definition
    compute: Callable[..., Statistic] = field(compare=False)  # from an evaluation, and the cut-off if `per_cutoff`
    scale: Scale = field(default=IDENTITY, compare=False)
    per_cutoff: bool = False

    @property
    def name(self) -> str:
        return self.definition.name

    @property
    def is_count(self) -> bool:
        return self.definition.role == "count"

    def of(self, evaluation: Any, at: float | None) -> Statistic:
        return self.compute(evaluation, at) if self.per_cutoff else self.compute(evaluation)

    def interval(self, summary: Summary) -> Interval:
        if self.is_count or not np.isfinite(summary.value):
            return Interval(summary.value)
        estimate, se = np.clip(summary.value, self.scale.lowest, self.scale.highest), summary.se
        if self.scale.highest - estimate < ROUNDING:  # a perfect score has no interval, however its sums round
            estimate = self.scale.highest
        if summary.trials is None:
            return Interval(estimate, se, *self.scale.interval(estimate, se, summary.df))
        return Interval(estimate, se, *wilson(estimate, effective_trials(estimate, se, *summary.trials)))


@dataclass(frozen=True)
class CurveMeasure:
    """A summary of the distances from the predictions to the calibration curve."""

    definition: Definition
    summary: Callable[[Array], Any]  # along the last axis
    typical: bool = True  # false if it hangs on the extreme predictions

    @property
    def name(self) -> str:
        return self.definition.name

    def interval(self, curves: Sequence[Curve]) -> Interval:
        """Averaged over repeats."""
        return Interval(*np.mean([self._interval(curve) for curve in curves], axis=0))

    def _interval(self, curve: Curve) -> Interval:
        estimate, (gaps, noise) = self.summary(curve.distances), curve.gaps_and_noise(self.typical)
        lower, upper = distance_interval(self.summary, gaps, noise)
        # The truth need not have the observed shape; and on a model's own rows, the error of its fit comes on top.
        upper = max(upper, np.quantile(self.summary(np.abs(gaps - noise)), 0.975 if curve.internal else 0.5))
        return Interval(estimate, np.nan, min(lower, estimate), max(upper, estimate))


def centile(share: float) -> Callable[[Array], Array]:
    """As R's default; sorting is quicker here than `np.quantile`."""

    def summary(values: Array) -> Array:
        ordered, place = np.sort(values, axis=-1), share * (values.shape[-1] - 1)
        low, high = ordered[..., int(place)], ordered[..., int(np.ceil(place))]
        return low + (high - low) * (place % 1)

    return summary
