"""Performance at each of several horizons."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

from reportgen.prose.formatting import percent
from reportgen.prose.speaker import Prose
from reportgen.prose.text import Text, capital, unstyled
from reportgen.report.document import Block, Cell, Column, Figure, Number, RowGroup, Section, Table
from reportgen.report.figures import over_time
from reportgen.report.figures.view import View
from reportgen.report.narrative.decisions import called
from reportgen.report.narrative.horizons import horizon_results
from reportgen.report.sections import plates
from reportgen.report.sections.cells import (
    TableRow,
    count_cell,
    measure_cell,
    measure_notes,
    number_columns,
    text_column,
)
from reportgen.report.sentences import among, keys_of, paragraphs, sentences, table_notes
from reportgen.results.chosen import NET_BENEFIT, MeasureKey, chosen_measures
from reportgen.results.tables import Results
from reportgen.study.validation_methods import SPLIT

_USUAL_MEASURES = ("auc", "oe_ratio", "calibration_slope", "brier", "scaled_brier")
_AT_A_CUTOFF = ("sensitivity", "specificity", "ppv", "npv", NET_BENEFIT)
_MOST_MEASURES = 5
_MOST_ROWS = 60  # past which only the first model is tabulated
_MOST_CALIBRATION_PLOTS = 4
_MOST_OVERLAID = 4
# The tables and figures of other sections that do not name their horizon, by key or by its first part.
_AT_THE_LEADING_HORIZON = (
    *("headline", "main-performance", "fixed-performance", "internal-performance", "external-performance"),
    *("pooled-performance", "subgroup-performance", "cluster-performance", "differences", "tests", "updates"),
    *("classification", "bands", "score-bands", "sensitivity-analyses", "secondary-measures", "rounding"),
    *("accuracy-measures", "predictive-values"),
    *("calibration", "distribution", "decision", "groups", "subgroups", "clusters", "instability"),
    *("missing-information", "complete-rows"),
    *("period-performance", "period-comparators", "trend", "cusum", "outcome-trend", "measure-trend", "grade-tests"),
    *("grade-rates", "ranking", "decline", "back-test", "previous-figures"),
)


def horizons_section(prose: Prose) -> Iterator[Section]:
    if len(prose.results.outcome.horizons) < 2:
        return
    shown = (*_performance_table(prose), *_figure(prose), *_cutoff_table(prose), *_calibration_plots(prose))
    yield Section(
        "horizons", prose.plain("horizons.heading"), (*paragraphs(horizon_results(prose, keys_of(shown))), *shown)
    )


def naming_its_horizon(prose: Prose, block: Block) -> Block:
    """With several, a table or figure of another section says which it shows."""
    if not (isinstance(block, Table | Figure) and among([block.key], *_AT_THE_LEADING_HORIZON)):
        return block
    return replace(block, caption=sentences([block.caption, prose.say("horizons.elsewhere")]))


def _measures(results: Results) -> list[str]:
    """Those that the author chose come first."""
    chosen = chosen_measures(results)
    names = dict.fromkeys((*(() if chosen.is_default else chosen.names), *_USUAL_MEASURES))
    taken = {row.name for row in results.measures if row.sample in results.models[0].validated_in}
    return [name for name in names if name in taken and results.definition(name).role != "classification"]


def _performance_table(prose: Prose) -> Iterator[Table]:
    results = prose.results
    keys = [MeasureKey(name) for name in _measures(results)[:_MOST_MEASURES]]
    if not keys:
        return
    models = [model for model in results.own_models if model.has_ranking]
    is_too_long = sum(len(model.validated_in) for model in models) * len(results.outcome.horizons) > _MOST_ROWS
    rows: list[TableRow] = []
    for model in models[:1] if is_too_long else models:
        for sample in model.validated_in:
            named = model.name if len(results.own_models) > 1 else ""
            rows.append(RowGroup(prose.plain("horizons.table.group", sample=sample, model=named, called="")))
            for horizon in results.outcome.horizons:
                counts = _counts(results.at(horizon), sample)
                rows.append((prose.times(horizon), *counts, *_cells(prose, horizon, model.name, sample, keys)))
    columns = (
        text_column(prose, "horizons.table.horizon"),
        *number_columns(prose, "horizons.table.events", "horizons.table.observed"),
        *(_column(prose, key.name) for key in keys),
    )
    notes = [prose.say("horizons.table.counts"), *measure_notes(prose, rows, keys)]
    if MeasureKey("brier") in keys:
        notes.append(prose.say("horizons.table.brier"))
    if is_too_long and len(models) > 1:
        notes.append(prose.say("horizons.table.first_model_only"))
    yield Table("horizon-performance", prose.say("horizons.table.caption"), columns, tuple(rows), table_notes(*notes))


def _column(prose: Prose, measure: str) -> Column:
    """Headed briefly, since many stand side by side."""
    short = prose.short(measure)
    return Column(short if len(short) == 1 else unstyled(capital(short)))


def _counts(results: Results, sample: str) -> tuple[Cell, Cell]:
    """A split tests only some of the rows that were counted."""
    if sample == SPLIT:
        return "", ""
    data = results.sample(sample)
    return count_cell(data.events_by_horizon), Number(percent(data.observed, 1))


def _cells(prose: Prose, horizon: float, model: str, sample: str, keys: Sequence[MeasureKey]) -> list[Cell]:
    return [measure_cell(prose, prose.results.at(horizon).measure(model, sample, *key)) for key in keys]


def _cutoff_table(prose: Prose) -> Iterator[Table]:
    """Of the first model, at the author's cut-offs. Not at one for a target, which is chosen anew at each horizon."""
    results = prose.results
    model = results.models[0]
    cutoffs = [at for at in model.chosen_cutoffs if at is None or at != model.target_cutoff]
    names = [name for name in _AT_A_CUTOFF if model.has_calibration or name != NET_BENEFIT]
    rows: list[TableRow] = []
    for sample in model.evidence:
        for at in cutoffs:
            heading = "" if at is None else called(prose, model.name, at)
            rows.append(RowGroup(prose.plain("horizons.table.group", sample=sample, model="", called=heading)))
            keys = [MeasureKey(name, at) for name in names]
            for horizon in results.outcome.horizons:
                rows.append((prose.times(horizon), *_cells(prose, horizon, model.name, sample, keys)))
    if rows:
        columns = (text_column(prose, "horizons.table.horizon"), *(_column(prose, name) for name in names))
        notes = table_notes(prose.say("horizons.table.censoring"), *measure_notes(prose, rows, map(MeasureKey, names)))
        caption = prose.say("horizons.table.cutoff_caption", number=len(cutoffs))
        yield Table("horizon-cutoffs", caption, columns, tuple(rows), notes)


