"""Reading data: a format reader gives raw columns, and one shared step makes them numbers, levels or dates."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from reportgen.data.files.columns import Conventions, Screened, screened_columns, typed_table, typed_without_totals
from reportgen.data.files.dataframes import read_dataframe
from reportgen.data.files.dates import Calendar
from reportgen.data.files.decimal_mark import DecimalMark
from reportgen.data.files.factors import spelt_out
from reportgen.data.files.formats import read_raw
from reportgen.data.files.header import locate
from reportgen.data.files.raw import RawTable
from reportgen.data.table import DataTable, Request
from reportgen.errors import InputError
from reportgen.study.data import Source


@dataclass(frozen=True)
class RawFile:
    """A file that has been read, and whose columns can be typed for any of its rows."""

    raw: RawTable
    conventions: Conventions
    sha256: str | None  # a DataFrame has none

    @classmethod
    def read(cls, data: Path | pd.DataFrame, name: str, source: Source, request: Request) -> "RawFile":
        """`name` is what messages call a DataFrame."""
        sha256 = None
        if isinstance(data, Path):
            raw, sha256 = read_raw(data, source, request)
            mark = DecimalMark(raw, source.decimal)
        else:
            raw = read_dataframe(data, name, request)
            mark = DecimalMark(raw, from_file=False)
        if not len(raw.rows):
            raise InputError(f"{raw.name} has column names but no rows of data; export the data again.")
        return cls(raw, Conventions(mark, Calendar(raw, request)), sha256)

    def table(self, request: Request) -> DataTable:
        """All rows but totals."""
        return self._sealed(typed_without_totals(self._wanted(request), request, self.conventions))

    def screened(self, request: Request) -> tuple["RawFile", dict[str, Screened]]:
        """The file without its totals, and what can be read of its columns, with no refusal."""
        raw, columns = screened_columns(self.raw, request, self.conventions)
        return replace(self, raw=raw), columns

    def part(self, rows: np.ndarray, request: Request) -> DataTable:
        """The marked rows of a file that has been screened."""
        raw = self._wanted(request)
        return self._sealed(typed_table(raw if rows.all() else raw.only(rows), request, self.conventions))

    def as_typed(self, names: Sequence[str]) -> pd.DataFrame:
        """Columns that have been read, as the text of their cells."""
        columns = {name: spelt_out(self.raw.columns[name]).to_pandas().array for name in names}
        return pd.DataFrame(columns, index=self.raw.rows)

    def check_header(self, request: Request) -> list[str]:
        """The named columns that the file has. It must have those that are required."""
        return list(locate(self.raw.header, replace(request, everything=False), self.raw.name))

    def _wanted(self, request: Request) -> RawTable:
        found = self.check_header(request)
        if request.everything:
            return self.raw
        return replace(self.raw, columns={name: self.raw.columns[name] for name in found})

    def _sealed(self, table: DataTable) -> DataTable:
        return replace(table, sha256=self.sha256 or _fingerprint(table.frame))


def _fingerprint(frame: pd.DataFrame) -> str:
    digest = hashlib.sha256(json.dumps(list(frame.columns)).encode())
    digest.update(pd.util.hash_pandas_object(frame).to_numpy().tobytes())
    return digest.hexdigest()
