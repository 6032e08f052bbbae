"""Backward selection by AIC for a batch of resamples, as R's `step` does it."""

from dataclasses import dataclass, replace

import numpy as np

from reportgen.kernels.arrays import Array
from reportgen.kernels.newton import Problem, maximise

# A term's likelihood ratio is taken to be at least this share of its Wald statistic. Terms that cannot be the best
# to drop even then are not refitted.
_LEAST_SHARE = 0.5


@dataclass(frozen=True)
class Terms:
    columns: Array  # [terms, p] bool
    inside: Array  # [terms, terms] bool: the first is a margin of the second, and may not leave before it


def select_backward(problem: Problem, beta: Array, terms: Terms, tolerance: float) -> tuple[Array, Array]:
    """From the fits of the full model to the selected fits, and which terms [B, terms] each keeps."""
    beta, kept = beta.copy(), np.ones((len(beta), len(terms.columns)), bool)
    place = np.flatnonzero(np.isfinite(beta).all(axis=1))
    while len(place):
        dropped, reduced = _best_drop(problem.subset(place), beta[place], kept[place], terms, tolerance)
        going = dropped >= 0
        place = place[going]
        kept[place, dropped[going]], beta[place] = False, reduced[going]
    return beta, kept


def _free(kept: Array, terms: Terms) -> Array:
    return ~(~kept @ terms.columns)


def _best_drop(problem: Problem, beta: Array, kept: Array, terms: Terms, tolerance: float) -> tuple[Array, Array]:
    """The term whose removal lowers AIC most (-1 where none does), and the fit without it."""
    free, sizes = _free(kept, terms), terms.columns.sum(axis=1)
    eta = problem.eta(beta)
    current = problem.likelihood.log_likelihood(eta)
    covariance = replace(problem, free=free).inverse(eta)[0]
    wald = _wald(beta, covariance, terms) / problem.likelihood.dispersion(eta, free.sum(axis=1))[:, None]
    hope = np.where(kept & ~(kept @ terms.inside.T), _LEAST_SHARE * wald - 2 * sizes, np.inf)
    best, dropped, reduced = np.zeros(len(beta)), np.full(len(beta), -1), beta.copy()
    while len(trying := np.flatnonzero(hope.min(axis=1) < best)):
        term = hope[trying].argmin(axis=1)
        hope[trying, term] = np.inf
        trial = replace(problem.subset(trying), free=free[trying] & ~terms.columns[term])
        fit = maximise(trial, beta[trying], tolerance).estimates
        change = 2 * (current[trying] - trial.likelihood.log_likelihood(trial.eta(fit))) - 2 * sizes[term]
        better = change < best[trying]
        winners = trying[better]
        best[winners], dropped[winners], reduced[winners] = change[better], term[better], fit[better]
    return dropped, reduced


def _wald(beta: Array, covariance: Array, terms: Terms) -> Array:
    statistics = np.square(beta) / np.einsum("bii->bi", covariance) @ terms.columns.T
    for term in np.flatnonzero(terms.columns.sum(axis=1) > 1):
        own = np.flatnonzero(terms.columns[term])
        solved = np.linalg.solve(covariance[:, own[:, None], own], beta[:, own, None])
        statistics[:, term] = np.vecdot(beta[:, own], solved[:, :, 0])
    return statistics
