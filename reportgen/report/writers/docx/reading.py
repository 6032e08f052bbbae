"""Read a Word report back without showing it."""

import re
import zipfile
from collections.abc import Iterator
from io import BytesIO
from xml.etree.ElementTree import Element, fromstring

from reportgen.report.writers.file_format import LARGEST, MARKUP_BYTES, REPORT_BYTES, Attachments, Picture, Printed

ATTACHMENTS_FOLDER = "reportgen"
_TEXT_PART = re.compile(r"word/.*\.xml")


def read_attachments(content: bytes) -> Attachments:
    names = {f"{ATTACHMENTS_FOLDER}/{name}": name for name in LARGEST}
    with zipfile.ZipFile(BytesIO(content)) as package:
        wanted = [(names[each.filename], each) for each in package.infolist() if each.filename in names]
        return [(name, _unpack(package, each, LARGEST[name])) for name, each in wanted[: len(LARGEST) + 1]]


def read_printed(content: bytes) -> Printed:
    parts = _parts(content)
    trees = {name: fromstring(parts[name]) for name in sorted(parts) if _TEXT_PART.fullmatch(name)}
    text = "".join(piece for tree in trees.values() for piece in _text(tree))
    return Printed(text.splitlines(), list(_pictures(trees["word/document.xml"], parts)))


def _parts(content: bytes) -> dict[str, bytes]:
    with zipfile.ZipFile(BytesIO(content)) as package:
        members = package.infolist()
        size = sum(each.file_size for each in members)
        markup_size = sum(each.file_size for each in members if each.filename.endswith((".xml", ".rels")))
        if size > REPORT_BYTES or markup_size > MARKUP_BYTES:
            raise ValueError("too large unpacked")
        parts = {each.filename: _unpack(package, each, each.file_size) for each in members}
    if len(parts) < len(members):
        raise ValueError("two parts of one name")
    return parts


def _unpack(package: zipfile.ZipFile, member: zipfile.ZipInfo, limit: int) -> bytes:
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise zipfile.BadZipFile("Word uses no other method, and zipfile unpacks those without a bound")
    with package.open(member) as file:
        return file.read(limit + 1)


def _text(element: Element, in_row: bool = False) -> Iterator[str]:
    """A table's row is one line."""
    tag = element.tag.rpartition("}")[2]
    if tag == "t":
        yield element.text or ""
    for child in element:
        yield from _text(child, in_row or tag == "tr")
    if tag == "tr" or (tag == "p" and not in_row):
        yield "\n"
    elif tag in ("p", "tab", "br"):
        yield " "


def _pictures(body: Element, parts: dict[str, bytes]) -> Iterator[Picture]:
    targets = {each.get("Id"): each.get("Target") for each in fromstring(parts["word/_rels/document.xml.rels"])}
    alt = None
    for element in body.iter():
        if element.tag.endswith("}docPr"):  # it comes before its picture
            alt = element.get("descr")
        elif element.tag.endswith("}blip"):
            relationship = next(iter(element.attrib.values()), "")
            yield Picture.of(parts.get(f"word/{targets.get(relationship)}", b""), alt)
