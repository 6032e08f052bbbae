"""How the samples differ from the first."""

from collections.abc import Iterator

from reportgen.prose.formatting import number
from reportgen.prose.speaker import Prose
from reportgen.prose.text import Text
from reportgen.report.document import Cell, Column, Number, Table
from reportgen.report.sections.cells import (
    number_columns,
    text_column,
)
from reportgen.results.samples import Shift
from reportgen.results.tables import Results


def shift_cells(results: Results, **wanted: str) -> list[Cell]:
    """Two for each sample after the first."""
    found = {row.sample: row for row in results.rows(Shift, group=None, **wanted)}
    cells: list[Cell] = []
    for sample in results.samples[1:]:
        if row := found.get(sample.sample):
            cells += [Number(number(row.standardised_difference, 2)), Number(number(row.psi, 2))]
        else:
            cells += ["", ""]
    return cells


def shift_columns(prose: Prose, spanner: str = "") -> list[Column]:
    return number_columns(prose, "data.shifts.smd", "data.shifts.psi", spanner=spanner)


def shift_note(prose: Prose) -> Text:
    return prose.say("data.shifts.note", first_sample=prose.data_name(prose.results.samples[0].sample))


def prediction_shifts(prose: Prose) -> Iterator[tuple[str, list[Cell]]]:
    for model in dict.fromkeys(each.model for each in prose.results.rows(Shift, group=None) if each.model):
        yield prose.plain("data.shifts.predictions", model=model), shift_cells(prose.results, model=model)


def shift_tables(prose: Prose) -> Iterator[Table]:
    """For three samples or more, which leave Table 1 no room."""
    results = prose.results
    if len(results.samples) < 3 or not results.shifts:
        return
    shifted = dict.fromkeys(row.column for row in results.shifts if row.column)
    rows = [(prose.column(column), *shift_cells(results, column=column)) for column in shifted]
    rows += [(label, *cells) for label, cells in prediction_shifts(prose)]
    columns = [text_column(prose, "characteristics.column")]
    for sample in results.samples[1:]:
        columns += shift_columns(prose, spanner=sample.sample)
    yield Table("shifts", prose.say("data.shifts.caption"), tuple(columns), tuple(rows), (shift_note(prose),))
