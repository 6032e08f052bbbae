"""Linear combinations of a regression's coefficients, with their intervals and Wald tests."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from reportgen.cached import cached
from reportgen.data.predictions import Link
from reportgen.formula.design import Design
from reportgen.kernels.arrays import Array
from reportgen.kernels.distributions import TestValue, chi_squared_test, critical_value, f_test
from reportgen.kernels.inference import Inference
from reportgen.kernels.profile import Profile, design_effects
from reportgen.kernels.rubin import Rubin
from reportgen.models.base import Model
from reportgen.models.families import LinearRule
from reportgen.models.formula_model import FormulaLearner, FormulaPredictor
from reportgen.models.predictors import Predictors
from reportgen.models.regression import Regression
from reportgen.results.models import Coefficient

_SINGULAR = 1e-10  # a variance this far below the largest, in whitened columns, is rounding about zero


class ContrastInterval(NamedTuple):
    """NaN where there is none."""

    se: float = np.nan
    lower: float = np.nan
    upper: float = np.nan


@dataclass(frozen=True)
class Uncertainty:
    """Of the coefficients of one fit, whose design holds the model columns centred and whitened."""

    fit: Inference
    profiles: bool  # its intervals come from the profile likelihood
    centre: Array  # [p]
    loadings: Array  # [p, width of the design]: model columns = centre + loadings @ design

    @property
    def _first_slope(self) -> int:
        return self.loadings.shape[1] - len(self.centre)

    @cached
    def _to_slopes(self) -> Array:
        """The matrix that turns the fit's beta into the coefficients of the model columns."""
        inverse = np.linalg.inv(self.loadings[:, self._first_slope :]).T
        return np.pad(inverse, [(0, 0), (self._first_slope, 0)])

    def _errors(self, contrasts: Array) -> Array:
        if not self.profiles:
            return np.sqrt(np.vecdot(contrasts @ self.fit.covariance, contrasts))
        variances = np.vecdot(contrasts @ self.fit.model_covariance, contrasts)
        return np.sqrt(variances * np.nan_to_num(design_effects(self.fit, contrasts), nan=1))

    def _half_widths(self, contrasts: Array) -> Array:
        return critical_value(self.fit.residual_df) * self._errors(contrasts)

    def reach(self, columns: Array, is_whole: bool) -> Array:
        """Half the width of Wald's interval for differences [k, p] in the model columns.

        With `is_whole`, for the whole linear predictor of subjects who have these model columns.
        """
        if is_whole:
            contrasts = (columns - self.centre) @ self._to_slopes
            contrasts[:, : self._first_slope] = 1
        else:
            contrasts = columns @ self._to_slopes
        return self._half_widths(contrasts)

    def interval(self, difference: Array) -> ContrastInterval:
        """For a difference [p] in the model columns; by the same method as the coefficients' intervals."""
        contrast = difference @ self._to_slopes
        [se] = self._errors(contrast[None])
        if self.profiles and se > 0:
            root = critical_value(self.fit.residual_df) * np.sqrt(design_effects(self.fit, contrast[None])[0])
            profile = Profile(self.fit, contrast)
            return ContrastInterval(se, profile.limit(-root), profile.limit(root))
        estimate = contrast @ self.fit.beta[0]
        [reach] = self._half_widths(contrast[None])
        return ContrastInterval(se, estimate - reach, estimate + reach)

    def chi_squared(self, hypothesis: Array) -> float:
        """Wald's, that combinations [df, p] of the coefficients are 0. NaN with too few subjects for the sandwich."""
        contrasts = hypothesis @ self._to_slopes
        axes = np.linalg.qr(contrasts.T)[0].T  # the same hypothesis, and safe to invert
        if self.profiles:
            covariance = axes @ self.fit.model_covariance @ axes.T * design_effects(self.fit, contrasts).mean()
        else:
            covariance = axes @ self.fit.covariance @ axes.T
        variances, directions = np.linalg.eigh(np.nan_to_num(covariance))
        if variances[0] <= _SINGULAR * variances[-1]:
            return np.nan
        return np.sum(np.square(axes @ self.fit.beta[0] @ directions) / variances)

    def for_shares(self) -> "Uncertainty":
        """Without a sampling design, whose few degrees of freedom inflate the statistic of many terms at once."""
        if self.fit.sampling is None:
            return self
        return Uncertainty(replace(self.fit, sampling=None, subjects=None), self.profiles, self.centre, self.loadings)

    def test(self, hypothesis: Array, chi_squared: float) -> TestValue:
        """For least squares it is an F test."""
        df = len(hypothesis)
        if self.fit.sampling is not None:
            return self.fit.sampling.test(chi_squared, df, self.fit.problem.likelihood.quadratic)
        if self.fit.residual_df is None:
            return chi_squared_test(chi_squared, df)
        return f_test(chi_squared / df, df, self.fit.residual_df)


