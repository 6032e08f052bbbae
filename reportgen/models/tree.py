"""A decision tree, pruned by cross-validation.

It is grown by least squares (for 0/1 that is the Gini index), and cut back by cost and complexity to the size with the
least squared error in an inner cross-validation. scikit-learn only chooses how the rows are divided. Thresholds and
leaf values are computed here, from the rows, so that they are the same with every release of it.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
from pydantic import JsonValue

from reportgen.cached import cached
from reportgen.data.predictions import Link, Predictions
from reportgen.data.sample import Sample
from reportgen.formula.design import Design
from reportgen.formula.factors import Factor
from reportgen.kernels.arrays import Array, members
from reportgen.kernels.draws import Seed
from reportgen.kernels.penalised import INNER_FOLDS
from reportgen.kernels.pruning import COMPLEXITIES, LEAF, best_complexity, branch_ends, grow
from reportgen.models.base import Refits, Trained
from reportgen.prose.formatting import number
from reportgen.results.effects import TreeNode

if TYPE_CHECKING:
    from sklearn.tree._tree import Tree as Grown


@dataclass(frozen=True)
class TreeRule:
    """Nodes, each before its children. A row goes left if its value is at or below the threshold."""

    link: Link
    column: Array  # LEAF for a leaf
    threshold: Array
    children: Array  # [nodes, 2]
    value: Array

    def leaves(self, matrix: Array) -> Array:
        """The leaf of each row of the model columns [p, n]."""
        node = np.zeros(matrix.shape[1], np.intp)
        rows = np.arange(matrix.shape[1])
        while len(rows := rows[self.column[node[rows]] != LEAF]):
            at = node[rows]
            goes_right = matrix[self.column[at], rows] > self.threshold[at]
            node[rows] = self.children[at, goes_right.astype(np.intp)]
        return node

    def apply(self, matrix: Array) -> Predictions:
        return self.link.from_value(self.value[self.leaves(matrix[0])][None])

    def facts(self, example: Array) -> dict[str, float | None]:
        return {}

    def to_dict(self, names: Sequence[str]) -> dict[str, JsonValue]:
        return {"kind": "tree", "nodes": [self._stored_node(node, names) for node in range(len(self.column))]}

    def _stored_node(self, node: int, names: Sequence[str]) -> JsonValue:
        if self.column[node] == LEAF:
            return {"value": float(self.value[node])}
        return {
            "column": names[self.column[node]],
            "threshold": float(self.threshold[node]),
            "children": self.children[node].tolist(),
        }


def _midpoint(below: float, above: float) -> float:
    middle = below / 2 + above / 2
    return middle if middle < above else below


@dataclass(frozen=True)
class _TrainingRows:
    columns: Array  # [p, n]
    target: Array
    weights: Array
    x: Array  # the same as [n, p], as scikit-learn takes them


def _pruned_rule(link: Link, tree: "Grown", ends: Array, training: _TrainingRows) -> TreeRule:
    """The nodes down to the ends of the branches, numbered level by level."""
    size = tree.node_count
    rule = TreeRule(link, np.full(size, LEAF), np.zeros(size), np.zeros((size, 2), int), np.zeros(size))
    weights = training.weights
    overall_mean = np.average(training.target, weights=weights)
    margin = 0.5 / len(training.target) ** 2
    reached = [(0, np.arange(len(training.target)))]  # each node of `tree` with its rows; grows as it is read
    for place, (node, rows) in enumerate(reached):
        if ends[node]:
            # Each leaf counts one more subject at the overall mean, so that no risk is exactly 0 or 1.
            own_sum = np.average(training.target[rows], weights=weights[rows]) * len(rows)
            mean = (own_sum + overall_mean) / (len(rows) + 1)
            rule.value[place] = np.clip(mean, link.limits[0] + margin, link.limits[1] - margin)
            continue
        column = tree.feature[node]
        goes_left = training.x[rows, column] <= tree.threshold[node]
        values = training.columns[column, rows]
        rule.column[place] = column
        rule.threshold[place] = _midpoint(values[goes_left].max(), values[~goes_left].min())
        rule.children[place] = len(reached), len(reached) + 1
        reached.append((tree.children_left[node], rows[goes_left]))
        reached.append((tree.children_right[node], rows[~goes_left]))
    kept = slice(len(reached))
    return TreeRule(link, rule.column[kept], rule.threshold[kept], rule.children[kept], rule.value[kept])


@dataclass
class Tree:
    link: Link
    sample: Sample
    design: Design
    matrix: Array  # [1, p, n]

    holds_interpreter = False

    @cached
    def _centre(self) -> Array:
        return self.matrix[0].mean(axis=1)

    @cached
    def _spread(self) -> Array:
        spread = self.matrix[0].std(axis=1)
        return np.where(spread > 0, spread, 1)

    def _fit(self, matrix: Array, counts: Array, seed: Seed) -> tuple[TreeRule, float]:
        """The pruned tree, and its complexity."""
        rows = np.flatnonzero(counts)
        columns = matrix if len(rows) == len(counts) else matrix[:, rows]
        target = self.sample.response.target(counts)[rows]
        # scikit-learn works in single precision, and takes values within 1e-7 as equal.
        x = ((columns.T - self._centre) / self._spread).astype(np.float32)
        y = (target - target.mean()) / (target.std() or 1)
        weights = self.sample.response.weights()[0, rows]
        best = best_complexity(x, y, weights, self.sample.units.folds(seed, INNER_FOLDS)[rows])
        tree = grow(x, y, weights)
        rule = _pruned_rule(self.link, tree, branch_ends(tree)[:, best], _TrainingRows(columns, target, weights, x))
        return rule, float(COMPLEXITIES[best])

    def retrain(self, matrix: Array, counts: Array, seeds: Sequence[Seed]) -> Refits:
        values = np.full(counts.shape, np.nan)
        for member, seed in enumerate(seeds):
            if not counts[member].any():  # one fold holds every row
                continue
            own = members(matrix, np.array([member]))
            rule, _ = self._fit(own[0], counts[member], seed)
            values[member] = rule.apply(own).value[0]
        return Refits(self.link.from_value(values), np.zeros(len(seeds), bool))

    def train(self, seed: Seed) -> Trained:
        rule, complexity = self._fit(self.matrix[0], np.ones(len(self.sample)), seed)
        sizes = np.bincount(rule.leaves(self.matrix[0]), minlength=len(rule.value))
        leaves = tuple(
            (" and ".join(path) or "all", int(sizes[node]), float(rule.value[node]))
            for node, path in self._paths(rule, 0, {})
        )
        return Trained(rule, {"penalty": complexity, "rules": leaves})

    def nodes(self, model: str, rule: TreeRule) -> list[TreeNode]:
        sizes = np.bincount(rule.leaves(self.matrix[0]), minlength=len(rule.value))
        levels = self._levels()
        nodes = []
        for node in reversed(range(len(sizes))):
            column = int(rule.column[node])
            if column == LEAF:
                nodes.append(TreeNode(model=model, node=node, rows=sizes[node], prediction=rule.value[node]))
                continue
            left, right = rule.children[node]
            sizes[node] = sizes[left] + sizes[right]
            term, level = levels.get(column, (self.design.names[column], None))
            threshold = round(rule.threshold[node], self._decimals(column)) if level is None else None
            split = TreeNode(model=model, node=node, rows=sizes[node], left=left, right=right)
            nodes.append(replace(split, term=term, level=level, threshold=threshold))
        return nodes[::-1]

    def _levels(self) -> dict[int, tuple[str, str]]:
        """The factor and the level of each model column that is one level's indicator."""
        found = {}
        for term in self.design.terms:
            (variable, _), *others = term.coding
            if isinstance(variable, Factor) and not others:
                for place, level in zip(term.columns, variable.levels[1:], strict=True):
                    found[place] = variable.column or term.label, level
        return found

    def _decimals(self, column: int) -> int:
        """To which a threshold is printed."""
        return max(0, 3 - int(np.floor(np.log10(self._spread[column]))))

    def _paths(self, rule: TreeRule, node: int, path: dict[tuple[int, int], str]) -> Iterator[tuple[int, list[str]]]:
        """Each leaf with its conditions. A later one on the same side of a column takes the place of the earlier."""
        column = rule.column[node]
        if column == LEAF:
            yield node, list(path.values())
            return
        for side, condition in enumerate(self._conditions(column, rule.threshold[node])):
            yield from self._paths(rule, rule.children[node, side], path | {(column, side): condition})

    def _conditions(self, column: int, threshold: float) -> tuple[str, str]:
        """What holds on the left of a split, and on the right, as the stored `rules` spell it."""
        name = self.design.names[column]
        factor, _, level = name.removesuffix("]").partition("[")
        if level in self.design.levels.get(factor, ()):
            return f"{factor} is not {level}", f"{factor} is {level}"
        limit = number(threshold, self._decimals(column))
        if "." in limit and "e" not in limit:
            limit = limit.rstrip("0").rstrip(".")
        return f"{name} ≤ {limit}", f"{name} > {limit}"
