"""The performance of models on one set of rows, and the rows of the results that state it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from reportgen.kernels.arrays import Array
from reportgen.kernels.intervals import IDENTITY
from reportgen.kernels.statistic import Summary, average
from reportgen.measures import plots
from reportgen.measures.curve import Curve
from reportgen.measures.evaluation import Evaluation
from reportgen.results.performance import Benefit, CurvePoint, Difference, Estimate
from reportgen.validation.plan import Key, Pair, Plan

Evaluations = Mapping[str, Sequence[Evaluation]]  # by model, one for each repeat, all on the same rows


@dataclass(frozen=True)
class Performance:
    summaries: dict[Key, Summary] = field(default_factory=dict)
    curves: Sequence[Curve] = ()  # one for each repeat
    net_benefits: Array | None = None


@dataclass(frozen=True)
class Assessment:
    models: dict[str, Performance]
    differences: dict[Pair, dict[Key, Summary]]
    event_rate: float | None = None


def assess(plan: Plan, evaluations: Evaluations) -> Assessment:
    """Measure by measure, so that few columns of influence values are held at once."""
    any_one = next(iter(evaluations.values()))[0]
    summaries: dict[str, dict[Key, Summary]] = {model: {} for model in evaluations}
    differences: dict[Pair, dict[Key, Summary]] = {pair: {} for pair in plan.pairs if set(pair) <= set(evaluations)}
    for measure, at in plan.measured():
        statistics = {
            model: average([measure.of(each, at) for each in repeats]) for model, repeats in evaluations.items()
        }
        for model, statistic in statistics.items():
            summaries[model][measure, at] = statistic.summary(any_one.subjects)
        for (model, against), table in differences.items():
            if not measure.is_count:
                table[measure, at] = (statistics[model] - statistics[against]).summary(any_one.subjects)
    models = {
        model: Performance(
            summaries[model], [each.curve for each in repeats if plan.curves], _net_benefits(plan, repeats)
        )
        for model, repeats in evaluations.items()
    }
    return Assessment(models, differences, any_one.observed.value[0])


def _net_benefits(plan: Plan, repeats: Sequence[Any]) -> Array | None:
    if plan.thresholds is None:
        return None
    return np.mean([each.net_benefits(plan.thresholds)[0] for each in repeats], axis=0)


def performance_rows(
    plan: Plan, assessment: Assessment, sample: str, model: str, group: str | None = None
) -> Iterator[object]:
    performance, place = assessment.models[model], {"model": model, "sample": sample, "group": group}
    for (measure, at), summary in performance.summaries.items():
        yield Estimate(**place, name=measure.name, at=at, **measure.interval(summary)._asdict())  # type: ignore[arg-type]
    if performance.curves:
        for each in plan.outcome.curve_measures:
            yield Estimate(**place, name=each.name, **each.interval(performance.curves)._asdict())  # type: ignore[arg-type]
        yield from curve_points(model, sample, plots.calibration_curve(performance.curves))
    if plan.thresholds is not None and performance.net_benefits is not None:
        yield from _decision_rows(model, sample, plan.thresholds, performance.net_benefits, assessment.event_rate)


def difference_rows(assessment: Assessment, sample: str, group: str | None = None) -> Iterator[Difference]:
    for (model, against), table in assessment.differences.items():
        for (measure, at), summary in table.items():
            lower, upper = IDENTITY.interval(summary.value, summary.se)
            values: dict[str, Any] = {"estimate": summary.value, "se": summary.se, "lower": lower, "upper": upper}
            yield Difference(
                model=model, against=against, sample=sample, name=measure.name, at=at, group=group, **values
            )


def curve_points(model: str, sample: str, points: Any) -> Iterator[CurvePoint]:
    return (CurvePoint(model=model, sample=sample, **point) for point in points)


def _decision_rows(model: str, sample: str, thresholds: Array, benefits: Array, rate: Any) -> Iterator[object]:
    treat_all = (rate - thresholds) / (1 - thresholds)
    yield from curve_points(model, sample, plots.points("decision", thresholds, benefits))
    yield from curve_points(model, sample, plots.points("treat_all", thresholds, treat_all))
    ahead = benefits > np.maximum(treat_all, 0) + 1e-9
    for start, stop in np.flatnonzero(np.diff(ahead, prepend=False, append=False)).reshape(-1, 2):
        yield Benefit(model=model, sample=sample, lower=thresholds[start], upper=thresholds[stop - 1])
