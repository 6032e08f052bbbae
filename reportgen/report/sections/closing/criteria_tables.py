"""The full tables of the acceptance criteria and their verdicts."""

from collections.abc import Iterator, Sequence

from reportgen.prose.speaker import Prose
from reportgen.prose.text import capital, unstyled
from reportgen.report.document import Cell, Column, Table
from reportgen.report.sections.cells import (
    TableRow,
    number_columns,
    text_column,
)
from reportgen.report.sections.closing.criteria import (
    found_cell,
    judged_on,
    level_kinds,
    level_name,
    light,
    requirement,
    short_name,
)
from reportgen.report.sentences import table_notes
from reportgen.results.rulings import Ruled, ruled_criteria
from reportgen.study.criteria import EVERY


def criteria_tables(prose: Prose) -> Iterator[Table]:
    """Every criterion, and then each level of those that have several."""
    every = ruled_criteria(prose.results)
    if not every:
        return
    columns = (
        text_column(prose, "conclusions.criteria.criterion"),
        text_column(prose, "conclusions.criteria.evidence"),
        *number_columns(prose, "conclusions.criteria.found"),
        text_column(prose, "conclusions.criteria.judged_on"),
        text_column(prose, "conclusions.criteria.verdict"),
    )
    notes = [prose.say("conclusions.criteria.note")]
    if any(each.criterion.amber for each in every):
        notes.append(prose.say("criteria.amber_note"))
    if any(each.is_by_level for each in every):
        notes.append(prose.say("criteria.worst_note"))
    if any(each.estimate is None for each in prose.results.criteria):
        notes.append(prose.say("criteria.absent_note"))
    rows = tuple(_criterion_row(prose, each) for each in every)
    yield Table("verdicts", prose.say("conclusions.criteria.caption"), columns, rows, table_notes(*notes))
    alike: dict[object, list[Ruled]] = {}
    for each in every:
        if each.is_by_level:
            criterion = each.criterion
            alike.setdefault((criterion.sample, criterion.each_level_of, criterion.column == EVERY), []).append(each)
    yield from (_by_level(prose, own, f"verdicts-{place}") for place, own in enumerate(alike.values(), 1))


def _criterion_row(prose: Prose, ruled: Ruled) -> TableRow:
    return (
        f"{ruled.number}. {requirement(prose, ruled)}",
        judged_on(prose, ruled),
        found_cell(prose, ruled.worst),
        prose.plain(f"conclusions.criteria.on.{ruled.worst.on}"),
        light(prose, ruled.ruling),
    )


def _by_level(prose: Prose, alike: Sequence[Ruled], key: str) -> Table:
    """Criteria that cover the same levels stand side by side."""
    criterion = alike[0].criterion
    cells: dict[str, dict[int, tuple[Cell, Cell]]] = {}
    for ruled in alike:
        for verdict in ruled.verdicts:
            own = cells.setdefault(level_name(prose, ruled, verdict), {})
            own[ruled.number] = found_cell(prose, verdict, with_interval=False), light(prose, verdict.verdict)
    rows = tuple(
        (level, *(cell for each in alike for cell in own.get(each.number, ("", "")))) for level, own in cells.items()
    )
    kinds = level_kinds(prose, alike[0])
    columns = [Column(unstyled(capital(", ".join(kinds))), "left")]
    for ruled in alike:
        spanner = f"{ruled.number}. {short_name(prose, ruled)}"
        columns.append(Column(prose.plain("conclusions.criteria.found"), spanner=spanner))
        columns.append(Column(prose.plain("conclusions.criteria.verdict"), "left", spanner))
    caption = prose.say("criteria.levels_caption", kinds=kinds, where=prose.place(criterion.sample))
    return Table(key, caption, tuple(columns), rows)
