"""The parts of an expression that are text. A constant has one row; anything else has one for each of the sample's."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from reportgen.errors import InputError, listing
from reportgen.formula.arguments import bands_of
from reportgen.formula.dates import periods
from reportgen.formula.levels import Spelling, described, level_text, positions
from reportgen.formula.operations import OPERATORS, among
from reportgen.formula.tree import Node, excerpt
from reportgen.spelling import level_key

if TYPE_CHECKING:
    from reportgen.formula.evaluate import Evaluator

# How each period is written, and an example.
_PERIODS = {"quarter": (r"\d{4}-[Qq][1-4]", "2026-Q3"), "month": (r"\d{4}-(0[1-9]|1[0-2])", "2026-07")}


def is_text(node: Node, evaluator: "Evaluator") -> bool:
    node = node.bare
    if node.kind == "column":
        return evaluator.columns.is_text(node.name)
    if node.calls("ifelse", "I"):
        given = [each for each in node.alternatives if not each.is_na]
        return bool(given) and all(is_text(each, evaluator) for each in given)
    return node.gives_text


def text_of(node: Node, evaluator: "Evaluator") -> pd.Categorical:
    """Levels in their order, of which some may not occur. A number is taken as factor() takes it."""
    node = node.bare
    if not is_text(node, evaluator):
        return _number_levels(np.atleast_1d(evaluator.value(node)), node.is_logical)
    if node.kind == "column":
        return evaluator.columns.factor(node.name)
    if node.kind == "text":
        return pd.Categorical([node.name])
    if node.calls("cut"):
        return _banded(node, evaluator)
    if node.calls("quarter", "month"):
        return periods(node, evaluator)
    if node.calls("ifelse"):
        return _chosen(node, evaluator)
    return text_of(node.children[0], evaluator)


def _from_places(places: np.ndarray, texts: Sequence[str]) -> pd.Categorical:
    """Equal texts become one level."""
    merged, levels = pd.factorize(pd.Index(texts, dtype=str))
    return pd.Categorical.from_codes(np.append(merged, -1)[places], levels)


def _number_levels(values: np.ndarray, logical: bool) -> pd.Categorical:
    places, distinct = pd.factorize(np.where(np.isfinite(values), values, np.nan), sort=True)
    if logical:
        return _from_places(places, ["TRUE" if value else "FALSE" for value in distinct])
    return _from_places(places, [level_text(value) for value in distinct.tolist()])


def band_places(cut: Node, evaluator: "Evaluator") -> np.ndarray:
    """Each row's band, or -1 where it is missing or outside the breaks."""
    bands = bands_of(cut)
    x = np.atleast_1d(evaluator.value(cut.children[0]))
    last = len(bands.labels) - 1
    places = np.searchsorted(bands.breaks, x, side="left" if bands.right else "right") - 1
    if bands.closed:
        places[x == bands.breaks[0]] = 0
        places[x == bands.breaks[-1]] = last
    places[(places > last) | ~np.isfinite(x)] = -1
    return places


def _banded(cut: Node, evaluator: "Evaluator") -> pd.Categorical:
    return _from_places(band_places(cut, evaluator), bands_of(cut).labels)


def _chosen(ifelse: Node, evaluator: "Evaluator") -> pd.Categorical:
    """A column's levels keep their order. Quoted texts follow in alphabetical order, as R's factor() has them."""
    branches = [text_of(each, evaluator) for each in ifelse.alternatives]
    quoted = {part.name for part in ifelse.outcomes if part.kind == "text"}
    levels: list[str] = []
    for part in ifelse.outcomes:
        if part.kind != "text":
            levels += _further(text_of(part, evaluator).categories.tolist(), levels)
    levels += _further(sorted(quoted, key=lambda text: (level_key(text), text)), levels)
    yes, no = (np.array([*positions(list(each.categories), levels), -1], np.int32)[each.codes] for each in branches)
    test = evaluator.condition(ifelse.children[0])
    return pd.Categorical.from_codes(np.where(np.isnan(test), -1, np.where(test != 0, yes, no)), levels)


def _further(texts: Sequence[str], levels: Sequence[str]) -> list[str]:
    return [text for text, place in zip(texts, positions(texts, levels), strict=True) if place < 0]


def _numbered(sides: Sequence[Node], whole: Node, evaluator: "Evaluator") -> list[np.ndarray]:
    """The sides as numbers that are equal where the texts are one level, and in alphabetical order."""
    if not all(is_text(side, evaluator) for side in sides):
        raise InputError(
            f"{excerpt(whole.text)} compares text with a number in {evaluator.where}: put quotes round a level, "
            "and none round a number."
        )
    texts = [text_of(side, evaluator) for side in sides]
    spelling = Spelling.among(each.categories for each in texts)
    keys = [[spelling.key(level) for level in each.categories] for each in texts]
    ranks = {key: rank for rank, key in enumerate(sorted({key for each in keys for key in each}))}
    _refuse_impossible_text(sides, whole)
    return [np.array([*(ranks[key] for key in own), np.nan])[each.codes] for own, each in zip(keys, texts, strict=True)]


def _refuse_impossible_text(sides: Sequence[Node], whole: Node) -> None:
    """A band or a period is never compared with a text that it could not be."""
    strings = [side.bare.name for side in sides if side.bare.kind == "text"]
    for call in (side.bare for side in sides):
        if call.calls("cut") and (unknown := _further(strings, labels := bands_of(call).labels)):
            advice = f"name one of {described(labels)}"
        elif call.calls(*_PERIODS) and (unknown := [text for text in strings if not _is_period(call.name, text)]):
            advice = f"write it as '{_PERIODS[call.name][1]}'"
        else:
            continue
        raise InputError(
            f"{excerpt(call.text)} is never {listing(unknown[:1])}, as {excerpt(whole.text)} asks: {advice}."
        )


def _is_period(function: str, text: str) -> bool:
    return bool(re.fullmatch(_PERIODS[function][0], text))


def compared_texts(comparison: Node, evaluator: "Evaluator") -> np.ndarray:
    [operator] = comparison.operators
    numbers = _numbered(comparison.children, comparison, evaluator)
    computed = [side.bare for side in comparison.children if side.bare.kind != "text"]
    if operator not in ("==", "!=") and not all(side.calls(*_PERIODS) for side in computed):
        raise InputError(f"{excerpt(comparison.text)} puts text in order: compare it by ==, != or %in%.")
    return OPERATORS[operator](*numbers)


def among_texts(membership: Node, evaluator: "Evaluator") -> np.ndarray:
    value, listed = membership.children
    numbers, *wanted = _numbered([value, *listed.listed], membership, evaluator)
    return among(numbers, [each.item() for each in wanted])
