"""Update a model on an external sample, and choose how far by the closed test of Vergouwe et al. (2017)."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import get_args

import numpy as np

from reportgen.analyses.analysis import Analysis
from reportgen.analyses.clustered_updates import clustered_steps
from reportgen.analyses.derived import derived_summary
from reportgen.analyses.sampled_updates import wald_steps
from reportgen.data.sample import Sample
from reportgen.errors import InputError
from reportgen.kernels.arrays import Array, remaining_sum
from reportgen.kernels.distributions import TestValue, chi_squared_test, f_test
from reportgen.kernels.inference import Inference
from reportgen.kernels.newton import Problem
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
from reportgen.results.tables import Results

STEPS = get_args(Update.__annotations__["step"])  # from the original to the refitted model


def _against_fullest(gains: list[TestValue], evaluation: Evaluation) -> list[TestValue]:
    """From the test of each step against the next: chi-squares add up, and ratios of sums of squares multiply."""
    statistics, dfs = np.array([(gain.statistic, gain.df) for gain in gains]).T
    spent = remaining_sum(dfs)[:-1].astype(int).tolist()
    if gains[0].distribution != "F":
        return list(map(chi_squared_test, remaining_sum(statistics)[:-1], spent))
    left = len(evaluation.response.y) - np.cumsum(dfs)
    ratios = np.expm1(remaining_sum(np.log1p(statistics * dfs / left))[:-1])
    residual_df = left[-1] if evaluation.subjects is None else evaluation.subject_count - 1
    return [f_test(ratio * left[-1] / df, df, residual_df) for ratio, df in zip(ratios, spent, strict=True)]


def _beyond_recalibration(fit: Inference, evaluation: Evaluation) -> Array:
    """Contrasts of a refit's coefficients that a new intercept and slope leave at 0."""
    design = fit.problem.design[0]
    link = evaluation.predictions.link[0]
    direction = design @ (link - link.mean())
    kept = np.array([direction, np.eye(len(design))[0]][: 1 + fit.problem.likelihood.has_intercept])
    return np.linalg.svd(kept)[2][len(kept) :]


def _refit_gain(fit: Inference | None, evaluation: Evaluation) -> TestValue | None:
    """The refit against the recalibrated model, which is nested in it unless imputation has changed the columns."""
    if fit is None or not evaluation.recalibration.likelihood.genuine:
        return None
    contrasts = _beyond_recalibration(fit, evaluation)
    if not len(contrasts):
        return None
    narrow = Inference.at_maximum(
        Problem(
            fit.problem.likelihood, evaluation.scaled_link.design[:, int(not fit.problem.likelihood.has_intercept) :]
        ),
        None,
    )
    gain = fit.test(contrasts, narrow.log_likelihood)
    if fit.sampling is not None and fit.sampling.df <= fit.beta.size:  # too few units to test all its coefficients
        return None
    return gain


def _closed_tests(gains: list[TestValue], evaluation: Evaluation, refit: Inference | None) -> list[TestValue]:
    """Each step against the fullest model, which is the refit if there is one."""
    recalibration = evaluation.recalibration
    if evaluation.sampling is not None:
        return [*wald_steps(refit or recalibration.free_slope, evaluation, evaluation.sampling), *gains[2:]]
    tests = _against_fullest(gains, evaluation)
    if not recalibration.likelihood.genuine:  # Wald's statistics do not add up
        tests[0] = recalibration.tests()["calibration"]
    return tests


def _clustered_tests(gains: list[TestValue], evaluation: Evaluation, refit: Inference | None) -> list[TestValue]:
    beyond = refit.influence(_beyond_recalibration(refit, evaluation)) if refit else None
    return clustered_steps(_closed_tests(gains, evaluation, refit), evaluation, beyond)


def _tests_with_refit(
    refitted: Model, gains: Sequence[list[TestValue]], sets: Sequence[Evaluation]
) -> list[list[TestValue]] | None:
    """The closed tests in each imputed set, or in the rows as they are; None if the refit cannot be tested."""
    fits = refitted.pooled[0].in_each_set() if refitted.pooled else [refitted.inference]
    tests = []
    for fit, own, evaluation in zip(fits, gains, sets, strict=True):
        gain = _refit_gain(fit, evaluation)
        if gain is None or not np.isfinite(gain.statistic):
            return None
        tests.append(_clustered_tests([*own, gain], evaluation, fit))
    return tests


def updates(analysis: Analysis, results: Results) -> Iterator[object]:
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
        trained = regression(model_matrix(base.design, base.imputer, sample.frame, sample.where, sample.codes)).train(
            (0,)
        )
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
) -> Iterator[object]:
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
        predictor = Recalibrated(evaluation.link, model.predictor, intercept, slope)
        yield ModelSummary(
            name=name,
            role="update",
            parent=model.name,
            method="updated",
            source=model.name,
            fixed=True,
            columns=model.summary.columns,
            predictor=predictor.to_dict(),
        )
    try:
        refitted = refit(names[3])
    except InputError:  # a level is absent or a term separates: the updates end at recalibration
        refitted = None
    by_set = _tests_with_refit(refitted, gains, sets) if refitted else None
    if refitted and by_set:
        yield refitted.summary
        yield from (row for row in refitted.rows if isinstance(row, Coefficient))

    by_set = by_set or [_clustered_tests(own, each, None) for own, each in zip(gains, sets, strict=True)]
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
