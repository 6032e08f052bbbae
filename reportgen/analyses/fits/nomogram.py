"""The axes of each regression's nomogram. The predictor with the widest effect spans 100 points."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice, product
from typing import NamedTuple

import numpy as np

from reportgen.analyses.analysis import Analysis, FittedRegression
from reportgen.analyses.fits.nomogram_rulers import PointsCurve, Position, Stretches, ticked
from reportgen.data.predictions import Link
from reportgen.errors import InputError
from reportgen.kernels.arrays import Array
from reportgen.kernels.ticks import multiple, multiples, round_steps
from reportgen.models.additive import Addend, Probe, Values, addends, value_name, with_offsets
from reportgen.models.formula_model import fitted_matrix
from reportgen.results.bedside import MOST_POINTS, NomogramAxis, NomogramScale, NoNomogram, Ruler
from reportgen.results.effects import PredictorDistribution
from reportgen.results.row import Row
from reportgen.results.tables import Results

MOST_AXES = 60
_LOWEST_RISK = 0.001  # on the risk axis, unless the outcome is rare
_HIGHEST_RISK = 0.99
_LEAST_SPREAD = 1e-9  # of the predictions, relative to their size
_LEAST_LABELS = 6  # on an even scale


class _Baseline(NamedTuple):
    """What one axis of predictions starts from."""

    horizon: float | None
    stratum: dict[str, str]
    level: float  # the intercept, or the log of the baseline hazard


@dataclass(frozen=True)
class _Addend:
    """One addend of the linear predictor: an axis of `column` for each combination of the `given` levels."""

    probe: Probe
    addend: Addend
    slopes: Array
    column: str
    given: Mapping[str, Values]
    stretches: Stretches | None  # of a number; None for levels

    def effects(self, values: Values) -> Array:
        """[axes, values]."""
        matrix = self.probe.matrix({**self.given, self.column: values})[self.addend.places]
        return np.tensordot(self.slopes, matrix, 1).reshape(-1, len(values))

    def settings(self) -> list[dict[str, str]]:
        return [dict(zip(self.given, map(value_name, each), strict=True)) for each in product(*self.given.values())]


@dataclass(frozen=True)
class _Outline:
    """A part, and its effect at the values that its axes may show."""

    part: _Addend
    values: Values
    effects: Array

    @classmethod
    def of(cls, part: _Addend) -> "_Outline":
        values = part.stretches.grid if part.stretches else part.probe.levels(part.column) or []
        return cls(part, values, part.effects(values))

    def axes(self, model: str, unit: float) -> Iterator[NomogramAxis]:
        part = self.part
        for place, given in enumerate(part.settings()):
            points = self._points(self.effects[place], unit)
            if part.stretches:
                exact = partial(self._exact_points, place, unit)
                rulers = tuple(PointsCurve(part.stretches, points, exact).rulers())
            else:
                rulers = (Ruler(points=tuple(points.tolist()), names=tuple(map(value_name, self.values))),)
            yield NomogramAxis(model=model, column=part.column, given=given, rulers=rulers)

    def _points(self, effects: Array, unit: float) -> Array:
        return (effects - self.effects.min()) / unit

    def _exact_points(self, place: int, unit: float, values: Array) -> Array:
        return self._points(self.part.effects(values)[place], unit)


def nomograms(analysis: Analysis, results: Results) -> Iterator[Row]:
    """The horizons share the axes of the predictors, and each has its own of the risk."""
    horizons = [each.plan.horizon for each in analysis.at_each_horizon]
    for at_each in zip(*(each.regressions() for each in analysis.at_each_horizon), strict=True):
        regression = at_each[0]
        baselines = [
            _Baseline(horizon, stratum, level)
            for horizon, own in zip(horizons, at_each, strict=True)
            for stratum, level in zip(own.predictor.design.stratum_levels, own.rule.levels[0][0].flat, strict=False)
        ]
        try:
            yield from list(_nomogram(regression, baselines, results))
        except InputError:  # a transform does not exist somewhere between the values of the data
            yield NoNomogram(model=regression.applied.model.name, cause="undefined")


def _nomogram(regression: FittedRegression, baselines: Sequence[_Baseline], results: Results) -> Iterator[Row]:
    name = regression.applied.model.name
    if len(regression.rule.coefficients) > 1:
        yield NoNomogram(model=name, cause="competing_events")
        return
    probe = Probe.of(regression.predictor, regression.applied.sample)
    [slopes] = with_offsets(regression.rule.coefficients[0], regression.predictor.design)
    terms = [term for term in probe.design.terms if slopes[term.span].any()]
    if not terms or len({column for term in terms for column in term.data_columns}) > MOST_AXES:
        yield NoNomogram(model=name, cause="too_many_axes" if terms else "no_predictors")
        return
    distributions = {each.column: each for each in results.rows(PredictorDistribution, model=name)}
    parts = []
    for addend in addends(terms):
        levels = {column: probe.levels(column) for column in addend.columns}
        numbers = tuple(column for column, own in levels.items() if own is None)
        if len(numbers) > 1:
            yield NoNomogram(model=name, cause="numbers_interact", columns=numbers)
            return
        factors = {column: own for column, own in levels.items() if own}
        column = numbers[0] if numbers else max(factors, key=lambda each: len(factors[each]))
        factors.pop(column, None)
        stretches = Stretches.of(probe, distributions[column]) if numbers else None
        parts.append(_Addend(probe, addend, slopes[addend.places], column, factors, stretches))
    yield from _rows(regression, baselines, parts)


def _rows(regression: FittedRegression, baselines: Sequence[_Baseline], parts: Sequence[_Addend]) -> Iterator[Row]:
    name = regression.applied.model.name
    if sum(math.prod(map(len, part.given.values())) for part in parts) + len(baselines) - 1 > MOST_AXES:
        yield NoNomogram(model=name, cause="too_many_axes")
        return
    outlines = [_Outline.of(part) for part in parts]
    spans = [float(np.ptp(each.effects)) for each in outlines]
    unit = max(spans) / MOST_POINTS
    least = sum(each.effects.min() for each in outlines)
    [sums] = regression.rule.sums(fitted_matrix(regression.applied.model))
    seen = np.clip([sums.min(), sums.max()], least, least + sum(spans)) - least
    link = regression.rule.link
    varying = [each for each in baselines if _varies(link.inverse(least + each.level + seen))]
    if not varying:
        yield NoNomogram(model=name, cause="no_predictors")
        return
    for outline in outlines:
        yield from outline.axes(name, unit)
    totals = _totals(*seen / unit)
    for horizon, stratum, level in varying:
        origin = float(least + level)
        predictions = _predictions(link, origin, unit, totals)
        yield NomogramScale(
            model=name,
            horizon=horizon,
            stratum=stratum,
            origin=origin,
            unit=unit,
            totals=totals,
            predictions=predictions,
        )


def _varies(predictions: Array) -> bool:
    lowest, highest = predictions
    return highest - lowest > _LEAST_SPREAD * abs(highest)


def _steps(span: float) -> tuple[float, float]:
    """Of an even scale's labels and of its ticks: 50 and 10, 20 and 5, or 10 and 2."""
    labelled, _, finest = islice(round_steps(span / _LEAST_LABELS), 3)
    return labelled, finest


