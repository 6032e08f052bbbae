"""The baselines of a Cox model with strata, and the Methods of strata and competing events."""

from collections.abc import Iterator

from reportgen.prose.formatting import ABSENT, significant
from reportgen.prose.speaker import Prose
from reportgen.prose.text import Text
from reportgen.report.document import Cell, Column, Number, Table
from reportgen.report.sections.cells import count_cell, number_columns, text_column
from reportgen.report.sentences import table_notes
from reportgen.results.models import ModelSummary, Stratum

# Beyond these, a baseline survival would need too many digits.
LOWEST_SURVIVAL = 0.01
HIGHEST_SURVIVAL = 0.999


def _by_horizon(prose: Prose, model: ModelSummary) -> list[list[Stratum]]:
    return [prose.results.at(each).rows(Stratum, model=model.name) for each in prose.results.outcome.horizons]


def baseline_form(prose: Prose, model: ModelSummary) -> str | None:
    """'survival' where all print in a few digits, else 'log_hazard'. Competing events have no one baseline."""
    if not model.strata or model.competing_models:
        return None
    survivals = [row.baseline_survival or 0 for rows in _by_horizon(prose, model) for row in rows if row.events]
    return "survival" if all(LOWEST_SURVIVAL < each < HIGHEST_SURVIVAL for each in survivals) else "log_hazard"


def strata_table(prose: Prose, model: ModelSummary, key: str, figures: int) -> Table:
    form = baseline_form(prose, model)
    columns = [
        text_column(prose, "horizons.baselines.stratum"),
        *number_columns(prose, "tables.column.rows", "horizons.baselines.events"),
    ]
    if form:
        spanner = prose.plain(f"horizons.baselines.{form}_column")
        columns += [Column(prose.times(each), spanner=spanner) for each in prose.results.outcome.horizons]
    rows: list[tuple[Cell, ...]] = []
    for own in zip(*_by_horizon(prose, model), strict=True):
        leading = own[-1]
        name = "; ".join(
            prose.plain("nomogram.given", column=column, level=level) for column, level in leading.levels.items()
        )
        baselines = [_baseline_cell(each, form, figures) for each in own] if form else []
        rows.append((name, count_cell(leading.rows), count_cell(leading.events), *baselines))
    has_dash = any(Number(ABSENT) in row for row in rows)
    notes = table_notes(prose.say("horizons.baselines.no_hazard") if has_dash else "")
    return Table(key, prose.say("horizons.baselines.caption", model=model.name), tuple(columns), tuple(rows), notes)


def _baseline_cell(row: Stratum, form: str, figures: int) -> Number:
    if form == "survival":
        return Number(significant(row.baseline_survival or 0, figures + 1))
    return Number(ABSENT if row.log_baseline_hazard is None else significant(row.log_baseline_hazard, figures))


def baseline_methods(prose: Prose) -> Iterator[Text]:
    for model, settings in zip(prose.results.own_models, prose.results.study.model, strict=True):
        if model.strata:
            yield prose.say("horizons.methods.strata", model=model)
        if settings.pool_competing and len(prose.results.outcome.competing) > 1:
            yield prose.say("horizons.methods.pooled", model=model)
        if model.competing_source:
            yield prose.say("horizons.methods.own_formula", model=model)
