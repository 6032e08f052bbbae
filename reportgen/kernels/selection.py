"""Backward selection by AIC for a batch of resamples, as R's `step` does it."""

from dataclasses import dataclass, replace

import numpy as np

from reportgen.cached import cached
from reportgen.kernels.arrays import Array, members
from reportgen.kernels.inference import Inference
from reportgen.kernels.newton import Problem, maximise
from reportgen.kernels.products import combine

# Terms that cannot be the best to drop, by a lower bound on their likelihood ratio, are not refitted. The ratio is
# taken to be at least this share of the Wald statistic.
_LEAST_SHARE = 0.5
_CURVATURE_CELLS = 2**19  # of the columns whose curvature is computed at once


@dataclass(frozen=True)
class Terms:
    columns: Array  # [terms, p] bool
    inside: Array  # [terms, terms] bool: the first is a margin of the second, and may not leave before it
    prices: Array | None = None  # [terms]: the parameters that each counts for, if not one for each of its columns

    @cached
    def by_width(self) -> list[tuple[Array, Array]]:
        """For each number of columns: the terms that have so many, and the places [those terms, width] of these."""
        widths = self.columns.sum(axis=1)
        alike = [np.flatnonzero(widths == width) for width in np.unique(widths[widths > 0])]
        return [(terms, np.nonzero(self.columns[terms])[1].reshape(len(terms), -1)) for terms in alike]

    def priced_by_design(self, fit: Inference) -> "Terms":
        """For weighted rows a term costs the sum of its design effects in the full model (Lumley and Scott 2015)."""
        return self.priced(fit.model_covariance, fit.covariance)

    def priced(self, assumed: Array, actual: Array) -> "Terms":
        """By how far the actual covariance of each term's coefficients exceeds the one that the likelihood assumes."""
        blocks = [np.ix_(own, own) for own in self.columns]
        prices = [np.trace(np.linalg.solve(assumed[each], actual[each])) for each in blocks]
        return replace(self, prices=np.array(prices))


@dataclass(frozen=True)
class _Drop:
    term: Array  # [B]: the one whose removal lowers AIC most; -1 where none does
    beta: Array  # [B, p]: the fit without it


def select_backward(problem: Problem, beta: Array, terms: Terms, tolerance: float) -> Array:
    """From the fits of the full model to the selected fits, in which a dropped term's coefficients are 0."""
    beta = beta.copy()
    kept = np.ones((len(beta), len(terms.columns)), bool)
    place = np.flatnonzero(np.isfinite(beta).all(axis=1))
    while len(place):
        drop = _Stage(problem.subset(place), beta[place], kept[place], terms).best_drop(tolerance)
        going = drop.term >= 0
        place = place[going]
        kept[place, drop.term[going]] = False
        beta[place] = drop.beta[going]
    return beta


