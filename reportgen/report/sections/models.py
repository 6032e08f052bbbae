"""Each model: coefficients, equation, fit and checks of its assumptions; or a tree's rules."""

from collections.abc import Iterator

from reportgen.prose.formatting import count, model_name, number, sentence, term_label, with_interval, words
from reportgen.prose.text import Text
from reportgen.report.document import Block, Column, Number, Section, Table
from reportgen.report.figures.words import words_for
from reportgen.report.sections import equations
from reportgen.report.sections.cells import count_cell
from reportgen.report.sections.checks import check_blocks
from reportgen.report.sections.coefficients import coefficient_table, forest_blocks
from reportgen.report.sections.describing import model_phrase
from reportgen.report.sections.prose import paragraph, stated, subject, text
from reportgen.results.models import Coefficient, ModelSummary
from reportgen.results.performance import HypothesisTest
from reportgen.results.tables import Results
from reportgen.study.validation_methods import APPARENT

_FIT = ("log_likelihood", "aic", "bic", "adjusted_r2")


def models_section(results: Results) -> Section:
    models = results.own_models
    parts = [tuple(_model_blocks(results, model, place)) for place, model in enumerate(models, 1)]
    checks = tuple(check_blocks(results))
    if len(models) == 1:
        return Section("model", "Model", (*parts[0], *checks))
    subsections = [
        Section(f"model-{place}", sentence(model_name(model.name)), blocks)
        for place, (model, blocks) in enumerate(zip(models, parts, strict=True), 1)
    ]
    return Section(
        "model",
        "Models",
        (),
        (*subsections, *([Section("assumptions", "Checks of assumptions", checks)] if checks else [])),
    )


def _model_blocks(results: Results, model: ModelSummary, place: int) -> Iterator[Block]:
    coefficients = results.rows(Coefficient, model=model.name)
    yield paragraph(*_introduction(results, model))
    if coefficients:
        yield coefficient_table(results, model, f"coefficients-{place}")
        if place == 1:
            yield from forest_blocks(results, model, coefficients)
    if coefficients or model.method == "equation":
        yield from equations.equation_blocks(results, model)
    elif model.rules:
        yield _rules(results, model, f"rules-{place}")


def _introduction(results: Results, model: ModelSummary) -> Iterator[Text]:
    phrase = model_phrase(results, model, 0 if model.method == "equation" else None)
    noun = "candidate parameter" if model.select or model.penalty else "predictor parameter"
    size = f", with {count(model.parameters, noun)}" if model.parameters and not model.rules else ""
    yield text(f"{sentence(subject(results, model))} is ", phrase, size, ".")
    if model.fixed:
        yield "It was judged as it stands, without refitting."
    yield from _tuning(results, model)
    yield from _fit(results, model.name, "")
    for code, name in equations.causes(results, model).items():
        yield from _fit(results, name, f"For the competing event {code}, ")


def _tuning(results: Results, model: ModelSummary) -> Iterator[Text]:
    if len(model.rules) == 1:
        yield "Pruning left no split, so every subject gets the same prediction."
    elif model.rules:
        yield f"Pruning left {len(model.rules)} leaves."
    elif model.penalty is not None:
        yield f"Inner cross-validation chose the penalty λ = {number(model.penalty)}."
    if model.dropped:
        terms = words((term_label(results, each) for each in model.dropped), 40)
        yield f"{'Selection' if model.select else 'The penalty'} removed {terms}."
    elif model.select:
        yield "Selection kept every term."


def _fit(results: Results, name: str, opening: str) -> Iterator[Text]:
    rows = [row for each in _FIT if (row := results.measure(name, APPARENT, each))]
    labels = {"log_likelihood": "the log-likelihood is", "adjusted_r2": "adjusted R²"}
    values = [
        f"{labels.get(row.name, row.name.upper())} {with_interval(row, results.definition(row.name).digits)}"
        for row in rows
    ]
    tests = [
        f"; the test that no predictor matters gives {stated(each)}"
        for each in results.rows(HypothesisTest, model=name, name="model")
    ]
    if values:
        yield sentence(f"{opening}{words(values)}{''.join(tests)}.")


def _rules(results: Results, model: ModelSummary, key: str) -> Table:
    digits = None if results.outcome.link == "identity" else 3
    rows = tuple((rule, count_cell(size), Number(number(value, digits))) for rule, size, value in model.rules)
    columns = (Column("Rule", "left"), Column("Rows"), Column(words_for(results).predicted))
    notes = tuple(equations.worked_example(results, model))
    return Table(key, f"The leaves of {subject(results, model)}.", columns, rows, notes)
