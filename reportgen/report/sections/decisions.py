"""What the predictions mean for decisions: cut-offs, decision curves and risk bands, on the evidence that counts."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from reportgen.prose.formatting import cutoff, number, percent, threshold
from reportgen.prose.speaker import Prose
from reportgen.prose.text import Text
from reportgen.report.document import Block, Cell, Column, Number, Section, Table
from reportgen.report.evidence import best_internal, uncorrected
from reportgen.report.sections import plates
from reportgen.report.sections.cells import (
    NET_BENEFIT,
    MeasureKey,
    TableRow,
    chosen_cutoffs,
    count_cell,
    grouped,
    measure_cell,
    measure_notes,
    measures_of,
    model_heading,
    number_columns,
    p_cell,
    text_column,
    without_blanks,
)
from reportgen.report.sections.sentences import paragraph, table_notes
from reportgen.results.judgements import Finding
from reportgen.results.performance import FEWEST_SUBJECTS, Band
from reportgen.results.tables import Results
from reportgen.study.validation_methods import method_of

_MOST_COLUMNS = 4
_OF_OTHER_MODELS = ("sensitivity", "specificity", "classification_error", NET_BENEFIT)


class _Place(NamedTuple):
    sample: str
    cutoff: float


class _Body(NamedTuple):
    columns: list[Column]
    rows: tuple[TableRow, ...]


def decisions_section(prose: Prose) -> Iterator[Section]:
    """A subsection of the validation whose evidence counts."""
    if not prose.results.outcome.traits.is_risk:
        return
    samples = prose.results.models[0].evidence
    if blocks := (*_cutoffs(prose, samples), *_curves(prose, samples), *_bands(prose, samples)):
        yield Section("decisions", prose.plain("decisions.heading"), blocks)


def _cutoffs(prose: Prose, samples: Sequence[str]) -> Iterator[Block]:
    results = prose.results
    cutoffs = results.outcome.cutoffs
    arrange = _side_by_side if len(samples) * len(cutoffs) <= _MOST_COLUMNS else _one_under_another
    body = arrange(prose, samples)
    if not body.rows:
        return
    source = prose.say("decisions.chosen" if chosen_cutoffs(results) else "decisions.defaults", number=len(cutoffs))
    yield paragraph(prose.say("decisions.positive"), source, *_benefit(prose, samples))
    notes = list(measure_notes(prose, body.rows, _measures(results)))
    if method_of(samples[0]).corrected and measures_of(results, "count"):
        notes.append(prose.say("decisions.apparent_counts"))
    caption = prose.say("decisions.caption", cutoffs=cutoffs, where=prose.where(samples))
    columns = (text_column(prose, "tables.column.measure"), *body.columns)
    yield Table("classification", caption, columns, body.rows, table_notes(*notes))


def _side_by_side(prose: Prose, samples: Sequence[str]) -> _Body:
    places = [_Place(sample, at) for sample in samples for at in prose.results.outcome.cutoffs]
    columns = []
    for place in places:
        spanner = prose.sample_name(place.sample) if len(samples) > 1 else ""
        columns.append(Column(prose.plain("decisions.cutoff", cutoff=cutoff(place.cutoff)), spanner=spanner))
    models = [model.name for model in prose.results.own_models]
    return _Body(columns, grouped({model_heading(prose, model): _rows(prose, model, places) for model in models}))


def _one_under_another(prose: Prose, samples: Sequence[str]) -> _Body:
    groups = {}
    for model in prose.results.own_models:
        for at in prose.results.outcome.cutoffs:
            heading = prose.plain("decisions.cutoff_of_model", cutoff=cutoff(at), model=model.name)
            groups[heading] = _rows(prose, model.name, [_Place(sample, at) for sample in samples])
    return _Body([Column(prose.sample_name(sample)) for sample in samples], grouped(groups))


def _measures(results: Results) -> list[MeasureKey]:
    return measures_of(results, "count", "classification")


def _rows(prose: Prose, model: str, places: Sequence[_Place]) -> list[TableRow]:
    names = [key.name for key in _measures(prose.results)]
    if model != prose.results.models[0].name:
        names = [name for name in names if name in _OF_OTHER_MODELS]
    return without_blanks((prose.label(name), *(_cell(prose, model, name, each) for each in places)) for name in names)


def _cell(prose: Prose, model: str, name: str, place: _Place) -> Cell:
    """Counts are never corrected for optimism."""
    is_count = prose.results.definition(name).role == "count"
    sample = uncorrected(place.sample) if is_count else place.sample
    return measure_cell(prose, prose.results.measure(model, sample, name, place.cutoff))


def _benefit(prose: Prose, samples: Sequence[str]) -> Iterator[Text]:
    """The ranges that the findings stand by: noise lifts any curve above the defaults here and there."""
    results = prose.results
    model = results.models[0].name
    validated = [sample for sample in samples if method_of(sample).validates]
    curves = {sample: points for sample in validated if (points := results.curve(model, sample, "decision"))}
    if not curves:
        return
    gains = {each.sample: each.values for each in results.rows(Finding, code="net_benefit", model=model)}
    found = [(prose.place(sample), gains.get(sample)) for sample in curves]
    highest = max(points[-1].x for points in curves.values())
    yield prose.say("decisions.benefit", model=model, highest=threshold(highest), found=found)


def _curves(prose: Prose, samples: Sequence[str]) -> list[Block]:
    figures = []
    if len(samples) == 1:
        for view in plates.views(prose, "distribution", samples):
            figures.append((plates.distribution_plate(view, "distribution"), view))
    for view in plates.views(prose, "decision", samples, every_model=True):
        figures.append((plates.decision_plate(view), view))
    return plates.arranged(figures)


def _bands(prose: Prose, samples: Sequence[str]) -> Iterator[Block]:
    """A correction has no bands, so held-out rows stand in for it."""
    bands = prose.results.rows(Band, model=prose.results.models[0].name)
    banded = {band.sample for band in bands}
    shown = [each for each in samples if each in banded] or best_internal(banded)
    if not shown:
        return
    groups = {
        prose.sample_name(sample): [_band_row(prose, band) for band in bands if band.sample == sample]
        for sample in shown
    }
    events = prose.plain("tables.column.events")
    risk = prose.plain("decisions.bands.risk")
    columns = (
        text_column(prose, "decisions.bands.predicted_risk"),
        *number_columns(prose, "tables.column.rows"),
        *number_columns(prose, "decisions.bands.observed", "decisions.bands.expected", spanner=events),
        *number_columns(prose, "decisions.bands.predicted", "decisions.bands.observed", spanner=risk),
        *number_columns(prose, "tables.column.p"),
    )
    notes = [prose.say("decisions.bands.note"), prose.say("decisions.bands.outcome_note")]
    if any(band.withheld and band.sample in shown for band in bands):
        notes.append(prose.say("decisions.bands.withheld", fewest=FEWEST_SUBJECTS))
    caption = prose.say("decisions.bands.caption", where=prose.where(shown))
    yield Table("bands", caption, columns, grouped(groups), table_notes(*notes))


def _band_row(prose: Prose, band: Band) -> TableRow:
    label = prose.plain("decisions.bands.band", lower=band.lower, upper=band.upper)
    if not band.rows or band.expected is None:
        return label, count_cell(band.rows)
    rate = None if band.observed is None else band.observed / band.rows
    limits = "" if band.rate_lower is None else prose.span(percent(band.rate_lower, 1), percent(band.rate_upper, 1))
    are_counted = prose.results.outcome.traits.has_classes
    return (
        label,
        count_cell(band.rows),
        Number(number(band.observed, 0 if are_counted else 1)),
        Number(number(band.expected, 1)),
        Number(percent(band.expected / band.rows, 1)),
        Number(percent(rate, 1), limits),
        p_cell(band.p_value),
    )
