"""The points that figures draw, from one evaluation: thinned, so that a report does not grow with the rows."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from scipy import special

from reportgen.kernels.arrays import Array
from reportgen.measures.curve import Curve
from reportgen.measures.evaluation import Evaluation
from reportgen.measures.risk import RiskEvaluation
from reportgen.results.performance import FEWEST_SUBJECTS

Points = Iterator[dict[str, Any]]
_ROC_POINTS, _BINS, SCATTER_POINTS, _LINE_POINTS = 150, 40, 3000, 41
_SMALLEST_GROUP = 15  # rows, below which there are fewer groups than ten


def points(name: str, x: Array, y: Array, *band: Array, group: str | None = None) -> Points:
    for values in zip(*(np.asarray(each, float).tolist() for each in (x, y, *band)), strict=True):
        yield {"name": name, "group": group, **dict(zip(("x", "y", "lower", "upper"), values, strict=False))}


def even_rows(count: int, most: int) -> Array:
    return np.linspace(0, count - 1, min(count, most)).round().astype(np.intp)


def _grid(curve: Curve) -> Array:
    """Points that follow the predictions without being anyone's own."""
    span = np.ptp(curve.x)
    places = np.append(curve.x, np.linspace(curve.x[0], curve.x[-1], _LINE_POINTS))
    return np.unique(places.round(2 - int(np.floor(np.log10(span or 1)))))


def calibration_curve(repeats: Sequence[Curve]) -> Points:
    x = _grid(repeats[0])
    return points(
        "calibration", x, *np.mean([[np.interp(x, each.x, y) for y in each.band()] for each in repeats], axis=0)
    )


def calibration_line(evaluation: Evaluation, intercept: float, slope: float) -> Points:
    x, link = _grid(evaluation.curve), evaluation.link
    return points("calibration_line", x, link.inverse(intercept + slope * link.forward(x)))


def calibration_groups(evaluation: Evaluation) -> Points:
    groups = evaluation.risk_groups(int(np.clip(len(evaluation.response.y) // _SMALLEST_GROUP, 1, 10)))
    for group in range(groups.max() + 1):
        part = evaluation.take(np.flatnonzero(groups == group))
        if part.subject_count < FEWEST_SUBJECTS:
            continue
        yield from points(
            "calibration_groups", part.expected.value, part.observed.value, *np.c_[part.observed_interval()].T
        )


def _rates(evaluation: RiskEvaluation, positions: Array) -> tuple[Array, Array]:
    tally = evaluation.tally
    true, false = tally.from_(positions)
    return false[0] / tally.control_total, true[0] / tally.case_total


def roc(evaluation: RiskEvaluation) -> Points:
    rows, cases = len(evaluation.response.y), evaluation.cases.positions[0]
    kept = np.append(even_rows(rows, _ROC_POINTS), cases[even_rows(len(cases), _ROC_POINTS)])
    x, y = _rates(evaluation, np.unique(evaluation.ranking.runs(kept[None]))[None, ::-1])
    if np.isfinite(x + y).all():
        moved = np.append(True, (np.diff(x) != 0) | (np.diff(y) != 0))  # a censored row adds no point
        x, y = x[moved], y[moved]
        straight = (np.diff(x[1:]) == 0) & (np.diff(x[:-1]) == 0) | (np.diff(y[1:]) == 0) & (np.diff(y[:-1]) == 0)
        corners = np.concatenate([[True], ~straight, [True]])
        yield from points("roc", x[corners], y[corners])


def roc_cutoffs(evaluation: RiskEvaluation, cutoffs: Sequence[float]) -> Points:
    for cutoff in cutoffs:
        x, y = _rates(evaluation, evaluation.below(np.array([cutoff])))
        if np.isfinite(x + y).all():
            yield from points("roc_cutoffs", x, y, group=repr(cutoff))


def distribution(evaluation: Evaluation, groups: dict[str | None, Any] | None = None) -> Points:
    values = evaluation.predictions.value[0]
    span = (0, round_up(values.max())) if evaluation.link.is_risk else (values.min(), values.max())
    for group, rows in (groups or {None: slice(None)}).items():
        counts, edges = np.histogram(values[rows], _BINS, span)
        yield from points("distribution", (edges[1:] + edges[:-1]) / 2, counts, group=group)


def distribution_by_outcome(evaluation: RiskEvaluation) -> Points:
    return distribution(evaluation, {"event": evaluation.cases.is_case, "no event": ~evaluation.cases.is_case})


def round_up(risk: float) -> float:
    """The next of 1, 2, 3, 4, 5, 6 or 8 times a power of ten."""
    unit = 10.0 ** np.floor(np.log10(max(risk, 1e-6)))
    return min(1.0, next(step * unit for step in (1, 2, 3, 4, 5, 6, 8, 10) if step * unit >= risk * (1 - 1e-12)))


def residuals(evaluation: Evaluation) -> Points:
    """Fields of scatters, not of curve points."""
    predicted, y = evaluation.predictions.value[0], evaluation.response.y
    rows, errors = even_rows(len(y), SCATTER_POINTS), np.sort(y - predicted)
    yield {"name": "residuals", "x": predicted[rows], "y": y[rows]}
    yield {
        "name": "quantiles",
        "x": special.ndtri((rows + 0.5) / len(y)),
        "y": (errors[rows] - errors.mean()) / errors.std(),
    }
