"""The table and the figures of performance that a manuscript has in place of a report's page one."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from reportgen.prose.speaker import Prose
from reportgen.prose.text import Text, unstyled
from reportgen.report.document import Cell, Column, Figure, RowGroup, Section, Table
from reportgen.report.narrative.internal import method_phrase
from reportgen.report.narrative.performance import calibration_measures, leading_measures, pooled_estimate
from reportgen.report.sections import plates
from reportgen.report.sections.cells import (
    TableRow,
    count_cell,
    measure_cell,
    measure_notes,
    model_heading,
    number_columns,
    text_column,
)
from reportgen.report.sections.closing import appendices
from reportgen.report.sentences import table_notes
from reportgen.report.writers.table_layout import set_table
from reportgen.results.chosen import OF_ONE_CLASS, MeasureKey, chosen_measures, in_evidence
from reportgen.results.models import ModelSummary
from reportgen.results.performance import Resampling
from reportgen.results.tables import Results
from reportgen.study.validation_methods import APPARENT, method_of

PERFORMANCE = "main-performance"
_MOST_MEASURES = 6
_MOST_MODELS = 3


def performance_table(prose: Prose) -> Iterator[Table]:
    """A row for each sample, so that any number of them fit; or a column, if only that keeps the table whole."""
    results = prose.results
    measures = _measures(results)
    is_compared = prose.shows("comparison") and len(results.own_models) <= _MOST_MODELS
    models = results.own_models if is_compared else results.models[:1]
    rows: list[TableRow] = []
    for model in models:
        if own := list(_rows(prose, model, measures)):
            rows += [RowGroup(model_heading(prose, model.name)), *own] if len(models) > 1 else own
    if not rows:
        return
    sizes = ["manuscript.performance.size"]
    if results.outcome.traits.has_events:
        sizes.append("manuscript.performance.events")
    columns = (
        text_column(prose, "tables.column.sample"),
        *number_columns(prose, *sizes),
        *(Column(prose.label(*key)) for key in measures),
    )
    caption = prose.say("manuscript.performance.caption", models=prose.subjects([model.name for model in models]))
    notes = table_notes(*measure_notes(prose, rows, measures), *_notes(prose, models))
    table = Table(PERFORMANCE, caption, columns, tuple(rows), notes)
    yield next((each for each in (table, _turned(prose, table)) if len(set_table(each, unstyled)) == 1), table)


def _turned(prose: Prose, table: Table) -> Table:
    """Its rows as columns, with the heading of each group above its own."""
    rows = []
    columns = [text_column(prose, "tables.column.measure")]
    spanner = ""
    for row in table.rows:
        if isinstance(row, RowGroup):
            spanner = row.heading
        else:
            rows.append(row[1:])
            columns.append(Column(str(row[0]), spanner=spanner))
    headings = [column.heading for column in table.columns[1:]]
    return replace(table, columns=tuple(columns), rows=tuple(zip(headings, *rows, strict=True)))


def _measures(results: Results) -> list[MeasureKey]:
    """The chosen ones that the first model has; for a test that does not rank, sensitivity and specificity."""
    model = results.models[0]
    names = chosen_measures(results).names
    if not model.has_calibration and chosen_measures(results).is_default:
        names = (*names, *OF_ONE_CLASS)
    keys = [MeasureKey(name, at) for name in names for at in dict.fromkeys((None, *model.chosen_cutoffs))]
    return in_evidence(results, model, keys)[:_MOST_MEASURES]


def _rows(prose: Prose, model: ModelSummary, measures: Sequence[MeasureKey]) -> Iterator[TableRow]:
    results = prose.results
    samples = [APPARENT, model.internal_evidence] if prose.shows("internal") else []
    samples += results.external_samples if prose.shows("external") else []
    for sample in filter(None, dict.fromkeys(samples)):
        if results.was_evaluated(model.name, sample):
            is_flattering = sample == APPARENT and not model.fixed
            with_interval = not is_flattering or model.internal_evidence is None
            cells = (measure_cell(prose, results.measure(model.name, sample, *key), with_interval) for key in measures)
            yield _name(prose, model, sample), *_sizes(results, model, sample), *cells
    in_text = (*leading_measures(results), *calibration_measures(results))
    pooled = [pooled_estimate(results, model.name, key.name) if key.name in in_text else None for key in measures]
    if any(pooled) and prose.shows("external"):
        blanks = ["", ""] if results.outcome.traits.has_events else [""]
        yield prose.plain("manuscript.performance.pooled"), *blanks, *(measure_cell(prose, row) for row in pooled)


def _name(prose: Prose, model: ModelSummary, sample: str) -> str:
    if not method_of(sample).internal:
        return sample
    if model.fixed:
        return prose.plain("manuscript.performance.development")
    return prose.sample_name(APPARENT) if sample == APPARENT else prose.plain("manuscript.performance.internal")


def _sizes(results: Results, model: ModelSummary, sample: str) -> Iterator[Cell]:
    data = results.sample(sample)
    used = data.used
    events = data.events if data.events_by_horizon is None else data.events_by_horizon
    for run in results.rows(Resampling, model=model.name, sample=sample):
        if method_of(sample).independent:  # the test rows of a split
            used = run.rows
            events = None if results.outcome.traits.is_timed else run.events
    yield count_cell(used)
    if results.outcome.traits.has_events:
        yield count_cell(events)


def _notes(prose: Prose, models: Sequence[ModelSummary]) -> Iterator[Text]:
    results = prose.results
    fitted = [model for model in models if not model.fixed and prose.shows("internal")]
    if fitted:
        yield prose.say("manuscript.performance.apparent")
    ways = {
        model.name: method_phrase(prose, model.name, model.internal_evidence)
        for model in fitted
        if model.internal_evidence
    }
    for method in dict.fromkeys(ways.values()):
        names = [name for name, way in ways.items() if way == method]
        who = prose.subjects(names) if len(names) < len(models) else ""
        yield prose.say("manuscript.performance.validated", method=method, models=who)
    if results.pooled and prose.shows("external"):
        yield prose.say("manuscript.performance.pooling")


def calibration_figure(prose: Prose) -> Iterator[Figure]:
    """In the one sample whose evidence counts. Several samples have theirs in the external validation."""
    for view in plates.views(prose, "calibration", prose.results.models[0].evidence[:1]):
        yield plates.calibration_plate(view, "calibration")


def secondary_section(prose: Prose) -> Iterator[Section]:
    """With the figure that a report has on page one."""
    blocks = [block for section in appendices.secondary_section(prose) for block in section.blocks]
    yield Section("secondary", prose.plain("secondary.heading"), (*blocks, *_discrimination_figure(prose)))


def _discrimination_figure(prose: Prose) -> Iterator[Figure]:
    """The ROC curve, or for a measurement its errors."""
    evidence = prose.results.models[0].evidence
    if roc := next(plates.views(prose, "roc", evidence), None):
        yield plates.roc_plate(roc, "roc")
        return
    for view in plates.views(prose, "residuals", evidence[:1]):
        yield plates.errors_plate(view, "errors")
