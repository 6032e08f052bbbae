"""A regression as a chart of whole-number points, after Sullivan, Massaro and D'Agostino (2004).

Each band scores the regression's effect at its median, in a common unit, rounded. The chart is itself a regression on
its bands, so it is stored, and predicts, like any other.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Self

import numpy as np

from reportgen.data.response import Response
from reportgen.data.sample import Sample
from reportgen.errors import InputError, listing, setting
from reportgen.formula.design import Design
from reportgen.formula.learning import learn_design
from reportgen.formula.syntax import parse_formula
from reportgen.kernels.arrays import Array
from reportgen.kernels.draws import Seed
from reportgen.kernels.products import combine_exactly
from reportgen.models.additive import Addend, Probe, addends, levels_for, with_offsets
from reportgen.models.bands import ColumnLevels, banded
from reportgen.models.base import Refits, Trained, Trainer
from reportgen.models.families import Family, LinearRule
from reportgen.models.formula_model import FormulaLearner, FormulaPredictor, model_matrix
from reportgen.models.reimputing import completed_matrix
from reportgen.results.bedside import ChartPoints, ChartTotal

TOP_SCORES = np.arange(5, 31)  # what the predictor with the widest effect may score
ROUNDING_LOSS = 0.01  # of the variance of the effects: the lowest top score that loses no more is taken
MOST_CELLS = 200  # of one table of a chart
_UNIT_BITS = 24  # so that sums of whole multiples of the unit are exact, and equal totals tie


@dataclass(frozen=True)
class _Table:
    """The cells of one addend: every combination of the levels and bands of its columns."""

    columns: Sequence[ColumnLevels]
    effects: Array  # [the regression's model columns, cells]: from its slopes to each cell's effect
    steps: Array  # [cells, the chart's model columns]: from the cells' points to the chart's coefficients
    first_cell: Array  # [the chart's model columns]: their values in that cell
    shares: Array  # of the development rows in each cell

    @classmethod
    def of(cls, probe: Probe, addend: Addend, columns: Sequence[ColumnLevels], chart: Design) -> Self:
        values = {each.column: each.values for each in columns}
        effects = np.zeros((len(probe.design.names), math.prod(map(len, values.values()))))
        effects[addend.places] = probe.matrix(values)[addend.places].reshape(len(addend.places), -1)
        own = [place for term in chart.terms if set(term.data_columns) <= set(values) for place in term.columns]
        cells = probe.matrix(values, chart)[own].reshape(len(own), -1)
        steps = np.zeros((cells.shape[1], len(chart.names)))
        steps[:, own] = np.linalg.inv(np.vstack([np.ones(cells.shape[1]), cells]))[:, 1:].round()
        first_cell = np.zeros(len(chart.names))
        first_cell[own] = cells[:, 0]
        return cls(columns, effects, steps, first_cell, _shares(probe, columns))

    def variance(self, values: Array) -> Array:
        """Over the development rows, of values [..., cells]."""
        return np.square(values - (values @ self.shares)[..., None]) @ self.shares

    def rows(self, model: str, points: Array) -> Iterator[ChartPoints]:
        """A column on which the points do not depend is left out."""
        points = points.reshape([len(each.values) for each in self.columns])
        listed = {}
        for axis, each in enumerate(self.columns):
            by_value = np.moveaxis(points, axis, 0).reshape(len(each.values), -1)
            if np.ptp(by_value, axis=0).any():
                listed[axis] = each.names(by_value)
        if not listed:
            return
        main = max(listed, key=lambda axis: len(listed[axis]))
        order = [*(axis for axis in listed if axis != main), main]
        for places in product(*(listed[axis] for axis in order)):
            cell = dict(zip(order, places, strict=True))
            yield ChartPoints(
                model=model,
                column=self.columns[main].column,
                given={self.columns[axis].column: listed[axis][cell[axis]] for axis in order[:-1]},
                level=listed[main][cell[main]],
                points=int(points[tuple(cell.get(axis, 0) for axis in range(points.ndim))]),
            )


def _shares(probe: Probe, columns: Sequence[ColumnLevels]) -> Array:
    """Half a row more in each cell, so that an empty one counts for something."""
    shape = [len(each.values) for each in columns]
    places = np.array([each.places(probe) for each in columns])
    cells = np.ravel_multi_index(tuple(places[:, (places >= 0).all(axis=0)]), shape)
    counts = np.bincount(cells, minlength=math.prod(shape)) + 0.5
    return counts / counts.sum()


@dataclass(frozen=True)
class Scoring:
    """A batch of charts."""

    unit: Array  # [B, 1]: what a point adds to the linear predictor
    points: Sequence[Array]  # [B, cells] for each table; the lowest is 0


@dataclass(frozen=True)
class Chart:
    """The bands of a chart, before it has points. Like knots, they are placed once, and without the outcome."""

    design: Design
    tables: Sequence[_Table]

    @classmethod
    def of(cls, name: str, probe: Probe) -> Self:
        """It has a table for every term, since one that selection dropped may stay in a resample."""
        columns = {column: banded(probe, column) for column in probe.design.columns}
        parts = [(each, [columns[column] for column in each.columns]) for each in addends(probe.design.terms)]
        for addend, own in parts:
            if (cells := math.prod(len(each.values) for each in own)) > MOST_CELLS:
                raise InputError(
                    f'The points chart of model "{name}" would need {cells:,} entries for {listing(addend.columns)}: '
                    f"merge levels, take out an interaction, or leave out {setting('points')}."
                )
        formula = " + ".join(" * ".join(f"({' + '.join(each.variables)})" for each in own) for _, own in parts)
        reference = {column: levels[0] for column, levels in probe.design.levels.items()}
        design = learn_design(parse_formula(formula), probe.frame, reference, probe.where, probe.codes)
        return cls(design, [_Table.of(probe, addend, own, design) for addend, own in parts])

    def scoring(self, slopes: Array) -> Scoring:
        effects = [slopes @ table.effects for table in self.tables]
        effects = [each - each.min(axis=1, keepdims=True) for each in effects]
        widest = np.max([each.max(axis=1) for each in effects], axis=0)
        units = np.where(widest > 0, widest, 1) / TOP_SCORES[:, None]  # [top scores, B]
        loss = np.zeros_like(units)
        allowed = np.zeros_like(widest)
        for table, own in zip(self.tables, effects, strict=True):
            loss += table.variance(np.rint(own / units[..., None]) * units[..., None] - own)
            allowed += ROUNDING_LOSS * table.variance(own)
        chosen = np.maximum(loss, allowed).argmin(axis=0)
        fraction, exponent = np.frexp(np.take_along_axis(units, chosen[None], axis=0).T)
        unit = np.ldexp(np.rint(np.ldexp(fraction, _UNIT_BITS)), exponent - _UNIT_BITS)
        return Scoring(unit, [np.rint(each / unit) for each in effects])

    def coefficients(self, scoring: Scoring) -> Array:
        steps = [points @ table.steps for table, points in zip(self.tables, scoring.points, strict=True)]
        return scoring.unit * np.sum(steps, axis=0)

    def rows(self, name: str, scoring: Scoring, rule: LinearRule) -> Iterator[ChartPoints | ChartTotal]:
        """Of a batch of one."""
        total_at_level = 0.0  # of a subject whose model columns are all 0
        for table, [points] in zip(self.tables, scoring.points, strict=True):
            yield from table.rows(name, points)
            total_at_level += points[0] - points @ table.steps @ table.first_cell
        totals = np.arange(int(sum(points.max() for points in scoring.points)) + 1)
        predictions = rule.link.inverse(scoring.unit[0] * (totals - total_at_level) + rule.levels[0][0])
        for total, prediction in enumerate(predictions):
            yield ChartTotal(model=name, total=total, prediction=prediction)


@dataclass(frozen=True)
class _WithSlopes:
    """A regression's trainer, whose refits also give their slopes: those that its linear predictors imply."""

    regression: Trainer
    design: Design
    holds_interpreter = False

    def train(self, seed: Seed) -> Trained:
        return self.regression.train(seed)

    def retrain(self, matrix: Array, counts: Array, seeds: Sequence[Seed]) -> Refits:
        refits = self.regression.retrain(matrix, counts, seeds)
        columns, offset = np.split(matrix, [len(self.design.names)], axis=1)
        spread = columns.std(axis=2, keepdims=True)
        standard = (columns - columns.mean(axis=2, keepdims=True)) / spread
        link = refits.predictions.link - offset.sum(axis=1)
        products = standard @ (link - link[:, :1])[:, :, None]
        slopes = np.linalg.pinv(standard @ standard.swapaxes(1, 2), hermitian=True) @ products / spread
        return replace(refits, coefficients=with_offsets(slopes[:, :, 0], self.design))


