"""The points of the effect plots: each predictor in turn, with the others at their median or commonest level."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from reportgen.analyses.fits.typical import Changes, TypicalSubject
from reportgen.kernels.arrays import Array
from reportgen.models.contrasts import Cause
from reportgen.results.effects import EffectPoint, PredictorDistribution, Value

_POINTS = 41  # of a curve, evenly spaced; the quartiles and the median are added
_MOST_PANELS = 30
_MOST_CURVES = 6  # in one panel


class _EffectPoint(NamedTuple):
    column: str
    by: str | None
    level: Value | None
    value: Value

    @property
    def changes(self) -> Changes:
        if self.by is None or self.level is None:
            return {self.column: self.value}
        return {self.column: self.value, self.by: self.level}


def effect_curves(
    cause: Cause, subject: TypicalSubject, partners: Mapping[str, Sequence[str]], effects: Mapping[str, float]
) -> Iterator[EffectPoint]:
    """`partners` are the columns that each interacts with. Of many, those with the largest `effects` are drawn."""
    strongest = set(sorted(effects, key=lambda column: -effects[column])[:_MOST_PANELS])
    points = [each for column in partners if column in strongest for each in _points(subject, column, partners[column])]
    columns = subject.columns([{}, *(each.changes for each in points)])
    if np.isnan(columns[0]).any():
        return
    for point, (estimate, lower, upper) in zip(points, _heights(cause, columns[1:], columns[0]).tolist(), strict=True):
        yield EffectPoint(model=cause.name, **point._asdict(), estimate=estimate, lower=lower, upper=upper)


def _points(subject: TypicalSubject, column: str, partners: Sequence[str]) -> Iterator[_EffectPoint]:
    """A curve for each level of the first factor that it interacts with, of those that have few levels."""
    by = next((each for each in partners if 0 < len(subject.distributions[each].levels) <= _MOST_CURVES), None)
    values = _values(subject.distributions[column])
    for level in subject.distributions[by].levels if by else [None]:
        yield from (_EffectPoint(column, by, level, value) for value in values)


def _values(distribution: PredictorDistribution) -> Sequence[Value]:
    if distribution.levels:
        return distribution.levels
    first, *middle, last = distribution.centiles
    if first == last:
        last += 1  # the step of its effect
    even = np.linspace(first, last, _POINTS)
    # Whether an even point equals a quartile, or only nearly does, must not rest on rounding.
    is_apart = np.abs(even[:, None] - middle).min(axis=1) > 1e-6 * (last - first)
    return sorted({*middle, *even[is_apart].tolist()})


def _heights(cause: Cause, columns: Array, typical: Array) -> Array:
    """The estimate and its limits, [k, 3]. A model without an intercept has only ratios against the typical subject."""
    if cause.intercept is None:
        columns = columns - typical
    middle = cause.total(columns) + (cause.intercept or 0)
    reach = cause.uncertainty.reach(columns[:, :-1], cause.intercept is not None) if cause.uncertainty else np.nan
    heights = np.column_stack([middle, middle - reach, middle + reach])
    return np.exp(heights) if cause.intercept is None else cause.link.inverse(heights)
