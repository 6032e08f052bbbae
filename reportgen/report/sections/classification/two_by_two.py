"""The confusion matrix as a 2 x 2 table: results down the side, outcomes across the top."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from reportgen.prose.speaker import Prose
from reportgen.prose.text import Text
from reportgen.report.document import Cell, Column, Table
from reportgen.report.evidence import uncorrected
from reportgen.report.narrative.decisions import called
from reportgen.report.sections.cells import TableRow, count_cell, grouped, number_columns, text_column
from reportgen.report.sentences import table_notes
from reportgen.results.diagnostic import Indeterminate
from reportgen.results.tables import Results
from reportgen.study.validation_methods import DEVELOPMENT, method_of

MOST_ACROSS = 4
_MOST_WITH_TOTALS = 2


class ModelAtCutoff(NamedTuple):
    """One model at one cut-off, in one sample."""

    model: str
    sample: str
    at: float | None


class Counts(NamedTuple):
    tp: int
    fp: int
    fn: int
    tn: int


Grid = Mapping[
    str, Mapping[str, ModelAtCutoff]
]  # by the heading of a group of rows, then by the heading over its columns


def counts_at(results: Results, point: ModelAtCutoff, group: str | None = None) -> Counts | None:
    """Counts are never corrected for optimism."""
    rows = [results.measure(point.model, uncorrected(point.sample), name, point.at, group) for name in Counts._fields]
    known = [row.estimate for row in rows if row and row.estimate is not None]
    if len(known) < len(rows):
        return None
    tp, fp, fn, tn = known  # means, after multiple imputation
    return Counts(round(tp), round(fp), round(tp + fn) - round(tp), round(fp + tn) - round(fp))


def is_mean_over_sets(results: Results, model: str, sample: str) -> bool:
    """Whether its counts are, because the sample or the data that it was fitted to were multiply imputed."""
    used = {results.sample(sample).sample, *(() if results.model(model).fixed else (DEVELOPMENT,))}
    columns = set(results.model(model).columns)
    return any(each.sample in used and columns.intersection(each.columns) for each in results.imputations)


def two_by_two_table(prose: Prose, model: str, samples: Sequence[str]) -> Iterator[Table]:
    """Of one model at each of its cut-offs; nothing where outcomes are not counted."""
    cutoffs = prose.results.model(model).cutoffs
    points = [ModelAtCutoff(model, sample, at) for sample in samples for at in cutoffs]
    points = [each for each in points if counts_at(prose.results, each)]
    if not points:
        return
    samples_go_across = len(cutoffs) > MOST_ACROSS or len(cutoffs) < len(samples) <= MOST_ACROSS
    grid: dict[str, dict[str, ModelAtCutoff]] = {}
    for point in points:
        sample = prose.sample_name(point.sample)
        cutoff = prose.plain("decisions.cutoff", cutoff=point.at) if len(cutoffs) > 1 else ""
        down, across = (cutoff, sample) if samples_go_across else (sample, cutoff)
        grid.setdefault(down, {})[across] = point
    caption = prose.say(
        "two_by_two.caption",
        model=model,
        where=prose.where([uncorrected(each) for each in samples]),
        positive=called(prose, model, cutoffs[0]) if len(cutoffs) == 1 else "",
    )
    yield table_of(prose, "two-by-two", caption, grid)


def table_of(prose: Prose, key: str, caption: Text, grid: Grid) -> Table:
    spanners = list(dict.fromkeys(spanner for points in grid.values() for spanner in points))
    headings = ["two_by_two.event", "two_by_two.no_event"]
    has_totals = len(spanners) <= _MOST_WITH_TOTALS
    if has_totals:
        headings.append("two_by_two.total")
    columns: list[Column] = [text_column(prose, "two_by_two.result")]
    for spanner in spanners:
        columns += number_columns(prose, *headings, spanner=spanner)
    groups = {
        heading: _rows(prose, [points.get(spanner) for spanner in spanners], has_totals)
        for heading, points in grid.items()
    }
    points = [point for each in grid.values() for point in each.values()]
    return Table(key, caption, tuple(columns), grouped(groups), table_notes(*_notes(prose, points)))


def _rows(prose: Prose, points: Sequence[ModelAtCutoff | None], has_totals: bool) -> list[TableRow]:
    def cells(pair: tuple[int, int] | None) -> list[Cell]:
        both: list[Cell] = [*map(count_cell, (*pair, sum(pair)))] if pair else ["", "", ""]
        return both if has_totals else both[:2]

    counts = [point and counts_at(prose.results, point) for point in points]
    lines = {
        "positive": [each and (each.tp, each.fp) for each in counts],
        "negative": [each and (each.fn, each.tn) for each in counts],
    }
    if has_totals:
        lines["total"] = [each and (each.tp + each.fn, each.fp + each.tn) for each in counts]
    left_out = [point and _left_out(prose.results, point) for point in points]
    if any(sum(each) for each in left_out if each):
        lines["left_out"] = left_out
    return [
        (prose.plain(f"two_by_two.{name}"), *(cell for pair in pairs for cell in cells(pair)))
        for name, pairs in lines.items()
    ]


def _left_out(results: Results, point: ModelAtCutoff) -> tuple[int, int] | None:
    """The rows with and without the event for which this model gave no result."""
    for row in results.rows(Indeterminate, model=point.model, sample=uncorrected(point.sample)):
        return row.events, row.rows - row.events
    return None


def _notes(prose: Prose, points: Sequence[ModelAtCutoff]) -> Iterator[Text]:
    results = prose.results
    if any(method_of(point.sample).corrected for point in points):
        yield prose.say("two_by_two.apparent")
    if any(sum(_left_out(results, point) or ()) for point in points):
        yield prose.say("two_by_two.left_out_note")
    if any(is_mean_over_sets(results, point.model, point.sample) for point in points):
        yield prose.say("two_by_two.imputed")
    samples = [results.sample(point.sample) for point in points]
    if any(sample.has_repeats for sample in samples):
        yield prose.say("two_by_two.rows_note")
    if any(results.study.data.sampling_of(sample.sample) for sample in samples):
        yield prose.say("two_by_two.unweighted")
