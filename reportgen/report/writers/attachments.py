"""Take the results and the study out of a report again. The report may come from anyone."""

import logging
import re
import zipfile
from base64 import b64decode
from collections.abc import Callable
from pathlib import Path

from reportgen import limits
from reportgen.errors import InputError, listing
from reportgen.results.json import RESULTS_NAME, STUDY_NAME

WORD_FOLDER = "reportgen"
REPORT_BYTES = 2**29
LARGEST = {RESULTS_NAME: 2**26, STUDY_NAME: limits.STUDY_BYTES}
_LINK = re.compile(rb'<a download="([a-z.]+)" href="data:[a-z/]+;base64,([A-Za-z0-9+/=]*)"')

Found = list[tuple[str, bytes]]  # names with their content, which a reader may cut one byte past its limit


def read_attachments(path: Path) -> tuple[bytes, bytes]:
    """The bytes of results.json and of study.toml."""
    found = _read(path)
    return _only(path, found, RESULTS_NAME), _only(path, found, STUDY_NAME)


def _read(path: Path) -> Found:
    reader = _READERS.get(path.suffix.lower())
    if reader is None:
        raise InputError(f'"{path.name}" is not a report; name a file that ends in {listing(_READERS, quote="")}.')
    if not path.is_file():
        raise InputError(f'There is no file "{path}"; check the name of the report.')
    if path.stat().st_size > REPORT_BYTES:
        raise InputError(f'"{path.name}" is larger than any report ({REPORT_BYTES >> 20} MB); check its name.')
    try:
        return reader(path)
    except Exception as error:  # the parsers raise errors of many kinds on a damaged file
        raise InputError(f'"{path.name}" is damaged, locked or too large unpacked; ask for the original.') from error


def _only(path: Path, found: Found, name: str) -> bytes:
    copies = [content for each, content in found if each == name]
    if len(copies) != 1:
        raise InputError(
            f'"{path.name}" carries {"more than one" if copies else "no"} {name}; use the file as reportgen wrote it,'
            " not a copy that was edited, printed or saved again."
        )
    if len(copies[0]) > LARGEST[name]:
        raise InputError(f'The {name} in "{path.name}" is over {LARGEST[name] >> 20} MB; ask for the original.')
    return copies[0]


def _from_html(path: Path) -> Found:
    return [(link[1].decode(), b64decode(link[2])) for link in _LINK.finditer(path.read_bytes())]


def _from_pdf(path: Path) -> Found:
    from pypdf import PdfReader  # it bounds what a stream unpacks to

    logging.getLogger("pypdf").addHandler(logging.NullHandler())  # else it prints its doubts about a damaged file
    with path.open("rb") as file:
        wanted = [each for each in PdfReader(file).attachment_list if each.name in LARGEST]
        return [(each.name, each.content) for each in wanted[: len(LARGEST) + 1]]


def _from_docx(path: Path) -> Found:
    names = {f"{WORD_FOLDER}/{name}": name for name in LARGEST}
    with zipfile.ZipFile(path) as package:
        wanted = [(names[each.filename], each) for each in package.infolist() if each.filename in names]
        return [(name, unpack(package, each, LARGEST[name])) for name, each in wanted[: len(LARGEST) + 1]]


def unpack(package: zipfile.ZipFile, member: zipfile.ZipInfo, limit: int) -> bytes:
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise zipfile.BadZipFile("Word uses no other method, and zipfile unpacks those without a bound")
    with package.open(member) as file:
        return file.read(limit + 1)


_READERS: dict[str, Callable[[Path], Found]] = {".html": _from_html, ".pdf": _from_pdf, ".docx": _from_docx}
