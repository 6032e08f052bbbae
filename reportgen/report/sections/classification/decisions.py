"""What the predictions mean for decisions: cut-offs, decision curves and risk bands, on the evidence that counts."""

from collections.abc import Iterator, Sequence

from reportgen.prose.formatting import number, percent
from reportgen.prose.speaker import Prose
from reportgen.report.document import Block, Number, Section, Table
from reportgen.report.evidence import best_internal
from reportgen.report.narrative.decisions import band_results, benefit_results
from reportgen.report.sections import plates
from reportgen.report.sections.cells import (
    TableRow,
    count_cell,
    grouped,
    number_columns,
    p_cell,
    rate_cell,
    text_column,
)
from reportgen.report.sections.classification.cutoffs import cutoff_sentences, cutoff_tables
from reportgen.report.sections.classification.score_bands import gini_sentence, score_band_sentence, score_band_table
from reportgen.report.sentences import keys_of, paragraphs, pointing, table_notes
from reportgen.results.performance import FEWEST_SUBJECTS, Band


def decisions_section(prose: Prose) -> Iterator[Section]:
    """A subsection of the validation whose evidence counts."""
    if not prose.results.outcome.traits.is_risk:
        return
    samples = prose.results.models[0].evidence
    tables = cutoff_tables(prose, samples)
    curves = _curves(prose, samples)
    said = paragraphs([*cutoff_sentences(prose, samples, tables), *benefit_results(prose, keys_of(curves))])
    if blocks := (*said, *tables, *curves, *_bands(prose), *_of_score(prose, samples)):
        yield Section("decisions", prose.plain("decisions.heading"), blocks)


def _of_score(prose: Prose, samples: Sequence[str]) -> list[Block]:
    model = prose.results.models[0].name
    if prose.results.models[0].has_calibration:
        return []
    views = plates.views(prose, "cap", samples)
    curves = plates.arranged([(plates.cap_plate(view, plates.key_for("cap", view)), view) for view in views])
    tables = list(score_band_table(prose, model, samples))
    said = [
        pointing(prose, gini_sentence(prose, model, samples[0]), keys_of(curves)),
        pointing(prose, score_band_sentence(prose, model, samples[0]), keys_of(tables)),
    ]
    return [*paragraphs(said), *curves, *tables]


def _curves(prose: Prose, samples: Sequence[str]) -> list[Block]:
    figures = []
    if len(samples) == 1 and prose.results.models[0].has_calibration:  # page one has that of a score
        for view in plates.views(prose, "distribution", samples):
            figures.append((plates.distribution_plate(view, "distribution"), view))
    for view in plates.views(prose, "decision", samples, every_model=True):
        figures.append((plates.decision_plate(view), view))
    return plates.arranged(figures)


def bands_in(prose: Prose, sample: str) -> list[Band]:
    return prose.results.rows(Band, grade=None, model=prose.results.models[0].name, sample=sample)


def banded_samples(prose: Prose) -> list[str]:
    """Those whose bands are shown. A correction has none, so held-out rows stand in for it."""
    if not prose.shows("risk_bands"):
        return []
    model = prose.results.models[0]
    banded = {band.sample for band in prose.results.rows(Band, grade=None, model=model.name)}
    return [each for each in model.evidence if each in banded] or best_internal(banded)


def _bands(prose: Prose) -> Iterator[Block]:
    if shown := banded_samples(prose):
        yield from paragraphs(band_results(prose, shown[0], ["bands"]))
        yield band_table(prose, shown)


def band_table(prose: Prose, shown: Sequence[str]) -> Table:
    bands = [band for sample in shown for band in bands_in(prose, sample)]
    counts = _band_counts(prose, shown)
    groups = {
        prose.sample_name(sample): [_band_row(prose, band, counts) for band in bands if band.sample == sample]
        for sample in shown
    }
    events = prose.plain("tables.column.events")
    risk = prose.plain("decisions.bands.risk")
    columns = (
        text_column(prose, "decisions.bands.predicted_risk"),
        *number_columns(prose, "tables.column.rows"),
        *number_columns(prose, *(f"decisions.bands.{name}" for name in counts), spanner=events),
        *number_columns(prose, "decisions.bands.predicted", "decisions.bands.observed", spanner=risk),
        *number_columns(prose, "tables.column.p"),
    )
    notes = [prose.say("decisions.bands.note"), prose.say("decisions.bands.outcome_note") if counts else ""]
    if any(band.withheld for band in bands):
        notes.append(prose.say("decisions.bands.withheld", fewest=FEWEST_SUBJECTS))
    caption = prose.say("decisions.bands.caption", where=prose.where(shown))
    return Table("bands", caption, columns, grouped(groups), table_notes(*notes))


def _band_counts(prose: Prose, samples: Sequence[str]) -> list[str]:
    """Weighted samples have no expected events, and observed ones only where those are counted."""
    if not all(map(prose.results.design, samples)):
        return ["observed", "expected"]
    return ["observed"] if prose.results.outcome.traits.has_classes else []


def band_name(prose: Prose, band: Band) -> str:
    return prose.plain("decisions.bands.band", lower=band.lower, upper=band.upper)


def _band_row(prose: Prose, band: Band, counts: Sequence[str]) -> TableRow:
    label = band_name(prose, band)
    if band.risk is None:
        return label, count_cell(band.rows)
    are_counted = prose.results.outcome.traits.has_classes
    events = {"observed": number(band.observed, 0 if are_counted else 1), "expected": number(band.expected, 1)}
    return (
        label,
        count_cell(band.rows),
        *(Number(events[name]) for name in counts),
        Number(percent(band.risk, 1)),
        rate_cell(prose, band),
        p_cell(band.p_value),
    )
