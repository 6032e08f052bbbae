"""Update a model on an external sample, and choose how far by the closed test of Vergouwe et al. (2017)."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import get_args

import numpy as np

from reportgen.analyses.analysis import Analysis
from reportgen.analyses.derived.closed_test import closed_tests, tests_with_refit
from reportgen.analyses.derived.summary import derived_summary
from reportgen.data.sample import Sample
from reportgen.errors import InputError
from reportgen.kernels.rubin import pooled_test
from reportgen.measures.evaluation import Evaluation
from reportgen.models.base import Model
from reportgen.models.families import Family, LinearRule
from reportgen.models.fixed import Recalibrated
from reportgen.models.formula_model import FormulaPredictor, model_matrix
from reportgen.models.pooled_fit import pooled_training
from reportgen.models.regression import Regression
from reportgen.models.stored import underlying
from reportgen.results.analyses import Update
from reportgen.results.models import Coefficient, ModelSummary
from reportgen.results.performance import SIGNIFICANCE, HypothesisTest
from reportgen.results.row import Row
from reportgen.results.tables import Results

STEPS = get_args(Update.__annotations__["step"])  # from the original to the refitted model


def updates(analysis: Analysis, results: Results) -> Iterator[Row]:
    samples = analysis.samples
    for sample in samples.external:
        suffix = f"={sample.name}" if len(samples.external) > 1 else ""
        for each in analysis.calibrated(sample):
            refit = partial(_refitted, each.model, analysis.plan.outcome.family, sample, samples.coding.competing)
            yield from _updates(each.model, sample.name, suffix, analysis.evaluation(each), refit)


def _refitted(model: Model, family: Family, sample: Sample, causes: Sequence[str], name: str) -> Model | None:
    """The same columns, knots and imputed values, with coefficients from this sample; only for a regression."""
    base = underlying(model.predictor)
    if not (isinstance(base, FormulaPredictor) and isinstance(base.rule, LinearRule)):
        return None
    base = replace(base, design=base.design.with_free_offsets())  # or the recalibrated model would not be nested in it
    regression = partial(Regression, name, family, sample, base.design, causes=causes)
    if sample.has_imputed(base.columns):
        base = replace(base, imputer=None)
        _, trained = pooled_training(base.design, sample, regression, (0,))
    else:
        matrix = model_matrix(base.design, base.imputer, sample.frame, sample.where, sample.codes)
        trained = regression(matrix).train((0,))
    predictor = replace(base, rule=trained.rule)
    summary = replace(
        derived_summary(model.summary, name, "update", predictor, sample),
        fixed=True,
        has_equation=True,
        select=None,
        definitions=base.design.definitions,
        **trained.facts,
    )
    return Model(summary, predictor, rows=trained.rows, inference=trained.inference, pooled=trained.pooled)


def _updates(
    model: Model, sample: str, suffix: str, evaluation: Evaluation, refit: Callable[[str], Model | None]
) -> Iterator[Row]:
    """`suffix` tells apart the updates on several samples. `refit` fits the model's formula anew, under a name."""
    sets = list(evaluation.sets())
    shifts, shift_tests = zip(*(each.intercept_update() for each in sets), strict=True)
    shift = np.mean(shifts)
    line = tuple(np.mean([each.calibration_line() for each in sets], axis=0))
    gains = [[test, each.recalibration.tests()["slope"]] for test, each in zip(shift_tests, sets, strict=True)]
    if not np.isfinite([shift, *line, *(gain.statistic for own in gains for gain in own)]).all():
        return
    if evaluation.design_df == 1:  # too few units to test the intercept and the slope together
        return
    names = [f"{model.name}/{step}{suffix}" for step in STEPS]
    lines = [(0.0, 1.0), (shift, 1.0), line, (np.nan, np.nan)]
    for name, (intercept, slope) in zip(names[1:3], lines[1:3], strict=True):
        yield _recalibrated_summary(model, name, Recalibrated(evaluation.link, model.predictor, intercept, slope))
    try:
        refitted = refit(names[3])
    except InputError:  # a level is absent or a term separates: the updates end at recalibration
        refitted = None
    by_set = tests_with_refit(refitted, gains, sets) if refitted else None
    if refitted and by_set:
        yield refitted.summary
        yield from (row for row in refitted.rows if isinstance(row, Coefficient))

    by_set = by_set or [closed_tests(own, each, None) for own, each in zip(gains, sets, strict=True)]
    tests = [pooled_test(each) for each in zip(*by_set, strict=True)]
    chosen = next((step for step, test in enumerate(tests) if test.p_value >= SIGNIFICANCE), len(tests))
    for step, test in zip(STEPS, tests, strict=False):
        yield HypothesisTest(
            model=model.name, sample=sample, name=f"update_{step}", against=names[len(tests)], **vars(test)
        )
    for place in range(len(tests) + 1):
        intercept, slope = lines[place]
        yield Update(
            model=model.name,
            sample=sample,
            step=STEPS[place],
            updated_model=names[place] if place else None,
            intercept=intercept,
            slope=slope,
            chosen=place == chosen,
        )


def _recalibrated_summary(parent: Model, name: str, predictor: Recalibrated) -> ModelSummary:
    """It takes nothing of the parent's equation, which no longer gives its predictions."""
    return ModelSummary(
        name=name,
        role="update",
        parent=parent.name,
        method="updated",
        source=parent.name,
        fixed=True,
        columns=parent.summary.columns,
        predictor=predictor.to_dict(),
    )
