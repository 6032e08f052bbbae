"""Table 1: by outcome where there is one sample, and by sample otherwise."""

from collections.abc import Callable, Iterator, Mapping, Sequence

from reportgen.prose.formatting import decimals, number, percent
from reportgen.prose.speaker import Prose
from reportgen.prose.text import Text
from reportgen.report.document import Cell, Column, Number, RowGroup, Table
from reportgen.report.flow import flows, has_steps, is_drawn
from reportgen.report.incomplete import gaps_left_to_models, incomplete_rows
from reportgen.report.narrative.counts import condition
from reportgen.report.sections.cells import TableRow, count_cell, number_columns, text_column
from reportgen.report.sections.samples.shifts import prediction_shifts, shift_cells, shift_columns, shift_note
from reportgen.report.sentences import table_notes
from reportgen.results.samples import (
    Characteristic,
    GroupCharacteristic,
    OutcomeGroup,
    SampleSummary,
)
from reportgen.results.tables import Results

_MOST_LEVELS = 25
_SMALL_SHARE = 0.095  # below which a percentage gets a decimal
_YES = ("yes", "y", "true")  # not 1, which may stand for a sex or an arm


def characteristics_table(prose: Prose) -> Table:
    """There is room for the mean beside one column, and for the differences beside two samples."""
    results = prose.results
    rows = list(_flow_rows(prose)) if has_steps(results) and not is_drawn(results) else []
    for column in _described(results):
        rows += _column_rows(prose, column)
    rows += _outcome_rows(prose)
    columns = [text_column(prose, "characteristics.column")]
    columns += [_heading(prose, each) for each in results.outcome_groups]
    notes = list(_notes(prose))
    if len(results.outcome_groups) == 1 and any(row.mean is not None for row in results.characteristics):
        columns += number_columns(prose, "characteristics.mean")
    if len(results.samples) == 2:
        rows += [(label, "", "", *cells) for label, cells in prediction_shifts(prose)]
        columns += shift_columns(prose)
        notes.append(shift_note(prose))
    caption = prose.say("characteristics.caption", is_split=_is_split(results), samples=len(results.samples))
    return Table("characteristics", caption, tuple(columns), tuple(rows), table_notes(*notes), is_one_list=True)


def _is_split(results: Results) -> bool:
    return len(results.outcome_groups) > len(results.samples)


def _has_repeats(results: Results) -> bool:
    return any(each.has_repeats for each in results.samples)


def _heading(prose: Prose, group: OutcomeGroup) -> Column:
    name = prose.sample_name(group.sample)
    if len(prose.results.samples) == 1:
        name = prose.plain(f"characteristics.group.{group.group.replace(' ', '_')}", condition=condition(prose))
    has_repeats = _has_repeats(prose.results)
    return Column(prose.plain("characteristics.heading", name=name, size=group, has_repeats=has_repeats))


def _notes(prose: Prose) -> Iterator[Text]:
    results = prose.results
    if results.characteristics:
        has_numbers = any(each.level is None for each in results.characteristics)
        has_gaps = any(any(_missing(results, column)) for column in _described(results))
        yield prose.say("characteristics.note", has_numbers=has_numbers, has_gaps=has_gaps)
    if _has_repeats(results):
        whole, *sides = results.outcome_groups
        on_both_sides = _is_split(results) and sum(each.subjects for each in sides) > whole.subjects
        any_varies = not all(_is_of_subjects(results, column) for column in _described(results))
        yield prose.say("characteristics.repeats", any_varies=any_varies, on_both_sides=on_both_sides)
    yield prose.say("characteristics.outcome_note")


def _outcome_rows(prose: Prose) -> Iterator[TableRow]:
    """Those of whole samples. A count that is nought in every sample has no row."""
    results = prose.results
    samples = results.samples
    traits = results.outcome.traits

    def counted(key: str, count: Callable[[SampleSummary], int | None]) -> Iterator[TableRow]:
        if any(map(count, samples)):
            yield prose.plain(key), *(count_cell(count(each)) for each in samples)

    incomplete = "data.count.incomplete" if gaps_left_to_models(results) else "data.count.imputed"
    yield from counted(incomplete, lambda each: incomplete_rows(results, each))
    if traits.is_timed:
        yield RowGroup(prose.plain("characteristics.follow_up"))
        yield prose.plain("data.count.follow_up"), *(Number(number(each.median_follow_up)) for each in samples)
        yield from counted("data.count.events", lambda each: each.events)
        yield from counted("data.count.competing_events", lambda each: each.competing_events)
        yield from counted("data.count.events_by_horizon", lambda each: each.events_by_horizon)
        yield from counted("data.count.at_risk", lambda each: each.at_risk)
        yield prose.plain("data.count.risk"), *(Number(percent(each.observed, 1)) for each in samples)
        yield RowGroup("")
    elif traits.has_events and not (_is_split(results) and results.characteristics):
        key = "characteristics.rows_with_event" if _has_repeats(results) else "data.count.events"
        yield prose.plain(key), *(share_cell(each.events, each.observed) for each in samples)


