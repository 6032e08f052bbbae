"""Choose which ticks of a ruler are drawn and labelled, so that no labels collide. Lengths are in millimetres."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from reportgen.report.figures import style

SIZE = style.SMALL_FONT_SIZE
_CLOSEST = 1.4  # between two labels
_COMFORTABLE = 3.0  # between labels that only subdivide others
_BETWEEN_NAMES = 2.5
_BESIDE = 1.5  # from the end of a line to its label
_INSET = 0.3  # of a tick from the edge of its label
_CLOSEST_TICKS = 0.9
_FURTHEST_SHIFT = 3.0  # from a level's tick to the nearest part of its name


class TickLabel(NamedTuple):
    tick: float
    text: str
    shift: float = 0.0  # of its centre from its tick

    @property
    def half(self) -> float:
        return style.text_width(self.text, SIZE) / 2

    @property
    def tip(self) -> float:
        """Where its tick ends: straight above its foot, unless the label has moved too far for that."""
        centre = self.tick + self.shift
        return min(max(self.tick, centre - self.half + _INSET), centre + self.half - _INSET)

    def gap_to(self, other: "TickLabel") -> float:
        return abs(self.tick - other.tick) - self.half - other.half


@dataclass
class Strip:
    """A ruler as it is drawn."""

    start: float  # of its line; where its values begin
    end: float
    above: list[TickLabel] = field(default_factory=list)
    below: list[TickLabel] = field(default_factory=list)
    minor: list[float] = field(default_factory=list)
    beside: list[TickLabel] = field(default_factory=list)  # the values at its ends, where no tick gives them
    continues: bool = False  # it starts where the one before it turned

    @property
    def is_dot(self) -> bool:
        """One level on a line of its own."""
        return self.start == self.end and not self.above


def beside(place: float, text: str, on_left: bool) -> TickLabel:
    reach = TickLabel(place, text).half + _BESIDE
    return TickLabel(place, text, -reach if on_left else reach)


def number_strip(ticks: Sequence[TickLabel], ranks: Sequence[int], hidden: Collection[int], lonely: float) -> Strip:
    """Rank by rank. Unlabelled ticks are drawn only as even steps between two labels.

    The ticks of one rank in one gap are labelled together or, failing that, each that is `lonely` from all labels.
    """
    labelled: set[int] = set()
    minor: list[int] = []
    for rank in sorted(set(ranks)):
        coarser = [index for index, each in enumerate(ranks) if each < rank]
        for before, after in pairwise([-1, *coarser, len(ticks)]):
            family = {index for index in range(before + 1, after) if ranks[index] == rank and index not in hidden}
            bounds = {before, after} - {-1, len(ticks)}
            if bounds <= labelled:
                labelled |= _labelled(ticks, family, labelled, lonely if labelled else _CLOSEST)
            else:  # a rounder value went without
                labelled |= _lonely(ticks, family, labelled, 2 * lonely)
            steps = np.abs(np.diff([ticks[index].tick for index in sorted(family | bounds)]))
            if bounds <= labelled and (steps >= _CLOSEST_TICKS).all():
                minor += sorted(family - labelled)
    above = [ticks[index] for index in sorted(labelled)]
    return Strip(ticks[0].tick, ticks[-1].tick, above, minor=[ticks[index].tick for index in minor])


def _room(ticks: Sequence[TickLabel], index: int, others: set[int]) -> float:
    return min((ticks[index].gap_to(ticks[other]) for other in others - {index}), default=math.inf)


def _labelled(ticks: Sequence[TickLabel], family: set[int], placed: set[int], lonely: float) -> set[int]:
    if all(_room(ticks, index, placed | family) >= min(lonely, _COMFORTABLE) for index in family):
        return family
    steps = np.abs(np.diff([ticks[index].tick for index in sorted(family)]))
    is_even = len(steps) > 1 and np.allclose(steps, steps[0])  # then the eye can count them
    return set() if placed and is_even else _lonely(ticks, family, placed, lonely)


def _lonely(ticks: Sequence[TickLabel], family: set[int], placed: set[int], least: float) -> set[int]:
    chosen: set[int] = set()
    for index in sorted(family):
        if _room(ticks, index, placed | chosen) >= least:
            chosen.add(index)
    return chosen


def level_strips(names: Sequence[str], places: Sequence[float], left: float, right: float) -> list[Strip]:
    """Every level is named: above the line, else on both sides of it, else on a line of its own."""
    levels = sorted(
        TickLabel(place, style.literal(" ".join(name.split()))) for place, name in zip(places, names, strict=True)
    )
    for sides, furthest in (([levels], 0.0), ([levels[::2], levels[1::2]], _FURTHEST_SHIFT)):
        if all(sides) and all(_width(side) <= right - left for side in sides):
            above, *below = (_spread(side, left, right) for side in sides)
            if all(abs(each.shift) <= each.half + furthest for side in (above, *below) for each in side):
                return [Strip(levels[0].tick, levels[-1].tick, above, below[0] if below else [])]
    return [_dot(name, place, names, left, right) for place, name in sorted(zip(places, names, strict=True))]


def _dot(name: str, place: float, among: Sequence[str], left: float, right: float) -> Strip:
    on_left = style.text_width(name, SIZE) + 2 * _BESIDE > right - place and place - left > right - place
    room = place - left if on_left else right - place
    return Strip(place, place, beside=[beside(place, style.shortened(name, room - 2 * _BESIDE, SIZE, among), on_left)])


def _width(row: Sequence[TickLabel]) -> float:
    return sum(2 * each.half + _BETWEEN_NAMES for each in row)


def _spread(row: Sequence[TickLabel], left: float, right: float) -> list[TickLabel]:
    """Shifted as little as keeps them apart, in order, and between the margins."""
    from scipy.optimize import isotonic_regression  # late, since it is slow to load

    widths = np.array([_width([each]) for each in row])
    packed = np.cumsum(widths) - widths / 2
    ticks = np.array([each.tick for each in row])
    slack = np.clip(isotonic_regression(ticks - packed).x, left, right - widths.sum())
    return [each._replace(shift=float(shift)) for each, shift in zip(row, packed + slack - ticks, strict=True)]
