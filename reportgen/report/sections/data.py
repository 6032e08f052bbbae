"""The samples: rows used, characteristics, missing values, shifts and whether there were enough subjects."""

from collections.abc import Callable, Iterator, Sequence

from reportgen.prose.formatting import (
    column_label,
    count,
    decimals,
    number,
    percent,
    place,
    sample_name,
    sentence,
    words,
)
from reportgen.prose.text import Ref, Text
from reportgen.report.document import Block, Cell, Column, Number, RowGroup, Section, Table
from reportgen.report.figures.words import horizon, words_for
from reportgen.report.sections.cells import Row, count_cell, grouped, sample_columns
from reportgen.report.sections.prose import of_first, paragraph
from reportgen.results.analyses import SampleSize
from reportgen.results.samples import Characteristic, SampleSummary, Shift
from reportgen.results.tables import Results
from reportgen.study.validation_methods import DEVELOPMENT

_MOST_LEVELS = 25
_SHIFT_NOTE = (
    "SMD: standardised mean difference from {first}, unsigned for a factor of over two levels. PSI: population "
    "stability index; by convention, over 0.25 is a large shift."
)


def data_section(results: Results) -> Section:
    blocks = [
        paragraph(*_overview(results)),
        _characteristics(results),
        *_shifts(results),
        *_missing(results),
        *_sizes(results),
    ]
    return Section("data", "Data", tuple(blocks))


def _overview(results: Results) -> Iterator[Text]:
    for each in results.samples[:5]:
        used = f"all {each.rows:,} rows" if each.used == each.rows else f"{each.used:,} of {count(each.rows, 'row')}"
        events = "" if each.events is None else f", with {count(each.events, 'event')}"
        yield f"{sentence(place(each.sample))}, {used} were used{events}."
    yield Ref("characteristics"), " describes them."
    if not results.missing:
        yield "No column in use had a missing value."


def _counts(results: Results) -> Iterator[Row]:
    samples, outcome = results.samples, results.outcome
    timed, dropped = outcome.time is not None, any(each.used < each.rows for each in samples)
    lines: list[tuple[str, bool, Callable[[SampleSummary], Cell]]] = [
        ("Rows read", True, lambda each: count_cell(each.rows)),
        ("Left out for missing values", dropped, lambda each: count_cell(each.rows - each.used)),
        ("Rows used", dropped, lambda each: count_cell(each.used)),
        (
            "Rows with an imputed value",
            any(each.incomplete for each in samples),
            lambda each: count_cell(each.incomplete),
        ),
        ("Subjects", any(each.subjects != each.used for each in samples), lambda each: count_cell(each.subjects)),
        ("Events", not timed and outcome.event is not None, lambda each: _share(each.events, each.observed)),
        ("Events in all follow-up", timed, lambda each: count_cell(each.events)),
        ("Competing events", bool(outcome.competing), lambda each: count_cell(each.competing_events)),
        ("Median follow-up", timed, lambda each: Number(number(each.median_follow_up))),
    ]
    if timed:
        lines += [
            (f"Events by {horizon(results)}", True, lambda each: count_cell(each.events_by_horizon)),
            (f"At risk at {horizon(results)}", True, lambda each: count_cell(each.at_risk)),
            (words_for(results).observed_overall, True, lambda each: Number(percent(each.observed, 1))),
        ]
    return ((label, *map(cell, samples)) for label, applies, cell in lines if applies)


def _share(amount: int | None, share: float | None) -> Number:
    return Number(number(amount, 0), percent(share, int(0 < (share or 0) < 0.095)))


def _summary(row: Characteristic | None, digits: int) -> Cell:
    if row is None:
        return ""
    if row.level is not None:
        return _share(row.count, row.share)
    quartiles = f"{number(row.lower_quartile, digits)} to {number(row.upper_quartile, digits)}"
    return Number(number(row.median, digits), quartiles)


def _digits(rows: Sequence[Characteristic]) -> int:
    """Three figures, and enough to tell the quartiles apart; none where all are whole numbers."""
    values = [
        value for row in rows for value in (row.lower_quartile, row.median, row.upper_quartile) if value is not None
    ]
    if all(float(value).is_integer() for value in values):
        return 0
    return max(decimals(max(map(abs, values))), decimals(max(values) - min(values) or 1e3, 2))


def _column_rows(results: Results, column: str, beside: Sequence[Cell]) -> list[Row]:
    """One row for a number or a factor of two levels; else a heading and a row for each level."""
    own, label = results.rows(Characteristic, column=column), column_label(results, column)
    found, levels, digits = (
        {(row.sample, row.level): row for row in own},
        list(dict.fromkeys(row.level for row in own)),
        _digits(own),
    )

    def cells(level: str | None) -> list[Cell]:
        return [_summary(found.get((each.sample, level)), digits) for each in results.samples]

    if len(levels) <= 2:
        return [(label if levels[-1] is None else f"{label}: {levels[-1]}", *cells(levels[-1]), *beside)]
    heading = label + f" (the first {_MOST_LEVELS} of {len(levels)} levels)" * (len(levels) > _MOST_LEVELS)
    rows = [(str(level), *cells(level), *(beside if level == levels[0] else ())) for level in levels[:_MOST_LEVELS]]
    return [RowGroup(heading), *rows, RowGroup("")]


