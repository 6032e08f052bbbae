"""Page one for a head of validation: the conclusion, traffic lights, key figures, two pictures and findings."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from reportgen.prose.speaker import Prose
from reportgen.prose.text import Text, capital, joined
from reportgen.report.authored import authors_blocks
from reportgen.report.document import Block, Document, Facts, Figure, FigurePair, Subheading, Table
from reportgen.report.figures import trend
from reportgen.report.figures.view import View
from reportgen.report.monitored import data_heading, followed_measures
from reportgen.report.narrative.summary import criteria_verdict
from reportgen.report.outlines.credit.summary import main_results, ranking_estimate
from reportgen.report.sections import plates
from reportgen.report.sections.monitoring.grades import (
    concentration_values,
    graded_samples,
    grades_plate,
    set_rate_note,
)
from reportgen.report.sections.monitoring.periods import gap_note, period_view
from reportgen.report.sections.monitoring.standing import Standing
from reportgen.report.sections.page_one.criteria_front import traffic_lights
from reportgen.report.sections.page_one.headline import finding_blocks
from reportgen.report.sections.page_one.room import room_left
from reportgen.report.sentences import clipped, headed, table_notes
from reportgen.report.words import Words
from reportgen.results.monitoring import Period
from reportgen.study.validation_methods import APPARENT, label_of

_MOST_CRITERIA = 8
_MOST_SAMPLES = 3
_LONGEST_NAME = 30  # characters
_MOST_CHALLENGERS = 2
_LONGEST_FACT = 130
# Millimetres.
_SHORTER_CAPTIONS = 4.0  # than those that `room_left` allows for
_WEIGHTING_NOTES = 9.0  # under the key figures and in the captions
_LOWEST_FIGURE = 38.0
_TALLEST_FIGURE = 58.0


def page_one(prose: Prose, opening: Document) -> Sequence[Block]:
    """The figures take the room that is left, and go overleaf before a finding does."""
    above = [*_conclusion(prose), *traffic_lights(prose, _MOST_CRITERIA), _key_figures(prose)]
    facts = tuple(_facts(prose))
    for most, fact_count in ((5, 4), (5, 3), (5, 2), (5, 1), (3, 1), (3, 0), (2, 0)):
        shown = [Facts(facts[:fact_count], small=True)] if facts[:fact_count] else []
        findings = finding_blocks(prose, most)
        room = room_left(prose, opening.title, opening.byline, [*above, *shown, *findings]) + _room_gained(prose)
        if room >= _LOWEST_FIGURE:
            return *above, *shown, *_figures(prose, min(room, _TALLEST_FIGURE)), *findings
    return *above, *finding_blocks(prose, 4), *_figures(prose, _TALLEST_FIGURE)


def _room_gained(prose: Prose) -> float:
    """Figures of periods have short captions, which those of the CAP and calibration are not."""
    results = prose.results
    return (_SHORTER_CAPTIONS if results.periods else 0) - (_WEIGHTING_NOTES if results.sampling else 0)


def _conclusion(prose: Prose) -> Iterator[Block]:
    if not prose.shows("summary"):
        return
    if written := authors_blocks(prose, "summary"):
        yield Subheading(prose.plain("credit.page.conclusion"))
        yield from written
    yield from headed(prose.plain("credit.page.summary"), [*criteria_verdict(prose), *main_results(prose)])


def _facts(prose: Prose) -> Iterator[tuple[str, Text]]:
    """The most needed first."""
    if values := concentration_values(prose):
        yield prose.plain("credit.page.concentration_name"), prose.say("credit.page.concentration", **values)
    if challengers := list(_challengers(prose))[:_MOST_CHALLENGERS]:
        name = prose.plain("credit.page.challengers_name", number=len(challengers))
        yield name, capital(joined(challengers, separator="; "))
    if use := prose.results.study.about.intended_use:
        yield prose.plain("front.fact.intended_use"), clipped(use, _LONGEST_FACT)
    study = prose.results.study
    if outcome := study.about.outcome_definition or study.data.labels.get(study.outcome.column):
        yield prose.plain("front.fact.outcome"), clipped(outcome, _LONGEST_FACT)


def _challengers(prose: Prose) -> Iterator[Text]:
    """How each ranks today."""
    for model in prose.results.own_models[1:]:
        for row in ranking_estimate(prose.results, model):
            yield prose.say("credit.page.challenger", model=model.name, name=row.name, value=prose.with_interval(row))


def _key_figures(prose: Prose) -> Table:
    """The first sample, the previous run, today's sample and its latest period."""
    results = prose.results
    model = results.models[0]
    standing = Standing(prose, model.name, followed_measures(results, model), with_stability=bool(results.shifts))
    samples = [label_of(each.sample) for each in results.samples]
    samples = [each for each in samples if results.was_evaluated(model.name, each)]
    samples = list(dict.fromkeys([samples[0], *samples[1 - _MOST_SAMPLES :]]))
    rows = [
        standing.of_sample(
            clipped(data_heading(prose, each), _LONGEST_NAME),
            each,
            model.internal_evidence if each == APPARENT else None,
        )
        for each in samples
    ]
    for run in results.previous:
        rows.insert(-1, standing.of_previous(prose.plain("credit.page.previous"), run, model.evidence[-1]))
    periods = [each for each in results.rows(Period, sample=samples[-1]) if not each.withheld]
    if len(periods) > 1:
        label = prose.plain("credit.page.latest", level=clipped(periods[-1].level, _LONGEST_NAME))
        rows.append(standing.of_period(label, periods[-1]))
    caption = prose.say(
        "credit.page.key_figures",
        version=clipped(results.study.about.model_version or "", _LONGEST_NAME),
        method=prose.place(model.internal_evidence) if model.internal_evidence and APPARENT in samples else "",
        previous=next((Words(prose).long_date(run.date) for run in results.previous), ""),
    )
    notes = table_notes(set_rate_note(prose, samples))
    return Table("headline", caption, standing.columns(prose.plain("stability.column")), tuple(rows), notes)


def _figures(prose: Prose, height: float) -> list[Block]:
    """The default rate over time and by grade; the trend of the ranking, CAP or calibration stand in for either."""
    model = prose.results.models[0]
    figures: list[Figure] = []
    periods = period_view(prose, height)
    if periods:
        title = prose.say("credit.page.outcome_trend")
        figures.append(plates.plate("outcome-trend", trend.outcome_trend, periods, title, gap_note(periods)))
    for sample in graded_samples(prose)[-1:]:
        figures.append(grades_plate(View(prose, [model.name], [sample], height)))
    if periods and followed_measures(prose.results, model):
        [key] = followed_measures(prose.results, model, 1)
        title = prose.say("credit.page.measure_trend", measure=prose.label(*key))
        figures.append(plates.plate("measure-trend", trend.measure_trend, periods, title, gap_note(periods)))
    for name, plate in (("cap", plates.cap_plate), ("calibration", plates.calibration_plate)):
        views = plates.views(prose, name, model.evidence[-1:])
        figures += [plate(replace(view, height=height), f"{name}-today") for view in views]
    return [FigurePair(*figures[:2])] if len(figures) > 1 else [*figures]
