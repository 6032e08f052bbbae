"""Find the rows that a model cannot predict, where validating it would refuse the whole file."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from reportgen.data.sample import Sample
from reportgen.formula.columns import Columns
from reportgen.formula.design import Design
from reportgen.formula.evaluate import Evaluator
from reportgen.formula.factors import Factor, levels_and_places
from reportgen.formula.levels import positions
from reportgen.formula.texts import is_text, text_of
from reportgen.formula.tree import Node, factor_operand
from reportgen.kernels.arrays import Array
from reportgen.models.equation import SettledEquation

Cause = Literal["missing", "unseen", "undefined", "underivable", "unlisted"]


@dataclass(frozen=True)
class Obstacle:
    cause: Cause
    subject: str  # a column, or a term
    rows: Array  # marks them


def missing_values(frame: pd.DataFrame, columns: Sequence[str]) -> Iterator[Obstacle]:
    for column in columns:
        yield Obstacle("missing", column, frame[column].isna().to_numpy())


def unseen_in_columns(design: Design, sample: Sample) -> Iterator[Obstacle]:
    """Levels that development did not have: of a factor, or of a column that the formula compares with some."""
    columns = Columns(sample.frame, sample.where)
    for column, known in (design.learnt.compared_levels | design.levels).items():
        if known and columns.is_text(column):
            yield Obstacle("unseen", column, _unseen(columns.categories(column), columns.places(column), known))


def undefined_terms(design: Design, evaluator: Evaluator) -> Iterator[Obstacle]:
    nodes = [(each.node, factor_operand(each.line)) for each in design.learnt.variables]
    for term, operand in [*nodes, *((node, node) for node in design.learnt.offsets)]:
        if operand.kind != "column":
            yield Obstacle("undefined", term.label, _undefined(operand, evaluator))


def unseen_in_terms(design: Design, evaluator: Evaluator) -> Iterator[Obstacle]:
    """Of factors that are made from numbers. Every term must be defined."""
    for variable in design.learnt.variables:
        if isinstance(variable, Factor):
            found, places = levels_and_places(variable.node, evaluator)
            yield Obstacle("unseen", variable.column or variable.node.label, _unseen(found, places, variable.levels))


def undefined_equation(equation: SettledEquation, sample: Sample) -> Iterator[Obstacle]:
    evaluator = equation.evaluator(sample.frame, sample.codes, sample.where)
    yield Obstacle("undefined", "the equation", _undefined(equation.expression.root, evaluator))


def _undefined(node: Node, evaluator: Evaluator) -> Array:
    if is_text(node, evaluator):
        return text_of(node, evaluator).codes < 0
    return ~np.isfinite(evaluator.unchecked(node))


def _unseen(found: Sequence[str], places: Array, known: Sequence[str]) -> Array:
    return np.array([*(place < 0 for place in positions(found, known)), False])[places]
