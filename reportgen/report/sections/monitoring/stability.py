"""The stability of the predictions and of the inputs, by sample and by period."""

from collections.abc import Iterator, Sequence

from reportgen.prose.formatting import number
from reportgen.prose.speaker import Prose
from reportgen.prose.text import Text
from reportgen.report.document import Cell, Column, Number, Section, Table
from reportgen.report.monitored import data_heading, periods_in_time
from reportgen.report.sections.cells import TableRow, grouped, text_column
from reportgen.report.sentences import paragraph
from reportgen.results.monitoring import Period
from reportgen.results.samples import Shift
from reportgen.results.tables import Results

Subject = tuple[str | None, str | None]  # a model's predictions, or a column
_MOST_NAMED = 3


def stability_section(prose: Prose) -> Iterator[Section]:
    """Without periods, Table 1 has it all."""
    if prose.results.periods:
        yield from stability_in_any_study(prose)


def stability_in_any_study(prose: Prose) -> Iterator[Section]:
    if prose.results.shifts:
        blocks = (paragraph(*_results(prose)), _table(prose))
        yield Section("stability", prose.plain("stability.heading"), blocks)


def _first(prose: Prose) -> str:
    return prose.data_name(prose.results.samples[0].sample)


def _results(prose: Prose) -> Iterator[Text]:
    results = prose.results
    model = results.models[0].name
    current = results.samples[-1].sample
    shifts = [each for each in results.rows(Shift, sample=current) if each.psi is not None]
    own = [each for each in shifts if each.model == model]
    whole = next((each for each in own if each.group is None), None)
    worst = max((each for each in own if each.group), key=_index, default=None)
    if whole or worst:
        yield prose.say(
            "stability.predictions",
            first=_first(prose),
            sample=current,
            whole=whole and whole.psi,
            worst=worst and {"psi": worst.psi, "period": _level(results, worst)},
        )
    by_column: dict[str, Shift] = {}
    for each in sorted(shifts, key=_index, reverse=True):
        if each.column:
            by_column.setdefault(each.column, each)
    inputs = [
        {"column": column, "psi": each.psi, "period": _level(results, each)} for column, each in by_column.items()
    ]
    yield prose.say("stability.inputs", inputs=inputs[:_MOST_NAMED], total=len(inputs)) if inputs else ""


def _index(shift: Shift) -> float:
    return shift.psi or 0


def _level(results: Results, shift: Shift) -> str:
    return next((each.level for each in results.periods if each.group == shift.group), "")


def _table(prose: Prose) -> Table:
    results = prose.results
    indices = {(each.sample, each.group, each.model, each.column): each.psi for each in results.shifts}
    models = [(each.name, None) for each in results.own_models if results.rows(Shift, model=each.name)]
    subjects: Sequence[Subject] = [
        *models,
        *dict.fromkeys((None, each.column) for each in results.shifts if each.column),
    ]

    def cells(sample: str, group: str | None) -> list[Cell]:
        found = (indices.get((sample, group, *subject)) for subject in subjects)
        return ["" if each is None else Number(number(each, 3)) for each in found]

    periods: dict[str, list[Period]] = {each.sample: [] for each in results.samples}
    for period in periods_in_time(results):
        periods[results.sample(period.sample).sample].append(period)
    groups: dict[str, list[TableRow]] = {}
    for sample, own in periods.items():
        rows = [(each.level, *cells(sample, each.group)) for each in own]
        rows.append((prose.plain("stability.whole") if own else data_heading(prose, sample), *cells(sample, None)))
        heading = data_heading(prose, sample) if results.periods else ""
        groups.setdefault(heading, []).extend(row for row in rows if any(row[1:]))
    columns = [text_column(prose, "stability.column")]
    for model, column in subjects:
        if column:
            columns.append(Column(prose.column(column), spanner=prose.plain("stability.inputs_spanner")))
        elif len(models) > 1:
            columns.append(Column(str(model), spanner=prose.plain("stability.predictions_spanner")))
        else:
            columns.append(Column(prose.plain("stability.predictions_spanner")))
    caption = prose.say("stability.caption", first=_first(prose))
    return Table("stability-indices", caption, tuple(columns), grouped(groups), (prose.say("stability.note"),))
