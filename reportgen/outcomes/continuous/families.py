"""Linear regression."""

from collections.abc import Mapping

import numpy as np

from reportgen.data.predictions import IDENTITY_LINK
from reportgen.data.response import Response
from reportgen.kernels.arrays import Array
from reportgen.kernels.distributions import TestValue, chi_squared_test
from reportgen.kernels.inference import Inference
from reportgen.kernels.likelihood import Gaussian
from reportgen.kernels.sampling import Sampling
from reportgen.models.families import Check, Family


class Linear(Family[Response]):
    link = IDENTITY_LINK
    is_light = True

    def likelihoods(self, response: Response, counts: Array) -> list[Gaussian]:
        return [Gaussian(response.y, response.weights(counts))]

    def confirm(self, response: Response, design: Array, beta: Array, offset: Array | None) -> Array:
        from statsmodels.regression.linear_model import OLS, WLS

        y = response.y if offset is None else response.y - offset
        if response.sampling is not None:
            return WLS(y, design.T, response.sampling.weights, hasconst=True).fit(method="qr").params
        return OLS(y, design.T, hasconst=True).fit(method="qr").params

    def checks(self, fit: Inference, terms: Mapping[str, Array]) -> list[Check]:
        """Koenker's form of the Breusch-Pagan test, against the fitted values."""
        if fit.sampling is not None:
            return [Check("constant_variance", _weighted_spread_test(fit, fit.sampling))]
        squares = np.square(fit.problem.likelihood.residuals(fit.eta)[0])
        units = len(squares) if fit.subjects is None else fit.subjects.max() + 1
        correlation = np.corrcoef(squares, fit.eta[0])[0, 1]
        return [Check("constant_variance", chi_squared_test(units * correlation**2, 1))]


def _weighted_spread_test(fit: Inference, sampling: Sampling) -> TestValue:
    """That the squared residuals have no covariance with the fitted values."""
    weights = sampling.weights
    squares = np.square(fit.problem.likelihood.outcome - fit.eta[0])
    products = (squares - np.average(squares, weights=weights)) * (fit.eta[0] - np.average(fit.eta[0], weights=weights))
    covariance = np.average(products, weights=weights)
    influence = weights * (products - covariance) / weights.sum()
    return sampling.test_of_zero(np.array([covariance]), sampling.covariance(influence[None]))
