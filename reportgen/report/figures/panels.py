"""Lay out one panel at half width, or small multiples at full width, and their keys."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.legend import Legend
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from reportgen.report.figures import style
from reportgen.report.figures.style import Margins
from reportgen.report.figures.view import View

Corner = Literal["upper left", "lower right"]

_MOST_COLUMNS = 3
_TITLE_HEIGHT = 4.5
_MOST_KEY_HEIGHT = 12.0  # that a key takes from its panel; a taller key makes the figure taller
_MARGINS = Margins()
ROUND_STEPS = [1, 2, 2.5, 5, 10]


@dataclass(frozen=True, kw_only=True)
class PanelLayout:
    shape: float | None = None  # the axes' height over their width, if that is fixed
    key_lines: int = 0  # of a key at the top of the figure
    margins: Margins = _MARGINS  # a top margin beyond the default lies between a panel and its title
    row_height: float = 58.0  # of small multiples

    @property
    def key_height(self) -> float:
        return 1.5 + 3.4 * self.key_lines if self.key_lines else 0


@dataclass(frozen=True)
class PanelGrid:
    """Cells of one size, filled row by row under a key. One column is half as wide as the text."""

    cells: int
    columns: int
    cell_height: float
    key_height: float

    @property
    def rows(self) -> int:
        return math.ceil(self.cells / self.columns)

    def figure(self) -> Figure:
        return style.new_figure(self.columns * cell_width(self.columns), self.key_height + self.rows * self.cell_height)

    def axes(self, figure: Figure, place: int, inset: Margins) -> Axes:
        """`inset` lies between the edges of the cell and its axes."""
        row, column = divmod(place, self.columns)
        width = cell_width(self.columns)
        margins = Margins(
            left=column * width + inset.left,
            right=(self.columns - 1 - column) * width + inset.right,
            top=self.key_height + row * self.cell_height + inset.top,
            bottom=(self.rows - 1 - row) * self.cell_height + inset.bottom,
        )
        return style.add_axes(figure, margins)


def cell_width(columns: int) -> float:
    return style.HALF_WIDTH if columns == 1 else style.FULL_WIDTH / columns


def panels(titles: Sequence[str], height: float, layout: PanelLayout) -> tuple[Figure, list[Axes]]:
    """`height` is that of a figure with one panel."""
    margins = layout.margins
    columns = min(len(titles), _MOST_COLUMNS)
    cell_height = height - min(layout.key_height, _MOST_KEY_HEIGHT) if columns == 1 else layout.row_height
    top = margins.top + _TITLE_HEIGHT if any(titles) else margins.top
    room = cell_width(columns) - margins.left - margins.right
    inner_width = room
    inner_height = cell_height - top - margins.bottom
    if layout.shape:
        inner_width = min(inner_width, inner_height / layout.shape)
        inner_height = inner_width * layout.shape
    spare = (room - inner_width) / 2
    inset = Margins(margins.left + spare, margins.right + spare, top, margins.bottom)
    grid = PanelGrid(len(titles), columns, top + inner_height + margins.bottom, layout.key_height)
    figure = grid.figure()
    made = []
    for place, title in enumerate(titles):
        axes = grid.axes(figure, place, inset)
        axes.locator_params(nbins=5, steps=ROUND_STEPS)
        if title:
            gap = 4 + (margins.top - _MARGINS.top) / style.MM_PER_INCH * 72  # points
            axes.set_title(style.shortened(title, inner_width, among=titles), pad=gap)
        made.append(axes)
    return figure, made


def sample_panels(view: View, layout: PanelLayout) -> tuple[Figure, list[tuple[str, Axes]]]:
    titles = [view.prose.sample_name(each) for each in view.samples] if len(view.samples) > 1 else [""]
    figure, made = panels(titles, view.height, layout)
    return figure, list(zip(view.samples, made, strict=True))


def round_limits(low: float, high: float) -> tuple[float, float]:
    ticks = MaxNLocator(5, steps=ROUND_STEPS).tick_values(low, high)
    return float(ticks[0]), float(ticks[-1])


def diagonal(axes: Axes, low: float, high: float) -> None:
    axes.plot([low, high], [low, high], color=style.GREY, linewidth=0.5, zorder=1)


def key_text(label: str) -> Line2D:
    """A line of a key that has no sample of ink."""
    return Line2D([], [], linestyle="none", label=label)


def corner_key(axes: Axes, handles: Sequence[Artist], corner: Corner) -> Legend:
    return axes.legend(
        handles=handles,
        loc=corner,
        fontsize=style.KEY_SIZE,
        handlelength=2,
        labelspacing=0.2,
        frameon=True,
        edgecolor="none",
        framealpha=0.85,
        borderpad=0.15,
    )


def top_key(figure: Figure, handles: Sequence[Artist], columns: int) -> None:
    spacing = {"borderaxespad": 0, "borderpad": 0.2, "columnspacing": 1.2, "handlelength": 2}
    figure.legend(handles=handles, loc="upper center", ncols=columns, **spacing)
