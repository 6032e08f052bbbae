"""A regression's linear predictor as a sum of parts, each of which depends on few data columns."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from reportgen.data.distinct import has_few_values
from reportgen.data.response import Response
from reportgen.data.sample import Sample
from reportgen.formula.design import Design, Term
from reportgen.formula.labels import Codes
from reportgen.formula.tree import parts_of
from reportgen.kernels.arrays import Array
from reportgen.kernels.newton import EXACT, Problem, maximise
from reportgen.models.families import FINE, Family
from reportgen.models.formula_model import FormulaPredictor

Values = Sequence[str | float] | Array  # of one data column

FEW_VALUES = 5  # a number with no more is shown by its values, like a factor
_GLIMPSE = 20_000  # rows
_OTHER_SUBJECTS = 30  # among whom a jump is looked for, since it may show only at some level of another column
_NUDGE = 1e-9  # of a column's range
_LEAST_JUMP = 1e-4  # of a model column's range


@dataclass(frozen=True)
class Addend:
    columns: tuple[str, ...]  # of the data
    places: list[int]  # its model columns


def addends(terms: Iterable[Term]) -> list[Addend]:
    """One for each set of columns that act together. A main effect joins the first interaction that it is part of."""
    columns = [(term, term.data_columns) for term in terms]
    sets = {frozenset(each): each for _, each in reversed(columns)}
    widest = [each for each in reversed(sets) if not any(each < other for other in sets)]
    places: dict[frozenset[str], list[int]] = {}
    for term, own in columns:
        home = next(each for each in widest if each.issuperset(own))
        places.setdefault(home, []).extend(term.columns)
    return [Addend(sets[home], own_places) for home, own_places in places.items()]


class Edge(NamedTuple):
    """Where one stretch of a number ends and the next begins."""

    value: float
    goes_above: bool = True  # whether the value itself belongs to the upper stretch

    @property
    def first(self) -> float:
        """The lowest number of the upper stretch."""
        return self.value if self.goes_above else math.nextafter(self.value, math.inf)


def stretch_name(lower: Edge | None, upper: Edge | None) -> str:
    """'< 40', '40 to < 50' or '≥ 50'."""
    if lower and upper and lower.value == upper.value:
        return value_name(lower.value)
    if lower and upper:
        start = "" if lower.goes_above else "> "
        end = "< " if upper.goes_above else ""
        return f"{start}{value_name(lower.value)} to {end}{value_name(upper.value)}"
    if lower:
        return f"{'≥' if lower.goes_above else '>'} {value_name(lower.value)}"
    assert upper
    return f"{'<' if upper.goes_above else '≤'} {value_name(upper.value)}"


def value_name(value: str | float) -> str:
    return value if isinstance(value, str) else f"{value:z.10g}".replace("-", "−")


@dataclass(frozen=True)
class Probe:
    """Gives the model columns of invented subjects, who are real ones with some values replaced."""

    design: Design  # with each offset as a term, whose slope is 1
    frame: pd.DataFrame  # the development data, conformed
    codes: Codes
    where: str
    subjects: pd.DataFrame  # a few complete rows

    @classmethod
    def of(cls, predictor: FormulaPredictor, sample: Sample) -> Self:
        frame, codes = predictor.design.conformed(sample.frame, sample.where, sample.codes)
        completed, _ = predictor.design.conformed(sample.in_set(0).frame, sample.where, sample.codes)
        subjects = completed.iloc[:: 1 + len(frame) // _OTHER_SUBJECTS][list(predictor.columns)]
        if predictor.imputer:
            subjects = predictor.imputer.fill(subjects)
        # Factors keep every level, or a comparison could look like a slip.
        factors = {column: frame[column].dtype for column in subjects if frame[column].dtype != float}
        subjects = subjects.astype(dict.fromkeys(factors, object)).astype(factors)
        return cls(predictor.design.with_free_offsets(), frame, codes, sample.where, subjects)

    def is_text(self, column: str) -> bool:
        return self.frame[column].dtype != float

    def numbers(self, column: str) -> Array:
        """Those that are present."""
        return self.frame[column].dropna().to_numpy()

    def levels(self, column: str) -> list[str | float] | None:
        """Of a factor, or of a number with few values."""
        if levels := self.design.levels.get(column):
            return list(levels) if self.is_text(column) else [float(level) for level in levels]
        values = self.frame[column]
        if not self.is_text(column) and not has_few_values(values, FEW_VALUES):
            return None
        return values.dropna().drop_duplicates().sort_values().tolist()

    def is_whole(self, column: str) -> bool:
        values = self.frame[column].to_numpy()
        return not any((each % 1 > 0).any() for each in (values[:_GLIMPSE], values))

    def matrix(self, values: Mapping[str, Values], design: Design | None = None) -> Array:
        """At every combination of these values: [model columns, first column's values, second column's, ...]."""
        return self._crossed(values, self.subjects.iloc[:1], design or self.design)[..., 0]

    def _crossed(self, values: Mapping[str, Values], subjects: pd.DataFrame, design: Design) -> Array:
        shape = (*map(len, values.values()), len(subjects))
        *places, subject = np.indices(shape).reshape(len(shape), -1)
        frame = subjects.iloc[subject].copy()
        for (column, own), place in zip(values.items(), places, strict=True):
            frame[column] = pd.array(own, dtype=self.frame[column].dtype).take(place)
        return design.matrix(frame, self.where, self.codes).reshape(-1, *shape)

    def thresholds(self, column: str) -> list[float]:
        """The constants of a number's terms that lie in its range: where its effect may jump or bend."""
        nodes = [each.node for each in self.design.learnt.variables if column in each.node.columns]
        constants = {self.design.learnt.centres.get(part.text, part.literal) for part in parts_of(nodes)}
        values = self.frame[column]
        return sorted(each for each in constants if each is not None and values.min() <= each <= values.max())

    def jumps(self, column: str) -> list[Edge]:
        """As that of `age > 65`."""
        thresholds = self.thresholds(column)
        if not thresholds:
            return []
        ends = self.frame[column].min(), self.frame[column].max()
        nudges = np.array([-1, 0, 1]) * _NUDGE * (ends[1] - ends[0])
        around = np.clip(np.add.outer(thresholds, nudges), *ends)
        matrix = self._crossed({column: np.append(around, ends)}, self.subjects, self.design)
        least = _LEAST_JUMP * np.ptp(matrix, axis=(1, 2))
        steps = np.diff(matrix[:, :-2].reshape(len(matrix), len(thresholds), 3, -1), axis=2)
        is_jump = (np.abs(steps) > least[:, None, None, None]).any(axis=(0, 3))
        return [Edge(thresholds[place], goes_above=side == 0) for place, side in np.argwhere(is_jump).tolist()]


def with_offsets(slopes: Array, design: Design) -> Array:
    """Slopes [B, p], followed by a 1 for each of the design's offsets."""
    return np.pad(slopes, [(0, 0), (0, len(design.offsets))], constant_values=1)


def levels_for(family: Family, response: Response, sums: Array, counts: Array) -> Array:
    """The intercept or log baseline hazard, [B, 1], that best suits each member's fixed sums [B, n]."""
    [likelihood] = family.likelihoods(response, counts)
    centre = sums.mean(axis=1, keepdims=True)
    centred = sums - centre
    if not family.has_intercept:
        return family.level(response, Problem(likelihood, centred[:, None]), np.ones((len(sums), 1)), FINE) - centre
    constant = np.ones((1, 1, sums.shape[1]))
    return maximise(Problem(likelihood, constant, offset=centred), np.zeros((1, 1)), EXACT).estimates - centre
