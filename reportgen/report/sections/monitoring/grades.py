"""Rating grades: the back-test of each, and concentration."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from reportgen.prose.formatting import number, percent
from reportgen.prose.speaker import Prose
from reportgen.prose.text import Text
from reportgen.report.document import Block, Cell, Figure, Number, Section, Table
from reportgen.report.figures import grades
from reportgen.report.figures.view import View
from reportgen.report.monitored import back_test_of, data_heading, grades_in, rate_digits, set_rate
from reportgen.report.narrative.sampling import named_samples
from reportgen.report.sections import plates
from reportgen.report.sections.cells import TableRow, count_cell, grouped, number_columns, p_cell, text_column
from reportgen.report.sentences import paragraphs, pointing, table_notes
from reportgen.results.monitoring import BackTest, Concentration
from reportgen.results.performance import FEWEST_SUBJECTS, SIGNIFICANCE, Band
from reportgen.study.validation_methods import APPARENT, label_of

_MOST_NAMED = 6


def graded_samples(prose: Prose) -> list[str]:
    results = prose.results
    samples = [label_of(each.sample) for each in results.samples]
    return [each for each in samples if grades_in(results, results.models[0].name, each)]


def grades_section(prose: Prose, with_figure: bool = True) -> Iterator[Section]:
    samples = graded_samples(prose)
    if not samples:
        return
    latest = samples[-1]
    figures = [grades_plate(View(prose, [prose.results.models[0].name], [latest], 56))] if with_figure else []
    said = list(grade_results(prose, latest))
    said[:1] = [pointing(prose, each, ["grade-tests"]) for each in said[:1]]
    blocks: tuple[Block, ...] = (
        *paragraphs(said),
        _table(prose, [each for each in reversed(samples) if each != APPARENT] or samples),
        *figures,
        *paragraphs(concentration_results(prose)),
        *_concentration_table(prose),
    )
    yield Section("grades", prose.plain("grades.heading"), blocks)


def grades_plate(view: View) -> Figure:
    title = view.prose.say("grades.figure_title", sample=view.samples[-1])
    detail = view.prose.say("grades.figure_detail", is_logarithmic=grades.is_logarithmic(view))
    return plates.plate("grade-rates", grades.grades, view, title, detail)


def rejected_grades(bands: Sequence[Band]) -> list[str]:
    return [str(each.grade) for each in bands if each.p_value is not None and each.p_value < SIGNIFICANCE]


def grade_results(prose: Prose, sample: str) -> Iterator[Text]:
    bands = grades_in(prose.results, prose.results.models[0].name, sample)
    tested = [each for each in bands if each.p_value is not None]
    if tested:
        names = rejected_grades(tested)
        grades_named = prose.words(names, _MOST_NAMED)
        yield prose.say("grades.tested", sample=sample, total=len(tested), rejected=len(names), names=grades_named)
    rates = [(each.grade, each.rate) for each in bands if each.rate is not None]
    if len(rates) > 1:
        digits = rate_digits(*(rate for _, rate in rates))
        first, last = ({"grade": grade, "rate": percent(rate, digits)} for grade, rate in (rates[0], rates[-1]))
        sign = 1 if rates[-1][1] >= rates[0][1] else -1
        reversals = sum(sign * (later - earlier) < 0 for (_, earlier), (_, later) in pairwise(rates))
        yield prose.say("grades.rates", first=first, last=last, reversals=reversals)


def rate_cell(prose: Prose, test: BackTest, digits: int) -> Number:
    limits = "" if test.lower is None else prose.span(percent(test.lower, digits), percent(test.upper, digits))
    return Number(percent(test.observed, digits), limits)


def set_rate_note(prose: Prose, samples: Sequence[str]) -> Text:
    """For a table with the event rates of these whole samples."""
    results = prose.results
    given = dict.fromkeys(results.sample(each).sample for each in samples if set_rate(results, each))
    return prose.say("monitoring.set_rate_note", samples=named_samples(prose, given)) if given else ""


def _as_back_test(band: Band) -> BackTest | None:
    if band.rate is None:
        return None
    return BackTest(
        model=band.model,
        sample=band.sample,
        rows=band.rows,
        observed=band.rate,
        lower=band.rate_lower,
        upper=band.rate_upper,
        expected=band.risk,
        p_value=band.p_value,
    )


def _table(prose: Prose, samples: Sequence[str]) -> Table:
    results = prose.results
    model = results.models[0]
    by_sample = {sample: grades_in(results, model.name, sample) for sample in samples}
    every = [each for bands in by_sample.values() for each in bands]
    digits = rate_digits(*(each.risk or each.rate for each in every))
    has_counts = results.outcome.traits.has_classes
    is_tested = any(each.p_value is not None for each in every)
    wanted = {"rows": True, "events": has_counts, "observed": True, "expected": model.has_calibration}
    names = [name for name, is_wanted in (wanted | {"jeffreys": is_tested}).items() if is_wanted]

    def row(label: str, rows: int, events: float | None, test: BackTest | None) -> TableRow:
        if test is None or test.observed is None:
            return label, count_cell(rows), *[""] * (len(names) - 1)
        cells: dict[str, Cell] = {
            "rows": count_cell(rows),
            "events": count_cell(None if events is None else round(events)),
            "observed": rate_cell(prose, test, digits),
            "expected": Number(percent(test.expected, digits)),
            "jeffreys": "" if test.p_value is None else p_cell(test.p_value),
        }
        return label, *(cells[name] for name in names)

    groups = {}
    for sample, bands in by_sample.items():
        own = [row(str(each.grade), each.rows, each.observed, _as_back_test(each)) for each in bands]
        summary = results.sample(sample)
        whole = row(prose.plain("grades.all"), summary.used, summary.events, back_test_of(results, model.name, sample))
        groups[data_heading(prose, sample)] = [*own, whole]
    columns = (
        text_column(prose, "grades.column"),
        *number_columns(prose, *(f"monitoring.column.{name}" for name in names)),
    )
    notes = [prose.say("grades.note", is_tested=is_tested), set_rate_note(prose, samples)]
    if any(each.withheld for each in every):
        notes.append(prose.say("grades.withheld_note", fewest=FEWEST_SUBJECTS))
    if any(sum(each.rows for each in bands) < results.sample(sample).used for sample, bands in by_sample.items()):
        notes.append(prose.say("grades.ungraded_note"))
    return Table(
        "grade-tests",
        prose.say("grades.caption", where=prose.where(samples)),
        columns,
        grouped(groups),
        table_notes(*notes),
    )


def concentration_values(prose: Prose) -> dict[str, object]:
    """For a sentence on the last sample beside the first; nothing without grades."""
    whole = prose.results.rows(Concentration, group=None)
    if not whole:
        return {}
    first, last = whole[0], whole[-1]
    return {
        "last": last,
        "first": None if first is last else first,
        "first_name": prose.data_name(prose.results.sample(first.sample).sample),
        "has_risen": last.p_value is not None and last.p_value < SIGNIFICANCE,
    }


def concentration_results(prose: Prose) -> list[Text]:
    values = concentration_values(prose)
    return [pointing(prose, prose.say("grades.concentration", **values), ["concentration"])] if values else []


def _concentration_table(prose: Prose) -> Iterator[Table]:
    """Whole samples, and the latest period."""
    results = prose.results
    levels = {each.group: each.level for each in results.periods}
    rows = tuple(
        (
            levels[each.group] if each.group else data_heading(prose, each.sample),
            each.largest,
            Number(percent(each.largest_share, 1)),
            Number(number(each.herfindahl, 3)),
            Number(number(each.variation, 2)),
            "" if each.p_value is None else p_cell(each.p_value),
        )
        for each in results.concentration
        if each.group is None or each is results.concentration[-1]
    )
    if not rows:
        return
    names = ("share", "herfindahl", "variation", "p")
    columns = (
        text_column(prose, "stability.column"),
        text_column(prose, "grades.concentration_column.largest"),
        *number_columns(prose, *(f"grades.concentration_column.{name}" for name in names)),
    )
    note = prose.say("grades.concentration_note", grades=results.concentration[0].grades)
    yield Table("concentration", prose.say("grades.concentration_caption"), columns, rows, (note,))
