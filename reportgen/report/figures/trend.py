"""Outcomes, measures and the CUSUM, period by period."""

import math
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from numpy.typing import ArrayLike

from reportgen.report.figures import panels, style
from reportgen.report.figures.style import Margins
from reportgen.report.figures.view import View
from reportgen.report.monitored import back_test_of, data_heading, followed_measures, skipped_periods
from reportgen.results.chosen import MeasureKey
from reportgen.results.monitoring import CusumPoint, Period
from reportgen.results.timeline import series_of, watched

_MARGINS = Margins(left=12, right=3, top=6, bottom=7)
_ROW_HEIGHT = 44.0
_KEY_LINE = 4.5
_LABEL_WIDTH = 20.0
_KEY_WIDTH = 26.0
MOST_MEASURES = 5
_MOST_BARS = 30  # periods whose intervals are bars; more get a band
_DODGE = 0.25  # of a period, over which samples of the same time are spread
_KEY_COLUMNS = 2  # over each panel
_LOWEST_PANEL = 30.0
_BREAK_MARK: dict[str, Any] = {"ha": "center", "va": "center", "bbox": {"color": "white", "pad": 0}}

Drawing = Callable[[Axes], None]
Point = tuple[float | None, float | None, float | None]  # an estimate and its limits


@style.styled
def trend(view: View) -> Figure:
    """The outcome beside the predictions, and then each chosen measure."""
    keys = followed_measures(view.results, view.results.model(view.model), MOST_MEASURES)
    drawings = [partial(_outcome, view), *(partial(_measure, view, key) for key in keys)]
    return _laid_out(view, drawings, _sample_key(view), columns=2, height=_ROW_HEIGHT)


@style.styled
def outcome_trend(view: View) -> Figure:
    """The first panel of `trend`, at half the width of the text."""
    return _laid_out(view, [partial(_outcome, view)], _sample_key(view), columns=1, height=view.height)


@style.styled
def measure_trend(view: View) -> Figure:
    """Its second panel."""
    [key] = followed_measures(view.results, view.results.model(view.model), 1)
    return _laid_out(view, [partial(_measure, view, key)], _sample_key(view), columns=1, height=view.height)


@style.styled
def cusum(view: View) -> Figure:
    drawings = [partial(_sums, view, direction) for direction in ("rise", "fall")]
    return _laid_out(view, drawings, _sample_key(view), columns=2, height=_ROW_HEIGHT + 4)


def _periods(view: View) -> list[Period]:
    return [each for each in view.results.periods if each.sample in view.samples]


def _laid_out(view: View, drawings: Sequence[Drawing], key: Sequence[Line2D], columns: int, height: float) -> Figure:
    key_columns = _KEY_COLUMNS * columns
    key_height = _KEY_LINE * math.ceil(len(key) / key_columns)
    if columns == 1:  # the height is that of the whole figure
        height = max(height - key_height, _LOWEST_PANEL)
    grid = panels.PanelGrid(len(drawings), columns, height, key_height)
    figure = grid.figure()
    for place, draw in enumerate(drawings):
        axes = grid.axes(figure, place, _MARGINS)
        axes.locator_params(axis="y", nbins=5, steps=panels.ROUND_STEPS)
        draw(axes)
        _time_axis(axes, view, panels.cell_width(columns) - _MARGINS.left - _MARGINS.right)
    if key:
        panels.top_key(figure, key, key_columns)
    return figure


def _slots(view: View, periods: Iterable[Period]) -> list[int]:
    """Where they stand on the axis. Periods that were skipped take one slot, however many they are."""
    gaps = {each.place for each in view.results.periods if each.follows_gap}
    return [each.place + sum(place <= each.place for place in gaps) for each in periods]


def _broken(x: Sequence[float], *series: ArrayLike) -> list[np.ndarray]:
    """With a blank between periods that are no neighbours, so that no line joins them."""
    breaks = np.flatnonzero(np.diff(x) > 1.5) + 1
    return [np.insert(np.asarray(each, float), breaks, np.nan) for each in (x, *series)]


def _mark_gaps(axes: Axes, view: View) -> None:
    for slot in sorted(set(_slots(view, skipped_periods(view.results, view.samples)))):
        axes.text(slot - 1, 0, "//", transform=axes.get_xaxis_transform(), **_BREAK_MARK)


def _time_axis(axes: Axes, view: View, width: float) -> None:
    """As many labels as fit, counted back from the latest period."""
    periods = _periods(view)
    levels = dict(sorted(zip(_slots(view, periods), (each.level for each in periods), strict=True)))
    first, last = min(levels), max(levels)
    names = list(levels.values())
    label_width = min(max(style.text_width(name, 8) for name in names), _LABEL_WIDTH)
    step = math.ceil((label_width + 2) * (last - first + 2) / width)
    labelled = [last]
    for place in reversed(levels):
        if labelled[-1] - place >= step:
            labelled.append(place)
    axes.set_xticks(labelled, [style.shortened(levels[place], _LABEL_WIDTH, 8) for place in labelled])
    if len(levels) <= _MOST_BARS:
        axes.set_xticks(list(levels), minor=True)
    overhang = max(0.5, (last - first + 1) * (label_width / 2 - _MARGINS.right + 1) / width)
    axes.set_xlim(first - 0.5, last + overhang)
    _mark_gaps(axes, view)


