"""A statistic that carries its influence values through arithmetic, so that a formula gives its own standard error."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from reportgen.kernels.arrays import Array

ROUNDING = 1e-12  # a relative difference this small is taken for none


@dataclass(frozen=True)
class Summary:
    """What an interval needs of a statistic."""

    value: float
    se: float
    df: float | None = None
    trials: tuple[float, float] | None = None  # of a proportion: the rows, and the subjects, that it is taken over


@dataclass(frozen=True)
class Statistic:
    value: Array  # [B]
    influence: Array | None = None  # [n], the derivative by each row's weight; tracked only where B is 1
    # These hold for independent rows, and arithmetic drops them.
    variance: float | None = None  # from a likelihood
    df: float | None = None  # for a t interval
    denominator: Array | None = None  # [n], the rows that a proportion is taken over

    __array_ufunc__ = None  # array * statistic must come here, not loop over the array

    def standard_error(self, subjects: Array | None) -> float:
        if subjects is None and self.variance is not None:
            return np.sqrt(self.variance)
        if self.influence is None:
            return np.nan
        by_subject = self.influence if subjects is None else np.bincount(subjects, self.influence)
        se = np.sqrt(np.vecdot(by_subject, by_subject, dtype=float)) if len(by_subject) > 1 else np.nan
        return se * (se > ROUNDING * abs(self.value[0]))

    def summary(self, subjects: Array | None) -> Summary:
        trials: Any = None
        if self.denominator is not None:
            rows = self.denominator.sum()
            trials = rows, rows if subjects is None else np.count_nonzero(np.bincount(subjects, self.denominator))
        return Summary(self.value[0], self.standard_error(subjects), self.df, trials)

    def __add__(self, other: "Operand") -> "Statistic":
        return _derive(self.value + _value(other), (self, 1), (other, 1))

    def __sub__(self, other: "Operand") -> "Statistic":
        return _derive(self.value - _value(other), (self, 1), (other, -1))

    def __rsub__(self, other: "Operand") -> "Statistic":
        return _derive(_value(other) - self.value, (self, -1))

    def __mul__(self, other: "Operand") -> "Statistic":
        return _derive(self.value * _value(other), (self, _value(other)), (other, self.value))

    def __truediv__(self, other: "Operand") -> "Statistic":
        ratio = self.value / _value(other)
        return _derive(ratio, (self, np.reciprocal(_value(other), dtype=float)), (other, -ratio / _value(other)))

    __rmul__ = __mul__

    def log(self) -> "Statistic":
        return _derive(np.log(self.value), (self, 1 / self.value))

    def exp(self) -> "Statistic":
        value = np.exp(self.value)
        return _derive(value, (self, value))

    def sqrt(self) -> "Statistic":
        value = np.sqrt(self.value)
        return _derive(value, (self, 0.5 / value))


Operand = Statistic | Array | float


def _value(operand: Operand) -> Array | float:
    return operand.value if isinstance(operand, Statistic) else operand


def _derive(value: Array, *slopes: tuple[Operand, Array | float]) -> Statistic:
    """The chain rule."""
    influence = None
    for operand, slope in slopes:
        if isinstance(operand, Statistic) and operand.influence is not None:
            part = np.multiply(operand.influence, slope, dtype=float)
            influence = part if influence is None else np.add(influence, part, out=part)
    return Statistic(value, influence)


def average(repeats: Sequence[Statistic]) -> Statistic:
    """The mean over repeats of one analysis on the same rows."""
    if len(repeats) == 1:
        return repeats[0]

    def mean_of(name: str) -> Any:
        parts = [getattr(each, name) for each in repeats]
        return None if any(part is None for part in parts) else sum(np.multiply(part, 1 / len(parts)) for part in parts)

    return Statistic(**{name: mean_of(name) for name in Statistic.__dataclass_fields__})
