"""Evaluating predictions of a continuous outcome."""

import numpy as np

from reportgen.data.predictions import IDENTITY_LINK
from reportgen.kernels.arrays import Array
from reportgen.kernels.likelihood import Gaussian
from reportgen.kernels.statistic import Statistic
from reportgen.measures.evaluation import Evaluation, unweighted


class ContinuousEvaluation(Evaluation):
    link = IDENTITY_LINK

    def likelihood(self, weights: Array) -> Gaussian:
        return Gaussian(self.response.y, weights)

    @unweighted
    def absolute_errors(self) -> Array:
        return np.sqrt(self.squared_errors)

    def variance(self) -> Statistic:
        centred = (self.response.y - self.response.y[0])[None]  # near the mean, against cancellation
        mean = self.mean(centred)
        return self.mean(np.square(centred)) - mean * mean
