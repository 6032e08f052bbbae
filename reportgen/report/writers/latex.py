"""A table as LaTeX, for the packages booktabs and longtable. No text becomes a command."""

from collections.abc import Iterator

from reportgen.report.document import Document, Number, RowGroup, Table
from reportgen.report.writers.table_layout import Part, Row, SetColumn, set_table, split_at_point

_SYMBOLS = {"−": "-", "≥": r"\geq", "≤": r"\leq", "×": r"\times", "≈": r"\approx", "≠": r"\neq", "∞": r"\infty"}
_GREEK = {"α": "alpha", "β": "beta", "Δ": "Delta", "λ": "lambda", "μ": "mu", "σ": "sigma", "τ": "tau", "χ": "chi"}
_ESCAPES = str.maketrans(
    {
        **{each: "\\" + each for each in "#$%&_{}"},
        **{each: "{" + each + "}" for each in "[]*-`'"},  # else an argument of the row's \\, or part of a ligature
        **{each: f"${each}$" for each in "<>|"},
        **{each: f"${command}$" for each, command in _SYMBOLS.items()},
        **{each: f"$\\{name}$" for each, name in _GREEK.items()},
        **dict.fromkeys("\n\r\t\N{THIN SPACE}\N{NARROW NO-BREAK SPACE}", " "),
        "\\": r"\textbackslash{}",
        "^": r"\textasciicircum{}",
        "~": r"\textasciitilde{}",
        "\N{NO-BREAK SPACE}": "~",
    }
)
_ALIGNMENTS = {"left": r"\raggedright", "centre": r"\centering", "right": r"\raggedleft", "decimal": r"\centering"}


def table_latex(document: Document, table: Table) -> str:
    lines = [r"% Needs \usepackage{array,booktabs,longtable}", r"\begingroup\footnotesize\setlength{\tabcolsep}{3pt}"]
    caption = rf"\caption{{{escape(document.plain(table.caption))}}}"
    for part in set_table(table, document.plain):
        lines += _part(document, part, caption)
        caption = r"\noalign{\addtocounter{table}{-1}}\caption[]{continued}"
    lines += (rf"\noindent {escape(document.plain(note))}\par" for note in table.notes)
    return "\n".join([*lines, r"\endgroup", ""])


def escape(text: str) -> str:
    return text.translate(_ESCAPES)


def _part(document: Document, part: Part, caption: str) -> list[str]:
    head = [r"\toprule", *_spanners(part), _line([escape(each.column.heading) for each in part.columns]), r"\midrule"]
    return [
        rf"\begin{{longtable}}{{{''.join(map(_column, part.columns))}}}",
        *(caption + r" \\", *head, r"\endfirsthead", *head, r"\endhead", r"\bottomrule", r"\endfoot"),
        *(_row(document, part, row) for row in part.rows),
        r"\end{longtable}",
    ]


def _column(each: SetColumn) -> str:
    width = rf"\dimexpr {each.share - 0.001:.3f}\linewidth-2\tabcolsep\relax"
    return rf">{{{_ALIGNMENTS[each.column.align]}\arraybackslash}}p{{{width}}}"


def _spanners(part: Part) -> Iterator[str]:
    if part.spanners:
        yield _line([rf"\multicolumn{{{span}}}{{c}}{{{escape(heading)}}}" for heading, span in part.spanners])
    last = 0
    for heading, span in part.spanners:
        last += span
        if heading:
            yield rf"\cmidrule(lr){{{last - span + 1}-{last}}}"


def _row(document: Document, part: Part, row: Row | RowGroup) -> str:
    if isinstance(row, RowGroup):
        return rf"\multicolumn{{{len(part.columns)}}}{{l}}{{\textbf{{{escape(row.heading)}}}}} \\*"
    cells = [
        _number(cell, column, part.stacked) if isinstance(cell, Number) else escape(document.plain(cell))
        for cell, column in zip(row.cells, part.columns, strict=True)
    ]
    return (r"\quad " if row.indented else "") + _line(cells)


def _number(number: Number, column: SetColumn, stacked: bool) -> str:
    """Two boxes that meet at the decimal point. A digit is half an em wide."""
    whole, fraction = map(escape, split_at_point(number.value))
    interval = f" ({escape(number.interval)})" if number.interval else ""
    left = rf"\makebox[{column.whole / 2:.1f}em][r]{{{whole}}}"
    right = rf"\makebox[{(column.numbers - column.whole) / 2:.1f}em][l]{{{fraction}{'' if stacked else interval}}}"
    return left + right + (rf"\par\mbox{{{interval.strip()}}}" if stacked and interval else "")


def _line(cells: list[str]) -> str:
    return " & ".join(cells) + r" \\"
