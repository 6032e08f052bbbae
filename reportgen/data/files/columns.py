"""Typing: each raw column becomes numbers or levels, by the same rules for every format."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from reportgen.data.files import factors, faults, level_doubts
from reportgen.data.files.decimal_mark import DecimalMark
from reportgen.data.files.far_values import check_far_values
from reportgen.data.files.faults import Place
from reportgen.data.files.missing import MissingCodes
from reportgen.data.files.raw import RawColumn, RawTable, cell_text
from reportgen.data.files.totals import find_totals
from reportgen.data.table import Note, Request, Table
from reportgen.errors import InputError


@dataclass(frozen=True)
class _Typed:
    values: np.ndarray | pd.Categorical
    notes: Sequence[Note] = ()
    codes: Mapping[str, float] = field(default_factory=dict)


def typed_table(raw: RawTable, request: Request, mark: DecimalMark, sha256: str) -> Table:
    if not len(raw.rows):
        raise InputError(f"{raw.name} has column names but no rows of data; export the data again.")
    typed = _typed_columns(raw, request, mark)
    as_is = [name for name in typed if request.is_as_is(name)]
    totals = find_totals(_frame(typed, raw), raw.called_totals, raw.name, as_is)
    if totals.any():  # their labels and numbers must have no say in what a column is
        note = Note("totals", {"file": raw.name, "rows": raw.rows[totals][:4].tolist()})
        raw = replace(raw.only(~totals), notes=[*raw.notes, note])
        typed = _typed_columns(raw, request, replace(mark, table=raw))
    notes = list(raw.notes)
    for name, each in typed.items():
        notes += each.notes
        if isinstance(each.values, np.ndarray):
            notes += _check_numbers(each.values, raw, name, request)
    named = {*request.required, *request.optional}
    if empty := [name for name, each in typed.items() if name not in named and pd.isna(each.values).all()]:
        notes.append(Note("empty_columns", {"file": raw.name, "columns": empty}))
    return Table(
        name=raw.name,
        sha256=sha256,
        frame=_frame({name: each for name, each in typed.items() if name not in empty}, raw),
        codes={name: each.codes for name, each in typed.items() if each.codes},
        header=list(map(cell_text, raw.header)),
        notes=notes,
    )


def _check_numbers(numbers: np.ndarray, raw: RawTable, name: str, request: Request) -> list[Note]:
    """Refuse or doubt numbers that may not mean what they seem to."""
    if request.is_as_is(name) or name in request.explained:
        return []
    place = Place(raw.name, name, raw.rows)
    faults.refuse_mixed_percent(numbers, raw.columns[name].percent, place)
    return check_far_values(numbers, raw.columns[name].labels, place, as_levels=name in request.categorical)


def _frame(typed: Mapping[str, _Typed], raw: RawTable) -> pd.DataFrame:
    return pd.DataFrame({name: each.values for name, each in typed.items()}, index=raw.rows, copy=False)


def _typed_columns(raw: RawTable, request: Request, mark: DecimalMark) -> dict[str, _Typed]:
    return {name: _ColumnReader(raw, name, request, mark).typed() for name in raw.columns}


class _ColumnReader:
    def __init__(self, raw: RawTable, name: str, request: Request, mark: DecimalMark) -> None:
        self._column: RawColumn = raw.columns[name]
        self._sample = raw.sample
        self._place = Place(raw.name, name, raw.rows)
        self._missing = MissingCodes.of(name, request)
        self._mark = mark
        self._as_is = request.is_as_is(name)
        self._identifier = name in request.identifiers
        self._categorical = name in request.categorical

    def typed(self) -> _Typed:
        if self._identifier:
            typed = _Typed(factors.identifiers(self._column, self._missing, self._place, self._as_is))
        elif labelled := self._labelled_text():
            typed = labelled
        elif self._column.order is not None:
            typed = self._levels()
        else:
            typed = self._inferred()
        if isinstance(typed.values, pd.Categorical) and typed.values.categories.empty:
            return _Typed(np.full(len(self._place.rows), np.nan))
        return typed

    def _labelled_text(self) -> _Typed | None:
        """The labels as levels, if the column holds codes such as "m" and "f" that all have one."""
        labels = self._column.text_labels
        if not labels:
            return None
        codes = factors.words_of(factors.spelt_out(self._column), self._missing)
        if not set(codes.spellings) <= labels.keys():
            return None
        words, order = factors.labelled_words(codes, labels, self._missing)
        return _Typed(*factors.factor(words, order, self._place, self._as_is))

    def _levels(self) -> _Typed:
        texts = factors.spelt_out(self._column)
        words = factors.words_of(texts, self._missing)
        if not self._as_is:
            faults.refuse_error_cells(words, self._place)
        values, notes = factors.factor(words, self._column.order, self._place, self._as_is)
        if not self._as_is:
            notes += level_doubts.doubt_na(texts, values.categories.tolist(), self._sample, self._place)
        return _Typed(values, notes)

    def _inferred(self) -> _Typed:
        column = self._column
        numbers, doubtful = self._mark.numbers(column)
        words = None if column.texts is None else factors.words_beside(numbers, column.texts, self._missing)
        missing_by_label = np.array(list(column.labels))[self._missing.among(list(column.labels.values()))]
        numbers[np.isin(numbers, [*self._missing.numbers, *missing_by_label])] = np.nan
        if words and words.spellings:
            self._check_words(words, numbers)
            return self._levels()
        if self._categorical and np.isinf(numbers).any():
            return self._levels()
        faults.refuse_infinity(numbers, self._place)
        self._mark.refuse_doubt(column, doubtful & ~np.isnan(numbers), self._place)
        if column.labels and (labelled := factors.labelled_numbers(numbers, column.labels, self._missing.key)):
            values, codes = labelled
            return _Typed(values, codes=codes)
        return _Typed(numbers)

    def _check_words(self, words: faults.WordCells, numbers: np.ndarray) -> None:
        """Refuse words that would make a factor of what is not one."""
        if not self._as_is:
            faults.refuse_error_cells(words, self._place)
        if self._categorical:
            return
        faults.refuse_stray_words(words, numbers, self._place)
        if not self._as_is:
            faults.refuse_dates(words, self._place)
            faults.refuse_amounts(words, self._place)
