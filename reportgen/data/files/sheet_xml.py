"""What calamine does not tell of an xlsx sheet: the cells shown as per cent, and formulas that have no saved value.

The sheet is searched as bytes, since parsing it again would take several times as long as reading it did.
"""

import re
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from xml.etree import ElementTree

_BLOCK_BYTES = 2**20
_BUILT_IN_PERCENT = ("9", "10")
_LITERAL_TEXT = re.compile(r'"[^"]*"|[\\_*].')  # a per cent sign in these scales nothing
_CELL = rb'<(?:\w+:)?c(?=[^>]*\sr="([A-Z]+)(\d+)")'
_HAS_FORMULA = re.compile(rb"f(?<=[<:]f)[ >]")
_FORMULA = re.compile(_CELL + rb"([^>]*)>\s*<(?:\w+:)?f\b(?:[^>]*/>|[^<]*<[^>]*>)\s*(<(?:\w+:)?v\b[^>]*>)?([^<\s]*)")

Address = tuple[bytes, bytes]  # a cell's letters and number


@dataclass(frozen=True)
class SheetMarks:
    """Numbers of rows, by the position of the column from A."""

    percent: Mapping[int, Sequence[int]] = field(default_factory=dict)
    unsaved: Mapping[int, Sequence[int]] = field(default_factory=dict)
    may_have_merges: bool = True  # calamine takes a second pass to find them


def sheet_marks(path: Path, title: str) -> SheetMarks:
    """None are found in the older xls format."""
    if not zipfile.is_zipfile(path):
        return SheetMarks()
    with zipfile.ZipFile(path) as archive:
        parts = {name.lower().replace("\\", "/"): name for name in archive.namelist()}
        if "xl/workbook.xml" not in parts:
            return SheetMarks()
        book = ElementTree.fromstring(archive.read(parts["xl/workbook.xml"]))
        links = ElementTree.fromstring(archive.read(parts["xl/_rels/workbook.xml.rels"]))
        styles = _percent_styles(archive.read(parts["xl/styles.xml"])) if "xl/styles.xml" in parts else []
        percent_cell = re.compile(_CELL + rb'[^>]*\ss="(?:%b)"' % "|".join(styles).encode())
        percent: list[Address] = []
        has_merges = False
        formulas = _Formulas(never_calculated=book.find("{*}calcPr[@fullCalcOnLoad='1']") is not None)
        for block in _whole_rows(archive, parts[_sheet_part(book, links, title)]):
            if styles:
                percent += percent_cell.findall(block)
            formulas.search(block)
            has_merges |= b"mergeCell" in block
    return SheetMarks(_by_column(percent), _by_column(formulas.unsaved), has_merges)


class _Formulas:
    """Programs that write formulas without working them out save no value, or a zero for every one."""

    def __init__(self, never_calculated: bool) -> None:
        self._all_zero = never_calculated
        self._zeros: list[Address] = []
        self._empty: list[Address] = []

    def search(self, block: bytes) -> None:
        if not _HAS_FORMULA.search(block):
            return
        for letters, number, attributes, value_tag, value in _FORMULA.findall(block):
            gives_empty_text = value_tag and b't="str"' in attributes
            if not value and not gives_empty_text:
                self._empty.append((letters, number))
            elif value != b"0":
                self._all_zero = False
            elif self._all_zero:
                self._zeros.append((letters, number))

    @property
    def unsaved(self) -> list[Address]:
        return self._empty + self._zeros if self._all_zero else self._empty


def _sheet_part(book: ElementTree.Element, links: ElementTree.Element, title: str) -> str:
    sheet = next(each for each in book.iterfind("{*}sheets/{*}sheet") if each.get("name") == title)
    link = next(value for name, value in sheet.attrib.items() if name.endswith("}id"))
    target = next(each.attrib["Target"] for each in links if each.get("Id") == link)
    return "xl/" + target.lower().removeprefix("/").removeprefix("xl/")


def _percent_styles(xml: bytes) -> list[str]:
    """The numbers by which cells name the styles that show a value as per cent."""
    styles = ElementTree.fromstring(xml)
    formats = set(_BUILT_IN_PERCENT)
    for each in styles.iterfind("{*}numFmts/{*}numFmt"):
        if "%" in _LITERAL_TEXT.sub("", each.get("formatCode", "")):
            formats.add(each.attrib["numFmtId"])
    cell_styles = styles.iterfind("{*}cellXfs/{*}xf")
    return [str(number) for number, each in enumerate(cell_styles) if each.get("numFmtId") in formats]


def _whole_rows(archive: zipfile.ZipFile, part: str) -> Iterator[bytes]:
    rest = b""
    with archive.open(part) as file:
        while block := file.read(_BLOCK_BYTES):
            rows, _, rest = (rest + block).rpartition(b"row>")
            yield rows
    yield rest


def _by_column(cells: Iterable[Address]) -> dict[int, list[int]]:
    by_letters = defaultdict(list)
    for letters, number in cells:
        by_letters[letters].append(int(number))
    return {_position(letters): numbers for letters, numbers in by_letters.items()}


def _position(letters: bytes) -> int:
    number = 0
    for letter in letters:
        number = 26 * number + letter - ord("A") + 1
    return number - 1
