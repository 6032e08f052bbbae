"""What each predictor does in a regression: its effect between two values, and the tests of its terms."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from reportgen.analyses.analysis import Analysis
from reportgen.analyses.fits.effect_curves import effect_curves
from reportgen.analyses.fits.typical import TypicalSubject
from reportgen.errors import InputError, setting
from reportgen.formula.design import Design
from reportgen.formula.levels import level_text
from reportgen.formula.roles import Part
from reportgen.kernels.arrays import Array
from reportgen.models.base import Model
from reportgen.models.contrasts import Cause, causes_of
from reportgen.models.formula_model import FormulaPredictor
from reportgen.results.effects import Effect, PredictorDistribution, TermTest, Value
from reportgen.results.row import Row
from reportgen.results.tables import Results

_MOST_COMBINATIONS = 64  # of the levels of the factors that one column interacts with


@dataclass(frozen=True)
class _Comparison:
    column: str
    low: Value
    high: Value
    held: dict[str, Value]
    given: str | None


def effects(analysis: Analysis, results: Results) -> Iterator[Row]:
    per = analysis.study.data.per
    for model in analysis.models:
        distributions = {row.column: row for row in results.rows(PredictorDistribution, model=model.name)}
        if isinstance(model.predictor, FormulaPredictor) and distributions.keys() == set(model.predictor.columns):
            yield from _model_rows(model, distributions, per)


def _model_rows(
    model: Model, distributions: Mapping[str, PredictorDistribution], per: Mapping[str, float]
) -> Iterator[Row]:
    for cause in causes_of(model):
        subject = TypicalSubject(cause.design, {column: distributions[column] for column in cause.design.columns})
        partners = _partners(subject.design, cause.slopes, model.summary.tuned)
        rows = list(_effects(cause, subject, partners, per))
        yield from rows
        yield from _term_tests(cause, subject.design)
        if cause.name == model.name:
            yield from effect_curves(cause, subject, partners, _largest_effects(rows))


def _largest_effects(rows: Sequence[Effect]) -> dict[str, float]:
    largest: dict[str, float] = {}
    for row in rows:
        largest[row.column] = max(largest.get(row.column, 0), abs(row.estimate))
    return largest


def _partners(design: Design, slopes: Array, is_tuned: bool) -> dict[str, list[str]]:
    """Each column that selection or the lasso left in the model, with those that it still interacts with."""
    sharing: dict[str, set[str]] = {}
    for role, slope in zip(design.roles, slopes, strict=True):
        if slope or not is_tuned:
            for column in role.columns:
                sharing.setdefault(column, set()).update(set(role.columns) - {column})
    places = {column: place for place, column in enumerate(design.columns)}
    return {column: sorted(sharing[column], key=places.__getitem__) for column in places if column in sharing}


def _effects(
    cause: Cause, subject: TypicalSubject, partners: Mapping[str, Sequence[str]], per: Mapping[str, float]
) -> Iterator[Effect]:
    comparisons = [
        _Comparison(column, low, high, held, _given(held, subject))
        for column, others in partners.items()
        for held in _held_values([subject.distributions[other] for other in others])
        for low, high in _compared_values(subject.distributions[column], per.get(column))
    ]
    if not comparisons:
        return
    lows = subject.columns([{**each.held, each.column: each.low} for each in comparisons])
    highs = subject.columns([{**each.held, each.column: each.high} for each in comparisons])
    for comparison, low, high in zip(comparisons, lows, highs, strict=True):
        difference = high - low
        if np.isfinite(difference).all():
            interval = cause.interval(difference)
            estimate = float(cause.total(difference))
            yield Effect(model=cause.name, **vars(comparison), estimate=estimate, **interval._asdict())
        elif comparison.column in per and np.isfinite(low).all():
            raise InputError(
                f'The terms of "{comparison.column}" are undefined at {comparison.high:g}, one step above its median: '
                f"give {setting('per')} a smaller step."
            )


def _compared_values(distribution: PredictorDistribution, step: float | None) -> list[tuple[Value, Value]]:
    if distribution.levels:
        reference, *others = distribution.levels
        return [(reference, level) for level in others]
    first, lower, median, upper, last = distribution.centiles
    if step is not None:
        return [(median, median + step)]
    if lower < upper:
        return [(lower, upper)]
    return [(first, last) if first < last else (median, median + 1)]


def _held_values(partners: Sequence[PredictorDistribution]) -> Iterator[dict[str, Value]]:
    """Every combination of the factors' levels. Where that would be too many, later factors keep their commonest."""
    choices: list[Sequence[Value]] = []
    for each in partners:
        combinations = math.prod(map(len, choices))
        has_room = combinations == 1 or combinations * len(each.levels) <= _MOST_COMBINATIONS
        choices.append(each.levels if each.levels and has_room else [each.typical])
    for values in product(*choices):
        yield {each.column: value for each, value in zip(partners, values, strict=True)}


def _given(held: Mapping[str, Value], subject: TypicalSubject) -> str | None:
    factors = [column for column in held if subject.distributions[column].levels]
    return ", ".join(f"{column}={level_text(held[column])}" for column in factors) or None


def _term_tests(cause: Cause, design: Design) -> Iterator[TermTest]:
    uncertainty = cause.uncertainty
    if uncertainty is None:
        return
    every = np.eye(len(design.names))
    sharing = uncertainty.for_shares()
    total = sharing.chi_squared(every)
    places: dict[str, list[int]] = {column: [] for column in design.columns}
    for place, role in enumerate(design.roles):
        for column in role.columns:
            places[column].append(place)
    for column, own in places.items():
        is_curved = any(column in design.roles[place].nonlinear_in for place in own)
        hypotheses: dict[Part, Array] = {
            "all": every[own],
            "nonlinear": design.contrasts(column, "nonlinear") if is_curved else every[:0],
            "interaction": every[[place for place in own if design.roles[place].is_interaction]],
        }
        for part, hypothesis in hypotheses.items():
            if len(hypothesis):
                statistic = uncertainty.chi_squared(hypothesis)
                test = uncertainty.test(hypothesis, statistic)
                share = (statistic if sharing is uncertainty else sharing.chi_squared(hypothesis)) / total
                yield TermTest(model=cause.name, column=column, part=part, **vars(test), share=share)
