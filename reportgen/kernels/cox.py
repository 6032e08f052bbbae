"""Cox's partial likelihood with Efron's ties. A row of weight 2 is two tied rows, as in a resample."""

from dataclasses import dataclass, field

import numpy as np

from reportgen.cached import cached
from reportgen.kernels.arrays import Array, gram, project, running_sum
from reportgen.kernels.distributions import TestValue, chi_squared_test
from reportgen.kernels.follow_up import RiskSets
from reportgen.kernels.likelihood import Likelihood


@dataclass(frozen=True)
class _Terms:
    """Efron's denominators at one eta: one for each event, listed over the whole batch."""

    shift: Array  # taken off eta against overflow
    risk: Array  # weight times exp(eta - shift)
    slot: Array  # which member and time an event belongs to
    fraction: Array  # of the tied events that it no longer counts as at risk
    inverse: Array
    shape: tuple[int, int]

    def by_time(self, values: Array) -> Array:
        sums = np.bincount(self.slot, values, self.shape[0] * self.shape[1])
        return sums.astype(float, copy=False).reshape(self.shape)  # with no events, NumPy gives whole numbers

    @cached
    def hazards(self) -> tuple[Array, Array]:
        """The hazard at each time, and the part of it that those who have the event then are spared."""
        return self.by_time(self.inverse), self.by_time(self.inverse * self.fraction)

    def squares(self) -> list[Array]:
        square = np.square(self.inverse)
        mixed = square * self.fraction
        return [self.by_time(each)[:, None, :] for each in (square, mixed, mixed * self.fraction)]


