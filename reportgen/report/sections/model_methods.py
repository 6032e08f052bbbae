"""The methods of building the models, and of handling missing values."""

from collections.abc import Iterator

from reportgen.prose.formatting import sentence
from reportgen.prose.text import Text
from reportgen.report.sections.cells import COMPLETE_CASE, was_imputed
from reportgen.report.sections.prose import cited, subject, text
from reportgen.results.models import ModelSummary
from reportgen.results.performance import HypothesisTest
from reportgen.results.tables import Results

_PENALISED = (
    "was fitted with a {penalty} penalty on standardised predictors, whose strength was chosen by five-fold inner "
    "cross-validation."
)
_FITTING: dict[str, Text] = {
    "logistic": "was a logistic regression, fitted by maximum likelihood.",
    "linear": "was a linear regression, fitted by least squares.",
    "cox": cited("was a Cox regression on all follow-up, with Efron's method for ties.", "ties"),
    "firth": cited("was a logistic regression, fitted by Firth's penalised likelihood.", "firth"),
    "ridge": cited(_PENALISED.format(penalty="ridge"), "glmnet"),
    "lasso": cited(_PENALISED.format(penalty="lasso"), "glmnet"),
    "tree": cited(
        "was a decision tree, grown by least squares to a depth of at most 8 with at least 7 rows in a leaf, and "
        "pruned by cost and complexity to "
        "the size with the least squared error in five-fold inner cross-validation; each leaf was shrunk towards the "
        "overall mean by the weight of one subject.",
        "breiman",
    ),
    "estimator": "was a scikit-learn estimator, cloned and fitted anew to each set of training rows.",
    "fitted_estimator": "had been fitted beforehand, and its own code made the predictions.",
    "prediction": "was made elsewhere, and its predictions were read from the data.",
    "equation": "was a published equation, from which the predictions were calculated.",
    "stored": "was stored by an earlier study, and made its predictions unchanged.",
}


def missing_methods(results: Results) -> Iterator[Text]:
    if not results.missing:
        yield "There were none in the columns used."
    elif any(each.incomplete for each in results.samples):
        yield from _imputation(results)
    else:
        shared = ", so that all models share the same rows" * (len(results.own_models) > 1)
        yield f"Rows that lacked a value in any column used were left out (complete-case analysis){shared}."


def _imputation(results: Results) -> Iterator[Text]:
    yield (
        "A missing predictor was imputed once, by linear regression on the model's other predictors and never on the "
        "outcome; a factor took its likeliest level."
    )
    yield "The imputation was learnt from the training rows, anew in every refit, and carried unchanged to other rows."
    if any(each.dropped for each in results.missing):
        yield "Rows were left out if they lacked the outcome or another value that is not imputed."
    if was_imputed(results) and any(row.se for row in results.coefficients):
        yield "The standard errors of coefficients came from a bootstrap that repeated the imputation."
    if any(model.name.endswith(COMPLETE_CASE) for model in results.models):
        yield "The analysis was repeated on the complete rows alone, as far as there were any."


def model_methods(results: Results) -> Iterator[Text]:
    for method in dict.fromkeys(model.method for model in results.own_models):
        alike = [model for model in results.own_models if model.method == method]
        yield text(sentence("each of " * (len(alike) > 1) + subject(results, *alike)), " ", _FITTING[method])
    if selected := [model for model in results.own_models if model.select]:
        yield f"The terms of {subject(results, *selected)} were selected backward by AIC."
    if fitted := [model for model in results.own_models if not model.fixed and model.method != "estimator"]:
        yield from _predictors(results, fitted)
    yield from _checks(results)


def _predictors(results: Results, fitted: list[ModelSummary]) -> Iterator[Text]:
    if results.outcome.competing and any(not model.rules for model in fitted):
        yield (
            "One cause-specific regression was fitted for each kind of event, and their hazards were combined into "
            "absolute risks."
        )
    if results.outcome.time and any(model.rules for model in fitted):
        yield "Trees were grown on pseudo-observations of the outcome at the horizon."
    factors = ", factors as indicators against a reference level" * any(model.references for model in fitted)
    yield f"Predictors entered in the form that the formula gives{factors}."
    if any("rcs(" in model.source for model in fitted):
        yield "Restricted cubic splines had knots at Harrell's default quantiles of the development data."
    if results.outcome.type == "binary":
        yield "The classes were not rebalanced."


def _checks(results: Results) -> Iterator[Text]:
    if results.rows(HypothesisTest, name="linearity"):
        yield "Straight-line terms were checked by a score test for adding a spline with four knots."
    if results.rows(HypothesisTest, name="proportional_hazards"):
        yield cited("Proportional hazards were checked by score tests against Kaplan–Meier time.", "hazards")
    if results.rows(HypothesisTest, name="constant_variance"):
        yield "Constant variance was checked by Koenker's form of the Breusch–Pagan test."
    if results.influence:
        yield "The influence of single subjects was measured by DFBETAS."
