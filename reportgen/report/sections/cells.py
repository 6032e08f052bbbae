"""The cells, rows and columns that tables share."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from reportgen.prose import formatting
from reportgen.prose.formatting import percent
from reportgen.prose.shares import PERCENTAGES, in_points, share_percent
from reportgen.prose.speaker import Prose
from reportgen.prose.text import Text, capital, unstyled
from reportgen.report.document import Cell, Column, Number, RowGroup
from reportgen.report.incomplete import complete_case_twins
from reportgen.results.chosen import MeasureKey
from reportgen.results.diagnostic import ScoreBand
from reportgen.results.judgements import Finding
from reportgen.results.models import ModelSummary
from reportgen.results.performance import Band, Difference, Estimate, HypothesisTest
from reportgen.results.tables import Results

TableRow = tuple[Cell, ...] | RowGroup


@dataclass(frozen=True)
class TabulatedModel:
    heading: str
    model: ModelSummary
    measures: list[MeasureKey]


def measure_cell(prose: Prose, row: Estimate | None, with_interval: bool = True) -> Cell:
    """Blank where a measure was not taken; a dash where it does not exist, or its interval is withheld."""
    if row is None:
        return ""
    if is_in_per_cent(prose, row.name):
        cell = percent_cell(prose, row)
        return cell if with_interval else Number(cell.value)
    digits = formatting.digits_for(row, prose.results.definition(row.name).digits)
    value = formatting.number(row.estimate, digits)
    if not with_interval:
        return Number(value)
    return Number(value, formatting.ABSENT if row.interval_withheld else prose.limits(row.lower, row.upper, digits))


def is_in_per_cent(prose: Prose, measure: str) -> bool:
    """Whether this outline's tables give it so."""
    return measure in PERCENTAGES and prose.results.study.report.chosen_outline.per_cent


def percent_cell(prose: Prose, row: Estimate, digits: int = 1) -> Number:
    """A share in per cent, or a difference of two in points."""
    is_difference = isinstance(row, Difference)
    value, lower, upper = (
        in_points(each, digits) if is_difference else share_percent(each, digits)
        for each in (row.estimate, row.lower, row.upper)
    )
    if is_difference and row.estimate is not None:
        value = prose.plain("non_inferiority.points", margin=value)
    if row.interval_withheld:
        return Number(value, formatting.ABSENT)
    return Number(value, "" if row.lower is None or row.upper is None else prose.span(lower, upper))


def count_cell(amount: int | None) -> Number:
    return Number(formatting.number(amount, 0))


def p_cell(chance: float | None) -> Number:
    return Number(formatting.p_value(chance))


def test_cells(test: HypothesisTest | None) -> tuple[Cell, Cell, Cell]:
    """The statistic, its degrees of freedom and p."""
    if test is None:
        return "", "", ""
    freedom = Number(f"{test.df:g}") if test.df else ""
    return Number(formatting.number(test.statistic, 2)), freedom, p_cell(test.p_value)


def text_column(prose: Prose, key: str) -> Column:
    return Column(prose.plain(key), "left")


def number_columns(prose: Prose, *keys: str, spanner: str = "") -> list[Column]:
    return [Column(prose.plain(key), spanner=spanner) for key in keys]


def test_columns(prose: Prose, spanner: str = "") -> list[Column]:
    return number_columns(prose, "tables.column.statistic", "tables.column.df", "tables.column.p", spanner=spanner)


def sample_columns(prose: Prose, samples: Iterable[str], first: str = "tables.column.measure") -> tuple[Column, ...]:
    """`first` is the key of the heading over the labels."""
    return text_column(prose, first), *(Column(prose.sample_name(each)) for each in samples)


def model_heading(prose: Prose, name: str) -> str:
    """'Model core', or 'The model'."""
    return unstyled(capital(prose.subject(name)))


def measures_of(results: Results, *roles: str) -> list[MeasureKey]:
    return [MeasureKey(each.name) for role in roles for each in results.definitions if each.role == role]


