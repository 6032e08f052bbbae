"""The counts behind each site's and subgroup's accuracy, from which a reviewer can work out any measure."""

from collections.abc import Iterator

from reportgen.prose.speaker import Prose
from reportgen.report.document import Cell, Column, RowGroup, Section, Table
from reportgen.report.evidence import uncorrected
from reportgen.report.narrative.decisions import called
from reportgen.report.sections.cells import TableRow, count_cell, number_columns, text_column
from reportgen.report.sections.classification.accuracy_tables import points_of, tests_of
from reportgen.report.sections.classification.two_by_two import Counts, ModelAtCutoff, counts_at
from reportgen.report.sentences import table_notes
from reportgen.results.performance import FEWEST_SUBJECTS, Group

_MOST_TABLES = 12


def counts_section(prose: Prose) -> Iterator[Section]:
    points = [point for test in tests_of(prose.results) for point in points_of(test)]
    tables = [table for place, point in enumerate(points[:_MOST_TABLES], 1) for table in _table(prose, point, place)]
    if tables:
        yield Section("counts", prose.plain("counts.heading"), tuple(tables))


def _table(prose: Prose, point: ModelAtCutoff, place: int) -> Iterator[Table]:
    results = prose.results
    groups = results.rows(Group, sample=uncorrected(point.sample))
    if not any(counts_at(results, point, group.group) for group in groups):
        return
    has_repeats = any(group.subjects for group in groups)
    rows: list[TableRow] = []
    for column in dict.fromkeys(group.column for group in groups):
        rows.append(RowGroup(prose.column(column)))
        for group in (each for each in groups if each.column == column):
            sizes = [group.subjects or group.rows, group.rows] if has_repeats else [group.rows]
            counts = counts_at(results, point, group.group) or ()
            cells: list[Cell] = [count_cell(each) for each in (*sizes, *counts)]
            rows.append((group.level, *cells))
    columns = [text_column(prose, "counts.group"), *number_columns(prose, "counts.subjects")]
    if has_repeats:
        columns += number_columns(prose, "counts.rows")
    columns += [Column(prose.label(name)) for name in Counts._fields]
    caption = prose.say(
        "counts.caption",
        model=point.model,
        where=prose.place(uncorrected(point.sample)),
        positive=called(prose, point.model, point.at),
    )
    notes = [prose.say("two_by_two.rows_note")] if has_repeats else []
    if any(group.withheld for group in groups):
        notes.append(prose.say("counts.withheld", fewest=FEWEST_SUBJECTS))
    yield Table(f"group-counts-{place}", caption, tuple(columns), tuple(rows), table_notes(*notes))
