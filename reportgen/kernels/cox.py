"""Cox's partial likelihood with Efron's ties. A row of weight 2 is two tied rows, as in a resample.

Sampling weights follow R's `coxph(weights =)`: a row stays one row, and tied events each take their mean weight.
"""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from reportgen.cached import cached
from reportgen.kernels.arrays import Array, members, multiplied, running_sum
from reportgen.kernels.distributions import TestValue, chi_squared_test
from reportgen.kernels.follow_up import RiskSets
from reportgen.kernels.likelihood import Likelihood
from reportgen.kernels.products import dots, gram, project

_SUMMED_CELLS = 2**16  # keeps the running sums of a design in the processor's cache
_HARMLESS = 30  # a largest eta that is nearer to 0 need not be taken off


@dataclass(frozen=True)
class _Ties:
    """The events of a batch. The first at a time has the whole risk set; each further one has lost some of the tied."""

    counts: Array  # [B, T]
    mean_weight: Array | None  # of the events at each time, where rows have sampling weights

    @cached
    def is_empty(self) -> Array:
        return (self.counts == 0).astype(float)

    @cached
    def further(self) -> tuple[Array, Array]:
        """For each further event: its place in the flattened batch of times, and the share of the tied that is gone."""
        counts = self.counts.ravel()
        slots = np.flatnonzero(counts > 1)
        sizes = counts.take(slots).astype(np.intp) - 1
        slot = np.repeat(slots, sizes)
        earlier = np.arange(1, len(slot) + 1) - np.repeat(np.cumsum(sizes) - sizes, sizes)
        return slot, earlier / counts.take(slot)

    def by_time(self, further: Array) -> Array:
        """Sums of a value for each further event."""
        sums = np.bincount(self.further[0], further, self.counts.size)
        return sums.astype(float, copy=False).reshape(self.counts.shape)  # with none, NumPy gives whole numbers

    def weighted(self, by_time: Array) -> Array:
        return by_time if self.mean_weight is None else by_time * self.mean_weight


@dataclass(frozen=True)
class _Terms:
    """Efron's denominators at one eta."""

    shift: Array  # taken off eta against overflow
    risk: Array  # weight times exp(eta - shift)
    at_risk: Array  # its sum at each time, which is the first event's denominator
    ending: Array
    ties: _Ties

    @cached
    def _first(self) -> Array:
        """Never 0 at a time with no event, which may have nobody at risk."""
        return self.at_risk + self.ties.is_empty

    @cached
    def _further(self) -> Array:
        slot, fraction = self.ties.further
        gone = self.ending.take(slot)
        gone *= fraction
        return np.subtract(self._first.take(slot), gone, out=gone)

    @cached
    def hazards(self) -> tuple[Array, Array]:
        """The hazard at each time, and the part of it that those who have the event then are spared."""
        spared = self.ties.by_time(self.ties.further[1] / self._further)
        hazard = self.ending * spared  # the events are what the risk set is expected to have, less what is spared
        hazard += self.ties.counts
        hazard /= self._first
        return self.ties.weighted(hazard), self.ties.weighted(spared)

    def squares(self) -> list[Array]:
        """Sums at each time of the inverse squares, times the share that is gone to the powers 0, 1 and 2."""
        ties = self.ties
        fraction = ties.further[1]
        square = 1 / np.square(self._further)
        plain = (1 - ties.is_empty) / np.square(self._first) + ties.by_time(square)
        sums = (plain, ties.by_time(square * fraction), ties.by_time(square * fraction**2))
        return [ties.weighted(each)[:, None, :] for each in sums]

    def log_sum(self) -> Array:
        ties = self.ties
        logs = (1 - ties.is_empty) * np.log(self._first) + ties.by_time(np.log(self._further))
        return ties.weighted(logs).sum(axis=1)


