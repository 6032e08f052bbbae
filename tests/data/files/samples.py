"""A small table, and ways to write it and read it back."""

import openpyxl
import pandas as pd
import pytest

from reportgen.data.files import RawFile
from reportgen.data.table import Request
from reportgen.errors import InputError
from reportgen.study.data import Source

HEADER = ["id", "age", "sex", "cost", "died"]
ROWS = [
    ["P1", 61.5, "male", 1250.75, 1],
    ["P2", 48.0, "female", -310.5, 0],
    ["P3", 72.25, "female", 18000.0, 1],
    ["P4", 55.0, "male", 99.0, 0],
    ["P5", 80.5, "male", 2400.25, 1],
    ["P6", 39.0, "female", 7.5, 0],
]
WANTED = HEADER[1:]
VALUES = {name: [row[at] for row in ROWS] for at, name in enumerate(HEADER) if name in WANTED}


def csv_text(rows=(HEADER, *ROWS), separator=",", cell=str):
    return "".join(separator.join(map(cell, row)) + "\n" for row in rows)


def write(path, content):
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def write_workbook(path, hidden=(), **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        sheet.sheet_state = "hidden" if title in hidden else "visible"
        for row in rows:
            sheet.append(row)
    book.active = next(at for at, title in enumerate(sheets) if title not in hidden)
    book.save(path)
    return path


def read_file(path, source, request):
    return RawFile.read(path, path.name, source, request).table(request)


def read(path, required=WANTED, sheet=None, encoding=None, decimal=None, **request):
    source = Source(path=path.name, sheet=sheet, encoding=encoding, decimal=decimal)
    return read_file(path, source, Request(required=required, **request))


def column(cells, **request):
    """A DataFrame with one column, x."""
    return read_frame(pd.DataFrame({"x": cells}), "the data", Request(required=["x"], **request))


def cases(table):
    return [note.case for note in table.notes]


def refusal(*arguments, reader=read, **settings):
    with pytest.raises(InputError) as caught:
        reader(*arguments, **settings)
    return str(caught.value)


def values(table):
    return {name: [None if pd.isna(each) else each for each in column] for name, column in table.frame.items()}


def levels(table, column):
    return list(table.frame[column].cat.categories)


def read_frame(frame, name, request):
    return RawFile.read(frame, name, Source(), request).table(request)
