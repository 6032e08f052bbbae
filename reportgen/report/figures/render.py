"""A drawn figure as bytes, the same on every run."""

from io import BytesIO
from typing import Any

import matplotlib
from matplotlib.figure import Figure
from matplotlib.text import Text

from reportgen.report.figures.fonts import bundled_families
from reportgen.report.figures.style import FULL_HEIGHT, MM_PER_INCH, look

_RASTER_DPI = 300  # of the scatters inside a vector figure


def svg(figure: Figure) -> bytes:
    """With text as outlines, so that it needs no font."""
    return _save(figure, "svg", _RASTER_DPI, dict.fromkeys(["Creator", "Date", "Format", "Type"]))


def pdf(figure: Figure) -> bytes:
    """Journals want TrueType (42) fonts. A system's font may be of a kind that embeds rightly only as outlines (3)."""
    is_bundled = all(set(text.get_fontfamily()) <= set(bundled_families()) for text in figure.findobj(Text))
    return _save(figure, "pdf", 600, {"CreationDate": None}, font_type=42 if is_bundled else 3)


def png(figure: Figure, dpi: int = 600) -> bytes:
    return _save(figure, "png", dpi, {})


def printed_width(figure: Figure) -> float:
    """In millimetres: as drawn, unless the figure must shrink to fit a page."""
    width, height = figure.get_size_inches() * MM_PER_INCH
    return float(width * min(1, FULL_HEIGHT / height))


def _save(figure: Figure, kind: str, dpi: int, metadata: dict[str, Any], font_type: int = 42) -> bytes:
    content = BytesIO()
    with look(), matplotlib.rc_context({"pdf.fonttype": font_type}):
        figure.savefig(content, format=kind, dpi=dpi, metadata=metadata)
    return content.getvalue()
