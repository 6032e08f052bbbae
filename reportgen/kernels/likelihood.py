"""Weighted likelihoods as functions of the linear predictor `eta` [B, n], for designs [B or 1, p, n]."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import ClassVar, Generic, Self, TypeVar

import numpy as np

from reportgen.cached import cached
from reportgen.kernels.arrays import Array, expit, inverse_cloglog, members, multiplied, softplus
from reportgen.kernels.products import dots, gram, project

Observed = TypeVar("Observed")

_STEP = 10  # per standard deviation of the link: the risk would go from 1% to 99% within 0.6 of one


@dataclass(frozen=True)
class Likelihood(ABC, Generic[Observed]):
    outcome: Observed
    weights: Array  # [B or 1, n]: a row of weight 2 counts as two rows

    has_intercept: ClassVar[bool] = True
    quadratic: ClassVar[bool] = False  # one Newton step is exact, and the variance is a further parameter
    always_finite: ClassVar[bool] = False  # it cannot run off to infinity, however slowly it converges
    overshoots: ClassVar[bool] = False  # its objective curves more than its information says, so Newton steps can swing
    separable: ClassVar[bool] = False  # its score and information are those of some rows plus those of the others
    genuine: ClassVar[bool] = True  # false for estimating equations, which need sandwich variances and Wald tests

    @abstractmethod
    def residuals(self, eta: Array) -> Array:
        """The derivative of the objective by each row's eta."""

    @abstractmethod
    def information(self, eta: Array, design: Array) -> Array: ...

    @abstractmethod
    def log_likelihood(self, eta: Array) -> Array: ...

    def derivatives(self, eta: Array, design: Array) -> tuple[Array, Array]:
        """To start a search from: the score, and a matrix that is near the information and singular where it is."""
        return self.score(eta, design), self.information(eta, design)

    def objective(self, eta: Array, design: Array) -> Array:
        return self.log_likelihood(eta)

    def compared(self, eta: Array, design: Array) -> Array:
        """What a likelihood-ratio test compares."""
        return self.log_likelihood(eta)

    def held_out(self, training: "Likelihood", folds: Array, design: Array) -> Callable[[Array], Array]:
        """From the eta [B * K, n] of fits that each left out one of K folds [B, n], to what the folds add up to [B].

        `training` is the likelihood of those fits. Each row counts once, by the fit that did not see it.
        """
        batch, rows = folds.shape
        fits = folds + np.arange(batch)[:, None] * (len(training.weights) // batch)
        own = fits * rows + np.arange(rows)
        return lambda eta: self.objective(eta.take(own), design)

    def score(self, eta: Array, design: Array) -> Array:
        return project(self.residuals(eta), design)

    def row_scores(self, eta: Array, design: Array) -> Array:
        """Each row's part of the score, [p, n], for a batch of one."""
        return design[0] * self.residuals(eta)

    def row_information(self, eta: Array) -> Array | None:
        """Each row's weight in the information, where that is a sum over rows."""
        return None

    def dispersion(self, eta: Array, parameters: Array | int) -> Array:
        return np.ones(1)

    def admits(self, beta: Array) -> Array:
        """Which of the points [B, p] where a search came to rest count as estimates."""
        return np.ones(len(beta), bool)

    def reweighted(self, weights: Array) -> Self:
        return replace(self, weights=weights)

    def subset(self, chosen: Array) -> Self:
        return self if len(self.weights) == 1 else self.reweighted(members(self.weights, chosen))

    @cached
    def total(self) -> Array:
        return self.weights.sum(axis=1)

    @property
    def observations(self) -> Array:
        """The n of BIC."""
        return self.total


class Binomial(Likelihood[Array]):
    separable = True

    def residuals(self, eta: Array) -> Array:
        return self._residuals(expit(eta))

    def row_information(self, eta: Array) -> Array:
        return self._variances(expit(eta))

    def derivatives(self, eta: Array, design: Array) -> tuple[Array, Array]:
        risk = expit(eta)
        information = gram(self._variances(risk), design)
        return project(self._residuals(risk), design), information

    def _residuals(self, risk: Array) -> Array:
        """It overwrites the risks."""
        return multiplied(np.subtract(self.outcome, risk, out=risk), self.weights)

    def _variances(self, risk: Array) -> Array:
        return multiplied(multiplied(1 - risk, risk), self.weights)

    def information(self, eta: Array, design: Array) -> Array:
        return gram(self.row_information(eta), design)

    def log_likelihood(self, eta: Array) -> Array:
        return -dots(softplus(eta * (1 - 2 * self.outcome)), self.weights)


class Firth(Binomial):
    """The binomial likelihood with Jeffreys' prior (Firth, Biometrika 1993)."""

    always_finite = True
    overshoots = True
    separable = False

    def derivatives(self, eta: Array, design: Array) -> tuple[Array, Array]:
        return Likelihood.derivatives(self, eta, design)

    def objective(self, eta: Array, design: Array) -> Array:
        return self.log_likelihood(eta) + np.linalg.slogdet(self._regular(eta, design))[1] / 2

    compared = objective

    def score(self, eta: Array, design: Array) -> Array:
        return project(self.residuals(eta) + self.leverage(eta, design) * (0.5 - expit(eta)), design)

    def leverage(self, eta: Array, design: Array) -> Array:
        spread = np.einsum("bpn,bpn->bn", np.linalg.inv(self._regular(eta, design)) @ design, design)
        return spread * self.row_information(eta)

    def _regular(self, eta: Array, design: Array) -> Array:
        return self.information(eta, design) + 1e-12 * np.eye(design.shape[1])


class Gaussian(Likelihood[Array]):
    quadratic = True
    separable = True

    def residuals(self, eta: Array) -> Array:
        return multiplied(self.outcome - eta, self.weights)

    def row_information(self, eta: Array) -> Array:
        return self.weights

    def information(self, eta: Array, design: Array) -> Array:
        return gram(self.weights, design)

    def objective(self, eta: Array, design: Array) -> Array:
        return -self._squares(eta) / 2

    def log_likelihood(self, eta: Array) -> Array:
        return -self.total / 2 * (np.log(2 * np.pi * self._squares(eta) / self.total) + 1)

    def dispersion(self, eta: Array, parameters: Array | int) -> Array:
        return self._squares(eta) / (self.total - parameters)

    def _squares(self, eta: Array) -> Array:
        return dots(np.square(self.outcome - eta), self.weights)


class PseudoValues(Likelihood[Array]):
    """Least squares of pseudo-observations [B, n] on a risk with the complementary log-log link."""

    always_finite = True
    genuine = False

    def admits(self, beta: Array) -> Array:
        """The squares level off as the curve turns into a step, so a search can rest anywhere out there."""
        return np.abs(beta[:, -1]) < _STEP

    def residuals(self, eta: Array) -> Array:
        return (self.outcome - inverse_cloglog(eta)) * np.exp(eta - np.exp(eta)) * self.weights

    def information(self, eta: Array, design: Array) -> Array:
        return gram(np.exp(2 * (eta - np.exp(eta))) * self.weights, design)

    def log_likelihood(self, eta: Array) -> Array:
        return -dots(np.square(self.outcome - inverse_cloglog(eta)), self.weights) / 2

    def subset(self, chosen: Array) -> Self:
        return type(self)(members(self.outcome, chosen), members(self.weights, chosen))
