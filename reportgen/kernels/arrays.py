"""Small operations on batches of rows."""

import numpy as np

Array = np.ndarray
_FEW = 8192  # values, up to which a plain running sum is the quicker
_STRETCH = 16
_TRIANGLE = np.triu(np.ones((_STRETCH, _STRETCH)))


def as_counts(weights: Array) -> Array:
    """How often each row is drawn, as integers. Weights that are not whole numbers are an error."""
    counts = weights.astype(np.intp)
    if not np.array_equal(counts, weights):
        raise ValueError("The counts of a resample must be whole numbers.")
    return counts


def expit(link: Array) -> Array:
    risk = np.negative(link)
    np.exp(risk, out=risk)
    risk += 1
    return np.divide(1, risk, out=risk)


def logit(risk: Array) -> Array:
    return np.log(risk / (1 - risk))


def cloglog(risk: Array) -> Array:
    return np.log(-np.log1p(-risk))


def inverse_cloglog(link: Array) -> Array:
    return -np.expm1(-np.exp(link))


def softplus(x: Array) -> Array:
    """log(1 + exp(x)), without overflow."""
    tail = np.copysign(x, -1)
    np.log1p(np.exp(tail, out=tail), out=tail)
    tail += np.maximum(x, 0)
    return tail


def multiplied(spare: Array, factor: Array) -> Array:
    """The product of two batches, written over the first if it fits there."""
    return np.multiply(spare, factor, out=spare if len(spare) >= len(factor) else None)


def members(batch: Array, chosen: Array | slice) -> Array:
    """Some members of a batch; a shared one stays shared."""
    return batch if len(batch) == 1 else batch[chosen]


def running_sum(values: Array) -> Array:
    """Cumulative sums along the last axis, from a leading zero. Whole numbers are summed ten times as fast."""
    *batch, length = values.shape
    if values.dtype == float and values.size > _FEW and length > 4 * _STRETCH:
        return _running_sum_in_stretches(values)[..., : length + 1]
    total = np.empty((*batch, length + 1), float if values.dtype == float else np.intp)
    total[..., 0] = 0
    np.cumsum(values, axis=-1, out=total[..., 1:])
    return total


def _running_sum_in_stretches(values: Array) -> Array:
    """NumPy adds one float at a time. A triangular matrix sums short stretches at once, each from the total before."""
    *batch, length = values.shape
    total = np.empty((*batch, (length // _STRETCH + 1) * _STRETCH))
    total[..., 0] = 0
    total[..., 1 : length + 1] = values
    total[..., length + 1 :] = 0
    stretches = total.reshape(-1, _STRETCH)
    stretch_sums = (stretches @ _TRIANGLE[:, -1].copy()).reshape(*batch, -1)
    total[..., _STRETCH::_STRETCH] += np.cumsum(stretch_sums[..., :-1], axis=-1)
    return (stretches @ _TRIANGLE).reshape(total.shape)


def remaining_sum(values: Array) -> Array:
    """Sums from each position to the end of the last axis, then a zero. Small tails keep their precision."""
    return running_sum(values[..., ::-1])[..., ::-1]


def flat_index(index: Array, length: int) -> Array:
    """Positions in each member of a batch [B, length] as positions in the flattened batch."""
    return index if len(index) == 1 else index + np.arange(len(index))[:, None] * length


def pick(values: Array, index: Array) -> Array:
    """values[b, index[b]] for each member b, where either may be shared."""
    if len(values) == 1:
        return values[0].take(index)
    if len(index) == 1:
        return values.take(index[0], axis=1)
    return values.take(flat_index(index, values.shape[1]))


def sums_between(values: Array, edges: Array) -> Array:
    """Sums of values [B, n] between positions [B, k + 1] that rise from 0 to n."""
    starts = flat_index(edges[:, :-1], values.shape[1]).ravel()
    filled = np.flatnonzero(np.diff(edges, axis=1))
    sums = np.zeros(len(starts))
    sums[filled] = np.add.reduceat(values.ravel(), starts[filled])
    return sums.reshape(len(edges), -1)


def sum_by(groups: Array, values: Array, count: int = 0) -> Array:
    """Sums of each row of `values` [k, n] within groups numbered from 0."""
    return np.array([np.bincount(groups, row, count) for row in values])
