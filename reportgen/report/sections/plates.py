"""Figures with their captions and alternative text."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial

import matplotlib.figure

from reportgen.prose.formatting import percent
from reportgen.prose.speaker import Prose
from reportgen.prose.text import Text, unstyled
from reportgen.report.document import Block, Figure, FigurePair
from reportgen.report.evidence import uncorrected
from reportgen.report.figures import (
    calibration,
    cap,
    decision,
    distribution,
    instability,
    residuals,
    risk_groups,
    roc,
    samples_with,
)
from reportgen.report.figures.view import View
from reportgen.report.sentences import among, sentences
from reportgen.study.validation_methods import method_of

MOST_PANELS = 6
_MOST_CURVES = 6  # models in one panel; more could not be told apart
_OF_DOTS = ("errors", "residuals", "instability")  # figures that draw single rows


def plate(
    key: str, plot: Callable[[View], matplotlib.figure.Figure], view: View, title: Text, *details: Text
) -> Figure:
    """The title is also the alternative text."""
    caption = sentences([title, *details, *_models_left_out(view), _sampling(view, key)])
    return Figure(key, caption, unstyled(title), partial(plot, view))


def _sampling(view: View, key: str) -> Text:
    results = view.results
    sampled = [each for each in view.samples if results.sample(each).sample in results.study.data.weighted]
    if not sampled or among([key], "flow"):
        return ""
    if among([key], *_OF_DOTS):
        return view.prose.say("sampling.notes.dots")
    only_some = len(sampled) < len(view.samples)
    return view.prose.say("sampling.notes.figure", only_some=only_some, where=view.prose.where(sampled))


def views(prose: Prose, name: str, samples: Sequence[str], every_model: bool = False) -> Iterator[View]:
    """Of the samples that have this figure, shared evenly among as few figures as hold them."""
    models = [each.name for each in prose.results.own_models]
    possible = samples_with(prose, name, models[0])
    drawn = [each for each in samples if each in possible]
    if not drawn:
        return
    figures = math.ceil(len(drawn) / MOST_PANELS)
    size = math.ceil(len(drawn) / figures)
    for start in range(0, len(drawn), size):
        yield View(prose, models[: _MOST_CURVES if every_model else 1], drawn[start : start + size])


def key_for(name: str, view: View) -> str:
    """Free of users' text."""
    sample = view.samples[0]
    external = view.results.external_samples
    return f"{name}-external-{external.index(sample) + 1}" if sample in external else f"{name}-{sample}"


def arranged(figures: Sequence[tuple[Figure, View]]) -> list[Block]:
    """Figures of one sample are half as wide as the text, and stand in pairs."""
    narrow = [figure for figure, view in figures if len(view.samples) == 1]
    wide = [figure for figure, view in figures if len(view.samples) > 1]
    pairs = [FigurePair(*narrow[start : start + 2]) for start in range(0, len(narrow) - 1, 2)]
    return [*pairs, *narrow[2 * len(pairs) :], *wide]


def _origin(view: View) -> str:
    """Where a figure's points come from, when a correction cannot change them."""
    return view.prose.where([uncorrected(each) for each in view.samples])


def _cropping(view: View) -> Text:
    if not calibration.is_cropped(view):
        return ""
    return view.prose.say("captions.cropped", share=percent(calibration.SHOWN_SHARE))


def _weighting(view: View) -> Text:
    results = view.results
    weighted_data = {each.sample for each in results.censoring if each.weighted}
    weighted = [each for each in view.samples if results.sample(each).sample in weighted_data]
    if not weighted:
        return ""
    return view.prose.say(
        "captions.weighted", only_some=len(weighted) < len(view.samples), where=view.prose.where(weighted)
    )


def calibration_plate(view: View, key: str) -> Figure:
    prose = view.prose
    method = method_of(view.samples[0])
    is_apparent = not method.validates and not view.results.model(view.model).fixed
    title = prose.say("captions.calibration.title", is_apparent=is_apparent, where=prose.where(view.samples))
    points = prose.say("captions.calibration.points")
    detail = prose.say("captions.calibration.detail", is_corrected=method.corrected, points=points)
    return plate(key, calibration.calibration, view, title, detail, _weighting(view), _cropping(view))


