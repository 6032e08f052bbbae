"""Round numbers for the ticks of an uneven scale, and for the edges of bands."""

import math
from collections.abc import Callable, Iterator
from itertools import pairwise

import numpy as np

from reportgen.kernels.arrays import Array

_FIGURES = 12
_MOST_RANKS = 16


def round_steps(largest: float, leading: tuple[int, ...] = (5, 2, 1)) -> Iterator[float]:
    """Without end, falling from the first that is not above `largest`: 50, 20, 10, 5 and so on."""
    power = math.floor(math.log10(largest))
    while True:
        steps = (float(f"{digit}e{power}") for digit in leading)
        yield from (step for step in steps if step <= largest)
        power -= 1


def multiple(count: int, step: float) -> float:
    """0.3, not 0.30000000000000004."""
    return float(f"{count * step:.{_FIGURES}g}")


def multiples(step: float, low: float, high: float) -> list[float]:
    """From `low` to `high`, both included."""
    candidates = (multiple(count, step) for count in range(math.floor(low / step), math.ceil(high / step) + 1))
    return [each for each in candidates if low <= each <= high]


def roundest(low: float, high: float) -> float:
    """The roundest number from `low` to `high`; of several, that nearest the middle."""
    if low == high:
        return low
    steps = round_steps(max(abs(low), abs(high)), leading=(5, 1))
    found = (multiples(next(steps), low, high) for _ in range(2 * _FIGURES))
    return min(next(filter(None, found), [low]), key=lambda each: abs(each - (low + high) / 2))


def ranked_ticks(
    low: float, high: float, position: Callable[[Array], Array], widest: float, finest: float = 0
) -> dict[float, int]:
    """Round values with their ranks. Each rank subdivides the gaps that are wider than `widest` on the scale.

    No step is below `finest`.
    """
    ranks: dict[float, int] = {}
    steps = round_steps(high - low, leading=(5, 1))
    for rank in range(_MOST_RANKS):
        step = next(steps)
        values = np.array(sorted({low, high, *ranks}))
        is_wide = np.abs(np.diff(position(values))) > widest
        if step < finest or (rank and not is_wide.any()):
            break
        for (start, end), divides in zip(pairwise(values.tolist()), is_wide, strict=True):
            if divides or not rank:
                ranks = dict.fromkeys(multiples(step, start, end), rank) | ranks
    return ranks
