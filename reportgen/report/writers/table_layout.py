"""Fit a table to the text width, the same way in every format.

Widths are in digits: all digits are equally wide, so padding by them lines numbers up on the decimal point.
The widths of other characters are estimates, which only decide where text wraps.
"""

import math
import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import chain, groupby

from reportgen.prose.text import Text
from reportgen.report.document import Cell, Column, Number, RowGroup, Table

LINE = 112.0  # the digits that fit in the text width
_PADDING = 2.2
_INDENT = 2.0
_LONGEST_WORD = 26.0  # a longer one is broken
_NARROWEST_TEXT = 20.0
_WIDEST_HEADING = 24.0
_MOST_KEPT_TOGETHER = 3  # columns under one spanner
# Rows, with a caption and notes. A longer table may run over a page break.
_HALF_PAGE = 22
_THIRD_OF_PAGE = 17  # for a table in groups, which reads well in pieces
_SHORT_GROUP = 8  # rows under one subheading, which no page break parts from it
_WIDTHS = {" ": 0.4, ".,:;ijlI'": 0.5, "()[]-/tfr": 0.65, "%mwMW": 1.66, "0123456789−+<>–aceksvxyz": 1.0}
_WHOLE_PART = re.compile(r"[^\d]*[\d,]*")


@dataclass(frozen=True)
class SetColumn:
    """A column with its measurements."""

    column: Column
    least: float  # any narrower, and a number or a word would not fit
    most: float  # any wider would save no line
    whole: float  # the widest part of a number before its decimal point
    fraction: float  # the widest part from the point on
    numbers: float  # the width of the numbers as a block, with any intervals beside them
    share: float = 0.0  # of the table's width

    def start(self, number: Number) -> float:
        """How far left of the column's middle this number starts."""
        return self.numbers / 2 - self.whole + _parts(number.value)[0]

    def gap(self, number: Number) -> float:
        """The room after this value that lines its interval up with the others."""
        return self.fraction - _parts(number.value)[1]


@dataclass(frozen=True)
class SetRow:
    cells: tuple[Cell, ...]
    indented: bool


@dataclass(frozen=True)
class SetPart:
    """A table, or as many of its columns as fit, with its labels repeated."""

    columns: tuple[SetColumn, ...]
    rows: tuple[SetRow | RowGroup, ...]
    stacked: bool  # intervals stand under their values
    most_unbroken: int  # rows

    @property
    def spanners(self) -> list[tuple[str, int]]:
        return spanners([each.column for each in self.columns])

    @property
    def least_width(self) -> float:
        """The narrowest that the table can be with these shares; on a narrower screen it scrolls."""
        return max(each.least / each.share for each in self.columns)

    @property
    def is_short(self) -> bool:
        """Whether it is kept on one page."""
        text_wraps = sum(each.most for each in self.columns) > 1.3 * LINE
        lines_to_a_row = 2 if self.stacked or text_wraps else 1
        return len(self.rows) * lines_to_a_row <= self.most_unbroken

    @property
    def tied_rows(self) -> set[int]:
        """The places of the rows that stay on the page of the row above: those of a short group."""
        tied: set[int] = set()
        for is_member, run in groupby(enumerate(self.rows), lambda each: _is_in_group(each[1])):
            places = [place for place, _ in run]
            if is_member and len(places) <= _SHORT_GROUP:
                tied.update(places)
        return tied


def _is_in_group(row: SetRow | RowGroup) -> bool:
    return isinstance(row, SetRow) and row.indented


def set_table(table: Table, plain: Callable[[Text], str], line: float = LINE) -> list[SetPart]:
    rows = grouped_rows(table)
    beside = _measure(table, rows, plain, stacked=False)
    under = beside if _fit(beside, line) else _measure(table, rows, plain, stacked=True)
    groups = _split(under, line)
    stacked = not all(_fit([beside[place] for place in places], line) for places in groups)
    columns = under if stacked else beside
    is_in_groups = not table.is_one_list and any(isinstance(row, RowGroup) for row in rows)
    return [
        SetPart(
            columns=_share_out([columns[place] for place in places], line),
            rows=tuple(_pick(row, places) for row in rows),
            stacked=stacked,
            most_unbroken=_THIRD_OF_PAGE if is_in_groups else _HALF_PAGE,
        )
        for places in groups
    ]


def grouped_rows(table: Table) -> list[SetRow | RowGroup]:
    """The rows, each knowing whether it stands under a subheading."""
    rows: list[SetRow | RowGroup] = []
    indented = False
    for row in table.rows:
        if isinstance(row, RowGroup):
            indented = bool(row.heading)
            if indented:
                rows.append(row)
        else:
            rows.append(SetRow(row + ("",) * (len(table.columns) - len(row)), indented))
    return rows


