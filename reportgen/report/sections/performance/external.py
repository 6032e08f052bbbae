"""External validation: performance, calibration and its tests."""

from collections.abc import Iterator, Sequence

from reportgen.prose.formatting import number
from reportgen.prose.speaker import Prose
from reportgen.report.document import Block, Column, Number, RowGroup, Section, Table
from reportgen.report.narrative.external import external_results
from reportgen.report.sections import plates
from reportgen.report.sections.cells import (
    TableRow,
    grouped,
    measure_notes,
    measure_rows,
    model_heading,
    sample_columns,
    shown_measures,
    tabulated_models,
    test_cells,
    test_columns,
    text_column,
)
from reportgen.report.sections.classification.decisions import decisions_section
from reportgen.report.sections.methodology.score_methods import any_calibration
from reportgen.report.sections.performance.pooled import pooled_tables
from reportgen.report.sentences import keys_of, paragraphs, table_notes
from reportgen.results.case_mix import CaseMix
from reportgen.results.performance import HypothesisTest
from reportgen.study.validation_methods import APPARENT

_TESTS = ("calibration", "intercept", "slope", "spiegelhalter", "c_chance")
_MOST_BESIDE_INTERNAL = 2  # samples


def external_section(prose: Prose) -> Iterator[Section]:
    samples = prose.results.external_samples
    if not samples:
        return
    performance = _performance(prose)  # a yes-no test has none but that at its one point
    shown = (*([performance] if performance.rows else []), *pooled_tables(prose), *_figures(prose), *_tests(prose))
    blocks = (*paragraphs(external_results(prose, keys_of(shown))), *shown)
    yield Section("external", prose.plain("external.heading"), blocks, tuple(decisions_section(prose)))


def _performance(prose: Prose) -> Table:
    """Where there is room, each model's internal estimate stands first, to show what was lost."""
    results = prose.results
    samples = results.external_samples
    columns = list(sample_columns(prose, samples))
    has_room = len(samples) <= _MOST_BESIDE_INTERNAL
    with_internal = has_room and any(model.internal_evidence for model in results.own_models)
    if with_internal:
        columns.insert(1, Column(prose.plain("external.internal_column")))
    tabulated = [
        each
        for each in tabulated_models(prose, samples)
        if any(results.was_evaluated(each.model.name, sample) for sample in samples)
    ]
    groups = {}
    has_case_mix = False
    for each in tabulated:
        internal = results.model(each.model.parent or each.model.name).internal_evidence or ""
        shown = [internal, *samples] if with_internal else samples
        groups[each.heading] = measure_rows(prose, each.model.name, shown, each.measures)
        if each is tabulated[0] and each.model is results.models[0]:
            has_case_mix = _add_case_mix(prose, groups[each.heading], shown)
    rows = grouped(groups)
    case_mix_note = prose.say("case_mix.note", name=results.outcome.traits.roc_area) if has_case_mix else ""
    notes = table_notes(*measure_notes(prose, rows, shown_measures(tabulated)), case_mix_note)
    return Table("external-performance", prose.say("external.caption"), tuple(columns), rows, notes)


def _add_case_mix(prose: Prose, rows: list[TableRow], samples: Sequence[str]) -> bool:
    """The first model's model-based c goes under its c. The column of internal validation gets development's."""
    results = prose.results
    name = results.outcome.traits.roc_area
    found = {row.sample: row for row in results.rows(CaseMix, model=results.models[0].name)}
    labels = [row[0] for row in rows if not isinstance(row, RowGroup)]
    if not found or name is None or prose.label(name) not in labels:
        return False
    digits = results.definition(name).digits
    own = [found.get(sample if sample in results.external_samples else APPARENT) for sample in samples]
    cells = [
        Number(number(row.estimate, digits), prose.limits(row.lower, row.upper, digits)) if row else "" for row in own
    ]
    rows.insert(labels.index(prose.label(name)) + 1, (prose.plain("case_mix.row", name=name), *cells))
    return True


def _figures(prose: Prose) -> list[Block]:
    """With one sample, page one has the whole calibration plot."""
    samples = prose.results.external_samples
    figures = []
    if len(samples) > 1:
        figures += plates.calibration_plates(prose, samples)
    figures += plates.risk_groups_plates(prose, samples)
    return plates.arranged(figures)


def _tests(prose: Prose) -> Iterator[Block]:
    """All of the first model; of the others, the main test of calibration."""
    results = prose.results
    first, *others = (model.name for model in results.own_models)
    labels = {test: prose.plain(f"external.hypothesis.{test}") for test in _TESTS}
    own = [row for test, label in labels.items() for row in _test_row(prose, first, test, label)]
    groups = {model_heading(prose, first): own}
    if others:
        main = "calibration" if results.rows(HypothesisTest, name="calibration") else "slope"
        heading = prose.plain("external.tests.other_models", hypothesis=labels[main])
        groups[heading] = [
            row for model in others for row in _test_row(prose, model, main, label=model_heading(prose, model))
        ]
    if rows := grouped(groups):
        columns = [text_column(prose, "external.tests.column")]
        for sample in results.external_samples:
            columns += test_columns(prose, spanner=sample)
        notes = table_notes(prose.say("external.tests.note") if any_calibration(results) else "")
        yield Table("tests", prose.say("external.tests.caption"), tuple(columns), rows, notes)


def _test_row(prose: Prose, model: str, name: str, label: str) -> Iterator[TableRow]:
    found = {test.sample: test for test in prose.results.rows(HypothesisTest, model=model, name=name)}
    tests = [found.get(sample) for sample in prose.results.external_samples]
    if known := [test for test in tests if test and test.p_value is not None]:
        label = prose.plain("external.tests.row", label=label, statistic=prose.statistic_name(known[0]))
        yield label, *(cell for test in tests for cell in test_cells(test))
