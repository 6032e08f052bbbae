"""How a column or a model's predictions differ between two sets of rows."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from reportgen.analyses.analysis import Analysis
from reportgen.cached import cached
from reportgen.kernels.arrays import Array
from reportgen.kernels.weighted_values import WeightedValues
from reportgen.results.samples import Shift
from reportgen.results.tables import Results


def prediction_shifts(analysis: Analysis, results: Results) -> Iterator[Shift]:
    """Against the first sample in which the model has predictions."""
    baselines: dict[str, NumberBaseline] = {}
    for each in analysis.applied_everywhere():
        model = each.model.name
        values = WeightedValues.of(each.predictions.value[0], each.sample.sampling)
        if model in baselines:
            yield baselines[model].shift(values, each.sample.name, model=model)
        else:
            baselines[model] = NumberBaseline(values)


@dataclass(frozen=True)
class NumberBaseline:
    """The values of the first sample, which any number of others are set against."""

    first: WeightedValues

    @cached
    def _limits(self) -> Array:
        return np.unique(self.first.centiles(np.arange(1, 10) / 10))

    def _in_tenths(self, each: WeightedValues) -> Array:
        return each.amounts(self._limits.searchsorted(each.values), len(self._limits) + 1)

    @cached
    def _amounts(self) -> Array:
        return self._in_tenths(self.first)

    @cached
    def _moments(self) -> tuple[float, float]:
        return _mean_and_variance(self.first)

    def shift(
        self,
        other: WeightedValues,
        sample: str,
        column: str | None = None,
        model: str | None = None,
        group: str | None = None,
    ) -> Shift:
        first_mean, first_variance = self._moments
        mean, variance = _mean_and_variance(other)
        spread = np.sqrt((first_variance + variance) / 2)
        return Shift(
            sample=sample,
            column=column,
            model=model,
            group=group,
            standardised_difference=(mean - first_mean) / spread if spread else None,
            psi=psi(self._amounts, self._in_tenths(other)),
        )


def _mean_and_variance(each: WeightedValues) -> tuple[float, float]:
    """A constant's variance would be rounding, not zero."""
    is_constant = len(each) > 1 and not np.ptp(each.values)
    return each.mean(), 0.0 if is_constant else each.variance()


def factor_difference(first: Array, other: Array) -> float:
    """From counts by level: the Mahalanobis distance of Yang and Dalton, signed by the last level if there are two."""
    shares = [each[1:] / each.sum() for each in (first, other)]
    gap = shares[1] - shares[0]
    covariance = np.mean([np.diag(each) - np.outer(each, each) for each in shares], axis=0)
    if len(gap) == 1:
        return gap[0] / np.sqrt(covariance[0, 0])
    return np.sqrt(gap @ np.linalg.pinv(covariance) @ gap) if len(gap) else 0.0


def psi(first: Array, other: Array) -> float:
    """The population stability index, from counts by bin. A bin that one sample lacks counts half a row there."""
    used = (first + other) > 0
    before, after = (np.where(each[used] > 0, each[used], 0.5) / each.sum() for each in (first, other))
    return np.sum((after - before) * np.log(after / before))
