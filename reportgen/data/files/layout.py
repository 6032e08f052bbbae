"""The table within a grid of cells: its header, its rows, and what stands round it."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from reportgen.data.files.header import SEARCHED_ROWS, locate
from reportgen.data.files.raw import Cells, cell_text
from reportgen.data.files.rows import Profile, Row, footer_start, keys
from reportgen.data.table import Note, Request
from reportgen.spelling import level_key


@dataclass(frozen=True)
class Layout:
    name: str
    header: Cells
    positions: Mapping[str, int]
    skipped: frozenset[tuple[str, ...]]  # the empty row, the header and the titles, wherever they come again
    sample: Sequence[Row]

    @classmethod
    def of(cls, rows: Sequence[Row], header_at: int, request: Request, name: str) -> "Layout":
        header = rows[header_at].cells
        skipped = frozenset([(), *(keys(row.cells) for row in rows[: header_at + 1])])
        sample = [row for row in rows[header_at + 1 : header_at + SEARCHED_ROWS] if keys(row.cells) not in skipped]
        return cls(name, header, locate(header, request, name), skipped, sample)

    @property
    def sample_cells(self) -> list[Cells]:
        return [row.cells for row in self.sample]

    @property
    def usual_length(self) -> int:
        """The number of fields in most rows, and at least one for each name."""
        lengths = Counter(len(row.cells) for row in self.sample)
        return max(len(keys(self.header)), max(lengths, key=lengths.__getitem__, default=0))

    def data_rows(self, rows: Sequence[Row]) -> list[Row]:
        """Without empty rows and repeats of the header."""
        openings = {each[0] if each else "" for each in self.skipped}
        firsts = {row.cells[0] for row in rows if row.cells}
        suspect = {cell for cell in firsts if level_key(cell_text(cell)) in openings}
        return [
            row for row in rows if row.cells and (row.cells[0] not in suspect or keys(row.cells) not in self.skipped)
        ]

    def without_footer(self, rows: Sequence[Row]) -> tuple[Sequence[Row], list[str]]:
        """The last data rows less the notes and totals under them, and a note that says so."""
        profile = Profile(list(dict([*self.sample, *rows[-SEARCHED_ROWS:]]).values()))
        start = footer_start(rows, sum(map(bool, keys(self.header))), profile)
        footer = [row.number for row in rows[start:]]
        return rows[:start], [footer_note(self.name, footer)] if footer else []

    def cells(self, rows: Sequence[Row]) -> dict[str, Cells]:
        return {
            column: [row.cells[at] if at < len(row.cells) else "" for row in rows]
            for column, at in self.positions.items()
        }


def footer_note(name: str, rows: Sequence[int]) -> str:
    return Note("footer", {"file": name, "rows": sorted(map(int, rows))[:4]})