@dataclass(frozen=True)
class ChartTrainer:
    """Each refit fits the regression, scores the bands and estimates the intercept or baseline, all anew."""

    name: str
    chart: Chart
    family: Family
    response: Response
    matrix: Array  # the chart's model columns, in each imputed set if there are several
    slopes: Array  # [1, p], of the regression on all rows
    regression: FormulaLearner
    holds_interpreter = False

    def train(self, seed: Seed) -> Trained:
        scoring = self.chart.scoring(self.slopes)
        rule = self._rule(scoring, self.matrix, self.response, np.ones((1, self.matrix.shape[2])))
        rule = replace(rule, levels=[rule.levels[0].mean(axis=0, keepdims=True)])
        return Trained(rule, rows=list(self.chart.rows(self.name, scoring, rule)))

    def retrain(self, matrix: Array, counts: Array, seeds: Sequence[Seed]) -> Refits:
        refits = self.regression.refit(counts, seeds)
        assert refits.coefficients is not None
        failed = np.isnan(refits.coefficients).any(axis=1)
        scoring = self.chart.scoring(np.nan_to_num(refits.coefficients))

        def fitted(response: Response) -> LinearRule:
            rule = self._rule(scoring, matrix, response.in_refits(seeds), counts)
            rule.levels[0][failed] = np.nan
            return rule

        earlier = {time: fitted(each) for time, each in self.response.earlier().items()}
        return Refits.by(fitted(self.response), earlier, matrix, refits.rescued)

    def _rule(self, scoring: Scoring, matrix: Array, response: Response, counts: Array) -> LinearRule:
        coefficients = self.chart.coefficients(scoring)
        level = levels_for(self.family, response, combine_exactly(coefficients, matrix), counts)
        return LinearRule(self.family.link, [coefficients], [level], self.family.has_intercept)


def chart_learner(
    name: str, predictor: FormulaPredictor, slopes: Array, learner: FormulaLearner, family: Family, sample: Sample
) -> FormulaLearner:
    """From a regression's predictor and learner. Missing values are imputed as they are for the regression."""
    chart = Chart.of(name, Probe.of(predictor, sample))
    matrix = model_matrix(chart.design, predictor.imputer, sample.in_set(0).frame, sample.where, sample.codes)
    in_sets = completed_matrix(chart.design, sample, matrix, sample.sets) if sample.sets else matrix
    regression = replace(learner, trainer=_WithSlopes(learner.trainer, learner.design))
    slopes = with_offsets(slopes, predictor.design)
    trainer = ChartTrainer(name, chart, family, sample.response, in_sets, slopes, regression)
    return replace(learner, design=chart.design, matrix=matrix, trainer=trainer)
