"""The calibration curve of a model with proportional hazards: a Cox spline of its link (Austin et al. 2020)."""

from dataclasses import dataclass

import numpy as np

from reportgen.formula.splines import harrell_knots, spline_basis
from reportgen.kernels.arrays import Array, inverse_cloglog
from reportgen.kernels.centiles import weighted_centiles
from reportgen.kernels.cox import Cox
from reportgen.kernels.inference import Inference, design_effect
from reportgen.kernels.newton import Problem
from reportgen.kernels.products import combine
from reportgen.measures.curve import Curve, correlated_draws, normal_draws, spanning_points
from reportgen.measures.evaluation import Evaluation

_KNOTS = 3


@dataclass(frozen=True)
class SplinePlan:
    """A restricted cubic spline of the link, on a standardised scale; with too few knots, a straight line."""

    points: Array  # on the link scale
    centre: float
    spread: float
    knots: Array

    def design(self, link: Array) -> Array:
        scaled = (link - self.centre) / self.spread
        if len(self.knots) < _KNOTS:
            return scaled[:, None]
        return np.concatenate([scaled[:, None], spline_basis(scaled, self.knots)], axis=1)


@dataclass(frozen=True)
class CoxCalibration:
    evaluation: Evaluation
    cox: Cox  # of the outcome up to the horizon
    horizon: float
    defined: Array  # [B]: 1, or NaN where follow-up does not reach the horizon

    def log_hazard(self, eta: Array) -> Array:
        """The log cumulative hazard at the horizon where eta is 0, [B, 1]."""
        return self.cox.log_hazard(eta, np.array([self.horizon])) * self.defined[:, None]

    def curve_like(self, plan: SplinePlan) -> Array:
        return inverse_cloglog(self._fitted(self._fit(plan), plan, plan.points))

    def curve(self) -> Curve:
        """For a batch of one."""
        link, risks, rows = self._in_order()
        sampling = self.evaluation.sampling and self.evaluation.sampling.take(rows)
        points = spanning_points(risks)
        centre = self.evaluation.scaled_link.centre[0]
        spread = self.evaluation.scaled_link.spread[0]
        scaled = (link - centre) / spread
        if sampling is not None:  # as many values, spread as those of the population are
            scaled = weighted_centiles(scaled, np.linspace(0, 1, len(scaled)), sampling.copies)
        knots = harrell_knots(scaled, _KNOTS)
        plan = SplinePlan(link[risks.searchsorted(points)], centre, spread, knots)
        fit = self._fit(plan)
        log_hazard = self._fitted(fit, plan, plan.points)
        observed = inverse_cloglog(log_hazard[0])
        noise = inverse_cloglog(log_hazard + self._errors(fit, plan)) - observed
        at_rows = inverse_cloglog(self._fitted(fit, plan, link))[0]
        curve = Curve(points, observed, noise, risks, at_rows, plan, (0, 1))
        return curve if sampling is None else curve.sampled(sampling)

    def _in_order(self) -> tuple[Array, Array, Array]:
        """Links, risks and their rows, rising, without risks of exactly 0 or 1 unless there are no others."""
        ranking = self.evaluation.ranking
        link = self.evaluation.predictions.link[0].take(ranking.order[0])
        usable = np.isfinite(link)
        if not usable.any():
            return link, ranking.sorted[0], ranking.order[0]
        return link[usable], ranking.sorted[0][usable], ranking.order[0][usable]

    def _fit(self, plan: SplinePlan) -> Inference:
        evaluation = self.evaluation
        design, varies = evaluation.remember(("spline", id(plan)), lambda: self._columns(plan))
        straight = evaluation.recalibration.free_slope.beta / evaluation.scaled_link.spread[:, None]
        start = np.nan_to_num(straight, nan=1) * plan.spread * np.eye(design.shape[1])[:1]
        problem = Problem(self.cox, design, free=varies)
        return Inference.at_maximum(problem, evaluation.subjects, start, evaluation.exact, evaluation.sampling)

    def _columns(self, plan: SplinePlan) -> tuple[Array, Array]:
        """The design, and which of its columns vary: one risk for all has a flat curve."""
        design = plan.design(self.evaluation.scaled_link.link)
        return design, np.ptp(design, axis=2) > 0

    def _fitted(self, fit: Inference, plan: SplinePlan, link: Array) -> Array:
        """The log cumulative hazard at these links."""
        return combine(fit.beta, plan.design(link[None])) + self.log_hazard(fit.eta)

    def _errors(self, fit: Inference, plan: SplinePlan) -> Array:
        """Draws of the error of the log cumulative hazard at the plan's points."""
        variance, means = self.cox.hazard_uncertainty(fit.eta, fit.problem.design)
        centred = plan.design(plan.points[None])[0] - means[:, None]
        if fit.sampling is not None:
            influence = np.vstack([self.cox.baseline_influence(fit.eta), fit.influence(np.eye(len(means)))])
            draws = correlated_draws(fit.sandwich(influence))
            return draws[:, :1] + draws[:, 1:] @ centred
        variance *= design_effect(self.cox.residuals(fit.eta)[0], self.evaluation.subjects)
        values, vectors = np.linalg.eigh(np.nan_to_num(fit.covariance))
        root = vectors * np.sqrt(np.abs(values)) @ vectors.T
        draws = normal_draws(1 + len(means))
        return draws[:, :1] * np.sqrt(variance) + draws[:, 1:] @ root @ centred
