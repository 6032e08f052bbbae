"""Multiple imputation: the pattern of the gaps, what was put in them, and what they cost."""

from collections.abc import Iterator, Sequence

from reportgen.prose.formatting import number, percent
from reportgen.prose.speaker import Prose
from reportgen.prose.text import capital
from reportgen.report.document import Cell, Column, Number, RowGroup, Section, Table
from reportgen.report.narrative.imputation import (
    coefficient_information,
    complete_twin,
    imputation_results,
    measure_information,
)
from reportgen.report.narrative.passage import outcome_value
from reportgen.report.narrative.sensitivity import compared_label, on_page_one
from reportgen.report.sections.cells import (
    TableRow,
    count_cell,
    grouped,
    measure_cell,
    number_columns,
    p_cell,
    text_column,
)
from reportgen.report.sections.samples.characteristics import quartile_cell, quartile_digits, share_cell
from reportgen.report.sentences import keys_of, paragraph, table_notes
from reportgen.results.imputation import ImputedValues, MissingPattern

_MOST_SAMPLES = 4  # that the tables of patterns and values show
_MOST_COLUMNS = 6  # that a pattern names
_MOST_TERMS = 15


def imputation_section(prose: Prose) -> Iterator[Section]:
    if not prose.results.imputations:
        return
    tables = (_patterns(prose), *_outcomes(prose), _values(prose), *_information(prose), *_complete_rows(prose))
    said = paragraph(*imputation_results(prose, keys_of(tables)))
    yield Section("imputation", prose.plain("imputation.heading"), (said, *tables))


def _samples(prose: Prose) -> list[str]:
    return [each.sample for each in prose.results.imputations][:_MOST_SAMPLES]


def _unshown(prose: Prose) -> str:
    return prose.plain("imputation.more_samples") if len(prose.results.imputations) > _MOST_SAMPLES else ""


def _patterns(prose: Prose) -> Table:
    results = prose.results
    groups = {
        prose.sample_name(sample): [_pattern_row(prose, each) for each in results.rows(MissingPattern, sample=sample)]
        for sample in _samples(prose)
    }
    columns = (text_column(prose, "imputation.patterns.column"), *number_columns(prose, "imputation.patterns.rows"))
    caption = prose.say("imputation.patterns.caption")
    return Table("missing-patterns", caption, columns, grouped(groups), table_notes(_unshown(prose)))


def _pattern_row(prose: Prose, row: MissingPattern) -> TableRow:
    label: Cell
    if row.columns is None:
        label = prose.plain("imputation.patterns.rarer", patterns=row.patterns)
    elif row.columns:
        label = capital(prose.words(map(prose.noun, row.columns), _MOST_COLUMNS))
    else:
        label = prose.plain("imputation.patterns.none")
    return label, share_cell(row.rows, row.rows / prose.results.sample(row.sample).used)


def _outcomes(prose: Prose) -> Iterator[Table]:
    def value(observed: float | None) -> Cell:
        return Number(number(None) if observed is None else outcome_value(prose, observed))

    rows = tuple(
        (
            prose.sample_name(each.sample),
            count_cell(each.complete),
            value(each.observed_complete),
            count_cell(each.incomplete),
            value(each.observed_incomplete),
            p_cell(each.p_value),
        )
        for each in prose.results.completeness
    )
    if not rows:
        return
    headings = ("imputation.outcome.rows", "imputation.outcome.observed")
    columns = (
        text_column(prose, "tables.column.sample"),
        *number_columns(prose, *headings, spanner=prose.plain("imputation.outcome.complete")),
        *number_columns(prose, *headings, spanner=prose.plain("imputation.outcome.incomplete")),
        *number_columns(prose, "tables.column.p"),
    )
    yield Table("missing-outcome", prose.say("imputation.outcome.caption"), columns, rows)


