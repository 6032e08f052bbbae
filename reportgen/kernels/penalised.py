"""Ridge and lasso for a batch of resamples, each choosing its penalty by its own inner cross-validation.

As in glmnet, the objective is the mean log-likelihood less lambda times the sum of |beta| (lasso) or of beta squared
over two (ridge), on standardised columns.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from reportgen.kernels.arrays import Array
from reportgen.kernels.newton import Problem, maximise, restrict, times

INNER_FOLDS = 5
_PATH_TOLERANCE = 1e-3  # along the path a fit only has to rank the penalties
_PATIENCE = 4  # the path ends after this many penalties that are no better than the best
_MOST_STEPS, _MOST_SWEEPS = 60, 500


@dataclass(frozen=True)
class Penalty:
    # From the problem, its null fit and which columns are penalised, to falling lambdas [B, L].
    path: Callable[[Problem, Array, Array], Array]
    # The penalised maximum of a quadratic: from its curvature, its slope at 0, each column's penalty, and a guess.
    solve: Callable[[Array, Array, Array, Array], Array]


def _ridge_path(problem: Problem, null: Array, penalised: Array) -> Array:
    curvature = np.einsum("bii->bi", problem.curvature(problem.eta(null)))[:, penalised].mean(axis=1)
    return (curvature / problem.likelihood.total)[:, None] * np.geomspace(1e2, 1e-4, 25)


def _lasso_path(problem: Problem, null: Array, penalised: Array) -> Array:
    steepest = np.abs(problem.gradient(null, problem.eta(null)))[:, penalised].max(axis=1)
    return (steepest * (1 + 1e-6) / problem.likelihood.total)[:, None] * np.geomspace(1, 1e-3, 25)


def _quadratic_ridge(curvature: Array, target: Array, penalty: Array, beta: Array) -> Array:
    return np.linalg.solve(curvature + penalty[:, :, None] * np.eye(beta.shape[1]), target[:, :, None])[:, :, 0]


def _quadratic_lasso(curvature: Array, target: Array, penalty: Array, beta: Array) -> Array:
    """Coordinate descent until it has the right signs; with those, one linear solve is exact."""
    result, place, still = beta.copy(), np.arange(len(beta)), np.zeros(len(beta), bool)
    for sweep in range(_MOST_SWEEPS):
        pull = target - times(curvature, beta)
        signs = np.where(beta != 0, np.sign(beta), np.sign(pull) * (np.abs(pull) > penalty))
        active = (signs != 0) | (penalty == 0)
        exact = np.linalg.solve(restrict(curvature, active), ((target - penalty * signs) * active)[:, :, None])[:, :, 0]
        balanced = np.abs(target - times(curvature, exact)) <= penalty * (1 + 1e-9)
        solved = np.where(active, (exact * signs >= 0) | (penalty == 0), balanced).all(axis=1)
        result[place] = np.where(solved[:, None], exact, beta)
        if not (going := ~solved & ~still).any():
            break
        curvature, target, penalty, before, place = (each[going] for each in (curvature, target, penalty, beta, place))
        beta = _descend(curvature, target, penalty, before.copy(), 1 + min(sweep, 4))
        # With collinear columns the signs may never be unique, but the fit stops moving.
        still = ~(np.vecdot(beta - before, times(curvature, beta - before)) > 1e-14 * np.abs(np.vecdot(beta, target)))
    return result


def _descend(curvature: Array, target: Array, penalty: Array, beta: Array, sweeps: int) -> Array:
    for column in np.tile(np.arange(beta.shape[1]), sweeps):
        own = curvature[:, column, column]
        free = target[:, column] - np.vecdot(curvature[:, column], beta) + own * beta[:, column]
        beta[:, column] = np.sign(free) * np.maximum(np.abs(free) - penalty[:, column], 0) / own
    return beta


RIDGE, LASSO = Penalty(_ridge_path, _quadratic_ridge), Penalty(_lasso_path, _quadratic_lasso)


class _Walk:
    """A batch of fits that follow the penalty as it changes, by proximal Newton steps.

    The curvature is carried along by BFGS updates, and computed afresh only where those are slow.
    """

    def __init__(self, problem: Problem, penalty: Penalty, beta: Array) -> None:
        self.problem, self.solve = problem, penalty.solve
        self._move_to(beta)
        self._refresh()

    def _move_to(self, beta: Array) -> None:
        self.beta, self.eta = beta, self.problem.eta(beta)
        self.gradient = self.problem.gradient(beta, self.eta)

    def _refresh(self) -> None:
        curvature = np.nan_to_num(self.problem.curvature(self.eta), posinf=0, neginf=0)
        scale = np.maximum(self.problem.likelihood.total, np.abs(curvature).max(axis=(1, 2))) + 1
        self.curvature = curvature + 1e-10 * scale[:, None, None] * np.eye(self.beta.shape[1])

    def keep(self, members: Array) -> None:
        self.problem = self.problem.subset(members)
        self.beta, self.eta, self.gradient, self.curvature = (
            each[members] for each in (self.beta, self.eta, self.gradient, self.curvature)
        )

    def settle(self, lambdas: Array, penalised: Array, tolerance: float) -> Array:
        """Returns which members have arrived."""
        penalty = (lambdas * self.problem.likelihood.total)[:, None] * penalised
        for attempt in range(1, _MOST_STEPS):
            target = self.gradient + times(self.curvature, self.beta)
            step = self.solve(self.curvature, target, np.nan_to_num(penalty), self.beta) - self.beta
            bent = times(self.curvature, step)
            decrement = np.vecdot(step, bent)
            before = self.gradient
            self._move_to(self.beta + step)
            if self.problem.likelihood.quadratic or not (decrement > tolerance).any():
                break
            change = before - self.gradient
            along = np.vecdot(step, change)
            update = _outer(change) / along[:, None, None] - _outer(bent) / decrement[:, None, None]
            self.curvature = self.curvature + np.where(
                ((along > decrement / 10) & (decrement > tolerance))[:, None, None], update, 0
            )
            if attempt % 4 == 0:
                self._refresh()
        return (decrement <= tolerance) | (self.problem.likelihood.quadratic & np.isfinite(decrement))


def _outer(vectors: Array) -> Array:
    return vectors[:, :, None] * vectors[:, None, :]


def fit_penalised(problem: Problem, penalty: Penalty, folds: Array, tolerance: float) -> tuple[Array, Array]:
    """The fits at the lambdas with the best held-out likelihood, and those lambdas. `folds` is [B, n]."""
    penalised = np.arange(problem.design.shape[1]) >= problem.likelihood.has_intercept
    null = maximise(replace(problem, free=~penalised[None]), tolerance=tolerance).estimates
    lambdas = penalty.path(problem, null, penalised)
    chosen, start = _cross_validate(problem, penalty, folds, null, lambdas, penalised)
    walk, best = _Walk(problem, penalty, start), lambdas[np.arange(len(folds)), chosen]
    arrived = walk.settle(best, penalised, tolerance)
    return np.where(arrived[:, None], walk.beta, np.nan), best


def _cross_validate(
    problem: Problem, penalty: Penalty, folds: Array, null: Array, lambdas: Array, penalised: Array
) -> tuple[Array, Array]:
    """The place of each member's best lambda, and the mean of its inner fits there."""
    batch, place = len(folds), np.arange(len(folds))
    repeated = problem.subset(np.repeat(place, INNER_FOLDS))
    training = problem.likelihood.weights[:, None, :] * (folds[:, None, :] != np.arange(INNER_FOLDS)[:, None])
    whole = repeated.likelihood
    inner = replace(repeated, likelihood=whole.reweighted(training.reshape(batch * INNER_FOLDS, -1)))
    walk = _Walk(inner, penalty, np.repeat(null, INNER_FOLDS, axis=0))
    best, chosen, start = np.full(batch, -np.inf), np.zeros(batch, int), null.copy()
    for step in range(lambdas.shape[1]):
        arrived = walk.settle(np.repeat(lambdas[place, step], INNER_FOLDS), penalised, _PATH_TOLERANCE)
        gains = np.where(arrived, walk.problem.likelihood.held_out(walk.eta, walk.problem.design, whole), np.nan)
        held_out = gains.reshape(-1, INNER_FOLDS).sum(axis=1)
        better = held_out > best[place]
        best[place[better]], chosen[place[better]] = held_out[better], step
        start[place[better]] = walk.beta.reshape(len(place), INNER_FOLDS, -1).mean(axis=1)[better]
        if not (searching := (step - chosen[place] < _PATIENCE) & np.isfinite(held_out)).any():
            break
        if not searching.all():
            kept, place = np.flatnonzero(np.repeat(searching, INNER_FOLDS)), place[searching]
            whole = whole.subset(kept)
            walk.keep(kept)
    return chosen, start
