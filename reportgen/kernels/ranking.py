"""Predictions in order, and what follows for two classes: c, average precision, KS and counts above a threshold."""

from dataclasses import dataclass

import numpy as np

from reportgen.cached import cached
from reportgen.kernels.arrays import Array, flat_index, pick, running_sum
from reportgen.kernels.products import dots


def _near_order(keys: Array) -> Array:
    """As `argsort`, but for keys that differ only in their last bits.

    Those bits make way for the row's number, since sorting numbers is three times as fast as sorting their places.
    """
    rows = keys.shape[1]
    last_bits = (1 << rows.bit_length()) - 1
    packed = keys.astype(float, order="C", copy=False).view(np.int64) & ~last_bits
    packed ^= (packed >> 63) & (np.iinfo(np.int64).max - last_bits)  # negative floats run backwards as integers
    packed |= np.arange(rows)
    packed.sort(axis=1)
    packed &= last_bits
    return packed


def _unsorted(values: Array) -> Array:
    """The members of a batch that do not rise, or hold NaN."""
    return np.flatnonzero(~(values[:, 1:] >= values[:, :-1]).all(axis=1))


@dataclass(frozen=True)
class Ranking:
    """One sort of a batch of predictions, shared by every weighting of them."""

    values: Array
    keys: Array  # in the same order, but perhaps with fewer ties

    @cached
    def _sorting(self) -> tuple[Array, Array]:
        """The order, and the keys in it."""
        order = _near_order(self.keys)
        keys = pick(self.keys, order)
        for member in _unsorted(keys):
            mended = np.argsort(keys[member], kind="stable")  # linear in time, where few are out of place
            moved = np.flatnonzero(mended != np.arange(len(mended)))
            order[member, moved] = order[member, mended[moved]]
            keys[member, moved] = keys[member, mended[moved]]
        return order, keys

    @property
    def order(self) -> Array:
        return self._sorting[0]

    @cached
    def flat_order(self) -> Array:
        return flat_index(self.order, self.values.shape[1])

    @cached
    def sorted(self) -> Array:
        """Rounding can put values that differ in the last digit out of the order of their keys."""
        values = self._sorting[1] if self.values is self.keys else self.arrange(self.values)
        for member in _unsorted(values):
            values[member].sort(kind="stable")
        return values

    @cached
    def run_starts(self) -> Array | None:
        """Whether each sorted position starts a run of equal predictions; None if all do."""
        starts = np.ones(self.values.shape, bool)
        keys = self._sorting[1]
        np.not_equal(keys[:, 1:], keys[:, :-1], out=starts[:, 1:])
        return None if starts.all() else starts

    def arrange(self, values: Array) -> Array:
        """Row values [B or 1, n] in the order of the predictions."""
        return values.take(self.flat_order) if len(values) == len(self.values) else pick(values, self.order)

    def restore(self, arranged: Array) -> Array:
        """Back to the order of the rows, for a batch of one."""
        restored = np.empty_like(arranged)
        restored[self.order[0]] = arranged
        return restored

    def runs(self, positions: Array) -> tuple[Array, Array]:
        """Where the run of equal predictions round each sorted position [B, k] starts, and where it ends."""
        if self.run_starts is None:
            return positions, positions + 1
        batch, rows = self.values.shape
        edges = np.append(np.flatnonzero(self.run_starts), batch * rows)
        base = np.arange(batch)[:, None] * rows
        run = np.cumsum(self.run_starts, dtype=np.intp).take(positions + base)
        return edges.take(run - 1) - base, edges.take(run) - base

    def below(self, thresholds: Array) -> Array:
        """How many predictions lie below each threshold, [B, T]."""
        return np.array([member.searchsorted(thresholds) for member in self.sorted])


@dataclass(frozen=True)
class Cases:
    """Where the rows with the event stand in a ranking."""

    ranking: Ranking
    is_case: Array  # [n] bool

    @cached
    def arranged(self) -> Array:
        return self.ranking.arrange(self.is_case[None])

    @cached
    def positions(self) -> Array:
        batch, rows = self.arranged.shape
        return np.flatnonzero(self.arranged).reshape(batch, -1) - np.arange(batch)[:, None] * rows

    @cached
    def runs(self) -> tuple[Array, Array]:
        return self.ranking.runs(self.positions)

    @cached
    def cases_below(self) -> Array:
        """The number of cases before each sorted position."""
        return running_sum(self.arranged)


