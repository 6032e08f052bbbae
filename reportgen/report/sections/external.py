"""External validation: performance, calibration and its tests."""

from collections.abc import Iterator

from reportgen.prose.formatting import model_name, sentence
from reportgen.prose.text import Ref
from reportgen.report.document import Block, Column, Section, Table
from reportgen.report.sections import plates
from reportgen.report.sections.cells import (
    Row,
    grouped,
    measure_notes,
    measure_rows,
    sample_columns,
    tabulated_models,
    test_cells,
)
from reportgen.report.sections.decisions import decision_sections
from reportgen.report.sections.prose import paragraph, statistic_name, where
from reportgen.results.performance import HypothesisTest
from reportgen.results.tables import Results

_TESTS = {
    "calibration": "Intercept 0 and slope 1",
    "intercept": "Intercept 0, given slope 1",
    "slope": "Slope 1, with a free intercept",
    "spiegelhalter": "Spiegelhalter's test",
    "c_chance": "c is 0.5",
}


def external_sections(results: Results) -> Iterator[Section]:
    if not (samples := results.external_samples):
        return
    tests = list(_tests(results))
    models = "The model was" if len(results.own_models) == 1 else "The models were"
    introduction = paragraph(
        (f"{models} applied unchanged {where(samples)} (", Ref("external-performance"), ")."),
        (Ref("tests"), " tests calibration, and discrimination against chance.") if tests else None,
    )
    blocks = (introduction, _performance(results), *_figures(results), *tests)
    yield Section("external", "External validation", blocks, tuple(decision_sections(results)))


def _performance(results: Results) -> Table:
    """Where there is room, each model's internal estimate stands first, to show what was lost."""
    samples, own = results.external_samples, {model.name: model for model in results.own_models}
    compared = len(samples) <= 2 and any(model.internal_evidence for model in own.values())
    groups = {}
    for heading, model, keys in tabulated_models(results, samples):
        internal = own[model.name.partition("/")[0]].internal_evidence or ""
        if any(results.measure(model.name, sample, "c") for sample in samples):
            groups[heading] = measure_rows(results, model.name, [internal] * compared + samples, keys)
    rows = grouped(groups)
    columns = sample_columns("Measure", ["Internal validation"] * compared + samples)
    notes = (" ".join(measure_notes(results, rows)),)
    return Table("external-performance", "Performance in external validation.", columns, rows, notes)


def _figures(results: Results) -> list[Block]:
    """With one sample, page one has the whole calibration plot."""
    samples = results.external_samples
    several = samples if len(samples) > 1 else []
    figures = [
        (plates.calibration_plate(view, plates.key_for("calibration", view)), view)
        for view in plates.views(results, "calibration", several)
    ]
    figures += [(plates.risk_groups_plate(view), view) for view in plates.views(results, "risk_groups", samples)]
    return plates.arranged(figures)


def _tests(results: Results) -> Iterator[Block]:
    """All of the first model; of the others, the main test of calibration."""
    first, *others = results.own_models
    main = "calibration" if results.rows(HypothesisTest, name="calibration") else "slope"
    groups = {
        sentence(model_name(first.name)): [
            row for name in _TESTS for row in _test_row(results, first.name, name, _TESTS[name])
        ]
    }
    if others:
        groups[f"Other models: {_TESTS[main].lower()}"] = [
            row for each in others for row in _test_row(results, each.name, main, each.name)
        ]
    if rows := grouped(groups):
        headings = (
            Column(heading, spanner=each) for each in results.external_samples for heading in ("Statistic", "df", "p")
        )
        note = (
            "A large p is no proof of good calibration, and in a large sample a slight fault gives a small p: go by "
            "the estimates and their intervals."
        )
        yield Table("tests", "Tests in external validation.", (Column("Hypothesis", "left"), *headings), rows, (note,))


def _test_row(results: Results, model: str, name: str, label: str) -> Iterator[Row]:
    found = {test.sample: test for test in results.rows(HypothesisTest, model=model, name=name)}
    tests = [found.get(sample) for sample in results.external_samples]
    if known := [test for test in tests if test and test.p_value is not None]:
        yield f"{label} ({statistic_name(known[0])})", *(cell for test in tests for cell in test_cells(test))
