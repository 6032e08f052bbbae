"""Updating in an external sample, shown where the closed test chose an update or the model is miscalibrated."""

from collections.abc import Iterator

from reportgen.prose.formatting import model_name, number, sentence
from reportgen.prose.text import Ref
from reportgen.report.document import Block, Column, Equation, Number, Paragraph, Section, Table
from reportgen.report.figures.words import words_for
from reportgen.report.sections import equations
from reportgen.report.sections.cells import Row, grouped, p_cell
from reportgen.report.sections.prose import paragraph, subject
from reportgen.results.analyses import Update
from reportgen.results.judgements import Finding
from reportgen.results.models import ModelSummary
from reportgen.results.performance import HypothesisTest
from reportgen.results.tables import Results

_STEPS = {
    "original": "No update",
    "new-intercept": "New intercept",
    "recalibrated": "Intercept and slope",
    "refitted": "Refit",
}


def shown_updates(results: Results) -> list[Update]:
    faulty = {(each.model, each.sample) for each in results.rows(Finding, code="miscalibrated")}
    return [
        each
        for each in results.rows(Update, chosen=True)
        if each.step != "original" or (each.model, each.sample) in faulty
    ]


def updating_sections(results: Results) -> Iterator[Section]:
    if not (updates := shown_updates(results)):
        return
    introduction = paragraph(
        (
            "The closed test (",
            Ref("updates"),
            ") keeps the simplest update that fits no worse than the fullest, at the 5% level.",
        ),
        "The findings judge each measure by its own interval, so they can report a fault that this test lets stand."
        * any(each.step == "original" for each in updates),
        "An updated model is fitted to the sample that prompted it, so it needs a validation of its own before use.",
    )
    # For the other models, the table's intercept and slope are the whole of an update short of a refit.
    spelt_out = (each for each in updates if each.model == results.models[0].name or each.step == "refitted")
    written = (block for each in spelt_out for block in _equation(results, each))
    yield Section("updating", "Updating", (introduction, _table(results, updates), *written))


def _row(results: Results, update: Update) -> Row:
    tests = {
        test.name: p_cell(test.p_value)
        for test in results.rows(HypothesisTest, model=update.model, sample=update.sample)
    }
    line = ["" if each is None else Number(number(each, 3)) for each in (update.intercept, update.slope)]
    return update.sample, *(tests.get(f"update_{step}", "") for step in list(_STEPS)[:-1]), _STEPS[update.step], *line


def _table(results: Results, updates: list[Update]) -> Table:
    rows = grouped(
        {
            sentence(model_name(model.name)): [_row(results, each) for each in updates if each.model == model.name]
            for model in results.own_models
        }
    )
    columns = (
        Column("Sample", "left"),
        *(Column(step, spanner="p against the fullest update") for step in list(_STEPS.values())[:-1]),
        Column("Chosen", "left"),
        *map(Column, ("Intercept", "Slope")),
    )
    words = words_for(results)
    note = (
        f"{words.link.format(f'new {words.prediction}')} = intercept + slope × {words.link.format(words.prediction)}. "
        "The fullest update refits every coefficient; where that is not possible, it is a new intercept and slope."
    )
    return Table("updates", "The update that the closed test chose.", columns, rows, (note,))


def _equation(results: Results, update: Update) -> Iterator[Block]:
    if update.updated_model is None:
        return
    words, [model] = words_for(results), results.rows(ModelSummary, name=update.updated_model)
    [original] = results.rows(ModelSummary, name=update.model)
    yield Paragraph(f"Updated for {update.sample}, {subject(results, original)} becomes:")
    if update.intercept is None or update.slope is None:
        yield equations.equation(results, model)
        yield from equations.definitions(model) if model.definitions != original.definitions else ()
    else:
        slope = "+" if update.slope == 1 else f"{equations.signed(update.slope)} ×"
        new, old = words.link.format(f"new {words.prediction}"), words.link.format(words.prediction)
        yield Equation((f"{new} = {equations.significant(update.intercept)} {slope} {old}",))
