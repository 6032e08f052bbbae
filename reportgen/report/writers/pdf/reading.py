"""Read a PDF report back: its attachments, and the text of its pages. pypdf bounds what a stream unpacks to."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from typing import TYPE_CHECKING

from reportgen.report.writers.file_format import LARGEST, Attachments, Printed

if TYPE_CHECKING:
    from pypdf import PdfReader

_MOST_PAGES = 5_000


def read_attachments(content: bytes) -> Attachments:
    with _opened(content) as pdf:
        wanted = [each for each in pdf.attachment_list if each.name in LARGEST]
        return [(each.name, each.content) for each in wanted[: len(LARGEST) + 1]]


def read_printed(content: bytes) -> Printed:
    with _opened(content) as pdf:
        if len(pdf.pages) > _MOST_PAGES:
            raise ValueError("too many pages")
        return Printed([line for page in pdf.pages for line in page.extract_text().splitlines()], pictures=None)


@contextmanager
def _opened(content: bytes) -> Iterator["PdfReader"]:
    """Where the host handles no logs, pypdf would print its doubts about a damaged file, and quote it."""
    from pypdf import PdfReader

    log = logging.getLogger("pypdf")
    handler = logging.NullHandler()
    log.addHandler(handler)
    try:
        yield PdfReader(BytesIO(content))
    finally:
        log.removeHandler(handler)
