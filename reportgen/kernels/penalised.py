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
_LAMBDAS = 25
_PATH_TOLERANCE = 1e-3  # along the path a fit only has to rank the penalties
_MOST_STEPS = 60
_STEPS_PER_CURVATURE = 4


@dataclass(frozen=True)
class Penalty:
    # From the problem, its null fit and which columns are penalised, to falling lambdas [B, L].
    path: Callable[[Problem, Array, Array], Array]
    # The penalised maximum of a quadratic: from its curvature, its slope at 0, each column's penalty, and a guess.
    solve: Callable[[Array, Array, Array, Array], Array]


@dataclass(frozen=True)
class PenalisedFit:
    beta: Array  # [B, p]; NaN for a member that could not be fitted
    strength: Array  # [B]: lambda


def _ridge_path(problem: Problem, null: Array, penalised: Array) -> Array:
    curvature = np.einsum("bii->bi", problem.curvature(problem.eta(null)))[:, penalised].mean(axis=1)
    return (curvature / problem.likelihood.total)[:, None] * np.geomspace(1e2, 1e-4, _LAMBDAS)


def _lasso_path(problem: Problem, null: Array, penalised: Array) -> Array:
    steepest = np.abs(problem.gradient(null, problem.eta(null)))[:, penalised].max(axis=1)
    return (steepest * (1 + 1e-6) / problem.likelihood.total)[:, None] * np.geomspace(1, 1e-3, _LAMBDAS)


def _quadratic_ridge(curvature: Array, target: Array, penalty: Array, beta: Array) -> Array:
    return np.linalg.solve(curvature + penalty[:, :, None] * np.eye(beta.shape[1]), target[:, :, None])[:, :, 0]


def _quadratic_lasso(curvature: Array, target: Array, penalty: Array, beta: Array) -> Array:
    """An active-set search. Given the signs of the coefficients, one linear solve is exact.

    Each round moves towards that solution until a coefficient reaches 0, which then leaves. Where none does, the
    columns that pull harder than their penalty enter. The search ends when none leaves and none enters.
    """
    result = beta.copy()
    place = np.arange(len(beta))
    signs = np.sign(beta) + _entering(curvature, target, penalty, beta)
    for _ in range(50 + 10 * beta.shape[1]):
        aim = _solve_active(curvature, target - penalty * signs, (signs != 0) | (penalty == 0))
        crossing = (aim * signs < 0) & (penalty > 0)
        reach = np.divide(beta, beta - aim, out=np.ones_like(beta), where=crossing)
        share = reach.min(axis=1, keepdims=True)
        leaving = crossing & (reach == share)
        beta = np.where(leaving, 0, beta + share * (aim - beta))
        result[place] = beta

        blocked = leaving.any(axis=1)
        entering = _entering(curvature, target, penalty, beta)
        signs = np.where(blocked[:, None], signs * ~leaving, np.sign(beta) + entering)
        going = blocked | entering.any(axis=1)
        if not going.any():
            break
        if not going.all():
            curvature, target, penalty, beta, signs, place = (
                each[going] for each in (curvature, target, penalty, beta, signs, place)
            )
    return result


def _entering(curvature: Array, target: Array, penalty: Array, beta: Array) -> Array:
    """The sign that each coefficient at 0 would take if it moved; 0 for those that the penalty holds there."""
    pull = target - times(curvature, beta)
    return np.where((beta == 0) & (np.abs(pull) > penalty * (1 + 1e-9)), np.sign(pull), 0)


def _solve_active(curvature: Array, target: Array, active: Array) -> Array:
    """The solution in which only the active coefficients differ from 0."""
    member = np.arange(len(active))[:, None]
    columns = np.argsort(~active, axis=1, kind="stable")[:, : active.sum(axis=1).max()]
    used = active[member, columns]
    block = restrict(curvature[member[:, :, None], columns[:, :, None], columns[:, None, :]], used)
    solution = np.zeros(active.shape)
    solution[member, columns] = np.linalg.solve(block, (target[member, columns] * used)[:, :, None])[:, :, 0]
    return solution


RIDGE = Penalty(_ridge_path, _quadratic_ridge)
LASSO = Penalty(_lasso_path, _quadratic_lasso)


