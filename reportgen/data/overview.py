"""What each column of a file holds, before any study names it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd

from reportgen.data import names
from reportgen.data.files import RawFile
from reportgen.data.identifiers import looks_like_identifier
from reportgen.data.table import Note, Request
from reportgen.errors import InputError
from reportgen.formula.levels import is_identifier
from reportgen.study.data import Source

Kind = Literal["number", "factor", "date", "identifier", "constant", "empty"]

_MOST_LISTED = 12  # values


@dataclass(frozen=True, kw_only=True)
class ColumnOverview:
    name: str
    kind: Kind
    missing: int
    distinct: int
    counts: dict[str, int]  # by value, where there are few
    extent: tuple[str, str] | None = None  # the lowest and highest number or date
    notes: Sequence[Note] = ()
    refusal: str = ""  # what a study that read it would be told


@dataclass(frozen=True)
class FileOverview:
    rows: int
    columns: Sequence[ColumnOverview]


def overview(path: Path, source: Source, named: Sequence[str]) -> FileOverview:
    """The `named` columns must be there, and help to find the header."""
    request = Request(required=named, everything=True)
    file = RawFile.read(path, path.name, source, request)
    file, screened = file.screened(replace(request, expressed=list(file.raw.columns)))
    columns = [_column(file, name, pd.Series(each.values)) for name, each in screened.items()]
    return FileOverview(len(file.raw.rows), columns)


def _column(file: RawFile, name: str, values: pd.Series) -> ColumnOverview:
    known = values.dropna()
    distinct = known.nunique()
    kind = _kind(name, known, distinct)
    found = ColumnOverview(name=name, kind=kind, missing=len(values) - len(known), distinct=distinct, counts={})
    if kind == "identifier":
        return found
    if distinct <= _MOST_LISTED and kind != "date":
        counts = known.value_counts().sort_index()
        found = replace(found, counts={_spelt(value): int(count) for value, count in counts.items() if count})
    elif kind != "factor":
        found = replace(found, extent=(_spelt(known.min()), _spelt(known.max())))
    try:
        request = Request(required=[name], expressed=[name] if kind == "date" else [])
        notes = file.part(np.ones(len(values), bool), request).notes
    except InputError as error:
        return replace(found, refusal=str(error))
    return replace(found, notes=[each for each in notes if each.doubt])


def _kind(name: str, known: pd.Series, distinct: int) -> Kind:
    if not distinct:
        return "empty"
    if known.dtype.kind == "M":
        return "date"
    if distinct == 1:
        return "constant"
    is_text = known.dtype == "category"
    lists_people = is_text and (is_identifier(distinct, len(known)) or names.names_person(name))
    if lists_people or looks_like_identifier(name, known):
        return "identifier"
    return "factor" if is_text else "number"


def _spelt(value: object) -> str:
    if isinstance(value, pd.Timestamp):
        return value.date().isoformat()
    return f"{value:.6g}" if isinstance(value, float) else str(value)
