"""matplotlib's SVG as PDF operators.

WeasyPrint reads any SVG, but searches for and parses a glyph's outline each time that it is used, which takes longer
than setting all the pages. matplotlib writes only absolute paths with inline styles, and those map one to one onto PDF.
"""

import math
import re
from base64 import b64decode
from collections.abc import Iterator, Mapping
from functools import lru_cache
from hashlib import sha256
from io import BytesIO
from xml.etree.ElementTree import Element, fromstring

from PIL import Image
from weasyprint.images import RasterImage
from weasyprint.pdf.stream import Stream

_Style = Mapping[str, str]

_KNOWN_TAGS = {"svg", "style", "defs", "clipPath", "rect", "g", "path", "use", "image"}
_LINK = "{http://www.w3.org/1999/xlink}href"
_PIXELS_A_POINT = 96 / 72
_FIRST_STYLE = {"fill": "#000000", "stroke": "none", "stroke-linejoin": "round", "stroke-linecap": "butt"}
_CAPS = ("butt", "round", "square")
_JOINS = ("miter", "round", "bevel")
_PATH_OPERATORS = {"M": "m", "L": "l", "C": "c", "z": "h"}
_PAINT_OPERATORS = {(True, True): "B", (True, False): "f", (False, True): "S", (False, False): "n"}
_SEGMENT = re.compile(r"([MLQCz])([^MLQCz]*)")
_TRANSFORM = re.compile(r"(\w+)\(([^)]*)\)")


class Drawing:
    """A figure, with the two methods that WeasyPrint asks of an image."""

    def __init__(self, root: Element) -> None:
        self._root = root
        self._by_id = {each.get("id"): each for each in root.iter()}
        self._width, self._height = map(float, root.attrib["viewBox"].split()[2:])

    @classmethod
    def of(cls, svg: bytes) -> "Drawing | None":
        """None if it holds more than paths and pictures, such as hatching."""
        root = fromstring(svg)
        return cls(root) if {_tag(each) for each in root.iter()} <= _KNOWN_TAGS else None

    def get_intrinsic_size(self, _resolution: float, _font_size: float) -> tuple[float, float, float]:
        return self._width * _PIXELS_A_POINT, self._height * _PIXELS_A_POINT, self._width / self._height

    def draw(self, stream: Stream, width: float, height: float, _style: object) -> None:
        """Centred in the box, with its own proportions."""
        scale = min(width / self._width, height / self._height)
        stream.transform(scale, 0, 0, scale, (width - scale * self._width) / 2, (height - scale * self._height) / 2)
        stream.stream.append(f"0 0 {self._width:f} {self._height:f} re W n 4 M")
        self._paint(stream, self._root, _FIRST_STYLE)

    def _paint(self, stream: Stream, node: Element, inherited: _Style) -> None:
        tag = _tag(node)
        if tag not in ("svg", "g", "use", "path", "image"):
            return
        style = {**inherited, **_declarations(node.get("style", ""))}
        placing = " ".join(self._placing(node))
        if placing:
            stream.stream.append(f"q {placing}")
        if tag == "path":
            _paint_path(stream, node.get("d", ""), style)
        if tag == "image":
            _paint_picture(stream, node)
        for child in [self._by_id[node.attrib[_LINK][1:]]] if tag == "use" else node:
            self._paint(stream, child, style)
        if placing:
            stream.stream.append("Q")

    def _placing(self, node: Element) -> Iterator[str]:
        for name, arguments in _TRANSFORM.findall(node.get("transform", "")):
            yield _matrix(name, arguments)
        if reference := node.get("clip-path"):
            shape = self._by_id[reference.removeprefix("url(#").removesuffix(")")][0]
            if _tag(shape) == "rect":
                yield "{x} {y} {width} {height} re W n".format_map(shape.attrib)
            else:
                yield f"{_outline(shape.attrib['d'])} W n"
        if "x" in node.attrib or "y" in node.attrib:  # older releases of matplotlib leave out a nought
            yield f"1 0 0 1 {node.get('x', 0)} {node.get('y', 0)} cm"


def _tag(node: Element) -> str:
    return node.tag.rpartition("}")[2]


@lru_cache(maxsize=1024)
def _declarations(style: str) -> _Style:
    return dict(each.split(": ") for each in style.split("; ") if each)


def _paint_path(stream: Stream, path: str, style: _Style) -> None:
    if not path:
        return
    is_filled = style["fill"] != "none"
    is_stroked = style["stroke"] != "none" and float(style.get("stroke-width", 1)) > 0
    opacities = [float(style.get("opacity", 1)) * float(style.get(f"{each}-opacity", 1)) for each in ("fill", "stroke")]
    settings = [f"{_colour(style['fill'])} rg"] if is_filled else []
    if is_stroked:
        settings.append(_pen(style))
    operators = " ".join([*settings, _outline(path), _PAINT_OPERATORS[is_filled, is_stroked]])
    if min(opacities) == 1:
        stream.stream.append(operators)
        return
    with stream.stacked():
        stream.set_alpha(opacities[0])
        stream.set_alpha(opacities[1], stroke=True)
        stream.stream.append(operators)


def _paint_picture(stream: Stream, node: Element) -> None:
    """A rasterised scatter."""
    png = b64decode(node.attrib[_LINK].partition(",")[2])
    picture = RasterImage(Image.open(BytesIO(png)), sha256(png).hexdigest(), png)
    with stream.stacked():
        picture.draw(stream, float(node.attrib["width"]), float(node.attrib["height"]), {"image_rendering": "auto"})


def _pen(style: _Style) -> str:
    cap = _CAPS.index(style["stroke-linecap"])
    join = _JOINS.index(style["stroke-linejoin"])
    dashes = f"[{style.get('stroke-dasharray', '').replace(',', ' ')}] {style.get('stroke-dashoffset', 0)}"
    return f"{_colour(style['stroke'])} RG {style.get('stroke-width', 1)} w {cap} J {join} j {dashes} d"


@lru_cache(maxsize=256)
def _colour(code: str) -> str:
    return " ".join(f"{channel / 255:.4f}" for channel in bytes.fromhex(code[1:]))


@lru_cache(maxsize=1024)
def _matrix(name: str, arguments: str) -> str:
    values = arguments.split()
    match name:
        case "translate":
            return f"1 0 0 1 {values[0]} {values[1] if values[1:] else 0} cm"
        case "scale":
            return f"{values[0]} 0 0 {values[-1]} 0 0 cm"
        case "rotate":
            angle = math.radians(float(arguments))
            return f"{math.cos(angle):f} {math.sin(angle):f} {-math.sin(angle):f} {math.cos(angle):f} 0 0 cm"
    return f"{arguments} cm"


@lru_cache(maxsize=1024)
def _outline(path: str) -> str:
    operators: list[str] = []
    last: list[str] = []
    for command, numbers in _SEGMENT.findall(path):
        points = numbers.split()
        operators += [*_as_cubic(last, points), "c"] if command == "Q" else [*points, _PATH_OPERATORS[command]]
        last = points[-2:]
    return " ".join(operators)


def _as_cubic(start: list[str], quadratic: list[str]) -> list[str]:
    """PDF has no quadratic curves."""
    control, end = quadratic[:2], quadratic[2:]
    pairs = zip([*start, *end], control * 2, strict=True)
    return [*(f"{(float(outer) + 2 * float(inner)) / 3:.2f}" for outer, inner in pairs), *end]
