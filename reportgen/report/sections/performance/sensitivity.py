"""The main result beside those of the whole study run again under other choices."""

from collections.abc import Iterator, Mapping

from reportgen.prose.speaker import Prose
from reportgen.prose.text import Text
from reportgen.report.document import Column, Section, Table
from reportgen.report.narrative.sensitivity import (
    Estimates,
    compared_label,
    compared_measures,
    on_page_one,
    sensitivity_results,
)
from reportgen.report.sections.cells import (
    TableRow,
    count_cell,
    grouped,
    measure_cell,
    measure_notes,
    number_columns,
    text_column,
)
from reportgen.report.sections.samples.cohort import criteria
from reportgen.report.sentences import paragraph, table_notes
from reportgen.results.chosen import MeasureKey
from reportgen.results.cohort import SensitivityEstimate
from reportgen.results.samples import SampleSummary
from reportgen.study.schema import SensitivityAnalysis
from reportgen.study.validation_methods import method_of

Repeated = Mapping[tuple[str, MeasureKey], SensitivityEstimate]


def sensitivity_section(prose: Prose) -> Iterator[Section]:
    results = prose.results
    analyses = results.study.sensitivity_analysis
    if not analyses:
        return
    main = on_page_one(results, results.measures)
    again = {
        each.name: on_page_one(results, results.rows(SensitivityEstimate, analysis=each.name)) for each in analyses
    }
    table = _table(prose, main, again)
    said = paragraph(*sensitivity_results(prose, [table.key]))
    yield Section("sensitivity", prose.plain("sensitivity.heading"), (said, table))


def sensitivity_methods(prose: Prose) -> Iterator[Text]:
    if analyses := prose.results.study.sensitivity_analysis:
        yield prose.say("methods.sensitivity.repeated", number=len(analyses))
        yield from (_change(prose, analysis) for analysis in analyses)
        is_described = any(each.incomplete for each in prose.results.samples) and not prose.results.imputations
        if any(analysis.missing == "impute" for analysis in analyses) and not is_described:
            yield prose.say("methods.missing.imputed")
            yield prose.say("methods.missing.learnt")
        if any(analysis.missing == "multiple" for analysis in analyses) and not prose.results.imputations:
            yield prose.say("imputation.methods.as_sensitivity")


def _change(prose: Prose, analysis: SensitivityAnalysis) -> Text:
    changes = []
    if analysis.exclude:
        changes.append(prose.say("sensitivity.exclude", criteria=criteria(prose, analysis.exclude)))
    if analysis.missing:
        changes.append(prose.say(f"sensitivity.missing.{analysis.missing}"))
    return prose.say("sensitivity.change", name=analysis.name, changes=prose.words(changes))


def _table(prose: Prose, main: Estimates, again: Mapping[str, Repeated]) -> Table:
    results = prose.results
    samples = results.models[0].evidence
    rows = grouped({prose.sample_name(sample): list(_rows(prose, sample, main, again)) for sample in samples})
    columns = (
        text_column(prose, "tables.column.measure"),
        *number_columns(prose, "sensitivity.main"),
        *map(Column, again),
    )
    notes = list(measure_notes(prose, rows, compared_measures(results)))
    if method_of(samples[0]).internal:
        notes.append(prose.say("sensitivity.development_counts"))
    caption = prose.say("sensitivity.caption", where=prose.where(samples))
    return Table("sensitivity-analyses", caption, columns, rows, table_notes(*notes))


def _rows(prose: Prose, sample: str, main: Estimates, again: Mapping[str, Repeated]) -> Iterator[TableRow]:
    outcome = prose.results.outcome
    keys = [key for key in compared_measures(prose.results) if (sample, key) in main]
    sized: list[SampleSummary | SensitivityEstimate | None] = [prose.results.sample(sample)]
    sized += [next((row for row in estimates.values() if row.sample == sample), None) for estimates in again.values()]
    yield prose.plain("data.count.used"), *(count_cell(each.used) if each else "" for each in sized)
    if outcome.traits.has_events:
        yield prose.plain("data.count.events"), *(count_cell(each.events) if each else "" for each in sized)
    for key in keys:
        cells = (measure_cell(prose, each.get((sample, key))) for each in (main, *again.values()))
        yield compared_label(prose, key), *cells
