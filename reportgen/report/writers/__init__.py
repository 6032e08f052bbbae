"""A Document, or the Results, as bytes. Each writer is imported only when its format is asked for."""

from __future__ import annotations

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from reportgen.report.document import Document
    from reportgen.results.json import Carried
    from reportgen.results.tables import Results
    from reportgen.study.schema import Style

# Each has a module of that name here, with `write(carried, document, house) -> bytes`.
DOCUMENT_SUFFIXES = (".html", ".pdf", ".docx")
SUFFIXES = (*DOCUMENT_SUFFIXES, ".json")


def render(suffix: str, results: Results, document: Document, style: Style, folder: Path) -> bytes:
    """The report in one of `DOCUMENT_SUFFIXES`. The style's paths are relative to `folder`."""
    from reportgen.results.json import Carried, carried_files

    return render_carrying(suffix, Carried(carried_files(results), results.provenance), document, style, folder)


def render_carrying(suffix: str, carried: Carried, document: Document, style: Style, folder: Path) -> bytes:
    from reportgen.report.writers.house import load_house

    return import_module(suffix.lower(), __name__).write(carried, document, load_house(style, folder))
