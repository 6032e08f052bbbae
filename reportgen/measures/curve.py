"""The smooth calibration curve, with draws of its error."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np
from scipy import special

from reportgen.cached import cached
from reportgen.kernels.arrays import Array
from reportgen.kernels.centiles import rows_at
from reportgen.kernels.distributions import Z, critical_value
from reportgen.kernels.draws import Purpose, uniform
from reportgen.kernels.inference import design_effect
from reportgen.kernels.lowess import Smoother, bandwidths, binned, lowess
from reportgen.kernels.ranking import Ranking
from reportgen.kernels.rubin import Variation
from reportgen.kernels.sampling import Sampling

NOISE_DRAWS = 400
_QUANTILE_POINTS = 41
_EVEN_POINTS = 21
_TYPICAL_POINTS = 64


class CurvePlan(Protocol):
    """What an evaluation needs to smooth resamples as it smoothed the rows themselves."""

    @property
    def points(self) -> Array: ...


@dataclass(frozen=True)
class Curve:
    x: Array  # a few dozen predictions that span all of them
    y: Array
    noise: Array  # [draws, points]
    predictions: Array  # all, sorted
    at_predictions: Array
    plan: CurvePlan
    limits: tuple[float, float]
    internal: bool = False  # it is from the rows that the model was fitted to, which hide the error of the fit
    widening: float = 1.0  # how many times clusters widen its intervals; `noise` allows for it
    copies: Array | None = None  # the rows that each of the predictions counts for, where they were sampled
    sets: Sequence["Curve"] = ()  # those of the imputed sets, if it is their mean
    variation: Variation | None = None  # then, how its error typically divides

    @cached
    def distances(self) -> Array:
        return np.abs(np.clip(self.at_predictions, *self.limits) - self.predictions)

    def gaps_and_noise(self, typical: bool) -> tuple[Array, Array]:
        """The curve less the diagonal, and its error: at points that stand for equal shares of the rows, or at all."""
        y = np.clip(self.y, *self.limits)
        gaps = y - self.x
        noise = np.clip(y + self.noise, *self.limits) - y
        if not typical:
            return gaps, noise
        typical_predictions = self.predictions[self._rows_at((np.arange(_TYPICAL_POINTS) + 0.5) / _TYPICAL_POINTS)]
        between = [np.interp(typical_predictions, self.x, unit) for unit in np.eye(len(self.x))]
        return gaps @ between, noise @ between

    def _rows_at(self, shares: Array) -> Array:
        if self.copies is None:
            return (shares * len(self.predictions)).astype(int)
        return rows_at(self.copies, shares * self.copies.sum())

    def band(self) -> Array:
        """[3, points]: the curve, then its pointwise 95% limits."""
        errors = np.quantile(self.noise, [0.975, 0.025], axis=0)
        return np.clip([self.y, *(self.y - errors)], *self.limits)

    def widened(self, times: float) -> "Curve":
        return replace(self, noise=self.noise * times, widening=self.widening * times)

    def sampled(self, sampling: Sampling) -> "Curve":
        """With the weights of a design whose rows are in the order of the predictions, and t in place of z."""
        return replace(self, copies=sampling.copies).widened(critical_value(sampling.df) / Z)

    def corrected(self, optimism: Array) -> "Curve":
        """Less the mean of bootstrap draws [B, points] of its optimism; their spread is its error."""
        known = np.isfinite(optimism)
        shift = np.where(known, optimism, 0).sum(axis=0) / np.maximum(known.sum(axis=0), 1)
        noise = np.where(known, optimism - shift, 0)[:NOISE_DRAWS] * self.widening
        return replace(self._lowered(self.x, shift), y=self.y - shift, noise=noise, internal=True)

    def _lowered(self, x: Array, shift: Array) -> "Curve":
        """At the predictions."""
        at_predictions = self.at_predictions - np.interp(self.predictions, x, shift)
        return replace(self, at_predictions=at_predictions, sets=[each._lowered(x, shift) for each in self.sets])


def spanning_points(ordered: Array) -> Array:
    """Some of the sorted predictions: evenly spread over the rows and over the range."""
    by_rank = np.linspace(0, len(ordered) - 1, _QUANTILE_POINTS).astype(int)
    by_value = ordered.searchsorted(np.linspace(ordered[0], ordered[-1], _EVEN_POINTS))
    return np.unique(ordered.take(np.append(by_rank, by_value), mode="clip"))


def normal_draws(columns: int) -> Array:
    """Fixed standard normal draws [NOISE_DRAWS, columns], in mirrored pairs and scaled to variance 1."""
    half = special.ndtri(uniform((0, Purpose.CURVE_NOISE), NOISE_DRAWS // 2 * columns)).reshape(columns, -1).T
    return np.concatenate([half, -half]) / np.sqrt(np.mean(half**2, axis=0))


def correlated_draws(covariance: Array) -> Array:
    values, vectors = np.linalg.eigh(np.nan_to_num(covariance))
    return normal_draws(len(values)) @ (vectors * np.sqrt(np.abs(values)) @ vectors.T)


def bin_edges(smoother: Smoother) -> Array:
    return np.concatenate([[-np.inf], (smoother.points[1:] + smoother.points[:-1]) / 2, [np.inf]])


def smooth_bins(smoother: Smoother, weights: Array, x_sums: Array, y_sums: Array) -> Array:
    means = np.where(weights > 1e-9, x_sums / weights, smoother.points)
    return smoother.fit(weights, means, y_sums)


@dataclass(frozen=True)
class Lowess:
    """The outcome smoothed over the predictions. Its error is that of the sums of residuals in some bins, smoothed."""

    ranking: Ranking
    target: Array  # [n], in the order of the rows
    span: float
    limits: tuple[float, float]
    subjects: Array | None
    sampling: Sampling | None

    def curve(self) -> Curve:
        x = self.ranking.sorted[0]
        order = self.ranking.order[0]
        y = self.target.take(order)
        sampling = self.sampling and self.sampling.take(order)
        copies = None if sampling is None else sampling.copies
        anchors, fits = lowess(x, y, self.span, copies)
        fitted = np.interp(x, anchors, fits)

        points = spanning_points(x)
        smoother = Smoother(points, bandwidths(x, points, self.span, copies), points, x[-1] - x[0])
        starts = np.minimum(x.searchsorted(bin_edges(smoother)[:-1]), len(x) - 1)
        totals, x_sums = binned(starts, None if sampling is None else sampling.weights, x)
        if sampling is None:
            errors = self._errors(x, y, fitted, starts)
        else:
            errors = self._design_errors(x, y, fitted, starts, sampling)
        noise = smooth_bins(smoother, totals[None], x_sums[None], errors)
        curve = Curve(points, np.interp(points, anchors, fits), noise, x, fitted, smoother, self.limits)
        return curve if sampling is None else curve.sampled(sampling)

    @property
    def _is_of_risks(self) -> bool:
        return self.limits == (0, 1)

    def _errors(self, x: Array, y: Array, fitted: Array, starts: Array) -> Array:
        """Draws of the errors of the sums over the bins that begin at `starts`."""
        residuals = y - fitted
        squares = np.square(residuals)
        if self._is_of_risks:
            squares += _lacking_variance(x, fitted)
        variances = np.add.reduceat(squares, starts)
        if np.ptp(y) == 0:  # no events leave no residuals, but the next subject could have one
            variances = np.diff(starts, append=len(x)) / len(x)
        if self.subjects is not None:
            variances *= design_effect(self.ranking.restore(residuals), self.subjects)
        return normal_draws(len(starts)) * np.sqrt(variances)

    def _design_errors(self, x: Array, y: Array, fitted: Array, starts: Array, sampling: Sampling) -> Array:
        """As `_errors`, by the sampling design."""
        bins = starts.searchsorted(np.arange(len(x)), side="right") - 1
        covariance = sampling.covariance_of_sums(sampling.weights * (y - fitted), bins, len(starts))
        if self._is_of_risks:
            covariance += np.diag(np.bincount(bins, _unseen_variance(x, y, fitted, sampling.weights), len(starts)))
        return correlated_draws(covariance)


def _lacking_variance(risks: Array, fitted: Array) -> Array:
    """A stretch with no events leaves no residuals, though its risks say that it could have some."""
    fitted = np.clip(fitted, 0, 1)
    return np.maximum(risks * (1 - risks) - fitted * (1 - fitted), 0)


def _unseen_variance(x: Array, y: Array, fitted: Array, weights: Array) -> Array:
    """What each row adds because it could have been an event, of the usual weight of one, where few were seen."""
    if np.ptp(y) == 0:
        return weights**2 / len(x)
    events = weights * np.clip(y, 0, 1)
    return _lacking_variance(x, fitted) * weights * (weights @ events) / events.sum()
