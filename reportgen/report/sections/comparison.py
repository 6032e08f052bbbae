"""The models against the first: paired differences, likelihood and ROC curves."""

from collections.abc import Iterator, Sequence

from reportgen.prose.formatting import model_name, number, sentence
from reportgen.prose.text import Ref
from reportgen.report.document import Block, Cell, Column, Number, Section, Table
from reportgen.report.figures.words import words_for
from reportgen.report.sections import plates
from reportgen.report.sections.cells import Row, count_cell, grouped, key_label, measure_cell, p_cell, sample_columns
from reportgen.report.sections.prose import paragraph, stated, text
from reportgen.results.models import Coefficient, ModelSummary
from reportgen.results.performance import Difference, HypothesisTest
from reportgen.results.tables import Results
from reportgen.study.validation_methods import APPARENT, BOOTSTRAP, CROSS_VALIDATION, INTERNAL, LEAVE_CLUSTER_OUT, SPLIT


def comparison_sections(results: Results) -> Iterator[Section]:
    if len(results.own_models) < 2:
        return
    differences, fit = list(_differences(results)), list(_fit(results))
    introduction = paragraph(
        "All models were judged on the same rows.",
        text(Ref("differences"), f" sets each against {model_name(results.models[0].name)}.")
        if differences
        else "No validated comparison was run.",
        text(Ref("likelihood"), " compares their fit to the development data.") if fit else None,
        *(
            f"{sentence(model_name(test.against))} is nested in {model_name(test.model)}: the test of the further "
            f"terms gives {stated(test)}."
            for test in results.rows(HypothesisTest, name="nested")
        ),
    )
    yield Section("comparison", "Comparison of models", (introduction, *differences, *fit, *_figures(results)))


def _difference_rows(results: Results, model: ModelSummary, samples: Sequence[str]) -> list[Row]:
    pair = {"model": model.name, "against": results.models[0].name}
    found = {(row.sample, row.name, row.at): row for row in results.rows(Difference, group=None, **pair)}
    keys = [
        *((name, None) for name in words_for(results).compared),
        *(("net_benefit", at) for at in results.outcome.cutoffs),
    ]
    rows = [
        (key_label(results, key), *(measure_cell(results, found.get((sample, *key))) for sample in samples))
        for key in keys
    ]
    chances = {test.sample: p_cell(test.p_value) for test in results.rows(HypothesisTest, name="c_difference", **pair)}
    rows.append(("p for c", *(chances.get(sample, "") for sample in samples)))
    return [row for row in rows if any(row[1:])]


def _differences(results: Results) -> Iterator[Block]:
    """Beside external samples stands one internal method: the bootstrap only if it suits every model."""
    first, *others = results.own_models
    compared = {row.sample for row in results.differences}
    internal = [each for each in INTERNAL if each in compared]
    agreed = {model.internal_evidence for model in results.own_models} - {None}
    best = [each for each in internal if each in agreed and (each != BOOTSTRAP or len(agreed) == 1)]
    samples = [*best[:1], *results.external_samples] if results.external_samples else internal
    rows = grouped({f"{model.name} less {first.name}": _difference_rows(results, model, samples) for model in others})
    if rows:
        lower = [
            results.definition(name).label
            for name in words_for(results).compared
            if results.definition(name).better == "lower"
        ]
        note = (
            "Brackets hold paired 95% confidence intervals. A positive difference counts against "
            f"{model_name(first.name)}, "
            f"except in errors ({', '.join(lower)})."
        )
        which = model_name(others[0].name) if len(others) == 1 else "each model"
        yield Table(
            "differences",
            f"Performance of {which} less that of {model_name(first.name)}.",
            sample_columns("Difference in", samples),
            rows,
            (note,),
        )


def _fit(results: Results) -> Iterator[Block]:
    names = ("log_likelihood", "aic", "bic")
    found = {
        model.name: [results.measure(model.name, APPARENT, name) for name in names] for model in results.own_models
    }
    fits = {model: [row.estimate for row in rows if row and row.estimate is not None] for model, rows in found.items()}
    fits = {model: values for model, values in fits.items() if len(values) == len(names)}
    if len(fits) < 2:
        return
    base, (_, base_aic, base_bic) = next(iter(fits.items()))

    def cells(model: str, likelihood: float, aic: float, bic: float) -> Iterator[Cell]:
        yield count_cell(len(results.rows(Coefficient, model=model)))
        yield from (Number(number(each, 1)) for each in (likelihood, aic, aic - base_aic, bic, bic - base_bic))

    columns = (Column("Model", "left"), *map(Column, ("Coefficients", "Log-likelihood", "AIC", "ΔAIC", "BIC", "ΔBIC")))
    note = f"Δ is the difference from {model_name(base)}; lower is better."
    note += " After selection, AIC and BIC flatter a model: they do not count the terms tried." * any(
        each.select for each in results.own_models
    )
    yield Table(
        "likelihood",
        "Fit to the development data.",
        columns,
        tuple((model, *cells(model, *values)) for model, values in fits.items()),
        (note,),
    )


def _figures(results: Results) -> list[Block]:
    first = results.models[0].name
    held_out = [
        each for each in (CROSS_VALIDATION, LEAVE_CLUSTER_OUT, SPLIT, APPARENT) if results.curve(first, each, "roc")
    ]
    shown = plates.views(results, "roc", results.external_samples or held_out[:1], every_model=True)
    return plates.arranged([(plates.roc_plate(view, plates.key_for("roc-models", view)), view) for view in shown])
