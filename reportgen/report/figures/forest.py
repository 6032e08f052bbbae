"""Forest plots: effects, and performance by subgroup or cluster."""

import math
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, NullLocator

from reportgen.prose.speaker import Prose
from reportgen.report import effects
from reportgen.report.figures import style
from reportgen.report.figures.style import Margins
from reportgen.report.figures.view import View
from reportgen.results.chosen import MeasureKey, group_measures, leading_keys
from reportgen.results.effects import Effect
from reportgen.results.performance import Estimate, Group, Heterogeneity
from reportgen.study.validation_methods import POOLED

MOST_LINES = 45  # past this, lines close up and lose their labels
_MOST_MEASURES = 3
_LINE_HEIGHT = 4.2
_WIDEST_LABEL = 62.0
_WIDEST_DETAIL = 50.0
_WIDEST_TEXT = 84.0  # a label and a detail together
_NARROWEST_LEVEL = 8.0
_VALUES_WIDTH = 30.0
_LABEL_SIZE = 8.0  # points
_LARGEST_LOG = 30.0
_NARROW_SPAN = 1.6  # of logs, in which evenly spaced ratios serve as ticks
_TICK_STEPS = ((1, 1.5, 2, 3, 5, 7), (1, 2, 5), (1, 3), (1,))  # within a power of ten, the finest first


class Line(NamedTuple):
    label: str
    sample: str = ""  # none for a heading
    group: str = ""
    detail: str = ""  # in a column of its own, after the label


@style.styled
def coefficients(view: View) -> Figure:
    """The effects, each at the values that it compares."""
    prose = view.prose
    sample = view.samples[0]
    rows = effects.printed_effects(view.results, view.model)
    names = [prose.column(row.column) for row in rows]
    labels = ["" if name == above else name for above, name in pairwise(["", *names])]
    room = _room_for_details(labels)
    comparisons = [text for own in effects.by_column(rows).values() for text in _comparisons(view, own, room)]
    lines = [Line(label, sample, detail=comparison) for label, comparison in zip(labels, comparisons, strict=True)]
    figure, [axes] = _frame(lines, 1, _VALUES_WIDTH)
    axes.axvline(0, color=style.GREY, linewidth=0.5)
    _draw_intervals(axes, dict(enumerate(rows)), view.sample_colour(sample))
    for place, row in enumerate(rows if len(rows) <= MOST_LINES else ()):
        effect = effects.effect(prose, row)
        _beside(axes, 1.04, place, style.literal(prose.bracketed(effect.value, effect.interval)))
    if view.results.outcome.ratio:
        ratios = round_ratios(*axes.get_xlim(), most=7)
        axes.set_xticks(np.log(ratios), [f"{each:g}" for each in ratios])
        axes.set_xlabel(view.text("figures.forest.ratio", ratio=prose.plain("effects.size")))
    else:
        axes.set_xlabel(style.shortened(prose.plain("figures.effects.difference"), 2 * _VALUES_WIDTH))
    return figure


def _comparisons(view: View, rows: Sequence[Effect], room: float) -> list[str]:
    """Of one predictor. The longest names of levels are cut until all fit, so that the words between them stay."""
    for width in np.arange(room, _NARROWEST_LEVEL, -1.0):
        texts = effects.comparisons(view.prose, view.model, rows, partial(_level_within, float(width)))
        if all(style.text_width(text, _LABEL_SIZE) <= room for text in texts):
            break
    return texts


def _level_within(width: float, name: str, among: Sequence[str]) -> str:
    fits = style.text_width(name, _LABEL_SIZE) <= width
    return name if fits else style.shortened(name, width, _LABEL_SIZE, among)


def _room_for_details(labels: Sequence[str]) -> float:
    """They also take what short labels leave."""
    return max(_WIDEST_DETAIL, _WIDEST_TEXT - _fitted(labels, _WIDEST_LABEL)[1])


def round_ratios(low: float, high: float, most: int) -> list[float]:
    """The ticks of an axis that holds logs from `low` to `high`."""
    low, high = np.clip([low, high], -_LARGEST_LOG, _LARGEST_LOG)
    choices = [[step * 10.0**power for power in range(-14, 15) for step in steps] for steps in _TICK_STEPS]
    choices += [[10.0 ** (power * stride) for power in range(-14, 15)] for stride in (2, 4, 8)]
    if high - low < _NARROW_SPAN:
        evenly = MaxNLocator(most - 1, steps=[1, 2, 5, 10]).tick_values(math.exp(low), math.exp(high))
        choices.insert(0, list(evenly))
    inside = ([each for each in ratios if each > 0 and low <= math.log(each) <= high] for ratios in choices)
    return next(ratios for ratios in inside if len(ratios) <= most)


@style.styled
def groups(view: View, columns: Sequence[str] | None = None) -> Figure:
    """Of these subgroup or cluster columns, or of all."""
    data = view.results.study.data
    if columns is None:
        columns = [*data.subgroups, *filter(None, [data.cluster])]
    lines = [line for sample in view.samples for column in columns for line in _group_lines(view, sample, column)]
    keys = _drawn_measures(view)
    figure, made = _frame(lines, len(keys), 0)
    for key, axes in zip(keys, made, strict=True):
        ideal = view.results.definition(key.name).ideal
        if ideal is not None:
            axes.axvline(ideal, color=style.GREY, linewidth=0.5)
        for sample in view.samples:
            _draw_groups(axes, view, sample, key, lines)
        axes.set_xlabel(style.literal(view.prose.label(*key)))
    return figure


