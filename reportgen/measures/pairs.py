"""The share of pairs of rows that predictions put in the right order."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.kernels.arrays import Array
from reportgen.kernels.concordance import Concordance
from reportgen.kernels.products import dots
from reportgen.kernels.statistic import Statistic


@dataclass(frozen=True)
class Pairing:
    """Pairs of rows at different levels. Each weighs `upper` at its higher row times a weight of its lower row."""

    concordance: Concordance
    upper: Array
    lowers: dict[str, Array]  # by measure

    def among(self, rows: Array) -> "Pairing":
        lowers = {name: each[:, rows] for name, each in self.lowers.items()}
        return Pairing(self.concordance.among(rows), self.upper[:, rows], lowers)


def shares(pairings: Sequence[Pairing]) -> dict[str, Statistic]:
    ordered: dict[str, Array | float] = defaultdict(float)
    pairs = ordered.copy()
    for each in pairings:
        above = each.concordance.levels.weight_above(each.upper)
        totals = each.concordance.totals(each.upper, list(each.lowers.values()))
        for (name, lower), total in zip(each.lowers.items(), totals, strict=True):
            ordered[name] += total
            pairs[name] += dots(lower, above)
    return {name: Statistic(np.divide(ordered[name], pairs[name])) for name in ordered}


def shares_with_influence(pairings: Sequence[Pairing], folds: Array | None) -> dict[str, Statistic]:
    """For a batch of one; with `folds`, of the pairs that share a fold."""
    count = pairings[0].upper.shape[1]
    by_row: dict[str, Array] = defaultdict(lambda: np.zeros((2, count)))
    for rows, pairing in _within_folds(pairings, folds):
        parts = pairing.concordance.by_row(pairing.upper, list(pairing.lowers.values()))
        for name, part in zip(pairing.lowers, parts, strict=True):
            by_row[name][:, rows] += part
    return {name: _ratio(*parts) for name, parts in by_row.items()}


def _within_folds(pairings: Sequence[Pairing], folds: Array | None) -> Iterator[tuple[Array | slice, Pairing]]:
    if folds is None:
        yield from ((slice(None), each) for each in pairings)
        return
    order = np.argsort(folds, kind="stable")
    for rows in np.split(order, np.flatnonzero(np.diff(folds[order])) + 1):
        yield from ((rows, each.among(rows)) for each in pairings)


def _ratio(ordered: Array, pairs: Array) -> Statistic:
    """Each pair is counted at both its rows."""
    share = ordered.sum(keepdims=True) / pairs.sum()
    return Statistic(share, 2 * (ordered - share * pairs) / pairs.sum())
