"""Does censoring follow the predicted risk? If it does, and it matters, the weights must follow it too."""

from dataclasses import replace

import numpy as np

from reportgen.data.predictions import Predictions
from reportgen.kernels.arrays import Array
from reportgen.kernels.cox import Cox
from reportgen.kernels.follow_up import RiskSets
from reportgen.kernels.inference import Inference
from reportgen.kernels.newton import Problem
from reportgen.outcomes.survival.response import SurvivalResponse
from reportgen.results.analyses import CensoringCheck

# Kaplan-Meier's weights, which published values use, give way only where the evidence is strong and the change large.
LEVEL = 0.001
LEAST_CHANGE = 0.05  # of the observed risk, and so of O/E


def check_censoring(
    sample: str, response: SurvivalResponse, predictions: Predictions
) -> tuple[SurvivalResponse, list[CensoringCheck]]:
    """The response to judge all models by, and the check behind it; none where there is nothing to test."""
    link = _standardised(predictions.link[0])
    if link is None or not response.follow_up.losses.ends.any():
        return response, []
    # As in any Cox model, all who are followed to a time are at risk at it, also those who have the event then.
    risk_sets = RiskSets(response.follow_up.time, response.follow_up.losses.ends)
    losses = Cox(risk_sets, response.weights(), response.sampling_weights)
    fit = Inference.at_maximum(Problem(losses, link[None, None]), None, np.zeros((1, 1)), sampling=response.sampling)
    if not np.isfinite(fit.beta).all():
        return response, []
    test = fit.test(np.eye(1), losses.log_likelihood(np.zeros((1, len(link))))[0])
    by_risk = replace(response, loss_propensity=np.exp(fit.eta[0]))
    plain_risk = response.observed_risk()
    weighted_risk = by_risk.observed_risk()
    weighted = bool(test.p_value < LEVEL and abs(weighted_risk - plain_risk) > LEAST_CHANGE * plain_risk)
    check = CensoringCheck(
        sample=sample,
        horizon=response.horizon,
        p_value=test.p_value,
        risk_kaplan_meier=plain_risk,
        risk_weighted=weighted_risk,
        weighted=weighted,
    )
    return by_risk if weighted else response, [check]


def _standardised(link: Array) -> Array | None:
    """A risk of exactly 0 or 1 counts as the most extreme of the others. None if all rows have the same."""
    finite = link[np.isfinite(link)]
    if not len(finite) or not np.ptp(finite):
        return None
    link = np.clip(link, finite.min(), finite.max())
    return (link - link.mean()) / link.std()
