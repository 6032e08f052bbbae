"""Model columns on a scale that is safe to compute with, and the check that they are not collinear."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Any

import numpy as np

from reportgen.cached import cached
from reportgen.errors import InputError, listing
from reportgen.kernels.arrays import Array

_COLLINEAR = 1e-7  # the share of a column's spread that the columns before it leave unexplained, as in R
_CHUNK = 8192


@dataclass(frozen=True)
class Basis:
    """design = transform @ (matrix - centre), after a column of ones if there is an intercept."""

    centre: Array
    spread: Array
    transform: Array
    intercept: bool

    def design(self, matrix: Array) -> Array:
        design = np.ones((len(matrix), self.intercept + len(self.centre), matrix.shape[2]))
        for start in range(0, matrix.shape[2], _CHUNK):
            rows = slice(start, start + _CHUNK)
            design[:, self.intercept :, rows] = self.transform @ (matrix[:, :, rows] - self.centre[:, None])
        return design

    def slopes(self, beta: Array) -> Array:
        """The coefficients of the model columns."""
        return beta[:, self.intercept :] @ self.transform

    @cached
    def to_reported(self) -> Array:
        """The matrix that turns beta into the reported coefficients."""
        reported = np.eye(self.intercept + len(self.centre))
        reported[self.intercept :, self.intercept :] = self.transform.T
        if self.intercept:
            reported[0, 1:] = -self.transform @ self.centre
        return reported


def standardising(matrix: Array, names: Sequence[str], intercept: bool, where: str) -> Basis:
    centre, spread = matrix.mean(axis=1), np.array([column.std() for column in matrix])
    if len(flat := np.flatnonzero(~(spread > 1e-13 * np.abs(centre)) | ~np.isfinite(spread))):
        problem = "has the same value in every row" if np.isfinite(spread[flat[0]]) else "is too large to compute with"
        raise InputError(f'The term "{names[flat[0]]}" {problem} used from {where}: take it out of the formula.')
    return Basis(centre, spread, np.diag(1 / spread), intercept)


def whitening(basis: Basis, matrix: Array, names: Sequence[str], where: str) -> Basis:
    """A basis whose columns are uncorrelated too. Refuses a column that others add up to."""
    triangle: Any = np.empty((0, len(matrix)))
    for start in range(0, matrix.shape[1], _CHUNK):
        scaled = (matrix[:, start : start + _CHUNK].T - basis.centre) / basis.spread
        triangle = np.linalg.qr(np.concatenate([triangle, scaled]), mode="r")
    triangle /= np.sqrt(matrix.shape[1])
    if len(dependent := np.flatnonzero(np.abs(np.diag(triangle)) < _COLLINEAR)):
        first = dependent[0]
        parts = np.abs(np.linalg.solve(triangle[:first, :first], triangle[:first, first])) > 1e-5
        raise InputError(
            f'In {where} the term "{names[first]}" is exactly collinear with '
            f"{listing(compress(names, parts))}: take one of them out of the formula."
        )
    triangle *= np.sign(np.diag(triangle))[:, None]
    return Basis(basis.centre, basis.spread, np.linalg.inv(triangle).T / basis.spread, basis.intercept)
