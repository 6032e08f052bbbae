"""A table as LaTeX that fits the line of a plain article, and spreads over a wider one."""

from collections.abc import Iterator, Sequence

from reportgen.report.document import Document, Number, RowGroup, Table
from reportgen.report.writers.export.latex_text import DEFINITIONS, escape
from reportgen.report.writers.table_layout import SetColumn, SetPart, SetRow, set_table, split_at_point

# Computer Modern's digits are half an em wide. Its signs and spaces are wider than the layout's estimates.
_DIGIT = 0.575  # em
_ARTICLE_LINE = 345 / 8.5  # em: 345 points, in \footnotesize
_ALIGNMENTS = {"left": r"\raggedright", "centre": r"\centering", "right": r"\raggedleft", "decimal": r"\centering"}


def table_latex(document: Document, table: Table) -> str:
    first, *others = set_table(table, document.plain, line=_ARTICLE_LINE / _DIGIT)
    lines = _part(document, first, rf"\caption{{{escape(document.plain(table.caption))}}}")
    for part in others:
        lines.append(r"\addtocounter{table}{-1}")
        lines += _part(document, part, rf"\caption[]{{{escape(document.words.continued)}}}")
    lines += (rf"{{\raggedright\noindent {escape(document.plain(note))}\par}}" for note in table.notes)
    definitions = DEFINITIONS if any(r"\reportchar" in line for line in lines) else ()
    opening = r"\begingroup\footnotesize\setlength{\tabcolsep}{3pt}\setlength{\LTcapwidth}{\linewidth}"
    return "\n".join(
        [r"% Needs \usepackage{array,booktabs,longtable}", *definitions, opening, *lines, r"\endgroup", ""]
    )


def _part(document: Document, part: SetPart, caption: str) -> list[str]:
    headings = _line([escape(each.column.heading) for each in part.columns])
    head = [r"\toprule", *_spanners(part), headings, r"\midrule"]
    columns = "".join(_box([each], each.column.align) for each in part.columns)
    return [
        rf"\begin{{longtable}}{{{columns}}}",
        caption + r" \\",
        *head,
        r"\endfirsthead",
        *head,
        r"\endhead",
        r"\bottomrule",
        r"\endfoot",
        *(_row(document, part, row) for row in part.rows),
        r"\end{longtable}",
    ]


def _box(columns: Sequence[SetColumn], align: str) -> str:
    """A column as wide as these together, in which text wraps."""
    thousandths = sum(int(1000 * each.share) for each in columns)
    width = rf"\dimexpr {thousandths / 1000:.3f}\linewidth-2\tabcolsep\relax"
    return rf">{{{_ALIGNMENTS[align]}\arraybackslash\hspace{{0pt}}}}p{{{width}}}"


def _across(columns: Sequence[SetColumn], align: str, content: str) -> str:
    return rf"\multicolumn{{{len(columns)}}}{{{_box(columns, align)}}}{{{content}}}"


def _spanners(part: SetPart) -> Iterator[str]:
    cells = []
    rules = []
    start = 0
    for heading, span in part.spanners:
        cells.append(_across(part.columns[start : start + span], "centre", escape(heading)))
        if heading:
            rules.append(rf"\cmidrule(lr){{{start + 1}-{start + span}}}")
        start += span
    if cells:
        yield _line(cells)
        yield from rules


def _row(document: Document, part: SetPart, row: SetRow | RowGroup) -> str:
    if isinstance(row, RowGroup):
        return _across(part.columns, "left", rf"\textbf{{{escape(row.heading)}}}") + r" \\*"
    cells = [
        _number(cell, column, part.stacked) if isinstance(cell, Number) else escape(document.plain(cell))
        for cell, column in zip(row.cells, part.columns, strict=True)
    ]
    indent = r"\hangindent1em\quad " if row.indented else ""
    return indent + _line(cells)


def _number(number: Number, column: SetColumn, stacked: bool) -> str:
    """Two boxes that meet at the decimal point."""
    whole, fraction = map(escape, split_at_point(number.value))
    under = ""
    if number.interval and stacked:
        under = rf"\par({escape(number.interval)})"
    elif number.interval:
        fraction += f" ({escape(number.interval)})"
    left = rf"\makebox[{column.whole * _DIGIT:.2f}em][r]{{{whole}}}"
    right = rf"\makebox[{(column.numbers - column.whole) * _DIGIT:.2f}em][l]{{{fraction}}}"
    return left + right + under


def _line(cells: list[str]) -> str:
    return " & ".join(cells) + r" \\"
