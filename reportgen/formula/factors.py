"""Variables with levels, coded by treatment contrasts."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from reportgen import limits
from reportgen.errors import InputError, nearest, setting
from reportgen.formula.arguments import Bands, bands_of
from reportgen.formula.evaluate import Evaluator
from reportgen.formula.labels import ColumnCodes
from reportgen.formula.levels import described, is_identifier, level_text, positions
from reportgen.formula.texts import is_text, text_of
from reportgen.formula.tree import Node, excerpt, factor_column, factor_operand
from reportgen.formula.variables import Variable, exact, operand_text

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

    def places(self, evaluator: Evaluator) -> np.ndarray:
        """Of each row among the levels."""
        found, found_places = levels_and_places(self.node, evaluator)
        places = np.array([*positions(found, self.levels), -1], dtype=np.int16)[found_places]
        if (unseen := places < 0).any():
            levels = [found[place] for place in np.unique(found_places[unseen]) if place >= 0]
            raise self._unseen(evaluator, levels, unseen)
        return places

    def columns(self, evaluator: Evaluator, full: bool) -> Sequence[np.ndarray]:
        places = self.places(evaluator)
        first = 0 if full else 1
        return [places == place for place in range(first, len(self.levels))]

    def definitions(self) -> Iterator[str]:
        cut = factor_operand(self.node)
        if cut.calls("cut"):
            bands = bands_of(cut)
            x = operand_text(cut.children[0])
            ranges = (
                f"[{label}] where {band.format(x=x)}" for label, band in zip(bands.labels, _ranges(bands), strict=True)
            )
            yield f"{self.node.label} is {'; '.join(ranges)}."

    def _unseen(self, evaluator: Evaluator, unseen: list[str], rows: np.ndarray) -> InputError:
        guess = nearest(unseen[0], self.levels) if len(unseen) == 1 else ""
        return InputError(
            f"{_subject(self.node)} of {evaluator.where} has {described(unseen or [''])} in "
            f"{evaluator.columns.row_numbers(rows)}{guess}, but the model was developed with "
            f"{described(self.levels)}: recode or remove those rows."
        )


def _ranges(bands: Bands) -> Iterator[str]:
    """Each as '55 < {x} ≤ 70'."""
    for low, high in pairwise(bands.breaks):
        holds_low = not bands.right or (bands.closed and low == bands.breaks[0])
        holds_high = bands.right or (bands.closed and high == bands.breaks[-1])
        above = f"{exact(low)} {'≤' if holds_low else '<'} " if math.isfinite(low) else ""
        below = f" {'≤' if holds_high else '<'} {exact(high)}" if math.isfinite(high) else ""
        yield above + "{x}" + below


def is_factor(node: Node, evaluator: Evaluator) -> bool:
    return node.gives_text or (node.kind == "column" and evaluator.columns.is_text(node.name))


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
    inner = factor_operand(node)
    if is_text(inner, evaluator):
        with np.errstate(all="ignore"):
            text = text_of(inner, evaluator)
        evaluator.refuse_undefined(text.codes < 0, inner, node)
        return text.categories.tolist(), text.codes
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
    column = _data_column(node) or ""
    codes = evaluator.columns.codes.get(column, {})
    first = 0
    if node.calls("relevel"):
        first = _relevelled(node.children[1], levels, codes, subject)
    elif column in reference:
        first = _reference_place(reference[column], levels, codes, subject, setting("reference"))
    levels.insert(0, levels.pop(first))
    return Factor(node, tuple(levels))


def _relevelled(ref: Node, levels: list[str], codes: ColumnCodes, subject: str) -> int:
    """As in R, a number is a level's position. Where it is also the name or code of another level, it is refused."""
    if ref.literal is None or ref.is_truth:
        return _reference_place(ref.name, levels, codes, subject, "relevel()")
    named = [level for level in levels if level == level_text(ref.literal) or codes.get(level) == ref.literal]
    if ref.literal not in range(1, len(levels) + 1) or named not in ([], [levels[int(ref.literal) - 1]]):
        raise InputError(
            f"{subject} has {described(levels)}, and relevel() takes the number {ref.text} for a position among "
            f"them: put the level in quotes, as in ref = {(named or levels)[0]!r}."
        )
    return int(ref.literal) - 1


def _reference_place(value: str | float, levels: list[str], codes: ColumnCodes, subject: str, asker: str) -> int:
    """The level that a value names: by its text or, failing that, by its code."""
    text = level_text(value)
    by_code = [label for label, code in codes.items() if level_text(code) == text]
    for spelling in (str(value), text, *by_code):
        [place] = positions([spelling], levels)
        if place >= 0:
            return place
    raise InputError(
        f'{subject} has no level "{value}"{nearest(str(value), levels)}: give {asker} one of {described(levels)}.'
    )
