"""Expressions as the JSON trees that templates/calculator/script.js evaluates.

A tree is a number, None for no value, or a list of an operation and its arguments. The script knows only numbers: a
date is its seconds since 1970, and a text is its place among its levels. What an expression does with text is worked
out here for every level, by the evaluator that the model itself uses, and handed over as a table.
"""

import math
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeAlias

import numpy as np
import pandas as pd

from reportgen.errors import InputError
from reportgen.formula.arguments import bands_of
from reportgen.formula.dates import is_date, seconds
from reportgen.formula.evaluate import Evaluator
from reportgen.formula.levels import positions
from reportgen.formula.operations import FUNCTIONS
from reportgen.formula.texts import is_text, text_of
from reportgen.formula.tree import Node

Tree: TypeAlias = "float | str | Sequence[Tree] | None"

WHERE = "the calculator"  # in place of a file's name
_DAY = 86_400
_FIRST_YEAR = 1900
_MONTHS = pd.date_range(f"{_FIRST_YEAR}-01-01", periods=300 * 12, freq="MS")  # that month() and quarter() can give
_LARGEST_TABLE = 20_000


class NotCarried(Exception):
    """The script cannot compute a model. The cause is the key of a sentence under `calculator.not_carried`."""

    def __init__(self, cause: str, part: str = "") -> None:
        super().__init__(cause)
        self.cause = cause
        self.part = part


@dataclass(frozen=True)
class Operand:
    """A column, or a part of an expression: a number, a date, or a text with these levels."""

    tree: Tree
    levels: tuple[str, ...] = ()
    is_date: bool = False

    @property
    def specimen(self) -> pd.Series:
        """One row of its kind."""
        if self.levels:
            return pd.Series(pd.Categorical(self.levels[:1], self.levels))
        return pd.Series(_MONTHS[:1] if self.is_date else [1.0])


def constant(number: float) -> Tree:
    if math.isinf(number):
        return ["/", math.copysign(1, number), 0]
    return None if math.isnan(number) else float(number)


def chain(operator: str, operands: Sequence[Tree]) -> Tree:
    """The operands, with this operator between them."""
    return ["chain", [operator] * (len(operands) - 1), *operands] if len(operands) > 1 else operands[0]


def lookup(place: Tree, values: Iterable[float]) -> Tree:
    return ["lookup", place, [float(value) if math.isfinite(value) else None for value in values]]


def among_levels(text: Operand, levels: Sequence[str]) -> Tree:
    """A text's place among other levels; no value where it is none of them."""
    return lookup(text.tree, (place if place >= 0 else math.nan for place in positions(text.levels, levels)))


def _finite(number: float) -> float:
    return min(max(number, -sys.float_info.max), sys.float_info.max)


def _midnight(time: Tree) -> Tree:
    return ["*", ["floor", ["/", time, _DAY]], _DAY]


