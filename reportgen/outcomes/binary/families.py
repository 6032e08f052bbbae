"""Logistic regression."""

from typing import Any

from reportgen.data.sample import LOGIT_LINK
from reportgen.kernels.arrays import Array
from reportgen.kernels.likelihood import Binomial, Firth, Likelihood
from reportgen.models.families import Family


class Logistic(Family):
    link, ratio, remedy = LOGIT_LINK, "Odds ratio", "firth"

    def likelihoods(self, response: Any, weights: Array) -> list[Likelihood]:
        return [Binomial(response.y, weights)]

    def confirm(self, y: Array, design: Array, beta: Array) -> Array:
        from statsmodels.discrete.discrete_model import Logit

        return Logit(y, design.T, check_rank=False).fit(beta, method="newton", disp=False).params


class FirthLogistic(Family):
    link, ratio = LOGIT_LINK, "Odds ratio"

    def likelihoods(self, response: Any, weights: Array) -> list[Likelihood]:
        return [Firth(response.y, weights)]