def _shift_cells(rows: Sequence[Shift]) -> list[Cell]:
    return [Number(number(each, 2)) for each in (rows[0].standardised_difference, rows[0].psi)] if rows else ["", ""]


def _shift_note(results: Results) -> str:
    return _SHIFT_NOTE.format(first=place(results.samples[0].sample).removeprefix("in "))


def _prediction_shifts(results: Results, blanks: int = 0) -> Iterator[Row]:
    for model in dict.fromkeys(each.model for each in results.shifts if each.model):
        found = (results.rows(Shift, sample=each.sample, model=model) for each in results.samples[1:])
        label = f"Predictions of {model}" if len(results.own_models) > 1 else "Predictions"
        yield (label, *[""] * blanks, *(cell for rows in found for cell in _shift_cells(rows)))


def _described(results: Results) -> list[str]:
    return list(dict.fromkeys(row.column for row in results.characteristics))


def _beside(results: Results, column: str) -> list[Cell]:
    """What the table has room for: with one sample the mean, and with two their differences."""
    if len(results.samples) == 1:
        rows = results.rows(Characteristic, column=column, level=None)
        return [Number(*(number(each, decimals(row.sd or 1)) for each in (row.mean, row.sd))) for row in rows]
    return _shift_cells(results.rows(Shift, column=column)) if len(results.samples) == 2 else []


def _characteristics(results: Results) -> Table:
    rows = list(_counts(results))
    for column in _described(results):
        rows += _column_rows(results, column, _beside(results, column))
    columns = sample_columns("Characteristic", (each.sample for each in results.samples))
    notes = ["Values are counts (%) or medians (quartiles), among the rows used that have a value."]
    if results.outcome.time:
        notes.append(f"Follow-up is by reverse Kaplan–Meier, and risks are {words_for(results).groups_observed}.")
    if len(results.samples) == 1 and any(row.mean is not None for row in results.characteristics):
        columns = (*columns, Column("Mean (SD)"))
    if len(results.samples) == 2:
        rows += _prediction_shifts(results, blanks=2)
        columns, notes = (*columns, Column("SMD"), Column("PSI")), [*notes, _shift_note(results)]
    return Table(
        "characteristics",
        "Rows, outcomes and characteristics of the subjects.",
        columns,
        tuple(rows),
        (" ".join(notes),),
    )


def _shifts(results: Results) -> Iterator[Block]:
    others = [each.sample for each in results.samples[1:]]
    if len(others) < 2 or not results.shifts:
        return
    rows: list[Row] = [
        (
            column_label(results, column),
            *(cell for each in others for cell in _shift_cells(results.rows(Shift, sample=each, column=column))),
        )
        for column in _described(results)
    ]
    columns = (
        Column("Characteristic", "left"),
        *(Column(name, spanner=each) for each in others for name in ("SMD", "PSI")),
    )
    yield Table(
        "shifts", "How the samples differ.", columns, (*rows, *_prediction_shifts(results)), (_shift_note(results),)
    )


def _missing(results: Results) -> Iterator[Block]:
    read = {each.sample: each.rows for each in results.samples}
    rows = tuple(
        (
            sample_name(each.sample),
            column_label(results, each.column),
            _share(each.missing, each.missing / read[each.sample]),
            count_cell(each.dropped),
            count_cell(each.only_cause),
        )
        for each in results.missing
    )
    if rows:
        columns = (
            Column("Sample", "left"),
            Column("Column", "left"),
            *map(Column, ("Missing", "Rows left out", "For this alone")),
        )
        note = (
            "A row with several gaps counts under each column. The last column counts rows that had no other reason "
            "to go."
        )
        yield Table("missing", "Missing values, and the rows that each column cost.", columns, rows, (note,))


def _sizes(results: Results) -> Iterator[Block]:
    sizes = results.rows(SampleSize, model=results.models[0].name)
    if not any(each.needed for each in sizes):
        return
    available = {each.sample: each.available for each in sizes}
    needed = {(each.sample, each.criterion): count_cell(each.needed) for each in sizes}

    def rows(developing: bool) -> list[Row]:
        criteria = dict.fromkeys(each.criterion for each in sizes if (each.sample == DEVELOPMENT) == developing)
        return [(criterion, *(needed.get((sample, criterion), "") for sample in available)) for criterion in criteria]

    purposes = {"Needed to develop": rows(True), "Needed to validate": rows(False)}
    body: tuple[Row, ...] = (("Subjects available", *map(count_cell, available.values())), *grouped(purposes))
    short = list(dict.fromkeys(each.sample for each in sizes if (each.needed or 0) > each.available))
    named = words(place(each).removeprefix("in ") for each in short)
    verdict = (
        f"By at least one criterion there are too few in {named}."
        if short
        else "There are enough by every criterion that could be computed."
    )
    yield paragraph((Ref("sample-size"), " gives the subjects that Riley's criteria ask for."), verdict)
    note = (
        "The criteria take the performance seen in these data as the truth, so they are a check after the event, not "
        "a plan."
    )
    yield Table(
        "sample-size",
        f"Subjects needed{of_first(results, 'for')}.",
        sample_columns("Criterion", available),
        body,
        (note,),
    )
