"""A formula with all that it learnt from the development data, which turns any sample into a model matrix."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import TypeVar

import numpy as np
import pandas as pd
from pydantic import JsonValue

from reportgen import limits
from reportgen.errors import InputError, listing, nearest, setting
from reportgen.formula.columns import Columns
from reportgen.formula.evaluate import Evaluator
from reportgen.formula.factors import Factor, Reference, is_factor, learn_factor
from reportgen.formula.functions import LEARNT
from reportgen.formula.labels import Codes, ColumnCodes, are_plain_numbers, codes_of, in_kept_codes, without_labels
from reportgen.formula.levels import is_identifier
from reportgen.formula.parser import quote
from reportgen.formula.stored import Learnt, restored, stored
from reportgen.formula.syntax import Formula
from reportgen.formula.tree import Node, columns_of, compared_strings, comparisons_in, excerpt, factor_column, parts_of
from reportgen.formula.variables import Variable, exact, learn_variable, less, operand_text

Item = TypeVar("Item")
Coding = tuple[tuple[Variable, bool], ...]  # a term's variables, each with whether it keeps its reference level


@dataclass(frozen=True)
class Term:
    label: str
    columns: tuple[int, ...]  # places in `Design.names`
    parts: frozenset[str]  # its variables: a term is marginal to those whose parts include its own
    plain_column: str | None  # the data column, if the term is just an untransformed number
    coding: Coding

    @property
    def span(self) -> slice:
        """Its rows of a model matrix."""
        return slice(self.columns[0], self.columns[-1] + 1)


@dataclass(frozen=True)
class Design:
    names: tuple[str, ...]  # the model columns, without the intercept
    terms: tuple[Term, ...]
    learnt: Learnt

    @property
    def columns(self) -> tuple[str, ...]:
        """The data columns."""
        return self.learnt.columns

    @property
    def levels(self) -> dict[str, tuple[str, ...]]:
        """Each factor's levels, the reference first."""
        factors = (each for each in self.learnt.variables if isinstance(each, Factor))
        return {factor.column: factor.levels for factor in factors if factor.column}

    @property
    def definitions(self) -> tuple[str, ...]:
        """How to compute each derived column by hand."""
        calls = {part.text: part for part in parts_of(self._nodes) if part.calls(*LEARNT)}
        derived = (sentence for variable in self.learnt.variables for sentence in variable.definitions())
        return (*map(self._centring, calls.values()), *derived)

    def _centring(self, call: Node) -> str:
        centre = self.learnt.centres[call.text]
        if call.name == "mean":
            return f"{call.label} = {exact(centre)}."
        spread = self.learnt.spreads[call.text]
        return f"{call.label} = ({operand_text(call.children[0])} {less(centre)}) / {exact(spread)}."

    @cached_property
    def _nodes(self) -> list[Node]:
        return [variable.node for variable in self.learnt.variables]

    @cached_property
    def _strings(self) -> dict[str, list[str]]:
        return compared_strings(self._nodes)

    def conformed(self, frame: pd.DataFrame, where: str, own: Codes) -> tuple[pd.DataFrame, Codes]:
        """A sample with labels where development had them and bare codes where it had numbers; and its codes."""
        for column in frame.columns.intersection(list(own)):
            if self._takes_bare_codes(column, own[column]):
                frame = frame.assign(**{column: without_labels(frame[column], own[column])})
        return in_kept_codes(frame, own, self.learnt.codes, self._strings, where)

    def _takes_bare_codes(self, column: str, codes: ColumnCodes) -> bool:
        """Whether development had numbers in a column, and a sample's codes can be taken for those numbers."""
        if column not in self.columns or column in self.learnt.text_columns:
            return False
        if column in self.levels:
            return not codes_of(self.levels[column], codes)
        # Two levels that are coded 1 and 2 here may have been 0 and 1 there, unless the formula shows otherwise.
        compared = {part.number_comparison for part in comparisons_in(self._nodes)}
        is_named = any((column, code) in compared for code in codes.values() if code not in (0, 1))
        return len(codes) > 2 or are_plain_numbers(codes) or is_named

    def evaluator(self, frame: pd.DataFrame, where: str, codes: Codes | None = None) -> Evaluator:
        """For a conformed sample. Without `codes`, its labels have those of development."""
        known = {column: [levels] for column, levels in self.learnt.compared_levels.items()}
        columns = Columns(frame, where, codes or self.learnt.codes, self._strings, known)
        return Evaluator(columns, centres=self.learnt.centres, spreads=self.learnt.spreads)

    def matrix(self, frame: pd.DataFrame, where: str, codes: Codes | None = None) -> np.ndarray:
        """The model columns of a conformed sample, as [len(names), rows]."""
        _check_cells(len(self.names), len(frame), where)
        evaluator = self.evaluator(frame, where, codes)
        self._check_kinds(evaluator.columns)
        evaluator.columns.check_strings()
        matrix = np.empty((len(self.names), len(frame)))
        with np.errstate(all="ignore"):
            for term in self.terms:
                _fill(matrix[term.span], term, evaluator)
        return matrix

    def _check_kinds(self, columns: Columns) -> None:
        for column, was_text in self._kinds.items():
            if columns.is_text(column) != was_text:
                now = "numbers" if was_text else "text"
                before = "text" if was_text else "numbers"
                raise InputError(
                    f'Column "{column}" holds {now} in {columns.where} but held {before} in the development data: '
                    "code it the same way in both."
                )

    @cached_property
    def _kinds(self) -> dict[str, bool]:
        """Whether each column was text. factor(x) matches levels by their text, so there x may be either."""
        used = columns_of(node for node in self._nodes if not factor_column(node))
        texts = set(self.learnt.text_columns)
        return {column: column in texts for column in used}

    def to_dict(self) -> dict[str, JsonValue]:
        """Plain JSON, enough to predict again."""
        return stored(self.learnt, self.names)

    @classmethod
    def from_dict(cls, saved: object) -> "Design":
        """The reverse of `to_dict`, for input that nobody has checked."""
        learnt, names = restored(saved)
        design = _design(learnt)
        if design.names != names:
            raise InputError("The saved model's column names do not follow from its terms: use an unedited file.")
        return design


