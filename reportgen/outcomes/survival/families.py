"""Cox regression, with one hazard for each cause."""

import numpy as np

from reportgen.data.sample import CLOGLOG_LINK
from reportgen.kernels.arrays import Array, combine
from reportgen.kernels.cox import Cox
from reportgen.kernels.distributions import TestValue
from reportgen.kernels.inference import Inference, design_effect
from reportgen.kernels.likelihood import Likelihood
from reportgen.models.families import Family
from reportgen.outcomes.survival.response import SurvivalResponse


class ProportionalHazards(Family):
    link, ratio = CLOGLOG_LINK, "Hazard ratio"
    no_maximum = "the likelihood is monotone in"
    remedy = "ridge"

    def likelihoods(self, response: SurvivalResponse, weights: Array) -> list[Likelihood]:
        return [Cox(sets, weights) for sets in response.risk_sets]

    def times(self, response: SurvivalResponse) -> Array:
        return np.linspace(0, response.horizon, 21)

    def level(self, response: SurvivalResponse, likelihood: Cox, beta: Array, design: Array, stretches: int) -> Array:
        times = np.array([response.horizon])
        if response.causes > 1:
            ended = np.append(response.follow_up.time[response.follow_up.status > 0], times)
            times = np.unique(ended[np.arange(1, stretches + 1) * (len(ended) - 1) // stretches])
        return likelihood.log_hazard(combine(beta, design), times)

    def checks(self, fit: Inference, terms: dict[str, Array]) -> list[tuple[str, str | None, TestValue]]:
        cox: Cox = fit.problem.likelihood  # type: ignore[assignment]
        design = np.concatenate(list(terms.values()))
        design -= design.mean(axis=1, keepdims=True)
        design /= design.std(axis=1, keepdims=True)
        groups = np.split(np.arange(len(design)), np.cumsum([len(each) for each in terms.values()])[:-1])
        effect = design_effect(cox.residuals(fit.eta)[0], fit.subjects)
        tests = cox.proportionality(fit.eta, design[None], [*groups, np.arange(len(design))], effect)
        return [("proportional_hazards", term, test) for term, test in zip([*terms, None], tests, strict=True)]
