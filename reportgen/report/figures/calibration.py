"""Observed against predicted: one sample in full, or the smooth curves of several."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from reportgen.prose.formatting import number, sample_name, with_interval
from reportgen.report.figures import panels, style
from reportgen.report.figures.view import View, coordinates
from reportgen.study.validation_methods import BOOTSTRAP

SHOWN_SHARE = 0.99  # of the predicted risks, which the axes hold
_WHOLE_RANGE = 0.6  # axes that would pass this risk go up to 1
_STRIP = 0.21  # the height of the histograms, as a share of the square above them
_CORNER_MEASURES = {"calibration_slope": "Slope", "calibration_intercept": "Intercept"}
_ANCHORS = {
    "above": (0, 1.03, "left", "bottom"),
    "upper left": (0.03, 0.99, "left", "top"),
    "lower right": (1, 0.2, "right", "bottom"),
}


@style.styled
def calibration(view: View) -> Figure:
    several = len(view.samples) > 1
    room = {"above": panels.key_height(1), "margins": style.Margins(top=10.4), "row_height": 74} if several else {}
    figure, made = panels.sample_panels(view, shape=1 + _STRIP, **room)
    limits, handles = axis_limits(view), list[Any]()
    for sample, axes in made:
        _frame(axes, view, limits, _STRIP)
        handles = max(handles, _draw_sample(axes, view, sample), key=len)
        _draw_spread(axes, view, sample, limits)
        (_, emptier), (crowding, other) = _corners(view, [sample], limits)
        _write_measures(axes, view, sample, "above" if several else emptier)
        if not several and not crowding:
            _key_above_strip(axes, handles, other)
    if several:
        panels.top_key(figure, handles, len(handles))
    return figure


@style.styled
def calibration_overlaid(view: View) -> Figure:
    figure, [axes] = panels.panels([""], view.height, shape=1, above=panels.key_height(1))
    limits, handles = axis_limits(view), []
    _frame(axes, view, limits, 0)
    for place, sample in enumerate(view.samples):
        slope = view.results.measure(view.model, sample, "calibration_slope")
        label = f"{view.short_name(sample_name(sample))}: slope {number(slope.estimate if slope else None, 2)}"
        handles.append(_draw_curve(axes, view, sample, label, style.pen(place).line_style, shade=0.1))
    panels.corner_key(axes, handles, _corners(view, view.samples, limits)[0][1])
    return figure


def axis_limits(view: View) -> tuple[float, float]:
    """Round numbers that hold the groups and nearly all predictions."""
    groups = np.concatenate([coordinates(view.curve(each, "calibration_groups")) for each in view.samples], axis=1)
    if view.results.outcome.link == "identity":
        curves = [coordinates(view.curve(each, "calibration"))[0] for each in view.samples]
        values = np.concatenate([*curves, groups.ravel()])
        low, high = np.nanmin(values), np.nanmax(values)
        room = 0.03 * (high - low) or 1.0
        return low - room, high + room
    highest = np.nanmax([*(_most_predictions(view, each) for each in view.samples), *groups.ravel()])
    return 0, 1 if highest > _WHOLE_RANGE else panels.round_limits(0, max(highest, 1e-4))[1]


def is_cropped(view: View) -> bool:
    """Whether some predictions lie past the end of the axes."""
    top = axis_limits(view)[1]
    return any(point.y and point.x > top for each in view.samples for point in view.curve(each, "distribution"))


def _most_predictions(view: View, sample: str) -> float:
    x, counts, *_ = coordinates(sorted(view.curve(sample, "distribution"), key=lambda point: point.x))
    return x[np.searchsorted(np.cumsum(counts), SHOWN_SHARE * counts.sum())] + x[0]


def _frame(axes: Axes, view: View, limits: tuple[float, float], strip: float) -> None:
    low, high = limits
    ticks = [each for each in axes.xaxis.get_major_locator().tick_values(low, high) if low <= each <= high * (1 + 1e-9)]
    axes.set(xticks=ticks, yticks=ticks, xlim=limits, ylim=(low - strip * (high - low), high))
    axes.set(xlabel=view.words.predicted)
    axes.set_ylabel(view.words.observed, y=(0.5 + strip) / (1 + strip))
    axes.spines["left"].set_bounds(low, high)
    panels.diagonal(axes, low, high)


def _draw_curve(axes: Axes, view: View, sample: str, label: str, line_style: Any = "solid", shade: float = 0.16) -> Any:
    (x, y, lower, upper), colour = coordinates(view.curve(sample, "calibration")), view.sample_colour(sample)
    axes.fill_between(x, lower, upper, color=colour, alpha=shade, linewidth=0)
    return axes.plot(x, y, color=colour, linestyle=line_style, label=label, zorder=3)[0]


def _draw_sample(axes: Axes, view: View, sample: str) -> list[Any]:
    corrected = sample == BOOTSTRAP
    handles = [_draw_curve(axes, view, sample, "Corrected curve" if corrected else "Smooth curve")]
    if line := view.results.curve(view.model, sample, "calibration_line"):
        dashes = style.pen(1).line_style
        handles += axes.plot(*coordinates(line)[:2], color=style.INK, lw=0.7, linestyle=dashes, label="Fitted line")
    x, y, lower, upper = coordinates(view.curve(sample, "calibration_groups"))
    axes.vlines(x, lower, upper, color=style.INK, linewidth=0.5, zorder=4)
    label = "Groups, apparent" if corrected else "Groups"
    return handles + axes.plot(x, y, "o", color=style.INK, markersize=2.8, label=label, zorder=4, clip_on=False)


def _draw_spread(axes: Axes, view: View, sample: str, limits: tuple[float, float]) -> None:
    """Histograms beneath the square: events upward and the others downward, each to its own scale."""
    points, strip = view.curve(sample, "distribution"), _STRIP * (limits[1] - limits[0])
    x = np.unique([point.x for point in points])
    counts = coordinates(points)[1].reshape(-1, len(x))
    axes.axhspan(limits[0] - strip, limits[0] - 0.02 * strip, color="white", linewidth=0, zorder=3.5)
    if len(counts) == 1:
        halves = [("", counts[0], 0.7, view.sample_colour(sample))]
    else:
        others = (view.words.without_event, counts[1:].sum(axis=0), -0.38, style.PALE_GREY)
        halves = [("Event", counts[0], 0.38, view.sample_colour(sample)), others]
    base = limits[0] - strip * (1 if len(counts) == 1 else 0.6)
    for label, heights, reach, colour in halves:
        tops = base + reach * strip * heights / max(heights.max(), 1)
        axes.fill_between(x, base, tops, step="mid", color=colour, linewidth=0, zorder=3.6)
        place = axes.get_yaxis_transform()
        axes.text(-0.02, base + 0.5 * reach * strip, label, transform=place, ha="right", va="center", size=6.5)


def _corners(view: View, samples: Any, limits: tuple[float, float]) -> list[tuple[Any, str]]:
    """The two corners off the diagonal, each with the points in it, the emptier first."""
    names = ("calibration", "calibration_groups")
    points = np.concatenate([coordinates(view.curve(each, name)) for each in samples for name in names], axis=1)
    x, *heights = (points - limits[0]) / (limits[1] - limits[0])
    upper_left = sum(np.count_nonzero((x < 0.66) & (each > 0.86)) for each in heights)
    lower_right = sum(np.count_nonzero((x > 0.5) & (x <= 1) & (each < 0.29)) for each in heights)
    return sorted([(upper_left, "upper left"), (lower_right, "lower right")], key=lambda corner: corner[0])


def _write_measures(axes: Axes, view: View, sample: str, corner: str) -> None:
    rows = {label: view.results.measure(view.model, sample, name) for name, label in _CORNER_MEASURES.items()}
    lines = [
        f"{label} {with_interval(row, view.results.definition(row.name).digits)}"
        for label, row in rows.items()
        if row and row.estimate is not None
    ]
    x, y, across, up = _ANCHORS[corner]
    axes.text(x, y, "\n".join(lines), transform=axes.transAxes, ha=across, va=up, size=panels.KEY_SIZE, zorder=5)


def _key_above_strip(axes: Axes, handles: list[Any], corner: str) -> None:
    panels.corner_key(axes, handles, corner)
    floor = _STRIP / (1 + _STRIP)
    axes.get_legend().set_bbox_to_anchor((0, floor, 1, 1 - floor))  # type: ignore[union-attr]