def main_measures(results: Results) -> list[MeasureKey]:
    return measures_of(results, "discrimination", "calibration", "overall")


def chosen_cutoffs(results: Results) -> list[float]:
    """Those that the author chose, not the defaults."""
    return list(results.outcome.cutoffs) if results.study.decision.cutoffs else []


def without_blanks(rows: Iterable[tuple[Cell, ...]]) -> list[TableRow]:
    """The rows that hold more than their label."""
    return [row for row in rows if any(row[1:])]


def measure_row(prose: Prose, model: str, samples: Sequence[str], key: MeasureKey) -> tuple[Cell, ...]:
    found = (prose.results.measure(model, sample, *key) for sample in samples)
    return prose.label(*key), *(measure_cell(prose, row) for row in found)


def measure_rows(prose: Prose, model: str, samples: Sequence[str], keys: Iterable[MeasureKey]) -> list[TableRow]:
    return without_blanks(measure_row(prose, model, samples, key) for key in keys)


def grouped(groups: Mapping[str, Sequence[TableRow]]) -> tuple[TableRow, ...]:
    """The groups that have rows; under their headings, unless only one was possible."""
    if len(groups) == 1:
        return tuple(*groups.values())
    return tuple(row for heading, rows in groups.items() if rows for row in (RowGroup(heading), *rows))


def tabulated_models(prose: Prose, external: Sequence[str] = ()) -> Iterator[TabulatedModel]:
    """All main measures for the first model; for the others, those of page one and of comparisons.

    The complete-case twins follow where imputation touched the fit or these external samples.
    """
    results = prose.results
    main = main_measures(results)
    brief = [key for key in main if key.name in (*results.outcome.headline, *results.outcome.traits.compared)]
    for model in results.own_models:
        measures = main if model is results.models[0] else brief
        if not model.has_calibration:
            has = {row.name for row in results.rows(Estimate, model=model.name, group=None)}
            measures = [key for key in measures if key.name in has]
        yield TabulatedModel(prose.plain("tables.model", model=model.name), model, measures)
        for twin in complete_case_twins(results, model, external):
            yield TabulatedModel(prose.plain("tables.complete_rows", model=model.name), twin, brief)


def measure_notes(
    prose: Prose, rows: Sequence[TableRow], measures: Iterable[MeasureKey], of_groups: bool = False
) -> Iterator[Text]:
    """What a reader needs beside these rows, which show these measures."""
    measures = list(measures)
    yield prose.say("tables.intervals")
    if Number(formatting.ABSENT) in _numbers(rows):
        yield prose.say("tables.dash", causes=_causes_of_dashes(prose.results, measures, of_groups))
    yield from withheld_note(prose, rows)
    for name in dict.fromkeys(key.name for key in measures):
        if prose.has(note := f"measures.{name}.note"):
            yield prose.say(note)


def _causes_of_dashes(results: Results, measures: Sequence[MeasureKey], of_groups: bool) -> list[str]:
    names = {key.name for key in measures}
    lacks = (each.values for each in results.rows(Finding, code="not_estimable"))
    own = [each for each in lacks if names.intersection(each.get("no_value", ())) and bool(each["groups"]) == of_groups]
    return list(dict.fromkeys(each["cause"] for each in own))


def withheld_note(prose: Prose, rows: Iterable[TableRow]) -> Iterator[Text]:
    if any(cell.interval == formatting.ABSENT for cell in _numbers(rows)):
        yield prose.say("tables.withheld")


def _numbers(rows: Iterable[TableRow]) -> list[Number]:
    return [cell for row in rows if not isinstance(row, RowGroup) for cell in row if isinstance(cell, Number)]


def shown_measures(tabulated: Iterable[TabulatedModel]) -> list[MeasureKey]:
    return [key for each in tabulated for key in each.measures]


def rate_cell(prose: Prose, band: Band | ScoreBand) -> Number:
    """The share with the outcome in a band, with its interval."""
    limits = "" if band.rate_lower is None else prose.span(percent(band.rate_lower, 1), percent(band.rate_upper, 1))
    return Number(percent(band.rate, 1), limits)
