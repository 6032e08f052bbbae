"""Decision curves: net benefit against the threshold, beside treating all and none."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from reportgen.report.figures import panels, style
from reportgen.report.figures.view import View, coordinates

_BELOW_ZERO = 0.12  # of the highest net benefit


@style.styled
def decision(view: View) -> Figure:
    columns = 6 if len(view.samples) > 1 else 2 if len(view.models) == 2 else 3
    figure, made = panels.sample_panels(view, above=panels.key_height(-(-(len(view.models) + 2) // columns)))
    handles = max((_draw_sample(axes, view, sample) for sample, axes in made), key=len)
    panels.top_key(figure, handles, columns)
    return figure


def _draw_sample(axes: Axes, view: View, sample: str) -> list[Any]:
    handles, alone = [], len(view.results.own_models) == 1
    for place, model in enumerate(view.models):
        if points := view.results.curve(model, sample, "decision"):
            x, y, *_ = coordinates(points)
            colour = view.sample_colour(sample) if alone else view.model_colour(model)
            label = "Model" if alone else view.short_name(model)
            handles += axes.plot(100 * x, y, color=colour, linestyle=style.pen(place).line_style, label=label, zorder=3)
    x, treat_all, *_ = coordinates(view.curve(sample, "treat_all"))
    top = 1.08 * np.nanmax([0.001, *treat_all, *(value for line in handles for value in np.ravel(line.get_ydata()))])
    handles += axes.plot(100 * x, treat_all, color=style.PALE_GREY, linewidth=1, label="Treat all")
    handles.append(axes.axhline(0, color=style.INK, linewidth=0.6, label="Treat none"))
    axes.set(xlim=(0, 100 * (x[-1] + x[0] * (x[-1] > 0.95))), ylim=(-_BELOW_ZERO * top, top))
    axes.set(xlabel="Threshold risk (%)", ylabel="Net benefit")
    return handles
