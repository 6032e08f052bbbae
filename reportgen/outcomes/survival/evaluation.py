"""Evaluating risks at a horizon against censored times, with or without competing events."""

from dataclasses import dataclass

import numpy as np

from reportgen.cached import cached
from reportgen.data.sample import CLOGLOG_LINK
from reportgen.formula.splines import harrell_knots, spline_basis
from reportgen.kernels.arrays import Array, combine, inverse_cloglog
from reportgen.kernels.concordance import Concordance, Levels
from reportgen.kernels.cox import Cox
from reportgen.kernels.distributions import TestValue, chi_squared_test
from reportgen.kernels.follow_up import EVENT, Censoring
from reportgen.kernels.inference import Inference, design_effect
from reportgen.kernels.likelihood import Likelihood, PseudoValues
from reportgen.kernels.newton import Problem
from reportgen.kernels.statistic import Statistic
from reportgen.measures.curve import Curve, normal_draws, spanning_points
from reportgen.measures.evaluation import unweighted
from reportgen.measures.pairs import Pairing
from reportgen.measures.risk import RiskEvaluation, net_benefit


@dataclass(frozen=True)
class SplinePlan:
    """A restricted cubic spline of the link, on a standardised scale; with under 3 knots, a straight line."""

    points: Array  # on the link scale
    centre: float
    spread: float
    knots: Array

    def design(self, link: Array) -> Array:
        scaled = (link - self.centre) / self.spread
        if len(self.knots) < 3:
            return scaled[:, None]
        return np.concatenate([scaled[:, None], spline_basis(scaled, self.knots)], axis=1)


