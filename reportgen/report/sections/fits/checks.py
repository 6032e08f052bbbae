"""Checks of the regressions' assumptions: linearity, hazards, variance and influence."""

from collections.abc import Iterator

from reportgen.prose.speaker import Prose
from reportgen.report.document import Block, Column, Table
from reportgen.report.narrative.model import CHECKS, assumption_results
from reportgen.report.sections import plates
from reportgen.report.sections.cells import TableRow, grouped, model_heading, test_cells, test_columns, text_column
from reportgen.report.sections.fits.equations import competing_models
from reportgen.report.sentences import keys_of, paragraphs, table_notes
from reportgen.results.performance import HypothesisTest
from reportgen.results.tables import Results
from reportgen.study.validation_methods import APPARENT


def checks_made(results: Results) -> list[str]:
    return [check for check in CHECKS if results.rows(HypothesisTest, name=check)]


def check_blocks(prose: Prose) -> Iterator[Block]:
    shown: list[Block] = list(_table(prose))
    if not prose.results.models[0].fixed:
        shown += map(plates.residual_plate, plates.views(prose, "residuals", [APPARENT]))
    yield from paragraphs(assumption_results(prose, keys_of(shown)))
    yield from shown


def _table(prose: Prose) -> Iterator[Table]:
    groups = {}
    for model in prose.results.own_models:
        groups[model_heading(prose, model.name)] = list(_rows(prose, model.name))
        for event, name in competing_models(prose.results, model).items():
            groups[prose.plain("checks.competing", model=model.name, event=event)] = list(_rows(prose, name))
    if rows := grouped(groups):
        columns = (
            text_column(prose, "checks.assumption"),
            text_column(prose, "tables.column.term"),
            Column(prose.plain("checks.test"), "centre"),
            *test_columns(prose),
        )
        explained = [prose.say(f"checks.note.{check}") for check in checks_made(prose.results)]
        notes = table_notes(*explained, prose.say("checks.caution"))
        yield Table("checks", prose.say("checks.caption"), columns, rows, notes)


def _rows(prose: Prose, model: str) -> Iterator[TableRow]:
    for check in CHECKS:
        for test in prose.results.rows(HypothesisTest, model=model, name=check):
            term = prose.term(test.group, is_whole=True) if test.group else prose.plain("checks.whole_model")
            yield prose.plain(f"checks.name.{check}"), term, prose.statistic_name(test), *test_cells(test)
