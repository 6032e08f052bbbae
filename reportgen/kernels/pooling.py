"""Random-effects pooling of one estimate over studies or clusters."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtrit

_GRID_POINTS = 200
_HALVINGS = 60


@dataclass(frozen=True, kw_only=True)
class Pooled:
    """On the scale of the estimates. Intervals are 95%."""

    studies: int
    estimate: float
    se: float
    lower: float
    upper: float
    tau: float
    i_squared: float  # 0 to 1
    prediction_lower: float | None  # for a new study; None under 3 studies
    prediction_upper: float | None


def pool(estimates: ArrayLike, standard_errors: ArrayLike) -> Pooled | None:
    """REML, with a Hartung-Knapp interval that is never narrower than the plain t interval.

    A study counts if it has a finite estimate and a finite, positive standard error. None under 2 such studies.
    """
    values, variances = _usable(estimates, standard_errors)
    studies = len(values)
    if studies < 2:
        return None
    tau2 = _reml_tau2(values, variances)
    weights, mean = _weighted_mean(values, variances + tau2)
    inflation = max(1.0, weights @ (values - mean) ** 2 / (studies - 1))
    se = float(np.sqrt(inflation / weights.sum()))
    lower, upper = _t_interval(mean, se, studies - 1)
    prediction = _t_interval(mean, np.sqrt(tau2 + se**2), studies - 2) if studies > 2 else (None, None)
    return Pooled(
        studies=studies,
        estimate=mean,
        se=se,
        lower=lower,
        upper=upper,
        tau=tau2**0.5,
        i_squared=tau2 / (tau2 + _typical_variance(variances)),
        prediction_lower=prediction[0],
        prediction_upper=prediction[1],
    )


def _usable(estimates: ArrayLike, standard_errors: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    values = np.asarray(estimates, dtype=float)
    errors = np.asarray(standard_errors, dtype=float)
    kept = np.isfinite(values) & np.isfinite(errors) & (errors > 0)
    return values[kept], errors[kept] ** 2


def _weighted_mean(values: np.ndarray, variances: np.ndarray) -> tuple[np.ndarray, float]:
    weights = 1 / variances
    return weights, float(weights @ values / weights.sum())


def _t_interval(centre: float, se: float, df: int) -> tuple[float, float]:
    margin = float(stdtrit(df, 0.975) * se)
    return centre - margin, centre + margin


def _pair_weight(weights: np.ndarray) -> float:
    """sum(w) - sum(w²) / sum(w), summed over pairs so that one dominant weight cancels nothing."""
    return float(2 * weights[1:] @ np.cumsum(weights[:-1]) / weights.sum())


def _typical_variance(variances: np.ndarray) -> float:
    """The within-study variance that I² sets tau² against."""
    return (len(variances) - 1) / _pair_weight(1 / variances)


def _reml_tau2(values: np.ndarray, variances: np.ndarray) -> float:
    """The highest peak of the restricted likelihood, which can have several when variances are very unequal."""
    past_every_peak = 4 * (np.ptp(values) ** 2 + variances.max())
    grid = np.append(0, np.geomspace(variances.min() / 100, past_every_peak, _GRID_POINTS))
    rising = np.array([_is_rising(values, variances + tau2) for tau2 in grid])
    peaks = [_peak(values, variances, grid[i], grid[i + 1]) for i in np.flatnonzero(rising[:-1] & ~rising[1:])]
    return min([0.0, *peaks], key=lambda tau2: _deviance(values, variances + tau2))


def _peak(values: np.ndarray, variances: np.ndarray, below: float, above: float) -> float:
    for _ in range(_HALVINGS):
        middle = (below + above) / 2
        if _is_rising(values, variances + middle):
            below = middle
        else:
            above = middle
    return float(below)


def _is_rising(values: np.ndarray, total_variances: np.ndarray) -> bool:
    """Whether the restricted likelihood grows with tau²."""
    weights, mean = _weighted_mean(values, total_variances)
    return bool(np.sum((weights * (values - mean)) ** 2) > _pair_weight(weights))


def _deviance(values: np.ndarray, total_variances: np.ndarray) -> float:
    """Minus twice the restricted log-likelihood, less a constant."""
    weights, mean = _weighted_mean(values, total_variances)
    return float(np.log(total_variances).sum() + np.log(weights.sum()) + weights @ (values - mean) ** 2)