@dataclass(frozen=True)
class Cox(Likelihood):
    outcome: RiskSets
    _ties: dict[int, tuple[Array, Array]] = field(default_factory=dict, init=False, repr=False)

    has_intercept = False

    @cached
    def _events(self) -> Array:
        return self.weights * self.outcome.ends

    @cached
    def deaths(self) -> Array:
        return self.outcome.ending(self.weights)

    @property
    def observations(self) -> Array:
        return self.deaths.sum(axis=1)

    def _terms(self, eta: Array) -> _Terms:
        """The score, the information and the baseline are asked for at the same eta in turn."""
        latest = vars(self).get("_latest")
        if latest is None or latest[0] is not eta:
            latest = vars(self)["_latest"] = eta, self._compute_terms(eta)
        return latest[1]

    def _compute_terms(self, eta: Array) -> _Terms:
        shift = eta.max(axis=1, keepdims=True)
        risk = eta - shift
        risk = np.multiply(np.exp(risk, out=risk), self.weights, out=risk if len(risk) >= len(self.weights) else None)
        shape = (len(risk), len(self.outcome.times))
        if len(risk) not in self._ties:
            counts = np.broadcast_to(self.deaths, shape).astype(np.intp).ravel()
            slot = np.repeat(np.arange(counts.size), counts)
            earlier = np.arange(len(slot)) - (np.cumsum(counts) - counts).take(slot)
            self._ties[len(risk)] = slot, earlier / counts.take(slot)
        slot, fraction = self._ties[len(risk)]
        denominator, gone = self.outcome.at_risk(risk).take(slot), self.outcome.ending(risk).take(slot)
        denominator -= np.multiply(gone, fraction, out=gone)
        return _Terms(shift, risk, slot, fraction, np.reciprocal(denominator, out=denominator), shape)

    def _accumulated(self, by_time: Array, spared: Array) -> Array:
        """For each row the sum over the times that it was at risk, less what it is spared at its own event."""
        before = running_sum(by_time)
        return np.concatenate([before, before[..., 1:] - spared], axis=-1).take(self._position, axis=-1)

    @cached
    def _position(self) -> Array:
        return self.outcome.passed + self.outcome.ends * len(self.outcome.times)

    def _sums(self, terms: _Terms, design: Array) -> tuple[Array, Array]:
        weighted = design * terms.risk[:, None, :]
        return self.outcome.at_risk(weighted), self.outcome.ending(weighted)

    def residuals(self, eta: Array) -> Array:
        expected = self._expected(self._terms(eta))
        return np.subtract(self._events, expected, out=expected)

    def _expected(self, terms: _Terms) -> Array:
        """The events expected of each row."""
        hazard = self._accumulated(*terms.hazards)
        return np.multiply(hazard, terms.risk, out=hazard)

    def rough_information(self, eta: Array, design: Array) -> Array:
        """As if every risk set had the same mean, which saves a running sum for each column."""
        expected = self._expected(self._terms(eta))
        sums = project(expected, design)
        return gram(expected, design) - sums[:, :, None] * (sums / self.observations[:, None])[:, None, :]

    def information(self, eta: Array, design: Array, emphasis: Array | float = 1.0) -> Array:
        """`emphasis` weights the times."""
        terms = self._terms(eta)
        expected = terms.risk * self._accumulated(*(each * emphasis for each in terms.hazards))
        at_risk, ending = self._sums(terms, design)
        plain, mixed, tied = (each * emphasis for each in terms.squares())
        means = (at_risk * plain - ending * mixed) @ at_risk.swapaxes(1, 2)
        return gram(expected, design) - means - (ending * tied - at_risk * mixed) @ ending.swapaxes(1, 2)

    def log_likelihood(self, eta: Array) -> Array:
        terms = self._terms(eta)
        return np.vecdot(eta - terms.shift, self._events) + terms.by_time(np.log(terms.inverse)).sum(axis=1)

    def held_out(self, eta: Array, design: Array, whole: Likelihood) -> Array:
        """As Verweij and van Houwelingen: held-out rows keep their place in the whole risk sets."""
        return whole.log_likelihood(eta) - self.log_likelihood(eta)

    def row_scores(self, eta: Array, design: Array) -> Array:
        terms = self._terms(eta)
        at_risk, ending = self._sums(terms, design)
        plain, mixed, tied = terms.squares()
        drift = self._accumulated(at_risk * plain - ending * mixed, at_risk * mixed - ending * tied)
        scores = (design * self.residuals(eta) + drift * terms.risk)[0]
        means = self._event_means(terms, design) / np.maximum(self.deaths, 1)
        scores[:, self.outcome.rows] -= means[:, self.outcome.own] * self.weights[:, self.outcome.rows]
        return scores

    def _event_means(self, terms: _Terms, design: Array) -> Array:
        """The risk set's mean of each column, summed over the events at each time, [p, T]."""
        (at_risk, ending), (hazard, spared) = self._sums(terms, design), terms.hazards
        return (at_risk * hazard - ending * spared)[0]

    def log_hazard(self, eta: Array, times: Array) -> Array:
        """The log cumulative hazard for eta = 0, [B, len(times)], as R's `survfit` gives it after Efron's fit."""
        terms = self._terms(eta)
        reached = np.searchsorted(self.outcome.times, times, side="right")
        return np.log(running_sum(terms.hazards[0])[:, reached]) - terms.shift

    def hazard_uncertainty(self, eta: Array, design: Array) -> tuple[float, Array]:
        """For a batch of one: the variance of the last log hazard at fixed beta, and its slope in -beta (Tsiatis)."""
        terms = self._terms(eta)
        (at_risk, ending), (plain, mixed, _) = self._sums(terms, design), terms.squares()
        hazard = terms.inverse.sum()
        return plain.sum() / hazard**2, (at_risk * plain - ending * mixed)[0].sum(axis=1) / hazard

    def proportionality(self, eta: Array, design: Array, groups: list[Array], effect: float) -> list[TestValue]:
        """Score tests that each group of coefficients is constant over Kaplan-Meier time, as R's `cox.zph`.

        `effect` is the design effect of rows that share a subject.
        """
        sets = self.outcome
        surviving = np.cumprod(1 - self.deaths[0] / sets.at_risk(self.weights)[0])
        clock = 1 - np.concatenate([[1], surviving[:-1]])
        clock -= np.average(clock, weights=self.deaths[0])
        schoenfeld = sets.ending(design[0] * self.weights) - self._event_means(self._terms(eta), design)
        score = schoenfeld @ clock
        plain, mixed, timed = (self.information(eta, design, clock**power)[0] for power in range(3))
        variance = timed - mixed @ np.linalg.lstsq(plain, mixed)[0]
        return [
            chi_squared_test(
                score[group] @ np.linalg.pinv(variance[np.ix_(group, group)]) @ score[group] / effect, len(group)
            )
            for group in groups
        ]
