"""Products of batches of rows with designs [B or 1, p, n], arranged for the processor's cache and for threads."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from reportgen.kernels.arrays import Array, members

_CACHED_CELLS = 2**16  # so many values stay in the processor's cache from one operation to the next
_MANY_MEMBERS = 8  # from which it pays to multiply the columns of a shared design only once
_PAIR_BYTES = 2**21  # of those products at a time
_LOCKED_RESULTS = 500  # NumPy keeps the interpreter's lock in a product with no more results, however long it takes
_BRIEF = 2**16  # multiplications, for which that does no harm


def stretches_of(rows: int, length: int) -> list[slice]:
    return [slice(start, start + length) for start in range(0, rows, length)]


def combine(coefficients: Array, design: Array) -> Array:
    """[B, p] and [B or 1, p, n] to linear predictors [B, n]."""
    if design.shape[1] == 1:
        return coefficients * design[:, 0]
    return coefficients @ design[0] if len(design) == 1 else (coefficients[:, None, :] @ design)[:, 0]


def combine_exactly(coefficients: Array, design: Array) -> Array:
    """As `combine`, but equal rows get equal sums: BLAS may round a row by its position, and so break a tie."""
    total = np.zeros((max(len(coefficients), len(design)), design.shape[2]))
    columns = np.flatnonzero(coefficients.any(axis=0))
    for rows in stretches_of(design.shape[2], max(8192, _CACHED_CELLS // len(total))):
        own = total[:, rows]
        term = np.empty(own.shape)
        for column in columns:
            own += np.multiply(coefficients[:, column, None], design[:, column, rows], out=term)
    return total


def _summed_products(left: Array, right: Array) -> Array:
    """[B or 1, j, n] and [B or 1, k, n] to the sums over rows [B, j, k].

    Long sums are taken in pieces, so that there are enough results for NumPy to let other threads run.
    """
    rows = left.shape[2]
    results = max(len(left), len(right)) * left.shape[1] * right.shape[1]
    pieces = _LOCKED_RESULTS // max(results, 1) + 1
    if pieces == 1 or results * rows <= _BRIEF:
        return left @ right.swapaxes(1, 2)
    cut = rows - rows % pieces
    lefts, rights = (each[:, :, :cut].reshape(*each.shape[:2], pieces, -1).swapaxes(1, 2) for each in (left, right))
    return (lefts @ rights.swapaxes(2, 3)).sum(axis=1) + left[:, :, cut:] @ right[:, :, cut:].swapaxes(1, 2)


def dots(one: Array, other: Array) -> Array:
    """[B or 1, n] twice, to the sums of their products [B]."""
    return _summed_products(one[:, None], other[:, None])[:, 0, 0]


def project(values: Array, design: Array) -> Array:
    """[B, n] and [B or 1, p, n] to the sums over rows [B, p]."""
    if len(design) == 1:
        return _summed_products(values[None], design)[0]
    return _summed_products(design, values[:, None])[:, :, 0]


def gram(weights: Array, design: Array) -> Array:
    """Weighted cross-products [B, p, p]."""
    batch = max(len(weights), len(design))
    _, columns, rows = design.shape
    if columns <= 2:
        return _narrow_gram(weights, design)
    if len(design) == 1 and batch >= _MANY_MEMBERS and columns**2 <= _CACHED_CELLS // 64:
        return _shared_gram(weights, design[0])
    total = np.zeros((batch, columns, columns))
    span = max(1, min(rows, max(2048, _CACHED_CELLS // columns)))
    for some in stretches_of(batch, max(1, _CACHED_CELLS // (columns * span))):
        own_weights = members(weights, some)
        own_design = members(design, some)
        for stretch in stretches_of(rows, span):
            part = own_design[:, :, stretch]
            total[some] += _summed_products(part * own_weights[:, None, stretch], part)
    return total


def _narrow_gram(weights: Array, design: Array) -> Array:
    """For so few columns, one at a time is quicker than a product of matrices."""
    columns = design.shape[1]
    total = np.empty((max(len(weights), len(design)), columns, columns))
    for column in range(columns):
        total[:, column, column:] = total[:, column:, column] = project(weights * design[:, column], design[:, column:])
    return total


def _shared_gram(weights: Array, columns: Array) -> Array:
    """The products of each pair of columns [p, n], summed under all the weightings at once."""
    # Pairing each column with itself and the next p / 2, round the end, reaches all pairs.
    count = len(columns)
    shifts = count // 2 + 1
    one = np.repeat(np.arange(count), shifts)
    other = (one + np.tile(np.arange(shifts), count)) % count
    sums = np.zeros((len(weights), len(one)))
    for stretch in stretches_of(columns.shape[1], _PAIR_BYTES // (len(one) * columns.itemsize)):
        part = columns[:, stretch]
        following = sliding_window_view(np.concatenate([part, part[: shifts - 1]]), shifts, axis=0).swapaxes(1, 2)
        products = np.multiply(part[:, None], following, order="C")
        sums += project(weights[:, stretch], products.reshape(1, len(one), -1))
    total = np.empty((len(weights), count, count))
    total[:, one, other] = total[:, other, one] = sums
    return total
