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
    said = [prose.say("sensitivity.introduction", number=len(analyses))]
    for analysis in analyses:
        said += [_change(prose, analysis), _comparison(prose, main, again[analysis.name])]
    yield Section("sensitivity", prose.plain("sensitivity.heading"), (paragraph(*said), _table(prose, main, again)))


def sensitivity_methods(prose: Prose) -> Iterator[Text]:
    if analyses := prose.results.study.sensitivity_analysis:
        yield prose.say("methods.sensitivity.repeated", number=len(analyses))
        yield from (_change(prose, analysis) for analysis in analyses)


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
    return prose.say("sensitivity.outside", estimates=prose.words(moved, _MOST_NAMED))


def _table(prose: Prose, main: Estimates, again: Mapping[str, Repeated]) -> Table:
    results = prose.results
    samples = results.models[0].evidence
    measures = results.outcome.headline
    rows = grouped({prose.sample_name(sample): list(_rows(prose, sample, main, again)) for sample in samples})
    columns = [text_column(prose, "sensitivity.column"), *number_columns(prose, "tables.column.rows")]
    if results.outcome.traits.has_events:
        columns += number_columns(prose, "tables.column.events")
    columns += [Column(prose.label(name)) for name in measures]
    counted = prose.say("sensitivity.counts", is_internal=method_of(samples[0]).internal)
    notes = table_notes(counted, *measure_notes(prose, rows, map(MeasureKey, measures)))
    caption = prose.say("sensitivity.caption", where=prose.where(samples))
    return Table("sensitivity-analyses", caption, tuple(columns), rows, notes)


def _rows(prose: Prose, sample: str, main: Estimates, again: Mapping[str, Repeated]) -> Iterator[TableRow]:
    outcome = prose.results.outcome

    def row(label: str, used: int | None, events: int | None, estimates: Estimates) -> TableRow:
        counts = [used, events] if outcome.traits.has_events else [used]
        measured = (measure_cell(prose, estimates.get((sample, name))) for name in outcome.headline)
        return label, *map(count_cell, counts), *measured

    summary = prose.results.sample(sample)
    yield row(prose.plain("sensitivity.main"), summary.used, summary.events, main)
    for name, estimates in again.items():
        if own := [each for each in estimates.values() if each.sample == sample]:
            yield row(name, own[0].used, own[0].events, estimates)
        else:
            yield row(name, None, None, estimates)
