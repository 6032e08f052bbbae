"""A sampling design: weights, and units that were drawn with replacement within strata.

Variances are those of R's survey. Some of the rows keep the design of all of them, as a subpopulation does there.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from reportgen.cached import cached
from reportgen.kernels.arrays import Array, sum_by
from reportgen.kernels.distributions import TestValue

_SPARE_BITS = 4  # a resample may weigh 16 times as much as the sample, and still be summed exactly
_CANCELLED = 1e-12  # a variance this far below the squares that it is left from is none
_MOST_KEPT_UNITS = 10_000  # with more, each unit's part of an error is not kept for comparing subgroups


@dataclass(frozen=True)
class DesignError:
    """What the error of one statistic shares with others from the same design. Each part is over its standard error."""

    sizes: Array  # those of the design, by whose identity it is known
    by_unit: Array  # empty where units are too small to be shared
    by_stratum: Array

    def correlation(self, other: "DesignError | None") -> float:
        if other is None or other.sizes is not self.sizes:
            return 0.0
        return float(self.by_unit @ other.by_unit - self.by_stratum @ other.by_stratum)


def correlations(errors: Sequence[DesignError | None]) -> Array:
    """Between statistics of different rows."""
    matrix = np.array([[one.correlation(other) if one else 0.0 for other in errors] for one in errors])
    np.fill_diagonal(matrix, 1)
    return matrix


@dataclass(frozen=True)
class Sampling:
    weights: Array  # [n], with a mean of 1 in the whole sample
    copies: Array  # [n], the same over the least of them: the rows that each counts for in a centile or a span
    strata: Array  # [n], numbered from 0
    units: Array | None  # [n], numbered from 0 across the strata; None where each row is a unit
    sizes: Array  # the units that were drawn in each stratum, with those that have no row here
    unit_range: int = 0  # one more than the highest number of a unit in the whole sample
    known_shares: Array | None = None  # of the strata in the population, where those gave the weights

    @classmethod
    def of_known_shares(cls, shares: Array, strata: Array, units: Array | None) -> "Sampling":
        weights = shares[strata] / np.bincount(strata)[strata]
        return replace(cls.of(weights, strata, units), known_shares=shares)

    def as_whole_sample(self) -> "Sampling":
        """For some rows that are analysed in place of all: known shares of the strata then hold among them."""
        if self.known_shares is None or self.stratum_count < len(self.known_shares):
            return self
        units = None if self.units is None else np.unique(self.units, return_inverse=True)[1]
        return Sampling.of_known_shares(self.known_shares, self.strata, units)

    @classmethod
    def of(
        cls, weights: Array, strata: Array | None = None, units: Array | None = None, sizes: Array | None = None
    ) -> "Sampling":
        """From positive weights on any scale. Without `sizes`, these rows hold all the units."""
        if strata is None:
            strata = np.zeros(len(weights), np.intp)
        if sizes is None:
            sizes = stratum_sizes(strata, units)
        copies = np.round(weights / weights.min(), 12)
        unit_range = 0 if units is None else int(units.max()) + 1
        return cls(_summable(copies / copies.mean()), copies, strata, units, sizes, unit_range)

    def take(self, rows: Array) -> "Sampling":
        units = None if self.units is None else self.units[rows]
        return replace(
            self, weights=self.weights[rows], copies=self.copies[rows], strata=self.strata[rows], units=units
        )

    def redrawn(self) -> "Sampling":
        """For resamples of one unit fewer than each stratum has, whose weights make up for it (Rao and Wu)."""
        return replace(self, weights=_summable(self.weights * self._inflation[self.strata]))

    def inside_unit(self, subjects: Array | None) -> "Sampling":
        """For rows of one unit, which can only speak of that unit: its subjects are then what was drawn."""
        return replace(Sampling.of(self.weights, units=subjects), weights=self.weights, copies=self.copies)

    @cached
    def unit_count(self) -> int:
        """Of those that have a row here."""
        return len(self.weights) if self.units is None else int(np.count_nonzero(np.bincount(self.units)))

    @cached
    def stratum_count(self) -> int:
        return int(np.count_nonzero(np.bincount(self.strata)))

    @property
    def has_known_shares(self) -> bool:
        """Whether the strata's shares among these rows were given. Those in a part of the sample are estimates."""
        return self.known_shares is not None and self.unit_count == self.sizes.sum()

    @property
    def df(self) -> float:
        """Units less strata."""
        return float(max(self.unit_count - self.stratum_count, 1))

    def effective_size(self, rows: Array | None = None) -> float:
        """Kish's: so many units of equal weight would be as precise. `rows` marks those that count."""
        weights = self.weights if rows is None else self.weights * rows
        if not weights.any():
            return 0.0
        return float(weights.sum() ** 2 / (weights @ weights))

    @cached
    def _inflation(self) -> Array:
        return self.sizes / np.maximum(self.sizes - 1, 1)

    @cached
    def _row_scale(self) -> Array:
        return np.sqrt(self._inflation)[self.strata]

    def _sums(self, influence: Array) -> tuple[Array, Array]:
        """By unit and by stratum, scaled so that a variance is the squares of the first less those of the second."""
        by_unit = influence * self._row_scale
        by_stratum = sum_by(self.strata, by_unit, len(self.sizes)) / np.sqrt(self.sizes)
        if self.units is not None:
            by_unit = sum_by(self.units, by_unit, self.unit_range)
        return by_unit, by_stratum

    def covariance(self, influence: Array) -> Array:
        """Of statistics with these influence values [k, n], in which the weights already are."""
        by_unit, by_stratum = self._sums(influence)
        return by_unit @ by_unit.T - by_stratum @ by_stratum.T

    def covariance_of_sums(self, terms: Array, groups: Array, count: int) -> Array:
        """Of the sums of row terms within `count` groups, without a column for each group."""
        from scipy import sparse

        scaled = terms * self._row_scale
        units = np.arange(len(terms)) if self.units is None else self.units
        by_unit = sparse.csr_array((scaled, (groups, units)), shape=(count, units.max() + 1))
        centring = scaled / np.sqrt(self.sizes)[self.strata]
        by_stratum = sparse.csr_array((centring, (groups, self.strata)), shape=(count, len(self.sizes)))
        return (by_unit @ by_unit.T - by_stratum @ by_stratum.T).toarray()

    def error(self, influence: Array) -> tuple[float, DesignError | None]:
        """The standard error of one statistic, and what it shares with others."""
        if self.unit_count < 2:
            return np.nan, None
        [by_unit], [by_stratum] = self._sums(influence[None])
        squares = by_unit @ by_unit
        variance = squares - by_stratum @ by_stratum
        if variance <= _CANCELLED * squares:
            return 0.0, None
        se = np.sqrt(variance)
        is_shared = 0 < self.unit_range <= _MOST_KEPT_UNITS
        return se, DesignError(self.sizes, by_unit / se if is_shared else np.empty(0), by_stratum / se)

    def centred(self, influence: Array, clusters: Array) -> Array:
        """Without what the strata hold fixed, unless each lies in one of the clusters, which are taken as drawn."""
        cluster_of_stratum = np.zeros(len(self.sizes), clusters.dtype)
        cluster_of_stratum[self.strata] = clusters
        if np.array_equal(cluster_of_stratum[self.strata], clusters):
            return influence
        totals = np.bincount(self.strata, influence)[self.strata]
        return influence - totals * self.weights / np.bincount(self.strata, self.weights)[self.strata]

    def test(self, wald: float, df: int, as_f: bool = False) -> TestValue:
        return design_test(wald, df, self.df, as_f)

    def test_of_zero(self, estimates: Array, covariance: Array, as_f: bool = False) -> TestValue:
        if not np.isfinite(covariance).all() or np.linalg.matrix_rank(covariance) < len(estimates):
            return self.test(np.nan, len(estimates), as_f)
        return self.test(estimates @ np.linalg.solve(covariance, estimates), len(estimates), as_f)


def design_test(wald: float, df: int, design_df: float, as_f: bool = False) -> TestValue:
    """Wald's statistic, referred to F as Hotelling's is: its covariance has only the design's degrees of freedom."""
    left = design_df - df + 1
    p_value = special.fdtrc(df, left, wald * left / (design_df * df)) if left > 0 else np.nan
    return TestValue(wald / df, df, p_value, "F") if as_f else TestValue(wald, df, p_value, "chi2")


def stratum_sizes(strata: Array, units: Array | None) -> Array:
    """The number of units in each stratum, from those of the rows. Without units, each row is one."""
    return np.bincount(strata if units is None else strata[np.unique(units, return_index=True)[1]])


def _summable(weights: Array) -> Array:
    """Rounded in the last few bits, so that sums of them are exact: a total less its parts must be 0, not 1e-13."""
    step = 2.0 ** (np.ceil(np.log2(weights.sum())) + _SPARE_BITS - 53)
    return np.maximum(np.round(weights / step), 1) * step
