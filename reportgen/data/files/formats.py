"""Choosing the reader for a file, and refusing files that none can read."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from reportgen.data.files.dataframes import read_parquet
from reportgen.data.files.delimited import read_delimited
from reportgen.data.files.raw import RawTable
from reportgen.data.table import Request
from reportgen.errors import InputError, listing, nearest, setting
from reportgen.listening import unheard
from reportgen.study.data import Source


@dataclass(frozen=True)
class _Format:
    title: str
    suffixes: tuple[str, ...]
    openings: tuple[bytes, ...]
    read: Callable[[Path, Source, Request], RawTable]
    has_sheets: bool = False  # or data sets, which `sheet` chooses too


# These two import their libraries only when a file needs them.
def _read_workbook(path: Path, source: Source, request: Request) -> RawTable:
    from reportgen.data.files.workbook import read_workbook

    return read_workbook(path, source, request)


def _read_statistical(path: Path, source: Source, request: Request) -> RawTable:
    from reportgen.data.files.statistical import read_statistical

    return read_statistical(path, source, request)


_SAS_OPENING = bytes(12) + b"\xc2\xea\x81\x60"
_EXCEL_OPENINGS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_FORMATS = (
    _Format("a text table", (".csv", ".tsv", ".txt", ".gz"), (b"\x1f\x8b",), read_delimited),
    _Format("an Excel workbook", (".xlsx", ".xlsm", ".xls"), _EXCEL_OPENINGS, _read_workbook, has_sheets=True),
    _Format("a Parquet file", (".parquet",), (b"PAR1\x15",), read_parquet),
    _Format("an SPSS file", (".sav", ".zsav"), (b"$FL2", b"$FL3"), _read_statistical),
    _Format("a Stata file", (".dta",), (b"<stata_dta>",), _read_statistical),
    _Format("a SAS file", (".sas7bdat",), (_SAS_OPENING,), _read_statistical),
    _Format("a SAS transport file", (".xpt",), (b"HEADER RECORD*",), _read_statistical, has_sheets=True),
)


def read_raw(path: Path, source: Source, request: Request) -> tuple[RawTable, str]:
    """The wanted columns, and the file's SHA-256."""
    form = _format(path, _opening(path))
    if source.sheet and not form.has_sheets:
        raise InputError(f"{path.name} is not a workbook and has no sheets; leave out {setting('sheet')}.")
    try:
        with unheard(), path.open("rb") as file:
            return form.read(path, source, request), hashlib.file_digest(file, "sha256").hexdigest()
    except InputError:
        raise
    except MemoryError:
        raise InputError(f"{path.name} does not fit in this computer's memory; use a part of the data.") from None
    except Exception as error:  # each library has many errors of its own for a damaged file
        raise InputError(
            f"{path.name} cannot be read as {form.title}; it is damaged or of another format, so export it again."
        ) from error


def _opening(path: Path) -> bytes:
    try:
        if path.is_dir():
            raise InputError(f"{path.resolve().name} is a folder; name the data file in it.")
        if not path.is_file():
            raise InputError(f"There is no file {path.name}{nearest(path.name, _neighbours(path))}; check the path.")
        with path.open("rb") as file:
            opening = file.read(16)
    except OSError as error:
        raise InputError(
            f"{path.name} cannot be opened ({error.strerror}); check its permissions, and close it in other programs."
        ) from None
    if not opening:
        raise InputError(f"{path.name} is empty; export the data again.")
    return opening


def _neighbours(path: Path) -> list[str]:
    return [each.name for each in path.parent.iterdir() if each.name != path.name] if path.parent.is_dir() else []


def _format(path: Path, opening: bytes) -> _Format:
    named = next((each for each in _FORMATS if path.suffix.lower() in each.suffixes), None)
    if named is None:
        known = listing((suffix for each in _FORMATS for suffix in each.suffixes), most=20, quote="")
        raise InputError(f"{path.name} is not of a format that can be read; the suffixes that can are {known}.")
    found = next((each for each in _FORMATS if opening.startswith(each.openings)), named)
    if found is not named:
        raise InputError(
            f"{path.name} looks like {found.title}, not {named.title}; give it its proper suffix or export it again."
        )
    return named
