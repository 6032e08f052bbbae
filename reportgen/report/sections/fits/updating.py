"""Updating in an external sample, shown where the closed test chose an update or the model is miscalibrated."""

from collections.abc import Iterator

from reportgen.prose.formatting import number, signed, significant
from reportgen.prose.speaker import Prose
from reportgen.report.document import Block, Equation, Number, Paragraph, Section, Table
from reportgen.report.narrative.updating import shown_updates, updating_results
from reportgen.report.sections.cells import TableRow, grouped, model_heading, number_columns, p_cell, text_column
from reportgen.report.sections.fits import equations
from reportgen.report.sentences import paragraph
from reportgen.results.analyses import Update
from reportgen.results.performance import HypothesisTest

_TESTED_STEPS = ("original", "new-intercept", "recalibrated")  # each against the fullest update


def updating_section(prose: Prose) -> Iterator[Section]:
    updates = shown_updates(prose.results)
    if not updates:
        return
    blocks: list[Block] = [paragraph(*updating_results(prose, ["updates"])), _table(prose, updates)]
    for update in updates:
        # For the other models, the table's intercept and slope are the whole of an update short of a refit.
        if update.model == prose.results.models[0].name or update.slope is None:
            blocks += _equation(prose, update)
    yield Section("updating", prose.plain("updating.heading"), tuple(blocks))


def _sides(prose: Prose) -> dict[str, str]:
    return {"new": prose.plain("updating.new"), "old": prose.plain("updating.old")}


def _table(prose: Prose, updates: list[Update]) -> Table:
    has_line = any(each.intercept is not None or each.slope is not None for each in updates)
    groups = {
        model_heading(prose, model.name): [_row(prose, each, has_line) for each in updates if each.model == model.name]
        for model in prose.results.own_models
    }
    steps = (f"updating.step.{step}" for step in _TESTED_STEPS)
    columns = (
        text_column(prose, "tables.column.sample"),
        *number_columns(prose, *steps, spanner=prose.plain("updating.p")),
        text_column(prose, "updating.chosen"),
        *(number_columns(prose, "updating.intercept", "updating.slope") if has_line else ()),
    )
    note = prose.say("updating.note", has_line=has_line, **_sides(prose))
    return Table("updates", prose.say("updating.caption"), columns, grouped(groups), (note,))


def _row(prose: Prose, update: Update, has_line: bool) -> TableRow:
    tests = prose.results.rows(HypothesisTest, model=update.model, sample=update.sample)
    chances = {test.name: p_cell(test.p_value) for test in tests}
    tested = [chances.get(f"update_{step}", "") for step in _TESTED_STEPS]
    line = ["" if each is None else Number(number(each, 3)) for each in (update.intercept, update.slope)]
    return update.sample, *tested, prose.plain(f"updating.step.{update.step}"), *(line if has_line else ())


def _equation(prose: Prose, update: Update) -> Iterator[Block]:
    if update.updated_model is None:
        return
    yield Paragraph(prose.say("updating.becomes", sample=update.sample, model=update.model))
    if update.intercept is None or update.slope is None:
        refitted = prose.results.model(update.updated_model)
        yield equations.equation(prose, refitted)
        if refitted.definitions != prose.results.model(update.model).definitions:
            yield from equations.definitions(refitted)
    else:
        slope = "" if update.slope == 1 else signed(update.slope)
        line = prose.plain("updating.line", intercept=significant(update.intercept), slope=slope, **_sides(prose))
        yield Equation((line,))
