"""From a file to a sample's table: missing codes, derived columns, `where`, exclusions and levels, in that order."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from reportgen.data.derivation import Workbench
from reportgen.data.files import RawFile
from reportgen.data.files.columns import Screened
from reportgen.data.files.raw import cell_text
from reportgen.data.recipe import Recipe
from reportgen.data.relevelling import relevelled, unlisted_refusal
from reportgen.data.selection import Selection, Selector
from reportgen.data.table import DataTable, Note, Request
from reportgen.errors import InputError, setting
from reportgen.formula.parser import quote
from reportgen.study.data import Source

KnownLevels = dict[str, list[Sequence[str]]]  # by column, its levels in each file so far


@dataclass(frozen=True)
class Lapse:
    """Rows in which a column could not be made, and is left missing."""

    column: str
    rows: np.ndarray  # marks them
    refusal: InputError  # says why


@dataclass(frozen=True)
class Prepared:
    table: DataTable
    lapses: Sequence[Lapse]
    recipe: Recipe  # as it was followed in this file


@dataclass
class OpenFile:
    """A file that is read once, for all the samples in it."""

    data: Path | pd.DataFrame
    name: str  # what messages call a DataFrame
    source: Source
    request: Request  # all that any of the samples may ask
    _glanced: dict[str, pd.Series | None] = field(default_factory=dict)

    @cached_property
    def file(self) -> RawFile:
        return RawFile.read(self.data, self.name, self.source, self.request)

    @cached_property
    def _screened(self) -> tuple[RawFile, dict[str, Screened]]:
        identifiers = [name for name in self.request.identifiers if name not in self.request.expressed]
        return self.file.screened(replace(self.request, identifiers=identifiers, categorical=()))

    def only(self, rows: np.ndarray) -> "OpenFile":
        """As if it had just the marked rows."""
        part = replace(self, _glanced={})
        vars(part)["file"] = replace(self.file, raw=self.file.raw.only(rows))
        return part

    def prepared(self, sample: str, recipe: Recipe, wanted: Request, known: KnownLevels) -> Prepared:
        """`known` learns this file's levels."""
        recipe = recipe.for_header(map(cell_text, self.file.raw.header))
        request = recipe.request(wanted)
        selection = None
        if recipe.conditions:
            file, screened = self._screened
            file.check_header(request)
            derivations = recipe.derivations.possible([name for name in request.expressed if name in screened])
            selection = Selector(file, screened, request, derivations, known).select(sample, recipe.conditions)
            table = file.part(selection.kept, request)
        else:
            table = self.file.table(request)
        original = self.data if isinstance(self.data, pd.DataFrame) else None
        table = replace(table, original=original)
        if not (selection or recipe.whole):
            return Prepared(table, (), recipe)
        if recipe.conditions.where:
            table = replace(table, name=f'{table.name} (sample "{sample}")')
        return _Preparer(table, recipe, wanted, selection, known).prepared()

    def glance(self, names: Sequence[str]) -> dict[str, pd.Series]:
        """Further columns as text. No study asks for them, so they cannot cause a refusal."""
        unread = [name for name in names if name not in self._glanced]
        if unread:
            self._glanced |= dict.fromkeys(unread)
            alone = replace(self.request, required=(), optional=unread, everything=False, identifiers=unread)
            with suppress(InputError):
                file = self.file
                if not file.raw.columns.keys() >= set(unread):
                    located = replace(alone, required=self.request.required)
                    file = RawFile.read(self.data, self.name, self.source, located)
                self._glanced |= dict(file.part(np.ones(len(file.raw.rows), bool), alone).frame.items())
        return {name: column for name in names if (column := self._glanced[name]) is not None}


