"""Regression imputation that never sees the outcome.

Each column is regressed on the model's other columns, in which gaps stand at their mean. A factor takes its likeliest
level, a number with few values the nearest of them, and any other number stays within the range seen.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from reportgen.cached import cached
from reportgen.errors import InputError
from reportgen.formula.levels import level_text
from reportgen.kernels.arrays import Array, gram

_FEW_VALUES = 10
_RIDGE = 1e-6  # the levels of a factor add up to the intercept, and a level may be absent from a resample


@dataclass(frozen=True)
class Field:
    """How one column is coded as numbers."""

    column: str
    levels: tuple[str, ...] = ()  # of a factor
    values: tuple[float, ...] = ()  # of a number: all of them if `discrete`, else the lowest and the highest
    discrete: bool = False

    @classmethod
    def learn(cls, column: pd.Series, as_factor: bool) -> "Field":
        if isinstance(column.dtype, pd.CategoricalDtype):
            return cls(str(column.name), levels=tuple(column.cat.remove_unused_categories().cat.categories))
        values = np.unique(column.dropna())
        discrete = as_factor or len(values) <= _FEW_VALUES
        return cls(
            str(column.name), values=tuple((values if discrete else values[[0, -1]]).tolist()), discrete=discrete
        )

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
        if not self.levels and column.dtype != float:
            numbers = pd.to_numeric(column.astype(object), errors="coerce").astype(float)
            return numbers if numbers.count() == column.count() else column
        return column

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
        values, known = np.clip(fitted[:, 0], 0, 1) * self._range + self.values[0], np.array(self.values)
        return known[((known[1:] + known[:-1]) / 2).searchsorted(values)] if self.discrete else values


@dataclass(frozen=True)
class Imputer:
    """A batch of imputation models."""

    fields: tuple[Field, ...]
    means: Array  # [B, q]
    coefficients: Array  # [B, q, 1 + q]: each coded column from an intercept and the others, less their means

    def fill(self, frame: pd.DataFrame) -> pd.DataFrame:
        """The frame completed by each member in turn, [B * n] rows."""
        frame = pd.DataFrame({field.column: field.conformed(frame[field.column]) for field in self.fields}, copy=False)
        coded, batch = _encode(self.fields, frame), len(self.means)
        centred = np.nan_to_num(coded - self.means[:, :, None])
        filled = frame.iloc[np.tile(np.arange(len(frame)), batch)].copy()
        for field, own in zip(self.fields, _spans(self.fields), strict=True):
            if (gaps := np.isnan(coded[own.start])).any():
                weights = self.coefficients[:, own]
                # A plain sum, not BLAS: equal rows must get equal values.
                fitted = weights[:, :, :1] + (weights[:, :, 1:, None] * centred[:, None][..., gaps]).sum(axis=2)
                values = filled[field.column].to_numpy(object if field.levels else None, copy=True)
                values[np.tile(gaps, batch)] = field.decode(np.nan_to_num(fitted)).ravel()
                filled[field.column] = pd.Categorical(values) if values.dtype == object else values
        return filled

    def to_dict(self) -> dict[str, Any]:
        fields = [{**vars(each), "levels": list(each.levels), "values": list(each.values)} for each in self.fields]
        return {"fields": fields, "means": self.means[0].tolist(), "coefficients": self.coefficients[0].tolist()}


def _encode(fields: Sequence[Field], frame: pd.DataFrame) -> Array:
    return np.concatenate([field.encode(frame[field.column]) for field in fields])


def _spans(fields: Sequence[Field]) -> list[slice]:
    ends = np.cumsum([field.width for field in fields])
    return [slice(end - field.width, end) for field, end in zip(fields, ends, strict=True)]


@dataclass(frozen=True)
class Imputation:
    """Learns imputers from the development rows."""

    frame: pd.DataFrame  # the model's columns alone
    factors: Collection[str]
    where: str

    @cached
    def fields(self) -> tuple[Field, ...]:
        for column in self.frame:
            if self.frame[column].isna().all():
                raise InputError(
                    f'Column "{column}" of {self.where} has no values to impute from: take it out of the model.'
                )
        return tuple(Field.learn(self.frame[column], column in self.factors) for column in self.frame)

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

    def learn(self, weights: Array, needed_only: bool = False) -> Imputer:
        """`needed_only` leaves out the columns that have no gap in the development rows."""
        complete, partial = self._coded
        whole, rest, seen = gram(weights, complete[None]), weights[:, self.incomplete], ~np.isnan(partial)
        means = (whole[:, 0, 1:] + rest @ np.nan_to_num(partial).T) / np.maximum(whole[:, 0, :1] + rest @ seen.T, 1)
        size = 1 + len(partial)
        shift = np.tile(np.eye(size), (len(weights), 1, 1))
        shift[:, 1:, 0] = -means
        whole = shift @ whole @ shift.swapaxes(1, 2)
        centred = np.ones((len(weights), size, partial.shape[1]))
        centred[:, 1:] = np.nan_to_num(partial - means[:, :, None])

        coefficients = np.zeros((len(weights), size - 1, size))
        for own in _spans(self.fields):
            if needed_only and seen[own.start].all():
                continue
            products = whole + gram(rest * seen[own.start], centred)
            targets = np.arange(1, size)[own]
            others = np.setdiff1d(np.arange(size), targets)
            normal = products[:, others[:, None], others]
            normal += (_RIDGE * np.einsum("bii->bi", normal) + 1e-9)[:, :, None] * np.eye(len(others))
            coefficients[:, own, others] = np.linalg.solve(normal, products[:, others[:, None], targets]).swapaxes(1, 2)
        coefficients[:, :, 0] += means
        return Imputer(self.fields, means, coefficients)