@dataclass(frozen=True)
class PooledUncertainty(Uncertainty):
    """Over imputed sets. `fit` has the first set's design, and the mean coefficients."""

    rubin: Rubin

    def _errors(self, contrasts: Array) -> Array:
        return np.sqrt(self.rubin.variation(contrasts).total)

    def _half_widths(self, contrasts: Array) -> Array:
        return critical_value(self.rubin.variation(contrasts).df) * self._errors(contrasts)  # type: ignore[arg-type]

    def chi_squared(self, hypothesis: Array) -> float:
        return self.test(hypothesis, np.nan).statistic * len(hypothesis)

    def test(self, hypothesis: Array, chi_squared: float) -> TestValue:
        return self.rubin.test(hypothesis @ self._to_slopes)


@dataclass(frozen=True)
class Cause:
    """The regression of one cause: the only one, unless there are competing events."""

    name: str  # that on its coefficients
    link: Link
    design: Design
    intercept: float | None  # None for a model of hazards
    slopes: Array  # [p]
    coefficients: Sequence[Coefficient | None]  # of each model column
    uncertainty: Uncertainty | None  # None where the coefficients have no valid errors

    def total(self, columns: Array) -> Array:
        """The linear predictor less the intercept, from model columns that end in the offset, [..., p + 1]."""
        return columns[..., :-1] @ self.slopes + columns[..., -1]

    def interval(self, difference: Array) -> ContrastInterval:
        """Of the `total` of a difference. Where only one column differs, its coefficient's interval is scaled."""
        if self.uncertainty is None:
            return ContrastInterval()
        offset = difference[-1]
        places = np.flatnonzero(difference[:-1])
        row = self.coefficients[places[0]] if len(places) == 1 else None
        if row is None or row.se is None or row.lower is None or row.upper is None:
            se, lower, upper = self.uncertainty.interval(difference[:-1])
        else:
            step = difference[places[0]]
            se = abs(step) * row.se
            lower, upper = sorted([step * row.lower, step * row.upper])
        return ContrastInterval(se, lower + offset, upper + offset)


def causes_of(model: Model) -> Iterator[Cause]:
    """The event of interest first; nothing for a model that is not a regression fitted here."""
    learner = model.learner
    predictor = model.predictor
    if not (isinstance(learner, FormulaLearner) and isinstance(learner.trainer, Regression)):
        return
    assert isinstance(predictor, FormulaPredictor) and isinstance(predictor.rule, LinearRule)
    regression = learner.trainer
    names = [model.name, *model.summary.competing_models.values()]
    predictors = regression.predictors
    slopes = [each[0, own.places] for each, own in zip(predictor.rule.coefficients, predictors, strict=True)]
    rows = [row for row in model.rows if isinstance(row, Coefficient)]
    uncertainties: Sequence[Uncertainty | None] = [None] * len(names)
    if model.inference and any(row.se is not None for row in rows):
        uncertainties = list(_uncertainties(regression, model.inference, slopes[1:]))
    if model.pooled:
        uncertainties = [
            own and _pooled(own, each.rubin) for own, each in zip(uncertainties, model.pooled, strict=True)
        ]
    intercept = predictor.rule.levels[0][0, 0] if predictor.rule.has_intercept else None
    for name, columns, own, uncertainty in zip(names, predictors, slopes, uncertainties, strict=True):
        by_term = {row.term: row for row in rows if row.model == name}
        coefficients = [by_term.get(term) for term in columns.design.names]
        yield Cause(name, predictor.rule.link, columns.design, intercept, own, coefficients, uncertainty)


def _pooled(first: Uncertainty, rubin: Rubin) -> Uncertainty:
    return PooledUncertainty(replace(first.fit, beta=rubin.mean[None]), False, first.centre, first.loadings, rubin)


def _uncertainties(regression: Regression, fit: Inference, competing_slopes: Sequence[Array]) -> Iterator[Uncertainty]:
    own, *competing = regression.predictors
    rows = len(regression.sample)

    def loadings(predictors: Predictors) -> Array:
        return predictors.values @ predictors.scaled[0].T / rows  # the scaled columns are orthonormal

    yield Uncertainty(fit, regression.family.profiles, own.values.mean(axis=1), loadings(own))
    if competing_slopes:
        _, *likelihoods = regression.family.likelihoods(regression.sample.response, np.ones((1, rows)))
        for likelihood, other, slopes in zip(likelihoods, competing, competing_slopes, strict=True):
            problem = replace(fit.problem, likelihood=likelihood, design=other.scaled)
            other_fit = replace(fit, problem=problem, beta=(slopes @ loadings(other))[None])
            yield Uncertainty(other_fit, regression.family.profiles, other.values.mean(axis=1), loadings(other))
