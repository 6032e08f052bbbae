"""Weights that let the rows followed to the horizon stand in for those lost before it."""

from dataclasses import dataclass

import numpy as np

from reportgen.cached import cached
from reportgen.kernels.arrays import Array, multiplied, running_sum
from reportgen.kernels.follow_up import FollowUp, hazard, survival


@dataclass(frozen=True)
class Censoring:
    """The Kaplan-Meier estimate of staying under observation, for a batch of row weights.

    Means weighted by its inverse equal Kaplan-Meier (with competing events, Aalen-Johansen) exactly.
    """

    follow_up: FollowUp
    weights: Array

    def _by_propensity(self, values: Array) -> Array:
        """Times each row's relative hazard of being lost, which here is 1."""
        return values

    @cached
    def _sums(self) -> tuple[Array, Array]:
        """At each time of loss: the weight that is exposed to it, and the weight that is lost."""
        return self.follow_up.losses.sums(self.weights)

    @property
    def _sums_by_propensity(self) -> tuple[Array, Array]:
        return self._sums

    @cached
    def _hazard(self) -> Array:
        return hazard(self._sums[1], self._sums_by_propensity[0])

    @cached
    def inverse(self) -> Array:
        """One over the chance of being observed until just before each row's time."""
        staying = survival(self._hazard)
        inverse = np.divide(1, staying, out=np.zeros_like(staying), where=staying > 0)
        return inverse.take(self.follow_up.losses.earlier, axis=1)

    @cached
    def known(self) -> Array:
        """Row weights that stand in for the rows lost before the horizon."""
        return multiplied(self.inverse * self.follow_up.losses.stays, self.weights)

    @cached
    def reaches_horizon(self) -> Array:
        """Whether the outcome at the horizon is known for all: false where follow-up ends in a loss before it."""
        return np.isclose(self.known.sum(axis=1), self.weights.sum(axis=1), rtol=1e-9) & self.weights.any(axis=1)

    def correction(self, terms: Array) -> Array:
        """The influence that each row has on a sum of `terms` [B, n] through the weights in them."""
        losses = self.follow_up.losses
        exposed, lost = self._sums_by_propensity
        exposed_terms, _ = losses.sums(self._by_propensity(terms))
        later = hazard(exposed_terms, exposed - lost)
        influence = self._by_propensity(-running_sum(later * self._hazard).take(losses.passed, axis=1))
        influence[:, losses.rows] += later.take(losses.own, axis=1)
        return influence

    def pseudo_values(self, values: Array) -> Array:
        """Of row values at the horizon, by the infinitesimal jackknife: their plain mean is the weighted one."""
        observed = values * self.follow_up.losses.stays
        return self.inverse * observed + self.correction(self.known * values)

    @cached
    def event_pseudo_values(self) -> Array:
        return self.pseudo_values(self.follow_up.events.ends)

    def risk_by(self, times: Array) -> Array:
        """The cumulative risk of the event, [B, len(times)]."""
        cumulative = running_sum(self.known * self.follow_up.events.ends)
        reached = np.searchsorted(self.follow_up.time, times, side="right")
        return cumulative[:, reached] / self.weights.sum(axis=1, keepdims=True)


@dataclass(frozen=True)
class CensoringByRisk(Censoring):
    """From a Cox model of being lost, whose coefficient is taken as known: that errs towards wider intervals.

    Its baseline is estimated from these rows and weights. With equal propensities it is Kaplan-Meier's.
    """

    propensity: Array  # [n], each row's relative hazard of being lost

    def _by_propensity(self, values: Array) -> Array:
        return values * self.propensity

    @cached
    def _sums_by_propensity(self) -> tuple[Array, Array]:
        return self.follow_up.losses.sums(self._by_propensity(self.weights))

    @cached
    def _baseline(self) -> Array:
        """The cumulative hazard, before the first time of loss and after each. Tied losses leave one by one."""
        exposed, lost = self._sums_by_propensity
        share = hazard(lost, exposed)
        stretch = np.divide(-np.log1p(-share), share, out=np.ones_like(share), where=(share > 0) & (share < 1))
        return running_sum(self._hazard * stretch)

    @cached
    def reaches_horizon(self) -> Array:
        exposed, lost = self._sums
        ends_in_loss = (lost > 0) & (lost >= exposed)
        return np.logical_and(~ends_in_loss.any(axis=1), self.weights.any(axis=1))

    @cached
    def inverse(self) -> Array:
        """Scaled so that the known rows weigh as much as all rows do, where they can stand in for all."""
        inverse = np.exp(self._baseline.take(self.follow_up.losses.earlier, axis=1) * self.propensity)
        inverse[self.weights == 0] = 0  # it could be infinite
        known = np.vecdot(inverse * self.follow_up.losses.stays, self.weights)
        scale = np.divide(self.weights.sum(axis=1), known, out=np.ones_like(known), where=self.reaches_horizon)
        return inverse * scale[:, None]

    def pseudo_values(self, values: Array) -> Array:
        """Round the weighted mean, which allows for the scaling."""
        mean = hazard(np.vecdot(values, self.known), self.weights.sum(axis=1))[:, None]
        return mean + super().pseudo_values(values - mean)
