"""The models against the first: paired differences, likelihood and ROC curves."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from reportgen.prose.formatting import number
from reportgen.prose.speaker import Prose
from reportgen.report.document import Block, Column, Number, Section, Table
from reportgen.report.evidence import best_internal
from reportgen.report.sections import plates
from reportgen.report.sections.cells import (
    NET_BENEFIT,
    MeasureKey,
    TableRow,
    count_cell,
    grouped,
    measure_cell,
    number_columns,
    p_cell,
    sample_columns,
    text_column,
    without_blanks,
)
from reportgen.report.sections.sentences import paragraph, table_notes
from reportgen.results.models import Coefficient
from reportgen.results.performance import Difference, HypothesisTest
from reportgen.results.tables import Results
from reportgen.study.validation_methods import APPARENT, INTERNAL, method_of


class _Likelihood(NamedTuple):
    """Its fields are names of measures."""

    log_likelihood: float
    aic: float
    bic: float


def comparison_section(prose: Prose) -> Iterator[Section]:
    if len(prose.results.own_models) < 2:
        return
    differences = list(_differences(prose))
    fit = list(_fit(prose))
    said = [prose.say("comparison.same_rows")]
    said.append(prose.say("comparison.differences.introduction" if differences else "comparison.none"))
    if fit:
        said.append(prose.say("comparison.fit.introduction"))
    said += [prose.say("comparison.nested", test=test) for test in prose.results.rows(HypothesisTest, name="nested")]
    blocks = (paragraph(*said), *differences, *fit, *_figures(prose))
    yield Section("comparison", prose.plain("comparison.heading"), blocks)


def _compared_samples(results: Results) -> list[str]:
    """Beside external samples stands one internal method: a correction only if it suits every model."""
    compared = {row.sample for row in results.differences}
    internal = [each for each in INTERNAL if each in compared]
    if not results.external_samples:
        return internal
    preferred = {model.internal_evidence for model in results.own_models} - {None}
    suitable = [each for each in internal if each in preferred]
    if len(preferred) > 1:
        suitable = [each for each in suitable if not method_of(each).corrected]
    return [*suitable[:1], *results.external_samples]


def _differences(prose: Prose) -> Iterator[Block]:
    results = prose.results
    first, *others = (model.name for model in results.own_models)
    samples = _compared_samples(results)
    headings = {model: prose.plain("comparison.differences.pair", model=model, against=first) for model in others}
    rows = grouped({heading: _difference_rows(prose, model, samples) for model, heading in headings.items()})
    if not rows:
        return
    errors = [name for name in results.outcome.traits.compared if results.definition(name).better == "lower"]
    note = prose.say("comparison.differences.note", errors=", ".join(map(prose.label, errors)))
    columns = sample_columns(prose, samples, first="comparison.differences.column")
    yield Table("differences", prose.say("comparison.differences.caption", others=others), columns, rows, (note,))


def _difference_rows(prose: Prose, model: str, samples: Sequence[str]) -> list[TableRow]:
    results = prose.results
    pair = {"model": model, "against": results.models[0].name}
    found = {(row.sample, row.name, row.at): row for row in results.rows(Difference, group=None, **pair)}
    keys = [MeasureKey(name) for name in results.outcome.traits.compared]
    keys += [MeasureKey(NET_BENEFIT, at) for at in results.outcome.cutoffs]
    rows = [(prose.label(*key), *(measure_cell(prose, found.get((each, *key))) for each in samples)) for key in keys]
    chances = {test.sample: p_cell(test.p_value) for test in results.rows(HypothesisTest, name="c_difference", **pair)}
    rows.append((prose.plain("comparison.differences.p"), *(chances.get(sample, "") for sample in samples)))
    return without_blanks(rows)


def _likelihood(results: Results, model: str) -> _Likelihood | None:
    rows = (results.measure(model, APPARENT, name) for name in _Likelihood._fields)
    values = [row.estimate for row in rows if row and row.estimate is not None]
    return _Likelihood(*values) if len(values) == len(_Likelihood._fields) else None


def _fit(prose: Prose) -> Iterator[Block]:
    results = prose.results
    fits = {model.name: fit for model in results.own_models if (fit := _likelihood(results, model.name))}
    if len(fits) < 2:
        return
    base_name, base = next(iter(fits.items()))
    rows: list[TableRow] = []
    for model, fit in fits.items():
        size = count_cell(len(results.rows(Coefficient, model=model)))
        values = (fit.log_likelihood, fit.aic, fit.aic - base.aic, fit.bic, fit.bic - base.bic)
        rows.append((model, size, *(Number(number(value, 1)) for value in values)))
    notes = [prose.say("comparison.fit.note", base=prose.model_name(base_name))]
    if any(model.select for model in results.own_models):
        notes.append(prose.say("comparison.fit.selection"))
    caption = prose.say("comparison.fit.caption")
    yield Table("likelihood", caption, tuple(_fit_columns(prose)), tuple(rows), table_notes(*notes))


def _fit_columns(prose: Prose) -> Iterator[Column]:
    yield text_column(prose, "comparison.fit.model")
    yield from number_columns(prose, "comparison.fit.coefficients")
    likelihood, *criteria = map(prose.label, _Likelihood._fields)
    yield Column(likelihood)
    for label in criteria:
        yield Column(label)
        yield Column(prose.plain("comparison.fit.difference", label=label))


def _figures(prose: Prose) -> list[Block]:
    results = prose.results
    with_curve = [each for each in INTERNAL if results.curve(results.models[0].name, each, "roc")]
    views = plates.views(prose, "roc", results.external_samples or best_internal(with_curve), every_model=True)
    return plates.arranged([(plates.roc_plate(view, plates.key_for("roc-models", view)), view) for view in views])
