"""The order in time of periods as people write them: 2026-Q3, Q3 2026, 3Q26, Jul-26, 07/2026, 202607, Wave 10."""

import re
from collections.abc import Collection, Sequence
from datetime import date
from itertools import pairwise
from typing import NamedTuple

_MONTHS = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
]
_TOKEN = re.compile(
    r"(?<!\d)(?P<before>[1-4])[qh](?=\W?\d\d)"  # 3Q26
    r"|(?<![a-z])(?:q|h|m|w|qtr|quarter|half|month|week) ?(?P<after>\d\d?)(?!\d)"
    r"|(?P<number>\d+)"
    r"|(?P<word>[^\W\d_]+)"
)
_NUMBER = re.compile(r"-?\d+(\.\d+)?")
_MONTH_DOT_YEAR = re.compile(r"\d\d?\.(19|20)\d\d")
_PACKED = re.compile(r"((?:19|20)\d\d)(0[1-9]|1[0-2])([0-3]\d)?")  # 202607 or 20260731
_UNEVEN = 1.5  # times the shortest step, beyond which a period was skipped
_CENTURY_TURNS = 70  # a year of two digits from here on is of the 1900s


class _WrittenTime(NamedTuple):
    words: tuple[str, ...]
    named: tuple[int, ...]  # parts of a year that say what they are, such as Q3 or July
    numerals: tuple[str, ...]  # all other numbers


def in_order_of_time(levels: Collection[str]) -> list[str] | None:
    """None where that would be a guess."""
    if len(levels) < 2:
        return list(levels)
    if all(map(_NUMBER.fullmatch, levels)) and not all(map(_MONTH_DOT_YEAR.fullmatch, levels)):
        return sorted(levels, key=float)
    written = {level: _read(level) for level in levels}
    if len({(each.words, len(each.named), len(each.numerals)) for each in written.values()}) > 1:
        return None
    times = {level: time for level, each in written.items() if (time := _time(each))}
    if len(set(times.values())) < len(levels) or _may_wrap(list(written.values())):
        return None
    return sorted(levels, key=times.__getitem__)


def after_gaps(levels: Sequence[str]) -> set[str]:
    """Of periods in their order, those before which some were skipped. None where their names do not show it."""
    if len(levels) < 3 or in_order_of_time(levels) != list(levels):
        return set()
    steps = [later - earlier for earlier, later in pairwise(_on_one_scale(levels))]
    shortest = min((step for step in steps if step > 0), default=0)
    return {level for level, step in zip(levels[1:], steps, strict=False) if step > _UNEVEN * shortest}


def _on_one_scale(levels: Sequence[str]) -> list[float]:
    """Each period as a number that rises evenly with time; none if there is no such scale."""
    if all(map(_PACKED.fullmatch, levels)):
        levels = [_PACKED.sub(r"\1-\2-\3", level) for level in levels]
    if all(map(_NUMBER.fullmatch, levels)) and not all(map(_MONTH_DOT_YEAR.fullmatch, levels)):
        return list(map(float, levels))
    times = [_time(_read(level)) or () for level in levels]
    match len(times[0]):
        case 1:
            return [float(only) for (only,) in times]
        case 2 if (parts := _parts_of_year(levels[0], max(part for _, part in times))) is not None:
            return [float(year * parts + part) for year, part in times]
        case 3:
            try:
                return [float(date(*time).toordinal()) for time in times]
            except ValueError:
                return []
    return []


def _parts_of_year(level: str, highest: int) -> int | None:
    """As the name says; else the fewest that hold the highest part, so that no gap is made up."""
    name = level.casefold()
    if _read(level).named:
        is_month = any(_month(word) for word in re.findall(r"[^\W\d_]+", name))
        letter = "m" if is_month else next(iter(re.findall(r"(?<![a-z])([qhmw])[a-z]* ?\W?\d", name)), "")
        return {"h": 2, "q": 4, "m": 12, "w": 52}.get(letter)
    return next((parts for parts in (2, 4, 12, 52) if highest <= parts), None)


def _read(level: str) -> _WrittenTime:
    words: list[str] = []
    named: list[int] = []
    numerals: list[str] = []
    for token in _TOKEN.finditer(level.casefold()):
        if part := token["before"] or token["after"]:
            named.append(int(part))
        elif token["number"]:
            numerals.append(token["number"])
        elif month := _month(token["word"]):
            named.append(month)
        else:
            words.append(token["word"])
    return _WrittenTime(tuple(words), tuple(named), tuple(numerals))


def _month(word: str) -> int | None:
    return next((number for number, name in enumerate(_MONTHS, 1) if len(word) >= 3 and name.startswith(word)), None)


def _time(written: _WrittenTime) -> tuple[int, ...] | None:
    """The year first, then its parts."""
    _, named, numerals = written
    numbers = [int(each) for each in numerals]
    if len(named) + len(numerals) == 1:
        return (*named, *numbers)
    if named and len(numerals) == 1 and len(numerals[0]) == 2:
        return (numbers[0] + (1900 if numbers[0] >= _CENTURY_TURNS else 2000), *named)
    if numerals and len(numerals[0]) == 4:
        return (numbers[0], *named, *numbers[1:])
    if len(numerals) == 2 and len(numerals[1]) == 4:
        return (numbers[1], *named, numbers[0])
    return None


def _may_wrap(written: Collection[_WrittenTime]) -> bool:
    """November, December and January, with no year, are unlikely to begin with January."""
    if any(each.numerals for each in written):
        return False
    parts = sorted(each.named[0] for each in written)
    return parts[0] == 1 and parts[-1] in (4, 12, 52, 53) and len(parts) < parts[-1]
