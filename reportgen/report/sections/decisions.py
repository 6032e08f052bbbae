"""What the predictions mean for decisions: cut-offs, decision curves and risk bands, on the evidence that counts."""

from collections.abc import Iterator, Sequence

from reportgen.prose.formatting import (
    cutoff,
    model_name,
    number,
    percent,
    place,
    sample_name,
    sentence,
    threshold,
    threshold_range,
    words,
)
from reportgen.prose.text import Ref, Text
from reportgen.report.document import Block, Cell, Column, Number, Section, Table
from reportgen.report.sections import plates
from reportgen.report.sections.cells import (
    Row,
    chosen_cutoffs,
    count_cell,
    grouped,
    keys_of,
    measure_cell,
    measure_notes,
    p_cell,
)
from reportgen.report.sections.prose import of_first, paragraph, subject, where
from reportgen.results.performance import Band, Benefit
from reportgen.results.tables import Results
from reportgen.study.validation_methods import APPARENT, BOOTSTRAP, CROSS_VALIDATION, LEAVE_CLUSTER_OUT, SPLIT

_MOST_COLUMNS, _MOST_RANGES = 4, 3
_OF_OTHER_MODELS = ("sensitivity", "specificity", "classification_error", "net_benefit")


def decision_sections(results: Results) -> Iterator[Section]:
    if results.outcome.link == "identity":
        return
    samples = results.models[0].evidence
    blocks = (*_cutoffs(results, samples), *_curves(results, samples), *_bands(results, samples))
    if blocks:
        yield Section("decisions", "Cut-offs and decisions", blocks)


def _cell(results: Results, model: str, name: str, sample: str, at: float) -> Cell:
    """Counts are never corrected for optimism."""
    counted = sample == BOOTSTRAP and results.definition(name).role == "count"
    return measure_cell(results, results.measure(model, APPARENT if counted else sample, name, at))


def _rows(results: Results, model: str, places: Sequence[tuple[str, float]]) -> list[Row]:
    names = [name for name, _ in keys_of(results, "count", "classification")]
    shown = names if model == results.models[0].name else [name for name in names if name in _OF_OTHER_MODELS]
    rows = (
        (results.definition(name).label, *(_cell(results, model, name, *each) for each in places)) for name in shown
    )
    return [row for row in rows if any(row[1:])]


def _cutoffs(results: Results, samples: Sequence[str]) -> Iterator[Block]:
    """Cut-offs stand side by side while they fit, and else one under another."""
    cutoffs, models = results.outcome.cutoffs, [model.name for model in results.own_models]
    if len(samples) * len(cutoffs) <= _MOST_COLUMNS:
        places = [(sample, at) for sample in samples for at in cutoffs]
        columns = [
            Column(f"Cut-off {cutoff(at)}", spanner=sample_name(sample) * (len(samples) > 1)) for sample, at in places
        ]
        rows = grouped({sentence(model_name(model)): _rows(results, model, places) for model in models})
    else:
        columns = [Column(sample_name(sample)) for sample in samples]
        headings = {
            (model, at): f"Cut-off {cutoff(at)}" + f", {model_name(model)}" * (len(models) > 1)
            for model in models
            for at in cutoffs
        }
        rows = grouped(
            {
                heading: _rows(results, model, [(sample, at) for sample in samples])
                for (model, at), heading in headings.items()
            }
        )
    if not rows:
        return
    source = (
        "The authors chose the cut-off{s}." if chosen_cutoffs(results) else "The cut-offs are defaults, not advice."
    )
    yield paragraph(
        ("A risk at or above a cut-off counts as positive (", Ref("classification"), ")."),
        source.format(s="s" * (len(cutoffs) > 1)),
        *_ranges(results, samples),
    )
    notes = measure_notes(results, rows) + ["The counts are apparent, not corrected."] * (
        samples[0] == BOOTSTRAP and bool(keys_of(results, "count"))
    )
    which = f" at the cut-off {cutoff(cutoffs[0])}" if len(cutoffs) == 1 else " at each cut-off"
    yield Table(
        "classification",
        f"Performance{which} {where(samples)}.",
        (Column("Measure", "left"), *columns),
        rows,
        (" ".join(notes),),
    )


def _ranges(results: Results, samples: Sequence[str]) -> Iterator[Text]:
    model = results.models[0]
    curves = {sample: points for sample in samples if (points := results.curve(model.name, sample, "decision"))}
    if curves:
        said = "; ".join(
            f"{_spans(results.rows(Benefit, model=model.name, sample=each))} {place(each)}" for each in curves
        )
        highest = max(points[-1].x for points in curves.values())
        yield (
            f"Of the thresholds up to {threshold(highest)}, the estimated net benefit of {subject(results, model)} is "
            f"above that of treating all or none at {said}."
        )


def _spans(ranges: Sequence[Benefit]) -> str:
    widest = sorted(ranges, key=lambda each: each.lower - each.upper)[:_MOST_RANGES]
    return (
        words([threshold_range(each) for each in ranges if each in widest] + ["others"] * (len(ranges) > len(widest)))
        or "no threshold"
    )


def _curves(results: Results, samples: Sequence[str]) -> list[Block]:
    figures = [
        (plates.decision_plate(view), view) for view in plates.views(results, "decision", samples, every_model=True)
    ]
    for view in plates.views(results, "distribution", samples if len(samples) == 1 else []):
        figures.insert(0, (plates.distribution_plate(view, "distribution"), view))
    return plates.arranged(figures)


def _band_row(band: Band, whole_events: bool) -> Row:
    label = f"{cutoff(band.lower)} to {'under ' * (band.upper < 1)}{cutoff(band.upper)}"
    if not band.rows:
        return label, count_cell(0)
    rate = None if band.observed is None else band.observed / band.rows
    limits = "" if band.rate_lower is None else f"{percent(band.rate_lower, 1)} to {percent(band.rate_upper, 1)}"
    events = (Number(number(band.observed, 0 if whole_events else 1)), Number(number(band.expected, 1)))
    return (
        label,
        count_cell(band.rows),
        *events,
        Number(percent(band.expected / band.rows, 1)),
        Number(percent(rate, 1), limits),
        p_cell(band.p_value),
    )


def _bands(results: Results, samples: Sequence[str]) -> Iterator[Block]:
    """The bootstrap has no bands, so held-out rows stand in for it."""
    own = results.rows(Band, model=results.models[0].name)
    banded = {band.sample for band in own}
    shown = [each for each in samples if each in banded] or [
        each for each in (CROSS_VALIDATION, LEAVE_CLUSTER_OUT, SPLIT, APPARENT) if each in banded
    ][:1]
    if not shown:
        return
    whole = results.outcome.time is None
    rows = grouped(
        {sample_name(sample): [_band_row(band, whole) for band in own if band.sample == sample] for sample in shown}
    )
    columns = (
        Column("Predicted risk", "left"),
        Column("Rows"),
        *(Column(heading, spanner="Events") for heading in ("Observed", "Expected")),
        *(Column(heading, spanner="Risk") for heading in ("Predicted", "Observed")),
        Column("p"),
    )
    note = (
        "Brackets hold Jeffreys 95% intervals. The Jeffreys test is one-sided: p is small where the predictions "
        "understate the risk."
    )
    note += "" if whole else " Observed events allow for censoring."
    yield Table("bands", sentence(f"risk bands{of_first(results)} {where(shown)}."), columns, rows, (note,))
