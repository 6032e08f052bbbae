"""The report as PDF/A-3a, with the results and the study attached."""

import io
import os
import sys
import unicodedata
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stdout
from datetime import datetime
from typing import Any

from reportgen.errors import InputError
from reportgen.report import typeface
from reportgen.report.document import Document
from reportgen.report.writers import wording
from reportgen.report.writers.house import House
from reportgen.results.json import MEDIA_TYPES, STUDY_NAME, Carried

_INSTALL_PANGO = {
    "darwin": "run `brew install pango`",
    "win32": "install MSYS2, run `pacman -S mingw-w64-ucrt-x86_64-pango` in it and set WEASYPRINT_DLL_DIRECTORIES to"
    " its ucrt64\\bin folder",
    "linux": "run `sudo apt install libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0` (Debian, Ubuntu) or"
    " `sudo dnf install pango` (Fedora, Red Hat)",
}


def require_pango() -> None:
    """Refuse, before any work, where a PDF cannot be made."""
    try:
        # WeasyPrint prints a banner before it fails, and warns of a system without fonts although we bring our own.
        with redirect_stdout(io.StringIO()), warnings.catch_warnings(action="ignore"):
            import weasyprint  # noqa: F401
    except OSError as error:
        how = _INSTALL_PANGO.get(sys.platform, "install the system's Pango package")
        raise InputError(
            f"A PDF needs the Pango library, which was not found; {how}, or ask for an .html or .docx report instead."
        ) from error


def write(carried: Carried, document: Document, house: House) -> bytes:
    require_pango()
    from reportgen.report.writers.html import page

    faces = [(typeface.FAMILY, face, f"font:{face.name}") for face in typeface.FACES]
    faces.append((typeface.BACKUP_FAMILY, typeface.FACES[0], "font:backup"))
    source = page(carried, document, house, medium="print", faces=faces, attachments={})
    # PDF/A forbids private-use characters and glyphs that no font has. Only printing shows which those are.
    source = _spelt_out(source, {ord(each) for each in set(source) if unicodedata.category(each) == "Co"})
    content, missing = _print(source, carried, document)
    return _print(_spelt_out(source, missing), carried, document)[0] if missing else content


def _spelt_out(source: str, code_points: set[int]) -> str:
    return source.translate({each: typeface.code_point(chr(each)) for each in code_points}) if code_points else source


def _print(source: str, carried: Carried, document: Document) -> tuple[bytes, set[int]]:
    """The PDF, and the code points for which there was no font."""
    from weasyprint import HTML
    from weasyprint.urls import FatalURLFetchingError

    from reportgen.report.writers.pdf_fetcher import EmbeddedOnly

    options = {"pdf_variant": "pdf/a-3a", "attachments": _attachments(carried, document)}
    try:
        pages = HTML(string=source, url_fetcher=EmbeddedOnly()).render(**options)
        with _fonts_dated(wording.moment(document)):
            content = pages.write_pdf(finisher=_forbid_interpolation, **options)
    except FatalURLFetchingError as error:
        raise InputError(
            "A house template names a file or address, but a report reads none; embed the content as a data: URL."
        ) from error
    return content, {each for font in pages.fonts.values() for each in font.missing}


def _forbid_interpolation(_pages: Any, pdf: Any) -> None:
    """WeasyPrint asks viewers to smooth the logo and rasterised scatters, which PDF/A does not allow."""
    for each in pdf.objects:
        getattr(each, "extra", {}).pop("Interpolate", None)


@contextmanager
def _fonts_dated(moment: datetime) -> Iterator[None]:
    """Where HarfBuzz cannot subset the fonts, fontTools does, and stamps them with this variable or the clock."""
    with ExitStack() as restore:
        if "SOURCE_DATE_EPOCH" not in os.environ:
            os.environ["SOURCE_DATE_EPOCH"] = str(int(moment.timestamp()))
            restore.callback(os.environ.pop, "SOURCE_DATE_EPOCH", None)
        yield


def _attachments(carried: Carried, document: Document) -> list[Any]:
    from weasyprint import Attachment

    from reportgen.report.writers.html import data_url

    moment = wording.moment(document)
    return [
        Attachment(
            url=str(data_url(MEDIA_TYPES[name], content)),
            name=name,
            description=name,
            created=moment,
            modified=moment,
            relationship="Source" if name == STUDY_NAME else "Data",
        )
        for name, content in carried.files.items()
    ]
