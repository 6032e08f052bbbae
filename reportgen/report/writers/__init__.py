"""A Document as bytes. Each format is imported only when it is asked for."""

from __future__ import annotations

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from reportgen.report.document import Document
    from reportgen.report.writers.file_format import FileFormat
    from reportgen.results.json import Carried
    from reportgen.study.schema import Style

# Each has a package of that name here, whose `FORMAT` says how it is written and read back.
DOCUMENT_SUFFIXES = (".html", ".pdf", ".docx")
SUFFIXES = (*DOCUMENT_SUFFIXES, ".json")


def format_of(suffix: str) -> FileFormat:
    return import_module(suffix.lower(), __name__).FORMAT


def render(suffix: str, carried: Carried, document: Document, style: Style, folder: Path) -> bytes:
    """The report in one of `DOCUMENT_SUFFIXES`. The style's paths are relative to `folder`."""
    from reportgen.report.writers.house import load_house

    return format_of(suffix).write(carried, document, load_house(style, folder))