@dataclass(frozen=True)
class Cox(Likelihood):
    outcome: RiskSets
    sampling_weights: Array | None = None  # [n]; `weights` are these times whole numbers
    _ties: dict[int, _Ties] = field(default_factory=dict, init=False, repr=False)  # by the size of the batch

    has_intercept = False

    @cached
    def _events(self) -> Array:
        return self.weights * self.outcome.ends

    @cached
    def deaths(self) -> Array:
        return self.outcome.ending(self.weights)

    @cached
    def _tied(self) -> Array:
        """The number of events at each time."""
        if self.sampling_weights is None:
            return self.deaths
        return self.outcome.ending(np.rint(self.weights / self.sampling_weights))

    @cached
    def _mean_weight(self) -> Array | None:
        return None if self.sampling_weights is None else self.deaths / np.maximum(self._tied, 1)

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
        shift[np.abs(shift) < _HARMLESS] = 0
        risk = multiplied(np.exp(eta - shift if shift.any() else eta), self.weights)
        if len(risk) not in self._ties:
            self._ties[len(risk)] = _Ties(
                np.broadcast_to(self._tied, (len(risk), self._tied.shape[1])), self._mean_weight
            )
        return _Terms(shift, risk, *self.outcome.sums(risk), self._ties[len(risk)])

    def _accumulated(self, by_time: Array, spared: Array) -> Array:
        """For each row the sum over the times that it was at risk, less what it is spared at its own event."""
        before = self.outcome.running(by_time)
        return np.concatenate([before, before[..., 1:] - spared], axis=-1).take(self.outcome.exits, axis=-1)

    def _sums(self, risk: Array, design: Array) -> tuple[Array, Array]:
        return self.outcome.sums(design * risk[:, None, :])

    def residuals(self, eta: Array) -> Array:
        expected = self._expected(self._terms(eta))
        return np.subtract(self._events, expected, out=expected)

    def _expected(self, terms: _Terms) -> Array:
        """The events expected of each row."""
        return multiplied(self._accumulated(*terms.hazards), terms.risk)

    def derivatives(self, eta: Array, design: Array) -> tuple[Array, Array]:
        """The information is as if every risk set had the same mean, which saves a running sum for each column."""
        expected = self._expected(self._terms(eta))
        sums = project(expected, design)
        means = sums / self.observations[:, None]
        return project(self._events - expected, design), gram(expected, design) - sums[:, :, None] * means[:, None, :]

    def information(self, eta: Array, design: Array, emphasis: Array | float = 1.0) -> Array:
        """`emphasis` weights the times."""
        terms = self._terms(eta)
        expected = terms.risk * self._accumulated(*(each * emphasis for each in terms.hazards))
        squares = [each * emphasis for each in terms.squares()]
        information = gram(expected, design)
        together = max(1, _SUMMED_CELLS // max(design[0].size, 1))
        for first in range(0, len(information), together):
            some = slice(first, first + together)
            at_risk, ending = self._sums(members(terms.risk, some), members(design, some))
            plain, mixed, tied = (members(each, some) for each in squares)
            information[some] -= (at_risk * plain - ending * mixed) @ at_risk.swapaxes(1, 2)
            information[some] -= (ending * tied - at_risk * mixed) @ ending.swapaxes(1, 2)
        return information

    def log_likelihood(self, eta: Array) -> Array:
        terms = self._terms(eta)
        return dots(eta - terms.shift, self._events) - terms.log_sum()

    def held_out(self, training: Likelihood, folds: Array, design: Array) -> Callable[[Array], Array]:
        """As Verweij and van Houwelingen: held-out rows keep their place in the whole risk sets."""
        batch = len(folds)
        whole = self.subset(np.repeat(np.arange(batch), len(training.weights) // batch))
        return lambda eta: (whole.log_likelihood(eta) - training.log_likelihood(eta)).reshape(batch, -1).sum(axis=1)

    def row_scores(self, eta: Array, design: Array, emphasis: Array | None = None) -> Array:
        """`emphasis` weights the times."""
        terms = self._terms(eta)
        at_risk, ending = self._sums(terms.risk, design)
        plain, mixed, tied = terms.squares()
        residuals = self.residuals(eta)
        means = self._event_means(terms, design) / np.where(self.deaths > 0, self.deaths, 1)
        if emphasis is not None:
            plain, mixed, tied, means = (each * emphasis for each in (plain, mixed, tied, means))
            residuals = -terms.risk * self._accumulated(*(each * emphasis for each in terms.hazards))
            residuals[:, self.outcome.rows] += self.weights[:, self.outcome.rows] * emphasis[self.outcome.own]
        drift = self._accumulated(at_risk * plain - ending * mixed, at_risk * mixed - ending * tied)
        scores = (design * residuals + drift * terms.risk)[0]
        scores[:, self.outcome.rows] -= means[:, self.outcome.own] * self.weights[:, self.outcome.rows]
        return scores

    def _event_means(self, terms: _Terms, design: Array) -> Array:
        """The risk set's mean of each column, summed over the events at each time, [p, T]."""
        (at_risk, ending), (hazard, spared) = self._sums(terms.risk, design), terms.hazards
        return (at_risk * hazard - ending * spared)[0]

    def log_hazard(self, eta: Array, times: Array) -> Array:
        """The log cumulative hazard for eta = 0, [B, len(times)], as R's `survfit` gives it after Efron's fit.

        With strata it is [B, strata, len(times)].
        """
        terms = self._terms(eta)
        reached = self.outcome.reached(times)
        shift = terms.shift.reshape(-1, *[1] * reached.ndim)
        return np.log(self.outcome.running(terms.hazards[0])[:, reached]) - shift

    def hazard_uncertainty(self, eta: Array, design: Array) -> tuple[float, Array]:
        """For a batch of one: the variance of the last log hazard at fixed beta, and its slope in -beta (Tsiatis)."""
        terms = self._terms(eta)
        (at_risk, ending), (plain, mixed, _) = self._sums(terms.risk, design), terms.squares()
        hazard = terms.hazards[0].sum()
        return plain.sum() / hazard**2, (at_risk * plain - ending * mixed)[0].sum(axis=1) / hazard

    def baseline_influence(self, eta: Array) -> Array:
        """For a batch of one: how much each row moves the log of the last cumulative hazard, at fixed beta."""
        sets = self.outcome
        cumulative = np.exp(self.log_hazard(eta, sets.times)[0])
        steps = np.diff(cumulative, prepend=0)
        per_event = steps / np.where(self.deaths[0] > 0, self.deaths[0], 1)
        influence = -np.exp(eta[0]) * running_sum(steps * per_event)[sets.passed]
        influence[sets.rows] += per_event[sets.own]
        return influence * self.weights[0] / cumulative[-1:].sum()

    def _clock(self) -> Array:
        """Kaplan-Meier time at each event time, centred. All strata share it."""
        pooled = RiskSets(self.outcome.time, self.outcome.ends)
        surviving = np.cumprod(1 - pooled.hazards(self.weights)[0])
        clock = 1 - np.concatenate([[1], surviving[:-1]])[pooled.times.searchsorted(self.outcome.times)]
        return clock - np.average(clock, weights=self.deaths[0])

    def drift_scores(self, eta: Array, design: Array) -> Array:
        """Each row's part [p, n] of the scores that `proportionality` tests, less what fitting the model takes up."""
        clock = self._clock()
        plain, mixed = (self.information(eta, design, clock**power)[0] for power in range(2))
        return self.row_scores(eta, design, clock) - mixed @ np.linalg.lstsq(plain, self.row_scores(eta, design))[0]

    def proportionality(self, eta: Array, design: Array, groups: list[Array], effect: float) -> list[TestValue]:
        """Score tests that each group of coefficients is constant over Kaplan-Meier time, as R's `cox.zph`.

        `effect` is the design effect of rows that share a subject.
        """
        sets = self.outcome
        clock = self._clock()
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
