"""Logistic regression."""

from reportgen.data.predictions import LOGIT_LINK
from reportgen.data.response import BinaryResponse
from reportgen.kernels.arrays import Array
from reportgen.kernels.likelihood import Binomial, Firth
from reportgen.models.families import Family


class Logistic(Family[BinaryResponse]):
    link = LOGIT_LINK
    ratio = "Odds ratio"
    remedy = "firth"
    is_light = True

    def likelihoods(self, response: BinaryResponse, counts: Array) -> list[Binomial]:
        return [Binomial(response.y, response.weights(counts))]

    def confirm(self, response: BinaryResponse, design: Array, beta: Array, offset: Array | None) -> Array:
        from statsmodels.discrete.discrete_model import Logit

        if response.sampling is not None:
            return _weighted_logit(response, design, beta, offset)
        model = Logit(response.y, design.T, offset=offset, check_rank=False)
        return model.fit(beta, method="newton", disp=False).params


def _weighted_logit(response: BinaryResponse, design: Array, beta: Array, offset: Array | None) -> Array:
    from statsmodels.genmod import families
    from statsmodels.genmod.generalized_linear_model import GLM

    model = GLM(response.y, design.T, families.Binomial(), offset, var_weights=response.sampling_weights)
    return model.fit(beta).params


class FirthLogistic(Family[BinaryResponse]):
    link = LOGIT_LINK
    ratio = "Odds ratio"
    profiles = True  # under separation the likelihood is far from symmetric

    def likelihoods(self, response: BinaryResponse, counts: Array) -> list[Firth]:
        return [Firth(response.y, response.weights(counts))]