def _even(low: float, high: float, steps: tuple[float, float], position: Position) -> Ruler:
    labelled, values = (multiples(step, low, high) for step in steps)
    points = tuple(position(np.array(values)).tolist())
    return Ruler(points=points, values=tuple(values), ranks=tuple(int(each not in labelled) for each in values))


def _totals(lowest: float, highest: float) -> Ruler:
    """Many predictors make totals possible that nobody has, and an axis over them all would be too coarse to read."""
    labelled, step = _steps(highest - lowest)
    low = multiple(math.floor(round(lowest / step, 6)), step)
    high = multiple(math.ceil(round(highest / step, 6)), step)
    return _even(low, high, (labelled, step), np.asarray)


def _predictions(link: Link, origin: float, unit: float, totals: Ruler) -> Ruler:
    def total_of(predictions: Array) -> Array:
        return (link.forward(predictions) - origin) / unit

    ends = np.array([totals.points[0], totals.points[-1]])
    low, high = link.inverse(origin + unit * ends).tolist()
    if not link.is_risk:
        return _even(low, high, _steps(high - low), total_of)
    low = max(low, min(_LOWEST_RISK, high / 100))
    high = min(high, max(_HIGHEST_RISK, 1 - (1 - low) / 100))
    return ticked(low, high, total_of, float(np.ptp(ends)))
