"""Predictions by outcome: subjects with the event upward, the others downward."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import StepPatch
from matplotlib.ticker import MaxNLocator, MultipleLocator

from reportgen.prose.formatting import number
from reportgen.report.figures import panels, style
from reportgen.report.figures.view import View, coordinates

_FEW_ROWS = 2000  # below which neighbouring bins are joined
_MOST_STEPS = 6
_HEADROOM = 1.05


def marked_cutoffs(view: View) -> list[float]:
    return [each for each in view.results.model(view.model).chosen_cutoffs if each is not None]


@style.styled
def distribution(view: View) -> Figure:
    figure, made = panels.sample_panels(view, panels.PanelLayout(key_lines=1))
    handles = max((_draw_sample(axes, view, sample) for sample, axes in made), key=len)
    panels.top_key(figure, handles, len(handles))
    return figure


def _draw_sample(axes: Axes, view: View, sample: str) -> list[StepPatch]:
    """Censored subjects are stacked beneath those without the event."""
    points = view.curve(sample, "distribution")
    groups = list(dict.fromkeys(point.group for point in points))
    centres = coordinates(points, groups[0]).x
    counts = coordinates(points).y.reshape(len(groups), -1)
    joined = 2 if counts.sum() < _FEW_ROWS else 1
    counts = counts.reshape(len(groups), -1, joined).sum(axis=2)
    half_width = (centres[1] - centres[0]) / 2
    edges = np.append(centres - half_width, centres[-1] + half_width)[::joined]
    upward = counts[0] / max(counts[0].sum(), 1)
    downward = -counts[1:].cumsum(axis=0) / max(counts[1:].sum(), 1)
    heights = 100 * np.vstack([upward, downward])
    colours = (view.sample_colour(sample), style.GREY, style.LIGHT_GREY)
    handles = []
    for place in np.flatnonzero(counts.sum(axis=1)).tolist():
        label = view.group_name("figures.distribution.group.", groups[place] or "all")
        if len(view.samples) == 1:
            label = view.text("figures.distribution.counted", group=label, rows=number(counts[place].sum(), 0))
        layer = 2 - place / 10
        handles.append(axes.stairs(heights[place], edges, fill=True, color=colours[place], label=label, zorder=layer))
    model = view.results.model(view.model)
    x_label = view.text("figures.predicted" if model.has_calibration else f"figures.given.{model.gives}")
    axes.set(xlabel=x_label, ylabel=view.text("figures.distribution.y"))
    _scale_both_sides(axes, heights.min(), heights.max())
    for cutoff in marked_cutoffs(view):
        axes.axvline(cutoff, color=style.INK, linewidth=0.7, linestyle="--", zorder=3)
    axes.margins(x=0)
    return handles


def _scale_both_sides(axes: Axes, lowest: float, highest: float) -> None:
    """A side with bars reaches at least its first tick, however flat it is beside the other."""
    first, second, *_ = MaxNLocator(_MOST_STEPS, steps=[1, 2, 5, 10]).tick_values(min(lowest, 0), highest)
    step = second - first
    bottom = min(lowest, -step) if lowest < 0 else 0
    top = max(highest, step) if highest > 0 else 0
    axes.set_ylim(_HEADROOM * bottom, _HEADROOM * top)
    axes.yaxis.set_major_locator(MultipleLocator(step))
    axes.yaxis.set_major_formatter(lambda share, _: f"{abs(share):g}")