class _Walk:
    """A batch of fits that follow the penalty as it changes, by proximal Newton steps.

    The curvature is carried along by BFGS updates, and computed afresh only where those are slow.
    """

    def __init__(self, problem: Problem, penalty: Penalty, beta: Array) -> None:
        self.problem = problem
        self.solve = penalty.solve
        self._move_to(beta)
        self._refresh()

    def _move_to(self, beta: Array) -> None:
        self.beta = beta
        self.eta = self.problem.eta(beta)
        self.gradient = self.problem.gradient(beta, self.eta)

    def _refresh(self) -> None:
        curvature = np.nan_to_num(self.problem.curvature(self.eta), posinf=0, neginf=0)
        scale = np.maximum(self.problem.likelihood.total, np.abs(curvature).max(axis=(1, 2))) + 1
        self.curvature = curvature + 1e-10 * scale[:, None, None] * np.eye(self.beta.shape[1])

    def settle(self, lambdas: Array, penalised: Array, tolerance: float) -> Array:
        """Move to the fits at these lambdas. Returns which members have arrived."""
        penalty = np.nan_to_num((lambdas * self.problem.likelihood.total)[:, None] * penalised)
        for attempt in range(1, _MOST_STEPS):
            target = self.gradient + times(self.curvature, self.beta)
            step = self.solve(self.curvature, target, penalty, self.beta) - self.beta
            expected_change = times(self.curvature, step)
            decrement = np.vecdot(step, expected_change)
            gradient_before = self.gradient
            self._move_to(self.beta + step)
            if self.problem.likelihood.quadratic:
                return np.isfinite(decrement)
            moving = decrement > tolerance
            if not moving.any():
                break
            if attempt % _STEPS_PER_CURVATURE == 0:
                self._refresh()
            else:
                self._update_curvature(step, expected_change, gradient_before - self.gradient, moving)
        return decrement <= tolerance

    def _update_curvature(self, step: Array, expected: Array, found: Array, moving: Array) -> None:
        """BFGS, from the change of the gradient that was expected of a step and the change that was found."""
        expected_along = np.vecdot(step, expected)
        found_along = np.vecdot(step, found)
        trusted = (moving & (found_along > expected_along / 10))[:, None]
        changes = np.stack([found, expected], axis=1)
        scaled = np.stack([found / found_along[:, None], -expected / expected_along[:, None]], axis=2)
        self.curvature += np.where(trusted[:, None], scaled, 0) @ changes


def fit_penalised(problem: Problem, penalty: Penalty, folds: Array, tolerance: float) -> PenalisedFit:
    """The fits at the lambdas with the best held-out likelihood. `folds` is [B, n]."""
    penalised = np.arange(problem.design.shape[1]) >= problem.likelihood.has_intercept
    null = maximise(replace(problem, free=~penalised[None]), tolerance=tolerance).estimates
    best = _cross_validate(problem, penalty, folds, null, penalised)
    walk = _Walk(problem, penalty, best.beta)
    arrived = walk.settle(best.strength, penalised, tolerance)
    return PenalisedFit(np.where(arrived[:, None], walk.beta, np.nan), best.strength)


def _cross_validate(problem: Problem, penalty: Penalty, folds: Array, null: Array, penalised: Array) -> PenalisedFit:
    """Each member's best lambda, and the mean of its inner fits there.

    Every lambda is tried: the held-out likelihood can fall for a long stretch before it rises to its peak.
    """
    batch = len(folds)
    repeated = problem.subset(np.repeat(np.arange(batch), INNER_FOLDS))
    whole = repeated.likelihood
    in_training = folds[:, None, :] != np.arange(INNER_FOLDS)[:, None]
    counts = (problem.likelihood.weights[:, None, :] * in_training).reshape(batch * INNER_FOLDS, -1)
    inner = replace(repeated, likelihood=whole.reweighted(counts))
    walk = _Walk(inner, penalty, np.repeat(null, INNER_FOLDS, axis=0))

    path = penalty.path(problem, null, penalised)
    best = PenalisedFit(null.copy(), path[:, 0].copy())
    highest = np.full(batch, -np.inf)
    for lambdas in path.T:
        arrived = walk.settle(np.repeat(lambdas, INNER_FOLDS), penalised, _PATH_TOLERANCE)
        by_fold = np.where(arrived, inner.likelihood.held_out(walk.eta, inner.design, whole), np.nan)
        held_out = by_fold.reshape(batch, INNER_FOLDS).sum(axis=1)
        better = held_out > highest
        highest[better] = held_out[better]
        best.strength[better] = lambdas[better]
        best.beta[better] = walk.beta.reshape(batch, INNER_FOLDS, -1).mean(axis=1)[better]
    return best