def _figure(prose: Prose) -> Iterator[Figure]:
    results = prose.results
    first = results.models[0]
    view = View(prose, [first.name], first.validated_in[: plates.MOST_PANELS])
    if len(first.evidence) == 1 and len(results.own_models) > 1:
        models = [each.name for each in results.own_models if results.measure(each.name, first.evidence[0], "auc")]
        view = View(prose, models[: plates.MOST_PANELS], first.evidence) if first.name in models[:-1] else view
    if names := over_time.drawn_measures(view):
        title = prose.say(
            "horizons.figure.title",
            names=names,
            model=first.name if len(view.models) < 2 <= len(results.own_models) else "",
            where=prose.where(view.samples) if len(view.samples) == 1 else "",
        )
        yield plates.plate("over-time", over_time.over_time, view, title, prose.say("horizons.figure.detail"))


def _calibration_plots(prose: Prose) -> list[Block]:
    """At the earlier horizons; of many, at the first and some that are evenly spread after it."""
    earlier = prose.results.outcome.horizons[:-1]
    evidence = prose.results.models[0].evidence[:_MOST_OVERLAID]
    figures = []
    step = math.ceil(len(earlier) / _MOST_CALIBRATION_PLOTS)
    for place, horizon in enumerate(earlier[::step], 1):
        for view in plates.views(prose.at(horizon), "calibration", evidence):
            draw = plates.calibration_plate if len(view.samples) == 1 else plates.overlaid_calibration_plate
            figure = draw(view, f"earlier-calibration-{place}")
            caption = sentences([figure.caption, view.prose.say("horizons.elsewhere")])
            figures.append((replace(figure, caption=caption), replace(view, samples=view.samples[:1])))
    return plates.arranged(figures)


def horizon_methods(prose: Prose) -> Iterator[Text]:
    results = prose.results
    if len(results.outcome.horizons) > 1:
        yield prose.say(
            "horizons.methods.several",
            times=prose.times(*results.outcome.horizons),
            is_fitted=not all(model.fixed for model in results.own_models),
            is_refitted=bool(results.resampling),
        )


def censored_cutoff_methods(prose: Prose) -> Iterator[Text]:
    results = prose.results
    if results.outcome.traits.is_timed and any(model.cutoffs for model in results.own_models):
        yield prose.say("horizons.methods.cutoffs")
