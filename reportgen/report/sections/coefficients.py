"""A regression's coefficients, as a table and a forest plot."""

from collections.abc import Iterator

from reportgen.prose.formatting import column_label, number, term_label
from reportgen.report.document import Block, Cell, Column, Number, Table
from reportgen.report.figures import forest
from reportgen.report.figures.view import View
from reportgen.report.sections import equations, plates
from reportgen.report.sections.cells import COMPLETE_CASE, p_cell, was_imputed
from reportgen.report.sections.prose import of_first, subject
from reportgen.results.models import Coefficient, ModelSummary
from reportgen.results.tables import Results
from reportgen.study.validation_methods import APPARENT

_FEWEST_IN_FOREST, _MOST_IN_FOREST = 3, 25


def coefficient_table(results: Results, model: ModelSummary, key: str) -> Table:
    ratio, found = results.outcome.ratio, {row.term: row for row in results.rows(Coefficient, model=model.name)}
    inferred, beside = any(row.se is not None for row in found.values()), _derived(results, model)
    rows = tuple(
        (
            term_label(results, term),
            *_coefficient_cells(results, found.get(term), inferred),
            *(_effect_cell(results, other.get(term)) for other in beside.values()),
        )
        for term in dict.fromkeys(term for each in (found, *beside.values()) for term in each)
    )
    headings = {"Coefficient": True, "SE": inferred, ratio or "": bool(ratio), "p": inferred}
    columns = (
        Column("Term", "left"),
        *(Column(heading) for heading, shown in headings.items() if shown),
        *(Column(ratio or "Coefficient", spanner=each) for each in beside),
    )
    caption = f"Coefficients of {subject(results, model)}{', with 95% confidence intervals' * inferred}."
    notes = " ".join(_coefficient_notes(results, model, list(found.values())))
    return Table(key, caption, columns, rows, (notes,) if notes else ())


def _derived(results: Results, model: ModelSummary) -> dict[str, dict[str, Coefficient]]:
    """The coefficients to set beside the model's own, by heading and term."""
    names = {f"Competing event {code}": name for code, name in equations.causes(results, model).items()}
    if was_imputed(results):
        names["Complete rows only"] = model.name + COMPLETE_CASE
    found = {heading: results.rows(Coefficient, model=name) for heading, name in names.items()}
    return {heading: {row.term: row for row in rows} for heading, rows in found.items() if rows}


def _effect_cell(results: Results, row: Coefficient | None) -> Cell:
    if row is None or (results.outcome.ratio and not forest.stands_alone(row)):
        return ""
    return Number(*forest.effect(results, row))


def _coefficient_cells(results: Results, row: Coefficient | None, inferred: bool) -> list[Cell]:
    ratio = results.outcome.ratio
    if row is None:
        return [""] * (1 + bool(ratio) + 2 * inferred)
    digits, effect = forest.coefficient_digits(row), _effect_cell(results, row)
    error, chance = ([Number(number(row.se, digits))], [p_cell(row.p_value)]) if inferred else ([], [])
    return [Number(number(row.estimate, digits)), *error, effect, *chance] if ratio else [effect, *error, *chance]


def _coefficient_notes(results: Results, model: ModelSummary, rows: list[Coefficient]) -> Iterator[str]:
    if model.references:
        levels = "; ".join(f"{column_label(results, column)}, {level}" for column, level in model.references.items())
        yield f"Reference levels: {levels}."
    if any(forest.stands_alone(row) and not row.term.endswith("]") for row in rows):
        yield "The effect of a number is per unit of its term."
    if any(row.term != "Intercept" and not forest.stands_alone(row) for row in rows):
        yield "The pieces of a spline or polynomial have no meaning one by one."
    if all(row.se is None for row in rows):
        cause = "chose the terms" if model.select else "chose the penalty, which also biases the estimates towards 0"
        yield (
            f"No standard errors, intervals or p-values are given: the data {cause}, so the usual ones would be "
            "invalid."
        )


def forest_blocks(results: Results, model: ModelSummary, coefficients: list[Coefficient]) -> Iterator[Block]:
    """Coefficients of a linear model are in different units, so one axis would mislead."""
    drawn = [row for row in coefficients if forest.stands_alone(row) and row.lower is not None]
    if (ratio := results.outcome.ratio) and _FEWEST_IN_FOREST <= len(drawn) <= _MOST_IN_FOREST:
        curved = len(drawn) < sum(row.term != "Intercept" for row in coefficients)
        title = f"{ratio}s{of_first(results)}, with 95% confidence intervals"
        view = View(results, [model.name], [APPARENT])
        yield plates.plate(
            "coefficients", forest.coefficients, view, title, "Splines and polynomials are left out." * curved
        )
