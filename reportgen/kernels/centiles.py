"""Centiles of rows that each count for several."""

import numpy as np

from reportgen.kernels.arrays import Array

_SLACK = 1e-9  # of one copy, against rounding in their sums


def rows_at(copies: Array, places: Array) -> Array:
    """The row that holds each place, counted from 0, if every row were written out as often as it has copies."""
    return np.minimum(np.cumsum(copies).searchsorted(places + _SLACK, side="right"), len(copies) - 1)


def weighted_centiles(values: Array, shares: Array | float, copies: Array | None) -> Array:
    """R's default centiles of values that are repeated `copies` times, which is at least 1 and need not be whole."""
    if copies is None:
        return np.quantile(np.sort(values), shares, overwrite_input=True)  # sorting first is twice as fast
    order = np.argsort(values, kind="stable")
    lasts = np.cumsum(copies[order]) - 1
    firsts = np.append(0, lasts[:-1] + 1)
    places = np.column_stack([firsts, np.maximum(lasts, firsts)]).ravel()
    return np.interp(np.multiply(shares, lasts[-1]), places, np.repeat(values[order], 2))
