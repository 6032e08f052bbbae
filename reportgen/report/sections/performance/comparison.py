"""The new model against its comparators: paired differences, likelihood and ROC curves."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from reportgen.prose.formatting import number
from reportgen.prose.speaker import Prose
from reportgen.prose.text import Text
from reportgen.report.document import Block, Cell, Column, Number, Section, Table
from reportgen.report.evidence import best_internal
from reportgen.report.narrative.comparison import comparison_results
from reportgen.report.sections import plates
from reportgen.report.sections.cells import (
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
from reportgen.report.sections.classification.accuracy_tables import tests_of
from reportgen.report.sections.classification.paired import agreement_table, non_inferiority_sentences
from reportgen.report.sentences import keys_of, paragraph, pointing, table_notes
from reportgen.results.chosen import chosen_measures
from reportgen.results.compared import Comparison, comparisons, test_of
from reportgen.results.models import Coefficient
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
    shown = [*_differences(prose), *_agreement(prose), *_fit(prose), *_figures(prose)]
    blocks = (
        paragraph(*comparison_results(prose, keys_of(shown)), *non_inferiority_sentences(prose), _better_fit(prose)),
        *shown,
    )
    yield Section("comparison", prose.plain("comparison.heading"), blocks)


def _agreement(prose: Prose) -> Iterator[Table]:
    """Where the comparison is of positive and negative results."""
    results = prose.results
    if not chosen_measures(results).is_default or not all(model.has_calibration for model in results.own_models):
        yield from agreement_table(prose)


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
    pairs = comparisons(results)
    samples = _compared_samples(results)
    headings = {pair: prose.plain("comparison.differences.pair", pair=pair) for pair in pairs}
    rows = grouped({heading: _difference_rows(prose, pair, samples) for pair, heading in headings.items()})
    if not rows:
        return
    names = dict.fromkeys(key.name for pair in pairs for key in pair.measures(results, samples))
    note = prose.say(
        "comparison.differences.note",
        pairs=pairs,
        errors=[name for name in names if results.definition(name).better == "lower"],
        with_ideal=[name for name in names if results.definition(name).better is None],
    )
    columns = sample_columns(prose, samples, first="comparison.differences.column")
    yield Table("differences", prose.say("comparison.differences.caption", pairs=pairs), columns, rows, (note,))


def _difference_rows(prose: Prose, pair: Comparison, samples: Sequence[str]) -> list[TableRow]:
    """Each measure, and after it the p-value of any test of it."""
    results = prose.results
    found = {(each, row.name, row.at): row for each in samples for row in pair.differences(results, each)}
    rows = []
    for key in pair.measures(results, samples):
        gaps = [found.get((each, *key)) for each in samples]
        rows.append((prose.label(*key), *(measure_cell(prose, gap) for gap in gaps)))
        tests = (gap and test_of(results, gap) for gap in gaps)
        label = prose.plain("comparison.differences.p", name=key.name)
        rows.append((label, *(p_cell(test.p_value) if test else "" for test in tests)))
    return without_blanks(rows)


def _likelihood(results: Results, model: str) -> _Likelihood | None:
    rows = (results.measure(model, APPARENT, name) for name in _Likelihood._fields)
    values = [row.estimate for row in rows if row and row.estimate is not None]
    return _Likelihood(*values) if len(values) == len(_Likelihood._fields) else None


def _fits(results: Results) -> dict[str, _Likelihood]:
    """None unless the first model has one, and another too."""
    fits = {model.name: fit for model in results.own_models if (fit := _likelihood(results, model.name))}
    strata = [set(results.model(name).strata) for name in fits]  # other strata make another likelihood
    fits = {name: fit for (name, fit), own in zip(fits.items(), strata, strict=True) if own == strata[0]}
    return fits if len(fits) > 1 and results.models[0].name in fits else {}


def _better_fit(prose: Prose) -> Text:
    fits = _fits(prose.results)
    if not fits:
        return ""
    best, second, *_ = sorted(fits, key=lambda model: fits[model].aic)
    said = prose.say(
        "comparison.fit.best", total=len(fits), best=best, second=second, aics=[fits[best].aic, fits[second].aic]
    )
    return pointing(prose, said, ["likelihood"])


def _fit(prose: Prose) -> Iterator[Block]:
    results = prose.results
    if not (fits := _fits(results)):
        return
    first = results.models[0].name
    pairs = comparisons(results)
    by_other_model = {pair.comparator if pair.new == first else pair.new: pair for pair in pairs}
    rows: list[TableRow] = []
    for model, fit in fits.items():
        cells: list[Cell] = [
            count_cell(len(results.rows(Coefficient, model=model))),
            Number(number(fit.log_likelihood, 1)),
        ]
        gaps: list[Cell] = ["", ""]
        if pair := by_other_model.get(model):
            new, comparator = fits[pair.new], fits[pair.comparator]
            gaps = [Number(number(new.aic - comparator.aic, 1)), Number(number(new.bic - comparator.bic, 1))]
        cells += [Number(number(fit.aic, 1)), gaps[0], Number(number(fit.bic, 1)), gaps[1]]
        rows.append((model, *cells))
    notes = [prose.say("comparison.fit.note", first_is_new=pairs[0].new == first)]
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
    if "accuracy" in results.study.report.chosen_outline.sections and prose.shows("ranking") and tests_of(results):
        return []  # that section has the same figure
    with_curve = [each for each in INTERNAL if results.curve(results.models[0].name, each, "roc")]
    views = plates.views(prose, "roc", results.external_samples or best_internal(with_curve), every_model=True)
    return plates.arranged([(plates.roc_plate(view, plates.key_for("roc-models", view)), view) for view in views])
