"""What every format reader gives: columns as they are stored, before they are typed."""

import datetime
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from numbers import Real
from typing import SupportsFloat, TypeGuard

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from reportgen import limits
from reportgen.data.table import Note
from reportgen.errors import InputError
from reportgen.limits import LARGEST_EXACT

Cells = Sequence[object]


@dataclass(frozen=True)
class RawColumn:
    """Each cell is in `numbers` or in `texts`; a part that would be empty may be absent."""

    numbers: np.ndarray | None = None
    texts: pa.ChunkedArray | None = None
    order: Sequence[str] | None = None  # the file's own order of levels, which makes the column a factor
    labels: Mapping[float, str] = field(default_factory=dict)
    text_labels: Mapping[str, str] = field(default_factory=dict)  # of codes that are not numbers
    percent: np.ndarray | None = None  # the cells that a workbook shows as per cent

    def only(self, kept: np.ndarray) -> "RawColumn":
        return replace(
            self,
            numbers=None if self.numbers is None else self.numbers[kept],
            texts=None if self.texts is None else self.texts.filter(kept),
            percent=None if self.percent is None else self.percent[kept],
        )


@dataclass(frozen=True, kw_only=True)
class RawTable:
    name: str
    rows: np.ndarray  # as the user sees them numbered
    columns: Mapping[str, RawColumn]
    header: Cells
    notes: Sequence[Note] = ()
    sample: Sequence[Cells] = ()  # whole rows, whose other columns show the file's habits
    point_is_usual: bool = True  # whether 1.234 has three decimals when nothing says otherwise
    called_totals: Sequence[np.ndarray] = ()  # for each column with words such as "Total", the rows that have them

    def only(self, kept: np.ndarray) -> "RawTable":
        return replace(
            self,
            rows=self.rows[kept],
            columns={name: column.only(kept) for name, column in self.columns.items()},
            called_totals=[marked[kept] for marked in self.called_totals],
        )


def numbered_table(name: str, header: Cells, rows: int, columns: Mapping[str, RawColumn]) -> RawTable:
    """For formats that have nothing but data, so that the first row of data is row 1."""
    return RawTable(name=name, rows=np.arange(1, rows + 1), columns=columns, header=header)


def check_size(name: str, *, rows: int = 0, columns: int = 0, unpacked: int = 0) -> None:
    for size, limit, unit in (
        (rows, limits.ROWS, "rows"),
        (columns, limits.FILE_COLUMNS, "columns"),
        (unpacked, limits.UNPACKED_BYTES, "bytes when unpacked"),
    ):
        if size > limit:
            raise InputError(f"{name} has more than {limit:,} {unit}, which is the limit; use a part of the data.")


def cell_text(cell: object) -> str:
    """A cell of any type as its user would write it."""
    if isinstance(cell, str):
        return cell
    if isinstance(cell, float):
        return "" if math.isnan(cell) else str(cell).removesuffix(".0")
    if isinstance(cell, bytes):
        return cell.decode(errors="replace")
    if cell is None or cell is pd.NA or cell is pd.NaT:
        return ""
    if isinstance(cell, bool | np.bool_):
        return str(cell).lower()
    if isinstance(cell, datetime.datetime):
        return str(cell).removesuffix(" 00:00:00")
    return str(cell)


def from_cells(cells: Cells) -> RawColumn:
    """Python values of any mix of types."""
    numbers = np.array([cell if type(cell) is float else _as_number(cell) for cell in cells], dtype=float)
    texts: list[str | None] = [None] * len(cells)
    for position in np.flatnonzero(np.isnan(numbers)).tolist():
        texts[position] = cell_text(cells[position])
    return RawColumn(numbers, as_texts(texts))


def _as_number(cell: object) -> float:
    return float(cell) if _is_number(cell) else math.nan


def _is_number(cell: object) -> TypeGuard[SupportsFloat]:
    if isinstance(cell, str | bool):
        return False
    if isinstance(cell, float):
        return True
    return isinstance(cell, Real | Decimal) and abs(float(cell)) < LARGEST_EXACT


def as_texts(cells: Cells) -> pa.ChunkedArray:
    return pa.chunked_array([pa.array(cells, pa.string())])


def texts_of(values: pd.Series | np.ndarray) -> pa.ChunkedArray:
    """Values of one type as text, each distinct value written once."""
    codes, distinct = pd.factorize(values)
    return as_texts(list(map(cell_text, distinct.tolist()))).take(pa.array(codes, mask=codes < 0))


def from_series(series: pd.Series) -> RawColumn:
    if isinstance(series.dtype, pd.CategoricalDtype):
        levels = series.cat.categories.tolist()
        if all(map(_is_number, levels)):
            return RawColumn(series.astype(float).to_numpy(), labels={each: cell_text(each) for each in levels})
        return RawColumn(texts=texts_of(series), order=list(map(cell_text, levels)))
    if series.dtype.kind == "f" and getattr(series.dtype, "itemsize", 8) == 4:  # as typed: 0.7, not 0.699999988
        typed = pa.array(series.to_numpy(dtype=np.float32, na_value=np.nan)).cast(pa.string()).cast(pa.float64())
        return RawColumn(typed.to_numpy())
    if series.dtype.kind in "iuf":
        numbers = series.to_numpy(dtype=float, na_value=np.nan)
        if series.dtype.kind == "f" or not (np.abs(numbers) >= LARGEST_EXACT).any():
            return RawColumn(numbers)
    if series.dtype.kind == "M" and isinstance(series.dtype, np.dtype):
        written = pa.chunked_array([pa.array(series)]).cast(pa.string())
        return RawColumn(texts=pc.replace_substring_regex(written, r" 00:00:00(\.0+)?$|\.0+$", ""))
    if series.dtype.kind in "bMm" or pd.api.types.infer_dtype(series) in ("date", "datetime"):
        return RawColumn(texts=texts_of(series))
    if pd.api.types.infer_dtype(series) == "string":
        return RawColumn(texts=pa.table({"texts": series}).column(0).cast(pa.large_string()))
    return from_cells(series.tolist())
