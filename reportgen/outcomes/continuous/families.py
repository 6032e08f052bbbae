"""Linear regression."""

from collections.abc import Mapping

import numpy as np

from reportgen.data.sample import IDENTITY_LINK, Response
from reportgen.kernels.arrays import Array
from reportgen.kernels.distributions import chi_squared_test
from reportgen.kernels.inference import Inference
from reportgen.kernels.likelihood import Gaussian
from reportgen.models.families import Check, Family


class Linear(Family[Response]):
    link = IDENTITY_LINK

    def likelihoods(self, response: Response, counts: Array) -> list[Gaussian]:
        return [Gaussian(response.y, counts)]

    def confirm(self, y: Array, design: Array, beta: Array, offset: Array | None) -> Array:
        from statsmodels.regression.linear_model import OLS

        return OLS(y if offset is None else y - offset, design.T, hasconst=True).fit(method="qr").params

    def checks(self, fit: Inference, terms: Mapping[str, Array]) -> list[Check]:
        """Koenker's form of the Breusch-Pagan test, against the fitted values."""
        squares = np.square(fit.problem.likelihood.residuals(fit.eta)[0])
        units = len(squares) if fit.subjects is None else fit.subjects.max() + 1
        correlation = np.corrcoef(squares, fit.eta[0])[0, 1]
        return [Check("constant_variance", chi_squared_test(units * correlation**2, 1))]