class Tally:
    """Cumulative weights of cases and controls along a ranking."""

    def __init__(self, cases: Cases, arranged: Array) -> None:
        """`arranged` holds the rows' weights in the order of the ranking."""
        self.cases = cases
        self.ranking = cases.ranking
        case_weights = pick(arranged, cases.positions)
        self.case_weights = case_weights.astype(float, copy=False)
        self._all = running_sum(arranged)
        self._cases = running_sum(case_weights).astype(float, copy=False)
        self.case_total = self._cases[:, -1]
        self.control_total = self._all[:, -1] - self.case_total

    def before(self, positions: Array) -> tuple[Array, Array]:
        """The weight of cases, and of controls, before sorted positions."""
        cases = pick(self._cases, pick(self.cases.cases_below, positions))
        return cases, pick(self._all, positions) - cases

    def from_(self, positions: Array) -> tuple[Array, Array]:
        """The weight of cases, and of controls, at and after sorted positions."""
        cases, controls = self.before(positions)
        return self.case_total[:, None] - cases, self.control_total[:, None] - controls

    @cached
    def _round_cases(self) -> tuple[Array, Array, Array, Array]:
        """For each case: cases and controls predicted lower, then those predicted lower or equal."""
        if self.ranking.run_starts is None:
            controls = pick(self._all, self.cases.positions) - self._cases[:, :-1]
            return self._cases[:, :-1], controls, self._cases[:, 1:], controls
        return (*self.before(self.cases.runs[0]), *self.before(self.cases.runs[1]))

    def pairs(self) -> tuple[Array, Array]:
        """The weight of case-control pairs in the right order, ties counting half, and of all such pairs."""
        _, lower, _, lower_or_equal = self._round_cases
        return dots(self.case_weights, lower + lower_or_equal) / 2, self.case_total * self.control_total

    def placements(self) -> Array:
        """For each row, the share of the other class that it is ranked rightly against (DeLong); a batch of one."""
        starts, ends = self.ranking.runs(np.arange(self.ranking.values.shape[1])[None])
        cases_low, controls_low = self.before(starts)
        cases_high, controls_high = self.before(ends)
        of_cases = (controls_low + controls_high) / (2 * self.control_total)
        of_controls = 1 - (cases_low + cases_high) / (2 * self.case_total)
        return self.ranking.restore(np.where(self.cases.arranged, of_cases, of_controls)[0])

    @cached
    def _precision(self) -> tuple[Array, Array]:
        """The precision with each case's prediction as the threshold, and the weight that it is taken over."""
        cases, controls, _, _ = self._round_cases
        true = self.case_total[:, None] - cases
        positive = np.maximum(true + (self.control_total[:, None] - controls), 1e-300)
        return true / positive, positive

    def average_precision(self) -> Array:
        return dots(self.case_weights, self._precision[0]) / self.case_total

    def average_precision_influence(self) -> Array:
        """For a batch of one, by each row's weight."""
        precision, positive = self._precision
        _, ends = self.ranking.runs(np.arange(self.ranking.values.shape[1])[None])
        reached = pick(self.cases.cases_below, ends)
        influence = self.cases.arranged * pick(running_sum(self.case_weights / positive), reached)
        influence -= pick(running_sum(self.case_weights * precision / positive), reached)
        influence[self.cases.arranged] += precision[0] - self.average_precision()
        return self.ranking.restore(influence[0] / self.case_total)

    def gaps(self) -> tuple[Array, Array]:
        """Controls' less cases' distribution function just below each case, and the reverse just above it."""
        cases_low, controls_low, cases_high, controls_high = self._round_cases
        per_case = 1 / self.case_total[:, None]
        per_control = 1 / self.control_total[:, None]
        below = controls_low * per_control
        below -= cases_low * per_case
        above = cases_high * per_case
        above -= controls_high * per_control
        return below, above
