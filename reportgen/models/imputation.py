"""Regression imputation that never sees the outcome.

Each column is regressed on the model's other columns, in which gaps stand at their mean. A factor takes its likeliest
level, a number with few values the nearest of them, and any other number stays within the range seen.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from pydantic import JsonValue

from reportgen.cached import cached
from reportgen.errors import InputError
from reportgen.formula.levels import level_text, positions
from reportgen.kernels.arrays import Array
from reportgen.kernels.products import gram
from reportgen.kernels.sampling import Sampling

_FEW_VALUES = 10
_RIDGE = 1e-6  # the levels of a factor add up to the intercept, and a level may be absent from a resample
_CANCELLED = 1e-13


@dataclass(frozen=True)
class CodedColumn:
    """How one column is coded as numbers."""

    column: str
    levels: tuple[str, ...] = ()  # of a factor
    values: tuple[float, ...] = ()  # of a number: all of them if `discrete`, else the lowest and the highest
    discrete: bool = False

    @classmethod
    def learn(cls, column: pd.Series, as_factor: bool) -> "CodedColumn":
        if isinstance(column.dtype, pd.CategoricalDtype):
            return cls(str(column.name), levels=tuple(column.cat.remove_unused_categories().cat.categories))
        values = np.unique(column.dropna())
        discrete = as_factor or len(values) <= _FEW_VALUES
        kept = values if discrete else values[[0, -1]]
        return cls(str(column.name), values=tuple(kept.tolist()), discrete=discrete)

    @property
    def width(self) -> int:
        return len(self.levels) or 1

    @property
    def _range(self) -> float:
        return self.values[-1] - self.values[0] or 1.0

    def conformed(self, column: pd.Series) -> pd.Series:
        """A factor's levels may be numbers in one file and text in another. The design refuses other misfits."""
        if self.levels and column.dtype == float:
            return column.map(level_text, na_action="ignore").astype("category")
        if self.levels:
            return self._respelt(column)
        if column.dtype != float:
            numbers = pd.to_numeric(column.astype(object), errors="coerce").astype(float)
            return numbers if numbers.count() == column.count() else column
        return column

    def _respelt(self, column: pd.Series) -> pd.Series:
        found = column.cat.categories.tolist()
        places = positions(found, self.levels)
        spelt = [self.levels[place] if place >= 0 else level for level, place in zip(found, places, strict=True)]
        return column if spelt == found else column.map(dict(zip(found, spelt, strict=True))).astype("category")

    def encode(self, column: pd.Series) -> Array:
        """[width, n], with NaN for a gap."""
        if self.levels:
            return np.where(column.isna(), np.nan, [column == level for level in self.levels])
        values = column.to_numpy() if column.dtype == float else np.zeros(len(column))
        return (values[None] - self.values[0]) / self._range

    def decode(self, fitted: Array) -> Array:
        """[B, width, m] to values [B, m]."""
        if self.levels:
            return np.array(self.levels, object)[fitted.argmax(axis=1)]
        values = np.clip(fitted[:, 0], 0, 1) * self._range + self.values[0]
        if not self.discrete:
            return values
        known = np.array(self.values)
        midpoints = (known[1:] + known[:-1]) / 2
        return known[midpoints.searchsorted(values)]


@dataclass(frozen=True)
class Imputer:
    """A batch of imputation models."""

    fields: tuple[CodedColumn, ...]
    means: Array  # [B, q]
    coefficients: Array  # [B, q, 1 + q]: each coded column from an intercept and the others, less their means

    def fill(self, frame: pd.DataFrame) -> pd.DataFrame:
        """The frame completed by each member in turn, [B * n] rows."""
        frame = pd.DataFrame({field.column: field.conformed(frame[field.column]) for field in self.fields}, copy=False)
        coded = _encode(self.fields, frame)
        batch = len(self.means)
        centred = np.nan_to_num(coded - self.means[:, :, None])
        filled = frame.iloc[np.tile(np.arange(len(frame)), batch)].copy()
        for field, own in zip(self.fields, _spans(self.fields), strict=True):
            if (gaps := np.isnan(coded[own.start])).any():
                intercepts = self.coefficients[:, own, :1]
                slopes = self.coefficients[:, own, 1:, None]
                # A plain sum, not BLAS: equal rows must get equal values.
                fitted = intercepts + (slopes * centred[:, None][..., gaps]).sum(axis=2)
                values = filled[field.column].to_numpy(object if field.levels else None, copy=True)
                values[np.tile(gaps, batch)] = field.decode(np.nan_to_num(fitted)).ravel()
                filled[field.column] = pd.Categorical(values) if values.dtype == object else values
        return filled

    def to_dict(self) -> dict[str, JsonValue]:
        fields: list[JsonValue] = [
            {**vars(each), "levels": list(each.levels), "values": list(each.values)} for each in self.fields
        ]
        return {"fields": fields, "means": self.means[0].tolist(), "coefficients": self.coefficients[0].tolist()}


