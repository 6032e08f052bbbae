"""Variances and tests at the maximum of one likelihood, allowing for rows that share a subject, or for sampling."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from reportgen.cached import cached
from reportgen.kernels.arrays import Array, sum_by
from reportgen.kernels.distributions import TestValue, chi_squared_test, f_test
from reportgen.kernels.newton import EXACT, RESAMPLED, Problem, Start, maximise
from reportgen.kernels.products import stretches_of
from reportgen.kernels.sampling import Sampling
from reportgen.kernels.statistic import Statistic

_ADDED_CELLS = 2**22  # of the further columns that are tested at once
_LEVERAGE_ROWS = 8192  # at a time


@dataclass(frozen=True)
class Inference:
    problem: Problem
    beta: Array  # [1, p]; NaN where the maximum does not exist, and then so is everything else
    subjects: Array | None
    sampling: Sampling | None = None  # whose weights are in the likelihood; errors and tests are then the design's

    @classmethod
    def at_maximum(
        cls,
        problem: Problem,
        subjects: Array | None,
        start: Array | Start | None = None,
        exact: bool = True,
        sampling: Sampling | None = None,
    ) -> "Inference":
        return cls(problem, maximise(problem, start, EXACT if exact else RESAMPLED).estimates, subjects, sampling)

    @cached
    def eta(self) -> Array:
        return self.problem.eta(self.beta)

    @cached
    def log_likelihood(self) -> float:
        return self.problem.likelihood.compared(self.eta, self.problem.design)[0]

    @property
    def residual_df(self) -> float | None:
        """For t and F; None where the normal distribution applies."""
        if self.sampling is not None:
            return self.sampling.df
        if not self.problem.likelihood.quadratic:
            return None
        if self.subjects is not None:
            return float(self.subjects.max())
        return self.problem.likelihood.total[0] - self.beta.shape[1]

    @cached
    def _inverse(self) -> Array:
        inverse = self.problem.inverse(self.eta)[0][0]
        return inverse if np.isfinite(self.beta).all() else np.full_like(inverse, np.nan)

    @cached
    def model_covariance(self) -> Array:
        return self._inverse * self.problem.likelihood.dispersion(self.eta, self.beta.shape[1])

    def influence(self, contrasts: Array) -> Array:
        """How much each row moves some linear combinations [k, p] of the coefficients, [k, n]."""
        return self.problem.likelihood.row_scores(self.eta, (contrasts @ self._inverse @ self.problem.design[0])[None])

    def _by_subject(self, influence: Array) -> Array:
        return influence if self.subjects is None else sum_by(self.subjects, influence)

    @cached
    def leverage(self) -> Array | None:
        """Each row's share of the information in the direction that it tells most about, where rows have their own."""
        own = self.problem.likelihood.row_information(self.eta)
        if own is None:
            return None
        design = self.problem.design[0]
        parts = (design[:, some] for some in stretches_of(design.shape[1], _LEVERAGE_ROWS))
        return own[0] * np.concatenate([np.einsum("pn,pn->n", self._inverse @ part, part) for part in parts])

    def deletion_effects(self, contrasts: Array) -> Array:
        """How far leaving out each subject moves them, after one Newton step: an outlier hides behind its leverage."""
        influence = self.influence(contrasts)
        if self.leverage is not None:
            influence /= np.maximum(1 - self.leverage, 1e-6)
        return self._by_subject(influence)

    @property
    def needs_sandwich(self) -> bool:
        return self.subjects is not None or not self.has_likelihood

    @property
    def has_likelihood(self) -> bool:
        """Whether ratios of it make tests. Those of estimating equations and of weighted rows do not."""
        return self.problem.likelihood.genuine and self.sampling is None

    def sandwich(self, influence: Array) -> Array:
        """The covariance of statistics with these influence values [k, n]."""
        if self.sampling is not None:
            return self.sampling.covariance(influence)
        by_subject = self._by_subject(influence)
        return by_subject @ by_subject.T

    @cached
    def covariance(self) -> Array:
        if not self.needs_sandwich:
            return self.model_covariance
        return self.sandwich(self.influence(np.eye(self.beta.size)))

    def statistic(self, contrast: Array) -> Statistic:
        """A linear combination of the coefficients."""
        variance = contrast @ self.model_covariance @ contrast if self.has_likelihood else None
        return Statistic(self.beta @ contrast, self.influence(contrast[None])[0], variance, self.residual_df)

    def test(self, contrasts: Array, null_log_likelihood: float, null_beta: Array | float = 0.0) -> TestValue:
        """That contrasts [df, p] of `beta - null_beta` are zero: a likelihood ratio, or F for least squares.

        With subjects it is divided by the mean design effect (Rao and Scott). With sampling it is Wald's.
        """
        likelihood = self.problem.likelihood
        if self.sampling is not None:
            gap = contrasts @ (self.beta[0] - null_beta)
            return self.sampling.test_of_zero(gap, contrasts @ self.covariance @ contrasts.T, likelihood.quadratic)
        df = len(contrasts)
        one_subject = self.subjects is not None and not self.subjects.any()
        if one_subject or not np.isfinite(self.covariance + self.model_covariance).all():
            return chi_squared_test(np.nan, df)
        reported = contrasts @ self.covariance @ contrasts.T
        if not likelihood.genuine:
            gap = contrasts @ (self.beta[0] - null_beta)
            return chi_squared_test(gap @ np.linalg.pinv(reported) @ gap, df)
        effect = 1.0
        if self.needs_sandwich:
            effect = np.trace(np.linalg.pinv(contrasts @ self.model_covariance @ contrasts.T) @ reported) / df
        ratio = 2 * (self.log_likelihood - null_log_likelihood)
        rows = likelihood.total[0]
        if self.residual_df is None:
            return chi_squared_test(ratio / effect, df)
        return f_test(np.expm1(ratio / rows) * (rows - self.beta.shape[1]) / df / effect, df, self.residual_df)

    def tests_of_adding(self, additions: Iterable[Array]) -> Iterator[TestValue]:
        """For each set of further columns [df, n], the score test that they add nothing. It needs no further fit.

        Several sets share one information matrix, as long as they do not make it much larger than the model's own.
        """
        _, width, rows = self.problem.design.shape
        waiting: list[Array] = []
        for columns in additions:
            waiting.append(columns)
            if sum(map(len, waiting)) >= min(width, _ADDED_CELLS / rows):
                yield from self._tests_together(waiting)
                waiting = []
        if waiting:
            yield from self._tests_together(waiting)

    def _tests_together(self, additions: Sequence[Array]) -> Iterator[TestValue]:
        design = self.problem.design
        columns = np.concatenate(additions)
        columns -= (columns @ design[0].T / design.shape[2]) @ design[0]  # against cancellation
        columns -= columns.mean(axis=1, keepdims=True)
        extended = np.concatenate([design, columns[None]], axis=1)
        information = self.problem.likelihood.information(self.eta, extended)[0, -len(columns) :]
        mixed, own = np.split(information, [self.beta.size], axis=1)
        explained = mixed @ self._inverse
        columns -= explained @ design[0]
        variance = (own - explained @ mixed.T) * self.problem.likelihood.dispersion(self.eta, self.beta.size)
        for start, stop in pairwise(np.cumsum([0, *map(len, additions)])):
            yield self._score_test(columns[start:stop], variance[start:stop, start:stop])

    def _score_test(self, columns: Array, variance: Array) -> TestValue:
        """Of columns from which what the model's own explain has been taken."""
        likelihood = self.problem.likelihood
        adjusted = columns[None]
        score = likelihood.residuals(self.eta)[0] @ columns.T
        if self.sampling is not None:
            return self.sampling.test_of_zero(score, self.sandwich(likelihood.row_scores(self.eta, adjusted)))
        if self.subjects is not None:
            variance = self.sandwich(likelihood.row_scores(self.eta, adjusted))
        return chi_squared_test(score @ np.linalg.pinv(np.nan_to_num(variance)) @ score, len(columns))


def design_effect(residuals: Array, subjects: Array | None) -> float:
    """By how much rows that share a subject inflate the variance of a sum of residuals."""
    if subjects is None or not residuals.any():
        return 1.0
    return np.square(np.bincount(subjects, residuals)).sum() / np.square(residuals).sum()
