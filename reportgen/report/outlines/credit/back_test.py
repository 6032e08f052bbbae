"""Predictive ability: the portfolio's default rate beside its mean PD, and calibration."""

from collections.abc import Iterator

from reportgen.prose.formatting import percent
from reportgen.prose.speaker import Prose
from reportgen.prose.text import Text
from reportgen.report.document import Block, Number, Section, Table
from reportgen.report.monitored import back_test_of, current_sample, rate_digits, set_rate
from reportgen.report.narrative import counts
from reportgen.report.narrative.passage import Passage
from reportgen.report.narrative.performance import estimates
from reportgen.report.narrative.verdicts import calibration_verdict
from reportgen.report.outlines.credit.ranking import headed_by_sample, shown_samples
from reportgen.report.sections import plates
from reportgen.report.sections.cells import (
    TableRow,
    grouped,
    measure_notes,
    measure_rows,
    model_heading,
    p_cell,
    without_blanks,
)
from reportgen.report.sections.monitoring.grades import grades_section, rate_cell, set_rate_note
from reportgen.report.sentences import keys_of, paragraphs, table_notes
from reportgen.results.chosen import MeasureKey
from reportgen.results.monitoring import BackTest, Period
from reportgen.results.tables import Results
from reportgen.study.validation_methods import APPARENT, label_of, method_of

_MEASURES = ("oe_ratio", "calibration_slope", "brier")


def grades_beside_page_one(prose: Prose) -> Iterator[Section]:
    """Page one has the figure."""
    return grades_section(prose, with_figure=False)


def back_test_section(prose: Prose) -> Iterator[Section]:
    results = prose.results
    models = [each for each in results.own_models if each.has_calibration]
    if not models or not results.outcome.traits.is_risk:
        return
    samples = shown_samples(results)
    keys = [MeasureKey(name) for name in _MEASURES]
    groups = {
        model_heading(prose, each.name): [
            *_rate_rows(prose, each.name, samples),
            *measure_rows(prose, each.name, samples, keys),
        ]
        for each in models
    }
    rows = grouped(groups)
    tests = [_back_test_beside(results, each.name, sample) for each in models for sample in samples]
    is_tested = any(each and each.p_value is not None for each in tests)
    test_note = prose.say("credit.back_test.note") if is_tested else ""
    notes = table_notes(*measure_notes(prose, rows, keys), test_note, set_rate_note(prose, samples))
    table = Table("back-test", prose.say("credit.back_test.caption"), headed_by_sample(prose, samples), rows, notes)
    views = plates.views(prose, "calibration", models[0].evidence[-2:])
    shown: list[Block] = [table, *(plates.calibration_plate(view, "calibration") for view in views)]
    passage = Passage(prose, keys_of(shown))
    said = [passage.pointing(portfolio_sentence(passage, models[0].name), "back-test")]
    said.append(passage.pointing(calibration_sentence(passage, models[0].name), "calibration"))
    yield Section("back_test", prose.plain("back_test.heading"), (*paragraphs(said), *shown))


def portfolio_sentence(passage: Passage, model: str) -> Text:
    """Today's obligors, their default rate and their mean PD."""
    prose = passage.prose
    results = prose.results
    sample = current_sample(results)
    test = back_test_of(results, model, sample)
    if test is None or test.observed is None or not results.outcome.traits.is_risk:
        return ""
    digits = rate_digits(test.observed, test.expected)
    periods = [each.level for each in results.rows(Period, sample=sample)]
    rate = set_rate(results, sample)
    is_fitted = not results.model(model).fixed
    has_ratio = test.expected is not None and method_of(sample).validates
    return prose.say(
        "credit.back_test.set_portfolio" if rate else "credit.back_test.portfolio",
        periods=prose.span(periods[0], periods[-1]) if len(periods) > 1 else "".join(periods),
        size=counts.size(prose, [results.sample(sample)]),
        sample=results.sample(sample).sample,
        observed=percent(test.observed, digits),
        expected=None if test.expected is None else percent(test.expected, digits),
        ratio=passage.quoted(estimates(results, model, sample, ["oe_ratio"])) if has_ratio else "",
        p_value=test.p_value,
        is_fitted_here=is_fitted and sample == APPARENT,
        is_fitted_to_rate=is_fitted and set_rate(results, APPARENT) == rate,
    )


def calibration_sentence(passage: Passage, model: str) -> Text:
    prose = passage.prose
    sample = current_sample(prose.results)
    verdict = calibration_verdict(prose.results, model, sample)
    if verdict is None:
        return ""
    slope = passage.clauses(estimates(prose.results, model, sample, ["calibration_slope"]))
    is_clause = verdict.agreement == "inconclusive"
    return prose.say("credit.back_test.calibration", said=verdict.predicate(prose), is_clause=is_clause, slope=slope)


def _back_test_beside(results: Results, model: str, sample: str) -> BackTest | None:
    """That of the development data stands once, under the leading method of internal validation."""
    if method_of(sample).internal and sample != shown_samples(results)[0]:
        return None
    return back_test_of(results, model, label_of(results.sample(sample).sample))


def _rate_rows(prose: Prose, model: str, samples: list[str]) -> list[TableRow]:
    results = prose.results
    tests = [_back_test_beside(results, model, each) for each in samples]
    digits = rate_digits(*(each.observed for each in results.rows(BackTest, model=model, group=None)))
    rows = {
        "observed": [rate_cell(prose, each, digits) if each else "" for each in tests],
        "expected": [Number(percent(each.expected, digits)) if each else "" for each in tests],
        "jeffreys": [p_cell(each.p_value) if each and each.p_value is not None else "" for each in tests],
    }
    return without_blanks((prose.plain(f"monitoring.column.{name}"), *cells) for name, cells in rows.items())
