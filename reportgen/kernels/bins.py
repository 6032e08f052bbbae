"""Sums of row values within fixed bins, for batch after batch. A sparse product is thrice as fast as `bincount`."""

import math
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from reportgen.kernels.arrays import Array

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_CELLS = 2**17  # rows times members in one product


@dataclass(frozen=True)
class RowBins:
    of_row: Array  # from 0; a row with -1 is in none
    count: int
    _matrices: dict[int, "csr_array"] = field(default_factory=dict, init=False, repr=False)

    def sums(self, values: Array) -> Array:
        """[..., n] to [..., count]."""
        *batch, rows = values.shape
        members = values.reshape(math.prod(batch), rows)
        sums = np.empty((len(members), self.count))
        most = max(1, _CELLS // max(rows, 1))
        done = 0
        while done < len(members):
            size = 2 ** (min(len(members) - done, most).bit_length() - 1)  # so that few matrices are kept
            some = slice(done, done + size)
            sums[some] = (self._matrix(size) @ members[some].ravel()).reshape(size, self.count)
            done += size
        return sums.reshape(*batch, self.count)

    def _matrix(self, size: int) -> "csr_array":
        """For so many members, one after the other."""
        from scipy.sparse import csr_array

        if size not in self._matrices:
            rows = np.flatnonzero(self.of_row >= 0)
            member = np.arange(size)[:, None]
            bins = (self.of_row[rows] + member * self.count).ravel().astype(np.int32)
            places = (rows + member * len(self.of_row)).ravel().astype(np.int32)
            shape = (size * self.count, size * len(self.of_row))
            self._matrices[size] = csr_array((np.ones(len(places)), (bins, places)), shape)
        return self._matrices[size]
