"""Lay out one panel at half width, or small multiples at full width, and their keys."""

from collections.abc import Sequence
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from reportgen.prose.formatting import sample_name
from reportgen.report.figures import style
from reportgen.report.figures.style import Margins
from reportgen.report.figures.view import View

KEY_SIZE = 7.0  # points
_MOST_COLUMNS, _TITLE = 3, 4.5
_MARGINS = Margins()


def panels(
    titles: Sequence[str],
    height: float,
    shape: float | None = None,
    above: float = 0,
    margins: Margins = _MARGINS,
    row_height: float = 58.0,
) -> tuple[Figure, list[Axes]]:
    """`shape` fixes the axes' height over their width. `above` is room for a key at the top of the figure.

    A top margin beyond the default lies between a panel and its title.
    """
    columns = min(len(titles), _MOST_COLUMNS)
    rows, width = -(-len(titles) // columns), style.HALF_WIDTH if columns == 1 else style.FULL_WIDTH
    cell_width, cell_height = width / columns, height - above if columns == 1 else row_height
    top = margins.top + _TITLE * any(titles)
    inner_width, inner_height = cell_width - margins.left - margins.right, cell_height - top - margins.bottom
    if shape:
        inner_width = min(inner_width, inner_height / shape)
        inner_height = inner_width * shape
    cell_height = top + inner_height + margins.bottom
    figure, made = style.new_figure(width, above + rows * cell_height), []
    for place, title in enumerate(titles):
        row, column = divmod(place, columns)
        left = column * cell_width + (cell_width - inner_width + margins.left - margins.right) / 2
        below = (rows - 1 - row) * cell_height + margins.bottom
        axes = style.add_axes(figure, Margins(left, width - left - inner_width, above + row * cell_height + top, below))
        axes.locator_params(nbins=5, steps=[1, 2, 2.5, 5, 10])
        if title:
            axes.set_title(
                style.shortened(title, inner_width, among=titles),
                pad=4 + (margins.top - _MARGINS.top) / style.MM_PER_INCH * 72,
            )
        made.append(axes)
    return figure, made


def sample_panels(view: View, **options: Any) -> tuple[Figure, list[tuple[str, Axes]]]:
    titles = [sample_name(each) for each in view.samples] if len(view.samples) > 1 else [""]
    figure, made = panels(titles, view.height, **options)
    return figure, list(zip(view.samples, made, strict=True))


def round_limits(low: float, high: float) -> tuple[float, float]:
    ticks = MaxNLocator(5, steps=[1, 2, 2.5, 5, 10]).tick_values(low, high)
    return float(ticks[0]), float(ticks[-1])


def diagonal(axes: Axes, low: float, high: float) -> None:
    axes.plot([low, high], [low, high], color=style.GREY, linewidth=0.5, zorder=1)


def key_text(label: str) -> Line2D:
    """A line of a key that has no sample of ink."""
    return Line2D([], [], linestyle="none", label=label)


def corner_key(axes: Axes, handles: Sequence[Any], corner: Any) -> None:
    backing: dict[str, Any] = {"frameon": True, "edgecolor": "none", "framealpha": 0.85, "borderpad": 0.15}
    axes.legend(handles=handles, loc=corner, fontsize=KEY_SIZE, handlelength=2, labelspacing=0.2, **backing)


def top_key(figure: Figure, handles: Sequence[Any], columns: int) -> None:
    spacing = {"borderaxespad": 0, "borderpad": 0.2, "columnspacing": 1.2, "handlelength": 2}
    figure.legend(handles=handles, loc="upper center", ncols=columns, **spacing)


def key_height(lines: int) -> float:
    return 1.5 + 3.4 * lines
