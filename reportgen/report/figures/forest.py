"""Forest plots: coefficients, and performance by subgroup or cluster."""

import math
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, NullLocator

from reportgen.prose.formatting import column_label, decimals, number, sample_name, term_label
from reportgen.report.figures import style
from reportgen.report.figures.style import Margins
from reportgen.report.figures.view import View
from reportgen.results.models import Coefficient
from reportgen.results.performance import Group, Heterogeneity
from reportgen.results.tables import Results
from reportgen.study.validation_methods import POOLED

MOST_LINES = 45  # past this, lines close up and lose their labels
_LINE, _WIDEST_LABEL, _LABEL_SIZE, _VALUES_WIDTH = 4.2, 62.0, 8.0, 38.0
_LARGEST_LOG = 30.0
_TICK_STEPS = ((3, (1, 1.5, 2, 3, 5, 7)), (6.5, (1, 2, 5)), (math.inf, (1,)))  # by the span of the logs
_BASIS_TERM = re.compile(r"(^|:)(rcs|poly)\(")


class Line(NamedTuple):
    label: str
    sample: str = ""  # none for a heading
    group: str = ""


def stands_alone(row: Coefficient) -> bool:
    """Whether a coefficient is an effect by itself, unlike the intercept or a piece of a spline."""
    return row.term != "Intercept" and not _BASIS_TERM.search(row.term)


def effect(results: Results, row: Coefficient) -> tuple[str, str]:
    """The odds or hazard ratio, or else the coefficient, and its interval, as text."""
    values = [row.estimate, row.lower, row.upper]
    if results.outcome.ratio:
        ratios = [None if each is None else math.exp(min(each, 700)) for each in values]
        digits = max(2, decimals(max(abs(row.estimate) / 3, row.se or 0) or 1, 1))  # more for a ratio near 1
        estimate, lower, upper = (number(each, digits if each and 0.1 <= each < 100 else None) for each in ratios)
    else:
        estimate, lower, upper = (number(each, coefficient_digits(row)) for each in values)
    return estimate, "" if row.lower is None else f"{lower} to {upper}"


def coefficient_digits(row: Coefficient) -> int | None:
    """Two figures of the standard error; without a usable one, three figures of the number itself."""
    return max(decimals(row.se, 2), 2 * (row.se < 10)) if row.se and row.se > 1e-5 else None


@style.styled
def coefficients(view: View) -> Figure:
    results = view.results
    rows = [row for row in results.rows(Coefficient, model=view.model) if stands_alone(row)]
    figure, [axes] = _frame([Line(term_label(results, row.term), view.samples[0]) for row in rows], 1, _VALUES_WIDTH)
    values = np.array([(row.estimate, row.lower, row.upper) for row in rows], float).T
    axes.axvline(0, color=style.GREY, linewidth=0.5)
    _draw_intervals(axes, np.arange(len(rows)), values, view.sample_colour(view.samples[0]))
    for place, row in enumerate(rows if len(rows) <= MOST_LINES else ()):
        estimate, limits = effect(results, row)
        _beside(axes, 1.04, place, f"{estimate} ({limits})" if limits else estimate)
    if results.outcome.ratio:
        _ratio_ticks(axes)
    axes.set_xlabel(f"{results.outcome.ratio} (log scale)" if results.outcome.ratio else "Coefficient")
    return figure