@dataclass(frozen=True)
class _Stage:
    """A batch of fits with some terms kept. Their one covariance screens every term and starts every refit."""

    problem: Problem
    beta: Array
    kept: Array  # [B, terms]
    terms: Terms

    def best_drop(self, tolerance: float) -> _Drop:
        terms = self.terms
        costs = 2 * (terms.columns.sum(axis=1) if terms.prices is None else terms.prices)
        may_leave = self.kept & (self.kept.astype(float) @ terms.inside.T == 0)
        lowest_possible = np.where(may_leave, _LEAST_SHARE * self._wald - costs, np.inf)  # change of AIC, [B, terms]

        lowest_found = np.zeros(len(self.beta))
        best = _Drop(np.full(len(self.beta), -1), self.beta.copy())
        while len(trying := np.flatnonzero(lowest_possible.min(axis=1) < lowest_found)):
            term = lowest_possible[trying].argmin(axis=1)
            lowest_possible[trying, term] = np.inf
            hopeful = self._least_ratio(trying, term) - costs[term] < lowest_found[trying]
            if not hopeful.any():
                continue
            trying = trying[hopeful]
            term = term[hopeful]
            fit, ratio = self._without(trying, term, tolerance)
            change = ratio - costs[term]
            better = change < lowest_found[trying]
            winners = trying[better]
            lowest_found[winners] = change[better]
            best.term[winners] = term[better]
            best.beta[winners] = fit[better]
        return best

    @cached
    def _free(self) -> Array:
        return (~self.kept).astype(float) @ self.terms.columns == 0

    @cached
    def _eta(self) -> Array:
        return self.problem.eta(self.beta)

    @cached
    def _log_likelihood(self) -> Array:
        return self.problem.likelihood.log_likelihood(self._eta)

    @cached
    def _covariance(self) -> Array:
        """The inverse curvature, computed from the free columns alone. The others have the identity."""
        batch, width = self.beta.shape
        order = np.argsort(~self._free, axis=1, kind="stable")[:, : max(self._free.sum(axis=1).max(), 1)]
        covariance = np.tile(np.eye(width), (batch, 1, 1))
        together = max(1, _CURVATURE_CELLS // (order.shape[1] * self._eta.shape[1]))
        whole = replace(self.problem, free=self._free)
        for some in np.split(np.arange(batch), range(together, batch, together)):
            own = order[some]
            inverse, _ = whole.subset(some).narrowed(own).inverse(self._eta[some])
            covariance[some[:, None, None], own[:, :, None], own[:, None, :]] = inverse
        return covariance

    @cached
    def _steps(self) -> Array:
        """[B, terms, p]: what dropping each term would take off the coefficients, were the likelihood quadratic."""
        steps = np.zeros((len(self.beta), *self.terms.columns.shape))
        for terms, own in self.terms.by_width:
            steps[:, terms] = (self._forces[:, own][:, :, None] @ self._covariance[:, own])[:, :, 0]
        return steps

    @cached
    def _forces(self) -> Array:
        """[B, p]: each term's coefficients over their own covariance."""
        forces = np.zeros_like(self.beta)
        for _, own in self.terms.by_width:
            blocks = self._covariance[:, own[:, :, None], own[:, None, :]]
            forces[:, own] = np.linalg.solve(blocks, self.beta[:, own, None])[..., 0]
        return forces

    @cached
    def _wald(self) -> Array:
        """[B, terms]. For least squares, the likelihood ratio itself."""
        statistics = (self.beta * self._forces) @ self.terms.columns.T
        likelihood = self.problem.likelihood
        if not likelihood.quadratic:
            return statistics
        rows = likelihood.total[:, None]
        return rows * np.log1p(statistics / rows / likelihood.dispersion(self._eta, 0)[:, None])

    def _least_ratio(self, trying: Array, term: Array) -> Array:
        """A closer bound, for one term of each of some members.

        A row's information changes by at most the exponential of how far its linear predictor moves. So where none
        moves by more than d, a logistic likelihood ratio is at least 1 - d / 2 of the Wald statistic. Cox's is held to
        the same. A prior voids this, since the ratio leaves it out.
        """
        problem = self.problem
        shortfall = np.zeros(len(trying))
        if not problem.likelihood.quadratic:
            moves = combine(self._steps[trying, term], members(problem.design, trying))
            shortfall = np.abs(moves, out=moves).max(axis=1) / 2
        if problem.penalty is not None:
            shortfall = np.where(members(problem.penalty, trying).any(axis=(1, 2)), 1, shortfall)
        return np.fmax(1 - shortfall, _LEAST_SHARE) * self._wald[trying, term]

    def _without(self, trying: Array, term: Array, tolerance: float) -> tuple[Array, Array]:
        """The fits of some members without one term each, and their likelihood ratios."""
        free = self._free[trying] & ~self.terms.columns[term]
        trial = replace(self.problem.subset(trying), free=free)
        start = self.beta[trying] - self._steps[trying, term]
        fit = maximise(trial, trial.start_with(start, self._covariance_without(trying, term)), tolerance).estimates
        return fit, 2 * (self._log_likelihood[trying] - trial.likelihood.log_likelihood(trial.eta(fit)))

    def _covariance_without(self, trying: Array, term: Array) -> Array:
        """Given that the term's coefficients are 0."""
        covariance = self._covariance[trying]
        for terms, places in self.terms.by_width:
            some = np.flatnonzero(np.isin(term, terms))
            member = some[:, None]
            own = places[terms.searchsorted(term[some])]
            across = covariance[member, own]
            block = np.take_along_axis(across, own[:, None, :], axis=2)
            covariance[some] -= across.swapaxes(1, 2) @ np.linalg.solve(block, across)
            covariance[member, own] = 0
            covariance[member, :, own] = 0
        return covariance
