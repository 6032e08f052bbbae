"""The accuracy of tests side by side, in per cent and with the counts behind it."""

from collections.abc import Iterator, Sequence

from reportgen.prose.formatting import number
from reportgen.prose.shares import PERCENTAGES, stated_percent
from reportgen.prose.speaker import Prose
from reportgen.prose.text import Text
from reportgen.report.document import Cell, Column, Table
from reportgen.report.sections.cells import (
    TableRow,
    grouped,
    measure_cell,
    model_heading,
    percent_cell,
    text_column,
    without_blanks,
)
from reportgen.report.sections.classification.accuracy_sentences import share_digits
from reportgen.report.sections.classification.cutoffs import point_heading
from reportgen.report.sections.classification.two_by_two import Counts, ModelAtCutoff, counts_at
from reportgen.report.sentences import table_notes
from reportgen.results.chosen import OF_ONE_CLASS
from reportgen.results.compared import Comparison, comparisons
from reportgen.results.diagnostic import PredictiveValue
from reportgen.results.models import ModelSummary
from reportgen.results.tables import Results
from reportgen.study.validation_methods import method_of

RATIOS = ("lr_positive", "lr_negative")
PREDICTIVE = ("ppv", "npv")


def tests_of(results: Results) -> list[ModelSummary]:
    """The models that have a chosen cut-off or need none. The test under study leads: the new one of a comparison."""
    leading = next((each.new for each in comparisons(results)), results.models[0].name)
    tests = [
        model
        for model in results.own_models
        if model.chosen_cutoffs and results.measure(model.name, model.evidence[0], OF_ONE_CLASS[0], model.cutoffs[0])
    ]
    return sorted(tests, key=lambda model: model.name != leading)


def points_of(model: ModelSummary) -> list[ModelAtCutoff]:
    return [ModelAtCutoff(model.name, sample, at) for sample in model.evidence for at in model.cutoffs]


def where_of(prose: Prose, points: Sequence[ModelAtCutoff]) -> str:
    """Of the leading test. Beside one that was resampled, a comparator made elsewhere has its apparent values."""
    return prose.where(prose.results.model(points[0].model).evidence)


def heading_of(prose: Prose, point: ModelAtCutoff) -> str:
    has_several = len(prose.results.model(point.model).evidence) > 1
    return point_heading(prose, point.model, point.at, point.sample if has_several else None)


def _ratios(results: Results) -> list[str]:
    """A survival outcome has none."""
    return [each.name for each in results.definitions if each.name in RATIOS]


def _cell(prose: Prose, point: ModelAtCutoff, name: str) -> Cell:
    row = prose.results.measure(point.model, point.sample, name, point.at)
    return percent_cell(prose, row) if row and name in PERCENTAGES else measure_cell(prose, row)


def fraction(counts: Counts | None, name: str) -> str:
    """'44/51', for a measure that is one."""
    if counts is None or name not in (*OF_ONE_CLASS, *PREDICTIVE):
        return ""
    right, wrong = {
        "sensitivity": (counts.tp, counts.fn),
        "specificity": (counts.tn, counts.fp),
        "ppv": (counts.tp, counts.fp),
        "npv": (counts.tn, counts.fn),
    }[name]
    return f"{number(right, 0)}/{number(right + wrong, 0)}"


def _plain_counts(results: Results, point: ModelAtCutoff) -> Counts | None:
    """Unless the measures are weighted or corrected, and so are not their fractions."""
    is_plain = not (method_of(point.sample).corrected or results.design(point.sample))
    return counts_at(results, point) if is_plain and not results.sample(point.sample).incomplete else None


