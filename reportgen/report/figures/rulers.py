"""Choose which ticks of a ruler are drawn and labelled, so that no labels collide. Lengths are in millimetres."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise, zip_longest
from typing import NamedTuple

import numpy as np
from scipy.optimize import isotonic_regression

from reportgen.report.figures import style

SIZE = style.SMALL_FONT_SIZE
_CLOSEST = 1.4  # between two labels
_COMFORTABLE = 4.0  # between labels that only subdivide others
_LONELY = 8.0  # a tick this far from every label gets one, even if its like do not
_CLOSEST_TICKS = 0.9
_FURTHEST_SHIFT = 9.0  # of a level's name from its tick


class Label(NamedTuple):
    tick: float
    text: str
    shift: float = 0.0  # of its centre from its tick

    @property
    def half(self) -> float:
        return style.text_width(self.text, SIZE) / 2

    def gap_to(self, other: "Label") -> float:
        return abs(self.tick - other.tick) - self.half - other.half


@dataclass
class Strip:
    """A ruler as it is drawn."""

    start: float  # of its line; where its values begin
    end: float
    above: list[Label] = field(default_factory=list)
    below: list[Label] = field(default_factory=list)
    minor: list[float] = field(default_factory=list)
    beside: list[Label] = field(default_factory=list)  # the values at its ends, where no tick gives them
    continues: bool = False  # it starts where the one before it turned


def number_strip(
    places: Sequence[float], ranks: Sequence[int], text: Callable[[int], str], unlabelled: Sequence[int] = ()
) -> Strip:
    """Rank by rank. Ticks that subdivide a gap are drawn together or not at all, so they are always even steps.

    `text` gives the label of the tick with this index.
    """
    last = len(places) - 1
    labels: dict[int, Label] = {}
    minor: list[int] = []
    for rank in sorted(set(ranks)):
        coarser = [index for index, each in enumerate(ranks) if each < rank]
        for before, after in pairwise([-1, *coarser, last + 1]):
            family = [index for index in range(before + 1, after) if ranks[index] == rank and index not in unlabelled]
            if not family or any(index in minor for index in (before, after)):
                continue
            around = [places[index] for index in (before, *family, after) if 0 <= index <= last]
            if rank and len(around) > 1 and np.abs(np.diff(around)).min() < _CLOSEST_TICKS:
                continue
            if all(index in labels or not 0 <= index <= last for index in (before, after)):
                _label(labels, {index: Label(places[index], text(index)) for index in family}, rank)
                minor += [index for index in family if index not in labels]
    return Strip(places[0], places[-1], list(labels.values()), minor=[places[index] for index in minor])


def _label(labels: dict[int, Label], family: dict[int, Label], rank: int) -> None:
    least = _COMFORTABLE if rank > 1 or len(labels) > 3 else _CLOSEST
    together = sorted((labels | family).items())
    gaps = (one.gap_to(other) for (a, one), (b, other) in pairwise(together) if a in family or b in family)
    if min(gaps, default=least) >= least:
        labels |= family
        return
    for index, label in family.items():
        if all(label.gap_to(other) >= (_LONELY if rank else _CLOSEST) for other in labels.values()):
            labels[index] = label


def level_strips(levels: Sequence[Label], left: float, right: float) -> Iterator[Strip]:
    """Every level is named: above the line, then on both sides of it, then on more lines."""
    levels = sorted(levels)
    start = levels[0].tick
    end = levels[-1].tick
    for count in range(1, len(levels) + 1):
        rows = [_spread(levels[first::count], left, right) for first in range(count)]
        furthest = _FURTHEST_SHIFT if count > 1 else 0
        is_near = (abs(each.shift) <= max(furthest, each.half) for row in rows for each in row)
        if count == len(levels) or (all(is_near) and all(_fits(row, left, right) for row in rows)):
            break
    for above, below in zip_longest(rows[::2], rows[1::2]):
        yield Strip(start, end, above, below or [])


def _fits(row: Sequence[Label], left: float, right: float) -> bool:
    return sum(2 * each.half + _CLOSEST for each in row) <= right - left


def _spread(row: Sequence[Label], left: float, right: float) -> list[Label]:
    """Shifted as little as keeps them apart, in order, and between the margins."""
    widths = np.array([2 * each.half + _CLOSEST for each in row])
    packed = np.cumsum(widths) - widths / 2
    ticks = np.array([each.tick for each in row])
    slack = np.clip(isotonic_regression(ticks - packed).x, left, right - widths.sum())
    return [each._replace(shift=float(shift)) for each, shift in zip(row, packed + slack - ticks, strict=True)]
