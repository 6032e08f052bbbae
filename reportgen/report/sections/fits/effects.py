"""What each predictor does in a regression: a table of effects and term tests, a forest plot and effect plots."""

from collections.abc import Iterator, Sequence

from reportgen.prose.formatting import number, percent
from reportgen.prose.speaker import Prose
from reportgen.prose.text import Emphasis, Text
from reportgen.report import effects
from reportgen.report.document import Block, Cell, Column, Number, Table
from reportgen.report.figures import effect_plots, forest
from reportgen.report.figures.view import View
from reportgen.report.incomplete import was_imputed
from reportgen.report.sections import plates
from reportgen.report.sections.cells import number_columns, p_cell, text_column
from reportgen.report.sentences import table_notes
from reportgen.results.effects import Effect, EffectPoint, TermTest
from reportgen.results.models import ModelSummary
from reportgen.study.validation_methods import APPARENT

_FEWEST_IN_FOREST = 3
_MOST_IN_FOREST = 25


def effects_table(prose: Prose, model: ModelSummary, key: str) -> Table:
    results = prose.results
    own = effects.printed_effects(results, model.name)
    tests = results.rows(TermTest, model=model.name)
    causes = {"": model.name, **model.competing_models}
    heading = prose.plain("effects.size")
    columns = [text_column(prose, "effects.column.predictor"), text_column(prose, "effects.column.comparison")]
    for event in causes:
        columns.append(Column(heading, spanner=prose.plain("coefficients.competing", event=event) if event else ""))
    if tests:
        spanner = prose.plain("effects.column.test")
        columns.append(Column(prose.plain(f"names.statistic.{tests[0].distribution}"), spanner=spanner))
        columns += number_columns(prose, "tables.column.df", "tables.column.p", "effects.column.share", spanner=spanner)
    rows = [(*row, *[""] * (len(columns) - len(row))) for row in _rows(prose, model, own, tests)]
    caption = prose.say("effects.caption", model=model.name, has_tests=bool(tests))
    return Table(key, caption, tuple(columns), tuple(rows), table_notes(*_notes(prose, model, own, tests)))


def _rows(
    prose: Prose, model: ModelSummary, own: Sequence[Effect], tests: Sequence[TermTest]
) -> Iterator[tuple[Cell, ...]]:
    """A predictor's test shares its line only with an effect that is its only one. Empty last cells are left off."""
    competing = [effects.by_column(prose.results.rows(Effect, model=name)) for name in model.competing_models.values()]
    no_effects = [""] * (1 + len(competing))
    comparisons = iter(effects.comparisons(prose, model.name, own))
    for column, rows in effects.by_column(own).items():
        lines = [
            (next(comparisons), effects.effect(prose, row), *(_like(prose, row, each) for each in competing))
            for row in rows
        ]
        parts = {test.part: _test_cells(test) for test in tests if test.column == column}
        whole = parts.pop("all", ())
        first = ("", *no_effects) if whole and len(lines) > 1 else lines.pop(0)
        yield prose.column(column), *first, *whole
        yield from (("", *line) for line in lines)
        for part, cells in parts.items():
            yield "", Emphasis(prose.plain(f"effects.part.{part}")), *no_effects, *cells


def _like(prose: Prose, row: Effect, others: dict[str, list[Effect]]) -> Cell:
    """The same comparison in the model of a competing event, which selection may have left with other terms."""
    for other in others.get(row.column, ()):
        if other.high == row.high and other.held.items() <= row.held.items():
            return effects.effect(prose, other)
    return ""


def _test_cells(test: TermTest) -> tuple[Cell, ...]:
    statistic = Number(number(test.statistic, 2))
    return statistic, Number(number(test.df, 0)), p_cell(test.p_value), Number(percent(test.share))


def _notes(prose: Prose, model: ModelSummary, rows: Sequence[Effect], tests: Sequence[TermTest]) -> Iterator[Text]:
    results = prose.results
    known = effects.distributions(results, model.name)
    numbers = [known[column] for column in effects.by_column(rows) if not known[column].levels]
    unstepped = [each for each in numbers if each.column not in results.study.data.per]
    lumpy = [each.column for each in unstepped if each.lower_quartile == each.upper_quartile]
    if len(lumpy) < len(unstepped):
        yield prose.say("effects.quartiles")
    if wide := [prose.column(each) for each in lumpy if known[each].first_centile != known[each].last_centile]:
        yield prose.say("effects.centiles", columns=prose.words(wide))
    if len(unstepped) < len(numbers):
        yield prose.say("effects.step")
    if any(row.estimate == 0 and row.se == 0 for row in rows):
        yield prose.say("effects.no_difference")
    if len(rows) < len(results.rows(Effect, model=model.name)):
        yield prose.say("effects.shortened")
    if tests:
        yield prose.say("effects.tests", has_competing=bool(model.competing_models))
        if model.imputations:
            yield prose.say("imputation.intervals")
        elif prose.has(key := f"effects.method.{model.method}"):
            yield prose.say(key)
    elif model.select:
        yield prose.say("effects.after_selection")
    elif model.tuned:
        yield prose.say("effects.after_penalty")
    elif was_imputed(results):
        yield prose.say("effects.after_imputation")


def effect_figures(prose: Prose, model: ModelSummary) -> Iterator[Block]:
    view = View(prose, [model.name], [APPARENT])
    rows = effects.printed_effects(prose.results, model.name)
    if _FEWEST_IN_FOREST <= sum(row.se is not None for row in rows) <= _MOST_IN_FOREST:
        yield plates.plate("coefficients", forest.coefficients, view, prose.say("captions.forest.title"))
    if points := prose.results.rows(EffectPoint, model=model.name):
        detail = prose.say(
            "captions.effects.detail",
            has_numbers=any(not each.levels for each in effects.distributions(prose.results, model.name).values()),
            has_intervals=any(point.lower is not None for point in points),
            drawn=effect_plots.panel_count(view),
            predictors=len(effects.by_column(rows)),
        )
        yield plates.plate("effects", effect_plots.effects, view, prose.say("captions.effects.title"), detail)
