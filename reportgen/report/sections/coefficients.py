"""A regression's coefficients, as a table and a forest plot."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from reportgen.prose.formatting import number
from reportgen.prose.speaker import Prose
from reportgen.prose.text import Text
from reportgen.report import effects
from reportgen.report.document import Block, Cell, Column, Number, Table
from reportgen.report.figures import forest
from reportgen.report.figures.view import View
from reportgen.report.sections import plates
from reportgen.report.sections.cells import complete_case_twins, p_cell, text_column, was_imputed
from reportgen.report.sections.equations import competing_models
from reportgen.report.sections.sentences import table_notes
from reportgen.results.models import Coefficient, ModelSummary
from reportgen.study.validation_methods import APPARENT

_FEWEST_IN_FOREST = 3
_MOST_IN_FOREST = 25


@dataclass(frozen=True)
class _CoefficientColumn:
    column: Column
    rows: dict[str, Coefficient]  # by term
    show: Callable[[Coefficient], Cell]

    def cell(self, term: str) -> Cell:
        return self.show(self.rows[term]) if term in self.rows else ""


def coefficient_table(prose: Prose, model: ModelSummary, key: str) -> Table:
    own = prose.results.rows(Coefficient, model=model.name)
    shown = [*_own_columns(prose, own), *_derived_columns(prose, model)]
    terms = dict.fromkeys(term for each in shown for term in each.rows)
    rows = tuple((prose.term(term), *(each.cell(term) for each in shown)) for term in terms)
    columns = (text_column(prose, "tables.column.term"), *(each.column for each in shown))
    caption = prose.say("coefficients.caption", model=model.name, has_intervals=_has_errors(own))
    return Table(key, caption, columns, rows, table_notes(*_notes(prose, model, own)))


def _has_errors(rows: Sequence[Coefficient]) -> bool:
    return any(row.se is not None for row in rows)


def _own_columns(prose: Prose, rows: Sequence[Coefficient]) -> list[_CoefficientColumn]:
    """The interval stands beside the ratio, or beside the coefficient where there is none."""
    has_ratio = bool(prose.results.outcome.ratio)
    effect = partial(_effect_cell, prose)
    cells: dict[str, Callable[[Coefficient], Cell]] = {}
    cells["coefficients.coefficient"] = _estimate_cell if has_ratio else effect
    if _has_errors(rows):
        cells["coefficients.se"] = _error_cell
    if has_ratio:
        cells["coefficients.ratio"] = effect
    if _has_errors(rows):
        cells["tables.column.p"] = lambda row: p_cell(row.p_value)
    by_term = {row.term: row for row in rows}
    return [_CoefficientColumn(Column(prose.plain(key)), by_term, cell) for key, cell in cells.items()]


def _derived_columns(prose: Prose, model: ModelSummary) -> Iterator[_CoefficientColumn]:
    """The effects on competing events, and those in the complete rows."""
    results = prose.results
    competing = competing_models(results, model)
    names = {prose.plain("coefficients.competing", event=event): name for event, name in competing.items()}
    for twin in complete_case_twins(results, model):
        names[prose.plain("coefficients.complete_rows")] = twin.name
    heading = prose.plain("coefficients.ratio" if results.outcome.ratio else "coefficients.coefficient")
    for spanner, name in names.items():
        if by_term := {row.term: row for row in results.rows(Coefficient, model=name)}:
            yield _CoefficientColumn(Column(heading, spanner=spanner), by_term, partial(_effect_cell, prose))


def _estimate_cell(row: Coefficient) -> Cell:
    return Number(number(row.estimate, effects.coefficient_digits(row)))


def _error_cell(row: Coefficient) -> Cell:
    return Number(number(row.se, effects.coefficient_digits(row)))


def _effect_cell(prose: Prose, row: Coefficient) -> Cell:
    if prose.results.outcome.ratio and not effects.stands_alone(row):
        return ""
    return effects.effect(prose, row)


def _notes(prose: Prose, model: ModelSummary, rows: Sequence[Coefficient]) -> Iterator[Text]:
    if model.references:
        yield prose.say("coefficients.references", levels=model.references)
    if any(effects.stands_alone(row) and not effects.is_level(row) for row in rows):
        yield prose.say("coefficients.per_unit")
    if any(map(effects.is_piece, rows)):
        yield prose.say("coefficients.pieces")
    if _has_errors(rows):
        if prose.has(key := f"coefficients.method.{model.method}"):
            yield prose.say(key)
    elif model.select:
        yield prose.say("coefficients.after_selection")
    elif model.tuned:
        yield prose.say("coefficients.after_penalty")
    elif was_imputed(prose.results):
        yield prose.say("coefficients.after_imputation")


def forest_blocks(prose: Prose, model: ModelSummary) -> Iterator[Block]:
    """Only of ratios: plain coefficients are in different units, so one axis would mislead."""
    rows = prose.results.rows(Coefficient, model=model.name)
    drawn = [row for row in rows if effects.stands_alone(row) and row.lower is not None]
    if prose.results.outcome.ratio and _FEWEST_IN_FOREST <= len(drawn) <= _MOST_IN_FOREST:
        title = prose.say("captions.coefficients.title", ratio=prose.plain("coefficients.ratio"))
        detail = prose.say("captions.coefficients.pieces") if any(map(effects.is_piece, rows)) else ""
        yield plates.plate("coefficients", forest.coefficients, View(prose, [model.name], [APPARENT]), title, detail)
