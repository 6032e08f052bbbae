"""The model in use: its shrunk form, its nomogram, and its points chart."""

import math
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain, groupby, zip_longest
from typing import NamedTuple

from reportgen.prose.formatting import decimals, number, percent
from reportgen.prose.speaker import Prose
from reportgen.prose.text import Ref, Text, unstyled
from reportgen.report.document import Block, Cell, Column, Figure, Number, Paragraph, RowGroup, Section, Table
from reportgen.report.figures import nomogram
from reportgen.report.figures.view import View
from reportgen.report.sections.cells import (
    TableRow,
    chosen_cutoffs,
    count_cell,
    measure_cell,
    measure_notes,
    number_columns,
    text_column,
)
from reportgen.report.sections.fits.equations import equation
from reportgen.report.sentences import paragraph, sentences
from reportgen.results.bedside import ChartPoints, ChartTotal, NomogramAxis, NoNomogram, Shrinkage
from reportgen.results.chosen import NET_BENEFIT, MeasureKey
from reportgen.results.models import ModelSummary
from reportgen.results.performance import Difference
from reportgen.results.tables import Results
from reportgen.study.validation_methods import APPARENT

_NEW_EQUATION = ("shrunk", "intercept")  # the cases of shrinkage that change the model
_MOST_REQUIRED = 12  # predictors that a sentence names
_MOST_COLUMNS = 10  # of the table of totals


def bedside_section(prose: Prose) -> Iterator[Section]:
    results = prose.results
    first = results.models[0]
    plates = list(_nomogram_plates(prose, first.name))
    said = [*_nomogram_sentences(prose, first.name, plates), *_unshrunk_sentences(prose, first.name)]
    if first.required:
        columns = prose.words(map(prose.noun, first.required), _MOST_REQUIRED)
        said.append(prose.say("imputation.bedside", columns=columns, several=len(first.required) > 1))
    blocks: list[Block] = [paragraph(*said), *plates] if said else []
    blocks += _shrunk_blocks(prose, first.name)
    for place, chart in enumerate(results.rows(ModelSummary, role="points"), 1):
        blocks += _chart_blocks(prose, chart, place)
    if blocks:
        yield Section("bedside", prose.plain("bedside.heading"), tuple(blocks))


def bedside_methods(prose: Prose) -> Iterator[Text]:
    """For the section on methods."""
    results = prose.results
    cases = {each.case for each in results.rows(Shrinkage)}
    if cases & {"shrunk", "not_needed"}:
        yield prose.say("bedside.methods.shrunk")
    if "intercept" in cases:
        yield prose.say("bedside.methods.intercept")
    if results.rows(ModelSummary, role="points"):
        yield prose.say("bedside.methods.points")


class _Reach(NamedTuple):
    """The most points that a predictor can score in the nomogram."""

    column: str
    points: float


def corrections(results: Results, model: str) -> list[Shrinkage]:
    """Those that give the model another equation."""
    return [row for row in results.rows(Shrinkage, model=model) if row.case in _NEW_EQUATION]


def _shrunk_blocks(prose: Prose, model: str) -> Iterator[Block]:
    for row in corrections(prose.results, model):
        yield Paragraph(prose.say(f"bedside.shrinkage.{row.case}", row=row))
        yield equation(prose, prose.results.model(row.shrunk_model or model))


def _unshrunk_sentences(prose: Prose, model: str) -> Iterator[Text]:
    for row in prose.results.rows(Shrinkage, model=model):
        if row.case not in _NEW_EQUATION:
            yield prose.say(f"bedside.shrinkage.{row.case}", row=row)


def _reaches(axes: Sequence[NomogramAxis]) -> list[_Reach]:
    """The longest first."""
    most: dict[str, float] = {}
    for axis in axes:
        most[axis.column] = max(most.get(axis.column, 0), *(max(ruler.points) for ruler in axis.rulers))
    return sorted((_Reach(*each) for each in most.items()), key=lambda each: -each.points)


def _nomogram_sentences(prose: Prose, model: str, plates: Sequence[Figure]) -> Iterator[Text]:
    if plates:
        widest, *others = _reaches(prose.results.rows(NomogramAxis, model=model))
        yield prose.say(
            "nomogram.introduction",
            model=model,
            figures=prose.words(Ref(each.key) for each in plates),
            widest=widest,
            narrowest=others[-1] if others else None,
        )
    for row in prose.results.rows(NoNomogram, model=model):
        yield prose.say(f"nomogram.none.{row.cause}", model=model, columns=prose.words(map(prose.column, row.columns)))


def _nomogram_plates(prose: Prose, model: str) -> Iterator[Figure]:
    axes = prose.results.rows(NomogramAxis, model=model)
    if not axes:
        return
    layout = nomogram.NomogramLayout(View(prose, [model], [APPARENT]))
    parts = layout.parts()
    for place, blocks in enumerate(parts, 1):
        is_last = place == len(parts)
        title = prose.say("nomogram.title", model=model, part=place, parts=len(parts))
        has_levels = any(each.given for each in axes)
        has_folds = any(len(each.rulers) > 1 for each in axes)
        has_strata = bool(prose.results.model(model).strata)
        detail = prose.say("nomogram.detail", has_levels=has_levels, has_strata=has_strata, has_folds=has_folds)
        draw = partial(nomogram.nomogram_part, layout, blocks, is_last)
        yield Figure(
            "nomogram" if place == 1 else f"nomogram-{place}",
            sentences([title, detail if place == 1 else ""]),
            unstyled(title),
            draw,
        )


