"""ROC curves: one model's samples overlaid, or the models overlaid in each sample."""

from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from reportgen.prose.formatting import cutoff, number, sample_name
from reportgen.report.figures import panels, style
from reportgen.report.figures.view import View, coordinates
from reportgen.results.performance import Resampling
from reportgen.results.samples import SampleSummary
from reportgen.results.tables import Results
from reportgen.study.validation_methods import APPARENT, BOOTSTRAP, DEVELOPMENT, INTERNAL

MOST_CUTOFFS = 2
_DOTTED = 3


@style.styled
def roc(view: View) -> Figure:
    return _over_models(view) if len(view.models) > 1 else _over_samples(view)


def _over_samples(view: View) -> Figure:
    figure, [axes] = panels.panels([""], view.height, shape=1, above=panels.key_height(1))
    _frame(axes)
    drawn = list(dict.fromkeys(APPARENT if each == BOOTSTRAP else each for each in view.samples))
    handles = []
    for place, sample in enumerate(drawn):
        behind = sample == APPARENT and len(drawn) > 1
        name = sample_name(DEVELOPMENT if sample == APPARENT and view.results.external_samples else sample)
        label = f"{_label(view, view.model, sample, name)}, n = {_size(view.results, view.model, sample):,}"
        colour, line_style = view.sample_colour(sample), style.pen(_DOTTED if behind else place + (place >= _DOTTED))[1]
        handles.append(_draw(axes, view, view.model, sample, color=colour, linestyle=line_style, label=label))
        if not behind:
            _mark_cutoffs(axes, view, sample)
    if BOOTSTRAP in view.samples:
        handles.append(panels.key_text(_label(view, view.model, BOOTSTRAP, "Corrected")))
    panels.corner_key(axes, handles, "lower right")
    panels.top_key(figure, _cutoff_keys(view), MOST_CUTOFFS)
    return figure


def _over_models(view: View) -> Figure:
    figure, made = panels.sample_panels(view, shape=1)
    for sample, axes in made:
        _frame(axes)
        handles = []
        for place, model in enumerate(view.models):
            if view.curve(sample, "roc", model):
                ink = {"color": view.model_colour(model), "linestyle": style.pen(place).line_style}
                handles.append(_draw(axes, view, model, sample, label=_label(view, model, sample, model), **ink))
        size = panels.key_text(f"n = {_size(view.results, view.model, sample):,}")
        panels.corner_key(axes, [*handles, size], "lower right")
    return figure


def _frame(axes: Axes) -> None:
    axes.set(xlim=(0, 1), ylim=(0, 1), xlabel="1 − specificity", ylabel="Sensitivity")
    panels.diagonal(axes, 0, 1)


def _draw(axes: Axes, view: View, model: str, sample: str, **ink: Any) -> Line2D:
    return axes.plot(*coordinates(view.curve(sample, "roc", model))[:2], linewidth=1.1, clip_on=False, **ink)[0]


def _label(view: View, model: str, sample: str, name: str) -> str:
    measure, short = view.words.area
    row = view.results.measure(model, sample, measure)
    return f"{view.short_name(name)}: {short} {number(row.estimate if row else None, 3)}"


def _size(results: Results, model: str, sample: str) -> int:
    tested = results.rows(Resampling, model=model, sample=sample)
    own = results.rows(SampleSummary, sample=DEVELOPMENT if sample in INTERNAL else sample)
    return tested[0].rows if tested else own[0].used


def _marks(view: View) -> list[tuple[float, str]]:
    return list(zip(view.results.outcome.cutoffs[:MOST_CUTOFFS], style.MARKERS, strict=False))


def _mark_cutoffs(axes: Axes, view: View, sample: str) -> None:
    for risk, marker in _marks(view):
        x, y, *_ = coordinates(view.curve(sample, "roc_cutoffs"), repr(risk))
        axes.plot(x, y, marker, color=view.sample_colour(sample), markerfacecolor="white", clip_on=False, zorder=3)


def _cutoff_keys(view: View) -> list[Line2D]:
    ink: dict[str, Any] = {"linestyle": "none", "color": style.INK, "markerfacecolor": "white"}
    return [Line2D([], [], marker=marker, label=f"Cut-off {cutoff(risk)}", **ink) for risk, marker in _marks(view)]
