"""Logistic regression."""

from reportgen.data.sample import LOGIT_LINK, BinaryResponse
from reportgen.kernels.arrays import Array
from reportgen.kernels.likelihood import Binomial, Firth
from reportgen.models.families import Family


class Logistic(Family[BinaryResponse]):
    link = LOGIT_LINK
    ratio = "Odds ratio"
    remedy = "firth"

    def likelihoods(self, response: BinaryResponse, counts: Array) -> list[Binomial]:
        return [Binomial(response.y, counts)]

    def confirm(self, y: Array, design: Array, beta: Array, offset: Array | None) -> Array:
        from statsmodels.discrete.discrete_model import Logit

        return Logit(y, design.T, offset=offset, check_rank=False).fit(beta, method="newton", disp=False).params


class FirthLogistic(Family[BinaryResponse]):
    link = LOGIT_LINK
    ratio = "Odds ratio"
    profiles = True  # under separation the likelihood is far from symmetric

    def likelihoods(self, response: BinaryResponse, counts: Array) -> list[Firth]:
        return [Firth(response.y, counts)]
