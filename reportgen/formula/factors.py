"""Variables with levels, coded by treatment contrasts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from reportgen import limits
from reportgen.errors import InputError, nearest, setting
from reportgen.formula.evaluate import Evaluator
from reportgen.formula.labels import ColumnCodes
from reportgen.formula.levels import described, is_identifier, level_text, positions
from reportgen.formula.tree import Node, excerpt, factor_column
from reportgen.formula.variables import Variable

Reference = Mapping[str, str | int | float | bool]


@dataclass(frozen=True)
class Factor(Variable):
    levels: tuple[str, ...]  # the reference first

    @property
    def column(self) -> str | None:
        return _data_column(self.node)

    def names(self, full: bool) -> list[str]:
        levels = self.levels if full else self.levels[1:]
        return [f"{self.node.label}[{level}]" for level in levels]

    def columns(self, evaluator: Evaluator, full: bool) -> Sequence[np.ndarray]:
        found, found_places = levels_and_places(self.node, evaluator)
        places = np.array([*positions(found, self.levels), -1], dtype=np.int16)[found_places]
        if (unseen := places < 0).any():
            levels = [found[place] for place in np.unique(found_places[unseen]) if place >= 0]
            raise self._unseen(evaluator, levels, unseen)
        first = 0 if full else 1
        return [places == place for place in range(first, len(self.levels))]

    def _unseen(self, evaluator: Evaluator, unseen: list[str], rows: np.ndarray) -> InputError:
        guess = nearest(unseen[0], self.levels) if len(unseen) == 1 else ""
        return InputError(
            f"{_subject(self.node)} of {evaluator.where} has {described(unseen or [''])} in "
            f"{evaluator.columns.row_numbers(rows)}{guess}, but the model was developed with "
            f"{described(self.levels)}: recode or remove those rows."
        )


def is_factor(node: Node, evaluator: Evaluator) -> bool:
    return node.calls("factor") or (node.kind == "column" and evaluator.columns.is_text(node.name))


def _data_column(factor: Node) -> str | None:
    return factor.name if factor.kind == "column" else factor_column(factor)


def _subject(factor: Node) -> str:
    column = _data_column(factor)
    return f'Column "{column}"' if column else f"The term {excerpt(factor.text)}"


def levels_and_places(node: Node, evaluator: Evaluator) -> tuple[list[str], np.ndarray]:
    """A variable's possible levels in their default order, and each row's place among them (-1 where missing)."""
    column = _data_column(node)
    if column and evaluator.columns.is_text(column):
        return evaluator.columns.categories(column), evaluator.columns.places(column)
    inner = node.children[0] if node.calls("factor") else node
    values = evaluator.numbers(inner, node)
    distinct = np.unique(values[np.isfinite(values)])
    places = np.where(np.isfinite(values), np.searchsorted(distinct, values), -1)
    if inner.is_logical:
        return ["TRUE" if value else "FALSE" for value in distinct], places
    return [level_text(value) for value in distinct.tolist()], places


def learn_factor(node: Node, evaluator: Evaluator, reference: Reference) -> Factor:
    found, places = levels_and_places(node, evaluator)
    places = places[places >= 0]
    levels = list(dict.fromkeys(found[place] for place in np.flatnonzero(np.bincount(places))))
    subject = f"{_subject(node)} of {evaluator.where}"
    if is_identifier(len(levels), len(places)) or len(levels) > limits.MODEL_COLUMNS:
        raise InputError(
            f"{subject} has {len(levels):,} levels in {len(places):,} rows, too many for a factor: "
            f"if it identifies subjects, take it out of the formula and name it with {setting('id')}."
        )
    if len(levels) < 2:
        held = f"only {described(levels)}" if levels else "no values"
        raise InputError(f"{subject} has {held}, so it cannot predict anything: take it out of the formula.")
    if (column := _data_column(node)) and column in reference:
        first = _reference_place(reference[column], levels, evaluator.columns.codes.get(column, {}), subject)
        levels.insert(0, levels.pop(first))
    return Factor(node, tuple(levels))


def _reference_place(value: str | float, levels: list[str], codes: ColumnCodes, subject: str) -> int:
    """The level that a value names: by its text or, failing that, by its code."""
    text = value if isinstance(value, str) else level_text(value)
    by_code = [label for label, code in codes.items() if level_text(code) == text]
    for spelling in (str(value), text, *by_code):
        [place] = positions([spelling], levels)
        if place >= 0:
            return place
    raise InputError(
        f'{subject} has no level "{value}"{nearest(str(value), levels)}: '
        f"give {setting('reference')} one of {described(levels)}."
    )