def _values(prose: Prose) -> Table:
    groups = {prose.sample_name(sample): list(_value_rows(prose, sample)) for sample in _samples(prose)}
    columns = (
        text_column(prose, "imputation.values.column"),
        *number_columns(prose, "imputation.values.gaps", "imputation.values.observed", "imputation.values.imputed"),
    )
    values = prose.results.imputed_values
    kinds = {
        "has_numbers": any(each.level is None for each in values),
        "has_levels": any(each.level for each in values),
    }
    notes = table_notes(prose.say("imputation.values.note", **kinds), _unshown(prose))
    return Table("imputed-values", prose.say("imputation.values.caption"), columns, grouped(groups), notes)


def _value_rows(prose: Prose, sample: str) -> Iterator[TableRow]:
    rows = prose.results.rows(ImputedValues, sample=sample)
    for column in dict.fromkeys(each.column for each in rows):
        observed, imputed = (
            [each for each in rows if (each.column, each.imputed) == (column, side)] for side in (False, True)
        )
        gaps = count_cell(imputed[0].count)
        if imputed[0].level is None:
            digits = quartile_digits([*observed, *imputed])
            yield prose.column(column), gaps, *(quartile_cell(prose, each, digits) for each in (*observed, *imputed))
            continue
        for place, sides in enumerate(_shown_levels(list(zip(observed, imputed, strict=True)))):
            label = prose.plain(
                "imputation.values.level", column=column, level=sides[0].level, is_alone=len(imputed) == 2
            )
            yield label, "" if place else gaps, *(Number(percent(each.share)) for each in sides)


def _shown_levels(levels: Sequence[tuple[ImputedValues, ...]]) -> Sequence[tuple[ImputedValues, ...]]:
    """Of two, one says it all."""
    return levels[1:] if len(levels) == 2 else levels


def _information(prose: Prose) -> Iterator[Table]:
    results = prose.results
    terms = coefficient_information(results)
    largest = sorted(terms, key=lambda each: -(each.fraction or 0))[:_MOST_TERMS]
    rows: list[TableRow] = [RowGroup(prose.plain("imputation.information.coefficients"))] if terms else []
    rows += [(prose.term(each.term or ""), Number(number(each.fraction, 2))) for each in terms if each in largest]
    measures = measure_information(results)
    for sample in list(dict.fromkeys(each.sample for each in measures))[:_MOST_SAMPLES]:
        rows.append(RowGroup(prose.plain("imputation.information.measures", sample=sample)))
        own = (each for each in measures if each.sample == sample)
        rows += [(prose.label(each.name or ""), Number(number(each.fraction, 2))) for each in own]
    if rows:
        columns = (Column("", "left"), *number_columns(prose, "imputation.information.fraction"))
        note = prose.say("imputation.information.note", shown=len(largest), terms=len(terms))
        yield Table("missing-information", prose.say("imputation.information.caption"), columns, tuple(rows), (note,))


def _complete_rows(prose: Prose) -> Iterator[Table]:
    results = prose.results
    if (twin := complete_twin(results)) is None:
        return
    groups: dict[str, list[TableRow]] = {}
    complete = on_page_one(results, results.measures, twin.name)
    for (sample, key), row in on_page_one(results, results.measures).items():
        if sample in results.models[0].evidence[:_MOST_SAMPLES] and (own := complete.get((sample, key))):
            cells = compared_label(prose, key), measure_cell(prose, row), measure_cell(prose, own)
            groups.setdefault(sample, []).append(cells)
    if not groups:
        return
    headings = ("imputation.complete.imputed", "imputation.complete.complete")
    columns = (text_column(prose, "tables.column.measure"), *number_columns(prose, *headings))
    caption = prose.say("imputation.complete.caption", where=prose.where(list(groups)))
    rows = grouped({prose.sample_name(sample): own for sample, own in groups.items()})
    notes = table_notes(
        prose.say("tables.intervals"), prose.say("imputation.complete.note", is_refitted=not twin.fixed)
    )
    yield Table("complete-rows", caption, columns, rows, notes)
