"""Evaluating risks at a horizon against censored times, with or without competing events."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from reportgen.cached import cached
from reportgen.data.predictions import CLOGLOG_LINK
from reportgen.kernels.arrays import Array
from reportgen.kernels.censoring import Censoring
from reportgen.kernels.concordance import Concordance
from reportgen.kernels.cox import Cox
from reportgen.kernels.distributions import TestValue, chi_squared_test
from reportgen.kernels.follow_up import EVENT
from reportgen.kernels.likelihood import Likelihood, PseudoValues
from reportgen.kernels.products import dots
from reportgen.kernels.statistic import Statistic
from reportgen.measures.confusion import Confusion
from reportgen.measures.curve import Curve
from reportgen.measures.evaluation import unweighted
from reportgen.measures.pairs import Pairing
from reportgen.measures.risk import RiskEvaluation, net_benefit
from reportgen.outcomes.survival.cox_calibration import CoxCalibration
from reportgen.outcomes.survival.response import SurvivalResponse


class SurvivalEvaluation(RiskEvaluation):
    """A model with proportional hazards is calibrated by Cox regression. Any other speaks only of the horizon, and is
    judged there, on pseudo-observations."""

    response: SurvivalResponse
    link = CLOGLOG_LINK

    @property
    def has_proportional_hazards(self) -> bool:
        return self.predictions.linear

    @cached
    def censoring(self) -> Censoring:
        return self.response.censoring(self.weights)

    @cached
    def _uno_inverse(self) -> Array:
        """Always Kaplan-Meier's: Uno's c needs one weight for each time."""
        if self.response.loss_propensity is None:
            return self.censoring.inverse
        return Censoring(self.response.follow_up, self.weights).inverse

    @cached
    def _defined(self) -> Array:
        """A factor that is NaN where nobody's outcome at the horizon stands in for those lost."""
        return np.where(self.censoring.reaches_horizon, 1, np.nan)

    @property
    def class_weights(self) -> Array:
        return self.censoring.known

    def _mean_at_horizon(self, values: Array, censoring: Censoring) -> Statistic:
        """The sum of values of the outcome at the horizon, each weighted for censoring, over all weight."""
        mean = dots(values, censoring.known) / self.total * self._defined
        if not self.exact:
            return Statistic(mean)
        return Statistic(
            mean, (censoring.pseudo_values(values) * censoring.weights - mean * self.weights)[0] / self.total
        )

    @cached
    def observed(self) -> Statistic:
        return self._mean_at_horizon(self.response.y[None], self.censoring)

    @cached
    def squared_error(self) -> Statistic:
        return self._mean_at_horizon(self.squared_errors, self.censoring)

    def _allowing_for_censoring(self, ratio: Statistic) -> Statistic:
        """From a ratio of sums over the `class_weights`, whose influence values take those weights for known."""
        defined = ratio * self._defined
        if defined.influence is None:
            return defined
        correction = self.weighted(self.censoring.correction(defined.influence[None])[0])
        return Statistic(defined.value, defined.influence + correction)

    def auc(self) -> Statistic:
        return self._allowing_for_censoring(self.area_under_roc())

    def weights_in(self, cell: Array) -> Array:
        return cell * self.class_weights[0]

    def from_confusion(self, compute: Callable[[Confusion], Statistic], cutoff: float) -> Statistic:
        """A share is taken over the rows whose outcome is known, however many others they stand in for."""
        share = super().from_confusion(compute, cutoff)
        known = None if share.denominator is None else self.weighted((share.denominator > 0).view(np.int8))
        return replace(self._allowing_for_censoring(share), denominator=known)

    def pairings(self) -> list[Pairing]:
        events = self.pair_weights * self.cases.is_case
        return [Pairing(self.concordance, self.pair_weights, {"c": events, "c_uno": events * self._uno_inverse**2})]

    @cached
    def _latest_benefit(self) -> dict[float, Statistic]:
        return {}

    def net_benefit(self, cutoff: float) -> Statistic:
        """The latest is kept for the standardised one."""
        if cutoff not in self._latest_benefit:
            self._latest_benefit.clear()
            self._latest_benefit[cutoff] = self._compute_benefit(cutoff)
        return self._latest_benefit[cutoff]

    def _compute_benefit(self, cutoff: float) -> Statistic:
        """From Kaplan-Meier among those at or above the cut-off (Vickers et al. 2008)."""
        positive = self.remember(("positive", cutoff), lambda: self.predictions.value >= cutoff)
        true = self._mean_at_horizon(self.response.y[None], self.response.censoring(self.weights * positive))
        return net_benefit(true, self.mean(positive) - true, cutoff)

    def net_benefits(self, thresholds: Array) -> Array:
        """Resamples, which only give the optimism, share one set of censoring weights over all thresholds."""
        if not self.exact:
            return super().net_benefits(thresholds)
        plain = replace(self, has_errors=False)
        return np.stack([plain.net_benefit(threshold).value for threshold in thresholds], axis=1)

    def target(self) -> Array:
        return self.censoring.event_pseudo_values * self._defined[:, None]

    def likelihood(self, weights: Array) -> Likelihood:
        if self.has_proportional_hazards:
            return Cox(self.response.follow_up.events, weights, self.response.sampling_weights)
        return PseudoValues(self.target(), weights)

    @property
    def _by_cox(self) -> CoxCalibration | None:
        cox = self.recalibration.likelihood
        return CoxCalibration(self, cox, self.response.horizon, self._defined) if isinstance(cox, Cox) else None

    def calibration_line(self) -> tuple[float, float]:
        intercept, slope = super().calibration_line()
        if cox := self._by_cox:
            intercept += cox.log_hazard(self.recalibration.free_slope.eta)[0, 0]
        return intercept, slope

    def intercept_update(self) -> tuple[float, TestValue]:
        """The partial likelihood says nothing about the baseline, so with it the test is Wald's of log O/E."""
        if not (cox := self._by_cox):
            return super().intercept_update()
        log_ratio = (self.observed / self.expected).log()
        test = self.test_of_zero(log_ratio)
        if self.sampling is None:
            test = chi_squared_test(test.statistic**2, 1)
        return cox.log_hazard(self.scaled_link.link)[0, 0], test

    def fit_curve(self) -> Curve:
        cox = self._by_cox
        return cox.curve() if cox else super().fit_curve()

    def curve_like(self, plan: Any) -> Array:
        cox = self._by_cox
        return cox.curve_like(plan) if cox else super().curve_like(plan)


class CompetingEvaluation(SurvivalEvaluation):
    """As van Geloven et al., BMJ 2022: those with a competing event are controls; calibration is on pseudo-values."""

    lowess_span = 0.33
    has_proportional_hazards = False

    @unweighted
    def _against_earlier(self) -> Concordance:
        return Concordance(self.response.levels_against_earlier, self.ranking)

    def pairings(self) -> list[Pairing]:
        """An event is also compared with every earlier competing event (Wolbers et al. 2014)."""
        events = self.weights * self.response.y
        inverse = self._uno_inverse
        competing = self.pair_weights * (self.response.follow_up.status > EVENT)
        return [
            *super().pairings(),
            Pairing(self._against_earlier, competing, {"c": events}),
            Pairing(self._against_earlier, competing * inverse, {"c_uno": events * inverse}),
        ]
