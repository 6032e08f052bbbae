"""How much a subject's prediction moves between the bootstrap models."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure

from reportgen.report.figures import panels, style
from reportgen.report.figures.view import View, coordinates
from reportgen.study.validation_methods import BOOTSTRAP


@style.styled
def instability(view: View) -> Figure:
    figure, [axes] = panels.panels([""], view.height, shape=1)
    x, _, lower, upper = coordinates(view.curve(BOOTSTRAP, "instability"))
    shown = np.concatenate([x, lower, upper])
    if dots := view.scatter(BOOTSTRAP, "instability"):
        ink: dict[str, Any] = {
            "color": view.sample_colour(BOOTSTRAP),
            "markersize": 1,
            "markeredgewidth": 0,
            "alpha": 0.18,
        }
        axes.plot(dots.x, dots.y, "s", rasterized=True, **ink)
    limits = panels.round_limits(np.nanmin(shown), np.nanmax(shown))
    panels.diagonal(axes, *limits)
    dashes = style.pen(1).line_style
    [band, _] = axes.plot(x, np.c_[lower, upper], color=style.INK, lw=0.8, linestyle=dashes)
    band.set_label("95% of predictions")
    axes.set(xlim=limits, ylim=limits, xlabel=view.words.predicted, ylabel="Prediction of a bootstrap model")
    panels.corner_key(axes, [band], "upper left")
    return figure
