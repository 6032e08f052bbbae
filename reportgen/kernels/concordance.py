"""Concordance for an ordered outcome, in O(n log n).

Each row has a whole-number level. Walking down the bits of the levels, every pair of rows with different levels parts
at exactly one bit; a running sum then counts, for each row with that bit clear, the rows with it set that are predicted
lower. (It is a wavelet matrix.)
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import numpy as np

from reportgen.cached import cached
from reportgen.kernels.arrays import Array, flat_index, pick, remaining_sum, running_sum
from reportgen.kernels.ranking import Ranking

_KEPT_CELLS = 2**19  # up to this size, the steps are kept for the next weighting
_CACHED_ROWS = 2**17  # more would not stay in the processor's cache from one bit to the next
_CROWDED = 0.15  # the share of the rows
# A key holds a row's level, then whether it can be the lower of a pair, then its flat place.
_ROW_BITS = 32
_COUNTED = 2 ** (_ROW_BITS - 1)


def _partitions(keys: Array, bits: int, levels: "Levels") -> Iterator[tuple[Array, Array, Array]]:
    """For each bit from the top: the keys with it clear, those with it set, and how many set precede each clear."""
    for bit in reversed(range(bits)):
        batch, rows = keys.shape
        is_set = (keys & (1 << (bit + _ROW_BITS))) != 0
        low_at = np.flatnonzero(~is_set).reshape(batch, -1)
        low = keys.take(low_at)
        high = keys.take(np.flatnonzero(is_set).reshape(batch, -1))
        # As flat positions in running sums, which are one longer than the set keys.
        low_at -= np.arange(low.shape[1])
        low_at -= np.arange(batch)[:, None] * (rows - high.shape[1] - 1)
        if levels.counted is None:
            yield low, high, low_at
        else:
            counted = np.flatnonzero((low & _COUNTED) != 0).reshape(batch, -1)
            yield low.take(counted), high, low_at.take(counted)
        if bit == levels.bit_of_top:
            keys = low
        elif rows > _CACHED_ROWS:  # no later pair has a row in each, so one half is walked to its end before the other
            yield from _partitions(low, bit, levels)
            yield from _partitions(high, bit, levels)
            return
        else:
            keys = np.concatenate([low, high], axis=1)


@dataclass(frozen=True)
class Levels:
    of_row: Array
    counted: Array | None = None  # the only rows that have a weight as the lower of a pair

    @cached
    def keys(self) -> Array:
        """In `order`."""
        keys = self._walked_as << _ROW_BITS
        return (keys if self.counted is None else keys | np.where(self.counted, _COUNTED, 0)).take(self.order)

    @cached
    def order(self) -> Array:
        """The rows by rising level. The walk keeps weights in it, so that those of one group lie close in memory."""
        return np.argsort(self.of_row, kind="stable")

    @cached
    def places(self) -> Array:
        """Of each row in `order`."""
        places = np.empty_like(self.order)
        places[self.order] = np.arange(len(places))
        return places

    @cached
    def bits(self) -> int:
        return int(self._walked_as.max(initial=0)).bit_length()

    @cached
    def bit_of_top(self) -> int | None:
        """A crowded top level, as of all who outlast the horizon, has a bit of its own, and then leaves the walk."""
        top = int(self.of_row.max(initial=0))
        is_crowded = top > 0 and np.mean(self.of_row == top) > _CROWDED
        return (top - 1).bit_length() if is_crowded else None

    @cached
    def _walked_as(self) -> Array:
        if self.bit_of_top is None:
            return self.of_row
        return np.where(self.of_row == self.of_row.max(), 1 << self.bit_of_top, self.of_row)

    @cached
    def group_starts(self) -> list[Array]:
        """At each bit, how many set rows precede each clear row's group. No order of the rows changes this."""
        keys = np.sort(self.keys)[None]
        return [
            preceding[0].astype(np.intp if len(self.of_row) < _KEPT_CELLS else np.int32)
            for _, _, preceding in _partitions(keys, self.bits, self)
        ]

    @cached
    def sum_of_starts(self) -> int:
        return sum(int(each.sum()) for each in self.group_starts)

    def weight_above(self, weights: Array) -> Array:
        """For each row, the weight of all rows at higher levels."""
        cumulative = remaining_sum(weights.take(self.order, axis=1))
        return cumulative.take(self._ends, axis=1)

    @cached
    def _ends(self) -> Array:
        """For each row, the place after the last of its level."""
        return np.cumsum(np.bincount(self.of_row)).take(self.of_row)

    @cached
    def reversed(self) -> "Levels":
        return Levels(self.of_row.max(initial=0) - self.of_row)