def spanners(columns: Sequence[Column]) -> list[tuple[str, int]]:
    """The upper row of headings, each with the columns that it spans; empty if there is no such row."""
    runs = [(heading, len(list(run))) for heading, run in groupby(column.spanner for column in columns)]
    return runs if any(heading for heading, _ in runs) else []


def width(text: str) -> float:
    return sum(map(_character_width, text))


@cache
def _character_width(character: str) -> float:
    if unicodedata.east_asian_width(character) in "WF":
        return 2.0
    for characters, size in _WIDTHS.items():
        if character in characters:
            return size
    return 1.25 if character.isupper() else 1.1


def split_at_point(value: str) -> tuple[str, str]:
    """What stands before the decimal point, or before where it would be, and the rest."""
    point = next(_WHOLE_PART.finditer(value)).end()
    return value[:point], value[point:]


def _parts(value: str) -> tuple[float, float]:
    whole, fraction = split_at_point(value)
    return width(whole), width(fraction)


def _measure(
    table: Table, rows: list[SetRow | RowGroup], plain: Callable[[Text], str], stacked: bool
) -> list[SetColumn]:
    body = [row for row in rows if isinstance(row, SetRow)]
    measured = []
    for place, column in enumerate(table.columns):
        cells = [row.cells[place] for row in body]
        numbers = [cell for cell in cells if isinstance(cell, Number)]
        texts = [plain(cell) for cell in cells if not isinstance(cell, Number)]
        indent = _INDENT if place == 0 and any(row.indented for row in body) else 0.0
        measured.append(_measure_column(column, numbers, texts, _PADDING + indent, stacked))
    return measured


def _measure_column(column: Column, numbers: list[Number], texts: list[str], room: float, stacked: bool) -> SetColumn:
    sides = [_parts(each.value) for each in numbers]
    whole = max((before for before, _ in sides), default=0.0)
    fraction = max((after for _, after in sides), default=0.0)
    interval = max((width(f" ({each.interval})") for each in numbers if each.interval), default=0.0)
    block = whole + fraction + (0 if stacked else interval)
    text = max(map(width, texts), default=0.0)
    word = max((width(word) for each in (column.heading, *texts) for word in each.split()), default=0.0)
    least = max(block, interval, min(word * 1.05, _LONGEST_WORD), min(text, _NARROWEST_TEXT))
    most = max(least, text, min(width(column.heading) * 1.05, _WIDEST_HEADING))
    return SetColumn(column, least + room, most + room, whole, fraction, block)


def _fit(columns: list[SetColumn], line: float) -> bool:
    return sum(each.least for each in columns) <= line


def _split(columns: list[SetColumn], line: float) -> list[list[int]]:
    """The columns of each part: as few parts as will fit, evenly filled, each led by the labels."""
    labels = [0, 1] if len(columns) > 2 and columns[1].column.align == "left" else [0]

    def fit(places: list[int]) -> bool:
        return _fit([columns[place] for place in places], line)

    units: list[list[int]] = []  # columns that stay together
    for _, run in groupby(range(len(labels), len(columns)), lambda place: columns[place].column.spanner or place):
        places = list(run)
        if len(places) <= _MOST_KEPT_TOGETHER and fit(labels + places):
            units.append(places)
        else:
            units += [[place] for place in places]
    parts = [labels]
    for count in range(1, len(units) + 1):
        size = math.ceil(len(units) / count)
        parts = [[*labels, *chain(*units[start : start + size])] for start in range(0, len(units), size)]
        if all(map(fit, parts)):
            break
    return parts


def _share_out(columns: list[SetColumn], line: float) -> tuple[SetColumn, ...]:
    """Give each column what it needs, and the spare room first to those whose text would wrap."""
    if not _fit(columns, line):
        columns = _with_narrower_text(columns, line)
    spare = max(0.0, line - sum(each.least for each in columns))
    wanted = sum(each.most - each.least for each in columns)
    granted = min(1.0, spare / wanted) if wanted else 0.0
    rest = max(0.0, spare - wanted) / len(columns)
    widths = [each.least + granted * (each.most - each.least) + rest for each in columns]
    return tuple(replace(each, share=size / sum(widths)) for each, size in zip(columns, widths, strict=True))


def _with_narrower_text(columns: list[SetColumn], line: float) -> list[SetColumn]:
    """Words can break and numbers cannot, so text gives up to half of its room first."""
    text = sum(each.least for each in columns if not each.numbers)
    numbers = sum(each.least for each in columns if each.numbers)
    kept = max(0.5, (line - numbers) / text) if text else 1.0
    return [each if each.numbers else replace(each, least=each.least * kept) for each in columns]


def _pick(row: SetRow | RowGroup, places: list[int]) -> SetRow | RowGroup:
    return row if isinstance(row, RowGroup) else SetRow(tuple(row.cells[place] for place in places), row.indented)
