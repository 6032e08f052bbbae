"""The closed test of Vergouwe et al. (2017): each step of updating against the fullest."""

from collections.abc import Sequence

import numpy as np

from reportgen.kernels.arrays import Array, remaining_sum
from reportgen.kernels.clustering import allowing_for_clusters
from reportgen.kernels.distributions import TestValue, chi_squared_test, f_test
from reportgen.kernels.inference import Inference
from reportgen.kernels.newton import Problem
from reportgen.kernels.sampling import Sampling
from reportgen.kernels.statistic import Statistic
from reportgen.measures.evaluation import Evaluation
from reportgen.models.base import Model


def closed_tests(gains: list[TestValue], evaluation: Evaluation, refit: Inference | None) -> list[TestValue]:
    """`gains` are the tests of each step against the next. The fullest model is the refit, if there is one."""
    beyond = refit.influence(_beyond_recalibration(refit, evaluation)) if refit else None
    return _clustered_steps(_without_clusters(gains, evaluation, refit), evaluation, beyond)


def tests_with_refit(
    refitted: Model, gains: Sequence[list[TestValue]], sets: Sequence[Evaluation]
) -> list[list[TestValue]] | None:
    """The closed tests in each imputed set, or in the rows as they are; None if the refit cannot be tested."""
    fits = refitted.pooled[0].in_each_set() if refitted.pooled else [refitted.inference]
    tests = []
    for fit, own, evaluation in zip(fits, gains, sets, strict=True):
        gain = _refit_gain(fit, evaluation)
        if gain is None or not np.isfinite(gain.statistic):
            return None
        tests.append(closed_tests([*own, gain], evaluation, fit))
    return tests


def _without_clusters(gains: list[TestValue], evaluation: Evaluation, refit: Inference | None) -> list[TestValue]:
    recalibration = evaluation.recalibration
    if evaluation.sampling is not None:
        return [*_wald_steps(refit or recalibration.free_slope, evaluation, evaluation.sampling), *gains[2:]]
    tests = _against_fullest(gains, evaluation)
    if not recalibration.likelihood.genuine:  # Wald's statistics do not add up
        tests[0] = recalibration.tests()["calibration"]
    return tests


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
    kept = [direction]
    if fit.problem.likelihood.has_intercept:
        kept.append(np.eye(len(design))[0])
    return np.linalg.svd(np.array(kept))[2][len(kept) :]


def _refit_gain(fit: Inference | None, evaluation: Evaluation) -> TestValue | None:
    """The refit against the recalibrated model, which is nested in it unless imputation has changed the columns."""
    if fit is None or not evaluation.recalibration.likelihood.genuine:
        return None
    contrasts = _beyond_recalibration(fit, evaluation)
    if not len(contrasts):
        return None
    likelihood = fit.problem.likelihood
    line = evaluation.scaled_link.design  # a constant, and the linear predictor
    narrow = Inference.at_maximum(Problem(likelihood, line if likelihood.has_intercept else line[:, 1:]), None)
    gain = fit.test(contrasts, narrow.log_likelihood)
    if fit.sampling is not None and fit.sampling.df <= fit.beta.size:  # too few units to test all its coefficients
        return None
    return gain


def _clustered_steps(tests: Sequence[TestValue], evaluation: Evaluation, beyond: Array | None) -> list[TestValue]:
    """Each test with Rao and Scott's correction, by the design effects of the steps that are still to come.

    The clusters' own risks would otherwise pass for miscalibration.
    `beyond` holds the influence values [k, n] of what a refit can change and a new intercept and slope cannot.
    """
    level = evaluation.summary(evaluation.observed - evaluation.expected)
    if level.between is None:
        return list(tests)
    directions = [evaluation.recalibration.slope]
    if beyond is not None:
        uncorrelated = np.linalg.qr(beyond.T)[0].T
        directions += [Statistic(np.zeros(1), each) for each in uncorrelated]
    effects = [level.design_effect, *(evaluation.summary(each).design_effect for each in directions)]
    return [allowing_for_clusters(test, effects[step:], level.between.df) for step, test in enumerate(tests)]


def _wald_steps(fullest: Inference, evaluation: Evaluation, sampling: Sampling) -> list[TestValue]:
    """The tests of the model as it is and with a new intercept, under a design where likelihood ratios do not hold."""
    likelihood = fullest.problem.likelihood
    design = fullest.problem.design[0]
    link = evaluation.scaled_link.link[0]
    as_it_is = np.linalg.lstsq(design.T, link if likelihood.has_intercept else link - link.mean())[0]
    gaps = fullest.beta[0] - as_it_is
    influence = fullest.influence(np.eye(len(gaps)))
    if not likelihood.has_intercept:  # the partial likelihood says nothing about the baseline
        log_ratio = (evaluation.observed / evaluation.expected).log()
        assert log_ratio.influence is not None
        gaps = np.append(log_ratio.value, gaps)
        influence = np.vstack([log_ratio.influence, influence])
    covariance = sampling.covariance(influence)
    return [sampling.test_of_zero(gaps[first:], covariance[first:, first:], likelihood.quadratic) for first in (0, 1)]
