"""CSV and its relatives.

The file is read in blocks. Arrow takes each block that is plainly rectangular; the first and last rows and any
untidy block go row by row. Both ways give the cells as text, so numbers are parsed in one place.
"""

import csv
import io
import math
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import IO, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from reportgen.data.files.header import SEARCHED_ROWS, find_header
from reportgen.data.files.layout import FileLayout, cells_at
from reportgen.data.files.raw import RawColumn, RawTable, as_texts
from reportgen.data.files.rows import ColumnContents, GridRow, keys, may_be_shifted
from reportgen.data.files.text import open_text
from reportgen.data.files.totals import may_hold_total, reads_as_total
from reportgen.data.table import Note, Request
from reportgen.errors import InputError, first_rows
from reportgen.spelling import PADDING
from reportgen.study.data import Source

BLOCK_CHARACTERS = 2**19
EDGE_ROWS = 2 * SEARCHED_ROWS  # at the top they hold the header and the sample of rows after it
_LINE_CHARACTERS = 2**24
_SEPARATORS = ";,\t| "  # the first wins a tie, so a lone column may hold decimal commas


@dataclass(frozen=True)
class _Piece:
    rows: np.ndarray
    texts: dict[int, pa.ChunkedArray]  # by the position of the column


class _ReadBlock(NamedTuple):
    plain: _Piece | None  # what Arrow took
    rows: list[GridRow]  # after that


class _Blocks:
    """Whole lines of a file, a block at a time, with one block read ahead."""

    def __init__(self, stream: IO[str], name: str) -> None:
        self._stream = stream
        self._name = name
        self._ahead = self._read().removeprefix("\ufeff")

    def _read(self) -> str:
        block = self._stream.read(BLOCK_CHARACTERS)
        rest = self._stream.readline(_LINE_CHARACTERS)
        if len(rest) == _LINE_CHARACTERS:
            raise InputError(f"{self._name} has a line of more than {_LINE_CHARACTERS:,} characters; save it as CSV.")
        return block + rest

    def take(self) -> str:
        """The last block is never short, so that it holds all the notes under the table."""
        block = self._ahead
        self._ahead = self._read()
        if len(self._ahead) < BLOCK_CHARACTERS:
            block += self._ahead
            self._ahead = ""
        return block

    def put_back(self, lines: Sequence[str]) -> None:
        self._ahead = "".join([*lines, self._ahead])

    @property
    def finished(self) -> bool:
        return not self._ahead


def read_delimited(path: Path, source: Source, request: Request) -> RawTable:
    with open_text(path, source.encoding, request.required) as stream:
        blocks = _Blocks(stream, path.name)
        first = blocks.take()
        if not first.strip(PADDING):
            raise InputError(f"{path.name} is empty; export the data again.")
        separator, header_at = _dialect(first, request)
        # The layout must see every caption of a total in the first block.
        is_edge_enough = not may_hold_total(first.split("\n", EDGE_ROWS)[-1])
        rows = _parse(first, blocks, separator, 1, path.name, most=EDGE_ROWS if is_edge_enough else math.inf)
        rows[header_at] = _with_row_names(rows[header_at:], first, separator)
        layout = FileLayout.of(rows, header_at, request, path.name)
        pieces, notes = _read_body(rows[header_at + 1 :], rows[-1].number + 1, blocks, separator, layout)
    if not source.encoding and not stream.encoding.lower().startswith(("utf", "ascii")):
        notes.append(Note("encoding", {"file": path.name, "encoding": stream.encoding}))
    return RawTable(
        name=path.name,
        rows=np.concatenate([piece.rows for piece in pieces]),
        columns={column: RawColumn(texts=_joined(pieces, at)) for column, at in layout.positions.items()},
        header=layout.header,
        notes=notes,
        sample=layout.sample_cells,
        point_is_usual=separator in ", " or len(layout.header) == 1,
        called_totals=[reads_as_total(_joined(pieces, at)) for at in layout.captions],
    )


def _joined(pieces: Sequence[_Piece], position: int) -> pa.ChunkedArray:
    return pa.chunked_array([chunk for piece in pieces for chunk in piece.texts[position].chunks], pa.string())


