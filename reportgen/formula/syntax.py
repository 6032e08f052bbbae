"""Formulas and equations, checked as far as is possible without data. Loads no numerical library."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from reportgen.errors import InputError, setting
from reportgen.formula.functions import LEARNT, check_arithmetic
from reportgen.formula.parser import parse, quote
from reportgen.formula.terms import expand
from reportgen.formula.tree import Node, columns_of, compared_strings, excerpt, factor_column

__all__ = ["Expression", "Formula", "parse_equation", "parse_formula", "quote", "split_formula"]

_NAME = r"`(?:\\.|[^`\\])+`|[^`~(),=\s]+"
_SURVIVAL = rf"Surv\s*\(\s*(?:time\s*=\s*)?(?P<time>{_NAME})\s*,\s*(?:event\s*=\s*)?(?P<status>{_NAME})\s*\)"
_TWO_SIDED = re.compile(rf"\s*(?:{_SURVIVAL}|(?P<outcome>{_NAME}))\s*~(?P<predictors>.*)", re.DOTALL)


@dataclass(frozen=True)
class Expression:
    root: Node

    @property
    def columns(self) -> tuple[str, ...]:
        return self.root.columns

    @property
    def factor_columns(self) -> tuple[str, ...]:
        return tuple(compared_strings([self.root]))

    @property
    def numeric_columns(self) -> tuple[str, ...]:
        """Those that it uses in some other way than to ask for a level by name."""
        uses = Counter(node.name for node in self.root.walk() if node.kind == "column")
        by_name = (node for node in self.root.walk() if node.text_comparison and node.operators[0] in ("==", "!="))
        return tuple(uses - Counter(column for node in by_name for column in node.columns))


@dataclass(frozen=True)
class Formula:
    root: Node
    terms: tuple[tuple[Node, ...], ...]  # incomplete while `has_dot`
    has_dot: bool

    @property
    def variables(self) -> tuple[Node, ...]:
        return tuple(dict.fromkeys(variable for term in self.terms for variable in term))

    @property
    def columns(self) -> tuple[str, ...]:
        """The columns in use; until `.` is expanded, those named beside it."""
        used = dict.fromkeys(columns_of(self.variables))
        return tuple(dict.fromkeys(column for column in self.root.columns if column in used) | used)

    @property
    def removed(self) -> tuple[str, ...]:
        """The columns that are named only to take them out of `.`."""
        used = set(self.columns)
        return tuple(column for column in self.root.columns if self.has_dot and column not in used)

    @property
    def factor_columns(self) -> tuple[str, ...]:
        """The columns inside factor(), or compared with text."""
        named = {*map(factor_column, self.root.walk()), *compared_strings([self.root])}
        return tuple(column for column in self.columns if column in named)

    def expand_dot(self, columns: Sequence[str]) -> "Formula":
        return _formula(self.root, columns) if self.has_dot else self


def split_formula(text: str) -> tuple[str, str | None, str]:
    """The outcome, the time (if any) and the predictors of `y ~ a + b` or `Surv(time, status) ~ a + b`."""
    sides = _TWO_SIDED.fullmatch(text)
    if not sides:
        raise InputError(
            f'The formula {excerpt(text)} must begin with "outcome ~" or "Surv(time, status) ~": name plain columns '
            f"there, in backticks if they hold spaces, and say which value is the event with {setting('event')}."
        )
    time = sides["time"] and _column(sides["time"])
    return _column(sides["outcome"] or sides["status"]), time, sides["predictors"].strip()


def _column(typed: str) -> str:
    return parse(typed, "formula").name if typed.startswith("`") else typed


def parse_formula(text: str) -> Formula:
    """The right side of a formula."""
    root = parse(text, "formula")
    if root.has_dot:
        return Formula(root, expand(root, dot=()), has_dot=True)
    return _formula(root, dot=())


def _formula(root: Node, dot: Sequence[str]) -> Formula:
    terms = expand(root, dot)
    if not terms:
        raise InputError(f"The formula {excerpt(root.text)} leaves no predictor: name at least one column.")
    return Formula(root, terms, has_dot=False)


def parse_equation(text: str) -> Expression:
    root = parse(text, "equation")
    check_arithmetic(root)
    if learnt := next((node for node in root.walk() if node.calls(*LEARNT)), None):
        raise InputError(
            f"{excerpt(learnt.text)} would change the equation from one sample to the next: "
            "write the published number in its place."
        )
    return Expression(root)
