"""The external samples, pooled by random effects."""

from collections.abc import Iterable, Iterator

from reportgen.prose.formatting import digits_for, number, percent
from reportgen.prose.speaker import Prose
from reportgen.report.document import Cell, Number, Table
from reportgen.report.narrative.external import FEWEST_TO_PREDICT
from reportgen.report.narrative.performance import as_estimate
from reportgen.report.sections.cells import (
    TableRow,
    count_cell,
    grouped,
    measure_cell,
    number_columns,
    p_cell,
    tabulated_models,
    text_column,
)
from reportgen.report.sentences import table_notes
from reportgen.results.analyses import PooledEstimate
from reportgen.results.performance import Estimate, Heterogeneity
from reportgen.results.tables import Results


def pooled_rows(results: Results, model: str, measures: Iterable[str]) -> list[PooledEstimate]:
    return [row for name in measures for row in results.rows(PooledEstimate, model=model, name=name)]


def pooled_cells(prose: Prose, row: PooledEstimate) -> tuple[Cell, Cell]:
    """The pooled value with its interval, and the prediction interval."""
    pooled = as_estimate(row)
    return measure_cell(prose, pooled), prediction_interval(prose, pooled, row)


def prediction_interval(prose: Prose, pooled: Estimate, spread: PooledEstimate | Heterogeneity) -> str:
    """To the decimals of the pooled value."""
    digits = digits_for(pooled, prose.results.definition(pooled.name).digits)
    return prose.limits(spread.prediction_lower, spread.prediction_upper, digits)


def pooled_tables(prose: Prose) -> Iterator[Table]:
    results = prose.results
    predicts = len(results.external_samples) >= FEWEST_TO_PREDICT
    groups = {}
    for each in tabulated_models(prose):
        if found := pooled_rows(results, each.model.name, [key.name for key in each.measures]):
            groups[each.heading] = [_row(prose, row, predicts) for row in found]
    if not groups:
        return
    columns = [text_column(prose, "tables.column.measure")]
    columns += number_columns(prose, "external.pooled.samples", "tables.pooling.pooled")
    if predicts:
        columns += number_columns(prose, "tables.pooling.prediction_interval")
    columns += number_columns(prose, "tables.pooling.tau", "tables.pooling.i_squared", "tables.column.p")
    notes = table_notes(
        prose.say("tables.intervals"),
        prose.say("external.pooled.prediction" if predicts else "external.pooled.too_few", fewest=FEWEST_TO_PREDICT),
        prose.say("external.pooled.note"),
    )
    yield Table("pooled-performance", prose.say("external.pooled.caption"), tuple(columns), grouped(groups), notes)


def _row(prose: Prose, row: PooledEstimate, predicts: bool) -> TableRow:
    pooled, predicted = pooled_cells(prose, row)
    cells = [count_cell(row.samples), pooled]
    if predicts:
        cells.append(predicted)
    spread = Number(number(row.tau, 3)), Number(percent(row.i_squared)), p_cell(row.heterogeneity_p)
    return prose.label(row.name), *cells, *spread
