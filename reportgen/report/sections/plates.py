"""Figures with their captions and alternative text."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

from reportgen.prose.formatting import percent, place
from reportgen.report.document import Block, Figure, FigurePair
from reportgen.report.figures import (
    calibration,
    decision,
    distribution,
    instability,
    residuals,
    risk_groups,
    roc,
    samples_with,
)
from reportgen.report.figures.view import View
from reportgen.report.sections.prose import of_first, where
from reportgen.results.tables import Results
from reportgen.study.validation_methods import APPARENT, BOOTSTRAP

MOST_PANELS = 6


def plate(key: str, plot: Callable[[View], Any], view: View, title: str, detail: str = "") -> Figure:
    """The title is also the alternative text."""
    return Figure(key, f"{title}. {detail}".strip(), f"{title}.", partial(plot, view))


def views(results: Results, name: str, samples: Sequence[str], every_model: bool = False) -> Iterator[View]:
    """Of the samples that have this figure, shared evenly among as few figures as hold them."""
    models = [each.name for each in results.own_models]
    possible = samples_with(results, name, models[0])
    drawn = [each for each in samples if each in possible]
    size = math.ceil(len(drawn) / math.ceil(len(drawn) / MOST_PANELS)) if drawn else 1
    for start in range(0, len(drawn), size):
        yield View(results, models if every_model else models[:1], drawn[start : start + size])


def key_for(name: str, view: View) -> str:
    """Free of users' text."""
    sample, external = view.samples[0], view.results.external_samples
    return f"{name}-external-{external.index(sample) + 1}" if sample in external else f"{name}-{sample}"


def arranged(figures: Sequence[tuple[Figure, View]]) -> list[Block]:
    """Figures of one sample are half as wide as the text, and stand in pairs."""
    narrow = [figure for figure, view in figures if len(view.samples) == 1]
    pairs = [FigurePair(*narrow[start : start + 2]) for start in range(0, len(narrow) - 1, 2)]
    return [*pairs, *narrow[2 * len(pairs) :], *(figure for figure, view in figures if len(view.samples) > 1)]


def _whose(view: View) -> str:
    return of_first(view.results) if len(view.models) == 1 else ""


def _uncorrected(view: View) -> str:
    """Where a figure's points come from, when the bootstrap cannot correct them."""
    return where([APPARENT if each == BOOTSTRAP else each for each in view.samples])


def _cropping(view: View) -> str:
    shown = percent(calibration.SHOWN_SHARE)
    return f" The axes hold at least {shown} of the predictions." if calibration.is_cropped(view) else ""


def calibration_plate(view: View, key: str) -> Figure:
    apparent = view.samples[0] == APPARENT and not view.results.models[0].fixed
    title = f"{'Apparent calibration' if apparent else 'Calibration'}{_whose(view)} {where(view.samples)}"
    points = f"{'apparent ' * (view.samples[0] == BOOTSTRAP)}{view.words.groups_observed}"
    line = ", and a dashed line is the fitted one" * (view.samples[0] != BOOTSTRAP)
    detail = (
        f"Smooth curve and {points} in groups, with 95% intervals; the diagonal is ideal{line}. Histograms show "
        "the predictions."
    )
    return plate(key, calibration.calibration, view, title, detail + _cropping(view))


def overlaid_calibration_plate(view: View, key: str) -> Figure:
    detail = "Smooth curves with 95% bands; on the diagonal, predictions and outcomes agree."
    title = f"Calibration{_whose(view)} in the external samples"
    return plate(key, calibration.calibration_overlaid, view, title, detail + _cropping(view))


def roc_plate(view: View, key: str) -> Figure:
    name, detail = view.words.roc, "The diagonal is chance."
    if len(view.models) > 1:
        return plate(key, roc.roc, view, f"{name} of each model {_uncorrected(view)}", detail)
    if len(view.samples) > 1 and APPARENT in view.samples:
        detail += " The development curve is apparent, and dotted."
    if view.samples[0] == BOOTSTRAP:
        detail += f" The curve is apparent; the key also gives {view.words.area[1]} corrected for optimism."
    return plate(key, roc.roc, view, f"{name}{_whose(view)}", detail)


def errors_plate(view: View, key: str) -> Figure:
    dots: Any = view.scatter(view.samples[0], "residuals")
    some = f"{residuals.MOST_ARROWS} of them" if len(dots.x) > residuals.MOST_ARROWS else "each"
    detail = f"Dots are subjects; an arrow runs from {some} to the prediction, on the line."
    return plate(key, residuals.errors, view, f"Errors{_whose(view)} {_uncorrected(view)}", detail)


def residual_plate(view: View) -> Figure:
    title = f"Residuals{_whose(view)} {_uncorrected(view)}"
    detail = (
        "Dots are subjects. An even band on the left means constant variance; a straight line on the right, normal "
        "errors."
    )
    return plate(key_for("residuals", view), residuals.residual_checks, view, title, detail)


def distribution_plate(view: View, key: str) -> Figure:
    title = f"Distribution of the predictions{_whose(view)} {_uncorrected(view)}"
    detail = (
        "Shares of the subjects with the event are drawn upward, and of the others downward." if view.words.roc else ""
    )
    return plate(key, distribution.distribution, view, title, detail)


def decision_plate(view: View) -> Figure:
    detail = "A model is of use at the thresholds where it lies above treating all and treating none."
    title = f"Decision curve{'s' * (len(view.models) * len(view.samples) > 1)} {where(view.samples)}"
    return plate(key_for("decision", view), decision.decision, view, title, detail)


def instability_plate(view: View) -> Figure:
    detail = "Each column of dots is one of up to 300 subjects, as the bootstrap models predict them."
    return plate("instability", instability.instability, view, f"Instability of the predictions{_whose(view)}", detail)


def risk_groups_plate(view: View) -> Figure:
    title = f"Observed and predicted risk over time {place(view.samples[0]) if len(view.samples) == 1 else 'by sample'}"
    detail = f"{view.words.groups_observed} against the mean prediction{_whose(view)}, in groups of predicted risk."
    return plate(key_for("risk-groups", view), risk_groups.risk_groups, view, title, detail)