def learn_design(
    formula: Formula, frame: pd.DataFrame, reference: Reference, where: str, codes: Codes | None = None
) -> Design:
    """Learn knots, means, levels and codes. Each variable ignores the rows where it is missing."""
    if formula.has_dot:
        raise ValueError("Expand the dot of a formula before learning its design.")
    columns = Columns(frame, where, codes or {}, compared_strings(formula.variables))
    columns.check_strings()
    evaluator = Evaluator(columns, learning=True)
    with np.errstate(all="ignore"):
        variables = {node: _learn(node, evaluator, reference) for node in formula.variables}
    learnt = Learnt(
        terms=tuple(tuple(variables[node] for node in term) for term in formula.terms),
        columns=formula.columns,
        text_columns=tuple(filter(columns.is_text, formula.columns)),
        compared_levels={name: _levels_to_keep(name, columns) for name in columns.strings if columns.is_text(name)},
        codes={
            name: columns.codes[name]
            for name in formula.columns
            if columns.is_labelled(name) and _levels_to_keep(name, columns)
        },
        centres=evaluator.centres,
        spreads=evaluator.spreads,
    )
    design = _design(learnt)
    _check_cells(len(design.names), len(frame), where)
    _check_references(reference, design, columns)
    return design


def _learn(node: Node, evaluator: Evaluator, reference: Reference) -> Variable:
    if is_factor(node, evaluator):
        return learn_factor(node, evaluator, reference)
    return learn_variable(node, evaluator)


def _levels_to_keep(name: str, columns: Columns) -> tuple[str, ...]:
    """None of a column that may identify subjects."""
    levels = columns.levels(name)
    return () if is_identifier(len(levels), len(columns.frame)) else tuple(levels)


def _check_references(reference: Reference, design: Design, columns: Columns) -> None:
    for name in reference:
        if name not in columns.frame.columns:
            raise InputError(
                f'There is no column "{name}" in {columns.where}{nearest(name, columns.frame.columns)}: '
                f"correct the name in {setting('reference')}."
            )
        if name in design.columns and name not in design.levels and not columns.is_text(name):
            raise InputError(
                f"{columns.subject(name)} enters the model as a number, which has no reference level: "
                f"write factor({quote(name)}) in the formula, or take it out of {setting('reference')}."
            )


def _design(learnt: Learnt) -> Design:
    names: list[str] = []
    terms = []
    for coding in _codings(learnt.terms):
        blocks = [variable.names(full) for variable, full in coding]
        width = math.prod(map(len, blocks))
        terms.append(_term(coding, len(names), len(names) + width))
        names += map(":".join, _crossed(blocks))
    if repeated := [name for name, count in Counter(["Intercept", *names]).items() if count > 1]:
        raise InputError(f"Two coefficients would both be named {listing(repeated[:1])}: rename the column.")
    return Design(tuple(names), tuple(terms), learnt)


def _term(coding: Coding, start: int, end: int) -> Term:
    labels = [variable.node.label for variable, _ in coding]
    if end > limits.MODEL_COLUMNS:
        raise InputError(
            f"The term {excerpt(':'.join(labels))} takes the model past the limit of {limits.MODEL_COLUMNS:,} columns: "
            "use fewer terms, or merge levels."
        )
    first = coding[0][0]
    plain = len(coding) == 1 and first.node.kind == "column" and not isinstance(first, Factor)
    return Term(":".join(labels), tuple(range(start, end)), frozenset(labels), labels[0] if plain else None, coding)


def _codings(terms: Sequence[Sequence[Variable]]) -> Iterator[Coding]:
    """R's rule: a factor keeps its reference level unless an earlier term holds all the rest of its term."""
    earlier: list[frozenset[str]] = []
    for term in terms:
        parts = frozenset(variable.node.text for variable in term)
        if len(term) == 1:
            yield ((term[0], False),)
        else:
            lacking = {parts - each for each in earlier}  # of this term's variables, by each earlier term
            yield tuple((each, lacking.isdisjoint([frozenset(), frozenset([each.node.text])])) for each in term)
        earlier.append(parts)


def _crossed(blocks: Sequence[Sequence[Item]]) -> Iterator[tuple[Item, ...]]:
    """One item from each block, the first block varying fastest."""
    return (combination[::-1] for combination in product(*reversed(blocks)))


def _fill(rows: np.ndarray, term: Term, evaluator: Evaluator) -> None:
    blocks = [variable.columns(evaluator, full) for variable, full in term.coding]
    for row, (first, *others) in zip(rows, _crossed(blocks), strict=True):
        row[:] = first
        for other in others:
            row *= other
        if not term.plain_column and not np.isfinite(row).all():
            nodes = [variable.node for variable, _ in term.coding]
            raise evaluator.undefined(excerpt(term.label), nodes, ~np.isfinite(row))


def _check_cells(columns: int, rows: int, where: str) -> None:
    if columns * rows > limits.DESIGN_CELLS:
        raise InputError(
            f"{columns:,} model columns for the {rows:,} rows of {where} pass the limit of "
            f"{limits.DESIGN_CELLS:,} cells: use fewer terms or rows."
        )
