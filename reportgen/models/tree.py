"""A decision tree, pruned by cross-validation.

It is grown by least squares (for 0/1 that is the Gini index), and cut back by cost and complexity to the size with the
least squared error in an inner cross-validation.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from reportgen.cached import cached
from reportgen.data.sample import Link, Predictions, Sample
from reportgen.formula.design import Design
from reportgen.kernels.arrays import Array, members
from reportgen.kernels.draws import Seed
from reportgen.kernels.penalised import INNER_FOLDS
from reportgen.models.base import Refits, Trained
from reportgen.prose.formatting import number

SMALLEST_LEAF, DEEPEST = 7, 8
LEAF = -1
_COMPLEXITIES = np.geomspace(1, 1e-4, 41)  # the price of a leaf, as a share of the root's squared error


@dataclass(frozen=True)
class TreeRule:
    """Nodes, each before its children. A row goes left if its value is at or below the threshold."""

    link: Link
    column: Array  # LEAF for a leaf
    threshold: Array
    children: Array  # [nodes, 2]
    value: Array

    def leaves(self, matrix: Array) -> Array:
        node, rows = np.zeros(matrix.shape[1], np.intp), np.arange(matrix.shape[1])
        while len(rows := rows[self.column[node[rows]] != LEAF]):
            at = node[rows]
            node[rows] = self.children[at, (matrix[self.column[at], rows] > self.threshold[at]).astype(np.intp)]
        return node

    def apply(self, matrix: Array) -> Predictions:
        return self.link.from_value(self.value[self.leaves(matrix[0])][None])

    def facts(self, example: Array) -> dict[str, Any]:
        return {}

    def to_dict(self, names: Sequence[str]) -> dict[str, Any]:
        parts = (self.column.tolist(), self.threshold.tolist(), self.children.tolist(), self.value.tolist())
        nodes = [
            {"value": value}
            if column == LEAF
            else {"column": names[column], "threshold": threshold, "children": children}
            for column, threshold, children, value in zip(*parts, strict=True)
        ]
        return {"kind": "tree", "nodes": nodes}


def _prune(tree: Any, held_out_error: Array) -> tuple[Array, Array]:
    """At each complexity: which nodes end a branch [nodes, complexities], and the tree's held-out error."""
    own = tree.impurity * tree.weighted_n_node_samples
    cost = own[:, None] + _COMPLEXITIES * own[0]
    error, ends = np.repeat(held_out_error[:, None], len(_COMPLEXITIES), axis=1), np.ones(cost.shape, bool)
    lefts, rights = tree.children_left, tree.children_right
    for node in np.flatnonzero(lefts != LEAF)[::-1]:
        split = cost[lefts[node]] + cost[rights[node]]
        ends[node] = cost[node] <= split
        cost[node] = np.minimum(cost[node], split)
        error[node] = np.where(ends[node], error[node], error[lefts[node]] + error[rights[node]])
    return ends, error[0]


@dataclass
class Tree:
    link: Link
    sample: Sample
    design: Design
    matrix: Array

    flexible = True
    holds_interpreter = False

    @cached
    def _scale(self) -> tuple[Array, Array]:
        """scikit-learn works in single precision and takes values within 1e-7 as equal."""
        spread = self.matrix[0].std(axis=1)
        return self.matrix[0].mean(axis=1), np.where(spread > 0, spread, 1)

    def _grow(self, matrix: Array, weights: Array, seed: Seed) -> tuple[TreeRule, float]:
        from sklearn.tree import DecisionTreeRegressor

        rows, (centre, spread) = np.flatnonzero(weights), self._scale
        target = self.sample.response.target(weights)[rows]
        x, y = (
            ((matrix[:, rows].T - centre) / spread).astype(np.float32),
            (target - target.mean()) / (target.std() or 1),
        )

        def grown(chosen: Array) -> Any:
            grower = DecisionTreeRegressor(max_depth=DEEPEST, min_samples_leaf=SMALLEST_LEAF, random_state=0)
            return grower.fit(x[chosen], y[chosen], check_input=False).tree_

        folds, errors = self.sample.units.folds(seed, INNER_FOLDS)[rows], np.zeros(len(_COMPLEXITIES))
        for held_out in (folds == fold for fold in range(INNER_FOLDS)):
            if held_out.any() and not held_out.all():
                tree = grown(~held_out)
                passing, means = tree.decision_path(np.ascontiguousarray(x[held_out])).T, tree.value[:, 0, 0]
                errors += _prune(
                    tree, means * (means * (passing @ np.ones(held_out.sum())) - 2 * (passing @ y[held_out]))
                )[1]
        best, tree = int(np.argmin(errors.round(9))), grown(np.ones(len(rows), bool))
        return self._rule(tree, _prune(tree, np.zeros(tree.node_count))[0][:, best], target), _COMPLEXITIES[best]

    def _rule(self, tree: Any, ends: Array, target: Array) -> TreeRule:
        kept, children = [0], np.stack([tree.children_left, tree.children_right], axis=1)
        for node in kept:
            kept += [] if ends[node] else children[node].tolist()
        place = np.zeros(tree.node_count, int)
        place[kept] = np.arange(len(kept))
        column, (centre, spread) = np.where(ends, LEAF, tree.feature)[kept], self._scale
        # Each leaf counts one more subject at the overall mean, so that no risk is exactly 0 or 1.
        size, margin = tree.n_node_samples[kept], 0.5 / len(target) ** 2
        value = target.mean() + target.std() * tree.value[kept, 0, 0] * size / (size + 1)
        value = np.clip(value, self.link.limits[0] + margin, self.link.limits[1] - margin)
        return TreeRule(
            self.link, column, tree.threshold[kept] * spread[column] + centre[column], place[children[kept]], value
        )

    def retrain(self, matrix: Array, weights: Array, seeds: Sequence[Seed]) -> Refits:
        values = []
        for member, seed in enumerate(seeds):
            own = members(matrix, np.array([member]))
            values.append(self._grow(own[0], weights[member], seed)[0].apply(own).value[0])
        return Refits(self.link.from_value(np.array(values)), np.zeros(len(seeds), bool))

    def train(self, seed: Seed) -> Trained:
        rule, complexity = self._grow(self.matrix[0], np.ones(len(self.sample)), seed)
        sizes = np.bincount(rule.leaves(self.matrix[0]), minlength=len(rule.value))
        leaves = tuple(
            (" and ".join(path) or "all", int(sizes[node]), float(rule.value[node]))
            for node, path in self._paths(rule, 0, {})
        )
        return Trained(rule, {"penalty": complexity, "rules": leaves})

    def _paths(self, rule: TreeRule, node: int, path: dict[tuple[int, int], str]) -> Iterator[tuple[int, list[str]]]:
        """A later condition on the same side of a column takes the place of the earlier."""
        if rule.column[node] == LEAF:
            yield node, list(path.values())
            return
        for side, condition in enumerate(self._conditions(rule.column[node], rule.threshold[node])):
            yield from self._paths(rule, rule.children[node, side], path | {(rule.column[node], side): condition})

    def _conditions(self, column: int, threshold: float) -> tuple[str, str]:
        name = self.design.names[column]
        factor, _, level = name.removesuffix("]").partition("[")
        if level in self.design.levels.get(factor, ()):
            return f"{factor} is not {level}", f"{factor} is {level}"
        limit = number(threshold, max(0, 3 - int(np.floor(np.log10(self._scale[1][column])))))
        limit = limit.rstrip("0").rstrip(".") if "." in limit and "e" not in limit else limit
        return f"{name} ≤ {limit}", f"{name} > {limit}"
