"""DataFrames, and Parquet files, which are read as the frames that were saved in them."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd
import pyarrow as pa

from reportgen.data.files.header import locate
from reportgen.data.files.raw import RawColumn, RawTable, check_size, from_series, numbered_table
from reportgen.data.table import Request
from reportgen.study.data import Source

if TYPE_CHECKING:
    from pyarrow.parquet import FileMetaData


def read_dataframe(frame: pd.DataFrame, name: str, request: Request) -> RawTable:
    check_size(name, rows=len(frame))
    header = list(frame.columns)
    columns = {column: from_series(frame.iloc[:, at]) for column, at in locate(header, request, name).items()}
    return numbered_table(name, header, len(frame), columns)


def read_parquet(path: Path, source: Source, request: Request) -> RawTable:
    import pyarrow.parquet

    with path.open("rb") as binary, pyarrow.parquet.ParquetFile(binary) as file:
        schema = file.schema_arrow
        rows = file.metadata.num_rows
        stored = _wanted(schema, request, path.name)
        unpacked = _unpacked_size(file.metadata, set(stored.values()))
        check_size(path.name, rows=rows, unpacked=max(unpacked, 8 * rows * len(stored)))
        categorical = _categorical(schema)
        columns = {
            column: _from_arrow(file.read([field]).column(0), field in categorical) for column, field in stored.items()
        }
    return numbered_table(path.name, schema.names, rows, columns)


def _wanted(schema: pa.Schema, request: Request, name: str) -> dict[str, str]:
    """The field that holds each column. A saved index is read only where the study names it."""
    index = (schema.pandas_metadata or {}).get("index_columns", [])
    named = locate(schema.names, replace(request, everything=False), name)
    fields = {column: schema.names[at] for column, at in locate(schema.names, request, name).items()}
    return {column: field for column, field in fields.items() if column in named or field not in index}


def _categorical(schema: pa.Schema) -> set[str]:
    """Arrow restores categories only if they are text; pandas notes all of them in the file."""
    described = (schema.pandas_metadata or {}).get("columns", [])
    return {each.get("field_name", each["name"]) for each in described if each["pandas_type"] == "categorical"}


def _unpacked_size(metadata: "FileMetaData", wanted: set[str]) -> int:
    groups = map(metadata.row_group, range(metadata.num_row_groups))
    chunks = (group.column(at) for group in groups for at in range(group.num_columns))
    return sum(chunk.total_uncompressed_size for chunk in chunks if chunk.path_in_schema in wanted)


def _from_arrow(values: pa.ChunkedArray, categorical: bool) -> RawColumn:
    exact = pa.types.is_integer(values.type)  # NumPy would round long identifiers where some are missing
    series = values.to_pandas(types_mapper=pd.ArrowDtype if exact else None)
    return from_series(series.astype("category") if categorical else series)
