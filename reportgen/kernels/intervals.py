"""95% intervals."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import special

from reportgen.kernels.arrays import Array, logit
from reportgen.kernels.distributions import critical_value

_LEAST_ROOM = 0.5  # standard errors. DeLong's error always leaves c 0.71 or more.


class Span(NamedTuple):
    """The values that a measure can take."""

    lowest: float
    highest: float

    def clip(self, value: float) -> float:
        return np.clip(value, self.lowest, self.highest)

    def limit(self, lower: float, upper: float) -> tuple[float, float]:
        """An interval cut to the span; no interval if a limit is still not finite."""
        limits = self.clip(lower), self.clip(upper)
        return limits if np.isfinite(limits).all() else (np.nan, np.nan)

    def around(self, estimate: float, lower: float, upper: float) -> tuple[float, float]:
        """As `limit`, and holding the estimate however the limits have rounded."""
        return self.limit(np.minimum(lower, estimate), np.maximum(upper, estimate))

    def of_differences(self) -> "Span":
        width = self.highest - self.lowest
        return Span(-width, width)


class Trials(NamedTuple):
    """What a proportion is taken over."""

    rows: float
    subjects: float
    exact: bool = False  # whether its interval is Clopper and Pearson's, not Wilson's

    def interval(self, share: float, se: float, df: float | None) -> tuple[float, float]:
        method = clopper_pearson if self.exact else wilson
        return method(share, self.effective(share, se), df)

    def effective(self, share: float, se: float) -> float:
        """The number of independent trials that would give this standard error (Korn and Graubard)."""
        if 0 < share < 1 and se > 0:
            return min(share * (1 - share) / se**2, self.rows)
        return self.subjects


@dataclass(frozen=True)
class Scale:
    """A transform on which an estimate is near normal, and the range that it keeps intervals in."""

    forward: Callable
    back: Callable
    slope: Callable
    lowest: float = -np.inf
    highest: float = np.inf

    def interval(self, estimate: float, se: float, df: float | None = None) -> tuple[float, float]:
        estimate = np.float64(estimate)
        centre = self.forward(estimate)
        reach = critical_value(df) * se * self.slope(estimate)
        return self.back(centre - reach), self.back(centre + reach)

    def is_too_steep(self, estimate: float, se: float) -> bool:
        """Whether so near an end of a closed range that the interval would stretch towards the other end."""
        room = min(estimate - self.lowest, self.highest - estimate)
        is_stretched = np.isfinite(self.highest - self.lowest) and self.forward is not _same
        return bool(is_stretched and 0 < room < _LEAST_ROOM * se)


def _same(x: Array) -> Array:
    return x


IDENTITY = Scale(_same, _same, np.ones_like)
LOG = Scale(np.log, np.exp, np.reciprocal, lowest=0)
# Not SciPy's functions: they are pickled under whichever module imported them first, which a worker may lack.
LOGIT = Scale(logit, lambda x: 1 / (1 + np.exp(-x)), lambda x: 1 / (x * (1 - x)), 0, 1)
SIGNED_SHARE = Scale(np.arctanh, np.tanh, lambda x: 1 / (1 - x * x), -1, 1)
EXPLAINED = Scale(lambda x: -np.log1p(-x), lambda x: -np.expm1(-x), lambda x: 1 / (1 - x), highest=1)


def wilson(share: float, trials: float, df: float | None = None) -> tuple[float, float]:
    pull = critical_value(df) ** 2 / np.float64(trials)
    reach = np.sqrt(pull * share * (1 - share) + pull**2 / 4)
    centre = share + pull / 2
    return max((centre - reach) / (1 + pull), 0), min((centre + reach) / (1 + pull), 1)


def clopper_pearson(share: float, trials: float, df: float | None = None) -> tuple[float, float]:
    """Few degrees of freedom count as fewer trials (Korn and Graubard)."""
    trials *= (critical_value() / critical_value(df)) ** 2
    successes = share * trials
    failures = trials - successes
    lower = special.betaincinv(successes, failures + 1, 0.025) if share > 0 else 0.0
    upper = special.betaincinv(successes + 1, failures, 0.975) if share < 1 else 1.0
    return lower, upper


def jeffreys(events: float, trials: float, risk: float) -> tuple[float, float, float]:
    """Jeffreys' interval of a rate, and the one-sided p-value that the rate is no higher than `risk`."""
    shape = (events + 0.5, trials - events + 0.5)
    lower = special.betaincinv(*shape, 0.025) if events > 0 else 0.0
    upper = special.betaincinv(*shape, 0.975) if events < trials else 1.0
    return lower, upper, special.betainc(*shape, risk)


def distance_interval(summary: Callable[[Array], Array], gaps: Array, noise: Array) -> tuple[float, float]:
    """For a summary of |gaps|, which noise biases upward. `noise` [draws, points] holds draws of the gaps' error.

    The truth is taken to have the shape of the gaps. A size is inside the interval if the observed summary lies in
    neither 2.5% tail of what that size and the noise would give. So perfect calibration, size 0, can be inside.
    """
    observed = float(summary(np.abs(gaps)))
    typical_noise = np.median(summary(np.abs(noise)))
    if not np.isfinite(observed + typical_noise):
        return np.nan, np.nan
    shape = gaps / observed if observed > 0 else np.ones_like(gaps)
    sizes = np.unique(np.append(np.clip(observed + typical_noise * np.linspace(-4, 4, 17), 0, None), 0))
    drawn = summary(np.abs(sizes[:, None, None] * shape + noise))
    low, high = np.maximum.accumulate(np.quantile(drawn, [0.025, 0.975], axis=1), axis=1)
    # A curve closer to the diagonal than noise usually allows gets the upper limit of a typical one.
    return np.interp(observed, high, sizes), np.interp(max(observed, typical_noise), low, sizes)
