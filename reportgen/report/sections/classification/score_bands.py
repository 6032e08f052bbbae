"""The observed rate by band of a score, which stands in for the calibration that a score cannot have."""

from collections.abc import Iterator, Sequence

from reportgen.prose.formatting import percent
from reportgen.prose.speaker import Prose
from reportgen.prose.text import Text
from reportgen.report.document import Table
from reportgen.report.sections.cells import TableRow, count_cell, grouped, number_columns, rate_cell, text_column
from reportgen.report.sentences import table_notes
from reportgen.results.diagnostic import ScoreBand
from reportgen.results.performance import FEWEST_SUBJECTS


def score_band_table(prose: Prose, model: str, samples: Sequence[str]) -> Iterator[Table]:
    """Nothing for a model that is no score."""
    bands = {sample: prose.results.rows(ScoreBand, model=model, sample=sample) for sample in samples}
    bands = {sample: own for sample, own in bands.items() if own}
    if not bands:
        return
    columns = (
        text_column(prose, "score_bands.band"),
        *number_columns(prose, "tables.column.rows", "tables.column.events", "score_bands.rate"),
    )
    groups = {prose.sample_name(sample): [_row(prose, band) for band in own] for sample, own in bands.items()}
    notes = [prose.say("tables.intervals")]
    if any(band.withheld for own in bands.values() for band in own):
        notes.append(prose.say("decisions.bands.withheld", fewest=FEWEST_SUBJECTS))
    caption = prose.say("score_bands.caption", model=model, where=prose.where(list(bands)))
    yield Table("score-bands", caption, columns, grouped(groups), table_notes(*notes))


def score_band_sentence(prose: Prose, model: str, sample: str) -> Text:
    """The rates in the safest and the riskiest band that have one."""
    bands = [each for each in prose.results.rows(ScoreBand, model=model, sample=sample) if each.rate is not None]
    if len(bands) < 2:
        return ""
    if prose.results.model(model).higher == "safer":
        bands.reverse()
    ends = [{"rate": percent(band.rate, 1), "band": _label(prose, band)} for band in (bands[0], bands[-1])]
    return prose.say("score_bands.sentence", model=model, where=prose.place(sample), safest=ends[0], riskiest=ends[1])


def gini_sentence(prose: Prose, model: str, sample: str) -> Text:
    rows = [prose.results.measure(model, sample, name) for name in ("gini", "ks")]
    values = {row.name: prose.with_interval(row) for row in rows if row and row.estimate is not None}
    return prose.say("score_bands.gini", where=prose.place(sample), **values) if len(values) == len(rows) else ""


def _label(prose: Prose, band: ScoreBand) -> str:
    return prose.plain("score_bands.label", lower=band.lower, upper=band.upper)


def _row(prose: Prose, band: ScoreBand) -> TableRow:
    label = _label(prose, band).capitalize()
    if band.rate is None:
        return label, count_cell(band.rows)
    return label, count_cell(band.rows), count_cell(band.events), rate_cell(prose, band)
