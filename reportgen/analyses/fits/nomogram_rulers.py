"""The rulers of a number in a nomogram: one for each stretch in which its points only rise or only fall."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import groupby, pairwise
from typing import NamedTuple, Self

import numpy as np

from reportgen.kernels.arrays import Array
from reportgen.kernels.ticks import multiple, multiples, ranked_ticks, round_steps
from reportgen.models.additive import Edge, Probe, stretch_name, value_name
from reportgen.results.bedside import END_RANK, Ruler
from reportgen.results.effects import PredictorDistribution

Position = Callable[[Array], Array]  # from values to points

_WIDEST_GAP = 0.035  # between ticks, as a share of the nomogram's width
_FULL_WIDTH = 100  # points
_GRID_STEPS = 40  # at least, so the ends and turning points have about two figures
_END_STEPS = 10  # of an end's own size, for one that is near 0 on a wide axis
_FLAT = 1e-9  # points
_LEAST_TURN = 0.3  # points: a wiggle of less cannot be seen, and gets no line of its own
_NUDGE = 1e-9  # of the axis's range


@dataclass(frozen=True)
class Stretches:
    """The values that a number's axis covers, cut where its effect jumps."""

    grid: Array  # round values, and the last on either side of each jump
    jumps: list[Edge]
    is_whole: bool

    @classmethod
    def of(cls, probe: Probe, distribution: PredictorDistribution) -> Self:
        """From the 1st to the 99th centile; further where that would hide a jump, or leave no axis at all."""
        column = distribution.column
        is_whole = probe.is_whole(column)
        jumps = probe.jumps(column)
        lowest = float(probe.frame[column].min())
        highest = float(probe.frame[column].max())
        low = distribution.first_centile or 0.0
        high = distribution.last_centile or 0.0
        if low == high:
            low, high = lowest, highest
        step = max(next(round_steps((high - low) / _GRID_STEPS, leading=(5, 1))), 1 if is_whole else 0)
        low = _rounded(low, step, is_whole)
        high = _rounded(high, step, is_whole)
        nudge = _NUDGE * (high - low)
        beside = [each.value + side * nudge for each in jumps for side in (-1, 0, 1)]
        bends = [each for each in probe.thresholds(column) if low < each < high]
        grid = [low, high, *multiples(step, low, high), *bends, *(each for each in beside if lowest <= each <= highest)]
        return cls(np.unique(grid), jumps, is_whole)


def _rounded(end: float, step: float, is_whole: bool) -> float:
    """Never to 0, where a logarithm does not exist."""
    if end and not is_whole:
        step = min(step, next(round_steps(abs(end) / _END_STEPS, leading=(5, 1))))
    return multiple(round(end / step), step)


def ticked(low: float, high: float, position: Position, width: float, finest: float = 0) -> Ruler:
    """`width` is that of the whole nomogram, in points."""
    round_ticks = ranked_ticks(low, high, position, _WIDEST_GAP * width, finest)
    ranks = dict(sorted(({low: END_RANK, high: END_RANK} | round_ticks).items()))
    points = position(np.array(list(ranks)))
    return Ruler(points=tuple(points.tolist()), values=tuple(ranks), ranks=tuple(ranks.values()))


def _directions(changes: Array) -> Array:
    """1, -1 or 0 for each step."""
    directions = np.sign(changes) * (np.abs(changes) > _FLAT)
    runs = np.split(np.arange(len(changes)), np.flatnonzero(np.diff(directions)) + 1)
    for earlier, later in pairwise(runs):
        if not (directions[earlier[0]] and directions[later[0]]):
            continue
        if abs(changes[later].sum()) < _LEAST_TURN:
            directions[later] = directions[earlier[0]]
        elif earlier[0] == 0 and abs(changes[earlier].sum()) < _LEAST_TURN:
            directions[earlier] = directions[later[0]]
    return directions


class _MonotoneRun(NamedTuple):
    """Places in the grid between which the points keep their direction."""

    start: int
    end: int
    is_flat: bool
    lower: Edge | None
    upper: Edge | None


@dataclass(frozen=True)
class PointsCurve:
    stretches: Stretches
    points: Array  # at the values of the grid
    exact: Position

    def rulers(self) -> Iterator[Ruler]:
        """Neighbouring flat runs share a ruler, like the levels of a factor."""
        for is_flat, neighbours in groupby(self._runs(), key=lambda run: run.is_flat):
            runs = list(neighbours)
            if is_flat:
                points = tuple(float(self.points[run.start]) for run in runs)
                yield Ruler(points=points, names=tuple(map(self._name, runs)))
            else:
                yield from map(self._sloping, runs)

    def _runs(self) -> Iterator[_MonotoneRun]:
        grid = self.stretches.grid
        jumps = self.stretches.jumps
        starts = np.searchsorted(grid, [each.first for each in jumps]).tolist()
        bounds = pairwise([0, *starts, len(grid)])
        for (start, stop), (lower, upper) in zip(bounds, pairwise([None, *jumps, None]), strict=True):
            yield from self._between_jumps(start, stop - 1, lower, upper)

    def _between_jumps(self, first: int, last: int, lower: Edge | None, upper: Edge | None) -> Iterator[_MonotoneRun]:
        grid = self.stretches.grid
        # A step across a mere nudge says nothing of the direction.
        is_step = np.diff(grid[first : last + 1]) > 2 * _NUDGE * np.ptp(grid)
        places = first + np.flatnonzero(is_step)
        changes = self.points[places + 1] - self.points[places]
        directions = _directions(changes)
        turns = np.flatnonzero(np.diff(directions)) + 1
        ends = [first, *places[turns].tolist(), last]
        edges = [lower, *(Edge(float(grid[place])) for place in ends[1:-1]), upper]
        flats = [not each.any() for each in np.split(directions, turns)]
        for (start, end), is_flat, (own_lower, own_upper) in zip(pairwise(ends), flats, pairwise(edges), strict=True):
            yield _MonotoneRun(start, end, is_flat, own_lower, own_upper)

    def _name(self, run: _MonotoneRun) -> str:
        grid = self.stretches.grid
        edges = [each.value for each in (run.lower, run.upper) if each]
        if run.start == run.end and grid[run.start] in edges:
            return value_name(grid[run.start])
        if edges:
            return stretch_name(run.lower, run.upper)
        return stretch_name(Edge(grid[0]), Edge(grid[-1], goes_above=False))

    def _sloping(self, run: _MonotoneRun) -> Ruler:
        """At a jump it ends on the threshold, with the points of its own side."""
        grid = self.stretches.grid[run.start : run.end + 1]
        points = self.points[run.start : run.end + 1]
        low = run.lower.value if run.lower else float(grid[0])
        high = run.upper.value if run.upper else float(grid[-1])

        def position(values: Array) -> Array:
            return np.interp(values, grid, points)

        ruler = ticked(low, high, position, _FULL_WIDTH, finest=1 if self.stretches.is_whole else 0)
        exact = self.exact(np.clip(ruler.values, grid[0], grid[-1]))
        excluded = tuple(end for end in (low, high) if not grid[0] <= end <= grid[-1])
        return replace(ruler, points=tuple(exact.tolist()), excluded=excluded)