def _dialect(block: str, request: Request) -> tuple[str, int]:
    """The separator under which a row holds most of the required names, and the position of that row."""
    declared = re.match(r'"?sep=(.)"?[;,\t]*\n', block, re.IGNORECASE)
    separators = declared[1] if declared else [each for each in _SEPARATORS if each in block or each == ";"]
    found = {each: find_header(_opening_rows(block, each), request) for each in separators}
    best = max(found, key=lambda each: (found[each].matches, each != " ", found[each].words))
    return best, found[best].position


def _opening_rows(block: str, separator: str) -> list[list[str]]:
    rows: list[list[str]] = []
    with suppress(csv.Error):  # under a wrong separator, quotes need not pair
        rows.extend(islice(csv.reader(io.StringIO(block), delimiter=separator, skipinitialspace=True), SEARCHED_ROWS))
    return rows


def _with_row_names(rows: Sequence[GridRow], block: str, separator: str) -> GridRow:
    """The header, moved one place right where R's `write.table` began each row with its quoted number."""
    header = rows[0]
    body = [row.cells for row in rows[1:SEARCHED_ROWS] if row.cells]
    one_longer = all(len(cells) == len(header.cells) + 1 for cells in body) and any(cells[-1] for cells in body)
    if not one_longer or not all(str(cells[0]).isdigit() for cells in body):
        return header
    is_quoted = f'\n"{body[0][0]}"{separator}' in block
    return GridRow(header.number, ["", *header.cells]) if is_quoted else header


def _parse(block: str, blocks: _Blocks, separator: str, start: int, name: str, most: float = math.inf) -> list[GridRow]:
    """Up to `most` rows of a block, and of later blocks where a quoted field runs on into them."""
    lines = io.StringIO(block).readlines()

    def running_on() -> Iterator[str]:
        yield from lines
        while not blocks.finished:
            more = io.StringIO(blocks.take()).readlines()
            lines.extend(more)
            yield from more

    reader = csv.reader(running_on(), delimiter=separator, skipinitialspace=True)
    rows: list[GridRow] = []
    try:
        while (done := reader.line_num) < len(lines) and len(rows) < most:
            cells = next(reader)
            if reader.line_num > done + 1:  # only a well-formed quotation may span lines
                list(csv.reader(lines[done : reader.line_num], delimiter=separator, skipinitialspace=True, strict=True))
            rows.append(GridRow(start + len(rows), cells))
    except csv.Error:
        raise InputError(
            f"{name} has a quotation mark in row {start + len(rows)} that is not closed; close it or remove it."
        ) from None
    blocks.put_back(lines[reader.line_num :])
    return rows


def _read_body(
    rows: Sequence[GridRow], start: int, blocks: _Blocks, separator: str, layout: FileLayout
) -> tuple[list[_Piece], list[Note]]:
    """Read on from `rows`, which end before row `start`."""
    pieces = []
    profile = ColumnContents(layout.sample_cells)
    while not blocks.finished:
        block = blocks.take()
        is_last = blocks.finished
        plain, later = (_last_block if is_last else _middle_block)(block, blocks, separator, start, layout)
        if rows and (plain or not is_last):  # else the notes under the table may begin among `rows`
            pieces.append(_piece(layout.data_rows(rows), layout, profile))
            rows = []
        if plain:
            pieces.append(plain)
            start += len(plain.rows)
        rows = [*rows, *later]
        start += len(later)
    rows, notes = layout.without_footer(layout.data_rows(rows))
    return [*pieces, _piece(rows, layout, profile)], notes


def _middle_block(block: str, blocks: _Blocks, separator: str, start: int, layout: FileLayout) -> _ReadBlock:
    if plain := _plain_piece(block, separator, start, layout):
        return _ReadBlock(plain, [])
    return _ReadBlock(None, _parse(block, blocks, separator, start, layout.name))


def _last_block(block: str, blocks: _Blocks, separator: str, start: int, layout: FileLayout) -> _ReadBlock:
    """Arrow takes all but its last rows, if so many of those are data that no note can stand before them."""
    most = block[: len(block.rsplit("\n", EDGE_ROWS)[0]) + 1]
    if block.count("\n") > EDGE_ROWS and (plain := _plain_piece(most, separator, start, layout)):
        rows = _parse(block[len(most) :], blocks, separator, start + len(plain.rows), layout.name)
        data, _ = layout.without_footer(layout.data_rows(rows))
        if len(data) >= SEARCHED_ROWS:
            return _ReadBlock(plain, rows)
    return _ReadBlock(None, _parse(block, blocks, separator, start, layout.name))


