"""Page one: does the model work? It never grows: it condenses, and its figures take the room that is left."""

import math
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from reportgen.prose.speaker import Prose
from reportgen.prose.text import Ref, Text, spans, unstyled
from reportgen.report.document import Block, Facts, Figure, FigurePair, Items, Table
from reportgen.report.figures import over_development
from reportgen.report.figures.view import View
from reportgen.report.flow import flow_of
from reportgen.report.sections import plates
from reportgen.report.sections.cells import gaps_left_to_models, incomplete_rows
from reportgen.report.sections.describing import model_phrase
from reportgen.report.sections.headline import MOST_SAMPLES, criteria_blocks, finding_blocks, headline_table
from reportgen.report.sections.sentences import clipped
from reportgen.results.performance import Resampling
from reportgen.results.samples import SampleSummary
from reportgen.study.validation_methods import DEVELOPMENT, method_of

# Characters.
_LONGEST_FORMULA = 150
_LONGEST_FACT = 280
_LONGEST_NAME = 40
_LONGEST_CONDITION = 60
_LONGEST_PLACES = 90
_REFERENCE_WIDTH = 9

# Millimetres.
_TEXT_HEIGHT = {"A4": 263.0, "Letter": 245.0}
_TALLEST_FIGURE = 82.0
_LOWEST_FIGURE = 52.0
_FIXED = 43.0  # what is neither figure nor a line of text
_OVERESTIMATE = 8.0  # by which `_height` is at least too high on a full page


@dataclass(frozen=True, kw_only=True)
class _Layout:
    findings: int  # the serious ones are shown whatever their number
    criteria: int  # the most that are spelt out
    lowest_figure: float
    has_intended_use: bool = False


# From the fullest to the briefest.
_LAYOUTS = (
    _Layout(findings=5, criteria=6, lowest_figure=70, has_intended_use=True),
    _Layout(findings=5, criteria=6, lowest_figure=62),
    _Layout(findings=4, criteria=4, lowest_figure=62),
    _Layout(findings=5, criteria=1, lowest_figure=62),
    _Layout(findings=4, criteria=1, lowest_figure=62),
    _Layout(findings=3, criteria=1, lowest_figure=_LOWEST_FIGURE),
    _Layout(findings=3, criteria=0, lowest_figure=_LOWEST_FIGURE),
)


def front(prose: Prose, title: str, byline: str) -> tuple[Block, ...]:
    page = _TEXT_HEIGHT[prose.results.study.style.paper]
    table = headline_table(prose)
    for layout in _LAYOUTS:
        facts = Facts(tuple(_facts(prose, layout)))
        lists = [*finding_blocks(prose, layout.findings), *criteria_blocks(prose, layout.criteria)]
        room = page - _FIXED - _height(title, byline, facts, table, lists)
        if room >= layout.lowest_figure:
            break
    figures = _figures(prose, min(max(room, _LOWEST_FIGURE), _TALLEST_FIGURE))
    if room + _OVERESTIMATE < _LOWEST_FIGURE:
        return facts, table, *lists, *figures  # the figures go overleaf, so that no finding does
    return facts, table, *figures, *lists


def _lines(content: Text, per_line: int) -> int:
    printed = unstyled(content)
    wide = sum(unicodedata.east_asian_width(character) in "WF" for character in printed)
    references = sum(isinstance(span, Ref) for span in spans(content))
    return math.ceil((len(printed) + wide + _REFERENCE_WIDTH * references) / per_line)


def _height(title: str, byline: str, facts: Facts, table: Table, lists: Sequence[Block]) -> float:
    """An estimate on the high side, from the height of each kind of line and the characters that it holds."""
    items = [item for block in lists if isinstance(block, Items) for item in block.items]
    subheadings = [block for block in lists if not isinstance(block, Items)]
    row_height = 8.9 if len(table.columns) > MOST_SAMPLES else 5.1  # with the intervals under their values, or not
    heading_lines = max(_lines(column.heading, 22) for column in table.columns)
    return (
        7.3 * _lines(title, 56)
        + 4.7 * _lines(byline + " " * 20, 115)  # with room for the date
        + sum(0.7 + 4.4 * _lines(value, 98) for _, value in facts.pairs)
        + 3.9 * (_lines(table.caption, 120) + heading_lines)
        + row_height * len(table.rows)
        + sum(0.8 + 4.1 * _lines(item.text, 112) for item in items)
        + 8 * len(subheadings)
    )


def _facts(prose: Prose, layout: _Layout) -> Iterator[tuple[str, Text]]:
    yield prose.plain("front.fact.model"), _model(prose)
    yield prose.plain("front.fact.outcome"), clipped(prose.plain("describing.outcome"), _LONGEST_FACT)
    if development := prose.results.rows(SampleSummary, sample=DEVELOPMENT):
        yield prose.plain("front.fact.development"), _sizes(prose, development)
    yield prose.plain("front.fact.evidence"), _evidence(prose)
    use = prose.results.study.about.intended_use
    if use and layout.has_intended_use:
        yield prose.plain("front.fact.intended_use"), clipped(use, _LONGEST_FACT)


def _model(prose: Prose) -> Text:
    model, *others = prose.results.own_models
    first, *rivals = (prose.model_name(clipped(each.name, _LONGEST_NAME)) for each in (model, *others))
    return prose.say(
        "front.model",
        phrase=model_phrase(prose, model, is_brief=len(" ".join(model.source.split())) > _LONGEST_FORMULA),
        name=first if others else "",
        version=clipped(prose.results.study.about.model_version or "", _LONGEST_NAME),
        rivals=rivals,
    )


def _sizes(prose: Prose, samples: Sequence[SampleSummary]) -> Text:
    has_events = prose.results.outcome.traits.has_events
    steps = [flow_of(prose.results, each.sample) for each in samples]
    is_one_short_condition = len(steps) == 1 and len(steps[0].where) <= _LONGEST_CONDITION
    return prose.say(
        "front.sizes",
        used=sum(each.used for each in samples),
        subjects=sum(each.subjects for each in samples),
        events=sum(each.events or 0 for each in samples) if has_events else None,
        incomplete=sum(incomplete_rows(prose.results, each) for each in samples),
        left_to_models=gaps_left_to_models(prose.results),
        is_cut=any(each.where for each in steps),
        condition=steps[0].where if is_one_short_condition else "",
        excluded=sum(each.excluded for each in steps),
        left_out=sum(each.missing for each in steps),
    )


def _evidence(prose: Prose) -> Text:
    results = prose.results
    model = results.models[0]
    if external := [results.sample(name) for name in results.external_samples]:
        where = clipped(prose.where(model.evidence), _LONGEST_PLACES)
        return prose.say("front.external_evidence", where=where, sizes=_sizes(prose, external))
    [sample] = model.evidence
    if not method_of(sample).validates:
        return prose.say("front.no_evidence", is_developed=not model.fixed)
    [run] = results.rows(Resampling, model=model.name, sample=sample)
    return prose.say(f"front.internal_evidence.{sample}", run=run)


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
    return [FigurePair(*figures)] if len(figures) == 2 else [*figures]
