"""The report as PDF. WeasyPrint is imported late, since it cannot be imported without the system's Pango."""

import io
import sys
import threading
import warnings
from contextlib import ExitStack, redirect_stdout

from reportgen.errors import InputError
from reportgen.report.document import Document
from reportgen.report.writers.file_format import FileFormat
from reportgen.report.writers.house import House
from reportgen.report.writers.pdf import reading
from reportgen.results.json import Carried

_INSTALL_PANGO = {
    "darwin": "run `brew install pango`",
    "win32": "install MSYS2, run `pacman -S mingw-w64-ucrt-x86_64-pango` in it and set WEASYPRINT_DLL_DIRECTORIES to"
    " its ucrt64\\bin folder",
    "linux": "run `sudo apt install libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0` (Debian, Ubuntu) or"
    " `sudo dnf install pango` (Fedora, Red Hat)",
}


def require_pango() -> None:
    """Refuse, before any work, where a PDF cannot be made."""
    if "weasyprint" in sys.modules:
        return
    try:
        _import_weasyprint()
    except OSError as error:
        how = _INSTALL_PANGO.get(sys.platform, "install the system's Pango package")
        raise InputError(
            f"A PDF needs the Pango library, which was not found; {how}, or ask for an .html or .docx report instead."
        ) from error


def _import_weasyprint() -> None:
    """It prints a banner before it fails, and warns of a system without fonts although we bring our own.

    Standard output and the warning filters belong to all threads, so they are borrowed only where there is no other.
    """
    with ExitStack() as borrowed:
        if threading.active_count() == 1:
            borrowed.enter_context(redirect_stdout(io.StringIO()))
            borrowed.enter_context(warnings.catch_warnings(action="ignore"))
        import weasyprint  # noqa: F401


def write(carried: Carried, document: Document, house: House) -> bytes:
    require_pango()
    from reportgen.report.writers.pdf.printing import print_report

    return print_report(carried, document, house)


FORMAT = FileFormat(
    write=write,
    read_attachments=reading.read_attachments,
    read_printed=reading.read_printed,
    house_keys=("templates", "css", "logo"),
    rewording_keys=("templates", "css"),
    is_paged=True,
    require=require_pango,
)
