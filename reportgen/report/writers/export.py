"""The journal's package: each figure, each table, and the methods and results, as files of their own."""

import csv
import io
import re
from collections.abc import Iterator

from reportgen.report import document as model
from reportgen.report.figures import render
from reportgen.report.typeface import printable
from reportgen.report.writers import wording
from reportgen.report.writers.latex import table_latex
from reportgen.report.writers.table_layout import grouped_rows

_METHODS_KEY = "methods"
_FORMULA_START = re.compile(r"\s*[=+\-@＝＋－＠]")
_CSV_NUMBER = re.compile(r"-?\d+(\.\d+)?(e[-+]?\d+)?%?")
_LIMITS = re.compile(r"(\S+) to (\S+)")


def export_files(document: model.Document) -> dict[str, bytes]:
    """Each file's name, relative to the folder, with its content."""
    files = {}
    for figure in document.figures:
        files[_name(document, figure.key, "pdf")] = render.pdf(figure.drawn)
        files[_name(document, figure.key, "png")] = render.png(figure.drawn)
    for table in document.tables:
        files[_name(document, table.key, "csv")] = _encoded(table_csv(document, table), "utf-8-sig")  # for Excel
        files[_name(document, table.key, "tex")] = _encoded(table_latex(document, table))
    return files | {name: _encoded("\n\n".join(text) + "\n") for name, text in _texts(document).items()}


def table_csv(document: model.Document, table: model.Table) -> str:
    """One row of headings. Numbers are plain, and each interval has columns of its own."""
    rows = [
        (row.heading, *[""] * (len(table.columns) - 1)) if isinstance(row, model.RowGroup) else row.cells
        for row in grouped_rows(table)
    ]
    columns = [
        each
        for place, column in enumerate(table.columns)
        for each in _csv_columns(document, column, [row[place] for row in rows])
    ]
    content = io.StringIO()
    csv.writer(content).writerows(zip(*([_inert(cell) for cell in column] for column in columns), strict=True))
    return content.getvalue()


def _csv_columns(document: model.Document, column: model.Column, cells: list[model.Cell]) -> Iterator[list[str]]:
    heading = ": ".join(filter(None, [column.spanner, column.heading]))
    values = (_plain_number(each.value) if isinstance(each, model.Number) else document.plain(each) for each in cells)
    yield [heading, *values]
    intervals = [each.interval if isinstance(each, model.Number) else "" for each in cells]
    limits = [_LIMITS.fullmatch(each) for each in intervals]
    if any(limits):
        for place, side in enumerate(("lower", "upper"), 1):
            yield [f"{heading}, {side}", *(_plain_number(each[place]) if each else "" for each in limits)]
    others = ["" if pair else each for each, pair in zip(intervals, limits, strict=True)]
    if any(others):
        yield [f"{heading}, in brackets", *map(_plain_number, others)]


def _plain_number(text: str) -> str:
    plain = text.replace("−", "-").replace(",", "")
    return plain if _CSV_NUMBER.fullmatch(plain) else text


def _inert(cell: str) -> str:
    """A spreadsheet shows text that is led by an apostrophe, and never works it out."""
    return f"'{cell}" if _FORMULA_START.match(cell) and not _CSV_NUMBER.fullmatch(cell) else cell


def _texts(document: model.Document) -> dict[str, list[str]]:
    """The paragraphs of each text file."""
    methods = tuple(each for each in document.sections if each.key == _METHODS_KEY)
    results = tuple(each for each in document.sections if each.numbered and each.key != _METHODS_KEY)
    sources = tuple(block for block in document.blocks if isinstance(block, model.References))
    captioned: list[model.Figure | model.Table] = [*document.figures, *document.tables]
    return {
        "methods.txt": list(_paragraphs(document, (*methods, *sources))),
        "results.txt": [document.title, *_paragraphs(document, (*document.front, *results))],
        "captions.txt": [_caption(document, each) for each in captioned],
    }


def _paragraphs(document: model.Document, parts: tuple[model.Block | model.Section, ...]) -> Iterator[str]:
    plain = document.plain
    for part in parts:
        match part:
            case model.Section():
                yield f"{wording.section_number(document, part)} {part.heading}".strip()
                yield from _paragraphs(document, (*part.blocks, *part.subsections))
            case model.Paragraph() | model.Subheading():
                yield plain(part.text)
            case model.Items():
                yield "\n".join(f"{_bullet(item)} {plain(item.text)}" for item in part.items)
            case model.Facts():
                yield "\n".join(f"{name}: {plain(value)}" for name, value in part.pairs)
            case model.Equation():
                yield "\n".join(map(plain, part.lines))
            case model.References():
                yield "\n".join(f"[{document.citations[key]}] {plain(entry)}" for key, entry in part.entries)


def _bullet(item: model.Item) -> str:
    return f"{wording.MARKERS[item.marker][0]}:" if item.marker else "•"


def _caption(document: model.Document, block: model.Figure | model.Table) -> str:
    below = block.notes if isinstance(block, model.Table) else (f"Alternative text: {block.alt}",)
    lines = (document.plain(each) for each in (block.caption, *below))
    return f"{document.labels[block.key]}. " + "\n".join(lines)


def _name(document: model.Document, key: str, suffix: str) -> str:
    """'table-02-samples.csv'. A key may hold users' text, so only its plain letters and digits are kept."""
    label, words = document.labels[key], re.findall("[a-z0-9]+", key.lower()[:60])
    kind = label.kind.lower()
    return "-".join([kind, label.number.zfill(2), *(word for word in words if word != kind)]) + f".{suffix}"


def _encoded(text: str, encoding: str = "utf-8") -> bytes:
    return printable(text).encode(encoding)
