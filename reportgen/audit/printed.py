"""The lines of text and the pictures in a report's file, read without showing it. The file may come from anyone."""

import hashlib
import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from html.parser import HTMLParser
from io import BytesIO
from typing import Any
from xml.etree import ElementTree

from reportgen.report.document import Document
from reportgen.report.writers import wording
from reportgen.report.writers.attachments import REPORT_BYTES, unpack
from reportgen.report.writers.table_layout import set_table

_MOST_PAGES, _MARKUP_BYTES = 5_000, 2**26
_LOGO = "Logo"  # the alternative text of a house logo
_INLINE_TAGS = {"a", "b", "code", "em", "i", "span", "strong", "sub", "sup", "time"}
_PDF_PLACEMENT = rb"(?:(?:q|/[\w.]{1,20} gs|[-\d. ]{1,99} cm)\n)*+"
_PDF_FIGURE = re.compile(rb"/Figure\s<<[^>]{0,99}>>\sBDC\n" + _PDF_PLACEMENT + rb"(.*?)(?:\nEMC|\Z)", re.DOTALL)
_PDF_ROUNDING = re.compile(rb"\.(?= )|-(?=0\.? )")  # "1." and "-0" come and go with the place on the page
_PDF_OBJECT = re.compile(rb"(/\w{1,99}) Do")


@dataclass(frozen=True)
class Printed:
    lines: list[str] = field(default_factory=list)
    pictures: list[str] = field(default_factory=list)  # hashes, in reading order


def read_printed(suffix: str, content: bytes, document: Document) -> Printed:
    if suffix == ".pdf":
        return _from_pdf(content, document)
    return _from_html(content) if suffix == ".html" else _from_docx(content)


def squashed(text: str) -> str:
    return "".join(text.split())


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _alternative(text: str | None) -> str:
    return "" if text in (None, _LOGO) else f"\n{text}\n"


class _Page(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.pieces: list[str] = []
        self.pictures: list[str] = []
        self._in_style = False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.handle_endtag(tag)
        self._in_style = tag == "style"
        if tag == "img":
            attributes = dict(reversed(attrs))  # a browser takes the first of two
            self.pictures.append(_digest(str(attributes.get("src")).encode()))
            self.pieces.append(_alternative(attributes.get("alt")))

    def handle_endtag(self, tag: str) -> None:
        self._in_style = False
        self.pieces.append("" if tag in _INLINE_TAGS else " " if tag in ("td", "th") else "\n")

    def handle_data(self, data: str) -> None:
        self.pieces.append("" if self._in_style else data)


def _from_html(content: bytes) -> Printed:
    page = _Page()
    page.feed(content.decode())
    page.close()
    return Printed("".join(page.pieces).splitlines(), page.pictures)


def _from_docx(content: bytes) -> Printed:
    with zipfile.ZipFile(BytesIO(content)) as package:
        members = package.infolist()
        markup = [each for each in members if each.filename.endswith((".xml", ".rels"))]
        if sum(each.file_size for each in members) > REPORT_BYTES or sum(x.file_size for x in markup) > _MARKUP_BYTES:
            raise ValueError("too large unpacked")
        if len(parts := {each.filename: unpack(package, each, each.file_size) for each in members}) < len(members):
            raise ValueError("two parts of one name")
    pages = {name: ElementTree.fromstring(parts[name]) for name in sorted(parts) if re.fullmatch(r"word/.*\.xml", name)}
    targets = {
        each.get("Id"): each.get("Target") for each in ElementTree.fromstring(parts["word/_rels/document.xml.rels"])
    }
    embedded = (each.attrib.values() for each in pages["word/document.xml"].iterfind(".//{*}blip"))
    pictures = [_digest(parts.get(f"word/{targets.get(next(iter(each), ''))}", b"")) for each in embedded]
    return Printed("".join(piece for page in pages.values() for piece in _word_text(page)).splitlines(), pictures)


def _word_text(element: ElementTree.Element, in_row: bool = False) -> Iterator[str]:
    """A table's row is one line."""
    tag = element.tag.rpartition("}")[2]
    if tag == "t":
        yield element.text or ""
    elif tag == "docPr":
        yield _alternative(element.get("descr"))
    for child in element:
        yield from _word_text(child, in_row or tag == "tr")
    if tag in ("tr", "p", "tab", "br"):
        yield "\n" if tag == "tr" or (tag == "p" and not in_row) else " "


def _from_pdf(content: bytes, document: Document) -> Printed:
    from pypdf import PdfReader

    pages, printed, size, furniture = PdfReader(BytesIO(content)).pages, Printed(), 0, _Furniture(document)
    for number, page in enumerate(pages, 1):
        drawing = stream.get_data() if (stream := page.get_contents()) is not None else b""
        if (size := size + len(drawing)) > _MARKUP_BYTES or len(pages) > _MOST_PAGES:
            raise ValueError("too large unpacked")
        printed.pictures.extend(_drawn(page, each) for each in _PDF_FIGURE.findall(drawing))
        printed.lines.extend(furniture.taken_from(page.extract_text().splitlines(), number, len(pages)))
    return printed


def _drawn(page: Any, drawing: bytes) -> str:
    """The hash of a figure's strokes and pixels, whatever its place and size on the page."""
    names = dict.fromkeys(_PDF_OBJECT.findall(drawing))
    objects = [_digest(page["/Resources"]["/XObject"][name.decode()].get_data()) for name in names]
    return _digest(_PDF_ROUNDING.sub(b"", _PDF_OBJECT.sub(b"", drawing)) + "".join(objects).encode())


class _Furniture:
    """What depends on where pages break: running lines, repeated table heads, and list markers, which come last."""

    def __init__(self, document: Document) -> None:
        self._document, self._next_marker = document, 1
        parts = [part for table in document.tables for part in set_table(table, document.plain)]
        heads = ([*(x for x, _ in part.spanners or ()), *(x.column.heading for x in part.columns)] for part in parts)
        self._heads = {squashed("".join(head)) for head in heads}

    def taken_from(self, lines: list[str], number: int, pages: int) -> list[str]:
        footer = f"Run {self._document.run_code} Page {number} of {pages}"
        for running in (footer, wording.running_title(self._document)):
            lines = lines[:-1] if lines and squashed(lines[-1]) == squashed(running) else lines
        return [line for line in lines[self._head_lines(lines) :] if not self._is_marker(line.strip())]

    def _head_lines(self, lines: list[str]) -> int:
        return max((count for count in range(40) if squashed("".join(lines[:count])) in self._heads), default=0)

    def _is_marker(self, line: str) -> bool:
        is_numeral = line == f"{self._next_marker}."
        self._next_marker += is_numeral
        return is_numeral or line == "•"