class _Preparer:
    """Works on the rows that count."""

    def __init__(
        self, table: DataTable, recipe: Recipe, wanted: Request, selection: Selection | None, known: KnownLevels
    ) -> None:
        self._table = table
        self._recipe = recipe
        self._wanted = wanted
        self._selection = selection
        self._names = [*wanted.required, *wanted.optional]
        self._steps = recipe.derivations.needed_for([*self._names, *recipe.own]).possible(table.frame.columns).steps
        self._orders: dict[str, Sequence[str]] = {}
        self._known = known
        self._bench = Workbench(dict(table.frame.items()), dict(table.codes), table.name, known)
        if selection:
            self._learn(selection.levels)
            self._bench.words |= selection.words
            self._bench.codes |= selection.codes
        for name in recipe.derivations.steps.keys() - self._steps.keys() - {*recipe.derivations.sources(self._steps)}:
            self._bench.columns.pop(name, None)  # the file's column of that name is not the one that is meant

    def _learn(self, levels: Mapping[str, Sequence[str]]) -> None:
        for name, own in levels.items():
            self._known.setdefault(name, []).append(own)

    def prepared(self) -> Prepared:
        lapses = [*self._derive(), *self._relevel()]
        table = self._table
        kept = {name: each for name, each in self._bench.columns.items() if self._is_kept(name, each)}
        columns = {name: self._finished(name, each) for name, each in kept.items()}
        labelled = [name for name, each in columns.items() if each.dtype != float and self._bench.codes.get(name)]
        changed = [*self._steps, *self._recipe.whole.levels]
        table = replace(
            table,
            frame=pd.DataFrame(columns, table.frame.index, copy=False),
            codes={name: self._bench.codes[name] for name in labelled},
            notes=[*table.notes, *self._notes(columns)],
            excluded=self._selection.excluded if self._selection else {},
            orders=self._orders,
            outside_dot=[name for name, each in kept.items() if _is_dates(each)],
            sources=dict(table.frame.filter(self._recipe.derivations.sources(self._steps)).items()),
            source_codes=table.codes,
            original=None if table.original is None else table.original.drop(columns=changed, errors="ignore"),
        )
        return Prepared(table, lapses, self._recipe)

    def _derive(self) -> Iterator[Lapse]:
        for name, expression in self._steps.items():
            self._learn(self._bench.levels(expression.factor_columns))
            evaluated = self._bench.derive(name, expression)
            if expression.root.bare.calls("cut", "quarter", "month") and evaluated.values.dtype != float:
                in_file = self._selection.levels if self._selection else {}
                self._orders[name] = in_file.get(name, evaluated.values.cat.categories.tolist())
            try:
                evaluated.refuse_undefined()
            except InputError as refusal:
                yield Lapse(name, evaluated.undefined, InputError(f'Column "{name}" cannot be derived: {refusal}'))

    def _relevel(self) -> Iterator[Lapse]:
        bench = self._bench
        for name, levels in self._recipe.whole.levels.items():
            if name not in bench.columns:
                continue
            column = _as_text(bench.columns[name]) if _is_dates(bench.columns[name]) else bench.columns[name]
            new = relevelled(column, bench.codes.get(name, {}), levels)
            if new.unlisted.any() and name in self._recipe.carried.levels:  # the file may hold the names already
                named = relevelled(column, {}, {level: [level] for level in levels})
                new = new if named.unlisted.any() else named
            if new.unlisted.any():
                yield Lapse(name, new.unlisted, unlisted_refusal(name, column, new.unlisted, levels, bench.where))
            bench.columns[name] = new.values
            bench.codes[name] = new.codes
            self._orders[name] = new.order

    def _is_kept(self, name: str, column: pd.Series) -> bool:
        return name in self._names or (self._wanted.everything and not _is_dates(column))

    def _finished(self, name: str, column: pd.Series) -> pd.Series:
        """As numbers or as levels, which is all that a sample holds."""
        if _is_dates(column):
            if name not in (*self._wanted.categorical, *self._wanted.identifiers, *self._wanted.grouping):
                raise InputError(
                    f'Column "{name}" of {self._table.name} holds dates, which are neither numbers nor levels: make a '
                    f"column of them with {setting('derive')}, such as year({quote(name)}) or the days between two "
                    "dates, and use that."
                )
            column = _as_text(column)
        if column.dtype == float:
            return column
        return column if len(column.cat.categories) else pd.Series(np.nan, column.index)

    def _notes(self, columns: Mapping[str, pd.Series]) -> Iterator[Note]:
        if self._selection:
            yield from self._selection.notes
        carried = self._recipe.carried
        values = {"file": self._table.name}
        for name, text in carried.derive.items():
            if name in self._steps:
                yield Note("stored_derivation", values | {"column": name, "expression": text})
        if levelled := [name for name in carried.levels if name in columns]:
            yield Note("stored_levels", values | {"columns": levelled})
        if coded := [name for name in carried.missing_codes if name in self._table.frame]:
            yield Note("stored_codes", values | {"columns": coded})


def _is_dates(column: pd.Series) -> bool:
    return column.dtype.kind == "M"


def _as_text(dates: pd.Series) -> pd.Series:
    places, distinct = pd.factorize(dates, sort=True)
    return pd.Series(pd.Categorical.from_codes(places, distinct.astype(str)), dates.index)
