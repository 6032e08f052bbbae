"""The kinds of measure, and how each gets its interval."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, TypedDict, TypeVar

import numpy as np

from reportgen.kernels.arrays import Array
from reportgen.kernels.centiles import weighted_centiles
from reportgen.kernels.intervals import IDENTITY, Scale, Span, distance_interval
from reportgen.kernels.statistic import ROUNDING, Statistic, Summary
from reportgen.measures.curve import Curve
from reportgen.measures.evaluation import Evaluation
from reportgen.results.outcome import Definition
from reportgen.study.scales import Gives

_BIAS_OF_MAXIMUM = 0.5  # standard errors
EvaluationType = TypeVar("EvaluationType", bound=Evaluation)


class EstimateFields(TypedDict):
    estimate: float
    se: float
    lower: float
    upper: float
    df: float | None
    interval_withheld: bool


class Interval(NamedTuple):
    estimate: float
    se: float = np.nan
    lower: float = np.nan
    upper: float = np.nan
    df: float | None = None
    withheld: bool = False

    def fields(self) -> EstimateFields:
        return EstimateFields(
            estimate=self.estimate,
            se=self.se,
            lower=self.lower,
            upper=self.upper,
            df=self.df if np.isfinite(self.lower) else None,
            interval_withheld=self.withheld,
        )

    def without_limits(self) -> "Interval":
        return Interval(self.estimate, withheld=bool(np.isfinite(self.estimate)))


@dataclass(frozen=True)
class Measure:
    """Equal by its definition, so that it can key a table in another process too."""

    definition: Definition
    compute: Callable[..., Statistic] = field(compare=False)  # from an evaluation, and the cut-off if `per_cutoff`
    scale: Scale = field(default=IDENTITY, compare=False)
    per_cutoff: bool = False
    needs: Gives = "predictions"  # the least that a model must give to have it
    of_pairs: bool = False  # it is a share of pairs of rows
    is_maximum: bool = False  # it is the largest of many noisy values, and so too high in a small sample
    fragile: bool = False  # with few events for each parameter, internal validation has no sound interval for it
    span_at: Callable[[float], Span] | None = field(default=None, compare=False)  # if its range follows the cut-off

    @property
    def name(self) -> str:
        return self.definition.name

    @property
    def is_count(self) -> bool:
        return self.definition.role == "count"

    @property
    def is_of_one_class(self) -> bool:
        """Whether it is a share of the rows with the event, or of those without: the same rows for every model."""
        return self.name in ("sensitivity", "specificity")

    def of(self, evaluation: Evaluation, at: float | None) -> Statistic:
        if self.is_count:
            evaluation = evaluation.without_sampling()
        if not self.per_cutoff:
            return self.compute(evaluation)
        return self.compute(classifying_at(evaluation, at), evaluation.predictions.threshold(at))

    def span(self, at: float | None) -> Span:
        """The values that it can take."""
        if self.span_at is None or at is None:
            return Span(self.scale.lowest, self.scale.highest)
        return self.span_at(at)

    def interval(self, summary: Summary, at: float | None = None) -> Interval:
        if self.is_count or not np.isfinite(summary.value):
            return Interval(summary.value)
        span = self.span(at)
        estimate = span.clip(summary.value)
        if span.highest - estimate < ROUNDING:  # a perfect score has no interval, however its sums round
            estimate = span.highest
        if summary.withheld or (summary.trials is None and self.scale.is_too_steep(estimate, summary.se)):
            return Interval(estimate).without_limits()
        return Interval(estimate, summary.se, *span.around(estimate, *self._limits(estimate, summary)), summary.df)

    def _limits(self, estimate: float, summary: Summary) -> tuple[float, float]:
        if summary.trials is None:
            lower, upper = self.scale.interval(estimate, summary.se, summary.df)
        else:
            lower, upper = summary.trials.interval(estimate, summary.se, summary.df)
        plain_lower, plain_upper = IDENTITY.interval(estimate, summary.se, summary.df)
        if self.is_maximum:
            return np.minimum(lower, plain_lower - _BIAS_OF_MAXIMUM * summary.se), upper
        if summary.reaches_bounds and summary.trials is not None:  # Wilson's interval never does
            return np.fmin(lower, plain_lower), np.fmax(upper, plain_upper)
        return lower, upper

    def difference_interval(self, gap: Summary, at: float | None) -> Interval:
        """Of one value of this measure less another."""
        if not np.isfinite(gap.value):
            return Interval(gap.value)
        span = self.span(at).of_differences()
        estimate = span.clip(gap.value)
        lower, upper = (gap.pairs or IDENTITY).interval(estimate, gap.se, gap.df)
        return Interval(estimate, gap.se, *span.around(estimate, lower, upper), gap.df)


@dataclass(frozen=True)
class CurveMeasure:
    """A summary of the distances from the predictions to the calibration curve."""

    definition: Definition
    summary: Callable[[Array], Array]  # along the last axis
    typical: bool = True  # false if it hangs on the extreme predictions
    of_tail: bool = False  # it follows the largest distances, which another shape of the curve would move most
    at_least: tuple[str, ...] = ()  # the measures that it can never be under, and so neither can its limits
    of_copies: Callable[[Array, Array], float] | None = None  # `summary` of repeated rows, if repeating changes it

    @property
    def name(self) -> str:
        return self.definition.name

    def of(self, curve: Curve) -> float:
        if curve.sets:
            return float(np.mean([self.of(each) for each in curve.sets]))
        if curve.copies is None or self.of_copies is None:
            return float(self.summary(curve.distances))
        return float(self.of_copies(curve.distances, curve.copies))

    def interval(self, curves: Sequence[Curve]) -> Interval:
        """Averaged over repeats."""
        estimate, lower, upper = np.mean([self._with_limits(curve) for curve in curves], axis=0)
        span = Span(0, np.ptp(curves[0].limits))
        return Interval(estimate, np.nan, *span.around(estimate, lower, upper))

    def _with_limits(self, curve: Curve) -> tuple[float, float, float]:
        gaps, noise = curve.gaps_and_noise(self.typical)
        lower, upper = distance_interval(self.summary, gaps, noise)
        # The truth need not have the observed shape; and on a model's own rows, the error of its fit comes on top.
        level = 0.975 if self.of_tail or curve.internal else 0.5
        with_noise = np.quantile(self.summary(np.abs(gaps - noise)), level)
        if not self.typical:  # a few rows decide it, so only the measures that it cannot be under bound it
            lower = 0.0
        estimate = self.of(curve)
        return estimate, min(lower, estimate), max(upper, with_noise, estimate)


def classifying_at(evaluation: EvaluationType, cutoff: float | None) -> EvaluationType:
    """With the refits' own calls in place of their predictions, if they chose this cut-off anew."""
    calls = evaluation.predictions.calls
    if calls is None or calls.at != cutoff:
        return evaluation
    return replace(evaluation, predictions=calls.as_predictions, _shared=evaluation.remember("called", dict))


def curve_intervals(measures: Sequence[CurveMeasure], curves: Sequence[Curve]) -> dict[str, Interval]:
    """By name, with limits in the order that the measures themselves keep. Lesser measures must come first."""
    intervals: dict[str, Interval] = {}
    for measure in measures:
        own = measure.interval(curves)
        lesser = [intervals[name] for name in measure.at_least if name in intervals]
        lower = max(each.lower for each in [own, *lesser])
        upper = max(each.upper for each in [own, *lesser])
        intervals[measure.name] = own._replace(lower=min(lower, own.estimate), upper=upper)
    return intervals


def centile(share: float) -> Callable[[Array], Array]:
    """As R's default; sorting is quicker here than `np.quantile`."""

    def summary(values: Array) -> Array:
        ordered = np.sort(values, axis=-1)
        place = share * (values.shape[-1] - 1)
        low = ordered[..., int(place)]
        high = ordered[..., int(np.ceil(place))]
        return low + (high - low) * (place % 1)

    return summary


def centile_of_copies(share: float) -> Callable[[Array, Array], float]:
    return lambda values, copies: float(weighted_centiles(values, share, copies))
