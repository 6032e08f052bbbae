"""The operators and functions of numbers. NaN marks what is missing or undefined, and passes through each."""

from collections.abc import Callable
from functools import reduce

import numpy as np

Operation = Callable[..., np.ndarray]


def _comparison(compare: Operation) -> Operation:
    return lambda a, b: np.where(np.isfinite(a) & np.isfinite(b), compare(a, b), np.nan)


def _truth(value: np.ndarray) -> np.ndarray:
    return np.abs(np.sign(value))


def _power(base: np.ndarray, exponent: np.ndarray) -> np.ndarray:
    power = np.power(base, exponent)
    if np.ndim(exponent) == 0 and abs(exponent) > 0:
        return power
    return np.where(np.isnan(base) | np.isnan(exponent), np.nan, power)  # NaN^0 and 1^NaN would be 1


def _round(x: np.ndarray, digits: np.ndarray) -> np.ndarray:
    """As R: the nearer of the two candidates as they are stored, and the even one in a tie."""
    if digits == 0:
        return np.rint(x)
    size = np.abs(x)
    scale = 10.0**digits
    steps = np.floor(size * scale)
    down = steps / scale
    up = np.ceil(size * scale) / scale
    goes_down = (size - down < up - size) | ((size - down == up - size) & (np.floor(steps / 2) == steps / 2))
    return np.copysign(np.where(goes_down, down, up), x)


def among(values: np.ndarray, listed: list[float]) -> np.ndarray:
    return np.where(np.isfinite(values), np.isin(values, listed), np.nan)


OPERATORS: dict[str, Operation] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "^": _power,
    "==": _comparison(np.equal),
    "!=": _comparison(np.not_equal),
    "<": _comparison(np.less),
    "<=": _comparison(np.less_equal),
    ">": _comparison(np.greater),
    ">=": _comparison(np.greater_equal),
    # As in R, one side can settle the answer, so `x > 0 & log(x) > 1` is defined for every x.
    "&": lambda a, b: np.where((a == 0) | (b == 0), 0.0, _truth(a) * _truth(b)),
    "|": lambda a, b: np.where((_truth(a) == 1) | (_truth(b) == 1), 1.0, _truth(a) + _truth(b)),
}
PREFIXES: dict[str, Operation] = {"+": np.positive, "-": np.negative, "!": lambda x: 1 - _truth(x)}
FUNCTIONS: dict[str, Operation] = {
    "I": lambda x: x,
    "as.numeric": lambda x: x,
    "log": lambda x, base: np.log(x) / np.log(base),
    "log2": np.log2,
    "log10": np.log10,
    "log1p": np.log1p,
    "sqrt": np.sqrt,
    "exp": np.exp,
    "abs": np.abs,
    "round": _round,
    "floor": np.floor,
    "ceiling": np.ceil,
    "min": lambda *values: reduce(np.minimum, values),
    "max": lambda *values: reduce(np.maximum, values),
    "ifelse": lambda test, yes, no: np.where(np.isnan(test), np.nan, np.where(test != 0, yes, no)),
}
