"""Internal validation: apparent, bootstrap, cross-validation and split, side by side."""

from collections.abc import Iterator, Sequence

from reportgen.prose.formatting import count, digits_for, number, place, sample_name, sentence
from reportgen.prose.text import Ref, Text
from reportgen.report.document import Block, Cell, Column, Number, Section, Table
from reportgen.report.sections import plates
from reportgen.report.sections.cells import (
    Key,
    Row,
    grouped,
    key_label,
    measure_cell,
    measure_notes,
    measure_rows,
    sample_columns,
    tabulated_models,
)
from reportgen.report.sections.decisions import decision_sections
from reportgen.report.sections.prose import of_first, paragraph, stated, subject
from reportgen.results.performance import HypothesisTest, Resampling
from reportgen.results.tables import Results
from reportgen.study.validation_methods import (
    APPARENT,
    BOOTSTRAP,
    CROSS_VALIDATION,
    DEVELOPMENT,
    INTERNAL,
    LEAVE_CLUSTER_OUT,
    SPLIT,
)

_METHODS = {
    BOOTSTRAP: "the bootstrap",
    CROSS_VALIDATION: "cross-validation",
    SPLIT: "the split",
    LEAVE_CLUSTER_OUT: "leaving out each cluster",
}


def internal_sections(results: Results) -> Iterator[Section]:
    judged = {row.sample for row in results.measures}
    if not (samples := [each for each in INTERNAL if each in judged]):
        return
    blocks = (paragraph(*_introduction(results)), *_performance(results, samples), *_fixed(results), *_figures(results))
    heading = "Internal validation" if len(samples) > 1 else "Performance in the development data"
    yield Section("internal", heading, blocks, () if results.external_samples else tuple(decision_sections(results)))


def _introduction(results: Results) -> Iterator[Text]:
    if any(not model.fixed for model in results.own_models):
        yield (
            "Apparent performance (",
            Ref("internal-performance"),
            ") is measured on the rows that a model was fitted to: it flatters the model, and says nothing about "
            "calibration in new subjects.",
        )
    for sample, method in _METHODS.items():
        if models := [model for model in results.own_models if model.internal_evidence == sample]:
            whom = f" for {subject(results, *models)}" * (len(results.own_models) > 1)
            yield f"The internal estimate to go by{whom} is that from {method}."
    yield from _first_model(results)
    if _fixed_models(results):
        yield (
            "A model made elsewhere needs no correction: ",
            Ref("fixed-performance"),
            " gives its performance on these rows.",
        )


def _fixed_models(results: Results) -> list[str]:
    return [each.name for each in results.own_models if each.fixed and results.measure(each.name, APPARENT, "c")]


def _fixed(results: Results) -> Iterator[Block]:
    names = _fixed_models(results)
    tabulated = [each for each in tabulated_models(results, ()) if each[1].name in names]
    if rows := grouped(
        {heading: measure_rows(results, model.name, [APPARENT], keys) for heading, model, keys in tabulated}
    ):
        whom = subject(results, *(model for _, model, _ in tabulated))
        caption, columns = f"Performance of {whom} in the development data.", sample_columns("Measure", [DEVELOPMENT])
        yield Table("fixed-performance", caption, columns, rows, (" ".join(measure_notes(results, rows)),))


def _first_model(results: Results) -> Iterator[Text]:
    model = results.models[0]
    for test in results.rows(HypothesisTest, model=model.name, sample=SPLIT, name="calibration"):
        if test.p_value is not None:
            whose = of_first(results, "for")
            yield f"{sentence(place(SPLIT))}, the joint test of intercept 0 and slope 1{whose} gives {stated(test)}."
    if row := results.measure(model.name, BOOTSTRAP, "instability"):
        yield (
            f"On average, a subject's prediction{of_first(results, 'by')} differs by {number(row.estimate)} from "
            "those of the bootstrap models."
        )


def _optimism(results: Results, model: str, key: Key) -> Cell:
    apparent, corrected = (results.measure(model, sample, *key) for sample in (APPARENT, BOOTSTRAP))
    if not (apparent and corrected) or apparent.estimate is None or corrected.estimate is None:
        return ""
    return Number(
        number(apparent.estimate - corrected.estimate, digits_for(corrected, results.definition(key[0]).digits))
    )


def _row(results: Results, model: str, key: Key, samples: Sequence[str]) -> Row:
    """Beside a validated estimate, the apparent one needs no interval."""
    validated = any(results.measure(model, sample, *key) for sample in samples[1:])
    cells: list[Cell] = []
    for sample in samples:
        cells += [_optimism(results, model, key)] if sample == BOOTSTRAP else []
        cells.append(measure_cell(results, results.measure(model, sample, *key), sample != APPARENT or not validated))
    return key_label(results, key), *cells


def _columns(samples: Sequence[str]) -> Iterator[Column]:
    yield Column("Measure", "left")
    for sample in samples:
        if sample == BOOTSTRAP:
            yield from (Column(heading, spanner="Bootstrap") for heading in ("Optimism", "Corrected"))
        else:
            yield Column(sample_name(sample))


def _performance(results: Results, samples: Sequence[str]) -> Iterator[Block]:
    fitted = [each for each in tabulated_models(results, ()) if not each[1].fixed]
    if not fitted:
        return
    rows = grouped(
        {heading: [_row(results, model.name, key, samples) for key in keys] for heading, model, keys in fitted}
    )
    notes = [*measure_notes(results, rows), *(["Optimism is apparent less corrected."] if BOOTSTRAP in samples else [])]
    for split in results.rows(Resampling, sample=SPLIT)[:1]:
        events = "" if split.events is None else f" with {count(split.events, 'event')}"
        notes.append(f"The split tests {count(split.rows, 'row')}{events}.")
    caption = (
        f"Performance of {subject(results, *(each for each in results.own_models if not each.fixed))} in the "
        "development data."
    )
    yield Table("internal-performance", caption, tuple(_columns(samples)), rows, (" ".join(notes),))


def _figures(results: Results) -> list[Block]:
    """Page one shows the internal calibration, unless external samples take its place there."""
    model = results.models[0]
    shown = [model.internal_evidence] if results.external_samples and model.internal_evidence else []
    figures = [
        (plates.calibration_plate(view, plates.key_for("calibration", view)), view)
        for view in plates.views(results, "calibration", shown)
    ]
    figures += [(plates.instability_plate(view), view) for view in plates.views(results, "instability", [BOOTSTRAP])]
    if not results.external_samples:
        figures += [(plates.risk_groups_plate(view), view) for view in plates.views(results, "risk_groups", [APPARENT])]
    return plates.arranged(figures)
