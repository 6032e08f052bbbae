"""The journal's package: a file for each figure and table, the methods and results, and the calculator."""

import re

from reportgen.report import pictures
from reportgen.report.document import Document
from reportgen.report.typeface import printable
from reportgen.report.writers.export.latex import table_latex
from reportgen.report.writers.export.spreadsheet import table_csv
from reportgen.report.writers.export.text import text_files
from reportgen.report.writers.export_folder import CALCULATOR_NAME, RECORD_NAME, record_of

_LONGEST_KEY = 60


def export_files(document: Document, calculator: bytes | None = None) -> dict[str, bytes]:
    """Each file's name, relative to the folder, with its content."""
    files: dict[str, bytes] = {}
    for key, figure in pictures.for_a_journal(document.figures).items():
        files |= {_stem(document, key) + suffix: content for suffix, content in figure.content.items()}
    for table in document.tables:
        stem = _stem(document, table.key)
        files[f"{stem}.csv"] = printable(table_csv(document, table)).encode("utf-8-sig")  # for Excel
        files[f"{stem}.tex"] = table_latex(document, table).encode()
    for name, text in text_files(document).items():
        files[name] = printable(text).encode()
    if calculator:
        files[CALCULATOR_NAME] = calculator
    return files | {RECORD_NAME: record_of(files)}


def _stem(document: Document, key: str) -> str:
    """'table-02-samples'. A key may hold users' text, so only its plain letters and digits are kept."""
    label = document.labels[key]
    kind = label.kind.lower()
    words = [word for word in re.findall("[a-z0-9]+", key.lower()[:_LONGEST_KEY]) if word != kind]
    return "-".join([kind, label.number.zfill(2), *words])
