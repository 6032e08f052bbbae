"""Table 1, and how the samples differ from the first."""

from collections.abc import Iterator, Sequence

from reportgen.prose.formatting import decimals, number, percent
from reportgen.prose.speaker import Prose
from reportgen.prose.text import Text
from reportgen.report.document import Cell, Column, Number, RowGroup, Table
from reportgen.report.flow import flows
from reportgen.report.sections.cells import (
    TableRow,
    count_cell,
    gaps_left_to_models,
    incomplete_rows,
    number_columns,
    sample_columns,
    text_column,
)
from reportgen.report.sections.sentences import table_notes
from reportgen.results.samples import Characteristic, MissingValues, Shift
from reportgen.results.tables import Results

_MOST_LEVELS = 25
_SMALL_SHARE = 0.095  # below which a percentage gets a decimal


def characteristics_table(prose: Prose) -> Table:
    """There is room for the mean beside one sample, and for their differences beside two."""
    results = prose.results
    samples = [each.sample for each in results.samples]
    rows = list(_flow_rows(prose))
    rows += [(prose.plain(key), *cells) for key, cells in _counts(results)]
    for column in _described(results):
        rows += [*_column_rows(prose, column), *_missing_row(prose, column)]
    columns = list(sample_columns(prose, samples, first="data.characteristics.column"))
    notes: list[Text] = [prose.say("data.characteristics.note"), prose.say("data.characteristics.outcome_note")]
    if len(samples) == 1 and any(row.mean is not None for row in results.characteristics):
        columns += number_columns(prose, "data.characteristics.mean")
    if len(samples) == 2:
        rows += [(label, "", "", *cells) for label, cells in _prediction_shifts(prose)]
        columns += _shift_columns(prose)
        notes.append(_shift_note(prose))
    caption = prose.say("data.characteristics.caption")
    return Table("characteristics", caption, tuple(columns), tuple(rows), table_notes(*notes))


def share_cell(amount: int | None, share: float | None) -> Number:
    digits = 1 if share and share < _SMALL_SHARE else 0
    return Number(number(amount, 0), percent(share, digits))


def _flow_rows(prose: Prose) -> Iterator[TableRow]:
    """From the rows read to those used."""
    every = flows(prose.results)
    any_missing = any(each.missing for each in every)
    read = prose.plain("data.count.read", any_cut=any(each.where for each in every))
    yield read, *(count_cell(each.read) for each in every)
    for reason in every[0].exclusions:
        label = prose.plain("data.count.excluded", reason=reason)
        yield label, *(count_cell(each.exclusions[reason]) for each in every)
    if any_missing:
        yield prose.plain("data.count.left_out"), *(count_cell(each.missing) for each in every)
    if any_missing or every[0].exclusions:
        yield prose.plain("data.count.used"), *(count_cell(each.summary.used) for each in every)


def _counts(results: Results) -> Iterator[tuple[str, list[Number]]]:
    """The key of each row's label, and its cell for each sample."""
    samples = results.samples
    if any(incomplete_rows(results, each) for each in samples):
        key = "data.count.incomplete" if gaps_left_to_models(results) else "data.count.imputed"
        yield key, [count_cell(incomplete_rows(results, each)) for each in samples]
    if any(each.subjects != each.used for each in samples):
        yield "data.count.subjects", [count_cell(each.subjects) for each in samples]
    if results.outcome.traits.is_timed:
        yield from _follow_up(results)
    elif results.outcome.traits.has_events:
        yield "data.count.events", [share_cell(each.events, each.observed) for each in samples]


def _follow_up(results: Results) -> Iterator[tuple[str, list[Number]]]:
    samples = results.samples
    yield "data.count.events", [count_cell(each.events) for each in samples]
    if results.outcome.competing:
        yield "data.count.competing_events", [count_cell(each.competing_events) for each in samples]
    yield "data.count.follow_up", [Number(number(each.median_follow_up)) for each in samples]
    yield "data.count.events_by_horizon", [count_cell(each.events_by_horizon) for each in samples]
    yield "data.count.at_risk", [count_cell(each.at_risk) for each in samples]
    yield "data.count.risk", [Number(percent(each.observed, 1)) for each in samples]


def _described(results: Results) -> list[str]:
    return list(dict.fromkeys(row.column for row in results.characteristics))


