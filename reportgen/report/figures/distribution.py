"""Predictions by outcome: subjects with the event upward, the others downward."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from reportgen.prose.formatting import sentence
from reportgen.report.figures import panels, style
from reportgen.report.figures.view import View, coordinates

_FEW_ROWS = 2000  # below which neighbouring bins are joined


@style.styled
def distribution(view: View) -> Figure:
    figure, made = panels.sample_panels(view, above=panels.key_height(1))
    handles = max((_draw_sample(axes, view, sample) for sample, axes in made), key=len)
    panels.top_key(figure, handles, len(handles))
    return figure


def _draw_sample(axes: Axes, view: View, sample: str) -> list[Any]:
    """Censored subjects are stacked beneath those without the event."""
    points = view.curve(sample, "distribution")
    groups, x = list(dict.fromkeys(point.group for point in points)), coordinates(points, points[0].group)[0]
    counts = coordinates(points)[1].reshape(len(groups), -1)
    joined = 2 if counts.sum() < _FEW_ROWS else 1
    counts = counts.reshape(len(groups), -1, joined).sum(axis=2)
    edges = (np.append(x, 2 * x[-1] - x[-2]) - (x[1] - x[0]) / 2)[::joined]
    heights = [counts[0] / max(counts[0].sum(), 1), *(-counts[1:].cumsum(axis=0) / max(counts[1:].sum(), 1))]
    colours, handles = (view.sample_colour(sample), style.GREY, style.LIGHT_GREY), []
    for place in np.flatnonzero(counts.sum(axis=1)):
        label = sentence(groups[place] or "all") + f" ({counts[place].sum():,.0f})" * (len(view.samples) == 1)
        ink: dict[str, Any] = {"fill": True, "color": colours[place], "label": label, "zorder": 2 - place / 10}
        handles.append(axes.stairs(100 * heights[place], edges, **ink))
    axes.set(xlabel=view.words.predicted, ylabel="Share of subjects (%)")
    axes.yaxis.set_major_formatter(lambda share, _: f"{abs(share):g}")
    axes.margins(x=0)
    return handles
