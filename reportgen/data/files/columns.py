"""Typing: each raw column becomes numbers or levels, by the same rules for every format."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from reportgen.data.files import factors, faults
from reportgen.data.files.decimal_mark import DecimalMark
from reportgen.data.files.faults import Place
from reportgen.data.files.layout import footer_note
from reportgen.data.files.missing import MissingCodes
from reportgen.data.files.raw import Column, RawTable, cell_text
from reportgen.data.table import Note, Request, Table
from reportgen.errors import InputError

_FEWEST_SUMMED = 5


@dataclass(frozen=True)
class _Typed:
    values: np.ndarray | pd.Categorical
    notes: Sequence[str] = ()
    codes: Mapping[str, float] = field(default_factory=dict)


def typed_table(raw: RawTable, request: Request, mark: DecimalMark, sha256: str) -> Table:
    if not len(raw.rows):
        raise InputError(f"{raw.name} has column names but no rows of data; export the data again.")
    typed = {
        name: _typed(column, Place(raw.name, name, raw.rows), request, mark) for name, column in raw.columns.items()
    }
    named = {*request.required, *request.optional}
    empty = [name for name, each in typed.items() if name not in named and pd.isna(each.values).all()]
    notes = [*raw.notes, *(note for each in typed.values() for note in each.notes)]
    if empty:
        notes.append(Note("empty_columns", {"file": raw.name, "columns": empty}))
    values = {name: each.values for name, each in typed.items() if name not in empty}
    frame = pd.DataFrame(values, index=raw.rows, copy=False)
    if raw.may_end_in_totals and _ends_in_sums(frame):
        frame = frame.iloc[:-1]
        notes.append(footer_note(raw.name, [raw.rows[-1]]))
    codes = {name: each.codes for name, each in typed.items() if each.codes}
    return Table(
        name=raw.name, sha256=sha256, frame=frame, codes=codes, header=list(map(cell_text, raw.header)), notes=notes
    )


def _ends_in_sums(frame: pd.DataFrame) -> bool:
    """Whether the last row holds nothing but the sums of its columns, as a row of totals without a label does."""
    filled = [column for _, column in frame.items() if pd.notna(column.iloc[-1])]
    if len(frame) <= _FEWEST_SUMMED or not all(column.dtype == float and _ends_in_sum(column) for column in filled):
        return False
    return any(np.count_nonzero(column.iloc[:-1].dropna()) >= _FEWEST_SUMMED for column in filled)


def _ends_in_sum(column: pd.Series) -> bool:
    with np.errstate(over="ignore", invalid="ignore"):
        return bool(np.isclose(column.iloc[:-1].sum(), column.iloc[-1], rtol=1e-5, atol=0))


def _typed(column: Column, place: Place, request: Request, mark: DecimalMark) -> _Typed:
    missing = MissingCodes.of(place.column, request)
    if place.column in request.identifiers:
        typed = _Typed(factors.identifiers(column, missing, place))
    elif column.order is not None:
        typed = _levels(column, missing, place)
    else:
        typed = _inferred(column, missing, place, mark, place.column in request.categorical)
    has_no_levels = isinstance(typed.values, pd.Categorical) and typed.values.categories.empty
    return _Typed(np.full(len(place.rows), np.nan)) if has_no_levels else typed


def _levels(column: Column, missing: MissingCodes, place: Place) -> _Typed:
    words = factors.words_of(factors.spelt_out(column), missing)
    faults.refuse_error_cells(words, place)
    return _Typed(*factors.factor(words, column.order, place))


def _inferred(column: Column, missing: MissingCodes, place: Place, mark: DecimalMark, categorical: bool) -> _Typed:
    numbers, doubtful = mark.numbers(column)
    words = factors.words_beside(numbers, column.texts, missing) if column.texts is not None else None
    coded = np.array(list(column.labels))[missing.among(list(column.labels.values()))]
    numbers[np.isin(numbers, [*missing.numbers, *coded])] = np.nan
    if words and words.spellings:
        faults.refuse_error_cells(words, place)
        if not categorical:
            faults.refuse_false_levels(words, numbers, place)
        return _levels(column, missing, place)
    if categorical and np.isinf(numbers).any():
        return _levels(column, missing, place)
    faults.refuse_infinity(numbers, place)
    mark.refuse_doubt(column, doubtful & ~np.isnan(numbers), place)
    if column.labels and (found := factors.labelled(numbers, column.labels)):
        return _Typed(found[0], codes=found[1])
    return _Typed(numbers)
