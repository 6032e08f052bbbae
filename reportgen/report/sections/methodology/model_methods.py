"""The methods of building the models, and of handling missing values."""

from collections.abc import Iterator, Sequence

from reportgen.formula.functions import given_knots
from reportgen.formula.syntax import parse_formula
from reportgen.prose.speaker import Prose
from reportgen.prose.text import Text, capital
from reportgen.report.incomplete import gaps_left_to_models, incomplete_rows, was_imputed
from reportgen.report.sections.fits.baselines import baseline_methods
from reportgen.report.sections.fits.bedside import bedside_methods
from reportgen.report.sections.fits.checks import checks_made
from reportgen.report.sections.methodology.imputation_methods import imputation_methods
from reportgen.results.models import ModelSummary

_MOST_COLUMNS = 10


def missing_methods(prose: Prose) -> Iterator[Text]:
    results = prose.results
    has_gaps_in_groups = any(each.groups_only for each in results.missing)
    if all(each.groups_only for each in results.missing):
        yield prose.say("methods.missing.none", has_gaps_in_groups=has_gaps_in_groups)
    elif any(incomplete_rows(results, each) for each in results.samples):
        yield from _handling_of_gaps(prose)
    else:
        yield prose.say("methods.missing.complete_case")
    is_reported = results.imputations or any(each.code == "missing_follows_outcome" for each in results.findings)
    if results.completeness and is_reported:
        yield prose.say("methods.missing.completeness")
    if has_gaps_in_groups:
        yield prose.say("methods.missing.groups_only")


def _handling_of_gaps(prose: Prose) -> Iterator[Text]:
    results = prose.results
    left_to_models = gaps_left_to_models(results)
    if results.imputations:
        yield from imputation_methods(prose)
    elif not left_to_models:
        yield prose.say("methods.missing.imputed")
        yield prose.say("methods.missing.learnt")
    for model in results.own_models:
        if model.takes_missing:
            columns = prose.words(map(prose.noun, model.takes_missing), _MOST_COLUMNS)
            yield prose.say("methods.missing.left_to_model", model=model.name, columns=columns)
    if any(each.dropped for each in results.missing):
        yield prose.say("methods.missing.left_out", left_to_models=left_to_models)
    if was_imputed(results) and results.coefficients and not (left_to_models or results.imputations):
        yield prose.say("methods.missing.coefficients")
    if results.rows(ModelSummary, role="complete_case"):
        yield prose.say("methods.missing.repeated")


def model_methods(prose: Prose) -> Iterator[Text]:
    results = prose.results
    models = results.own_models
    yield from _fitting(prose, models)
    yield from baseline_methods(prose)
    if selected := [model.name for model in models if model.select]:
        yield prose.say("methods.models.selection", models=prose.subjects(selected))
    if built_here := [model for model in models if not model.fixed and not model.estimator]:
        yield from _predictors(prose, built_here)
    yield from _effects(prose)
    for check in checks_made(results):
        yield prose.say(f"methods.check.{check}")
    if results.influence:
        yield prose.say("methods.models.influence")
    yield from bedside_methods(prose)


def _effects(prose: Prose) -> Iterator[Text]:
    results = prose.results
    if not results.effects:
        return
    stated = {(row.model, row.column) for row in results.effects}
    predictors = [row for row in results.predictor_distributions if (row.model, row.column) in stated]
    numbers = {row.column for row in predictors if not row.levels}
    yield prose.say(
        "methods.effects.contrasts",
        has_numbers=bool(numbers),
        has_steps=not numbers.isdisjoint(results.study.data.per),
        has_factors=any(row.levels for row in predictors),
    )
    if any(row.held for row in results.effects):
        yield prose.say("methods.effects.interactions")
    if results.term_tests:
        yield prose.say("methods.effects.tests", has_parts=any(row.part != "all" for row in results.term_tests))


def _fitting(prose: Prose, models: Sequence[ModelSummary]) -> Iterator[Text]:
    """Models of one method share a sentence."""
    for method in dict.fromkeys(model.method for model in models):
        alike = [model for model in models if model.method == method]
        yield prose.say(
            f"methods.fitting.{method}",
            subject=capital(prose.subjects([model.name for model in alike])),
            several=len(alike) > 1,
            is_pooled=any(each.imputations for each in alike),
        )
        for model in alike:
            if model.estimator:
                yield prose.say("methods.models.estimator", model=model.name, description=model.estimator)


def _predictors(prose: Prose, models: Sequence[ModelSummary]) -> Iterator[Text]:
    if any(model.has_equation for model in models):
        yield prose.say("methods.models.regressions")
    if any(model.rules for model in models):
        yield prose.say("methods.models.trees")
    regressions = [model for model in models if model.has_equation]
    yield prose.say(
        "methods.models.predictors",
        has_numbers=any(len(model.references) < len(model.columns) for model in regressions),
        has_factors=any(model.references for model in regressions),
    )
    variables = (each for model in models for each in parse_formula(model.source).variables)
    if are_given := {bool(given_knots(each)) for each in variables if each.calls("rcs")}:
        yield prose.say("methods.models.splines", any_given=True in are_given, any_default=False in are_given)
    if prose.results.outcome.traits.has_classes:
        yield prose.say("methods.models.classes")
