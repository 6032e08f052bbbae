"""What a format of report provides: a way to write it, and ways to read it back for `verify`."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass

from reportgen import limits
from reportgen.report.document import Document
from reportgen.report.writers.house import House
from reportgen.results.json import RESULTS_NAME, STUDY_NAME, Carried

# A report that is read back may come from anyone, so nothing in it may unpack without bound.
REPORT_BYTES = 2**29
MARKUP_BYTES = 2**26
LARGEST = {RESULTS_NAME: 2**26, STUDY_NAME: limits.STUDY_BYTES}

Attachments = list[tuple[str, bytes]]  # names with their content, which a reader may cut one byte past its limit


@dataclass(frozen=True)
class Picture:
    sha256: str
    alt: str

    @classmethod
    def of(cls, content: bytes, alt: str | None) -> "Picture":
        return cls(hashlib.sha256(content).hexdigest(), alt or "")


@dataclass(frozen=True)
class Printed:
    """What a file would show, in reading order."""

    lines: list[str]
    pictures: list[Picture] | None  # None where the format's pictures are not read

    @property
    def words(self) -> list[str]:
        return " ".join(self.lines).split()


@dataclass(frozen=True, kw_only=True)
class FileFormat:
    write: Callable[[Carried, Document, House], bytes]
    read_attachments: Callable[[bytes], Attachments]
    read_printed: Callable[[bytes], Printed]
    house_keys: tuple[str, ...]  # the keys of [style], beside the paper, that shape it
    rewording_keys: tuple[str, ...] = ("templates",)  # those that can change its text
    is_paged: bool = False  # its text is read from laid-out pages, with their heads, feet and broken words
    require: Callable[[], None] = lambda: None  # refuses where this computer cannot write it