def _described(results: Results) -> list[str]:
    return list(dict.fromkeys(row.column for row in results.characteristics))


def _is_of_subjects(results: Results, column: str) -> bool:
    return bool(results.rows(GroupCharacteristic, column=column, of_subjects=True))


def _lines(results: Results, column: str) -> list[dict[str | None, Characteristic]]:
    """For each column of the table, by level. A number has the one level None."""
    plain = results.rows(Characteristic, column=column)
    special = results.rows(GroupCharacteristic, column=column)
    found = []
    for group in results.outcome_groups:
        own: list[Characteristic] = [row for row in special if (row.sample, row.group) == (group.sample, group.group)]
        if not own and group.group == "all":
            own = [row for row in plain if row.sample == group.sample]
        found.append({row.level: row for row in own})
    return found


def _missing(results: Results, column: str) -> list[int]:
    """For each column of the table."""
    of_subjects = _is_of_subjects(results, column)
    sizes = [group.subjects if of_subjects else group.rows for group in results.outcome_groups]
    known = [sum(row.count for row in lines.values()) for lines in _lines(results, column)]
    return [size - count for size, count in zip(sizes, known, strict=True)]


def _column_rows(prose: Prose, column: str) -> Iterator[TableRow]:
    """One row for a number or a factor of two levels; else a heading and a row for each level."""
    results = prose.results
    lines = _lines(results, column)
    levels = _levels(results, column)
    digits = quartile_digits([row for each in lines for row in each.values()])
    beside = _beside(results, column, lines[0])
    missing = _missing(results, column)
    label = prose.column(column)
    if _has_repeats(results) and not _is_of_subjects(results, column):
        label = prose.plain("characteristics.of_rows", label=label)

    def cells(level: str | None) -> list[Cell]:
        return [_summary(prose, each.get(level), digits) for each in lines]

    if len(levels) <= 2:
        yield _with_level(prose, label, levels), *cells(levels[-1]), *beside
        if any(missing):
            yield prose.plain("characteristics.missing_of", label=label), *map(count_cell, missing)
        return
    if len(levels) > _MOST_LEVELS:
        label = prose.plain("characteristics.first_levels", label=label, shown=_MOST_LEVELS, total=len(levels))
    first, *others = levels[:_MOST_LEVELS]
    yield RowGroup(label)
    yield str(first), *cells(first), *beside
    yield from ((str(level), *cells(level)) for level in others)
    if any(missing):
        yield prose.plain("characteristics.missing"), *map(count_cell, missing)
    yield RowGroup("")


def _with_level(prose: Prose, label: str, levels: Sequence[str | None]) -> str:
    """A yes goes without saying."""
    level = levels[-1]
    if level is None or (len(levels) == 2 and level.lower() in _YES):
        return label
    return prose.plain("characteristics.level", label=label, level=level)


def _levels(results: Results, column: str) -> list[str | None]:
    """Those that some row has, in the author's order if there is one."""
    levels = list(dict.fromkeys(row.level for row in results.rows(Characteristic, column=column) if row.count))
    if column in results.study.data.levels:
        places = {name: place for place, name in enumerate(results.study.data.level_names(column))}
        levels.sort(key=lambda level: places.get(level or "", len(places)))
    return levels


def _summary(prose: Prose, row: Characteristic | None, digits: int) -> Cell:
    if row is None:
        return ""
    if row.level is not None:
        return share_cell(row.count, row.share)
    return quartile_cell(prose, row, digits)


def quartile_cell(prose: Prose, row: Characteristic, digits: int) -> Cell:
    return Number(number(row.median, digits), prose.limits(row.lower_quartile, row.upper_quartile, digits))


def _beside(results: Results, column: str, first: Mapping[str | None, Characteristic]) -> list[Cell]:
    if len(results.samples) == 2:
        return shift_cells(results, column=column)
    if len(results.outcome_groups) == 1 and (row := first.get(None)):
        digits = decimals(row.sd or 1)
        return [Number(number(row.mean, digits), number(row.sd, digits))]
    return []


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


def quartile_digits(rows: Sequence[Characteristic]) -> int:
    """Three figures, and enough to tell the quartiles apart; none where all are whole numbers."""
    quartiles = (value for row in rows for value in (row.lower_quartile, row.median, row.upper_quartile))
    values = [value for value in quartiles if value is not None]
    if all(float(value).is_integer() for value in values):
        return 0
    digits = decimals(max(map(abs, values)))
    spread = max(values) - min(values)
    return max(digits, decimals(spread, figures=2)) if spread else digits


def share_cell(amount: int | None, share: float | None) -> Number:
    digits = 1 if share and share < _SMALL_SHARE else 0
    return Number(number(amount, 0), percent(share, digits))
