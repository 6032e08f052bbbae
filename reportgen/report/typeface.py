"""The bundled typeface, and the characters that no format can print."""

import re
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

FAMILY = "Report Sans"  # a name of our own, so that no installed version of Source Sans is taken in its place
BACKUP_FAMILY = "Report Symbols"
_FOLDER = Path(str(files("reportgen.templates"))) / "fonts"
_UNPRINTABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufdd0-\ufdef\ufeff\ufffe\uffff]")


class Face(NamedTuple):
    name: str
    style: str
    weight: int

    @property
    def file(self) -> Path:
        return _FOLDER / f"SourceSans3-{self.name}.ttf"

    @property
    def web_file(self) -> Path:
        return _FOLDER / f"web-{self.name}.woff2"


FACES = (Face("Regular", "normal", 400), Face("It", "italic", 400), Face("Semibold", "normal", 600))


def backup_file() -> Path:
    """DejaVu Sans, for the symbols and scripts that Source Sans lacks."""
    import matplotlib

    return Path(matplotlib.get_data_path(), "fonts", "ttf", "DejaVuSans.ttf")


def code_point(character: str) -> str:
    """What stands for a character that cannot be printed. Unlike an empty box, it keeps two names apart."""
    return f"[U+{ord(character):04X}]"


def printable(text: str) -> str:
    """Text with its control characters spelt out, since XML cannot hold them."""
    return _UNPRINTABLE.sub(lambda found: code_point(found[0]), text)
