"""Today's figures beside those of the previous run."""

from collections.abc import Iterator

from reportgen.prose.formatting import digits_for
from reportgen.prose.speaker import Prose
from reportgen.prose.text import Text
from reportgen.report.document import Section, Table
from reportgen.report.sections.cells import TableRow, grouped, model_heading, number_columns, text_column
from reportgen.report.sections.closing.criteria import value_cell, value_label
from reportgen.report.sections.monitoring.standing import earlier_estimate
from reportgen.report.sentences import paragraph, pointing, table_notes
from reportgen.report.words import Words
from reportgen.results.chosen import page_one_measures
from reportgen.results.models import ModelSummary
from reportgen.results.monitoring import Change
from reportgen.results.performance import Estimate
from reportgen.results.tables import Results
from reportgen.study.criteria import HERFINDAHL, PREVIOUS, PSI

_MOST_IN_TEXT = 3


def previous_section(prose: Prose) -> Iterator[Section]:
    for run in prose.results.previous:
        tables = list(_table(prose))
        said = [prose.say("previous.source", run=run, date=Words(prose).long_date(run.date)), *_results(prose)]
        if not tables:
            said.append(prose.say("previous.nothing"))
        yield Section("previous", prose.plain("previous.heading"), (paragraph(*said), *tables))


def _changes(results: Results, model: ModelSummary, sample: str) -> list[Change]:
    """Of the chosen measures, then of stability and concentration."""
    rows = results.rows(Change, model=model.name, sample=sample, against=PREVIOUS, column=None)
    found = {(each.name, each.at): each for each in rows}
    keys = [*page_one_measures(results, model), (PSI, None), (HERFINDAHL, None)]
    return [found[key] for key in keys if key in found]


def _results(prose: Prose) -> Iterator[Text]:
    results = prose.results
    model = results.models[0]
    changes = [each for each in _changes(results, model, model.evidence[-1]) if each.name not in (PSI, HERFINDAHL)]
    if not changes:
        return
    clauses = [_clause(prose, each, is_first=not place) for place, each in enumerate(changes[:_MOST_IN_TEXT])]
    yield pointing(prose, prose.say("previous.since", clauses=clauses), ["previous-figures"])


def _clause(prose: Prose, change: Change, is_first: bool) -> Text:
    """'the Gini coefficient went from 0.61 to 0.58 (change −0.03, 95% CI −0.07 to 0.01)'."""
    digits = digits_for(change, prose.results.definition(change.name).digits)
    limits = prose.limits(change.lower, change.upper, digits)
    return prose.say("previous.clause", change=change, digits=digits, limits=limits, is_first=is_first)


def _table(prose: Prose) -> Iterator[Table]:
    results = prose.results
    groups: dict[str, list[TableRow]] = {}
    for model in results.own_models:
        sample = model.evidence[-1]
        if changes := _changes(results, model, sample):
            groups[model_heading(prose, model.name)] = [_row(prose, each) for each in changes]
    if not groups:
        return
    columns = (
        text_column(prose, "tables.column.measure"),
        *number_columns(prose, *(f"previous.column.{name}" for name in ("before", "now", "change"))),
    )
    sample = results.models[0].evidence[-1]
    caption = prose.say("previous.caption", where=prose.place(sample), run=results.previous[0])
    notes = table_notes(prose.say("tables.intervals"), prose.say("previous.note"))
    yield Table("previous-figures", caption, columns, grouped(groups), notes)


def _row(prose: Prose, change: Change) -> TableRow:
    measured = prose.results.measure(change.model, change.sample, change.name, change.at)
    now = measured or Estimate(model=change.model, sample=change.sample, name=change.name, estimate=change.now)
    cells = (value_cell(prose, each) for each in (earlier_estimate(change), now, change))
    return value_label(prose, change.name, change.at), *cells