def _drawn_measures(view: View) -> list[MeasureKey]:
    """Of more than there is room for: the first, and those at a cut-off before the others."""
    return leading_keys(group_measures(view.results, view.results.model(view.model)), _MOST_MEASURES)


def marks_ideal(view: View) -> bool:
    return any(view.results.definition(key.name).ideal is not None for key in _drawn_measures(view))


def group_heading(prose: Prose, sample: str, column: str, names_sample: bool) -> str:
    """'Sex', or 'Hungary: Sex'."""
    if names_sample:
        return prose.plain("groups.in_sample", sample=prose.sample_name(sample), column=prose.column(column))
    return prose.column(column)


def _group_lines(view: View, sample: str, column: str) -> Iterator[Line]:
    """A group that is too small to have measures gets no line."""
    results = view.results
    lines = [
        Line(view.prose.plain("figures.forest.level", group=row), sample, row.group)
        for row in results.rows(Group, sample=sample, column=column)
    ]
    if column == results.study.data.cluster:
        lines.append(Line(view.prose.plain("tables.pooling.pooled"), sample, POOLED))
    if drawn := [line for line in lines if results.was_evaluated(view.model, sample, line.group)]:
        yield Line(group_heading(view.prose, sample, column, names_sample=len(view.samples) > 1))
        yield from drawn


def _draw_groups(axes: Axes, view: View, sample: str, key: MeasureKey, lines: Sequence[Line]) -> None:
    by_place = {}
    for place, line in enumerate(lines):
        row = view.results.measure(view.model, sample, *key, group=line.group) if line.sample == sample else None
        if row and line.group == POOLED:
            _draw_pooled(axes, view, place, row)
        elif row:
            by_place[place] = row
    _draw_intervals(axes, by_place, view.sample_colour(sample))


def _draw_pooled(axes: Axes, view: View, place: int, row: Estimate) -> None:
    """A diamond, on a line that spans the prediction interval."""
    corners = np.array([row.lower, row.estimate, row.upper, row.estimate], float)
    axes.fill(corners, place + np.array([0, 0.35, 0, -0.35]), color=style.INK, linewidth=0)
    for spread in view.results.rows(Heterogeneity, model=row.model, sample=row.sample, name=row.name, at=row.at):
        limits = np.array([spread.prediction_lower, spread.prediction_upper], float)
        axes.plot(limits, [place, place], "|-", color=style.INK, linewidth=0.7, markersize=4)


def _draw_intervals(axes: Axes, by_place: Mapping[int, Estimate | Effect], colour: str) -> None:
    places = np.array(list(by_place))
    values = [(row.estimate, row.lower, row.upper) for row in by_place.values()]
    estimates, lower, upper = np.array(values, float).reshape(-1, 3).T
    axes.hlines(places, lower, upper, color=colour, linewidth=0.9)
    axes.plot(estimates, places, "s", color=colour, markersize=3.2 if len(places) <= MOST_LINES else 1.2)


def _frame(lines: Sequence[Line], count: int, right: float) -> tuple[Figure, list[Axes]]:
    """`count` panels side by side, with the lines' labels and details on their left."""
    labelled = lines if len(lines) <= MOST_LINES else []
    room = _room_for_details([line.label for line in labelled])
    details, details_width = _fitted([line.detail for line in labelled], room)
    labels, labels_width = _fitted([line.label for line in labelled], min(_WIDEST_LABEL, _WIDEST_TEXT - details_width))
    left = 6 + labels_width + details_width
    figure = style.new_figure(style.FULL_WIDTH, 12.7 + _LINE_HEIGHT * min(len(lines), MOST_LINES))
    step = (style.FULL_WIDTH - left - right) / count
    made = []
    for place in range(count):
        axes = style.add_axes(figure, Margins(left + place * step + 2, right + (count - 1 - place) * step + 4))
        axes.set_ylim(len(lines) - 0.4, -0.6)
        axes.spines["left"].set_visible(False)
        axes.yaxis.set_major_locator(NullLocator())
        axes.locator_params("x", nbins=6 if count == 1 else 4, steps=[1, 2, 5, 10])
        made.append(axes)
    has_headings = any(not line.sample for line in lines)
    for place, (line, label) in enumerate(zip(labelled, labels, strict=True)):
        indent = 2.5 if has_headings and line.sample else 0
        start = (indent + 0.3 - left - 2) / (step - 6)
        _beside(made[0], start, place, label, weight=400 if line.sample else 600)
        if line.detail:
            _beside(made[0], (labels_width + 3 - left - 2) / (step - 6), place, details[place])
    return figure, made


def _fitted(texts: Sequence[str], most: float) -> tuple[list[str], float]:
    """Shortened to a column of at most this width, and the width that they take."""
    among = list(dict.fromkeys(filter(None, texts)))
    fitted = [text and style.shortened(text, most, _LABEL_SIZE, among) for text in texts]
    return fitted, max((style.text_width(text, _LABEL_SIZE) for text in fitted if text), default=0)


def _beside(axes: Axes, across: float, place: int, text: str, weight: int = 400) -> None:
    axes.text(across, place, text, transform=axes.get_yaxis_transform(), va="center", size=_LABEL_SIZE, weight=weight)
