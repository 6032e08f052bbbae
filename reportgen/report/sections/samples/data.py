"""The samples: rows used, characteristics, missing values, shifts and whether there were enough subjects."""

from collections.abc import Iterator, Sequence

from reportgen.prose.speaker import Prose
from reportgen.report.document import Block, Cell, Section, Table
from reportgen.report.flow import flow_of, flows
from reportgen.report.narrative.participants import participants
from reportgen.report.narrative.sample_size import sample_size
from reportgen.report.sections.cells import TableRow, count_cell, grouped, number_columns, sample_columns, text_column
from reportgen.report.sections.samples.characteristics import characteristics_table, share_cell
from reportgen.report.sections.samples.cohort import flow_figures
from reportgen.report.sections.samples.sampling import design_tables
from reportgen.report.sections.samples.shifts import shift_tables
from reportgen.report.sentences import keys_of, paragraph, table_notes
from reportgen.results.analyses import SampleSize
from reportgen.results.samples import MissingValues
from reportgen.study.validation_methods import method_of


def data_section(prose: Prose) -> Iterator[Section]:
    shown = (
        *flow_figures(prose),
        *design_tables(prose),
        characteristics_table(prose),
        *shift_tables(prose),
        *_missing(prose),
    )
    blocks = (paragraph(*participants(prose, keys_of(shown))), *shown, *_sizes(prose))
    yield Section("data", prose.plain("data.heading"), blocks)


def _missing(prose: Prose) -> Iterator[Block]:
    if not prose.results.missing:
        return
    any_left_out = any(each.dropped for each in prose.results.missing)
    rows = tuple(_missing_row(prose, each, any_left_out) for each in prose.results.missing)
    losses = ("data.missing.left_out", "data.missing.only_cause") if any_left_out else ()
    columns = (
        text_column(prose, "tables.column.sample"),
        text_column(prose, "data.missing.column"),
        *number_columns(prose, "data.missing.missing", *losses),
    )
    notes = [prose.say("data.missing.note")]
    if any_left_out:
        notes.append(prose.say("data.missing.last_column"))
    if any(each.excluded for each in flows(prose.results)):
        notes.append(prose.say("data.missing.eligible"))
    if any(each.groups_only for each in prose.results.missing):
        notes.append(prose.say("data.missing.groups_only"))
    yield Table("missing", prose.say("data.missing.caption"), columns, rows, table_notes(*notes))


def _missing_row(prose: Prose, row: MissingValues, with_losses: bool) -> TableRow:
    share = row.missing / flow_of(prose.results, row.sample).eligible
    losses = (count_cell(row.dropped), count_cell(row.only_cause)) if with_losses else ()
    return prose.sample_name(row.sample), prose.column(row.column), share_cell(row.missing, share), *losses


def _sizes(prose: Prose) -> Iterator[Block]:
    sizes = prose.results.rows(SampleSize, model=prose.results.models[0].name)
    if not prose.shows("required_sizes") or not any(each.needed for each in sizes):
        return
    yield paragraph(*sample_size(prose, ["sample-size"]))
    available = {each.sample: each.available for each in sizes}
    to_develop = [each for each in sizes if method_of(each.sample).internal]
    to_validate = [each for each in sizes if not method_of(each.sample).internal]
    purposes = {
        prose.plain("data.sizes.to_develop"): list(_size_rows(prose, to_develop, list(available))),
        prose.plain("data.sizes.to_validate"): list(_size_rows(prose, to_validate, list(available))),
    }
    first: TableRow = (prose.plain("data.sizes.available"), *map(count_cell, available.values()))
    rows = (first, *grouped(purposes))
    columns = sample_columns(prose, available, first="data.sizes.column")
    note = prose.say("data.sizes.note", any_reached=any(map(_was_reached_with_fewer, sizes)))
    yield Table("sample-size", prose.say("data.sizes.caption"), columns, rows, (note,))


def _size_rows(prose: Prose, sizes: Sequence[SampleSize], samples: Sequence[str]) -> Iterator[TableRow]:
    for criterion in dict.fromkeys(each.criterion for each in sizes):
        needed = {each.sample: _needed(prose, each) for each in sizes if each.criterion == criterion}
        yield prose.plain("data.sizes.criterion", criterion=criterion), *(needed.get(each, "") for each in samples)


def _needed(prose: Prose, size: SampleSize) -> Cell:
    return prose.plain("data.sizes.reached") if _was_reached_with_fewer(size) else count_cell(size.needed)


def _was_reached_with_fewer(size: SampleSize) -> bool:
    return size.reached and (size.needed or 0) > size.available
