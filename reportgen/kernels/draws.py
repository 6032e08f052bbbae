"""How a seed becomes resamples, folds and splits. This is part of the results format: it must never change.

Only PCG64's raw output is used, since NumPy keeps that stable and does not promise so for its distributions.
"""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from reportgen.kernels.arrays import Array, flat_index
from reportgen.kernels.sampling import Sampling

_DRAWN_AT_ONCE = 2**18


class Purpose(IntEnum):
    FINAL_FIT = 0
    BOOTSTRAP = 1
    FOLDS = 2
    SPLIT = 3
    CLUSTERS = 4
    CURVE_NOISE = 5
    IMPUTATION = 6
    CUSUM = 20


Seed = tuple[int, ...]  # the study's seed, a purpose, then whatever tells one use from another


def uniform(seed: Seed, count: int, skip: int = 0) -> Array:
    """`count` numbers in [0, 1) from a seed's stream, after the first `skip`."""
    stream = np.random.PCG64(np.random.SeedSequence(seed[0], spawn_key=seed[1:])).advance(skip)
    raw = stream.random_raw(count)
    raw >>= np.uint64(11)
    return raw.view(np.int64) * 2.0**-53


@dataclass(frozen=True)
class Units:
    """What is drawn: subjects where rows share them, else rows."""

    strata: Array  # of each unit
    of_row: Array | None

    @classmethod
    def of(cls, row_strata: Array, subjects: Array | None) -> "Units":
        if subjects is None:
            return cls(row_strata, None)
        strata = np.zeros(subjects.max() + 1, row_strata.dtype)
        np.maximum.at(strata, subjects, row_strata)
        return cls(strata, subjects)

    def __len__(self) -> int:
        return len(self.strata)

    def bootstrap(self, seed: int, resamples: range) -> Array:
        """How often each row is drawn, [B, n]. Each resample has its own stretch of the stream."""
        counts = np.empty((len(resamples), len(self)))
        together = max(1, _DRAWN_AT_ONCE // len(self))
        for first in range(0, len(resamples), together):
            some = slice(first, first + together)
            counts[some] = self._counts(seed, resamples[some])
        return self._by_row(counts)

    def _counts(self, seed: int, resamples: range) -> Array:
        units = len(self)
        batch = len(resamples)
        drawn = uniform((seed, Purpose.BOOTSTRAP), batch * units, skip=resamples.start * units)
        drawn *= units
        index = flat_index(drawn.astype(np.intp).reshape(batch, units), units)
        return np.bincount(index.ravel(), minlength=batch * units).reshape(batch, units)

    def totals(self, values: Array) -> Array:
        """Sums of row values [n] within each unit."""
        return values if self.of_row is None else np.bincount(self.of_row, values)

    def folds(self, seed: Seed, count: int) -> Array:
        """Each row's fold: units are dealt out in turn, stratum after stratum."""
        return self._by_row(self._turns(seed) % count)

    def split(self, seed: Seed, share: float) -> Array:
        """Whether each row is a test row: an even share of every stratum."""
        turns = self._turns(seed)
        return self._by_row(np.floor((turns + 1) * share + 0.5) > np.floor(turns * share + 0.5))

    def _turns(self, seed: Seed) -> Array:
        order = np.argsort(uniform(seed, len(self)))  # 53 random bits: no ties to speak of
        turns = np.empty(len(self), np.intp)
        turns[order[np.argsort(self.strata[order], kind="stable")]] = np.arange(len(self))
        return turns

    def _by_row(self, values: Array) -> Array:
        return values if self.of_row is None else values.take(self.of_row, axis=-1)


@dataclass(frozen=True)
class SampledUnits(Units):
    """The units of a sampling design. Folds keep them whole, and are balanced on its strata too."""

    sizes: Array  # the units that were drawn in each stratum of the design, with those that have no row here
    places: Array  # of each unit among all those, which are listed stratum by stratum

    @classmethod
    def of_design(cls, row_strata: Array, sampling: Sampling) -> "SampledUnits":
        of_row = None
        design_strata = sampling.strata
        if sampling.units is not None:
            _, firsts, of_row = np.unique(sampling.units, return_index=True, return_inverse=True)
            design_strata = design_strata[firsts]
        by_outcome = Units.of(row_strata, of_row).strata.astype(np.intp)
        order = np.argsort(design_strata, kind="stable")
        ordered = design_strata[order]
        first_places = np.cumsum(sampling.sizes) - sampling.sizes
        places = np.empty(len(order), np.intp)
        places[order] = first_places[ordered] + np.arange(len(order)) - ordered.searchsorted(ordered)
        return cls(by_outcome * len(sampling.sizes) + design_strata, of_row, sampling.sizes, places)

    def bootstrap(self, seed: int, resamples: range) -> Array:
        """Rao and Wu's: from each stratum one unit fewer than it has. `Sampling.redrawn` has the weights for it."""
        widths = np.repeat(self.sizes, self.sizes - 1)
        firsts = np.repeat(np.cumsum(self.sizes) - self.sizes, self.sizes - 1)
        counts = np.empty((len(resamples), len(self)))
        for own, resample in zip(counts, resamples, strict=True):
            drawn = uniform((seed, Purpose.BOOTSTRAP), len(widths), skip=resample * len(widths)) * widths
            own[:] = np.bincount(firsts + drawn.astype(np.intp), minlength=self.sizes.sum())[self.places]
        return self._by_row(counts)
