"""The main result beside those of the whole study run again under other choices."""

from collections.abc import Iterator, Mapping, Sequence

from reportgen.prose.speaker import Prose
from reportgen.prose.text import Text
from reportgen.report.document import Column, Section, Table
from reportgen.report.sections.cells import (
    MeasureKey,
    TableRow,
    grouped,
    measure_cell,
    measure_notes,
    text_column,
)
from reportgen.report.sections.cohort import criteria
from reportgen.report.sections.sentences import paragraph, table_notes
from reportgen.results.cohort import SensitivityEstimate
from reportgen.results.performance import Estimate
from reportgen.results.tables import Results
from reportgen.study.schema import SensitivityAnalysis

_MOST_NAMED = 6  # estimates in a sentence

Estimates = Mapping[tuple[str, str], Estimate]  # of the first model, by sample and measure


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


def _shown(results: Results, rows: Sequence[Estimate]) -> Estimates:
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


def _table(prose: Prose, main: Estimates, again: Mapping[str, Estimates]) -> Table:
    results = prose.results
    samples = results.models[0].evidence
    measures = results.outcome.headline
    analyses = [(prose.plain("sensitivity.main"), main), *again.items()]

    def row(sample: str, label: str, estimates: Estimates) -> TableRow:
        return label, *(measure_cell(prose, estimates.get((sample, name))) for name in measures)

    rows = grouped({prose.sample_name(sample): [row(sample, *each) for each in analyses] for sample in samples})
    columns = (text_column(prose, "sensitivity.column"), *(Column(prose.label(name)) for name in measures))
    notes = table_notes(*measure_notes(prose, rows, map(MeasureKey, measures)))
    caption = prose.say("sensitivity.caption", where=prose.where(samples))
    return Table("sensitivity-analyses", caption, columns, rows, notes)
