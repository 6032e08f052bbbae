"""Internal validation: apparent, bootstrap, cross-validation and split, side by side."""

from collections.abc import Iterator, Sequence

from reportgen.prose.formatting import digits_for, number
from reportgen.prose.speaker import Prose
from reportgen.prose.text import Text
from reportgen.report.document import Block, Cell, Column, Number, Section, Table
from reportgen.report.narrative.internal import internal_results
from reportgen.report.sections import plates
from reportgen.report.sections.cells import (
    TableRow,
    grouped,
    measure_cell,
    measure_notes,
    measure_rows,
    number_columns,
    sample_columns,
    shown_measures,
    tabulated_models,
    text_column,
)
from reportgen.report.sections.classification.decisions import decisions_section
from reportgen.report.sentences import keys_of, paragraphs, table_notes
from reportgen.results.chosen import MeasureKey
from reportgen.results.performance import Estimate, Resampling
from reportgen.results.tables import Results
from reportgen.study.validation_methods import APPARENT, DEVELOPMENT, INTERNAL, method_of


def internal_section(prose: Prose) -> Iterator[Section]:
    results = prose.results
    judged = {row.sample for row in results.measures}
    samples = [each for each in INTERNAL if each in judged]
    if not samples:
        return
    shown = (*_fitted_table(prose, samples), *_fixed_table(prose), *_figures(prose, samples))
    blocks = (*paragraphs(internal_results(prose, keys_of(shown))), *shown)
    heading = prose.plain("internal.heading" if len(samples) > 1 else "internal.apparent_heading")
    subsections = () if results.external_samples else tuple(decisions_section(prose))
    yield Section("internal", heading, blocks, subsections)


def _fixed_models(results: Results) -> list[str]:
    return [each.name for each in results.own_models if each.fixed and results.was_evaluated(each.name, APPARENT)]


def _fixed_table(prose: Prose) -> Iterator[Block]:
    names = _fixed_models(prose.results)
    tabulated = [each for each in tabulated_models(prose) if each.model.name in names]
    groups = {each.heading: measure_rows(prose, each.model.name, [APPARENT], each.measures) for each in tabulated}
    if rows := grouped(groups):
        caption = prose.say("internal.caption", models=prose.subjects(names))
        notes = table_notes(*measure_notes(prose, rows, shown_measures(tabulated)))
        yield Table("fixed-performance", caption, sample_columns(prose, [DEVELOPMENT]), rows, notes)


def _fitted_table(prose: Prose, samples: Sequence[str]) -> Iterator[Block]:
    tabulated = [each for each in tabulated_models(prose) if not each.model.fixed]
    if not tabulated:
        return
    rows = grouped(
        {each.heading: [_row(prose, each.model.name, key, samples) for key in each.measures] for each in tabulated}
    )
    notes = table_notes(*measure_notes(prose, rows, shown_measures(tabulated)), *_method_notes(prose, samples))
    fitted = [model.name for model in prose.results.own_models if not model.fixed]
    caption = prose.say("internal.caption", models=prose.subjects(fitted))
    yield Table("internal-performance", caption, tuple(_columns(prose, samples)), rows, notes)


def _method_notes(prose: Prose, samples: Sequence[str]) -> Iterator[Text]:
    for method in map(method_of, samples):
        if method.corrected:
            yield prose.say("internal.optimism_note")
        if method.independent:
            for run in prose.results.rows(Resampling, sample=method.name)[:1]:
                yield prose.say("internal.split_note", run=run)


def _columns(prose: Prose, samples: Sequence[str]) -> Iterator[Column]:
    yield text_column(prose, "tables.column.measure")
    for sample in samples:
        name = prose.sample_name(sample)
        if method_of(sample).corrected:
            yield from number_columns(prose, "internal.optimism", "internal.corrected", spanner=name)
        else:
            yield Column(name)


def _row(prose: Prose, model: str, key: MeasureKey, samples: Sequence[str]) -> TableRow:
    """Beside a validated estimate, the apparent one needs no interval."""
    found = {method_of(sample): prose.results.measure(model, sample, *key) for sample in samples}
    is_validated = any(row for method, row in found.items() if method.validates)
    cells: list[Cell] = []
    for method, row in found.items():
        if method.corrected:
            cells.append(_optimism(prose.results, row))
        cells.append(measure_cell(prose, row, with_interval=method.validates or not is_validated))
    return prose.label(*key), *cells


def _optimism(results: Results, corrected: Estimate | None) -> Cell:
    if corrected is None or corrected.estimate is None:
        return ""
    apparent = results.measure(corrected.model, APPARENT, corrected.name, corrected.at)
    if apparent is None or apparent.estimate is None:
        return ""
    digits = digits_for(corrected, results.definition(corrected.name).digits)
    return Number(number(apparent.estimate - corrected.estimate, digits))


def _figures(prose: Prose, samples: Sequence[str]) -> list[Block]:
    """Page one shows the internal calibration, unless external samples take its place there."""
    results = prose.results
    evidence = results.models[0].internal_evidence
    figures = []
    if results.external_samples and evidence:
        figures += plates.calibration_plates(prose, [evidence])
    for view in plates.views(prose, "instability", samples):
        figures.append((plates.instability_plate(view), view))
    if not results.external_samples:
        figures += plates.risk_groups_plates(prose, [APPARENT])
    return plates.arranged(figures)
