"""Page one for a device's reviewer: what was tested against what, the goals, the 2 x 2 table and the accuracy."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from reportgen.prose.speaker import Prose
from reportgen.prose.text import Text
from reportgen.report.authored import authors_blocks
from reportgen.report.document import Block, Document, Facts, Table
from reportgen.report.figures.view import View
from reportgen.report.narrative import counts, summary
from reportgen.report.narrative.decisions import called
from reportgen.report.sections import plates
from reportgen.report.sections.classification.accuracy_sentences import accuracy_at, paired_sentence
from reportgen.report.sections.classification.accuracy_tables import column_heading, leading_table, tests_of
from reportgen.report.sections.classification.two_by_two import MOST_ACROSS, ModelAtCutoff, counts_at, table_of
from reportgen.report.sections.page_one.criteria_front import criteria_blocks
from reportgen.report.sections.page_one.front import front
from reportgen.report.sections.page_one.headline import finding_blocks
from reportgen.report.sections.page_one.room import room_left
from reportgen.report.sections.page_one.sites import site_fact, site_table
from reportgen.report.sentences import clipped, headed
from reportgen.results.models import ModelSummary
from reportgen.study.validation_methods import method_of

_MOST_GOALS = 12  # that are spelt out
_LONGEST_FACT = 190  # characters

# Millimetres.
_LOWEST_FIGURE = 52.0
_TALLEST_FIGURE = 75.0
_KEPT_FOR_FIGURES = 25.0  # their captions and margins, which a page without any can use


class _DevicePageLayout(NamedTuple):
    prevalences: int
    has_use: bool  # the intended use
    findings: int  # the serious ones are shown whatever their number
    has_site_table: bool = False  # else one line gives the range over the sites
    is_brief: bool = False  # the summary leaves the comparison to the table, and the caveat to the findings


# From the fullest to the briefest. The goals are never cut: where even the last is too long, the findings go overleaf.
_LAYOUTS = (
    _DevicePageLayout(prevalences=2, has_use=True, findings=5, has_site_table=True),
    _DevicePageLayout(prevalences=1, has_use=True, findings=3, has_site_table=True),
    _DevicePageLayout(prevalences=2, has_use=True, findings=5),
    _DevicePageLayout(prevalences=1, has_use=True, findings=3),
    _DevicePageLayout(prevalences=1, has_use=False, findings=2),
    _DevicePageLayout(prevalences=1, has_use=False, findings=1),
    _DevicePageLayout(prevalences=1, has_use=False, findings=1, is_brief=True),
)


def device_page(prose: Prose, opening: Document) -> Sequence[Block]:
    """Without a chosen cut-off, it is the page of any model."""
    tests = tests_of(prose.results)
    if not tests:
        return front(prose, opening.title, opening.byline)
    points = _points(tests)
    is_one_sample = len(tests[0].evidence) == 1  # several stand side by side in the tables
    for layout in _LAYOUTS:
        tables = (*_counts(prose, points), leading_table(prose, points, layout.prevalences))
        by_site = list(site_table(prose, points[0])) if layout.has_site_table and is_one_sample else []
        facts = list(_facts(prose, tests, layout.has_use))
        if is_one_sample and not by_site:
            facts += site_fact(prose, points[0])
        above = (
            *_summary(prose, tests, layout.is_brief),
            Facts(tuple(facts), small=True),
            *criteria_blocks(prose, _MOST_GOALS),
            *tables,
            *by_site,
        )
        below = finding_blocks(prose, layout.findings)
        room = room_left(prose, opening.title, opening.byline, (*above, *below))
        if room + _KEPT_FOR_FIGURES >= 0:
            break
    return *above, *_figures(prose, tests, room), *below


def _figures(prose: Prose, tests: Sequence[ModelSummary], room: float) -> Iterator[Block]:
    """Only where they take nothing's place."""
    if room >= _LOWEST_FIGURE and len(tests[0].evidence) == 1:
        view = View(prose, [each.name for each in tests[:2]], tests[0].evidence, min(room, _TALLEST_FIGURE))
        yield plates.roc_plate(view, "roc")


def _points(tests: Sequence[ModelSummary]) -> list[ModelAtCutoff]:
    """At their first cut-offs: the test and its first comparator in one sample, or the test in each of a few."""
    test = tests[0]
    if len(test.evidence) > 1:
        return [ModelAtCutoff(test.name, sample, test.cutoffs[0]) for sample in test.evidence[:MOST_ACROSS]]
    return [ModelAtCutoff(each.name, each.evidence[0], each.cutoffs[0]) for each in tests[:2]]


def _summary(prose: Prose, tests: Sequence[ModelSummary], is_brief: bool) -> list[Block]:
    if not prose.shows("summary"):
        return []
    test, *others = tests
    said = [*summary.criteria_verdict(prose), accuracy_at(prose, test.name, test.evidence, test.cutoffs[0])]
    if others and len(test.evidence) == 1 and not is_brief:
        said.append(paired_sentence(prose, test.name, others[0].name, test.evidence[0], test.cutoffs[0]))
    if not is_brief:
        said += summary.caveat(prose)
    return [*authors_blocks(prose, "summary"), *headed(prose.plain("front.summary"), said)]


def _facts(prose: Prose, tests: Sequence[ModelSummary], has_use: bool) -> Iterator[tuple[str, Text]]:
    results = prose.results
    about = results.study.about
    test, *others = tests
    yield prose.plain("diagnostic.fact.test"), _described(prose, test, about.model_version or "")
    for other in others[:1]:
        yield prose.plain("diagnostic.fact.comparator"), _described(prose, other)
    reference = about.reference_standard or about.outcome_definition or prose.plain("diagnostic.page.no_reference")
    yield prose.plain("diagnostic.fact.reference"), clipped(reference, _LONGEST_FACT)
    samples = [results.sample(each) for each in test.evidence]
    studied = prose.say(
        "diagnostic.page.subjects",
        size=counts.size(prose, samples),
        events=counts.events(prose, samples),
        left_out=sum(each.rows - each.used for each in samples),
        imputed=sum(each.incomplete for each in samples),
        is_internal=method_of(test.evidence[0]).internal,
    )
    yield prose.plain("diagnostic.fact.subjects"), studied
    if about.intended_use and has_use:
        yield prose.plain("front.fact.intended_use"), clipped(about.intended_use, _LONGEST_FACT)


def _described(prose: Prose, test: ModelSummary, version: str = "") -> Text:
    has_label = test.method == "prediction" and test.source in prose.results.study.data.labels
    return prose.say(
        "diagnostic.page.test",
        model=test,
        label=clipped(prose.column(test.source), _LONGEST_FACT) if has_label else "",
        version=clipped(version, _LONGEST_FACT),
        positive=called(prose, test.name, test.cutoffs[0]),
    )


def _counts(prose: Prose, points: Sequence[ModelAtCutoff]) -> Iterator[Table]:
    if across := {column_heading(prose, each, points): each for each in points if counts_at(prose.results, each)}:
        yield table_of(prose, "page-one-counts", prose.say("diagnostic.page.counts"), {"": across})
