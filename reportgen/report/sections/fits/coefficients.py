"""A regression's coefficients, as they stand in its equation."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from reportgen.prose.formatting import number
from reportgen.prose.speaker import Prose
from reportgen.prose.text import Text
from reportgen.report import effects
from reportgen.report.document import Cell, Column, Number, Table
from reportgen.report.incomplete import complete_case_twins
from reportgen.report.sections.cells import p_cell, text_column
from reportgen.report.sections.fits.equations import competing_models
from reportgen.report.sentences import table_notes
from reportgen.results.models import Coefficient, ModelSummary


@dataclass(frozen=True)
class _CoefficientColumn:
    column: Column
    rows: dict[str, Coefficient]  # by term
    show: Callable[[Coefficient], Cell]

    def cell(self, term: str) -> Cell:
        return self.show(self.rows[term]) if term in self.rows else ""


def coefficient_table(prose: Prose, model: ModelSummary, key: str) -> Table:
    own = prose.results.rows(Coefficient, model=model.name)
    alone = {each.term for each in effects.model_columns(prose.results, model) if each.stands_alone}
    shown = [*_own_columns(prose, own, alone), *_derived_columns(prose, model, alone)]
    terms = dict.fromkeys(term for each in shown for term in each.rows)
    rows = tuple((prose.term(term), *(each.cell(term) for each in shown)) for term in terms)
    columns = (text_column(prose, "tables.column.term"), *(each.column for each in shown))
    has_intervals = any(isinstance(cell, Number) and cell.interval for row in rows for cell in row)
    caption = prose.say("coefficients.caption", model=model.name, has_intervals=has_intervals)
    return Table(key, caption, columns, rows, table_notes(*_notes(prose, model, own)))


def _has_errors(rows: Sequence[Coefficient]) -> bool:
    return any(row.se is not None for row in rows)


def _own_columns(prose: Prose, rows: Sequence[Coefficient], alone: Collection[str]) -> list[_CoefficientColumn]:
    """The interval stands beside the ratio, or beside the coefficient where there is none."""
    has_ratio = bool(prose.results.outcome.ratio)
    effect = partial(_effect_cell, prose, alone)
    cells: dict[str, Callable[[Coefficient], Cell]] = {}
    cells["coefficients.coefficient"] = _estimate_cell if has_ratio else effect
    if _has_errors(rows):
        cells["coefficients.se"] = _error_cell
    if has_ratio and alone:
        cells["coefficients.ratio"] = effect
    if _has_errors(rows):
        cells["tables.column.p"] = lambda row: p_cell(row.p_value)
    by_term = {row.term: row for row in rows}
    return [_CoefficientColumn(Column(prose.plain(key)), by_term, cell) for key, cell in cells.items()]


def _derived_columns(prose: Prose, model: ModelSummary, alone: Collection[str]) -> Iterator[_CoefficientColumn]:
    """The effects on competing events, and those in the complete rows."""
    results = prose.results
    competing = competing_models(results, model)
    names = {prose.plain("coefficients.competing", event=event): name for event, name in competing.items()}
    for twin in complete_case_twins(results, model):
        names[prose.plain("coefficients.complete_rows")] = twin.name
    has_ratios = results.outcome.ratio and all(each.stands_alone for each in effects.model_columns(results, model))
    heading = prose.plain("coefficients.ratio" if has_ratios else "coefficients.coefficient")
    cell = partial(_effect_cell, prose, alone) if has_ratios else partial(_interval_cell, prose)
    for spanner, name in names.items():
        unlike = [] if name in competing.values() else _recoded(model, results.model(name))
        rows = [row for row in results.rows(Coefficient, model=name) if not _holds_any(row.term, unlike)]
        if rows:
            yield _CoefficientColumn(Column(heading, spanner=spanner), {row.term: row for row in rows}, cell)


def _recoded(model: ModelSummary, twin: ModelSummary) -> list[str]:
    """The variables to which the complete rows gave other knots, another scale or another reference level."""
    own, other = _codings(model), _codings(twin)
    return [name for name in own if name in other and own[name] != other[name]]


def _codings(model: ModelSummary) -> dict[str, dict[str, object]]:
    """By variable, what the meaning of its coefficients rests on."""
    variables = (model.predictor or {}).get("design", {}).get("variables", {})
    return {name: learnt | {"levels": learnt.get("levels", [])[:1]} for name, learnt in variables.items()}


def _holds_any(term: str, variables: Collection[str]) -> bool:
    """In a term, a variable's name either ends in a bracket or is followed by a level."""
    return any(re.search(rf"(?:^|:){re.escape(name)}(?:\[|(?<=\)))", term) for name in variables)


def _estimate_cell(row: Coefficient) -> Cell:
    return Number(number(row.estimate, effects.coefficient_digits(row)))


def _interval_cell(prose: Prose, row: Coefficient) -> Cell:
    digits = effects.coefficient_digits(row)
    return Number(number(row.estimate, digits), prose.limits(row.lower, row.upper, digits))


def _error_cell(row: Coefficient) -> Cell:
    return Number(number(row.se, effects.coefficient_digits(row)))


def _effect_cell(prose: Prose, alone: Collection[str], row: Coefficient) -> Cell:
    """A ratio is given only for the terms that stand `alone`."""
    if prose.results.outcome.ratio and row.term not in alone:
        return ""
    return effects.effect(prose, row)


def _notes(prose: Prose, model: ModelSummary, rows: Sequence[Coefficient]) -> Iterator[Text]:
    columns = effects.model_columns(prose.results, model)
    if references := {column: level for column, level in model.references.items() if column not in model.strata}:
        yield prose.say("coefficients.references", levels=references)
    if any(each.stands_alone and not (each.has_level or each.has_condition) for each in columns):
        yield prose.say("coefficients.per_unit")
    if not all(each.stands_alone for each in columns):
        yield prose.say("coefficients.pieces")
    for twin in complete_case_twins(prose.results, model):
        if recoded := _recoded(model, twin):
            variables = prose.words(map(prose.term_noun, recoded))
            are_splines = all("knots" in _codings(model)[name] for name in recoded)
            yield prose.say("coefficients.recoded", variables=variables, are_splines=are_splines)
    if _has_errors(rows) and model.imputations:
        yield prose.say("imputation.intervals")
    elif _has_errors(rows) and prose.has(key := f"coefficients.method.{model.method}"):
        yield prose.say(key)
