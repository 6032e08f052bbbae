"""House style: the user's paper size, logo, style sheet and templates, read and checked."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING

from reportgen.errors import InputError, setting
from reportgen.study.schema import Style

if TYPE_CHECKING:
    from tinycss2.ast import Node

_PAPER_SIZES = {"A4": (210.0, 297.0), "Letter": (215.9, 279.4)}
TEXT_WIDTH = 170.0  # millimetres, on either paper
_LOGO_PIXELS = 1000
_LOGO_WIDTH = 45.0  # millimetres, at most
_LOGO_HEIGHT = 12.0
_FETCHING_FUNCTIONS = {"url", "src", "image", "image-set", "-webkit-image-set"}


@dataclass(frozen=True)
class Logo:
    png: bytes
    width: float  # millimetres, as printed


@dataclass(frozen=True)
class House:
    paper: tuple[float, float]  # width and height in millimetres
    logo: Logo | None
    css: str
    templates: Path | None

    @property
    def side_margin(self) -> float:
        return round((self.paper[0] - TEXT_WIDTH) / 2, 2)


def load_house(style: Style, folder: Path) -> House:
    """It is quick, so call it before any work to refuse a bad style early."""
    return House(
        paper=_PAPER_SIZES[style.paper],
        logo=_logo(folder, style.logo) if style.logo else None,
        css=_css(folder, style.css) if style.css else "",
        templates=_templates(folder, style.templates) if style.templates else None,
    )


def _read(folder: Path, key: str, name: str) -> bytes:
    try:
        if not (folder / name).is_file():
            raise InputError(f'There is no file "{name}"; correct {setting(key)}.')
        return (folder / name).read_bytes()
    except OSError as error:
        raise InputError(f'Cannot read "{name}" ({error.strerror}); correct {setting(key)}.') from error


def _logo(folder: Path, name: str) -> Logo:
    """Saved afresh in RGB, which PDF/A needs, and without the file's metadata."""
    from PIL import Image, ImageOps

    content = BytesIO(_read(folder, "logo", name))
    try:
        image = ImageOps.exif_transpose(Image.open(content, formats=["PNG", "JPEG"])).convert("RGBA")
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError) as error:
        raise InputError(f'The logo "{name}" is not a PNG or JPEG image of ordinary size; save it as one.') from error
    image.thumbnail((_LOGO_PIXELS, _LOGO_PIXELS))
    image.info.clear()
    png = BytesIO()
    image.save(png, "PNG")
    return Logo(png.getvalue(), min(_LOGO_WIDTH, _LOGO_HEIGHT * image.width / image.height))


def _css(folder: Path, name: str) -> str:
    import tinycss2

    try:
        css = _read(folder, "css", name).decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f'The style sheet "{name}" is not UTF-8 text; save it as UTF-8.') from error
    for line in _fetching_lines(tinycss2.parse_component_value_list(css)):
        raise InputError(
            f'The style sheet "{name}" has a url() or @import on line {line}, but a report reads no other file or'
            f" address; remove it, or embed the content as a data: URL (for a logo, use {setting('logo')})."
        )
    return css.replace("</", "<\\/")  # the same to CSS, but it cannot close the page's style element


def _fetching_lines(tokens: Iterable["Node"]) -> Iterator[int]:
    for token in tokens:
        if _fetches(token):
            yield token.source_line
        yield from _fetching_lines(getattr(token, "content", None) or getattr(token, "arguments", ()))


def _fetches(token: "Node") -> bool:
    if token.type == "function" and token.lower_name in _FETCHING_FUNCTIONS:
        return any(each.type == "string" and not each.value.startswith("data:") for each in token.arguments)
    if token.type == "url":
        return not token.value.startswith("data:")
    return token.type == "at-keyword" and token.lower_value == "import"


def _templates(folder: Path, name: str) -> Path:
    if not (folder / name).is_dir():
        raise InputError(f'There is no folder "{name}"; correct {setting("templates")}.')
    return folder / name
