"""The fonts that matplotlib needs for a text: the bundled ones, then the system's for other scripts."""

from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path

from matplotlib import font_manager
from matplotlib.ft2font import FT2Font

from reportgen.report import typeface


@cache
def bundled_families() -> tuple[str, str]:
    for face in typeface.FACES:
        _register(typeface.FAMILY, face.file, face)
        _register(typeface.BACKUP_FAMILY, typeface.backup_file(), face)
    return typeface.FAMILY, typeface.BACKUP_FAMILY


def families_for(text: str) -> list[str]:
    found = (_system_font(character) for character in text if not _is_bundled(character))
    return [*bundled_families(), *(_system_family(file) for file in dict.fromkeys(found) if file)]


def drawable(text: str) -> str:
    """Text in which control characters, and those that no font has, are spelt out."""
    return "".join(
        character if _is_bundled(character) or _system_font(character) else typeface.code_point(character)
        for character in typeface.printable(text).replace("\t", " ").replace("\r", "")
    )


def _register(family: str, file: Path, face: typeface.Face) -> None:
    """List a font under a name of our own, which leaves the choice of fonts for other figures as it was."""
    entry = font_manager.FontEntry(fname=str(file), name=family, style=face.style, weight=face.weight, size="scalable")
    font_manager.fontManager.ttflist.append(entry)


def _is_bundled(character: str) -> bool:
    return character.isascii() or _has(typeface.FACES[0].file, character) or _has(typeface.backup_file(), character)


@cache
def _has(file: Path, character: str) -> bool:
    with suppress(OSError, RuntimeError):  # a system's font may be unreadable, or hold only bitmaps
        font = _open(file)
        return font.scalable and font.get_char_index(ord(character)) != 0
    return False


@lru_cache(maxsize=8)
def _open(file: Path) -> FT2Font:
    return FT2Font(str(file))


@cache
def _system_font(character: str) -> Path | None:
    return next((file for file in _system_fonts() if _has(file, character)), None)


@cache
def _system_fonts() -> list[Path]:
    """Upright sans-serif fonts first. matplotlib's own list would miss a font installed since it was made."""
    files = [Path(file) for file in font_manager.findSystemFonts() if "LastResort" not in file]
    return sorted(files, key=lambda file: ("Sans" not in file.name, "Regular" not in file.name, file))


@cache
def _system_family(file: Path) -> str:
    family = f"Report {file.stem}"
    for face in typeface.FACES:
        _register(family, file, face)
    return family
