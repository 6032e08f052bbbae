"""Derived columns: what each is made from, and computing them in order."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

import pandas as pd

from reportgen.errors import InputError, setting
from reportgen.formula.expressions import Evaluated, KnownLevels, evaluate_leniently
from reportgen.formula.syntax import Expression, parse_expression

_Kept = TypeVar("_Kept")
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")


@dataclass(frozen=True)
class Derivations:
    """In order. A name in an expression is an earlier derived column if there is one, and else the file's."""

    steps: Mapping[str, Expression]

    @classmethod
    def parse(cls, texts: Mapping[str, str]) -> "Derivations":
        return cls({name: parse_expression(text) for name, text in texts.items()})

    def _traced(self, names: Iterable[str]) -> tuple[list[str], list[str]]:
        wanted = dict.fromkeys(names)
        steps = []
        for name in reversed(list(self.steps)):
            if name in wanted:
                del wanted[name]
                wanted |= dict.fromkeys(self.steps[name].columns)
                steps.append(name)
        return steps[::-1], list(wanted)

    def needed_for(self, names: Iterable[str]) -> "Derivations":
        steps, _ = self._traced(names)
        return Derivations({name: self.steps[name] for name in steps})

    def sources(self, names: Iterable[str]) -> list[str]:
        """The file's columns that these are, or are made from."""
        _, sources = self._traced(names)
        return sources

    def renamed(self, names: Iterable[str]) -> list[str]:
        """The file's columns that these are, under their own names or others. The rest are left out."""
        copies = {name for name, each in self.steps.items() if each.root.bare.kind == "column"}
        return [self.sources([name])[0] for name in names if copies.issuperset(self.needed_for([name]).steps)]

    def possible(self, has: Collection[str]) -> "Derivations":
        """Those whose sources are all among these columns."""
        return self.needed_for(name for name in self.steps if all(each in has for each in self.sources([name])))


@dataclass
class Workbench:
    """The columns of some rows of a file, to which derived ones are added."""

    columns: dict[str, pd.Series]
    codes: dict[str, Mapping[str, float]]
    where: str
    known: KnownLevels
    words: dict[str, pd.Series] = field(default_factory=dict)  # taken where an expression compares them with text

    def evaluate(self, expression: Expression) -> Evaluated:
        self._refuse_day_counts(expression)
        worded = {name: self.words[name] for name in expression.factor_columns if name in self.words}
        frame = pd.DataFrame({name: self.columns[name] for name in expression.columns} | worded, copy=False)
        frame = _with_empty_columns_typed(frame, expression)
        return evaluate_leniently(expression, frame, self.where, self.codes, self.known)

    def _refuse_day_counts(self, expression: Expression) -> None:
        """Each program counts the days from another date."""
        for name in _used_as_dates(expression):
            column = self.columns[name]
            if column.dtype == float and column.notna().any():
                raise InputError(
                    f'Column "{name}" of {self.where} is used as a date, but holds numbers: if they count days, give '
                    f"the date of day 0 for each such column in {setting('date_origins')}. It is 1899-12-30 for Excel, "
                    "1960-01-01 for SAS and Stata, and 1970-01-01 for R."
                )

    def derive(self, name: str, expression: Expression) -> Evaluated:
        evaluated = self.evaluate(expression)
        root = expression.root.bare
        copied = root.name if root.kind == "column" else None
        self.columns[name] = evaluated.values
        _carry(self.codes, copied, name)
        _carry(self.words, copied, name)
        return evaluated

    def levels(self, names: Iterable[str]) -> dict[str, Sequence[str]]:
        """Of those of these columns that have any."""
        found = {name: self.words.get(name, self.columns.get(name)) for name in names}
        return {
            name: each.cat.categories.tolist()
            for name, each in found.items()
            if each is not None and isinstance(each.dtype, pd.CategoricalDtype)
        }


def _used_as_dates(expression: Expression) -> Iterator[str]:
    for node in expression.root.walk():
        if node.calls("year", "quarter", "month") and node.children[0].bare.kind == "column":
            yield node.children[0].bare.name
        elif (compared := node.text_comparison) and _ISO_DATE.match(compared[1]):
            yield compared[0]


def _with_empty_columns_typed(frame: pd.DataFrame, expression: Expression) -> pd.DataFrame:
    """A column with no value is read as numbers, but is as much one of dates or of text."""
    only_named = set(expression.factor_columns).difference(expression.numeric_columns)
    kinds = dict.fromkeys(only_named, "category") | dict.fromkeys(_used_as_dates(expression), "datetime64[us]")
    empty = [name for name in kinds if frame[name].dtype == float and frame[name].isna().all()]
    return frame.assign(**{name: pd.Series(None, frame.index, kinds[name]) for name in empty})


def _carry(by_column: dict[str, _Kept], copied: str | None, name: str) -> None:
    """A copy of a column has its labels, and anything else has none."""
    if copied is not None and copied in by_column:
        by_column[name] = by_column[copied]
    else:
        by_column.pop(name, None)
