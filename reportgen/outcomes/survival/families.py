"""Cox regression, with one hazard for each cause."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import cast

import numpy as np

from reportgen.data.predictions import CLOGLOG_LINK
from reportgen.errors import InputError, setting
from reportgen.kernels.arrays import Array
from reportgen.kernels.cox import Cox
from reportgen.kernels.follow_up import CENSORED, EVENT
from reportgen.kernels.inference import Inference, design_effect
from reportgen.kernels.newton import Problem
from reportgen.models.families import Check, Family
from reportgen.outcomes.survival.response import SurvivalResponse

_TIMES_DRAWN = 21


class ProportionalHazards(Family[SurvivalResponse]):
    link = CLOGLOG_LINK
    ratio = "Hazard ratio"
    has_intercept = Cox.has_intercept
    no_maximum = "the likelihood is monotone in"
    remedy = "ridge"

    def likelihoods(self, response: SurvivalResponse, counts: Array) -> list[Cox]:
        return [Cox(sets, response.weights(counts), response.sampling_weights) for sets in response.risk_sets]

    def times(self, response: SurvivalResponse) -> Array:
        return np.linspace(0, response.horizon, _TIMES_DRAWN)

    def until(self, response: SurvivalResponse, time: float) -> SurvivalResponse:
        return replace(response, horizon=time)

    def level(self, response: SurvivalResponse, problem: Problem, beta: Array, stretches: int) -> Array:
        times = np.array([response.horizon])
        if response.causes > 1:
            ended = np.append(response.follow_up.time[response.follow_up.status > 0], times)
            times = np.unique(ended[np.arange(1, stretches + 1) * (len(ended) - 1) // stretches])
        levels = cast(Cox, problem.likelihood).log_hazard(problem.eta(beta), times)
        if response.stratum is not None:  # a refit knows nothing of a stratum that its rows lack
            for stratum, rows in enumerate(response.members):
                is_absent = ~problem.likelihood.weights.take(rows, axis=1).any(axis=1)
                levels[np.broadcast_to(is_absent, len(levels)), stratum] = np.nan
        return levels

    def stratified(self, response: SurvivalResponse, stratum: Array, names: Sequence[str]) -> SurvivalResponse:
        stratified = replace(response, stratum=stratum)
        for name, rows in zip(names, stratified.members, strict=True):
            last = response.time[rows[-1]]
            is_lost = (response.time[rows] == last) & (response.status[rows] == CENSORED)
            if last < response.horizon and is_lost.any():
                raise InputError(
                    f"Follow-up ends at {last:g} in the stratum {name}, so its risk by the time {response.horizon:g} "
                    f"is unknown: merge it with another in {setting('levels')}, or give an earlier "
                    f"{setting('horizon')}."
                )
        return stratified

    def with_one_competing_cause(self, response: SurvivalResponse) -> SurvivalResponse:
        return replace(response, status=np.minimum(response.status, EVENT + 1), causes=2)

    def checks(self, fit: Inference, terms: Mapping[str, Array]) -> list[Check]:
        cox = cast(Cox, fit.problem.likelihood)
        design = np.concatenate(list(terms.values()))
        design -= design.mean(axis=1, keepdims=True)
        design /= design.std(axis=1, keepdims=True)
        groups = np.split(np.arange(len(design)), np.cumsum([len(each) for each in terms.values()])[:-1])
        groups.append(np.arange(len(design)))
        if fit.sampling is None:
            effect = design_effect(cox.residuals(fit.eta)[0], fit.subjects)
            tests = cox.proportionality(fit.eta, design[None], groups, effect)
        else:
            scores = cox.drift_scores(fit.eta, design[None])
            tests = [fit.sampling.test_of_zero(scores[each].sum(axis=1), fit.sandwich(scores[each])) for each in groups]
        return [Check("proportional_hazards", test, term) for term, test in zip([*terms, None], tests, strict=True)]