def _column_rows(prose: Prose, column: str) -> list[TableRow]:
    """One row for a number or a factor of two levels; else a heading and a row for each level."""
    results = prose.results
    own = results.rows(Characteristic, column=column)
    found = {(row.sample, row.level): row for row in own}
    levels = _levels(results, column)
    digits = _digits(own)
    beside = _beside(results, column)
    label = prose.column(column)

    def cells(level: str | None) -> list[Cell]:
        return [_summary(prose, found.get((each.sample, level)), digits) for each in results.samples]

    if len(levels) <= 2:
        if levels[-1] is not None:
            label = prose.plain("data.characteristics.level", label=label, level=levels[-1])
        return [(label, *cells(levels[-1]), *beside)]
    if len(levels) > _MOST_LEVELS:
        label = prose.plain("data.characteristics.first_levels", label=label, shown=_MOST_LEVELS, total=len(levels))
    first, *others = [(str(level), *cells(level)) for level in levels[:_MOST_LEVELS]]
    return [RowGroup(label), (*first, *beside), *others, RowGroup("")]


def _levels(results: Results, column: str) -> list[str | None]:
    """In the author's order, if there is one. A number has the one level None."""
    levels = list(dict.fromkeys(row.level for row in results.rows(Characteristic, column=column)))
    if column in results.study.data.levels:
        places = {name: place for place, name in enumerate(results.study.data.level_names(column))}
        levels.sort(key=lambda level: places.get(level or "", len(places)))
    return levels


def _missing_row(prose: Prose, column: str) -> Iterator[TableRow]:
    """For a column that is only described: the table of missing values has the others."""
    results = prose.results
    if column not in results.study.data.describe or results.rows(MissingValues, column=column):
        return
    cells: list[Cell] = []
    any_missing = False
    for sample in results.samples:
        known = sum(row.count for row in results.rows(Characteristic, column=column, sample=sample.sample))
        cells.append(share_cell(sample.used - known, 1 - known / sample.used))
        any_missing |= known < sample.used
    if any_missing:
        yield prose.plain("data.characteristics.missing", label=prose.column(column)), *cells


def _summary(prose: Prose, row: Characteristic | None, digits: int) -> Cell:
    if row is None:
        return ""
    if row.level is not None:
        return share_cell(row.count, row.share)
    return Number(number(row.median, digits), prose.limits(row.lower_quartile, row.upper_quartile, digits))


def _digits(rows: Sequence[Characteristic]) -> int:
    """Three figures, and enough to tell the quartiles apart; none where all are whole numbers."""
    quartiles = (value for row in rows for value in (row.lower_quartile, row.median, row.upper_quartile))
    values = [value for value in quartiles if value is not None]
    if all(float(value).is_integer() for value in values):
        return 0
    digits = decimals(max(map(abs, values)))
    spread = max(values) - min(values)
    return max(digits, decimals(spread, figures=2)) if spread else digits


def _beside(results: Results, column: str) -> list[Cell]:
    if len(results.samples) == 1:
        return [_mean_cell(row) for row in results.rows(Characteristic, column=column, level=None)]
    if len(results.samples) == 2:
        return _shift_cells(results, column=column)
    return []


def _mean_cell(row: Characteristic) -> Number:
    digits = decimals(row.sd or 1)
    return Number(number(row.mean, digits), number(row.sd, digits))


def _shift_cells(results: Results, **wanted: str) -> list[Cell]:
    """Two for each sample after the first."""
    found = {row.sample: row for row in results.rows(Shift, **wanted)}
    cells: list[Cell] = []
    for sample in results.samples[1:]:
        if row := found.get(sample.sample):
            cells += [Number(number(row.standardised_difference, 2)), Number(number(row.psi, 2))]
        else:
            cells += ["", ""]
    return cells


def _shift_columns(prose: Prose, spanner: str = "") -> list[Column]:
    return number_columns(prose, "data.shifts.smd", "data.shifts.psi", spanner=spanner)


def _shift_note(prose: Prose) -> Text:
    return prose.say("data.shifts.note", first_sample=prose.data_name(prose.results.samples[0].sample))


def _prediction_shifts(prose: Prose) -> Iterator[tuple[str, list[Cell]]]:
    for model in dict.fromkeys(each.model for each in prose.results.shifts if each.model):
        yield prose.plain("data.shifts.predictions", model=model), _shift_cells(prose.results, model=model)


def shift_tables(prose: Prose) -> Iterator[Table]:
    """For three samples or more, which leave Table 1 no room."""
    results = prose.results
    if len(results.samples) < 3 or not results.shifts:
        return
    rows = [(prose.column(column), *_shift_cells(results, column=column)) for column in _described(results)]
    rows += [(label, *cells) for label, cells in _prediction_shifts(prose)]
    columns = [text_column(prose, "data.characteristics.column")]
    for sample in results.samples[1:]:
        columns += _shift_columns(prose, spanner=sample.sample)
    yield Table("shifts", prose.say("data.shifts.caption"), tuple(columns), tuple(rows), (_shift_note(prose),))