def overlaid_calibration_plate(view: View, key: str) -> Figure:
    total = len(view.results.external_samples)
    title = view.prose.say("captions.overlaid_calibration.title", shown=len(view.samples), total=total)
    detail = view.prose.say("captions.overlaid_calibration.detail")
    return plate(key, calibration.calibration_overlaid, view, title, detail, _cropping(view))


def roc_plate(view: View, key: str) -> Figure:
    prose = view.prose
    name = prose.say("captions.roc.name")
    details = [prose.say("captions.roc.detail")]
    if roc.has_crosses(view):
        details.append(prose.say("captions.roc.crosses"))
    if not any(view.results.model(each).has_ranking for each in view.models):
        name = prose.say("captions.roc.points_name")
    if len(view.models) > 1:
        title = prose.say("captions.roc.models_title", name=name, where=_origin(view))
        return plate(key, roc.roc, view, title, *details)
    methods = [method_of(each) for each in view.samples]
    if len(methods) > 1 and not all(method.validates for method in methods):
        details.append(prose.say("captions.roc.development"))
    if methods[0].corrected:
        details.append(prose.say("captions.roc.corrected", area=prose.say("figures.roc.area")))
    return plate(key, roc.roc, view, prose.say("captions.roc.title", name=name), *details)


def cap_plate(view: View, key: str) -> Figure:
    title = view.prose.say("captions.cap.title", where=_origin(view), every_model=len(view.models) > 1)
    return plate(key, cap.cap, view, title, view.prose.say("captions.cap.detail"))


def errors_plate(view: View, key: str) -> Figure:
    dots = view.scatter(view.samples[0], "residuals")
    title = view.prose.say("captions.errors.title", where=_origin(view))
    detail = view.prose.say("captions.errors.detail", dots=len(dots.x), arrows=residuals.MOST_ARROWS)
    return plate(key, residuals.errors, view, title, detail)


def residual_plate(view: View) -> Figure:
    title = view.prose.say("captions.residuals.title", where=_origin(view))
    detail = view.prose.say("captions.residuals.detail")
    return plate(key_for("residuals", view), residuals.residual_checks, view, title, detail)


def distribution_plate(view: View, key: str) -> Figure:
    title = view.prose.say("captions.distribution.title", where=_origin(view))
    cutoffs = distribution.marked_cutoffs(view)
    marks = view.prose.say("captions.distribution.cutoffs", number=len(cutoffs)) if cutoffs else ""
    return plate(key, distribution.distribution, view, title, view.prose.say("captions.distribution.detail"), marks)


def decision_plate(view: View) -> Figure:
    curves = len(view.models) * len(view.samples)
    title = view.prose.say("captions.decision.title", curves=curves, where=view.prose.where(view.samples))
    detail = view.prose.say("captions.decision.detail")
    return plate(key_for("decision", view), decision.decision, view, title, detail)


def _models_left_out(view: View) -> Iterator[Text]:
    """Where `views` cut the models short."""
    names = [each.name for each in view.results.own_models]
    if len(names) > _MOST_CURVES and list(view.models) == names[:_MOST_CURVES]:
        yield view.prose.say("captions.first_models", shown=_MOST_CURVES, total=len(names))


def instability_plate(view: View) -> Figure:
    title = view.prose.say("captions.instability.title")
    return plate("instability", instability.instability, view, title, view.prose.say("captions.instability.detail"))


def risk_groups_plate(view: View) -> Figure:
    title = view.prose.say("captions.risk_groups.title", samples=view.samples)
    points = view.prose.say("captions.calibration.points")
    has_gaps = any(view.results.sample(each).incomplete for each in view.samples)
    is_averaged = has_gaps and view.results.study.data.missing == "multiple"
    detail = view.prose.say("captions.risk_groups.detail", points=points, is_averaged=is_averaged)
    return plate(key_for("risk-groups", view), risk_groups.risk_groups, view, title, detail, _weighting(view))


def calibration_plates(prose: Prose, samples: Sequence[str]) -> list[tuple[Figure, View]]:
    drawn = views(prose, "calibration", samples)
    return [(calibration_plate(view, key_for("calibration", view)), view) for view in drawn]


def risk_groups_plates(prose: Prose, samples: Sequence[str]) -> list[tuple[Figure, View]]:
    return [(risk_groups_plate(view), view) for view in views(prose, "risk_groups", samples)]