def _piece(rows: Sequence[GridRow], layout: FileLayout, profile: ColumnContents) -> _Piece:
    _refuse_ragged(rows, layout, profile)
    texts = {at: as_texts(cells_at(rows, at)) for at in layout.kept}
    return _Piece(np.array([row.number for row in rows], dtype=np.int64), texts)


def _refuse_ragged(rows: Sequence[GridRow], layout: FileLayout, profile: ColumnContents) -> None:
    width = len(layout.header)
    usual = layout.usual_length
    ragged = [
        number
        for number, cells in rows
        if (len(cells) > width and keys(cells[width:]))
        or (len(cells) != usual and may_be_shifted(cells, usual, profile))
    ]
    if ragged:
        raise InputError(
            f"{layout.name} does not have one field for each of its {len(keys(layout.header))} columns in "
            f"{first_rows(ragged)}, so values may stand under the wrong name; add the separators that are missing, "
            "or put quotation marks round values that hold one."
        )


def _needs_care(block: str, separator: str) -> bool:
    """Whether Arrow would split the block otherwise than `csv` does, which skips the spaces before a field."""
    if separator == " " and ("  " in block or "\n " in block):
        return True
    if '"' not in block:
        return False
    return block.count('"') % 2 == 1 or f'{separator} "' in block or '\n "' in block


def _plain_piece(block: str, separator: str, start: int, layout: FileLayout) -> _Piece | None:
    """The wanted columns of a block in which every line is a full row of data, else nothing."""
    if _needs_care(block, separator):
        return None
    try:
        table = _arrow_table(block.encode(), separator, layout.usual_length, layout)
    except pa.ArrowInvalid:
        return None
    if table.num_rows != block.count("\n") or _has_other_rows(table, layout):
        return None
    texts = {at: table[str(at)] for at in layout.kept}
    if separator != " " and (f"{separator} " in block or "\n " in block or block[0] == " "):
        texts = {at: pc.utf8_ltrim(each, " ") for at, each in texts.items()}
    return _Piece(np.arange(start, start + table.num_rows), texts)


def _arrow_table(block: bytes, separator: str, length: int, layout: FileLayout) -> pa.Table:
    """Columns are named by position. Unnamed ones past the header come too, since they must be empty."""
    wanted = [str(at) for at in sorted({*layout.kept, *range(len(layout.header), length)})]
    return pyarrow.csv.read_csv(
        pa.py_buffer(block),
        pyarrow.csv.ReadOptions(column_names=list(map(str, range(length))), use_threads=False, block_size=len(block)),
        pyarrow.csv.ParseOptions(delimiter=separator),
        pyarrow.csv.ConvertOptions(include_columns=wanted, column_types=dict.fromkeys(wanted, pa.string())),
    )


def _has_other_rows(table: pa.Table, layout: FileLayout) -> bool:
    """Whether a row may be empty, repeat the header or a title, or run past the header."""
    unnamed = [table[at] for at in table.column_names if int(at) >= len(layout.header)]
    if any(pc.any(pc.not_equal(cells, "")).as_py() for cells in unnamed):
        return True
    return any(_has_row_like(table, skipped, layout) for skipped in layout.skipped)


def _has_row_like(table: pa.Table, row: tuple[str, ...], layout: FileLayout) -> bool:
    for at in layout.positions.values():
        key = row[at] if at < len(row) else ""
        cells = pc.utf8_trim(table[str(at)], PADDING)
        table = table.filter(_may_be_spelt_as(cells, key) if key else pc.equal(cells, ""))
        if not table.num_rows:
            return False
    return True


def _may_be_spelt_as(cells: pa.ChunkedArray, key: str) -> pa.ChunkedArray:
    """Only of plain ASCII is the lower case sure to be the `level_key`."""
    is_unsure = pc.or_(pc.invert(pc.string_is_ascii(cells)), pc.match_substring(cells, "  "))
    return pc.or_(is_unsure, pc.equal(pc.ascii_lower(cells), key))
