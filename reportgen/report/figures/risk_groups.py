"""Observed against predicted risk over time in groups of predicted risk, with the numbers at risk."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.transforms import offset_copy

from reportgen.prose.formatting import column_label
from reportgen.report.figures import panels, style
from reportgen.report.figures.view import View, coordinates

_MARGINS = style.Margins(left=16, right=5, bottom=24)


@style.styled
def risk_groups(view: View) -> Figure:
    figure, made = panels.sample_panels(view, above=panels.key_height(1), margins=_MARGINS, row_height=70)
    for sample, axes in made:
        groups = dict.fromkeys(point.group or "" for point in view.curve(sample, "observed_risk"))
        shades = _shades(view.sample_colour(sample))
        for line, (group, shade) in enumerate(zip(reversed(groups), shades, strict=False), 1):
            _draw_group(axes, view, sample, group, shade)
            _write_at_risk(axes, view, sample, group, line, shade)
        _below(axes, 0, -0.08 * (view.results.outcome.horizon or 0), "At risk", ha="right", weight=600)
        time = style.shortened(column_label(view.results, view.results.outcome.time or ""), 35)
        axes.set(xlim=(0, view.results.outcome.horizon), ylim=(0, None), xlabel=time, ylabel="Cumulative risk")
    observed = Line2D([], [], color=style.INK, label="Observed")
    predicted = Line2D([], [], color=style.INK, linewidth=0.9, linestyle=style.pen(1).line_style, label="Predicted")
    panels.top_key(figure, [observed, predicted], 2)
    return figure


def _shades(colour: str) -> list[Any]:
    """Of the sample's colour, for falling risk."""
    own = np.array(to_rgb(colour))
    return [0.35 * own, own, 0.4 + 0.6 * own]


def _draw_group(axes: Axes, view: View, sample: str, group: str, shade: Any) -> None:
    axes.plot(*coordinates(view.curve(sample, "observed_risk"), group)[:2], color=shade, drawstyle="steps-post")
    x, y, *_ = coordinates(view.curve(sample, "predicted_risk"), group)
    ink: dict[str, Any] = {"linewidth": 0.9, "linestyle": style.pen(1).line_style, "marker": "o" * (len(x) == 1)}
    axes.plot(x, y, color=shade, clip_on=False, **ink)


def _write_at_risk(axes: Axes, view: View, sample: str, group: str, line: int, shade: Any) -> None:
    times, counts, *_ = coordinates(view.curve(sample, "at_risk"), group)
    axes.set_xticks(times, [f"{time:.4g}" for time in times])
    _below(axes, line, -0.08 * times[-1], group.removesuffix(" risk"), ha="right", color=shade, weight=600)
    for time, count in zip(times, counts, strict=True):
        _below(axes, line, time, f"{count:,.0f}", ha="center")


def _below(axes: Axes, line: int, x: float, text: str, **options: Any) -> None:
    place = offset_copy(axes.get_xaxis_transform(), axes.figure, y=-34 - 9 * line, units="points")  # type: ignore[arg-type]
    axes.text(x, 0, text, transform=place, size=panels.KEY_SIZE, **options)
