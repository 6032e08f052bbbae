"""Censored times: risk sets, Kaplan-Meier and Aalen-Johansen, and weights for censoring."""

from dataclasses import dataclass

import numpy as np

from reportgen.cached import cached
from reportgen.kernels.arrays import Array, remaining_sum, running_sum, sums_of_first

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
    def _firsts(self) -> Array:
        return np.flatnonzero(np.diff(self.time[self.rows], prepend=-np.inf))

    @cached
    def times(self) -> Array:
        return self.time[self.rows[self._firsts]]

    @cached
    def passed(self) -> Array:
        """For each row, how many of the times are at or before its own."""
        return np.searchsorted(self.times, self.time, side="right")

    @cached
    def own(self) -> Array:
        """For each ending row, the index of its time."""
        return self.passed[self.rows] - 1

    @cached
    def _followed(self) -> Array:
        return len(self.time) - np.searchsorted(self.time, self.times)

    def at_risk(self, values: Array) -> Array:
        """Sums over the rows followed to at least each time, [..., T]."""
        return sums_of_first(values[..., ::-1], self._followed)

    def ending(self, values: Array) -> Array:
        """Sums over the rows that end at each time, [..., T]."""
        values = values.take(self.rows, axis=-1)
        return values if len(self._firsts) == len(self.rows) else np.add.reduceat(values, self._firsts, axis=-1)


def _hazard(ending: Array, at_risk: Array) -> Array:
    return ending / np.maximum(at_risk, 1)


def _survival(hazard: Array) -> Array:
    """Before the first time, then after each."""
    return np.cumprod(np.concatenate([np.ones((len(hazard), 1)), 1 - hazard], axis=1), axis=1)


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
    def losses(self) -> RiskSets:
        return RiskSets(self.time, (self.status == CENSORED) & (self.time < self.horizon))

    @cached
    def earlier_losses(self) -> Array:
        return np.searchsorted(self.losses.times, self.time)

    @cached
    def exposure_ends(self) -> Array:
        """How many times of loss each row was exposed to: at a tie, events come before censoring."""
        return self.earlier_losses + self.losses.ends

    @cached
    def last_exposed(self) -> tuple[Array, Array]:
        """The rows in the order in which they stop being exposed to loss, and where each time of loss cuts them."""
        order = np.argsort(self.exposure_ends, kind="stable")
        return order, np.searchsorted(self.exposure_ends[order], np.arange(len(self.losses.times)), side="right")

    def exposed(self, values: Array) -> Array:
        """Sums over the rows exposed to each time of loss."""
        order, cuts = self.last_exposed
        return remaining_sum(values.take(order, axis=-1)).take(cuts, axis=-1)


@dataclass(frozen=True)
class Censoring:
    """The Kaplan-Meier estimate of staying under observation, for a batch of row weights.

    Means weighted by its inverse equal Kaplan-Meier (with competing events, Aalen-Johansen) exactly.
    """

    follow_up: FollowUp
    weights: Array

    @cached
    def _exposed(self) -> Array:
        return self.follow_up.exposed(self.weights)

    @cached
    def _hazard(self) -> Array:
        return _hazard(self.follow_up.losses.ending(self.weights), self._exposed)

    @cached
    def inverse(self) -> Array:
        """One over the chance of being observed until just before each row's time."""
        staying = _survival(self._hazard)
        inverse = np.divide(1, staying, out=np.zeros_like(staying), where=staying > 0)
        return inverse.take(self.follow_up.earlier_losses, axis=1)

    @cached
    def known(self) -> Array:
        """Row weights that stand in for the rows lost before the horizon."""
        return self.inverse * ~self.follow_up.losses.ends * self.weights

    @cached
    def reaches_horizon(self) -> Array:
        """Whether the outcome at the horizon is known for all: false where follow-up ends in a loss before it."""
        return np.isclose(self.known.sum(axis=1), self.weights.sum(axis=1), rtol=1e-9) & self.weights.any(axis=1)

    def correction(self, terms: Array) -> Array:
        """The influence that each row has on a sum of `terms` [B, n] through the weights in them."""
        follow_up = self.follow_up
        lost = follow_up.losses.ending(self.weights)
        later = follow_up.exposed(terms) / np.maximum(self._exposed - lost, 1)
        influence = -running_sum(later * self._hazard).take(follow_up.exposure_ends, axis=1)
        influence[:, follow_up.losses.rows] += later.take(follow_up.losses.own, axis=1)
        return influence

    @cached
    def pseudo_values(self) -> Array:
        """Pseudo-observations of the event by the horizon, by the infinitesimal jackknife."""
        events = self.follow_up.events.ends
        return self.inverse * events + self.correction(self.known * events)

    def risk_by(self, times: Array) -> Array:
        """The cumulative risk of the event, [B, len(times)]."""
        cumulative = running_sum(self.known * self.follow_up.events.ends)
        reached = np.searchsorted(self.follow_up.time, times, side="right")
        return cumulative[:, reached] / self.weights.sum(axis=1, keepdims=True)


def median_follow_up(time: Array, status: Array) -> float:
    """By reverse Kaplan-Meier; NaN if over half would still be followed at the end."""
    losses, ones = RiskSets(time, status == CENSORED), np.ones((1, len(time)))
    below = np.flatnonzero(_survival(_hazard(losses.ending(ones), losses.at_risk(ones)))[0, 1:] <= 0.5)
    return losses.times[below[0]] if len(below) else np.nan
