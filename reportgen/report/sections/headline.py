"""What page one chooses to say: its measures, its findings and the verdicts."""

from reportgen.prose.formatting import words
from reportgen.prose.text import Ref, Strong
from reportgen.report.document import Block, Column, Item, Items, Marker, Paragraph, Subheading, Table
from reportgen.report.leading import leading_findings
from reportgen.report.sections.cells import chosen_cutoffs, measure_rows, sample_columns
from reportgen.report.sections.describing import verdict_line
from reportgen.report.sections.prose import clipped, of_first, text, where
from reportgen.results.tables import Results
from reportgen.study.validation_methods import INTERNAL

MOST_SAMPLES, MOST_MEASURES = 4, 6
_LONGEST_FINDING, _LONGEST_HEADING = 330, 60  # characters
_VERDICTS: tuple[Marker, ...] = ("not_met", "inconclusive", "met")
_READINGS = {
    "c": "Ranking of subjects: 0.5 is chance, 1 is perfect",
    "auc": "Ranking at the horizon: 0.5 is chance, 1 is perfect",
    "calibration_slope": "1 is ideal; below 1, predictions are too extreme",
    "calibration_intercept": "0 is ideal; above 0, predictions are too low",
    "oe_ratio": "Observed over expected: above 1, risks are too low",
    "scaled_brier": "0 is no better than the event rate, 1 is perfect",
    "net_benefit": "True positives per subject, net of false positives",
    "r2": "Share of the outcome's variance that is explained",
    "rmse": "Typical error, in the outcome's units",
}


def headline_table(results: Results) -> Table:
    """With one sample, there is room to say how to read each measure."""
    model, headline = results.models[0], results.outcome.headline
    samples, cutoffs = model.evidence[:MOST_SAMPLES], chosen_cutoffs(results)[: MOST_MEASURES - len(headline)]
    keys = [*((name, None) for name in headline), *(("net_benefit", at) for at in cutoffs)]
    rows = measure_rows(results, model.name, samples, keys)
    columns = sample_columns("Measure", (clipped(each, _LONGEST_HEADING) for each in samples))
    if len(samples) == 1:
        rows = [
            (*row, _READINGS.get(name, "")) for row, (name, _) in zip(rows, keys, strict=True) if isinstance(row, tuple)
        ]
        columns = (*columns, Column("How to read it", "left"))
    place = where(samples) if samples[0] in INTERNAL else "in external validation"
    rest = (f" These are the first {len(samples)} of {len(model.evidence)} samples; ", Ref("external"), " has all.")
    caption = text(
        f"Performance{of_first(results)} {place}, with 95% confidence intervals.",
        rest if samples != model.evidence else None,
    )
    return Table("headline", caption, columns, tuple(rows))


def finding_blocks(results: Results, most: int) -> list[Block]:
    chosen, total = leading_findings(results, most), len(results.findings)
    heading = "Findings" if len(chosen) == total else f"Main findings ({len(chosen)} of {total})"
    items = tuple(Item(clipped(each.text, _LONGEST_FINDING), each.severity) for each in chosen)
    return [Subheading(heading), Items(items)] if items else []


def criteria_blocks(results: Results, most: int) -> list[Block]:
    """A line for each of up to `most` criteria; else a line for each verdict, or for a `most` of 0 only their count."""
    verdicts = results.criteria
    numbers = {kind: [place for place, each in enumerate(verdicts, 1) if each.verdict == kind] for kind in _VERDICTS}
    numbers = {kind: places for kind, places in numbers.items() if places}
    tally = ", ".join(f"{len(places)} {kind.replace('_', ' ')}" for kind, places in numbers.items())
    if len(verdicts) <= most:
        items = [Item(verdict_line(results, each), each.verdict) for each in verdicts]
    else:
        items = [
            Item(
                (f"{'Criteria' if len(places) > 1 else 'Criterion'} {words(places, 20)} of ", Ref("verdicts"), "."),
                kind,
            )
            for kind, places in numbers.items()
        ]
    if verdicts and not most:
        return [Paragraph((Strong(f"Acceptance criteria: {tally}"), " (", Ref("verdicts"), ")."))]
    return [Subheading(f"Acceptance criteria: {tally}"), Items(tuple(items))] if verdicts else []
