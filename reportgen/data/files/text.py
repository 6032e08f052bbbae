"""A text file, gzipped or not, as a stream of characters."""

import gzip
import io
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, cast

from reportgen.data.files.raw import check_size
from reportgen.errors import InputError, setting

_BLOCK_BYTES = 2**20
_USUAL = ("utf-8", *(f"cp{page}" for page in (*range(1250, 1259), 850, 874, 932, 949)), "gb18030", "big5", "mac-roman")


@contextmanager
def open_text(path: Path, encoding: str | None, names: Sequence[str]) -> Iterator[io.TextIOWrapper]:
    """With every line ending read as a line feed."""
    telling = _survey(path)
    encoding = encoding or _detect(telling, names, path.name)
    try:
        with _open_bytes(path) as binary, _decoded(binary, encoding, path.name) as stream:
            yield stream
    except UnicodeError:
        raise InputError(
            f"{path.name} is not {encoding} text throughout; save it as UTF-8, or name its encoding with "
            f"{setting('encoding')}."
        ) from None


def _decoded(binary: IO[bytes], encoding: str, name: str) -> io.TextIOWrapper:
    try:
        return io.TextIOWrapper(binary, encoding)
    except LookupError:
        raise InputError(
            f'The encoding "{encoding}" given for {name} is unknown; use a name such as "utf-8" or "windows-1252".'
        ) from None


def _open_bytes(path: Path) -> IO[bytes]:
    with path.open("rb") as file:
        packed = file.read(2) == b"\x1f\x8b"
    return cast(IO[bytes], gzip.open(path)) if packed else path.open("rb")


def _survey(path: Path) -> bytes:
    """Check the limits before anything is kept, and return the first block that is not plain ASCII."""
    telling = b""
    size = 0
    lines = 0
    with _open_bytes(path) as file:
        while block := file.read(_BLOCK_BYTES) + file.readline(_BLOCK_BYTES):
            size += len(block)
            lines += block.count(b"\n") or block.count(b"\r")
            check_size(path.name, rows=lines - 1, unpacked=size)
            if not telling and (not block.isascii() or b"\0" in block):
                telling = block
    return telling


def _detect(block: bytes, names: Sequence[str], file: str) -> str:
    if not block:
        return "UTF-8"
    import chardet

    # Digits and plain words would drown the few letters that tell encodings apart.
    fields = dict.fromkeys(field for field in re.split(rb"[,;\t\r\n]", block) if not field.isascii())
    sample = block if b"\0" in block else b" ".join(fields)
    spelling = _spelling(names, block)
    era = chardet.EncodingEra.ALL if spelling else chardet.EncodingEra.MODERN_WEB
    found = chardet.detect(sample, encoding_era=era, include_encodings=spelling or None, prefer_superset=True)
    if found["encoding"] is None:
        raise InputError(
            f"{file} does not hold text; give it the suffix of its real format, or name its encoding with "
            f"{setting('encoding')}."
        )
    return found["encoding"]


def _spelling(names: Sequence[str], block: bytes) -> list[str]:
    """The encodings under which the file holds the study's accented column names."""
    accented = [name for name in names if not name.isascii()]
    return [each for each in _USUAL if accented and all(name.encode(each, "replace") in block for name in accented)]
