"""Page one: does the model work? It never grows: it condenses, and its figures take the room that is left."""

import math
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import replace

from reportgen.prose.formatting import count, model_name, sentence
from reportgen.prose.text import Ref, Text, spans
from reportgen.report.document import Block, Facts, Figure, FigurePair, Items, Table
from reportgen.report.figures import over_development
from reportgen.report.figures.view import View
from reportgen.report.sections import plates
from reportgen.report.sections.describing import model_phrase, outcome_phrase
from reportgen.report.sections.headline import MOST_SAMPLES, criteria_blocks, finding_blocks, headline_table
from reportgen.report.sections.prose import clipped, text, where
from reportgen.results.performance import Resampling
from reportgen.results.samples import SampleSummary
from reportgen.results.tables import Results
from reportgen.study.validation_methods import (
    APPARENT,
    BOOTSTRAP,
    CROSS_VALIDATION,
    DEVELOPMENT,
    LEAVE_CLUSTER_OUT,
    SPLIT,
)

_LONGEST_FORMULA, _LONGEST_FACT, _LONGEST_NAME = 150, 280, 40  # characters

# Millimetres: the page's text height, the figures' range, and what is neither figure nor a line of text.
_PAGE = {"A4": 263.0, "Letter": 245.0}
_LOWEST_FIGURE, _TALLEST_FIGURE, _FIXED = 52.0, 82.0, 43.0
# From the fullest to the briefest: with the intended use, the findings, the criteria spelt out, the lowest figure.
_VERSIONS = (
    (True, 5, 6, 70.0),
    (False, 5, 6, 62.0),
    (False, 4, 4, 62.0),
    (False, 5, 1, 62.0),
    (False, 4, 1, 62.0),
    (False, 3, 1, _LOWEST_FIGURE),
    (False, 3, 0, 0.0),
)


def front(results: Results, heading: str, byline: str) -> tuple[Block, ...]:
    page, table = _PAGE[results.provenance.study["style"]["paper"]], headline_table(results)
    facts, use = tuple(_facts(results)), results.provenance.study["about"].get("intended_use")
    for with_use, findings, criteria, lowest in _VERSIONS:
        shown = Facts((*facts, ("Intended use", clipped(use, _LONGEST_FACT))) if use and with_use else facts)
        lists = [*finding_blocks(results, findings), *criteria_blocks(results, criteria)]
        if (room := page - _FIXED - _height(heading, byline, shown, table, lists)) >= lowest:
            break
    return shown, table, *_figures(results, min(max(room, _LOWEST_FIGURE), _TALLEST_FIGURE)), *lists


def _lines(content: Text, per_line: int) -> int:
    printed = "".join(getattr(span, "text", span if isinstance(span, str) else "Section 0") for span in spans(content))
    return math.ceil(sum(1 + (unicodedata.east_asian_width(each) in "WF") for each in printed) / per_line)


def _height(heading: str, byline: str, facts: Facts, table: Table, lists: Sequence[Block]) -> float:
    """An estimate on the high side."""
    items = [item for block in lists if isinstance(block, Items) for item in block.items]
    stacked = len(table.columns) > MOST_SAMPLES
    headings = max(_lines(column.heading, 22) for column in table.columns)
    return (
        7.3 * _lines(heading, 56)
        + 4.7 * _lines(byline + " " * 20, 115)
        + sum(0.7 + 4.4 * _lines(value, 98) for _, value in facts.pairs)
        + 3.9 * (_lines(table.caption, 120) + headings)
        + (5.1 + 3.8 * stacked) * len(table.rows)
        + sum(0.8 + 4.1 * _lines(item.text, 112) for item in items)
        + 8 * sum(not isinstance(block, Items) for block in lists)
    )


def _facts(results: Results) -> Iterator[tuple[str, Text]]:
    (model, *others), version = results.own_models, results.provenance.study["about"].get("model_version")
    kind, *source = spans(model_phrase(results, model, _LONGEST_FORMULA))
    names = [model_name(clipped(model.name, _LONGEST_NAME))] * bool(others) + [
        f"version {clipped(version or '', _LONGEST_NAME)}"
    ] * bool(version)
    rivals = model_name(clipped(others[0].name, _LONGEST_NAME)) if len(others) == 1 else f"{len(others)} other models"
    compared = text(", compared with ", rivals, " in ", Ref("comparison")) if others else None
    yield "Model", text(sentence(str(kind)), *source, f" ({', '.join(names)})" * bool(names), compared)
    yield "Outcome", clipped(outcome_phrase(results), _LONGEST_FACT)
    for sample in results.rows(SampleSummary, sample=DEVELOPMENT):
        yield "Development", _sizes([sample])
    yield "Evidence", _evidence(results)


def _sizes(samples: Sequence[SampleSummary]) -> str:
    rows, used = sum(each.rows for each in samples), sum(each.used for each in samples)
    subjects, imputed = sum(each.subjects for each in samples), sum(each.incomplete for each in samples)
    events = None if samples[0].events is None else sum(each.events or 0 for each in samples)
    return (
        f"{count(used, 'row')} used"
        + f" from {count(subjects, 'subject')}" * (subjects != used)
        + ("" if events is None else f", with {count(events, 'event')}")
        + f"; {imputed:,} had values imputed" * bool(imputed)
        + (f"; {rows - used:,} left out for missing values" if rows > used else "; none left out")
    )


def _evidence(results: Results) -> str:
    model, external = results.models[0], [each for each in results.samples if each.sample != DEVELOPMENT]
    if external:
        return f"External validation {clipped(where(model.evidence), 90)}: {_sizes(external)}"
    [sample] = model.evidence
    if sample == APPARENT:
        done = (
            "described on the development rows" if model.fixed else "apparent performance only, which flatters a model"
        )
        return f"No validation: {done}"
    [run] = results.rows(Resampling, model=model.name, sample=sample)
    method = {
        BOOTSTRAP: f"correction for optimism over {count(run.fits, 'bootstrap resample')}",
        CROSS_VALIDATION: f"cross-validation with {count(run.fits, 'refit')}",
        SPLIT: f"a split with {count(run.rows, 'test row')}",
        LEAVE_CLUSTER_OUT: f"each of {count(run.fits, 'cluster')} left out in turn",
    }[sample]
    return f"Internal validation only: {method}"


def _figures(results: Results, height: float) -> list[Block]:
    """Calibration beside the ROC curve, or beside what there is in its place."""
    model = results.models[0]
    evidence, figures = model.evidence[:MOST_SAMPLES], list[Figure]()

    def view(name: str, samples: Sequence[str]) -> View | None:
        return next((replace(each, height=height) for each in plates.views(results, name, samples)), None)

    if shown := view("calibration", evidence):
        plate = plates.calibration_plate if len(shown.samples) == 1 else plates.overlaid_calibration_plate
        figures.append(plate(shown, "calibration"))
    if shown := view("roc", evidence):
        figures.append(
            plates.roc_plate(replace(shown, samples=over_development(results, model.name, shown.samples)), "roc")
        )
    elif shown := view("residuals", evidence[:1]):
        figures.append(plates.errors_plate(shown, "errors"))
    elif shown := view("distribution", evidence[:1]):
        figures.append(plates.distribution_plate(shown, "predictions"))
    return [FigurePair(*figures)] if len(figures) == 2 else [*figures]
