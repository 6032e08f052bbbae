"""How the members of a subgroup are named: 'female patients', 'patients aged 65 or over', 'patients with stage II'."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal

from reportgen.prose.text import unstyled

if TYPE_CHECKING:
    from reportgen.prose.speaker import Prose

KindOfGroup = Literal["sex", "people", "age", "described", "condition", "answer", "coded", "place", "other"]

_MARK = re.compile(r"[A-Z]{1,3}\d{0,2}[+-]?|[IVX]+[a-c]?|\d+[A-Za-z]?")  # as in stage IIb, grade BB+ or site 3
_COMPARISON = re.compile(r"[<>=≤≥≠]|%in%|is\.na")
# As in "under 55", "40-49", "65+" or "75 or over". A bare number may be the code of a band.
_AGES = re.compile(
    r"(?i)(?![\d.]+$)(?:(?:under|over|[<>≤≥]=?) ?)?\d[\d.]*(?: ?(?:[-–]|to) ?\d[\d.]*|\+| (?:or|and) \w+)?"
)


def members(prose: Prose, levels: Sequence[str], column: str, is_named: bool = False) -> str:
    """Those at any of these levels of the column. `is_named` says that the sentence before has named it."""
    kind = _kind(prose, levels, column)
    are_marks = all(_MARK.fullmatch(level) for level in levels)
    named = list(levels)
    if kind in ("sex", "people", "age"):
        named = [level.lower() for level in levels]
    elif kind != "place" and not are_marks:
        named = [prose.plain("conditions.text", text=level) for level in levels]
    return prose.plain(
        f"names.members.{kind}",
        column=column,
        levels=unstyled(prose.words(named, last="or")),
        are_marks=are_marks,
        is_named=is_named,
        is_yes=levels[0].lower() in prose.plain("names.yes").split(),
    )


def names_places(prose: Prose, column: str) -> bool:
    """Whether its levels are sites, by its label: 'site' or 'study centre', but not 'tumour site'."""
    words = [word for word in prose.noun(column).lower().split() if word not in _words(prose, "of_study")]
    return len(words) == 1 and words[0] in _words(prose, "places")


def _words(prose: Prose, key: str) -> list[str]:
    return prose.plain(f"names.members.{key}").split()


def _kind(prose: Prose, levels: Sequence[str], column: str) -> KindOfGroup:
    """Only what the words themselves show: the codes 1 and 2, or F and M, are never read as sexes."""

    def all_among(key: str) -> bool:
        return {level.lower() for level in levels} <= set(_words(prose, key))

    noun = prose.noun(column).lower()
    if noun in _words(prose, "of_sex"):
        if all_among("sexes"):
            return "sex"
        if all_among("persons"):
            return "people"
    is_in_years = prose.unit(column) in ("", "years")
    if noun in prose.plain("names.members.of_age").split(", ") and is_in_years and all(map(_AGES.fullmatch, levels)):
        return "age"
    is_coded = all_among("codes")
    opens_as_description = noun.partition(" ")[0] in _words(prose, "descriptions")
    if opens_as_description and len(levels) == 1 and (is_coded or all_among("answers")):
        return "described"
    if is_coded and _COMPARISON.search(prose.results.study.data.derive.get(column, "")):
        return "condition" if prose.names_condition(column) and len(levels) == 1 else "coded"
    if all_among("answers"):
        return "condition" if prose.names_condition(column) and len(levels) == 1 else "answer"
    return "place" if names_places(prose, column) else "other"