@dataclass(frozen=True)
class Concordance:
    levels: Levels
    ranking: Ranking
    _walked: dict[str, Array] = field(default_factory=dict, init=False, repr=False)

    @cached
    def _keys(self) -> Array:
        """Level and flat place, by rising prediction; among equal predictions, by rising level."""
        places = self.levels.places.take(self.ranking.order)
        if self.ranking.run_starts is not None:
            runs = np.cumsum(self.ranking.run_starts, axis=1, dtype=np.int64)
            places = np.sort(runs << _ROW_BITS | places, axis=1) & (_COUNTED - 1)
        return self.levels.keys.take(places) | flat_index(places, places.shape[1])

    def _walk(self) -> Iterator[tuple[Array, Array, Array]]:
        """On the way it counts the unweighted pairs, which spares the original rows a walk after a resample's."""
        member = np.arange(len(self._keys))
        pairs = np.full(len(member), -self.levels.sum_of_starts)
        for low, high, preceding in _partitions(self._keys, self.levels.bits, self.levels):
            pairs += preceding.sum(axis=1) - member * (high.shape[1] + 1) * low.shape[1]
            yield low & (_COUNTED - 1), high & (_COUNTED - 1), preceding
        self._walked["pairs"] = pairs

    @cached
    def _kept_walk(self) -> list[tuple[Array, Array, Array]]:
        return list(self._walk())

    def _parts(self, weights: Array) -> Iterator[tuple[Array, Array]]:
        """Flat places, each with some of the weight that lies at a higher level and is predicted lower."""
        steps: Iterable = self._kept_walk if self._keys.size <= _KEPT_CELLS else self._walk()
        plain = (weights == 1).all()
        for (low, high, preceding), starts in zip(steps, self.levels.group_starts, strict=True):
            if plain:  # the running sum is the position
                part = preceding - np.arange(len(low))[:, None] * (high.shape[1] + 1)
                part -= starts
            else:
                cumulative = np.ascontiguousarray(running_sum(weights.take(high)))
                part = cumulative.take(preceding)
                part -= cumulative.take(starts, axis=1)
            yield low, part
        yield from self._tied_parts(weights)

    def _tied_parts(self, weights: Array) -> Iterator[tuple[Array, Array]]:
        if self.ranking.run_starts is not None:
            rows, level_ends, run_ends = self._ties
            cumulative = running_sum(weights.take(rows))
            yield rows, (pick(cumulative, run_ends) - pick(cumulative, level_ends)) / 2

    @cached
    def _ties(self) -> tuple[Array, Array, Array]:
        """The rows in order, and between which positions those with an equal prediction and a higher level lie."""
        keys = self._keys
        run_starts = self.ranking.run_starts
        assert run_starts is not None
        level_starts = run_starts | (np.diff(keys >> _ROW_BITS, axis=1, prepend=-1) != 0)
        return keys & (_COUNTED - 1), _next_start(level_starts), _next_start(run_starts)

    def _full(self, weights: Array) -> Array:
        """In the order of the levels, for every member."""
        return np.ascontiguousarray(np.broadcast_to(weights.take(self.levels.order, axis=1), self._keys.shape))

    def totals(self, upper: Array, lowers: list[Array]) -> list[Array]:
        """The weight of pairs in which the row at the higher level is predicted lower, ties counting half.

        A pair weighs the `upper` weight of that row times the weight of the other in each of `lowers`.
        """
        if self._walked and self.levels.counted is None and all((each == 1).all() for each in [upper, *lowers]):
            tied = sum(part.sum(axis=1) for _, part in self._tied_parts(np.ones(self._keys.shape, np.intp)))
            return [self._walked["pairs"].astype(float) + tied for _ in lowers]
        full = {id(each): self._full(each) for each in [upper, *lowers]}
        totals = [np.zeros(len(self._keys)) for _ in lowers]
        for rows, part in self._parts(full[id(upper)]):
            for total, lower in zip(totals, lowers, strict=True):
                total += np.einsum("bn,bn->b", full[id(lower)].take(rows), part)
        return totals

    def _as_lower(self, upper: Array) -> Array:
        total = np.zeros(upper.shape[1])
        for rows, part in self._parts(self._full(upper)):
            total[rows[0]] += part[0]
        return total.take(self.levels.places)

    def by_row(self, upper: Array, lowers: list[Array]) -> Iterator[tuple[Array, Array]]:
        """For a batch of one: the weight of such pairs that each row is in, and of all pairs that it is in."""
        mirror = Concordance(self.levels.reversed, self.ranking)
        as_lower = self._as_lower(upper)
        above = self.levels.weight_above(upper)[0]
        for lower in lowers:
            beneath = mirror.levels.weight_above(lower)[0]
            yield (
                lower[0] * as_lower + upper[0] * (beneath - mirror._as_lower(lower)),
                lower[0] * above + upper[0] * beneath,
            )

    def among(self, rows: Array) -> "Concordance":
        levels = Levels(np.unique(self.levels.of_row[rows], return_inverse=True)[1])
        return Concordance(levels, Ranking(self.ranking.values[:, rows], self.ranking.keys[:, rows]))


def _next_start(starts: Array) -> Array:
    """For each position, the first later one that starts a run."""
    rows = starts.shape[1]
    candidates = np.full(starts.shape, rows)
    np.copyto(candidates[:, :-1], np.arange(1, rows), where=starts[:, 1:])
    return np.minimum.accumulate(candidates[:, ::-1], axis=1)[:, ::-1]
