"""What the results say of a fitted regression: coefficients, fit, the model test and checks of its assumptions."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from reportgen.cached import cached
from reportgen.formula.design import Design
from reportgen.formula.splines import harrell_knots, spline_basis
from reportgen.kernels.arrays import Array
from reportgen.kernels.distributions import TestValue, critical_value, two_sided
from reportgen.kernels.inference import Inference
from reportgen.models.basis import Basis
from reportgen.models.families import Family
from reportgen.results.models import Coefficient, Influence
from reportgen.results.performance import Estimate, HypothesisTest
from reportgen.study.validation_methods import APPARENT

INFLUENTIAL = 0.5  # standard errors
_LINEARITY_KNOTS = 4
_CONTINUOUS = 10  # distinct values, from which a term is checked for linearity
_MOST_LINEARITY_TESTS = 50


def coefficient(model: str, term: str, estimate: float, se: float, df: float | None = None) -> Coefficient:
    reach = critical_value(df) * se
    limits = {"lower": estimate - reach, "upper": estimate + reach}
    return Coefficient(model=model, term=term, estimate=estimate, se=se, p_value=two_sided(estimate / se, df), **limits)


@dataclass(frozen=True)
class Reporting:
    name: str
    family: Family
    design: Design
    matrix: Array
    basis: Basis
    fit: Inference

    @property
    def _names(self) -> list[str]:
        return ["Intercept"] * self.basis.intercept + list(self.design.names)

    @cached
    def _null(self) -> float:
        free = np.arange(len(self._names)) < self.basis.intercept
        return Inference.at_maximum(replace(self.fit.problem, free=free[None]), None).log_likelihood

    def likelihood_ratio(self) -> float:
        return 2 * (self.fit.log_likelihood - self._null)

    def dropped(self) -> tuple[str, ...]:
        slopes = self.basis.slopes(self.fit.beta)[0]
        return tuple(term.label for term in self.design.terms if not slopes[list(term.columns)].any())

    def rows(self, has_likelihood: bool, has_inference: bool) -> Iterator[object]:
        estimates = self.basis.to_reported @ self.fit.beta[0]
        if has_likelihood:
            yield from self._measures_of_fit(len(estimates) if has_inference else int(np.count_nonzero(estimates)))
        if not has_inference:
            for term, estimate in zip(self._names, estimates, strict=True):
                if estimate:
                    yield Coefficient(model=self.name, term=term, estimate=estimate)
            return
        errors = np.sqrt(np.vecdot(self.basis.to_reported @ self.fit.covariance, self.basis.to_reported))
        for term, estimate, se in zip(self._names, estimates, errors, strict=True):
            yield coefficient(self.name, term, estimate, se, self.fit.residual_df)
        yield self._influence(errors)
        yield from (self._test(*each) for each in self._tests())

    def _test(self, name: str, term: str | None, value: TestValue) -> HypothesisTest:
        return HypothesisTest(model=self.name, sample=APPARENT, name=name, group=term, **vars(value))

    def _measures_of_fit(self, coefficients: int) -> Iterator[Estimate]:
        likelihood = self.fit.problem.likelihood
        fitted, parameters = likelihood.log_likelihood(self.fit.eta)[0], coefficients + likelihood.quadratic
        values = {
            "log_likelihood": fitted,
            "aic": 2 * parameters - 2 * fitted,
            "bic": np.log(likelihood.observations[0]) * parameters - 2 * fitted,
        }
        if likelihood.quadratic:
            values["adjusted_r2"] = 1 - likelihood.dispersion(self.fit.eta, coefficients)[0] / likelihood.outcome.var(
                ddof=1
            )
        return (Estimate(model=self.name, sample=APPARENT, name=name, estimate=value) for name, value in values.items())

    def _tests(self) -> Iterator[tuple[str, str | None, TestValue]]:
        yield "model", None, self.fit.test(np.eye(len(self._names))[self.basis.intercept :], self._null)
        terms = {term.label: self.matrix[term.columns[0] : term.columns[-1] + 1] for term in self.design.terms}
        yield from self.family.checks(self.fit, terms)
        yield from self._linearity(terms)

    def _linearity(self, terms: dict[str, Array]) -> Iterator[tuple[str, str | None, TestValue]]:
        """For each continuous column that enters only as a straight line: does a spline add to it?"""
        uses = Counter(
            column for term in self.design.terms for variable, _ in term.coding for column in variable.node.columns
        )
        straight = [term for term in self.design.terms if term.plain_column and uses[term.plain_column] == 1]
        for term in straight[:_MOST_LINEARITY_TESTS]:
            values = terms[term.label][0]
            values = (values - values.mean()) / values.std()
            sampled = values[:: 1 + len(values) // 20_000]
            if len(np.unique(sampled)) >= _CONTINUOUS and len(knots := harrell_knots(sampled, _LINEARITY_KNOTS)) >= 3:
                yield "linearity", term.label, self.fit.test_adding(spline_basis(values, knots))

    def _influence(self, errors: Array) -> Influence:
        skip = int(self.basis.intercept)
        moves = self.fit.deletion_effects((self.basis.to_reported / errors[:, None])[skip:])
        np.abs(moves, out=moves)
        by_term = moves.max(axis=1)
        influential = int(np.count_nonzero(moves.max(axis=0) > INFLUENTIAL))
        return Influence(
            model=self.name, term=self.design.names[by_term.argmax()], largest=by_term.max(), influential=influential
        )


def nested_test(first: Inference, second: Inference) -> tuple[bool, TestValue] | None:
    """If one model is nested in the other: whether the second is the larger, and the test between them."""
    small, large = sorted([first, second], key=lambda fit: fit.beta.size)
    if type(small.problem.likelihood) is not type(large.problem.likelihood) or small.beta.size == large.beta.size:
        return None
    inner, outer = small.problem.design[0], large.problem.design[0]
    # The columns of both are orthonormal, so a column lies in the larger space if its projection is as long as it.
    projection = inner @ outer.T / inner.shape[1]
    if np.abs(np.vecdot(projection, projection) - 1).max() > 1e-9:
        return None
    restricted = Inference(large.problem, small.beta @ projection, None)
    return large is second, large.test(np.linalg.svd(projection)[2][len(inner) :], restricted.log_likelihood)
