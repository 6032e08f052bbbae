"""The look that all figures share. Lengths are in millimetres, as printed.

Write a plot as a function decorated with `@styled`, start it with `new_figure`, and pass users' text through
`literal`. Mathtext is off, so a log axis needs a formatter of its own. Margins are fixed: a layout pass would
double the time that a figure takes.
"""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache, wraps
from typing import Any, NamedTuple, ParamSpec

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.rcsetup import cycler
from matplotlib.text import Text
from matplotlib.textpath import text_to_path
from matplotlib.typing import LineStyleType

from reportgen.progress import stage
from reportgen.report.figures import fonts
from reportgen.report.figures.canvas import blank_figure

HALF_WIDTH = 82.0  # also a journal's single column
FULL_WIDTH = 170.0
FULL_HEIGHT = 205.0  # a Letter page, less a heading and a caption
MM_PER_INCH = 25.4
FONT_SIZE = 8.5  # points
SMALL_FONT_SIZE = 7.5
KEY_SIZE = 7.0

INK = "#1b1f24"
GREY = "#6b7280"
PALE_GREY = "#9aa1ab"
LIGHT_GREY = "#d5d9de"
# Okabe and Ito's colours for colour-blind readers, less their yellow, which is too faint for a line.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", INK)
DASHED = (0, (4, 1.5))
DOTTED = (0, (1, 1.2))
LINE_STYLES: tuple[LineStyleType, ...] = (
    "solid",
    DASHED,
    (0, (5, 1.2, 1, 1.2)),
    DOTTED,
    (0, (8, 2)),
    (0, (4, 1, 1, 1, 1, 1)),
)
MARKERS = ("o", "s", "^", "D", "v")

_SETTINGS: dict[Any, Any] = {
    **dict.fromkeys(["font.size", "axes.labelsize", "axes.titlesize"], FONT_SIZE),
    **dict.fromkeys(["xtick.labelsize", "ytick.labelsize", "legend.title_fontsize"], 8),
    **dict.fromkeys(["text.color", "axes.labelcolor", "axes.edgecolor", "xtick.color", "ytick.color"], INK),
    **dict.fromkeys(["axes.linewidth", "xtick.major.width", "ytick.major.width", "patch.linewidth"], 0.5),
    **dict.fromkeys(["xtick.major.size", "ytick.major.size", "xtick.major.pad", "ytick.major.pad"], 2.5),
    **dict.fromkeys(["axes.spines.top", "axes.spines.right", "legend.frameon", "axes.formatter.useoffset"], False),
    "axes.labelpad": 2,
    "axes.prop_cycle": cycler(color=COLOURS),
    "axes.titlelocation": "left",
    "axes.titlepad": 4,
    "axes.titleweight": 600,
    "axes.titley": 1.0,  # a fixed place saves measuring every tick label
    "grid.color": LIGHT_GREY,
    "grid.linewidth": 0.4,
    "legend.borderaxespad": 0.3,
    "legend.fontsize": SMALL_FONT_SIZE,
    "legend.handlelength": 2.4,
    "legend.handletextpad": 0.6,
    "legend.labelspacing": 0.3,
    "lines.linewidth": 1.2,
    "lines.markersize": 3.5,
    "svg.hashsalt": "reportgen",
    "text.parse_math": False,
    "ytick.alignment": "center",
}
_settings_lock = threading.RLock()  # matplotlib's settings are global

Arguments = ParamSpec("Arguments")


class Margins(NamedTuple):
    """The room round the axes. The defaults hold tick labels and axis labels; a title needs a top of 6."""

    left: float = 13.0
    right: float = 3.0
    top: float = 2.2
    bottom: float = 10.5


class Pen(NamedTuple):
    colour: str
    line_style: LineStyleType
    marker: str


def pen(series: int) -> Pen:
    """How the model or sample in this place is drawn."""
    return Pen(COLOURS[series % len(COLOURS)], LINE_STYLES[series % len(LINE_STYLES)], MARKERS[series % len(MARKERS)])


@contextmanager
def look() -> Iterator[None]:
    """Our settings over matplotlib's defaults, whatever the user's own are; theirs return afterwards."""
    with stage("drawing figures"), _settings_lock, matplotlib.rc_context():
        matplotlib.rcdefaults()
        matplotlib.rcParams.update({**_SETTINGS, "font.family": list(fonts.bundled_families())})
        yield


def styled(plot: Callable[Arguments, Figure]) -> Callable[Arguments, Figure]:
    """Run a plot in the shared look, and give its text the fonts that it needs."""

    @wraps(plot)
    def styled_plot(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Figure:
        with look():
            figure = plot(*args, **kwargs)
            _choose_fonts(figure.findobj(Text))
        return figure

    return styled_plot


def new_figure(width: float = HALF_WIDTH, height: float = 78.7) -> Figure:
    """An empty figure. With the default size and margins, its axes are square."""
    return blank_figure((width / MM_PER_INCH, height / MM_PER_INCH))


def add_axes(figure: Figure, margins: Margins = Margins()) -> Axes:  # noqa: B008
    """Axes at these distances from the figure's edges."""
    width, height = figure.get_size_inches() * MM_PER_INCH
    inner_width = width - margins.left - margins.right
    inner_height = height - margins.top - margins.bottom
    box = (margins.left / width, margins.bottom / height, inner_width / width, inner_height / height)
    return figure.add_axes(box)


def literal(text: str) -> str:
    """Users' text, to print as typed. A legend drops a label that starts with `_`, so an invisible space leads it."""
    return fonts.drawable("\N{ZERO WIDTH SPACE}" + text if text.startswith("_") else text)


@lru_cache(maxsize=256)
def text_width(text: str, size: float = FONT_SIZE) -> float:
    """The printed width of a line, for margins that must hold labels."""
    font = FontProperties(family=fonts.families_for(text), size=size)
    points, _, _ = text_to_path.get_text_width_height_descent(literal(text).replace("\n", " "), font, ismath=False)
    return points / 72 * MM_PER_INCH


def shortened(text: str, width: float, size: float = FONT_SIZE, among: Sequence[str] = ()) -> str:
    """Users' text on one line of at most this width.

    The words that it shares with all the names that it stands `among` go first, and then its middle.
    """
    text = " ".join(text.split())
    if text_width(text, size) > width and text in among and len(among) > 1:
        own = [word for word in text.split() if not all(word in name.split() for name in among)]
        text = f"…{' '.join(own)}" if own and len(own) < len(text.split()) else text
    if (needed := text_width(text, size)) > width:
        kept = max(2, int(len(text) * width / needed) - 2)
        text = f"{text[: kept - kept // 3]}…{text[len(text) - kept // 3 :]}"
    return literal(text)


def _choose_fonts(texts: list[Text]) -> None:
    families = fonts.families_for("".join(text.get_text() for text in texts))
    for text in texts:
        text.set_fontfamily(families)