def _sample_key(view: View) -> list[Line2D]:
    if len(view.samples) < 2:
        return []
    lines = []
    for sample in view.samples:
        colour, marker = _ink(view, sample)
        label = style.shortened(data_heading(view.prose, sample), _KEY_WIDTH, style.SMALL_FONT_SIZE)
        lines.append(Line2D([], [], color=colour, marker=marker, label=label))
    return lines


def _ink(view: View, sample: str) -> tuple[str, str]:
    """Its colour and its marker."""
    return view.sample_colour(sample), style.pen(view.samples.index(sample)).marker


def _places(view: View, periods: Sequence[Period]) -> list[float]:
    """Samples that share periods stand a little apart."""
    offset = 0.0
    if len(series_of(_periods(view))) > 1:
        offset = _DODGE * (view.samples.index(periods[0].sample) / (len(view.samples) - 1) - 0.5)
    return [slot + offset for slot in _slots(view, periods)]


def _with_intervals(axes: Axes, view: View, value_of: Callable[[Period], Point], scale: float = 1) -> None:
    is_crowded = len({each.place for each in _periods(view)}) > _MOST_BARS
    for sample in view.samples:
        periods = view.results.rows(Period, sample=sample)
        values = scale * np.array(list(map(value_of, periods)), float)
        x, y, lower, upper = _broken(_places(view, periods), *values.T)
        colour, marker = _ink(view, sample)
        if is_crowded:
            axes.fill_between(x, lower, upper, color=colour, alpha=0.2, linewidth=0)
        else:
            axes.vlines(x, lower, upper, color=colour, linewidth=0.8)
        axes.plot(x, y, color=colour, marker=marker, linewidth=0.8, markersize=1.5 if is_crowded else 3)


def _outcome(view: View, axes: Axes) -> None:
    results = view.results
    scale = 100 if results.outcome.traits.is_risk else 1
    tests = {each: back_test_of(results, view.model, each.sample, each.group) for each in _periods(view)}

    def observed(period: Period) -> Point:
        test = tests[period]
        return (test.observed, test.lower, test.upper) if test else (None, None, None)

    _with_intervals(axes, view, observed, scale)
    axes.set_title(style.shortened(view.prose.plain("monitoring.figure.outcome"), 68))
    if not results.model(view.model).has_calibration:
        return
    for series in series_of(tests):
        expected = scale * np.array([test.expected if (test := tests[each]) else None for each in series], float)
        x, y = _broken(_slots(view, series), expected)
        [line] = axes.plot(x, y, color=style.INK, linestyle=style.DASHED, linewidth=0.9)
        is_known = np.isfinite(np.pad(y, 1, constant_values=np.nan))
        alone = is_known[1:-1] & ~is_known[:-2] & ~is_known[2:]  # which no line would show
        if alone.any():
            axes.hlines(y[alone], x[alone] - 0.3, x[alone] + 0.3, color=style.INK, linewidth=0.9)
    line.set_label(view.text("monitoring.figure.expected"))
    low, high = axes.get_ylim()
    axes.set_ylim(0 if scale == 100 else low, high + 0.15 * (high - low))
    panels.corner_key(axes, [line], "upper left")


def _measure(view: View, key: MeasureKey, axes: Axes) -> None:
    results = view.results

    def estimate(period: Period) -> Point:
        row = results.measure(view.model, period.sample, *key, period.group)
        return (row.estimate, row.lower, row.upper) if row else (None, None, None)

    _with_intervals(axes, view, estimate)
    axes.set_title(style.shortened(view.prose.label(*key), 68))
    if (ideal := results.definition(key.name).ideal) is not None:
        axes.axhline(ideal, color=style.GREY, linewidth=0.5, zorder=1)
    for limit in _limits(view, key):
        axes.axhline(limit, color=style.INK, linestyle=style.DOTTED, linewidth=0.7, zorder=1)


def _limits(view: View, key: MeasureKey) -> list[float]:
    """Of the criteria on this measure in periods."""
    groups = {each.group for each in _periods(view)}
    own = [
        each
        for each in view.results.criteria
        if (each.model, each.measure, each.at) == (view.model, *key) and each.group in groups and not each.against
    ]
    return sorted({limit for each in own for limit in (each.min, each.max) if limit is not None})


def _sums(view: View, direction: str, axes: Axes) -> None:
    results = view.results
    points = {(each.sample, each.group): each for each in results.rows(CusumPoint, model=view.model)}
    highest = 0.0
    for series in watched(results, results.model(view.model)):
        own = {each: point for each in series if (point := points.get((each.sample, each.group)))}
        if not own or series[-1].sample not in view.samples:
            continue
        x = _slots(view, own)
        sums = [point.sum_for(direction) for point in own.values()]
        limit = next(iter(own.values())).limit_for(direction)
        highest = max(highest, 1.3 * limit, *sums)
        axes.plot(*_broken(x, sums), color=style.GREY, linewidth=0.8, clip_on=False)
        axes.plot([x[0] - 0.5, x[-1] + 0.5], [limit, limit], color=style.INK, linestyle=style.DASHED, linewidth=0.8)
        for sample in view.samples:
            shown = np.array([each.sample == sample for each in own])
            colour, marker = _ink(view, sample)
            axes.plot(
                np.array(x)[shown], np.array(sums)[shown], color=colour, marker=marker, linestyle="none", clip_on=False
            )
    axes.set_ylim(0, 1.05 * highest or 1)
    axes.set_title(style.shortened(view.prose.plain(f"monitoring.figure.{direction}"), 68))
