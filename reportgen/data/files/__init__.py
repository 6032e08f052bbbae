"""Reading data: a format reader gives raw columns, and one shared step makes them numbers or levels."""

import hashlib
import json
from dataclasses import replace
from pathlib import Path

import pandas as pd

from reportgen.data.files.columns import typed_table
from reportgen.data.files.decimal_mark import DecimalMark
from reportgen.data.files.formats import read_raw
from reportgen.data.files.stored import read_dataframe
from reportgen.data.table import Request, Table
from reportgen.study.schema import Source


def read_file(path: Path, source: Source, request: Request) -> Table:
    raw, sha256 = read_raw(path, source, request)
    return typed_table(raw, request, DecimalMark(raw, source.decimal), sha256)


def read_frame(frame: pd.DataFrame, name: str, request: Request) -> Table:
    raw = read_dataframe(frame, name, request)
    table = typed_table(raw, request, DecimalMark(raw, from_file=False), sha256="")
    return replace(table, sha256=_fingerprint(table.frame))


def _fingerprint(frame: pd.DataFrame) -> str:
    digest = hashlib.sha256(json.dumps(list(frame.columns)).encode())
    digest.update(pd.util.hash_pandas_object(frame).to_numpy().tobytes())
    return digest.hexdigest()
