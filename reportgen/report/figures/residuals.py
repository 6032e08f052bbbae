"""The errors of predictions of a continuous outcome. Every panel shows individuals, as pixels."""

from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from reportgen.prose.formatting import column_label
from reportgen.report.figures import panels, style
from reportgen.report.figures.view import View

MOST_ARROWS = 40
_MARGINS = style.Margins(left=15)


@style.styled
def residuals(view: View) -> Figure:
    return _figure(view, {"Errors": _errors, "Residuals": _against_fitted, "Normal Q–Q plot": _quantiles})


@style.styled
def errors(view: View) -> Figure:
    return _figure(view, {"": _errors})


@style.styled
def residual_checks(view: View) -> Figure:
    return _figure(view, {"Residuals against predictions": _against_fitted, "Normal Q–Q plot": _quantiles})


def _figure(view: View, parts: dict[str, Callable[[Axes, View, str], None]]) -> Figure:
    figure, made = panels.panels(list(parts), view.height, margins=_MARGINS)
    for axes, draw in zip(made, parts.values(), strict=True):
        draw(axes, view, view.samples[0])
    return figure


def _dots(axes: Axes, x: Any, y: Any, colour: str) -> None:
    size, alpha = (3, 0.8) if len(x) < 300 else (1.8, 0.22)
    axes.plot(x, y, "o", color=colour, markersize=size, markeredgewidth=0, alpha=alpha, rasterized=True, zorder=1)


def _errors(axes: Axes, view: View, sample: str) -> None:
    """The fitted line, with an arrow to it from each point, or from some where there are many."""
    dots: Any = view.scatter(sample, "single_predictor") or view.scatter(sample, "residuals")
    order = np.argsort(dots.x, kind="stable")
    x, y, fitted = dots.x[order], dots.y[order], (dots.x if dots.fitted is None else dots.fitted)[order]
    _dots(axes, x, y, view.sample_colour(sample))
    some = np.unique(np.linspace(0, len(x) - 1, MOST_ARROWS).round().astype(int))
    scale: dict[str, Any] = {"angles": "xy", "scale_units": "xy", "scale": 1, "units": "inches", "width": 0.009}
    head: dict[str, Any] = {"headwidth": 4.5, "headlength": 5.5, "headaxislength": 5}
    axes.quiver(
        x[some], y[some], np.zeros(len(some)), fitted[some] - y[some], color=style.INK, rasterized=True, **scale, **head
    )
    axes.plot(x[some], y[some], "o", color=style.INK, markersize=1.6, rasterized=True)
    axes.plot(x, fitted, color=style.INK, rasterized=True)
    across = column_label(view.results, dots.label) if dots.label else view.words.predicted
    outcome = column_label(view.results, view.results.outcome.column)
    axes.set(xlabel=style.shortened(across, 45), ylabel=style.shortened(outcome, 48))


def _against_fitted(axes: Axes, view: View, sample: str) -> None:
    dots: Any = view.scatter(sample, "residuals")
    _dots(axes, dots.x, dots.y - dots.x, view.sample_colour(sample))
    axes.axhline(0, color=style.INK, linewidth=0.6)
    axes.set(xlabel=view.words.predicted, ylabel="Observed − predicted")


def _quantiles(axes: Axes, view: View, sample: str) -> None:
    dots: Any = view.scatter(sample, "quantiles")
    _dots(axes, dots.x, dots.y, view.sample_colour(sample))
    panels.diagonal(axes, dots.x[0], dots.x[-1])
    axes.set(xlabel="Normal quantile", ylabel="Standardised residual")
