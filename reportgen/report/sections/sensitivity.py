"""The main result beside those of the whole study run again under other choices."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TypeVar

from reportgen.prose.speaker import Prose
from reportgen.prose.text import Text
from reportgen.report.document import Column, Section, Table
from reportgen.report.sections.cells import (
    MeasureKey,
    TableRow,
    count_cell,
    grouped,
    measure_cell,
    measure_notes,
    number_columns,
    text_column,
)
from reportgen.report.sections.cohort import criteria
from reportgen.report.sections.sentences import paragraph, table_notes
from reportgen.results.cohort import SensitivityEstimate
from reportgen.results.performance import Estimate
from reportgen.results.samples import SampleSummary
from reportgen.results.tables import Results
from reportgen.study.schema import SensitivityAnalysis
from reportgen.study.validation_methods import method_of

_MOST_NAMED = 6  # estimates in a sentence

Estimates = Mapping[tuple[str, str], Estimate]  # of the first model, by sample and measure
Repeated = Mapping[tuple[str, str], SensitivityEstimate]
AnyEstimate = TypeVar("AnyEstimate", bound=Estimate)


def sensitivity_section(prose: Prose) -> Iterator[Section]:
    results = prose.results
    analyses = results.study.sensitivity_analysis
    if not analyses:
        return
    main = _shown(results, results.measures)
    again = {each.name: _shown(results, results.rows(SensitivityEstimate, analysis=each.name)) for each in analyses}
    said: list[Text] = [prose.say("sensitivity.introduction", number=len(analyses))]
    for analysis in analyses:
        said += [_change(prose, analysis), _comparison(prose, main, again[analysis.name])]
    yield Section("sensitivity", prose.plain("sensitivity.heading"), (paragraph(*said), _table(prose, main, again)))


def sensitivity_methods(prose: Prose) -> Iterator[Text]:
    if analyses := prose.results.study.sensitivity_analysis:
        yield prose.say("methods.sensitivity.repeated", number=len(analyses))
        yield from (_change(prose, analysis) for analysis in analyses)
        is_described = any(each.incomplete for each in prose.results.samples)
        if any(analysis.missing == "impute" for analysis in analyses) and not is_described:
            yield prose.say("methods.missing.imputed")
            yield prose.say("methods.missing.learnt")


def _change(prose: Prose, analysis: SensitivityAnalysis) -> Text:
    changes = []
    if analysis.exclude:
        changes.append(prose.say("sensitivity.exclude", criteria=criteria(prose, analysis.exclude)))
    if analysis.missing:
        changes.append(prose.say(f"sensitivity.missing.{analysis.missing}"))
    return prose.say("sensitivity.change", name=analysis.name, changes=prose.words(changes))


def _shown(results: Results, rows: Sequence[AnyEstimate]) -> dict[tuple[str, str], AnyEstimate]:
    """The measures and samples of page one."""
    model = results.models[0]
    return {
        (row.sample, row.name): row
        for row in rows
        if row.model == model.name and row.group is None
        if row.sample in model.evidence and row.name in results.outcome.headline
    }


def _comparison(prose: Prose, main: Estimates, again: Estimates) -> Text:
    """Which estimates left the main analysis's intervals. That describes them, and is no test."""
    is_inside = {
        key: row.lower <= estimate <= row.upper
        for key, row in main.items()
        if row.lower is not None and row.upper is not None
        if key in again and (estimate := again[key].estimate) is not None
    }
    if not is_inside:
        return ""
    if all(is_inside.values()):
        return prose.say("sensitivity.inside", is_every=len(is_inside) == len(main))
    has_several_samples = len(prose.results.models[0].evidence) > 1
    moved = [
        prose.say("sensitivity.moved", row=again[key], has_several_samples=has_several_samples)
        for key, stayed in is_inside.items()
        if not stayed
    ]
    return prose.say("sensitivity.outside", estimates=prose.words(moved, _MOST_NAMED), number=len(moved))


def _table(prose: Prose, main: Estimates, again: Mapping[str, Repeated]) -> Table:
    results = prose.results
    samples = results.models[0].evidence
    rows = grouped({prose.sample_name(sample): list(_rows(prose, sample, main, again)) for sample in samples})
    columns = (
        text_column(prose, "tables.column.measure"),
        *number_columns(prose, "sensitivity.main"),
        *map(Column, again),
    )
    notes = list(measure_notes(prose, rows, map(MeasureKey, results.outcome.headline)))
    if method_of(samples[0]).internal:
        notes.append(prose.say("sensitivity.development_counts"))
    caption = prose.say("sensitivity.caption", where=prose.where(samples))
    return Table("sensitivity-analyses", caption, columns, rows, table_notes(*notes))


def _rows(prose: Prose, sample: str, main: Estimates, again: Mapping[str, Repeated]) -> Iterator[TableRow]:
    outcome = prose.results.outcome
    sized: list[SampleSummary | SensitivityEstimate | None] = [prose.results.sample(sample)]
    sized += [estimates.get((sample, outcome.headline[0])) for estimates in again.values()]
    yield prose.plain("data.count.used"), *(count_cell(each.used) if each else "" for each in sized)
    if outcome.traits.has_events:
        yield prose.plain("data.count.events"), *(count_cell(each.events) if each else "" for each in sized)
    for name in outcome.headline:
        yield prose.label(name), *(measure_cell(prose, each.get((sample, name))) for each in (main, *again.values()))
