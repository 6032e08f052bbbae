"""The table within a grid of cells: its header, its rows, and what stands round it."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import compress

from reportgen.cached import cached
from reportgen.data.files.header import SEARCHED_ROWS, locate
from reportgen.data.files.raw import Cells, as_texts, cell_text
from reportgen.data.files.rows import ColumnContents, GridRow, footer_start, keys
from reportgen.data.files.totals import reads_as_total
from reportgen.data.table import Note, Request
from reportgen.spelling import level_key


@dataclass(frozen=True)
class FileLayout:
    name: str
    header: Cells
    positions: Mapping[str, int]
    skipped: frozenset[tuple[str, ...]]  # the empty row, the header and the titles, wherever they come again
    sample: Sequence[GridRow]
    captions: Sequence[int]  # the positions of columns with words such as "Total"

    @classmethod
    def of(cls, rows: Sequence[GridRow], header_at: int, request: Request, name: str) -> "FileLayout":
        header = rows[header_at].cells
        skipped = frozenset([(), *(keys(row.cells) for row in rows[: header_at + 1])])
        sample = _without(rows[header_at + 1 : header_at + SEARCHED_ROWS], skipped)
        captions = [
            at
            for at in _caption_columns([row.cells for row in rows[header_at + 1 :]])
            if at < len(keys(header)) and not request.is_as_is(cell_text(header[at]))
        ]
        return cls(name, header, locate(header, request, name), skipped, sample, captions)

    @property
    def kept(self) -> list[int]:
        """The positions of the columns that are taken from each row."""
        return sorted({*self.positions.values(), *self.captions})

    @property
    def sample_cells(self) -> list[Cells]:
        return [row.cells for row in self.sample]

    @cached
    def usual_length(self) -> int:
        """The number of fields in most rows, and at least one for each name."""
        lengths = Counter(len(row.cells) for row in self.sample)
        return max(len(keys(self.header)), max(lengths, key=lengths.__getitem__, default=0))

    def data_rows(self, rows: Sequence[GridRow]) -> list[GridRow]:
        """Without empty rows and repeats of the header."""
        return _without(rows, self.skipped)

    def without_footer(self, rows: Sequence[GridRow]) -> tuple[Sequence[GridRow], list[Note]]:
        """The last data rows less the notes and totals under them, and a note that says so."""
        cells_by_number = dict([*self.sample, *rows[-SEARCHED_ROWS:]])
        named_columns = sum(1 for key in keys(self.header) if key)
        start = footer_start(rows, named_columns, ColumnContents(list(cells_by_number.values())))
        footer = [row.number for row in rows[start:]]
        notes = [Note("footer", {"file": self.name, "rows": footer[:4]})] if footer else []
        return rows[:start], notes


def _without(rows: Sequence[GridRow], skipped: frozenset[tuple[str, ...]]) -> list[GridRow]:
    openings = {each[0] if each else "" for each in skipped}
    firsts = {row.cells[0] for row in rows if row.cells}
    suspect = {cell for cell in firsts if level_key(cell_text(cell)) in openings}
    return [row for row in rows if row.cells and (row.cells[0] not in suspect or keys(row.cells) not in skipped)]


def cells_at(rows: Sequence[GridRow], position: int) -> Cells:
    return [row.cells[position] if position < len(row.cells) else "" for row in rows]


def _caption_columns(rows: Sequence[Cells]) -> list[int]:
    texts = list({cell for cells in rows for cell in cells if isinstance(cell, str)})
    captions = set(compress(texts, reads_as_total(as_texts(texts))))
    if not captions:
        return []
    return sorted({at for cells in rows for at, cell in enumerate(cells) if cell in captions})
