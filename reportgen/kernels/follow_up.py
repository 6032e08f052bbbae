"""Censored times: risk sets, follow-up cut at a horizon, and Kaplan-Meier."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.cached import cached
from reportgen.kernels.arrays import Array, remaining_sum, running_sum
from reportgen.kernels.bins import RowBins

CENSORED, EVENT = 0, 1  # competing events are 2 and up


@dataclass(frozen=True)
class RiskSets:
    """The distinct times at which some rows end in a given way. Rows must be sorted by time."""

    time: Array
    ends: Array  # [n] bool

    @cached
    def rows(self) -> Array:
        return np.flatnonzero(self.ends)

    @cached
    def times(self) -> Array:
        ended = self.time[self.rows]
        return ended[np.diff(ended, prepend=-np.inf) > 0]

    @cached
    def passed(self) -> Array:
        """For each row, at how many of the times it is at risk."""
        return np.searchsorted(self.times, self.time, side="right")

    @cached
    def own(self) -> Array:
        """For each ending row, the index of its time."""
        return self.passed[self.rows] - 1

    @cached
    def exits(self) -> Array:
        """How each row leaves: 0 before the first time, 1 to T after one of them, T + 1 to 2T by ending at one."""
        return self.passed + self.ends * len(self.times)

    @cached
    def _by_exit(self) -> RowBins:
        return RowBins(self.exits - 1, 2 * len(self.times))

    def sums(self, values: Array) -> tuple[Array, Array]:
        """Of values [..., n] to [..., T]: over the rows at risk at each time, and over those that end at it."""
        by_exit = self._by_exit.sums(values)
        ending = np.ascontiguousarray(by_exit[..., len(self.times) :])
        return self._remaining(by_exit[..., : len(self.times)] + ending), ending

    def ending(self, values: Array) -> Array:
        return self.sums(values)[1]

    def hazards(self, weights: Array) -> Array:
        """The share of the weight at risk that ends at each time."""
        at_risk, ending = self.sums(weights)
        return hazard(ending, at_risk)

    def _remaining(self, by_time: Array) -> Array:
        """Sums from each time to the last."""
        return remaining_sum(by_time)[..., :-1]

    def running(self, by_time: Array) -> Array:
        """Sums over the first 0, 1, ... T times: `passed` picks each row's own."""
        return running_sum(by_time)

    def reached(self, times: Array) -> Array:
        """The places in `running` of the sums up to these times."""
        return np.searchsorted(self.times, times, side="right")


@dataclass(frozen=True)
class StratifiedRiskSets(RiskSets):
    """Rows are at risk only beside those of their own stratum. The times of one stratum follow those of another."""

    members: Sequence[Array]  # the rows of each stratum

    @cached
    def _parts(self) -> list[RiskSets]:
        return [RiskSets(self.time[rows], self.ends[rows]) for rows in self.members]

    @cached
    def _starts(self) -> Array:
        """Where the times of each stratum begin, and the last end."""
        return np.cumsum([0, *(len(part.times) for part in self._parts)])

    @cached
    def rows(self) -> Array:
        return np.concatenate([rows[part.rows] for rows, part in zip(self.members, self._parts, strict=True)])

    @cached
    def times(self) -> Array:
        return np.concatenate([part.times for part in self._parts])

    @cached
    def passed(self) -> Array:
        passed = np.zeros(len(self.time), np.intp)
        for stratum, part in enumerate(self._parts):
            passed[self.members[stratum]] = self._place(stratum, part.passed)
        return passed

    def _by_stratum(self, by_time: Array) -> list[Array]:
        return np.split(by_time, self._starts[1:-1], axis=-1)

    def _remaining(self, by_time: Array) -> Array:
        return np.concatenate([remaining_sum(each)[..., :-1] for each in self._by_stratum(by_time)], axis=-1)

    def running(self, by_time: Array) -> Array:
        sums = [np.cumsum(each, axis=-1) for each in self._by_stratum(by_time)]
        return np.concatenate([np.zeros((*by_time.shape[:-1], 1)), *sums], axis=-1)

    def reached(self, times: Array) -> Array:
        """[strata, len(times)]."""
        return np.array([self._place(stratum, part.reached(times)) for stratum, part in enumerate(self._parts)])

    def _place(self, stratum: int, count: Array) -> Array:
        """In `running`, of the sum over the first times of a stratum."""
        return np.where(count > 0, self._starts[stratum] + count, 0)


class Losses(RiskSets):
    """The times at which rows are lost. At a tie, events come before censoring."""

    @cached
    def earlier(self) -> Array:
        """For each row, how many of the times are before its own."""
        return np.searchsorted(self.times, self.time)

    @cached
    def passed(self) -> Array:
        return self.earlier + self.ends

    @cached
    def stays(self) -> Array:
        """1 for a row that is not lost, else 0."""
        return 1.0 - self.ends


def hazard(ending: Array, at_risk: Array) -> Array:
    """0 where nobody is at risk."""
    return np.divide(ending, at_risk, out=np.zeros(np.broadcast(ending, at_risk).shape), where=at_risk > 1e-12)


def survival(hazards: Array) -> Array:
    """Before the first time, then after each."""
    return np.cumprod(np.concatenate([np.ones((len(hazards), 1)), 1 - hazards], axis=1), axis=1)


@dataclass(frozen=True)
class FollowUp:
    """Times in rising order, cut at the horizon. One followed to the horizon without an event is event-free at it."""

    time: Array
    status: Array
    horizon: float

    @classmethod
    def cut(cls, time: Array, status: Array, horizon: float) -> "FollowUp":
        return cls(np.minimum(time, horizon), np.where(time <= horizon, status, CENSORED), horizon)

    def take(self, rows: Array) -> "FollowUp":
        return FollowUp(self.time[rows], self.status[rows], self.horizon)

    @cached
    def events(self) -> RiskSets:
        return RiskSets(self.time, self.status == EVENT)

    @cached
    def losses(self) -> Losses:
        return Losses(self.time, (self.status == CENSORED) & (self.time < self.horizon))


def median_follow_up(time: Array, status: Array, weights: Array) -> float:
    """By reverse Kaplan-Meier; NaN if over half would still be followed at the end."""
    losses = RiskSets(time, status == CENSORED)
    followed = survival(losses.hazards(weights))[0, 1:]
    below = np.flatnonzero(followed <= 0.5)
    return losses.times[below[0]] if len(below) else np.nan
