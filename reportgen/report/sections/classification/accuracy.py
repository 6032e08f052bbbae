"""Diagnostic accuracy: each test against the reference standard, at its cut-offs and over all of them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from reportgen.prose.speaker import Prose
from reportgen.prose.text import Text
from reportgen.report.document import Block, Section, Table
from reportgen.report.evidence import uncorrected
from reportgen.report.figures.view import View
from reportgen.report.narrative.differences import gap_parts
from reportgen.report.narrative.passage import MOST_IN_TURN, Passage, text_digits
from reportgen.report.sections import plates
from reportgen.report.sections.classification.accuracy_sentences import (
    accuracy_at,
    no_result_sentences,
    predictive_sentences,
    rechosen_sentence,
    target_sentence,
)
from reportgen.report.sections.classification.accuracy_tables import (
    RATIOS,
    accuracy_table,
    heading_of,
    points_of,
    tests_of,
)
from reportgen.report.sections.classification.cutoffs import no_result_table, predictive_table
from reportgen.report.sections.classification.score_bands import score_band_sentence, score_band_table
from reportgen.report.sections.classification.two_by_two import ModelAtCutoff, counts_at, table_of
from reportgen.report.sentences import paragraphs, pointing
from reportgen.results.compared import comparisons, test_of
from reportgen.results.models import ModelSummary

_MOST_IN_PROSE = 2  # cut-offs of one test


def accuracy_section(prose: Prose) -> Iterator[Section]:
    tests = tests_of(prose.results)
    if not tests:
        return
    points = [point for test in tests for point in points_of(test)]
    said = [sentence for test in tests[:MOST_IN_TURN] for sentence in _accuracy(prose, test, test is tests[0])]
    blocks: tuple[Block, ...] = (*paragraphs(said), *_counts(prose, points), accuracy_table(prose, points))
    parts = {
        "predictive_values": _predictive_values(prose, tests[0]),
        "indeterminate": _indeterminate(prose, tests),
        "ranking": _ranking(prose, tests),
    }
    subsections = (Section(key, prose.plain(f"headings.{key}"), tuple(part)) for key, part in parts.items())
    yield Section("accuracy", prose.plain("accuracy.heading"), blocks, tuple(subsections))


def _own(tables: Iterable[Table]) -> list[Table]:
    """Under keys of their own, since the section on decisions can stand in the same report."""
    return [replace(table, key=f"{table.key}-accuracy") for table in tables]


def _accuracy(prose: Prose, test: ModelSummary, is_leading: bool) -> Iterator[Text]:
    yield target_sentence(prose, test.name)
    for at in test.cutoffs[:_MOST_IN_PROSE]:
        yield accuracy_at(prose, test.name, test.evidence, at)
    if is_leading and len(test.evidence) == len(test.cutoffs) == 1:
        rows = [prose.results.measure(test.name, test.evidence[0], name, test.cutoffs[0]) for name in RATIOS]
        values = {row.name: prose.with_interval(row) for row in rows if row and row.estimate is not None}
        if len(values) == len(RATIOS):
            yield prose.say("diagnostic.accuracy.ratios", **values)
    yield rechosen_sentence(prose, test.name)


def _counts(prose: Prose, points: Sequence[ModelAtCutoff]) -> Iterator[Table]:
    if grid := {heading_of(prose, each): {"": each} for each in points if counts_at(prose.results, each)}:
        where = prose.where([uncorrected(each) for each in prose.results.model(points[0].model).evidence])
        yield table_of(prose, "accuracy-counts", prose.say("diagnostic.counts.caption", where=where), grid)


def _predictive_values(prose: Prose, test: ModelSummary) -> list[Block]:
    tables = _own(predictive_table(prose, test.evidence))
    if not tables:
        return []
    point = points_of(test)[0]
    said = list(predictive_sentences(prose, *point))[:_MOST_IN_PROSE]
    observed = prose.results.sample(point.sample).observed
    opening = prose.say("diagnostic.predictive.opening", observed=observed, where=prose.place(point.sample))
    return [*paragraphs([opening, *said]), *tables]


def _indeterminate(prose: Prose, tests: Sequence[ModelSummary]) -> list[Block]:
    tables = _own(no_result_table(prose, tests[0].evidence))
    points = [ModelAtCutoff(test.name, sample, test.cutoffs[0]) for test in tests for sample in test.evidence]
    said = [found for point in points if (found := list(no_result_sentences(prose, *point)))]
    return [*paragraphs([sentence for each in said[:MOST_IN_TURN] for sentence in each]), *tables]


def _ranking(prose: Prose, tests: Sequence[ModelSummary]) -> list[Block]:
    """What the cut-off leaves out of a score."""
    results = prose.results
    ranked = [test for test in tests if test.has_ranking]
    if not ranked:
        return []
    first = ranked[0]
    samples = first.evidence[: plates.MOST_PANELS]
    said = list(_areas(prose, ranked[:MOST_IN_TURN])) if len(first.evidence) == 1 else []
    bands = _own(score_band_table(prose, first.name, first.evidence))
    said.append(
        pointing(prose, score_band_sentence(prose, first.name, first.evidence[0]), [each.key for each in bands])
    )
    overlay = View(prose, [test.name for test in tests], samples)
    figures = [
        (
            plates.roc_plate(overlay, "accuracy-roc"),
            overlay if len(tests) > 1 else replace(overlay, samples=samples[:1]),
        )
    ]
    if first.name == results.models[0].name:
        alone = View(prose, [first.name], samples)
        figures.append((plates.distribution_plate(alone, "accuracy-distribution"), alone))
    return [*paragraphs(said), *plates.arranged(figures), *bands]


def _areas(prose: Prose, tests: Sequence[ModelSummary]) -> Iterator[Text]:
    """Under the ROC curves, and their paired differences."""
    results = prose.results
    passage = Passage(prose)
    area = results.outcome.traits.roc_area or ""
    found = (results.measure(test.name, test.evidence[0], area) for test in tests)
    rows = {row.model: row for row in found if row and row.estimate is not None}
    digits = max((text_digits(prose, row) for row in rows.values()), default=None)
    for model, row in rows.items():
        yield prose.say("diagnostic.ranking.area", model=model, value=passage.value(row, digits=digits))
    for pair in comparisons(results):
        if pair.new not in rows or pair.comparator not in rows or rows[pair.new].sample != rows[pair.comparator].sample:
            continue
        for gap in pair.differences(results, rows[pair.new].sample):
            if gap.name == area and gap.estimate is not None:
                test = test_of(results, gap)
                chance = test.p_value if test else None
                yield prose.say("diagnostic.ranking.difference", pair=pair, p=chance, **gap_parts(passage, gap))
