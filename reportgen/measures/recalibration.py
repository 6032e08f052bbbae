"""The regression of the outcome on the predictions: calibration slope, intercept and their tests."""

from dataclasses import dataclass

import numpy as np

from reportgen.cached import cached
from reportgen.kernels.arrays import Array
from reportgen.kernels.distributions import TestValue
from reportgen.kernels.inference import Inference
from reportgen.kernels.likelihood import Likelihood
from reportgen.kernels.newton import Problem
from reportgen.kernels.products import dots
from reportgen.kernels.sampling import Sampling
from reportgen.kernels.statistic import Statistic


@dataclass(frozen=True)
class ScaledLink:
    link: Array  # 0 where it is not finite
    usable: Array | None  # where it is finite; None for everywhere
    centre: Array  # [B]
    spread: Array
    design: Array  # [B, 2, n]: ones, and the standardised link

    @classmethod
    def of(cls, link: Array) -> "ScaledLink":
        usable = None
        centre = link.mean(axis=1)
        if not np.isfinite(centre).all():
            usable = np.isfinite(link)
            link = np.where(usable, link, 0)
            centre = link.mean(axis=1)
        design = np.empty((len(link), 2, link.shape[1]))
        design[:, 0] = 1
        centred = np.subtract(link, centre[:, None], out=design[:, 1])
        spread = np.sqrt(dots(centred, centred) / link.shape[1])
        spread[spread == 0] = 1
        centred *= 1 / spread[:, None]
        return cls(link, usable, centre, spread, design)


@dataclass(frozen=True)
class Recalibration:
    likelihood: Likelihood
    scaled: ScaledLink
    subjects: Array | None
    exact: bool
    sampling: Sampling | None = None

    @property
    def _columns(self) -> slice:
        return slice(0 if self.likelihood.has_intercept else 1, None)

    @cached
    def _ideal(self) -> Array:
        """The coefficients that leave the link as it is."""
        return np.stack([self.scaled.centre, self.scaled.spread], axis=1)[:, self._columns]

    @cached
    def _derivatives(self) -> tuple[Array, Array]:
        """With the link as it is, where both fits start."""
        from_link = Problem(self.likelihood, self.scaled.design[:, self._columns], offset=self.scaled.link)
        return from_link.derivatives(np.zeros_like(self._ideal))

    def _fit(self, problem: Problem, beta: Array) -> Inference:
        score, information = self._derivatives
        own = slice(beta.shape[1])
        start = problem.start_from(beta, score[:, own], information[:, own, own])
        return Inference.at_maximum(problem, self.subjects, start, self.exact, self.sampling)

    @cached
    def free_slope(self) -> Inference:
        return self._fit(Problem(self.likelihood, self.scaled.design[:, self._columns]), self._ideal)

    @cached
    def _unit_slope(self) -> Inference:
        intercept_alone = Problem(self.likelihood, self.scaled.design[:1, :1], offset=self.scaled.link)
        return self._fit(intercept_alone, np.zeros((1, 1)))

    def _last_coefficient(self, fit: Inference, unit: Array) -> Statistic:
        if not self.exact:
            return Statistic(fit.beta[:, -1] / unit)
        return fit.statistic(np.eye(fit.beta.shape[1])[-1] / unit)

    @property
    def slope(self) -> Statistic:
        return self._last_coefficient(self.free_slope, self.scaled.spread)

    @property
    def intercept(self) -> Statistic:
        return self._last_coefficient(self._unit_slope, np.ones(1))

    @property
    def line(self) -> tuple[float, float]:
        """Intercept and slope, fitted together. Without an intercept in the likelihood, it only undoes the centring."""
        beta = self.free_slope.beta[0]
        slope = beta[-1] / self.scaled.spread[0]
        return beta[:-1].sum() - slope * self.scaled.centre[0], slope

    def tests(self) -> dict[str, TestValue]:
        as_given = self.likelihood.log_likelihood(self.scaled.link)[0]
        free = self.free_slope
        if not self.likelihood.has_intercept:
            return {"slope": free.test(np.eye(1), as_given, self._ideal[0])}
        return {
            "calibration": free.test(np.eye(2), as_given, self._ideal[0]),
            "intercept": self._unit_slope.test(np.eye(1), as_given),
            "slope": free.test(np.eye(2)[1:], self._unit_slope.log_likelihood, self._ideal[0]),
        }
