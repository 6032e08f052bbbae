"""The covariance that gives a prediction its interval, for the regressions where such an interval is valid."""

from collections.abc import Iterator, Sequence

import numpy as np

from reportgen.analyses.analysis import Analysis
from reportgen.data.response import Response
from reportgen.kernels.arrays import Array
from reportgen.kernels.cox import Cox
from reportgen.kernels.inference import Inference
from reportgen.kernels.rubin import Rubin
from reportgen.models.base import Model
from reportgen.models.contrasts import Uncertainty, causes_of
from reportgen.models.formula_model import FormulaPredictor
from reportgen.models.pooled_fit import PooledFit
from reportgen.outcomes.survival.response import SurvivalResponse
from reportgen.results.calculator import Covariance
from reportgen.results.tables import Results

MOST_COEFFICIENTS = 300  # the matrix grows with their square, and every report carries it


def covariances(analysis: Analysis, results: Results) -> Iterator[Covariance]:
    """None with competing events or strata, which have several baselines; nor where Wald's intervals do not hold."""
    development = analysis.samples.development
    for model in analysis.models:
        has_one_baseline = not (model.summary.competing_models or model.summary.strata)
        if development is None or not has_one_baseline or not isinstance(model.predictor, FormulaPredictor):
            continue
        terms = model.predictor.design.names
        for cause in causes_of(model):
            uncertainty = cause.uncertainty
            if uncertainty and not uncertainty.profiles and len(terms) <= MOST_COEFFICIENTS:
                yield from _rows(model, terms, uncertainty, development.response)


def _rows(fitted: Model, terms: Sequence[str], uncertainty: Uncertainty, response: Response) -> Iterator[Covariance]:
    model = fitted.name
    fit = uncertainty.fit
    whitened = _pooled(fitted.pooled[0], response) if fitted.pooled else _covariance(fit, response)
    to_reported = np.eye(1 + len(terms))
    to_reported[1:, 1:] = np.linalg.inv(uncertainty.loadings[:, -len(terms) :]).T
    matrix = to_reported @ whitened @ to_reported.T
    if not np.isfinite(matrix).all():
        return
    likelihood = fit.problem.likelihood
    residual_variance = None
    if likelihood.quadratic:
        fits = fitted.pooled[0].in_each_set() if fitted.pooled else [fit]
        residual_variance = np.mean([likelihood.dispersion(each.eta, each.beta.size)[0] for each in fits])
    first, *others = map(tuple, matrix.tolist())
    yield Covariance(model=model, term=None, covariances=first, df=fit.residual_df, residual_variance=residual_variance)
    for term, centre, row in zip(terms, uncertainty.centre, others, strict=True):
        yield Covariance(model=model, term=term, centre=centre, covariances=row)


def _covariance(fit: Inference, response: Response) -> Array:
    return _with_baseline(fit, response) if isinstance(response, SurvivalResponse) else fit.covariance


def _pooled(pooled: PooledFit, response: Response) -> Array:
    if not isinstance(response, SurvivalResponse):
        return pooled.rubin.covariance
    estimates, covariances = [], []
    for fit in pooled.in_each_set():
        level = pooled.regressions.first.family.level(response, fit.problem, fit.beta, 1)
        estimates.append(np.append(level, fit.beta))
        covariances.append(_with_baseline(fit, response))
    return Rubin(np.array(estimates), np.mean(covariances, axis=0)).covariance


def _with_baseline(fit: Inference, response: SurvivalResponse) -> Array:
    """The covariance of a Cox model's log baseline hazard at the horizon and its beta (Tsiatis), as R's `survfit`."""
    cox = Cox(response.follow_up.events, response.weights(), response.sampling_weights)
    variance, means = cox.hazard_uncertainty(fit.eta, fit.problem.design)
    size = 1 + len(means)
    if not fit.needs_sandwich:
        at_fixed_beta = np.pad(fit.covariance, (1, 0))
        at_fixed_beta[0, 0] = variance
    else:
        influence = np.vstack([cox.baseline_influence(fit.eta), fit.influence(np.eye(len(means)))])
        at_fixed_beta = fit.sandwich(influence)
    following_beta = np.eye(size)
    following_beta[0, 1:] = -means
    return following_beta @ at_fixed_beta @ following_beta.T