def _chart_blocks(prose: Prose, chart: ModelSummary, place: int) -> Iterator[Block]:
    parent = prose.results.model(chart.parent or "")
    if not prose.results.rows(ChartPoints, model=chart.name):
        yield paragraph(prose.say("points.empty", model=parent.name))
        return
    keys = {name: f"{name}-{place}" for name in ("points", "totals", "rounding")}
    said = [
        prose.say(
            "points.introduction",
            model=parent.name,
            points=Ref(keys["points"]),
            totals=Ref(keys["totals"]),
        )
    ]
    yield paragraph(*said, *_cost(prose, chart, parent, Ref(keys["rounding"])))
    yield _points_table(prose, chart, keys["points"])
    yield _totals_table(prose, chart, keys["totals"])
    yield _rounding_table(prose, chart, parent, keys["rounding"])


def _cost(prose: Prose, chart: ModelSummary, parent: ModelSummary, table: Ref) -> Iterator[Text]:
    """By the first measure of page one, in the sample that it leads with."""
    results = prose.results
    sample = parent.evidence[0]
    name = results.outcome.headline[0]
    own = results.measure(chart.name, sample, name)
    full = results.measure(parent.name, sample, name)
    if own and full and own.estimate is not None and full.estimate is not None:
        values = {"chart": prose.with_interval(own), "full": prose.with_interval(full)}
        yield prose.say("points.cost", sample=sample, measure=name, table=table, **values)


def _points_table(prose: Prose, chart: ModelSummary, key: str) -> Table:
    """In two halves side by side, divided between predictors."""
    lines: list[tuple[Cell, ...]] = []
    starts = []
    entries = prose.results.rows(ChartPoints, model=chart.name)
    for (column, given), own in groupby(entries, key=lambda each: (each.column, each.given)):
        conditions = [prose.plain("nomogram.given", column=name, level=level) for name, level in given.items()]
        heading = prose.plain("points.group", column=column, given=conditions)
        starts.append(len(lines))
        lines += [("" if place else heading, each.level, count_cell(each.points)) for place, each in enumerate(own)]
    divide = min([*starts[1:], len(lines)], key=lambda start: max(start, len(lines) - start))
    halves = [half for half in (lines[:divide], lines[divide:]) if half]
    columns = (
        text_column(prose, "points.predictor"),
        text_column(prose, "points.level"),
        *number_columns(prose, "nomogram.points"),
    )
    caption = prose.say("points.caption", model=chart.parent)
    return Table(key, caption, columns * len(halves), _side_by_side(halves), (prose.say("points.note"),))


def _side_by_side(blocks: Sequence[Sequence[tuple[Cell, ...]]]) -> tuple[TableRow, ...]:
    blank: tuple[Cell, ...] = ("",) * len(blocks[0][0])
    return tuple(tuple(chain(*lines)) for lines in zip_longest(*blocks, fillvalue=blank))


def _totals_table(prose: Prose, chart: ModelSummary, key: str) -> Table:
    """Down each group of columns in turn: a total, and its prediction at each horizon."""
    at_each = [prose.at(horizon) for horizon in prose.results.outcome.horizons or [None]]
    totals = [each.results.rows(ChartTotal, model=chart.name) for each in at_each]
    is_risk = prose.results.outcome.traits.is_risk
    digits = decimals(abs(totals[0][1].prediction - totals[0][0].prediction), figures=2)

    def prediction(row: ChartTotal) -> Cell:
        return Number(_risk(row.prediction) if is_risk else number(row.prediction, digits))

    lines = [(count_cell(rows[0].total), *map(prediction, rows)) for rows in zip(*totals, strict=True)]
    height = math.ceil(len(lines) / max(_MOST_COLUMNS // len(lines[0]), 1))
    blocks = [lines[start : start + height] for start in range(0, len(lines), height)]
    columns = (*number_columns(prose, "points.total"), *(Column(each.plain("points.prediction")) for each in at_each))
    return Table(key, prose.say("points.totals_caption"), columns * len(blocks), _side_by_side(blocks))


def _risk(risk: float) -> str:
    """Never 0% or 100%."""
    if risk > 0.999:
        return f"> {percent(0.999, 1)}"
    if risk < 0.0001:
        return f"< {percent(0.0001, 2)}"
    return percent(risk, 2 if risk < 0.01 else 1)


def _rounding_table(prose: Prose, chart: ModelSummary, parent: ModelSummary, key: str) -> Table:
    results = prose.results
    keys = [MeasureKey(name) for name in dict.fromkeys([*results.outcome.headline, *results.outcome.traits.compared])]
    keys += [MeasureKey(NET_BENEFIT, at) for at in chosen_cutoffs(results)]
    gaps = {(each.sample, each.name, each.at): each for each in results.rows(Difference, model=chart.name)}
    rows: list[TableRow] = []
    for sample in (parent.internal_evidence or APPARENT, *results.external_samples):
        rows.append(RowGroup(prose.sample_name(sample)))
        for each in keys:
            found = [results.measure(model.name, sample, *each) for model in (parent, chart)]
            found.append(gaps.get((sample, *each)))
            rows.append((prose.label(*each), *(measure_cell(prose, row) for row in found)))
    columns = (
        text_column(prose, "tables.column.measure"),
        *number_columns(prose, "points.full", "points.chart", "points.difference"),
    )
    notes = (sentences(measure_notes(prose, rows, keys)),)
    return Table(key, prose.say("points.rounding_caption"), columns, tuple(rows), notes)
