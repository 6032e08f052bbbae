"""Figures: they draw what `Results` holds, and compute nothing."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from matplotlib.figure import Figure

from reportgen.errors import InputError, listing, nearest
from reportgen.report.figures import (
    calibration,
    decision,
    distribution,
    forest,
    instability,
    residuals,
    risk_groups,
    roc,
)
from reportgen.report.figures.view import View
from reportgen.results.models import Coefficient
from reportgen.results.performance import Group
from reportgen.results.tables import Results
from reportgen.study.validation_methods import APPARENT, BOOTSTRAP, CROSS_VALIDATION, INTERNAL


class _Plot(NamedTuple):
    draw: Callable[[View], Figure]
    exists: Callable[[View, str], object]  # true if the view's first model has it in this sample


def _has_curve(name: str) -> Callable[[View, str], bool]:
    return lambda view, sample: any(point.y is not None for point in view.curve(sample, name))


def _has_effects(view: View, sample: str) -> bool:
    return sample == APPARENT and any(map(forest.stands_alone, view.results.rows(Coefficient, model=view.model)))


def _has_groups(view: View, sample: str) -> bool:
    groups = view.results.rows(Group, sample=sample)
    return any(view.results.measure(view.model, sample, "c", None, each.group) for each in groups)


_PLOTS = {
    "calibration": _Plot(calibration.calibration, _has_curve("calibration")),
    "roc": _Plot(roc.roc, _has_curve("roc")),
    "distribution": _Plot(distribution.distribution, _has_curve("distribution")),
    "residuals": _Plot(residuals.residuals, lambda view, sample: view.scatter(sample, "residuals")),
    "coefficients": _Plot(forest.coefficients, _has_effects),
    "decision": _Plot(decision.decision, _has_curve("decision")),
    "instability": _Plot(instability.instability, _has_curve("instability")),
    "groups": _Plot(forest.groups, _has_groups),
    "risk_groups": _Plot(risk_groups.risk_groups, _has_curve("observed_risk")),
}


def samples_with(results: Results, name: str, model: str) -> list[str]:
    """The samples in which this figure of this model can be drawn."""
    view = View(results, [model], [])
    judged = {row.sample for row in results.measures if row.model == model} | {APPARENT}
    return [
        each for each in (*INTERNAL, *results.external_samples) if each in judged and _PLOTS[name].exists(view, each)
    ]


def draw(results: Results, name: str, model: str | None = None, sample: str | None = None) -> Figure:
    """By default, of the first model and its evidence. `roc` and `decision` overlay what there is to compare."""
    models = {each.name: each for each in results.own_models}
    first = next(iter(models)) if model is None else model
    if first not in models:
        raise _refusal(f'There is no model "{first}"', first, list(models))
    if name not in _PLOTS or not (possible := samples_with(results, name, first)):
        available = [each for each in _PLOTS if samples_with(results, each, first)]
        raise _refusal(f'Model "{first}" has no figure "{name}"', name, available)
    if sample is not None and sample not in possible:
        raise _refusal(f'Figure "{name}" of model "{first}" has no sample "{sample}"', sample, possible)
    samples = [sample] if sample else [each for each in models[first].evidence if each in possible] or possible[:1]
    shown = list(models) if model is None and name in ("roc", "decision") else [first]
    if name == "roc" and sample is None:
        shown, samples = _roc_overlay(results, shown, samples, possible)
    return _PLOTS[name].draw(View(results, shown, samples))


def _roc_overlay(
    results: Results, models: list[str], evidence: list[str], possible: list[str]
) -> tuple[list[str], list[str]]:
    """Development over validation; without an external sample, model over model on rows that none has seen."""
    if results.external_samples or len(models) == 1:
        return models[:1], over_development(results, models[0], evidence)
    return models, [CROSS_VALIDATION if CROSS_VALIDATION in possible else possible[0]]


def over_development(results: Results, model: str, samples: Sequence[str]) -> list[str]:
    """With the apparent ROC curve behind theirs. The bootstrap's is that curve already."""
    behind = results.curve(model, APPARENT, "roc") and not {APPARENT, BOOTSTRAP} & set(samples)
    return [*samples, APPARENT] if behind else [*samples]


def _refusal(fault: str, asked: str, available: list[str]) -> InputError:
    hint = "" if asked in _PLOTS else nearest(str(asked), available)
    return InputError(f"{fault}{hint}: choose from {listing(available, most=20)}.")
