"""Formats that store names and types: DataFrames, Parquet, SPSS, Stata and SAS."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from reportgen.data.files.header import locate
from reportgen.data.files.raw import Cells, Column, RawTable, check_size, from_series
from reportgen.data.table import Request
from reportgen.study.schema import Source

_TRANSPORT_RECORD = 80
_READSTAT = {".sav": "read_sav", ".zsav": "read_sav", ".dta": "read_dta", ".sas7bdat": "read_sas7bdat"}


def read_dataframe(frame: pd.DataFrame, name: str, request: Request) -> RawTable:
    check_size(name, rows=len(frame))
    positions = locate(list(frame.columns), request, name)
    return _table(
        name,
        list(frame.columns),
        len(frame),
        {column: from_series(frame.iloc[:, at]) for column, at in positions.items()},
    )


def _table(name: str, header: Cells, rows: int, columns: Mapping[str, Column]) -> RawTable:
    return RawTable(name=name, rows=np.arange(1, rows + 1), columns=columns, header=header)


def read_parquet(path: Path, source: Source, request: Request) -> RawTable:
    import pyarrow.parquet

    with path.open("rb") as binary, pyarrow.parquet.ParquetFile(binary) as file:
        names, rows = file.schema_arrow.names, file.metadata.num_rows
        stored = {column: names[at] for column, at in locate(names, request, path.name).items()}
        unpacked = _unpacked_size(file.metadata, set(stored.values()))
        check_size(path.name, rows=rows, unpacked=max(unpacked, 8 * rows * len(stored)))
        columns = {column: _from_arrow(file.read([each]).column(0)) for column, each in stored.items()}
    return _table(path.name, names, rows, columns)


def _unpacked_size(metadata: Any, wanted: set[str]) -> int:
    groups = map(metadata.row_group, range(metadata.num_row_groups))
    chunks = (group.column(at) for group in groups for at in range(group.num_columns))
    return sum(chunk.total_uncompressed_size for chunk in chunks if chunk.path_in_schema in wanted)


def _from_arrow(values: pa.ChunkedArray) -> Column:
    exact = pa.types.is_integer(values.type)  # NumPy would round long identifiers where some are missing
    return from_series(values.to_pandas(types_mapper=pd.ArrowDtype if exact else None))


def read_statistical(path: Path, source: Source, request: Request) -> RawTable:
    import pyreadstat

    reader = _READSTAT.get(path.suffix.lower(), "read_xport")
    if reader == "read_xport" and path.stat().st_size % _TRANSPORT_RECORD:
        raise EOFError  # the format has no count of rows, so the library takes a file cut short for a whole one
    # Stata's and SAS's lettered codes come as NaN. SPSS declares its codes, and they are applied below.
    options = {"user_missing": True} if reader == "read_sav" else {}
    read = partial(getattr(pyreadstat, reader), path, encoding=source.encoding, **options)
    _, about = read(metadataonly=True)
    names = about.column_names
    stored = {column: names[at] for column, at in locate(names, request, path.name).items()}
    rows = about.number_rows or 0
    check_size(path.name, rows=rows, unpacked=8 * rows * len(stored))
    frame, about = read(usecols=list(dict.fromkeys(stored.values())))
    check_size(path.name, rows=len(frame))
    return _table(
        path.name, names, len(frame), {column: _declared(frame[each], about) for column, each in stored.items()}
    )


def _declared(series: pd.Series, about: Any) -> Column:
    """With the file's missing codes and value labels."""
    if about.readstat_variable_types.get(series.name) == "float":
        series = series.astype(np.float32)
    for span in about.missing_ranges.get(series.name, []):
        series = series.mask(series.between(span["lo"], span["hi"]))
    labels = {code: label for code, label in about.variable_value_labels.get(series.name, {}).items() if label.strip()}
    if pd.api.types.infer_dtype(series) != "string":
        numbered = {float(code): label for code, label in labels.items() if not isinstance(code, str)}
        return replace(from_series(series), labels=numbered)
    if labels and series[series != ""].dropna().isin(labels).all():
        return replace(from_series(series.map(labels)), order=list(labels.values()))
    return from_series(series)
