"""Effect plots: a panel for each predictor, on one shared axis. Panels are as wide as their labels need."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator, NullLocator

from reportgen.report import effects as wording
from reportgen.report.figures import forest, style
from reportgen.report.figures.style import Margins, Pen
from reportgen.report.figures.view import Values, View
from reportgen.report.figures.wrapping import SLACK, wrapped
from reportgen.results.effects import EffectPoint, PredictorDistribution, Value

_LEFT = 13.0  # for the shared axis
_GAP = 4.0
_ROW_WIDTH = style.FULL_WIDTH - _LEFT + _GAP - 2  # for panels, each with its gap
_NARROWEST = 31.0
_MOST_STRETCH = 2.2
_AXES_HEIGHTS = {1: 42.0, 2: 29.0, 3: 26.0}  # by the number of rows
_LOWEST_AXES = 13.0
_LINE = 3.2  # of text
_TITLE_SIZE = 8.0
_BOLD = 1.04  # how much wider a title is than plain text
_TICK_SIZE = 7.0
_WIDEST_LEVEL = 20.0
_LEVEL_GAP = 3.0  # between the names of neighbouring levels
_ROUNDING = 0.1
_WIDEST_KEY_ENTRY = 26.0
_MOST_UPRIGHT_LEVELS = 8
_MOST_NAMED_LEVELS = 45
_TURNED_HEIGHT = 16.0  # of levels that are written upwards


@dataclass(frozen=True)
class _Curve:
    label: str  # of the interacting factor's level
    heights: Values  # [3, points]: the estimate and its limits, as drawn


@dataclass(frozen=True)
class _Panel:
    title: str
    distribution: PredictorDistribution
    values: Sequence[Value]
    curves: Sequence[_Curve]
    key_title: str

    @cached_property
    def levels(self) -> list[str]:
        return [wording.value_text(level) for level in self.distribution.levels]

    @property
    def is_turned(self) -> bool:
        return len(self.levels) > _MOST_UPRIGHT_LEVELS

    @cached_property
    def width(self) -> float:
        """The least that it needs, with its gap."""
        needed = _NARROWEST
        if self.is_turned:
            needed = _GAP + _LINE * 1.2 * len(self.levels)
        elif self.levels:
            words = {word for level in self.levels for word in level.replace("-", "- ").split()}
            widest = max(style.text_width(word, _TICK_SIZE) for word in words)
            half = max(style.text_width(level, _TICK_SIZE) for level in self.levels) / 1.6
            needed = _GAP + len(self.levels) * (min(max(widest, half), _WIDEST_LEVEL) + _LEVEL_GAP + _ROUNDING)
        return min(max(needed, _NARROWEST, self.key_entry_width * min(len(self.curves), 2) + _GAP), _ROW_WIDTH)

    @cached_property
    def key_entry_width(self) -> float:
        widest = max(style.text_width(curve.label, style.KEY_SIZE) for curve in self.curves) if self.key_title else 0
        return min(widest, _WIDEST_KEY_ENTRY) + 8

    @cached_property
    def below(self) -> float:
        """The room for its levels or numbers."""
        if self.is_turned:
            return 4 + min(max(style.text_width(level, _TICK_SIZE) for level in self.levels), _TURNED_HEIGHT)
        may_wrap = any(" " in level or "-" in level or len(level) > 12 for level in self.levels)
        return 8.5 + _LINE * (self.level_lines - 2) if may_wrap else 6.0

    @cached_property
    def level_lines(self) -> int:
        """The most that the name of a level may take."""
        widest = max((style.text_width(level, _TICK_SIZE) for level in self.levels), default=0)
        return 3 if widest > 2 * _WIDEST_LEVEL else 2

    def key_columns(self, width: float) -> int:
        return min(len(self.curves), max(1, int(width // self.key_entry_width)))

    def key_height(self, width: float) -> float:
        return 1 + _LINE * (1 + math.ceil(len(self.curves) / self.key_columns(width))) if self.key_title else 0

    @property
    def span(self) -> float:
        return float(np.ptp(np.nan_to_num([curve.heights[0] for curve in self.curves])))


@dataclass(frozen=True)
class _Row:
    panels: Sequence[_Panel]
    widths: Sequence[float]  # of their axes
    titles: Sequence[Sequence[str]]  # the lines of each

    @classmethod
    def of(cls, panels: Sequence[_Panel], room: float, stretch: float, among: Sequence[str]) -> "_Row":
        stretch = min(stretch, room / sum(each.width for each in panels))
        widths = [each.width * stretch - _GAP for each in panels]
        titles = [
            wrapped(each.title, width, _BOLD * _TITLE_SIZE, most_lines=3, among=among)
            for each, width in zip(panels, widths, strict=True)
        ]
        return cls(panels, widths, titles)

    @property
    def key_height(self) -> float:
        return max(map(_Panel.key_height, self.panels, self.widths))

    @property
    def above(self) -> float:
        return 2.5 + _LINE * max(map(len, self.titles)) + self.key_height

    @property
    def below(self) -> float:
        return max(each.below for each in self.panels)


def _panels(view: View) -> list[_Panel]:
    known = wording.distributions(view.results, view.model)
    grouped: dict[str, dict[Value | None, list[EffectPoint]]] = {}
    for point in view.results.rows(EffectPoint, model=view.model):
        grouped.setdefault(point.column, {}).setdefault(point.level, []).append(point)
    panels = []
    for column, by_level in grouped.items():
        curves = [_curve(view, points) for points in by_level.values()]
        points = next(iter(by_level.values()))
        key_title = view.prose.plain("figures.effects.by", column=points[0].by) if points[0].by else ""
        panels.append(
            _Panel(view.prose.column(column), known[column], [each.value for each in points], curves, key_title)
        )
    return panels


def _curve(view: View, points: Sequence[EffectPoint]) -> _Curve:
    heights = np.array([(point.estimate, point.lower, point.upper) for point in points], float).T
    if view.results.outcome.traits.is_timed:
        heights = np.log(np.where(heights > 0, heights, np.nan))
    level = points[0].level
    return _Curve("" if level is None else wording.value_text(level), heights)


def _packed(panels: Sequence[_Panel], room: float) -> list[list[_Panel]]:
    rows: list[list[_Panel]] = []
    for panel in panels:
        with_room = (row for row in rows if sum(each.width for each in row) + panel.width <= room)
        if row := next(with_room, None):
            row.append(panel)
        else:
            rows.append([panel])
    return rows


def _rows(panels: Sequence[_Panel]) -> list[_Row]:
    """Numbers first, then factors, in as few rows as hold them and evenly shared."""
    panels = sorted(panels, key=lambda each: bool(each.levels))
    fewest = len(_packed(panels, _ROW_WIDTH))
    rooms = np.linspace(_ROW_WIDTH / 2, _ROW_WIDTH, 20)
    packed = next(rows for room in rooms if len(rows := _packed(panels, room)) <= fewest)
    titles = [each.title for each in panels]
    return [_Row.of(row, _ROW_WIDTH, _MOST_STRETCH, titles) for row in packed]


def _text_height(rows: Sequence[_Row]) -> float:
    return sum(row.above + row.below for row in rows)


def _axes_height(rows: Sequence[_Row]) -> float:
    return min(_AXES_HEIGHTS.get(len(rows), 21.0), (style.FULL_HEIGHT - _text_height(rows)) / len(rows))


def _layout(view: View) -> list[_Row]:
    """Where a page cannot hold every panel, the flattest are left out."""
    panels = _panels(view)
    while _axes_height(rows := _rows(panels)) < _LOWEST_AXES:
        flattest = min(panels, key=lambda each: each.span)
        panels = [each for each in panels if each is not flattest]
    return rows


def panel_count(view: View) -> int:
    return sum(len(row.panels) for row in _layout(view))


@style.styled
def effects(view: View) -> Figure:
    rows = _layout(view)
    panels = [panel for row in rows for panel in row.panels]
    height = _text_height(rows) + len(rows) * _axes_height(rows)
    width = max(_LEFT + sum(row.widths) + _GAP * len(row.widths) - _GAP + 2 for row in rows)
    figure = style.new_figure(width, height)
    limits = _limits(view, panels)
    ticks, labels = _ticks(view, limits, is_short=len(rows) > 1)
    # Beside coloured levels, the other panels take a colour that no level has.
    colour = style.INK if any(panel.key_title for panel in panels) else view.sample_colour(view.samples[0])
    top = 0.0
    for row in rows:
        top += row.above
        left = _LEFT
        for panel, own_width, title in zip(row.panels, row.widths, row.titles, strict=True):
            margins = Margins(left, width - left - own_width, top, height - top - _axes_height(rows))
            axes = style.add_axes(figure, margins)
            axes.set_ylim(limits)
            _shared_axis(axes, view, ticks, labels if left == _LEFT else None)
            axes.set_title("\n".join(title), size=_TITLE_SIZE, pad=3 + row.key_height / style.MM_PER_INCH * 72)
            _draw_panel(axes, panel, own_width, colour)
            left += own_width + _GAP
        top += _axes_height(rows) + row.below
    middle = (height - rows[0].above + rows[-1].below) / 2 / height
    name = style.shortened(view.prose.plain("figures.effects.y"), height - 4)
    figure.supylabel(name, x=0.5 / width, y=middle, size=style.FONT_SIZE)
    return figure


def _limits(view: View, panels: Sequence[_Panel]) -> tuple[float, float]:
    """Every estimate; and the intervals, unless they would flatten the estimates."""
    heights = np.concatenate([curve.heights for panel in panels for curve in panel.curves], axis=1)
    lowest = np.nanmin(heights[0])
    highest = np.nanmax(heights[0])
    room = max(highest - lowest, np.median(np.nan_to_num(heights[2] - heights[1]))) or 1
    low = max(np.nanmin(heights), lowest - room)
    high = min(np.nanmax(heights), highest + room)
    margin = 0.04 * ((high - low) or room)
    traits = view.results.outcome.traits
    if traits.is_risk and not traits.is_timed:
        return 0, 1 if high > 0.85 else high + margin
    return low - margin, high + margin


def _ticks(view: View, limits: tuple[float, float], is_short: bool) -> tuple[list[float], list[str]]:
    traits = view.results.outcome.traits
    if traits.is_timed:
        ratios = forest.round_ratios(*limits, most=5 if is_short else 8)
        return [math.log(each) for each in ratios], [f"{each:g}" for each in ratios]
    candidates = MaxNLocator(4 if is_short else 6, steps=[1, 2, 2.5, 5, 10]).tick_values(*limits)
    ticks = [float(each) for each in candidates if limits[0] <= each <= limits[1]]
    scale = 100 if traits.is_risk else 1
    return ticks, [wording.value_text(round(scale * each, 12)) for each in ticks]


def _shared_axis(axes: Axes, view: View, ticks: Sequence[float], labels: Sequence[str] | None) -> None:
    """Lines across every panel; only the first of a row has labels."""
    is_ratio = view.results.outcome.traits.is_timed
    colours = [style.GREY if is_ratio and each == 0 else style.LIGHT_GREY for each in ticks]
    axes.hlines(ticks, 0, 1, transform=axes.get_yaxis_transform(), colors=colours, linewidth=0.4, zorder=0)
    axes.spines["left"].set_visible(False)
    axes.tick_params(labelsize=_TICK_SIZE)
    axes.tick_params("y", length=0)
    if labels is None:
        axes.yaxis.set_major_locator(NullLocator())
    else:
        axes.set_yticks(ticks, labels)


def _draw_panel(axes: Axes, panel: _Panel, width: float, colour: str) -> None:
    plain = Pen(colour, "solid", "o")
    pens = [style.pen(place) for place in range(len(panel.curves))] if panel.key_title else [plain]
    if panel.levels:
        _draw_levels(axes, panel, pens, width)
    else:
        _draw_curves(axes, panel, pens, width)
    if panel.key_title:
        _key(axes, panel, pens, width)


def _draw_curves(axes: Axes, panel: _Panel, pens: Sequence[Pen], width: float) -> None:
    x = np.array(panel.values, float)
    for curve, pen in zip(panel.curves, pens, strict=True):
        estimate, lower, upper = curve.heights
        is_stepped = np.mean(np.diff(estimate) == 0) > 0.7
        opacity = 0.15 if len(pens) < 3 else 0.1
        axes.fill_between(x, lower, upper, step="mid" if is_stepped else None, color=pen.colour, alpha=opacity, lw=0)
        joining = "steps-mid" if is_stepped else "default"
        axes.plot(x, estimate, color=pen.colour, linestyle=pen.line_style, drawstyle=joining)
    _, lower_quartile, _, upper_quartile, _ = panel.distribution.centiles
    middle_half = Line2D([lower_quartile, upper_quartile], [0, 0], color=style.INK, lw=2.2, solid_capstyle="butt")
    middle_half.set(transform=axes.get_xaxis_transform(), clip_on=False)
    axes.add_line(middle_half)
    axes.set_xlim(x[0], x[-1])
    longest = max(len(wording.value_text(each, panel.distribution)) for each in (x[0], x[-1]))
    axes.locator_params("x", nbins=max(2, min(6, int(width / (3 + 1.1 * longest)))), steps=[1, 2, 5, 10])
    axes.xaxis.set_major_formatter(lambda value, _: wording.value_text(value, panel.distribution))


def _draw_levels(axes: Axes, panel: _Panel, pens: Sequence[Pen], width: float) -> None:
    places = np.arange(len(panel.levels))
    for number, (curve, pen) in enumerate(zip(panel.curves, pens, strict=True)):
        x = places + (number - (len(pens) - 1) / 2) * 0.6 / len(pens)
        estimate, lower, upper = curve.heights
        axes.vlines(x, lower, upper, color=pen.colour, linewidth=0.9)
        axes.plot(x, estimate, pen.marker, color=pen.colour, markersize=3.2)
    axes.set_xlim(-0.5, len(places) - 0.5)
    if len(places) > _MOST_NAMED_LEVELS:
        axes.set_xticks([])
    elif panel.is_turned:
        labels = [style.shortened(level, _TURNED_HEIGHT, _TICK_SIZE, panel.levels) for level in panel.levels]
        axes.set_xticks(places, labels, rotation=90)
    else:
        room = width / len(places) - _LEVEL_GAP - SLACK
        labels = [
            "\n".join(wrapped(level, room, _TICK_SIZE, panel.level_lines, panel.levels)) for level in panel.levels
        ]
        axes.set_xticks(places, labels, linespacing=1)


def _key(axes: Axes, panel: _Panel, pens: Sequence[Pen], width: float) -> None:
    """Between the title and the panel, where it can hide no curve."""
    among = [curve.label for curve in panel.curves]
    handles = []
    for label, pen in zip(among, pens, strict=True):
        handle = Line2D(
            [], [], color=pen.colour, label=style.shortened(label, _WIDEST_KEY_ENTRY, style.KEY_SIZE, among)
        )
        if panel.levels:
            handle.set(linestyle="none", marker=pen.marker)
        else:
            handle.set(linestyle=pen.line_style)
        handles.append(handle)
    axes.legend(
        handles=handles,
        title=style.shortened(panel.key_title, width, style.KEY_SIZE),
        loc="lower left",
        bbox_to_anchor=(0, 1),
        ncols=panel.key_columns(width),
        alignment="left",
        fontsize=style.KEY_SIZE,
        title_fontsize=style.KEY_SIZE,
        handlelength=1.6,
        handletextpad=0.4,
        columnspacing=1,
        labelspacing=0.15,
        borderpad=0,
        borderaxespad=0.15,
    )
