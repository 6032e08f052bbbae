"""Tables in Word."""

from collections.abc import Iterable, Sequence

from docx.document import Document as WordFile
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.shared import Mm
from docx.table import Table as WordTable
from docx.table import _Cell as WordCell
from docx.text.paragraph import Paragraph

from reportgen.report.document import Cell, Document, Number, RowGroup
from reportgen.report.writers.docx.styles import CELL_MARGIN, rule
from reportgen.report.writers.docx.text import add_run, add_text, element, set_style
from reportgen.report.writers.house import TEXT_WIDTH
from reportgen.report.writers.table_layout import SetColumn, SetPart, SetRow

_DIGIT = 1.57  # millimetres, in the tables' font
_INDENT = 2.5
_ALIGNMENTS = {
    "left": WD_ALIGN_PARAGRAPH.LEFT,
    "centre": WD_ALIGN_PARAGRAPH.CENTER,
    "right": WD_ALIGN_PARAGRAPH.RIGHT,
    "decimal": WD_ALIGN_PARAGRAPH.CENTER,
}


def new_table(word: WordFile, shares: Sequence[float], style: str) -> WordTable:
    table = word.add_table(0, len(shares), style)
    table.autofit = False
    for column, share in zip(table.columns, shares, strict=True):
        column.width = Mm(share * TEXT_WIDTH)
    return table


def add_row(table: WordTable, spans: Iterable[int] = (), header: bool = False, splits: bool = False) -> list[WordCell]:
    """The cells of a new row. A header row repeats on each page; only a row that `splits` may run over one."""
    row = table.add_row()._tr
    flags = {"cantSplit": not splits, "tblHeader": header}
    row.get_or_add_trPr().extend([element(flag) for flag, is_set in flags.items() if is_set])
    for place, span in enumerate(spans):
        first, *covered = row.tc_lst[place : place + span]
        first.grid_span = span
        first.width = sum(cell.width for cell in (first, *covered))
        for cell in covered:
            row.remove(cell)
    return [WordCell(cell, table) for cell in row.tc_lst]


def first_line(cell: WordCell, style: str) -> Paragraph:
    return set_style(cell.paragraphs[0], style)


def underline(cell: WordCell) -> None:
    cell._tc.get_or_add_tcPr().extend([element("tcBorders", rule("bottom", 4)), element("vAlign", val="bottom")])


def add_part(word: WordFile, document: Document, part: SetPart, has_notes: bool) -> None:
    table = new_table(word, [each.share for each in part.columns], "Report Table")
    _add_headings(table, part)
    tied = part.tied_rows
    for place, row in enumerate(part.rows, 1):
        if isinstance(row, RowGroup):
            add_run(first_line(add_row(table, [len(part.columns)])[0], "Table Heading"), row.heading)
        else:
            keep = has_notes if place == len(part.rows) else part.is_short or place in tied
            _add_cells(add_row(table), document, part, row, keep)


def _add_headings(table: WordTable, part: SetPart) -> None:
    if part.spanners:
        cells = add_row(table, [span for _, span in part.spanners], header=True)
        for cell, (heading, _) in zip(cells, part.spanners, strict=True):
            _add_heading(cell, heading, "centre", ruled=bool(heading))
    for cell, each in zip(add_row(table, header=True), part.columns, strict=True):
        _add_heading(cell, each.column.heading, each.column.align, ruled=True)


def _add_heading(cell: WordCell, heading: str, align: str, ruled: bool) -> None:
    line = first_line(cell, "Table Heading")
    line.alignment = _ALIGNMENTS[align]
    add_run(line, heading)
    if ruled:
        underline(cell)


def _add_cells(cells: list[WordCell], document: Document, part: SetPart, row: SetRow, keep_with_next: bool) -> None:
    for cell, content, column in zip(cells, row.cells, part.columns, strict=True):
        _fill(cell, document, content, column, part.stacked)
    if row.indented:
        cells[0].paragraphs[0].paragraph_format.left_indent = Mm(_INDENT)
    for line in cells[0].paragraphs:  # Word goes by a row's first cell
        line.paragraph_format.keep_with_next = keep_with_next


def _fill(cell: WordCell, document: Document, content: Cell, column: SetColumn, stacked: bool) -> None:
    line = first_line(cell, "Table Text")
    if isinstance(content, Number) and column.column.align == "decimal":
        middle = column.share * TEXT_WIDTH / 2 - CELL_MARGIN
        line.paragraph_format.left_indent = Mm(max(0.0, middle - column.start(content) * _DIGIT))
        line.paragraph_format.right_indent = Mm(-CELL_MARGIN)  # a little room to spare, so that no number wraps
    else:
        line.alignment = _ALIGNMENTS[column.column.align]
    add_text(line, document, content.value if isinstance(content, Number) else content)
    if isinstance(content, Number) and content.interval:
        _add_interval(cell, content.interval, stacked)


def _add_interval(cell: WordCell, interval: str, stacked: bool) -> None:
    if stacked:
        line = set_style(cell.add_paragraph(), "Table Interval")
        add_run(line, f"({interval})", "Interval")
    else:
        add_run(cell.paragraphs[0], f" ({interval})", "Interval")
