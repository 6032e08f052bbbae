"""Arithmetic on the columns of one sample. NaN marks what is undefined, and passes through every operation."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import reduce

import numpy as np

from reportgen.errors import InputError, listing
from reportgen.formula.columns import Columns
from reportgen.formula.functions import LEARNT
from reportgen.formula.labels import agree, coding_text, is_yes_or_no
from reportgen.formula.levels import TRUTH
from reportgen.formula.parser import quote
from reportgen.formula.tree import Node, columns_of, excerpt

Operation = Callable[..., np.ndarray]


def _comparison(compare: Operation) -> Operation:
    return lambda a, b: np.where(np.isfinite(a) & np.isfinite(b), compare(a, b), np.nan)


def _truth(value: np.ndarray) -> np.ndarray:
    return np.abs(np.sign(value))


_OPERATORS: dict[str, Operation] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "^": np.power,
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
_PREFIXES: dict[str, Operation] = {"+": np.positive, "-": np.negative, "!": lambda x: 1 - _truth(x)}
_FUNCTIONS: dict[str, Operation] = {
    "I": lambda x: x,
    "as.numeric": lambda x: x,
    "log": lambda x, base: np.log(x) / np.log(base),
    "log2": np.log2,
    "log10": np.log10,
    "log1p": np.log1p,
    "sqrt": np.sqrt,
    "exp": np.exp,
    "abs": np.abs,
    "min": lambda *values: reduce(np.minimum, values),
    "max": lambda *values: reduce(np.maximum, values),
    "ifelse": lambda test, yes, no: np.where(np.isnan(test), np.nan, np.where(test != 0, yes, no)),
}


@dataclass(frozen=True)
class Evaluator:
    columns: Columns
    learning: bool = False  # values may be missing, and the two mappings below are being filled
    centres: dict[str, float] = field(default_factory=dict)  # by the text of each mean() and scale()
    spreads: dict[str, float] = field(default_factory=dict)  # by the text of each scale()

    @property
    def where(self) -> str:
        return self.columns.where

    def unchecked(self, node: Node) -> np.ndarray:
        """One number a row, which may be undefined or infinite."""
        with np.errstate(all="ignore"):
            return np.broadcast_to(self._value(node), len(self.columns.frame))

    def numbers(self, node: Node, term: Node | None = None) -> np.ndarray:
        """One finite number a row (NaN for a missing value, while learning). `term` is what a refusal names."""
        values = self.unchecked(node)
        if not np.isfinite(values).all():
            self._refuse_undefined(~np.isfinite(values), node, term)
        return values

    def observed(self, call: Node) -> np.ndarray:
        """The values of a call's first argument, without the missing ones."""
        values = self.numbers(call.children[0], call)
        values = values[np.isfinite(values)]
        if not len(values):
            raise InputError(f"{excerpt(call.text)} has no values in {self.where}: remove the term.")
        return values

    def undefined(self, what: str, nodes: Iterable[Node], rows: np.ndarray) -> InputError:
        columns = columns_of(nodes)
        correct_them = f"correct {listing(columns)} there, or " if columns else ""
        return InputError(
            f"{what} is undefined or infinite in {self.columns.row_numbers(rows)} of {self.where}: "
            f"{correct_them}change the transform."
        )

    def _refuse_undefined(self, undefined: np.ndarray, node: Node, term: Node | None) -> None:
        if self.learning:
            undefined &= self.columns.frame[list(node.columns)].notna().all(axis=1).to_numpy()
        if undefined.any():
            cause = self._cause(node, int(undefined.argmax()))
            inside = f" in {excerpt(term.text)}" if term and term != cause else ""
            raise self.undefined(excerpt(cause.text) + inside, [cause], undefined)

    def _cause(self, node: Node, row: int) -> Node:
        """The innermost part that is undefined in this row."""
        parts = node.children
        if node.calls("ifelse") and np.isfinite(test := self._condition(parts[0]).take(row, mode="clip")):
            parts = (parts[1] if test else parts[2],)
        for part in parts:
            is_text = part.bare.kind == "text" or self._text_column(part)
            if not is_text and not np.isfinite(self.unchecked(part)[row]):
                return self._cause(part, row)
        return node

    def _text_column(self, node: Node) -> str | None:
        """The column's name, if the node is just a column of levels."""
        column = node.bare
        return column.name if column.kind == "column" and self.columns.is_text(column.name) else None

    def _value(self, node: Node) -> np.ndarray:
        match node.kind:
            case "number":
                return np.array(node.number)
            case "column":
                return self.columns.as_number(node.name)
            case "call":
                return self._call(node)
            case "comparison":
                return self._compared(node)
            case "signed":
                return _PREFIXES[node.operators[0]](self._value(node.children[0]))
            case "negation":
                return _PREFIXES["!"](self._condition(node.children[0]))
            case "either" | "both":
                return _chained(node.operators, map(self._condition, node.children))
        return _chained(node.operators, map(self._value, node.children))

    def _condition(self, node: Node) -> np.ndarray:
        """A value that is taken as true or false. Yes is then true, whatever its code."""
        column = self._text_column(node)
        if column and self.columns.is_yes_or_no(column):
            return self.columns.as_truth(column)
        with np.errstate(all="ignore"):
            return self._value(node)

    def _call(self, node: Node) -> np.ndarray:
        first, *others = node.children
        if node.calls(*LEARNT):
            return self._centred(node)
        if node.calls("as.numeric") and (column := self._text_column(first)):
            return self.columns.as_codes(column)
        if node.calls("ifelse"):
            return _FUNCTIONS["ifelse"](self._condition(first), *map(self._value, others))
        return _FUNCTIONS[node.name](*map(self._value, node.children))

    def _compared(self, node: Node) -> np.ndarray:
        if compared := node.text_comparison:
            return self._compared_with_text(node, *compared)
        if compared_number := node.number_comparison:
            return self._compared_with_number(node, *compared_number)
        if any(side.is_truth for side in node.children):
            return _chained(node.operators, map(self._condition, node.children))
        codes = self.columns.codes
        labelled = [name for name in map(self._text_column, node.children) if name and name in codes]
        if len(labelled) == 2 and agree(codes[labelled[0]], codes[labelled[1]]):
            return _chained(node.operators, map(self.columns.as_codes, labelled))
        return _chained(node.operators, map(self._value, node.children))

    def _compared_with_text(self, node: Node, column: str, string: str) -> np.ndarray:
        if self.columns.is_text(column) and node.operators == ("==",):
            return self.columns.has_level(column, string)
        if self.columns.is_text(column) and node.operators == ("!=",):
            return 1 - self.columns.has_level(column, string)
        code = self.columns.code_of(column, string)
        return _against(node, self.columns.as_codes(column), code)

    def _compared_with_number(self, node: Node, column: str, number: float) -> np.ndarray:
        codes = self.columns.as_codes(column)
        if self.columns.is_text(column):
            self._refuse_other_coding(node, column, number)
        return _against(node, codes, number)

    def _refuse_other_coding(self, node: Node, column: str, number: float) -> None:
        """A comparison that cannot tell yes from no, or that looks for 0 among 1 and 2, was meant for other codes."""
        codes = self.columns.codes.get(column, TRUTH)
        looks_for_zero = number == 0 and set(codes.values()) == {1, 2}
        if len(codes) != 2 or not (is_yes_or_no(codes) or looks_for_zero):
            return
        first, second = _against(node, np.array(list(codes.values())), number)
        if first == second:
            example = max(codes, key=codes.__getitem__)
            raise InputError(
                f"{self.columns.subject(column)} counts as {coding_text(codes)}, and {excerpt(node.text)} is the same "
                f"for both: name the level that is meant, as in ({quote(column)} == {example!r})."
            )

    def _centred(self, node: Node) -> np.ndarray:
        if self.learning and node.text not in self.centres:
            self._learn(node)
        if node.name == "mean":
            return np.array(self.centres[node.text])
        return (self._value(node.children[0]) - self.centres[node.text]) / self.spreads[node.text]

    def _learn(self, node: Node) -> None:
        values = self.observed(node)
        if node.name == "mean":
            self.centres[node.text] = float(values.mean())
            return
        _, center, scale = node.children
        centre = values.mean() if center.name == "TRUE" else center.literal or 0.0
        deviation = np.sqrt(np.square(values - centre).sum() / (len(values) - 1))
        spread = {"TRUE": deviation, "FALSE": 1.0}.get(scale.name, scale.literal or 0.0)
        if not 0 < spread < np.inf or (scale.name == "TRUE" and values.min() == values.max()):
            raise InputError(f"{excerpt(node.text)} has no spread to divide by in {self.where}: remove the term.")
        self.centres[node.text] = float(centre)
        self.spreads[node.text] = float(spread)


def _chained(operators: Sequence[str], operands: Iterable[np.ndarray]) -> np.ndarray:
    """From left to right. Each operand is computed only when its turn comes, so a long sum takes little memory."""
    remaining = iter(operands)
    result = next(remaining)
    for operator, operand in zip(operators, remaining, strict=True):
        result = _OPERATORS[operator](result, operand)
    return result


def _against(comparison: Node, values: np.ndarray, number: float) -> np.ndarray:
    """A comparison of a column with a constant, given the values of both."""
    compare = _OPERATORS[comparison.operators[0]]
    column_comes_first = comparison.children[0].bare.kind == "column"
    return compare(values, number) if column_comes_first else compare(number, values)
