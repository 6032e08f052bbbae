"""Formulas, equations and expressions, checked as far as is possible without data. Loads no numerical library."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from reportgen.errors import InputError, setting
from reportgen.formula.functions import LEARNT, check_arithmetic, refuse_asking_for_missing
from reportgen.formula.parser import parse
from reportgen.formula.terms import expand
from reportgen.formula.tree import Node, columns_of, compared_strings, excerpt, factor_column

NO_START_TIMES = (
    "reportgen allows for neither start-stop rows nor delayed entry: give one row for each subject, with the time "
    "measured from that subject's entry."
)
_QUOTED = "|".join(rf"{mark}(?:\\.|[^{mark}\\])*{mark}" for mark in "`'\"")
_TWO_SIDED = re.compile(rf"(?P<left>(?:{_QUOTED}|[^`'\"~])+)~(?P<predictors>.*)", re.DOTALL)
# On the left a name needs no backticks unless it reads as an expression: 30d_death and patient's are columns.
_NAME = r"`(?:\\.|[^`\\])+`|[^`~(),=\s]+"
_SURVIVAL = rf"Surv\s*\(\s*(?:time\s*=\s*)?(?P<time>{_NAME})\s*,\s*(?:event\s*=\s*)?(?P<status>{_NAME})\s*\)"
_NAMES_ON_THE_LEFT = re.compile(rf"\s*(?:{_SURVIVAL}|(?P<outcome>{_NAME}))\s*~(?P<predictors>.*)", re.DOTALL)


class Computed(str):
    """An outcome or a time that is the text of an expression, for `parse_expression`, and not a column's name."""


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
    def finds_repeats(self) -> bool:
        """Whether it is duplicated(), whose answer depends on the other rows."""
        return self.root.bare.calls("duplicated")

    @property
    def numeric_columns(self) -> tuple[str, ...]:
        """Those that it uses in some other way than to ask for a level by name."""
        uses = Counter(node.name for node in self.root.walk() if node.kind == "column")
        by_name = (node for node in self.root.walk() if all(map(_asks_for_level, node.comparisons)))
        return tuple(uses - Counter(column for node in by_name for column in node.columns))


def _asks_for_level(node: Node) -> bool:
    return bool(node.text_comparison) and node.operators[0] in ("==", "!=")


@dataclass(frozen=True)
class Formula:
    root: Node
    terms: tuple[tuple[Node, ...], ...]  # incomplete while `has_dot`
    has_dot: bool
    restricted: frozenset[frozenset[Node]]  # the terms that %ia% made
    offsets: tuple[Node, ...]  # the calls of offset()
    strata: tuple[str, ...] = ()  # the columns whose levels each have a baseline hazard of their own

    @property
    def variables(self) -> tuple[Node, ...]:
        return tuple(dict.fromkeys(variable for term in self.terms for variable in term))

    @property
    def columns(self) -> tuple[str, ...]:
        """The columns in use; until `.` is expanded, those named beside it."""
        used = dict.fromkeys((*columns_of([*self.variables, *self.offsets]), *self.strata))
        return tuple(dict.fromkeys(column for column in self.root.columns if column in used) | used)

    @property
    def removed(self) -> tuple[str, ...]:
        """The columns that are named only to take them out of `.`."""
        used = set(self.columns)
        return tuple(column for column in self.root.columns if self.has_dot and column not in used)

    @property
    def factor_columns(self) -> tuple[str, ...]:
        """The columns inside factor() or strata(), or compared with text."""
        named = {*map(factor_column, self.root.walk()), *compared_strings([self.root]), *self.strata}
        return tuple(column for column in self.columns if column in named)

    def expand_dot(self, columns: Sequence[str]) -> "Formula":
        return _formula(self.root, columns) if self.has_dot else self


def split_formula(text: str) -> tuple[str, str | None, str]:
    """The outcome, the time (if any) and the predictors of `y ~ a + b` or `Surv(time, status) ~ a + b`.

    The outcome and the time are each a column's name, or else `Computed`.
    """
    if sides := _NAMES_ON_THE_LEFT.fullmatch(text):
        time = sides["time"] and _word(sides["time"])
        return _word(sides["outcome"] or sides["status"]), time, sides["predictors"].strip()
    sides = _TWO_SIDED.fullmatch(text)
    if not sides or not sides["left"].strip():
        raise InputError(
            f'The formula {excerpt(text)} must begin with "outcome ~" or "Surv(time, status) ~": name the columns '
            f"there, in backticks if they hold spaces, and say which value is the event with {setting('event')}."
        )
    left = parse(sides["left"].strip(), "expression").bare
    if not left.calls("Surv"):
        return _side(left), None, sides["predictors"].strip()
    return _side(_status(left)), _side(left.children[0]), sides["predictors"].strip()


def _word(typed: str) -> str:
    if typed.startswith("`"):
        return parse(typed, "formula").name
    try:
        root = parse_expression(typed).root
    except InputError:
        return typed
    return _side(root)


def _side(node: Node) -> str:
    if node.bare.kind == "column":
        return node.bare.name
    parse_expression(node.text)
    return Computed(node.label)


def _status(surv: Node) -> Node:
    _, second, event, censoring = surv.children
    given = [each for each in (second, event) if not each.is_absent]
    if len(given) == 2:
        raise InputError(f"Surv(start, stop, status) is not taken. {NO_START_TIMES}")
    if not given or not (censoring.is_absent or censoring.name == "right"):
        raise InputError(f"{excerpt(surv.text)} cannot be read: write Surv(time, status), for right-censored times.")
    return given[0]


def parse_formula(text: str) -> Formula:
    """The right side of a formula."""
    root = parse(text, "formula")
    if root.has_dot:
        expanded = expand(root, dot=())
        return Formula(root, expanded.terms, True, expanded.restricted, expanded.offsets, expanded.strata)
    return _formula(root, dot=())


def _formula(root: Node, dot: Sequence[str]) -> Formula:
    strata = columns_of(node for node in root.walk() if node.calls("strata"))
    expanded = expand(root, [column for column in dot if column not in strata])
    if expanded.offsets and not expanded.terms:
        raise InputError(
            f"The formula {excerpt(root.text)} has an offset but no coefficient to fit: add a predictor, or judge "
            f"the offset itself as {setting('equation')}."
        )
    if not expanded.terms:
        raise InputError(f"The formula {excerpt(root.text)} leaves no predictor: name at least one column.")
    return Formula(root, expanded.terms, False, expanded.restricted, expanded.offsets, expanded.strata)


def parse_equation(text: str) -> Expression:
    root = parse(text, "equation")
    check_arithmetic(root)
    refuse_asking_for_missing(root)
    _refuse_learning(root, "equation", "the published number")
    return Expression(root)


def parse_expression(text: str) -> Expression:
    """What `derive`, `where` and `exclude` compute for each row."""
    root = parse(text, "expression")
    if not root.columns:
        raise InputError(
            f"The expression {excerpt(text)} names no column: write a column's name without quotes, or in backticks "
            "if it holds spaces or signs."
        )
    check_arithmetic(root.children[0] if root.calls("factor") else root)
    _refuse_learning(root, "expression", "the number")
    return Expression(root)


def parse_exclusion(text: str) -> Expression:
    exclusion = Expression(parse(text, "expression"))
    return exclusion if exclusion.finds_repeats else parse_expression(text)


def _refuse_learning(root: Node, what: str, instead: str) -> None:
    if learnt := next((node for node in root.walk() if node.calls(*LEARNT)), None):
        raise InputError(
            f"{excerpt(learnt.text)} would change the {what} from one sample to the next: write {instead} in its place."
        )