def _ratio_ticks(axes: Axes) -> None:
    """The axis holds logs, and its ticks read as ratios."""
    low, high = np.clip(axes.get_xlim(), -_LARGEST_LOG, _LARGEST_LOG)
    if high - low < 1.6:
        ratios = list(MaxNLocator(8, steps=[1, 2, 5, 10]).tick_values(math.exp(low), math.exp(high)))
    else:
        stride, steps = int(1 + (high - low) // 14), next(each for span, each in _TICK_STEPS if high - low < span)
        ratios = [step * 10.0 ** (power * stride) for power in range(-14, 15) for step in steps]
    shown = [each for each in ratios if each > 0 and low <= math.log(each) <= high]
    axes.set_xticks(np.log(shown), [f"{each:g}" for each in shown])


@style.styled
def groups(view: View, columns: Sequence[str] | None = None) -> Figure:
    """Of these subgroup or cluster columns, or of all."""
    lines, names = list(_group_lines(view, columns)), view.words.by_group
    figure, made = _frame(lines, len(names), 0)
    for name, axes in zip(names, made, strict=True):
        definition = view.results.definition(name)
        if definition.ideal is not None:
            axes.axvline(definition.ideal, color=style.GREY, linewidth=0.5)
        for sample in view.samples:
            _draw_groups(axes, view, sample, name, lines)
        axes.set_xlabel(definition.label)
    return figure


def _group_lines(view: View, columns: Sequence[str] | None) -> Iterator[Line]:
    results = view.results
    for sample in view.samples:
        rows: list[Group] = results.rows(Group, sample=sample)
        for column in dict.fromkeys(row.column for row in rows if columns is None or row.column in columns):
            yield Line(f"{sample_name(sample)}: " * (len(view.samples) > 1) + column_label(results, column))
            yield from (
                Line(f"{row.level} (n = {row.rows:,})", sample, row.group) for row in rows if row.column == column
            )
            if column == results.provenance.study["data"].get("cluster"):
                yield Line("Pooled", sample, POOLED)


def _draw_groups(axes: Axes, view: View, sample: str, name: str, lines: Sequence[Line]) -> None:
    own = {place: line for place, line in enumerate(lines) if line.sample == sample}
    found = {place: view.results.measure(view.model, sample, name, None, line.group) for place, line in own.items()}
    known = {place: (row.estimate, row.lower, row.upper) for place, row in found.items() if row}
    for place in [place for place in known if own[place].group == POOLED]:
        _draw_pooled(axes, place, np.array(known.pop(place), float), view, sample, name)
    values = np.array(list(known.values()), float).reshape(-1, 3).T
    _draw_intervals(axes, np.array(list(known)), values, view.sample_colour(sample))


def _draw_pooled(axes: Axes, place: int, values: Any, view: View, sample: str, name: str) -> None:
    """A diamond, on a line that spans the prediction interval."""
    estimate, lower, upper = values
    axes.fill([lower, estimate, upper, estimate], place + np.array([0, 0.35, 0, -0.35]), color=style.INK, linewidth=0)
    for spread in view.results.rows(Heterogeneity, model=view.model, sample=sample, name=name):
        limits = np.array([spread.prediction_lower, spread.prediction_upper], float)
        axes.plot(limits, [place, place], "|-", color=style.INK, linewidth=0.7, markersize=4)


def _draw_intervals(axes: Axes, places: Any, values: Any, colour: str) -> None:
    axes.hlines(places, values[1], values[2], color=colour, linewidth=0.9)
    axes.plot(values[0], places, "s", color=colour, markersize=3.2 if len(places) <= MOST_LINES else 1.2)


def _frame(lines: Sequence[Line], count: int, right: float) -> tuple[Figure, list[Axes]]:
    """`count` panels side by side, with the lines' labels on their left."""
    labelled = lines if len(lines) <= MOST_LINES else []
    labels = [style.shortened(line.label, _WIDEST_LABEL, _LABEL_SIZE) for line in labelled]
    left = 6 + max((style.text_width(label, _LABEL_SIZE) for label in labels), default=0)
    figure = style.new_figure(style.FULL_WIDTH, 12.7 + _LINE * min(len(lines), MOST_LINES))
    step, made = (style.FULL_WIDTH - left - right) / count, []
    for place in range(count):
        margins = Margins(left + place * step + 2, right + (count - 1 - place) * step + 4)
        axes = style.add_axes(figure, margins, ylim=(len(lines) - 0.4, -0.6))
        axes.spines["left"].set_visible(False)
        axes.yaxis.set_major_locator(NullLocator())
        axes.locator_params("x", nbins=6 if count == 1 else 4, steps=[1, 2, 5, 10])
        made.append(axes)
    indent = 2.5 * any(not line.sample for line in lines)
    for place, (line, label) in enumerate(zip(labelled, labels, strict=True)):
        start = (indent * bool(line.sample) + 0.3 - left - 2) / (step - 6)
        _beside(made[0], start, place, label, weight=400 if line.sample else 600)
    return figure, made


def _beside(axes: Axes, across: float, place: int, text: str, **options: Any) -> None:
    axes.text(across, place, text, transform=axes.get_yaxis_transform(), va="center", size=_LABEL_SIZE, **options)
