"""Two tests on the same rows: where they disagree, and whether one is non-inferior to the other."""

from collections.abc import Iterator

from reportgen.prose.shares import PERCENTAGES, in_points
from reportgen.prose.speaker import Prose
from reportgen.prose.text import Text
from reportgen.report.document import Column, Table
from reportgen.report.sections.cells import TableRow, count_cell, grouped, number_columns, p_cell, text_column
from reportgen.report.sections.classification.accuracy_sentences import paired_gaps
from reportgen.report.sections.classification.non_inferiority import margin_of, margin_phrase
from reportgen.report.sections.classification.two_by_two import is_mean_over_sets
from reportgen.report.sections.closing.criteria import DIGITS_OF_SHARE, deciding_digits
from reportgen.report.sentences import table_notes
from reportgen.results.chosen import OF_ONE_CLASS
from reportgen.results.compared import Comparison, comparisons, test_of
from reportgen.results.diagnostic import PairedCalls
from reportgen.results.judgements import Verdict

_MOST_VERDICTS = 4
_MOST_PAIRS = 12
_SENTENCES = {"met": "shown", "not_met": "inferior"}


def non_inferiority_sentences(prose: Prose) -> Iterator[Text]:
    """For each margin that was set on a whole sample."""
    verdicts = [each for each in prose.results.criteria if each.group is None and margin_of(prose.results, each)]
    return (_verdict_sentence(prose, each) for each in verdicts[:_MOST_VERDICTS])


def _verdict_sentence(prose: Prose, verdict: Verdict) -> Text:
    results = prose.results
    model = results.model(verdict.model)
    subject = prose.say("non_inferiority.subject", verdict=verdict, at=verdict.at if len(model.cutoffs) > 1 else None)
    rival = prose.say(
        "non_inferiority.rival",
        verdict=verdict,
        where=prose.place(verdict.sample) if model.evidence != (verdict.sample,) else "",
        margin=margin_phrase(prose, verdict.measure, margin_of(results, verdict) or 0),
        difference=_difference(prose, verdict),
    )
    return prose.say(f"non_inferiority.{_SENTENCES.get(verdict.verdict, 'not_shown')}", subject=subject, rival=rival)


def _difference(prose: Prose, verdict: Verdict) -> str:
    """Its interval, in the units of the margin."""
    if verdict.lower is None or verdict.upper is None:
        return ""
    if verdict.measure in PERCENTAGES:
        digits = deciding_digits(verdict, DIGITS_OF_SHARE) - 2
        return prose.span(in_points(verdict.lower, digits), in_points(verdict.upper, digits))
    usual = prose.results.definition(verdict.measure).digits
    return prose.limits(verdict.lower, verdict.upper, None if usual is None else deciding_digits(verdict, usual))


def agreement_table(prose: Prose) -> Iterator[Table]:
    """McNemar's test rests on the two middle columns."""
    results = prose.results
    groups: dict[str, list[TableRow]] = {}
    for comparison in comparisons(results):
        for calls in _calls(prose, comparison):
            heading = prose.plain(
                "agreement.pair",
                calls=calls,
                has_cutoffs=len(results.model(calls.model).cutoffs) > 1,
                sample=calls.sample if len(results.external_samples) > 1 else "",
            )
            groups.setdefault(heading, []).append(_row(prose, calls))
    if not 0 < len(groups) <= _MOST_PAIRS:
        return
    cells = (f"agreement.{name}" for name in ("both", "only_model", "only_against", "neither"))
    columns = (
        text_column(prose, "agreement.outcome"),
        *number_columns(prose, *cells, spanner=prose.plain("agreement.positive")),
        Column(prose.plain("tables.column.p")),
    )
    [first, *others] = comparisons(results)
    caption = prose.say("agreement.caption", pair=None if len(groups) > 1 or others else first)
    if len(groups) == 1 and others:
        groups[""] = []  # so that the one pair is named
    has_repeats = any(each.has_repeats for each in results.samples)
    sides = [(model, each.sample) for each in results.paired_calls for model in (each.model, each.against)]
    notes = table_notes(
        prose.say("agreement.note"),
        prose.say("two_by_two.imputed") if any(is_mean_over_sets(results, *each) for each in sides) else "",
        prose.say("two_by_two.rows_note") if has_repeats else "",
    )
    yield Table("agreement", caption, columns, grouped(groups), notes)


def _calls(prose: Prose, comparison: Comparison) -> list[PairedCalls]:
    """In the direction of the comparison, whichever way they are stored."""
    direct = prose.results.rows(PairedCalls, model=comparison.new, against=comparison.comparator)
    opposite = prose.results.rows(PairedCalls, model=comparison.comparator, against=comparison.new)
    return direct or [each.turned() for each in opposite]


def _row(prose: Prose, calls: PairedCalls) -> TableRow:
    name = OF_ONE_CLASS[0] if calls.has_event else OF_ONE_CLASS[1]
    gaps = paired_gaps(prose.results, calls.model, calls.against, calls.sample, calls.at)
    tests = (test_of(prose.results, gap) for gap in gaps if gap.name == name)
    chance = next((p_cell(test.p_value) for test in tests if test), "")
    label = prose.plain("two_by_two.event" if calls.has_event else "two_by_two.no_event")
    return label, *map(count_cell, (calls.both, calls.only_model, calls.only_against, calls.neither)), chance