def accuracy_table(prose: Prose, points: Sequence[ModelAtCutoff]) -> Table:
    counts = {point: _plain_counts(prose.results, point) for point in points}
    has_counts = any(counts.values())

    def rows(point: ModelAtCutoff) -> list[TableRow]:
        return without_blanks(
            (prose.label(name), *([fraction(counts[point], name)] if has_counts else []), _cell(prose, point, name))
            for name in (*OF_ONE_CLASS, *_ratios(prose.results), *PREDICTIVE)
        )

    columns = [text_column(prose, "tables.column.measure")]
    if has_counts:
        columns.append(Column(prose.plain("diagnostic.column.fraction"), "right"))
    columns.append(Column(prose.plain("diagnostic.column.estimate")))
    body = grouped({heading_of(prose, point): rows(point) for point in points})
    caption = prose.say("diagnostic.accuracy.caption", where=where_of(prose, points))
    notes = table_notes(prose.say("diagnostic.accuracy.note"), *_dash_note(prose, points))
    return Table("accuracy-measures", caption, tuple(columns), body, notes)


def _dash_note(prose: Prose, points: Sequence[ModelAtCutoff]) -> Iterator[Text]:
    rows = (prose.results.measure(each.model, each.sample, name, each.at) for each in points for name in RATIOS)
    if any(row and row.lower is None for row in rows):
        yield prose.say("diagnostic.accuracy.empty_cell")


def leading_table(prose: Prose, points: Sequence[ModelAtCutoff], most_prevalences: int) -> Table:
    """For page one: the test beside its comparator with their difference, or the test in each sample."""
    is_comparison = len({point.model for point in points}) > 1
    gaps = [_difference(prose, points, name) for name in OF_ONE_CLASS] if is_comparison else []
    rows: list[tuple[Cell, ...]] = [
        (prose.label(name), *(_cell(prose, point, name) for point in points))
        for name in (*OF_ONE_CLASS, *_ratios(prose.results))
    ]
    columns = [
        text_column(prose, "tables.column.measure"),
        *(Column(column_heading(prose, each, points)) for each in points),
    ]
    if any(gaps):
        columns.append(Column(prose.plain("diagnostic.column.difference")))
        rows[: len(OF_ONE_CLASS)] = [(*row, gap) for row, gap in zip(rows, gaps, strict=False)]
    rows += _predictive_rows(prose, points, most_prevalences)
    samples = [point.sample for point in points if point.model == points[0].model]
    caption = prose.say("diagnostic.page.caption", where=prose.where(samples), is_comparison=any(gaps))
    return Table("headline", caption, tuple(columns), tuple(without_blanks(rows)))


def column_heading(prose: Prose, point: ModelAtCutoff, among: Sequence[ModelAtCutoff]) -> str:
    """The sample where only that differs, else the test."""
    if len(among) > 1 and len({each.model for each in among}) == 1:
        return prose.sample_name(point.sample)
    return model_heading(prose, point.model)


def _difference(prose: Prose, points: Sequence[ModelAtCutoff], name: str) -> Cell:
    own, other = points
    for gap in Comparison(own.model, other.model).differences(prose.results, own.sample):
        if (gap.name, gap.at) == (name, own.at):
            return percent_cell(prose, gap)
    return ""


def _predictive_rows(prose: Prose, points: Sequence[ModelAtCutoff], most: int) -> Iterator[tuple[Cell, ...]]:
    """At the stated prevalences; without one, at the sample's own."""
    results = prose.results
    prevalences = list(dict.fromkeys(results.study.decision.prevalences))[:most]
    if not prevalences:
        for name in PREDICTIVE:
            yield prose.plain(f"diagnostic.page.{name}", prevalence=""), *(_cell(prose, each, name) for each in points)
    for prevalence in prevalences:
        for name in PREDICTIVE:
            found = (
                results.rows(PredictiveValue, name=name, prevalence=prevalence, **each._asdict()) for each in points
            )
            cells = (percent_cell(prose, rows[0], share_digits(prevalence)) if rows else "" for rows in found)
            yield prose.plain(f"diagnostic.page.{name}", prevalence=stated_percent(prevalence)), *cells