@dataclass(frozen=True)
class Translator:
    """Follows `Evaluator`, case by case."""

    columns: Mapping[str, Operand]
    evaluator: Callable[[pd.DataFrame], Evaluator]  # of the model, for some invented rows

    @cached_property
    def _probe(self) -> Evaluator:
        """Tells the kind of each part, and the value of those that are constant."""
        return self.evaluator(pd.DataFrame({name: each.specimen for name, each in self.columns.items()}))

    def operand(self, node: Node) -> Operand:
        """Of whichever kind it is."""
        if is_date(node, self._probe):
            return Operand(self._date(node), is_date=True)
        return self.text(node) if self.is_text(node) else Operand(self.number(node))

    def is_text(self, node: Node) -> bool:
        return is_text(node, self._probe)

    def number(self, node: Node) -> Tree:
        node = node.bare
        if not node.columns or node.calls("mean"):
            return constant(self._probe.unchecked(node)[0])
        match node.kind:
            case "column":
                return self._tabulated(node) if self.is_text(node) else self.columns[node.name].tree
            case "call":
                return self._call(node)
            case "comparison" | "membership":
                return self._compared(node)
            case "sum" if any(is_date(part, self._probe) for part in node.children):
                return self._days_between(node)
            case "signed":
                return [node.operators[0], 0, self.number(node.children[0])]
            case "negation":
                return ["!", self._condition(node.children[0])]
            case "either" | "both":
                return ["chain", node.operators, *map(self._condition, node.children)]
            case "sum" | "product" | "power":
                return ["chain", node.operators, *map(self.number, node.children)]
        raise NotCarried("expression", node.label)

    def _condition(self, node: Node) -> Tree:
        if node.bare.kind == "column" and self.is_text(node):
            return self._tabulated(node.bare, Evaluator.condition)
        return self.number(node)

    def _call(self, node: Node) -> Tree:
        first, *others = node.children
        match node.name:
            case "scale":
                return ["/", ["-", self.number(first), self._probe.centres[node.text]], self._probe.spreads[node.text]]
            case "as.numeric" if first.bare.kind == "column" and self.is_text(first):
                return self._tabulated(node)
            case "is.na":
                return ["is.na", self.operand(first).tree]
            case "year":
                return ["floor", ["/", ["months", self._date(first)], 12]]
            case "cut":
                return ["+", self._band(node), 1]
            case "ifelse":
                return ["ifelse", self._condition(first), *map(self.number, others)]
            case name if name in FUNCTIONS:
                return [name, *map(self.number, node.children)]
        raise NotCarried("expression", node.label)

    def _compared(self, node: Node) -> Tree:
        """A comparison, or %in%."""
        varying = [side for side in node.operands if side.columns]
        if all(map(self.is_text, varying)):
            return self._tabulated(node)
        return chain("|", [self._comparison(each) for each in node.comparisons])

    def _comparison(self, node: Node) -> Tree:
        [operator] = node.operators
        if not any(is_date(side, self._probe) for side in node.children):
            return [operator, *map(self._side, node.children)]
        dates = list(map(self._date, node.children))
        is_whole_day = any(side.bare.kind == "text" and ":" not in side.bare.name for side in node.children)
        return [operator, *(map(_midnight, dates) if is_whole_day else dates)]

    def _side(self, node: Node) -> Tree:
        if node.bare.kind != "text":
            return self.number(node) if node.literal is None else _finite(node.literal)
        try:
            return float(node.bare.name)
        except ValueError:  # a column of numbers that has words in rows that were left out
            raise NotCarried("expression", node.label) from None

    def _tabulated(self, node: Node, evaluate: Callable[[Evaluator, Node], np.ndarray] = Evaluator.value) -> Tree:
        """A text column, or an operation on texts and constants alone, for every combination of their levels."""
        axes: dict[str, tuple[Tree, Sequence[object]]] = {}
        if node.kind == "column":
            self._stand_in(node, axes)
        else:
            node = replace(node, children=tuple(self._stand_in(child, axes) for child in node.children))
        if math.prod(len(values) for _, values in axes.values()) > _LARGEST_TABLE:
            raise NotCarried("expression", node.label)
        grid = pd.MultiIndex.from_product([values for _, values in axes.values()], names=list(axes))
        (place, _), *others = axes.values()
        for own, values in others:
            place = ["+", ["*", place, len(values)], own]
        try:
            return lookup(place, evaluate(self.evaluator(grid.to_frame(index=False)), node))
        except InputError:  # the samples' levels, taken together, have no one meaning
            raise NotCarried("expression", node.label) from None

    def _stand_in(self, node: Node, axes: dict[str, tuple[Tree, Sequence[object]]]) -> Node:
        """The node as a column of the grid, whose values it adds to the axes."""
        node = node.bare
        if not node.columns:
            return node
        column = node if node.kind == "column" else Node("column", f"\0{len(axes)}")
        text = self.text(node)
        if node.calls("month", "quarter"):  # unlike other texts, they have an order
            axes[column.name] = self._month(node), _MONTHS
            return replace(node, children=(column,))
        axes[column.name] = text.tree, pd.Categorical(text.levels, text.levels)
        return column

    def text(self, node: Node) -> Operand:
        node = node.bare
        if node.kind == "column":
            return self.columns[node.name]
        if node.kind == "text":
            return Operand(0, (node.name,))
        if node.is_na:
            return Operand(None)
        if node.calls("cut"):
            return Operand(self._band(node), bands_of(node).labels)
        if node.calls("month", "quarter"):
            return self._period(node)
        if node.calls("ifelse"):
            branches = [self.text(each) for each in node.alternatives]
            levels = tuple(dict.fromkeys(level for each in branches for level in each.levels))
            places = [among_levels(each, levels) for each in branches]
            return Operand(["ifelse", self._condition(node.children[0]), *places], levels)
        if node.calls("I", "factor", "relevel") and self.is_text(node.children[0]):
            return self.text(node.children[0])
        raise NotCarried("expression", node.label)

    def _band(self, cut: Node) -> Tree:
        bands = bands_of(cut)
        breaks = list(map(_finite, bands.breaks))
        return ["band", self.number(cut.children[0]), breaks, int(bands.right), int(bands.closed)]

    def _month(self, call: Node) -> Tree:
        """The place of a call's date in `_MONTHS`."""
        return ["-", ["months", self._date(call.children[0])], 12 * _FIRST_YEAR]

    def _period(self, call: Node) -> Operand:
        of_months = replace(call, children=(Node("column", "month"),))
        periods = text_of(of_months, self.evaluator(pd.DataFrame({"month": _MONTHS})))
        return Operand(lookup(self._month(call), periods.codes), tuple(periods.categories))

    def _date(self, node: Node) -> Tree:
        node = node.bare
        if not node.columns:
            return constant(seconds(node, node, self._probe).item())
        if node.kind == "column":
            return self.columns[node.name].tree
        if node.calls("as.Date"):
            return _midnight(self._date(node.children[0]))
        dates = list(map(self._date, node.alternatives))
        if node.calls("ifelse"):
            return ["ifelse", self._condition(node.children[0]), *dates]
        return [node.name, *dates]

    def _days_between(self, total: Node) -> Tree:
        elapsed: Tree = 0
        numbers = []
        for sign, part in zip(("+", *total.operators), total.children, strict=True):
            if is_date(part, self._probe) or part.bare.kind == "text":
                elapsed = [sign, elapsed, self._date(part)]
            else:
                numbers.append((sign, self.number(part)))
        return ["chain", [sign for sign, _ in numbers], ["/", elapsed, _DAY], *(tree for _, tree in numbers)]
