"""Linear regression."""

from typing import Any

import numpy as np

from reportgen.data.sample import IDENTITY_LINK
from reportgen.kernels.arrays import Array
from reportgen.kernels.distributions import TestValue, chi_squared_test
from reportgen.kernels.inference import Inference
from reportgen.kernels.likelihood import Gaussian, Likelihood
from reportgen.models.families import Family


class Linear(Family):
    link = IDENTITY_LINK

    def likelihoods(self, response: Any, weights: Array) -> list[Likelihood]:
        return [Gaussian(response.y, weights)]

    def confirm(self, y: Array, design: Array, beta: Array) -> Array:
        from statsmodels.regression.linear_model import OLS

        return OLS(y, design.T, hasconst=True).fit(method="qr").params

    def checks(self, fit: Inference, terms: dict[str, Array]) -> list[tuple[str, str | None, TestValue]]:
        """Koenker's form of the Breusch-Pagan test, against the fitted values."""
        squares = np.square(fit.problem.likelihood.residuals(fit.eta)[0])
        units = len(squares) if fit.subjects is None else fit.subjects.max() + 1
        return [("constant_variance", None, chi_squared_test(units * np.corrcoef(squares, fit.eta[0])[0, 1] ** 2, 1))]
