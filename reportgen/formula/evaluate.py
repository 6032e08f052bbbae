"""Arithmetic on the columns of one sample. NaN marks what is undefined, and passes through every operation."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from reportgen.errors import InputError, listing
from reportgen.formula import dates, texts
from reportgen.formula.columns import Columns
from reportgen.formula.functions import LEARNT
from reportgen.formula.labels import agree, coding_text, is_yes_or_no
from reportgen.formula.levels import TRUTH
from reportgen.formula.operations import FUNCTIONS, OPERATORS, PREFIXES, among
from reportgen.formula.parser import quote
from reportgen.formula.tree import Node, columns_of, excerpt

_LARGEST = float(np.finfo(float).max)
_CHANGE_IT = "change the transform"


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
            return np.broadcast_to(self.value(node), len(self.columns.frame))

    def numbers(self, node: Node, term: Node | None = None) -> np.ndarray:
        """One finite number a row (NaN for a missing value, while learning). `term` is what a refusal names."""
        values = self.unchecked(node)
        if not np.isfinite(values).all():
            self.refuse_undefined(~np.isfinite(values), node, term)
        return values

    def observed(self, call: Node) -> np.ndarray:
        """The values of a call's first argument, without the missing ones."""
        values = self.numbers(call.children[0], call)
        values = values[np.isfinite(values)]
        if not len(values):
            raise InputError(f"{excerpt(call.text)} has no values in {self.where}: remove the term.")
        return values

    def undefined(self, what: str, nodes: Iterable[Node], rows: np.ndarray, way_out: str = _CHANGE_IT) -> InputError:
        columns = columns_of(nodes)
        correct_them = f"correct {listing(columns)} there, or " if columns else ""
        return InputError(
            f"{what} is undefined or infinite in {self.columns.row_numbers(rows)} of {self.where}: "
            f"{correct_them}{way_out}."
        )

    def undefined_part(self, node: Node, term: Node | None, rows: np.ndarray, way_out: str = _CHANGE_IT) -> InputError:
        """The refusal of these rows, which names the innermost part that is undefined in the first."""
        with np.errstate(all="ignore"):
            cause = self._cause(node, int(rows.argmax()))
        if cause.calls("cut"):
            return InputError(
                f"{listing(cause.columns)} lies outside the breaks of {excerpt(cause.text)} in "
                f"{self.columns.row_numbers(rows)} of {self.where}: widen them, as far as -Inf and Inf, or add "
                "include.lowest = TRUE for a value on the outermost break."
            )
        inside = f" in {excerpt(term.text)}" if term and term != cause else ""
        return self.undefined(excerpt(cause.text) + inside, [cause], rows, way_out)

    def refuse_undefined(self, valueless: np.ndarray, node: Node, term: Node | None) -> None:
        """Refuse the rows that have no value; while learning, not those where it is only missing."""
        if self.learning and valueless.any():
            with np.errstate(all="ignore"):
                valueless = valueless & ~self.missing(node)
        if valueless.any():
            raise self.undefined_part(node, term, valueless)

    def missing(self, node: Node) -> np.ndarray:
        """The rows where a missing value takes a part's value away."""
        if node.kind == "column":
            return self.columns.is_missing(node.name)
        if node.calls("ifelse"):
            test, yes, no = node.children
            holds = self.condition(test)
            chosen = np.where(holds != 0, self.missing(yes), self.missing(no))
            return np.where(np.isnan(holds), self.missing(test), chosen)
        rows = np.array(node.is_na)
        if not node.calls("is.na", "mean"):
            for part in node.operands:
                rows = rows | self.missing(part)
        if node.kind in ("either", "both") and rows.any():
            return rows & np.isnan(self.value(node))
        return rows

    def _is_na(self, node: Node) -> np.ndarray:
        if node.bare.kind == "column":
            return self.columns.is_missing(node.bare.name)
        if dates.is_date(node, self):
            return np.isnan(dates.seconds(node, node, self))
        if texts.is_text(node, self):
            return texts.text_of(node, self).isna()
        return np.isnan(self.value(node))

    def _lacks_value(self, node: Node) -> np.ndarray:
        if dates.is_date(node, self) or texts.is_text(node, self):
            return self._is_na(node)
        return ~np.isfinite(self.value(node))

    def _cause(self, node: Node, row: int) -> Node:
        """The innermost part that is undefined in this row."""
        parts = node.operands
        if node.calls("ifelse") and np.isfinite(test := self.condition(parts[0]).take(row, mode="clip")):
            parts = (parts[1] if test else parts[2],)
        for part in parts:
            if (self._lacks_value(part) & ~self.missing(part)).take(row, mode="clip"):
                return self._cause(part, row)
        return node

    def _text_column(self, node: Node) -> str | None:
        """The column's name, if the node is just a column of levels."""
        column = node.bare
        return column.name if column.kind == "column" and self.columns.is_text(column.name) else None

    def value(self, node: Node) -> np.ndarray:
        match node.kind:
            case "number":
                return np.array(node.number)
            case "column":
                return self.columns.as_number(node.name)
            case "call":
                return self._call(node)
            case "comparison":
                return self._compared(node)
            case "membership":
                return self._among(node)
            case "text":
                raise self._not_a_number(node)
            case "sum" if any(dates.is_date(part, self) for part in node.children):
                return dates.days_between(node, self)
            case "signed":
                return PREFIXES[node.operators[0]](self.value(node.children[0]))
            case "negation":
                return PREFIXES["!"](self.condition(node.children[0]))
            case "either" | "both":
                return _chained(node.operators, map(self.condition, node.children))
        return _chained(node.operators, map(self.value, node.children))

    def condition(self, node: Node) -> np.ndarray:
        """A value that is taken as true or false. Yes is then true, whatever its code."""
        column = self._text_column(node)
        if column and self.columns.is_yes_or_no(column):
            return self.columns.as_truth(column)
        with np.errstate(all="ignore"):
            return self.value(node)

    def _call(self, node: Node) -> np.ndarray:
        first, *others = node.children
        if node.calls(*LEARNT):
            return self._centred(node)
        if node.calls("as.numeric") and (column := self._text_column(first)):
            return self.columns.as_codes(column)
        if node.calls("is.na"):
            return self._is_na(first).astype(float)
        if node.calls("year"):
            return dates.years(node, self)
        if node.calls("cut") and not node.gives_text:
            places = texts.band_places(node, self)
            return np.where(places < 0, np.nan, places + 1)
        if node.name not in FUNCTIONS:
            raise self._not_a_number(node)
        if node.calls("ifelse"):
            return FUNCTIONS["ifelse"](self.condition(first), *map(self.value, others))
        return FUNCTIONS[node.name](*map(self.value, node.children))

    def _not_a_number(self, node: Node) -> InputError:
        return InputError(
            f"{excerpt(node.text)} is used as a number in {self.where}, but is a text or a date: compare it with "
            "another, and give both sides of ifelse() the same kind of value."
        )

    def _among(self, node: Node) -> np.ndarray:
        value, listed = node.children
        if dates.is_date(value, self):
            return dates.among_dates(node, self)
        strings = [each.name for each in listed.listed if each.kind == "text"]
        numbers = [each.literal or 0.0 for each in listed.listed if each.kind != "text"]
        if value.bare.kind != "column":
            is_text = strings or value.gives_text
            return texts.among_texts(node, self) if is_text else among(self.value(value), numbers)
        column = value.bare.name
        if not self.columns.is_text(column):
            numbers += [self.columns.code_of(column, string) for string in strings]
            return among(self.value(value), numbers)
        holds = self.columns.has_level(column, *strings)
        for comparison in node.comparisons:
            if not comparison.text_comparison:
                holds = np.maximum(holds, self._compared(comparison))
        return holds

    def _compares_texts(self, node: Node) -> bool:
        """Two columns of yes and no, or with codes, are compared as numbers."""
        if any(side.gives_text for side in node.children):
            return not node.text_comparison
        if not all(texts.is_text(side, self) for side in node.children):
            return False
        columns = [name for name in map(self._text_column, node.children) if name]
        return not all(self.columns.is_labelled(name) or self.columns.is_yes_or_no(name) for name in columns)

    def _compared(self, node: Node) -> np.ndarray:
        if any(dates.is_date(side, self) for side in node.children):
            return dates.compared_dates(node.operators[0], node.children, node, self)
        if self._compares_texts(node):
            return texts.compared_texts(node, self)
        if compared := node.text_comparison:
            return self._compared_with_text(node, *compared)
        if compared_number := node.number_comparison:
            return self._compared_with_number(node, *compared_number)
        if any(side.is_truth for side in node.children):
            return _chained(node.operators, map(self.condition, node.children))
        codes = self.columns.codes
        labelled = [name for name in map(self._text_column, node.children) if name and name in codes]
        if len(labelled) == 2 and agree(codes[labelled[0]], codes[labelled[1]]):
            return _chained(node.operators, map(self.columns.as_codes, labelled))
        sides = (self.value(each) if each.literal is None else _comparable(each.literal) for each in node.children)
        return OPERATORS[node.operators[0]](*sides)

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
        return (self.value(node.children[0]) - self.centres[node.text]) / self.spreads[node.text]

    def _learn(self, node: Node) -> None:
        values = self.observed(node)
        if node.name == "mean":
            self.centres[node.text] = float(values.mean())
            return
        _, centring, scale = node.children
        centre = values.mean() if centring.name == "TRUE" else centring.literal or 0.0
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
        result = OPERATORS[operator](result, operand)
    return result


def _comparable(literal: float) -> float:
    """Inf that is written out is not undefined."""
    return min(max(literal, -_LARGEST), _LARGEST)


def _against(comparison: Node, values: np.ndarray, number: float) -> np.ndarray:
    """A comparison of a column with a constant, given the values of both."""
    compare = OPERATORS[comparison.operators[0]]
    column_comes_first = comparison.children[0].bare.kind == "column"
    number = _comparable(number)
    return compare(values, number) if column_comes_first else compare(number, values)