def _encode(fields: Sequence[CodedColumn], frame: pd.DataFrame) -> Array:
    return np.concatenate([field.encode(frame[field.column]) for field in fields])


def _spans(fields: Sequence[CodedColumn]) -> list[slice]:
    ends = np.cumsum([field.width for field in fields])
    return [slice(end - field.width, end) for field, end in zip(fields, ends, strict=True)]


@dataclass(frozen=True)
class Imputation:
    """Learns imputers from the development rows."""

    frame: pd.DataFrame  # the model's columns alone
    factors: Collection[str]
    where: str
    sampling: Sampling | None = None

    @cached
    def fields(self) -> tuple[CodedColumn, ...]:
        for column in self.frame:
            if self.frame[column].isna().all():
                raise InputError(
                    f'Column "{column}" of {self.where} has no values to impute from: take it out of the model.'
                )
        return tuple(CodedColumn.learn(self.frame[column], column in self.factors) for column in self.frame)

    @cached
    def incomplete(self) -> Array:
        return np.flatnonzero(self.frame.isna().any(axis=1))

    @cached
    def _coded(self) -> tuple[Array, Array]:
        """The complete rows, behind a row of ones, with zeros in the others; and the incomplete rows, with gaps."""
        coded = _encode(self.fields, self.frame)
        complete = np.concatenate([np.ones((1, len(self.frame))), coded])
        complete[:, self.incomplete] = 0
        return complete, coded[:, self.incomplete]

    def learn(self, counts: Array, needed_only: bool = False) -> Imputer:
        """`needed_only` leaves out the columns that have no gap in the development rows."""
        if self.sampling is not None:
            counts = counts * self.sampling.weights
        complete, partial = self._coded
        seen = ~np.isnan(partial)
        partial_counts = counts[:, self.incomplete]
        complete_products = gram(counts, complete[None])
        sums = complete_products[:, 0, 1:] + partial_counts @ np.nan_to_num(partial).T
        means = sums / np.maximum(complete_products[:, 0, :1] + partial_counts @ seen.T, 1)

        # Centre both kinds of row on each member's means, which puts the gaps at 0.
        size = 1 + len(partial)
        shift = np.tile(np.eye(size), (len(counts), 1, 1))
        shift[:, 1:, 0] = -means
        complete_products = shift @ complete_products @ shift.swapaxes(1, 2)
        centred = np.ones((len(counts), size, partial.shape[1]))
        centred[:, 1:] = np.nan_to_num(partial - means[:, :, None])

        products = complete_products + gram(partial_counts, centred)
        coefficients = np.zeros((len(counts), size - 1, size))
        whole = [own for own in _spans(self.fields) if seen[own.start].all()]
        if whole and not needed_only:
            # Columns without gaps are regressed over the same rows, so one inverse serves them all.
            inverse = np.linalg.inv(_ridged(products))
            for own in whole:
                targets = slice(own.start + 1, own.stop + 1)
                coefficients[:, own] = -np.linalg.solve(inverse[:, targets, targets], inverse[:, targets])
                coefficients[:, own, targets] = 0
        for own in _spans(self.fields):
            if len(gaps := np.flatnonzero(~seen[own.start])):
                left_out = gram(partial_counts[:, gaps], centred.take(gaps, axis=2))
                coefficients[:, own] = _regression(_less(products, left_out), slice(own.start + 1, own.stop + 1))
        coefficients[:, :, 0] += means
        return Imputer(self.fields, means, coefficients)


def _diagonal(matrices: Array) -> Array:
    """A view, to be changed in place."""
    return np.einsum("bii->bi", matrices)


def _ridged(products: Array) -> Array:
    ridged = products.copy()
    _diagonal(ridged)[:] += _RIDGE * _diagonal(products) + 1e-9
    return ridged


def _less(products: Array, left_out: Array) -> Array:
    """The cross-products of the other rows. A column that is 0 in them all must come to 0, not to rounding."""
    rest = products - left_out
    member, column = np.nonzero(_diagonal(rest) <= _CANCELLED * _diagonal(products))
    rest[member, column] = rest[member, :, column] = 0
    return rest


def _regression(products: Array, targets: slice) -> Array:
    """The coefficients [B, targets, all columns] of some columns on the others."""
    right = products[:, :, targets].copy()
    normal = _ridged(products)
    right[:, targets] = normal[:, targets] = normal[:, :, targets] = 0
    _diagonal(normal)[:, targets] = 1
    return np.linalg.solve(normal, right).swapaxes(1, 2)
