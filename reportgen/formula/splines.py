"""Restricted cubic splines, with the knots and scaling of R's `Hmisc::rcspline.eval`."""

import numpy as np
from numpy.typing import ArrayLike

_HEAVY_TIE = 0.05  # the share of rows at one value


def harrell_knots(x: ArrayLike, k: int) -> np.ndarray:
    """Up to `k` increasing knots for all the values of `x`, ignoring NaN. Fewer than 3 means that no spline fits."""
    values = np.asarray(x, dtype=float)
    values = np.sort(values[~np.isnan(values)])
    distinct, counts = np.unique(values, return_counts=True)
    if len(values) < 6:
        return np.empty(0)
    if len(distinct) - 2 <= k:
        return distinct[1:-1]
    # A heavy tie at an extreme, with none between them, puts a knot on the next value.
    heavy = counts / len(values) >= _HEAVY_TIE
    first = [distinct[1]] if heavy[0] and not heavy[1:-1].any() else []
    last = [distinct[-2]] if heavy[-1] and not heavy[1:-1].any() else []
    between = values[(values > max(first, default=-np.inf)) & (values < min(last, default=np.inf))]
    knots = np.sort([*first, *_free_knots(between, k, first, last), *last])
    # A quantile can miss a value by rounding, and two knots that close are one.
    return knots[np.diff(knots, append=np.inf) > 1e-14 * np.abs(knots)]


def _outer_quantile(k: int) -> float:
    if k == 3:
        return 0.1
    return 0.05 if k <= 6 else 0.025


def _free_knots(values: np.ndarray, k: int, first: list[float], last: list[float]) -> np.ndarray:
    count = k - len(first) - len(last)
    if count == 1:
        return np.median(values, keepdims=True)
    outer = _outer_quantile(k)
    knots = np.quantile(values, np.linspace(0.5 if count == 2 else outer, 1 - outer, count))
    if len(set(knots)) < min(count, 3):
        knots = np.quantile(values, np.linspace(outer, 1 - outer, 2 * count))
        if first and len(set(knots)) < 3:
            middle = (first[0] + last[0]) / 2 if last else np.median(values)
            knots = np.sort([*first, middle, *(last or [np.quantile(values, 1 - outer)])])
        if len(set(knots)) < 3:
            return np.empty(0)
    if 5 <= len(values) < 100:
        knots[0] = knots[0] if first else values[4]
        knots[count - 1] = knots[count - 1] if last else values[-5]
    return knots


def spline_basis(x: ArrayLike, knots: ArrayLike) -> np.ndarray:
    """The non-linear columns, [..., k - 2, rows], for `x` of [..., rows] and `knots` of [k] or [..., k]."""
    places = np.asarray(knots, dtype=float)[..., None]
    first = places[..., :1, :]
    inner = places[..., :-2, :]
    penultimate = places[..., -2:-1, :]
    last = places[..., -1:, :]
    cubes = np.maximum(np.asarray(x, dtype=float)[..., None, :] - places, 0)
    cubes /= (last - first) ** (2 / 3)
    cubes *= cubes * cubes
    tails = (penultimate - inner) * cubes[..., -1:, :] - (last - inner) * cubes[..., -2:-1, :]
    return cubes[..., :-2, :] + tails / (last - penultimate)
