"""Maximise a batch of likelihoods at once, and tell which of them have no maximum."""

from dataclasses import dataclass, replace

import numpy as np

from reportgen.cached import cached
from reportgen.kernels.arrays import Array, members
from reportgen.kernels.likelihood import Likelihood
from reportgen.kernels.products import combine, gram, stretches_of

# Limits on the Newton decrement, the squared length of the last step in standard errors. That step is still taken.
EXACT = 1e-16
RESAMPLED = 1e-8
_QUICK_STEPS = 15
_CAREFUL_STEPS = 200
_HALVINGS = 40
_SINGULAR = 1e11  # a variance this many times that of a mean marks a column with no information
_STRETCH_CELLS = 2**17  # rows times members, whose linear predictors and residuals stay in the processor's cache


@dataclass(frozen=True)
class Start:
    """A point from which to search, and what is known there. Each is [B or 1, ...]."""

    beta: Array
    gradient: Array
    inverse: Array  # near enough to that of the curvature
    regular: Array  # whether the curvature has one


@dataclass(frozen=True)
class Problem:
    """The columns of the design must be on a scale near 1."""

    likelihood: Likelihood
    design: Array  # [B or 1, p, n]
    offset: Array | None = None
    penalty: Array | None = None  # [B or 1, p, p]: half this quadratic form is taken off the objective
    free: Array | None = None  # [B or 1, p]: the other coefficients stay at 0

    def __len__(self) -> int:
        parts = (self.likelihood.weights, self.design, self.offset, self.penalty, self.free)
        return max(len(part) for part in parts if part is not None)

    def subset(self, chosen: Array) -> "Problem":
        parts = {name: getattr(self, name) for name in ("design", "offset", "penalty", "free")}
        kept = {name: members(part, chosen) for name, part in parts.items() if part is not None}
        return replace(self, likelihood=self.likelihood.subset(chosen), **kept)

    def narrowed(self, columns: Array) -> "Problem":
        """With only some columns [B, k], which differ between the members."""
        member = np.arange(len(columns))[:, None]
        design = self.design[member % len(self.design), columns]
        free = None if self.free is None else self.free[member % len(self.free), columns]
        penalty = self.penalty
        if penalty is not None:
            penalty = penalty[member[:, None] % len(penalty), columns[:, :, None], columns[:, None, :]]
        return replace(self, design=design, penalty=penalty, free=free)

    def eta(self, beta: Array) -> Array:
        if self.offset is not None and len(self.offset) >= len(beta) and not beta.any():
            return self.offset
        eta = combine(beta, self.design)
        return eta if self.offset is None else eta + self.offset

    def objective(self, beta: Array) -> Array:
        value = self.likelihood.objective(self.eta(beta), self.design)
        return value if self.penalty is None else value - np.vecdot(beta, times(self.penalty, beta)) / 2

    def gradient(self, beta: Array, eta: Array) -> Array:
        return self._gradient(beta, self.likelihood.score(eta, self.design))

    def gradient_at(self, beta: Array) -> Array:
        """Where the linear predictor is not needed again."""
        scores = [part.likelihood.score(part.eta(beta), part.design) for part in self._stretches or [self]]
        return self._gradient(beta, np.sum(scores, axis=0))

    def _gradient(self, beta: Array, score: Array) -> Array:
        if self.penalty is not None:
            score = score - times(self.penalty, beta)
        return score if self.free is None else score * self.free

    @cached
    def _stretches(self) -> list["Problem"]:
        """The likelihood in stretches of rows; none where they are few, or must stay together."""
        rows = self.design.shape[2]
        count = len(self) * rows // _STRETCH_CELLS
        if count <= 2 or not self.likelihood.separable or len(self.design) > 1:
            return []
        whole = self.likelihood
        return [
            Problem(
                replace(whole, outcome=whole.outcome[some], weights=whole.weights[:, some]),
                self.design[:, :, some],
                None if self.offset is None else self.offset[:, some],
            )
            for some in stretches_of(rows, rows // count + 1)
        ]

    def start_with(self, beta: Array, inverse: Array) -> Start:
        """Where the inverse curvature is known, near enough."""
        beta = self._within_free(beta)
        return Start(beta, self.gradient_at(beta), inverse, np.ones(1, bool))

    def start_at(self, beta: Array, roughly: bool = False) -> Start:
        """`roughly` sums the information in single precision. That is twice as fast, but hides a singular one."""
        beta = self._within_free(beta)
        return self.start_from(beta, *self.derivatives(beta, roughly))

    def derivatives(self, beta: Array, roughly: bool = False) -> tuple[Array, Array]:
        """Those of the likelihood alone."""
        parts = (part._derivatives(beta, roughly) for part in self._stretches or [self])
        score, information = next(parts)
        for more_score, more_information in parts:
            score += more_score
            information += more_information
        return score, information

    def _within_free(self, beta: Array) -> Array:
        return beta if self.free is None else beta * self.free

    def _derivatives(self, beta: Array, roughly: bool) -> tuple[Array, Array]:
        eta = self.eta(beta)
        by_row = self.likelihood.row_information(eta) if roughly else None
        if by_row is None:
            return self.likelihood.derivatives(eta, self.design)
        information = gram(by_row.astype(np.float32), self.design.astype(np.float32))
        return self.likelihood.score(eta, self.design), information

    def start_from(self, beta: Array, score: Array, information: Array) -> Start:
        """With the `derivatives` there."""
        return Start(beta, self._gradient(beta, score), *self._inverse(self._curvature(information)))

    def curvature(self, eta: Array) -> Array:
        return self._curvature(self.likelihood.information(eta, self.design))

    def _curvature(self, information: Array) -> Array:
        if self.penalty is not None:
            information = information + self.penalty
        return information if self.free is None else restrict(information, self.free)

    def inverse(self, eta: Array) -> tuple[Array, Array]:
        """The inverse curvature, and whether it exists."""
        return self._inverse(self.curvature(eta))

    def _inverse(self, curvature: Array) -> tuple[Array, Array]:
        curvature = np.where(np.isfinite(curvature), curvature, 0)
        total = np.maximum(self.likelihood.total, 1)[:, None]
        # The nudge keeps one singular member from failing the whole batch.
        scale = np.maximum(total, np.abs(curvature).max(axis=2))[:, :, None]
        inverse = np.linalg.inv(curvature + 1e-14 * scale * np.eye(curvature.shape[1]))
        return inverse, (np.abs(np.einsum("bii->bi", inverse)) * total < _SINGULAR).all(axis=1)


@dataclass(frozen=True)
class Solution:
    beta: Array  # where no maximum exists, the point at which the search gave up
    exists: Array

    @property
    def estimates(self) -> Array:
        return np.where(self.exists[:, None], self.beta, np.nan)


def times(matrices: Array, vectors: Array) -> Array:
    return (matrices @ vectors[:, :, None])[:, :, 0]


def restrict(matrices: Array, free: Array) -> Array:
    """The identity in place of the rows and columns that are not free."""
    return np.where(free[:, :, None] & free[:, None, :], matrices, np.eye(free.shape[1]))


def maximise(problem: Problem, start: Array | Start | None = None, tolerance: float = RESAMPLED) -> Solution:
    """Quick steps from `start` [B or 1, p]; members that these do not settle start again with safeguards."""
    if start is None:
        return _from_zero(problem, tolerance, len(problem))
    solution = _quasi_newton(problem, start if isinstance(start, Start) else problem.start_at(start), tolerance)
    again = np.flatnonzero(~solution.exists)
    if len(again):
        careful = _from_zero(problem.subset(again), tolerance, len(again))
        solution.beta[again] = careful.beta
        solution.exists[again] = careful.exists
    return solution


def null_fit(problem: Problem, tolerance: float) -> Array:
    """With the intercept alone, or with nothing where the model has none."""
    null = np.zeros((len(problem), problem.design.shape[1]))
    if problem.likelihood.has_intercept:
        null[:, :1] = maximise(replace(problem, design=problem.design[:, :1]), tolerance=tolerance).estimates
    return null


def _from_zero(problem: Problem, tolerance: float, batch: int) -> Solution:
    solution = _with_line_search(problem, tolerance, batch)
    if problem.likelihood.overshoots and len(swinging := np.flatnonzero(~solution.exists)):
        unsettled = problem.subset(swinging)
        settled = _quasi_newton(unsettled, unsettled.start_at(solution.beta[swinging]), tolerance)
        solution.beta[swinging] = settled.beta
        solution.exists[swinging] = settled.exists
    return solution


def _quasi_newton(problem: Problem, start: Start, tolerance: float) -> Solution:
    """One Hessian, then BFGS updates: each further step is two matrix products."""
    batch = max(len(problem), len(start.beta))
    beta, gradient, inverse, hopeful = (
        each.repeat(batch // len(each), axis=0) for each in (start.beta, start.gradient, start.inverse, start.regular)
    )
    result = beta.copy()
    settled = np.zeros(batch, bool)
    place = np.arange(batch)  # in the batch, of the members that are still searching
    for _ in range(_QUICK_STEPS):
        step = times(inverse, gradient)
        decrement = np.abs(np.vecdot(step, gradient))
        beta += step
        done = hopeful & ((decrement < tolerance) | problem.likelihood.quadratic)
        result[place[done]] = beta[done]
        settled[place[done]] = True
        hopeful &= ~done & np.isfinite(decrement)
        if not hopeful.any():
            break
        if hopeful.mean() <= 0.5:
            kept = np.flatnonzero(hopeful)
            problem = problem.subset(kept)
            beta, gradient, inverse, step, place, hopeful = (
                each[kept] for each in (beta, gradient, inverse, step, place, hopeful)
            )
        previous = gradient
        gradient = problem.gradient_at(beta)
        inverse = _bfgs(inverse, step, previous - gradient)
    return Solution(result, settled & problem.likelihood.admits(result))


def _bfgs(inverse: Array, step: Array, change: Array) -> Array:
    """The inverse curvature, corrected by the `change` of the gradient over a step."""
    moved = times(inverse, change)
    along = np.vecdot(step, change)[:, None]
    correction = (step * (1 + np.vecdot(change, moved)[:, None] / along) / 2 - moved) / along
    half = correction[:, :, None] * step[:, None, :]
    return inverse + half + half.swapaxes(1, 2)


def _with_line_search(problem: Problem, tolerance: float, batch: int) -> Solution:
    """Full Newton steps from zero.

    Near a maximum the decrement falls quadratically. Under separation or a monotone likelihood it only falls by a
    constant factor a step, however small it is.
    """
    result = np.zeros((batch, problem.design.shape[1]))
    exists = np.zeros(batch, bool)
    place = np.arange(batch)  # in the batch, of the members that are still searching
    beta = result.copy()
    previous = np.full(batch, np.inf)
    may_diverge = not problem.likelihood.always_finite
    for _ in range(_CAREFUL_STEPS):
        eta = problem.eta(beta)
        gradient = problem.gradient(beta, eta)
        inverse, regular = problem.inverse(eta)
        step = times(inverse, gradient)
        decrement = np.abs(np.vecdot(step, gradient))
        hopeless = ~regular | ~np.isfinite(decrement)
        hopeless |= may_diverge & (decrement < np.sqrt(tolerance) / 10) & (decrement > previous / 4)
        done = ~hopeless & ((decrement < tolerance) | problem.likelihood.quadratic)
        result[place] = beta + np.where(done[:, None], step, 0)
        exists[place] = done
        kept = np.flatnonzero(~done & ~hopeless)
        if not len(kept):
            break
        if len(kept) < len(place):
            problem = problem.subset(kept)
            place = place[kept]
        beta = _ascend(problem, beta[kept], step[kept])
        previous = decrement[kept]
    return Solution(result, exists & problem.likelihood.admits(result))


def _ascend(problem: Problem, beta: Array, step: Array) -> Array:
    """Halve each step until it loses nothing beyond rounding."""
    before = problem.objective(beta)
    for _ in range(_HALVINGS):
        worse = ~(problem.objective(beta + step) >= before - 1e-12 * np.abs(before))
        if not worse.any():
            break
        step[worse] /= 2
    return beta + step