class SurvivalEvaluation(RiskEvaluation):
    link = CLOGLOG_LINK

    def likelihood(self, weights: Array) -> Likelihood:
        return Cox(self.response.follow_up.events, weights)

    @cached
    def censoring(self) -> Censoring:
        return Censoring(self.response.follow_up, self.weights)

    @cached
    def _defined(self) -> Array:
        """A factor that is NaN where nobody's outcome at the horizon stands in for those lost."""
        return np.where(self.censoring.reaches_horizon, 1, np.nan)

    @property
    def class_weights(self) -> Array:
        return self.censoring.known

    def _mean_at_horizon(self, values: Array, censoring: Censoring) -> Statistic:
        """The sum of values of the outcome at the horizon, each weighted for censoring, over all weight."""
        mean = np.vecdot(values, censoring.known) / self.total * self._defined
        if not self.exact:
            return Statistic(mean)
        terms = values * censoring.known
        return Statistic(mean, ((terms + censoring.correction(terms) * censoring.weights)[0] - mean) / self.total)

    @cached
    def observed(self) -> Statistic:
        return self._mean_at_horizon(self.response.y[None], self.censoring)

    @cached
    def squared_error(self) -> Statistic:
        return self._mean_at_horizon(self.squared_errors, self.censoring)

    def auc(self) -> Statistic:
        area = self.area_under_roc() * self._defined
        if area.influence is None:
            return area
        return Statistic(area.value, area.influence + self.censoring.correction(area.influence[None])[0])

    def pairings(self) -> list[Pairing]:
        events = self.counts * self.cases.is_case
        return [Pairing(self.concordance, self.counts, {"c": events, "c_uno": events * self.censoring.inverse**2})]

    def net_benefit(self, cutoff: float) -> Statistic:
        """From Kaplan-Meier among those at or above the cut-off (Vickers et al. 2008)."""
        positive = self.remember(("positive", cutoff), lambda: self.predictions.value >= cutoff)
        true = self._mean_at_horizon(self.response.y[None], Censoring(self.response.follow_up, self.weights * positive))
        return net_benefit(true, self.mean(positive) - true, cutoff)

    def net_benefits(self, thresholds: Array) -> Array:
        """Resamples, which only give the optimism, share one set of censoring weights over all thresholds."""
        if not self.exact:
            return super().net_benefits(thresholds)
        plain = type(self)(self.response, self.predictions, resample_weights=self.weights)
        return np.stack([plain.net_benefit(threshold).value for threshold in thresholds], axis=1)

    def _log_hazard(self, eta: Array) -> Array:
        cox: Cox = self.recalibration.likelihood  # type: ignore[assignment]
        return cox.log_hazard(eta, np.array([self.response.horizon])) * self._defined[:, None]

    def calibration_line(self) -> tuple[float, float]:
        shift, slope = self.recalibration.line
        return shift + self._log_hazard(self.recalibration.free_slope.eta)[0, 0], slope

    def intercept_update(self) -> tuple[float, TestValue]:
        """The partial likelihood says nothing about the baseline, so the test is Wald's of log O/E."""
        log_ratio = (self.observed / self.expected).log()
        test = chi_squared_test((log_ratio.value[0] / log_ratio.standard_error(self.subjects)) ** 2, 1)
        return self._log_hazard(self.scaled_link.link)[0, 0], test

    def _fit_spline(self, plan: SplinePlan) -> tuple[Inference, Array]:
        """The Cox fit, and the log cumulative hazard at the plan's points."""
        design = self.remember(("spline", id(plan)), lambda: plan.design(self.scaled_link.link))
        varies = np.ptp(design, axis=2) > 0  # one risk for all has a flat curve
        problem = Problem(self.recalibration.likelihood, design, free=varies)
        straight = self.recalibration.free_slope.beta / self.scaled_link.spread[:, None]
        start = np.nan_to_num(straight, nan=1) * plan.spread * np.eye(design.shape[1])[:1]
        fit = Inference.at_maximum(problem, self.subjects, start, self.exact)
        return fit, combine(fit.beta, plan.design(plan.points[None])) + self._log_hazard(fit.eta)

    def curve_like(self, plan: SplinePlan) -> Array:
        return inverse_cloglog(self._fit_spline(plan)[1])

    def fit_curve(self) -> Curve:
        link = self.predictions.link[0].take(self.ranking.order[0])
        usable = np.isfinite(link) if np.isfinite(link).any() else np.ones(len(link), bool)
        link, risks = link[usable], self.ranking.sorted[0][usable]
        points = spanning_points(risks)
        centre, spread = self.scaled_link.centre[0], self.scaled_link.spread[0]
        plan = SplinePlan(link[risks.searchsorted(points)], centre, spread, harrell_knots((link - centre) / spread, 3))
        fit, log_hazard = self._fit_spline(plan)
        y = inverse_cloglog(log_hazard[0])
        at_rows = inverse_cloglog(combine(fit.beta, plan.design(link[None])) + self._log_hazard(fit.eta))[0]
        return Curve(points, y, inverse_cloglog(log_hazard + self._errors(fit, plan)) - y, risks, at_rows, plan, (0, 1))

    def _errors(self, fit: Inference, plan: SplinePlan) -> Array:
        """Draws of the error of the log cumulative hazard at the plan's points."""
        cox: Cox = fit.problem.likelihood  # type: ignore[assignment]
        variance, means = cox.hazard_uncertainty(fit.eta, fit.problem.design)
        variance *= design_effect(cox.residuals(fit.eta)[0], self.subjects)
        values, vectors = np.linalg.eigh(np.nan_to_num(fit.covariance))
        root = vectors * np.sqrt(np.abs(values)) @ vectors.T
        draws = normal_draws(1 + len(means))
        return draws[:, :1] * np.sqrt(variance) + draws[:, 1:] @ root @ (
            plan.design(plan.points[None])[0] - means[:, None]
        )


class CompetingEvaluation(SurvivalEvaluation):
    """As van Geloven et al., BMJ 2022: those with a competing event are controls; calibration is on pseudo-values."""

    lowess_span = 0.33

    def target(self) -> Array:
        return self.censoring.pseudo_values * self._defined[:, None]

    def likelihood(self, weights: Array) -> Likelihood:
        return PseudoValues(self.target(), weights)

    calibration_line = RiskEvaluation.calibration_line
    intercept_update = RiskEvaluation.intercept_update
    fit_curve = RiskEvaluation.fit_curve
    curve_like = RiskEvaluation.curve_like

    @unweighted
    def _against_earlier(self) -> Concordance:
        events = self.response.follow_up.events
        return Concordance(Levels(len(events.times) - events.passed), self.ranking)

    def pairings(self) -> list[Pairing]:
        """An event is also compared with every earlier competing event (Wolbers et al. 2014)."""
        events, inverse = self.weights * self.response.y, self.censoring.inverse
        competing = self.counts * (self.response.follow_up.status > EVENT)
        return [
            *super().pairings(),
            Pairing(self._against_earlier, competing, {"c": events}),
            Pairing(self._against_earlier, competing * inverse, {"c_uno": events * inverse}),
        ]
