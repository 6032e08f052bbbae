"""Excel workbooks."""

import zipfile
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from python_calamine import CalamineError, CalamineWorkbook, CellError, PasswordError, SheetTypeEnum, SheetVisibleEnum

from reportgen.data.files.header import SEARCHED_ROWS, Candidate, find_header
from reportgen.data.files.layout import Layout
from reportgen.data.files.raw import RawTable, check_size, from_cells
from reportgen.data.files.rows import Row
from reportgen.data.table import Request
from reportgen.errors import InputError, listing, nearest, setting
from reportgen.spelling import level_key
from reportgen.study.schema import Source


def read_workbook(path: Path, source: Source, request: Request) -> RawTable:
    with _open(path) as book:
        sheet = (
            _named_sheet(book, source.sheet, path.name) if source.sheet else _fitting_sheet(book, request, path.name)
        )
        name = f'{path.name} (sheet "{sheet.name}")' if len(book.sheet_names) > 1 else path.name
    check_size(name, rows=sheet.height - 1)
    rows = list(_rows(sheet))
    if not rows:
        raise InputError(f"{name} is empty; export the data again.")
    header_at = _header(rows, request).position
    layout = Layout.of(rows, header_at, request, name)
    body, notes = layout.without_footer(layout.data_rows(rows[header_at + 1 :]))
    return RawTable(
        name=name,
        rows=np.array([row.number for row in body], dtype=np.int64),
        columns={column: from_cells(cells) for column, cells in layout.cells(body).items()},
        header=layout.header,
        notes=notes,
        sample=layout.sample_cells,
        point_is_usual=False,
        may_end_in_totals=True,
    )


def _open(path: Path) -> CalamineWorkbook:
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            check_size(path.name, unpacked=sum(part.file_size for part in archive.infolist()))
    try:
        with path.open("rb") as file:  # read by content, since xls and xlsx are often given each other's suffix
            return CalamineWorkbook.from_filelike(file)
    except PasswordError:
        raise InputError(f"{path.name} is protected by a password; save a copy without one.") from None


def _rows(sheet: Any) -> Iterator[Row]:
    """Those that are not empty, with error cells as their text."""
    for number, cells in enumerate(sheet.iter_rows(preserve_errors=True), 1):
        if CellError in map(type, cells):
            yield Row(number, [cell.value if isinstance(cell, CellError) else cell for cell in cells])
        elif cells.count("") < len(cells):
            yield Row(number, cells)


def _header(rows: Iterable[Row], request: Request) -> Candidate:
    return find_header([row.cells for row in islice(rows, SEARCHED_ROWS)], request)


def _load(book: CalamineWorkbook, title: str, name: str) -> Any:
    try:
        return book.get_sheet_by_name(title, load_merged_cells=False)
    except CalamineError as error:
        if "limit" not in str(error):
            raise
        raise InputError(
            f'The sheet "{title}" of {name} spans too many cells; clear any far from the table, or save it as CSV.'
        ) from None


def _named_sheet(book: CalamineWorkbook, wanted: str, name: str) -> Any:
    titles = book.sheet_names
    alike = [title for title in titles if level_key(title) == level_key(wanted)]
    if not alike:
        raise InputError(f'{name} has no sheet "{wanted}"{nearest(wanted, titles)}; its sheets are {listing(titles)}.')
    return _load(book, wanted if wanted in alike else alike[0], name)


def _fitting_sheet(book: CalamineWorkbook, request: Request, name: str) -> Any:
    """The visible sheet that has all required columns; failing that, the one that comes closest."""
    worksheets = [each for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
    visible = {
        each.name: _load(book, each.name, name) for each in worksheets if each.visible == SheetVisibleEnum.Visible
    }
    lacking = {title: _lacking(sheet, request) for title, sheet in visible.items()}
    fitting = [title for title, count in lacking.items() if not count]
    if len(fitting) > 1:
        raise InputError(
            f"{name} has the columns on the sheets {listing(fitting)}; choose, as in {setting('sheet', fitting[0])}."
        )
    if not fitting:
        _refuse_hidden(book, [each.name for each in worksheets if each.name not in visible], request, name)
    return visible[min(visible, key=lambda title: (lacking[title], -visible[title].height))]


def _refuse_hidden(book: CalamineWorkbook, hidden: list[str], request: Request, name: str) -> None:
    for title in hidden:
        if not _lacking(_load(book, title, name), request):
            raise InputError(
                f'{name} has the columns only on the hidden sheet "{title}"; read it with {setting("sheet", title)}.'
            )


def _lacking(sheet: Any, request: Request) -> int:
    return len(set(map(level_key, request.required))) - _header(_rows(sheet), request).matches
