"""Page one: does the model work? It never grows: it condenses, and its figures take the room that is left."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from reportgen.prose.speaker import Prose
from reportgen.prose.text import Text, capital, unstyled
from reportgen.report.authored import authors_blocks
from reportgen.report.document import Block, Facts, Figure, FigurePair
from reportgen.report.figures import over_development
from reportgen.report.figures.view import View
from reportgen.report.narrative.summary import summary
from reportgen.report.sections import plates
from reportgen.report.sections.describing import model_phrase
from reportgen.report.sections.page_one.criteria_front import criteria_blocks
from reportgen.report.sections.page_one.headline import MOST_SAMPLES, finding_blocks, headline_table
from reportgen.report.sections.page_one.room import room_left
from reportgen.report.sentences import clipped, headed

# Characters.
_LONGEST_FACT = 280
_LONGEST_NAME = 40

# Millimetres.
_TALLEST_FIGURE = 82.0
_LOWEST_FIGURE = 52.0
_OVERESTIMATE = 8.0  # by which `room_left` is at least too low on a full page


@dataclass(frozen=True, kw_only=True)
class _Layout:
    findings: int  # the serious ones are shown whatever their number
    criteria: int  # the most that are spelt out
    lowest_figure: float
    facts: int = 0


# From the fullest to the briefest.
_LAYOUTS = (
    _Layout(findings=5, criteria=6, lowest_figure=66, facts=3),
    _Layout(findings=5, criteria=6, lowest_figure=62, facts=2),
    _Layout(findings=5, criteria=6, lowest_figure=62),
    _Layout(findings=4, criteria=4, lowest_figure=58),
    _Layout(findings=3, criteria=4, lowest_figure=_LOWEST_FIGURE),
    _Layout(findings=3, criteria=1, lowest_figure=_LOWEST_FIGURE),
    _Layout(findings=1, criteria=1, lowest_figure=_LOWEST_FIGURE),
)


def front(prose: Prose, title: str, byline: str) -> tuple[Block, ...]:
    opening = summary_blocks(prose)
    table = headline_table(prose)
    facts = tuple(_facts(prose))
    for layout in _LAYOUTS:
        above = [*opening, *criteria_blocks(prose, layout.criteria), table]
        below = finding_blocks(prose, layout.findings)
        if layout.facts:
            below.append(Facts(facts[: layout.facts], small=True))
        room = room_left(prose, title, byline, (*above, *below))
        if room >= layout.lowest_figure:
            break
    figures = _figures(prose, min(max(room, _LOWEST_FIGURE), _TALLEST_FIGURE))
    if room + _OVERESTIMATE < _LOWEST_FIGURE:
        return *above, *below, *figures  # the figures go overleaf, so that no finding does
    return *above, *figures, *below


def summary_blocks(prose: Prose) -> list[Block]:
    """The author's own summary, if there is one, and then that of the results."""
    if not prose.shows("summary"):
        return []
    return [*authors_blocks(prose, "summary"), *headed(prose.plain("front.summary"), summary(prose))]


def _facts(prose: Prose) -> Iterator[tuple[str, Text]]:
    """What the summary leaves unsaid, the most needed first."""
    yield prose.plain("front.fact.model"), _model(prose)
    outcome = prose.plain("describing.outcome")
    if _is_labelled(prose) or prose.results.outcome.traits.is_risk:  # else it is a column's own name
        outcome = unstyled(capital(outcome))
    yield prose.plain("front.fact.outcome"), clipped(outcome, _LONGEST_FACT)
    if samples := [prose.results.sample(each.sample) for each in prose.results.imputations]:
        incomplete = sum(each.with_gaps for each in samples)
        used = sum(each.used for each in prose.results.samples)
        yield prose.plain("imputation.fact.name"), prose.say("imputation.fact.text", incomplete=incomplete, used=used)
    if use := prose.results.study.about.intended_use:
        yield prose.plain("front.fact.intended_use"), clipped(use, _LONGEST_FACT)


def _is_labelled(prose: Prose) -> bool:
    return prose.results.outcome.column in prose.results.study.data.labels


def _model(prose: Prose) -> Text:
    model, *others = prose.results.own_models
    return prose.say(
        "front.model",
        phrase=model_phrase(prose, model),
        version=clipped(prose.results.study.about.model_version or "", _LONGEST_NAME),
        rivals=[prose.model_name(clipped(each.name, _LONGEST_NAME)) for each in others],
    )


def _figures(prose: Prose, height: float) -> list[Block]:
    """Calibration beside the ROC curve, or beside what there is in its place."""
    model = prose.results.models[0]
    evidence = model.evidence[:MOST_SAMPLES]

    def view(name: str, samples: Sequence[str]) -> View | None:
        return next((replace(each, height=height) for each in plates.views(prose, name, samples)), None)

    figures: list[Figure] = []
    if shown := view("calibration", evidence):
        plate = plates.calibration_plate if len(shown.samples) == 1 else plates.overlaid_calibration_plate
        figures.append(plate(shown, "calibration"))
    if shown := view("roc", evidence):
        samples = over_development(prose.results, model.name, shown.samples)
        figures.append(plates.roc_plate(replace(shown, samples=samples), "roc"))
    elif shown := view("residuals", evidence[:1]):
        figures.append(plates.errors_plate(shown, "errors"))
    elif shown := view("distribution", evidence[:1]):
        figures.append(plates.distribution_plate(shown, "predictions"))
    if len(figures) == 1 and not model.has_calibration and (shown := view("distribution", evidence[:1])):
        figures.append(plates.distribution_plate(shown, "scores"))
    return [FigurePair(*figures)] if len(figures) == 2 else [*figures]
