"""Predictive values at the prevalences that the author states, by Bayes' rule."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from reportgen.analyses.analysis import Analysis
from reportgen.results.diagnostic import PredictiveValue, gives_predictive_values
from reportgen.results.performance import Estimate
from reportgen.results.tables import Results

_USED = ("sensitivity", "specificity", "lr_positive", "lr_negative")


class _Bounded(NamedTuple):
    estimate: float
    lower: float
    upper: float

    @classmethod
    def of(cls, row: Estimate | None) -> "_Bounded":
        values = (row.estimate, row.lower, row.upper) if row else (None, None, None)
        return cls(*np.array(values, float))

    def complement(self) -> "_Bounded":
        return _Bounded(1 - self.estimate, 1 - self.upper, 1 - self.lower)


def predictive_values(analysis: Analysis, results: Results) -> Iterator[PredictiveValue]:
    prevalences = sorted(set(results.study.decision.prevalences))
    if not prevalences:
        return
    for model in results.own_models:
        for row in results.rows(Estimate, model=model.name, name="sensitivity", group=None):
            measures = {
                name: found for name in _USED if (found := results.measure(row.model, row.sample, name, row.at))
            }
            yield from at_prevalences(measures, prevalences)


def at_prevalences(measures: Mapping[str, Estimate], prevalences: Sequence[float]) -> Iterator[PredictiveValue]:
    """`measures` are those of one model at one cut-off, by name."""
    row = measures["sensitivity"]
    sensitivity = _Bounded.of(row)
    specificity = _Bounded.of(measures.get("specificity"))
    positive = _likelihood_ratio(sensitivity, specificity.complement(), measures.get("lr_positive"))
    negative = _likelihood_ratio(sensitivity.complement(), specificity, measures.get("lr_negative"))
    for prevalence in prevalences:
        values = {"ppv": _risk_after(positive, prevalence), "npv": _risk_after(negative, prevalence).complement()}
        for name, value in values.items():
            yield PredictiveValue(
                model=row.model,
                sample=row.sample,
                name=name,
                at=row.at,
                horizon=row.horizon,
                prevalence=prevalence,
                estimate=value.estimate,
                lower=value.lower,
                upper=value.upper,
            )


def _likelihood_ratio(with_event: _Bounded, without: _Bounded, stated: Estimate | None) -> _Bounded:
    if gives_predictive_values(stated):
        return _Bounded.of(stated)
    ratio = np.divide(with_event.estimate, without.estimate)
    if np.isnan(ratio):
        return _Bounded(ratio, ratio, ratio)
    return _Bounded(ratio, _lowest_ratio(with_event, without), np.divide(1, _lowest_ratio(without, with_event)))


def _lowest_ratio(top: _Bounded, bottom: _Bounded) -> float:
    """The least r for which the interval of top − r × bottom, recovered from their own two intervals, reaches 0."""
    constant = top.lower * (2 * top.estimate - top.lower)
    if constant == 0:
        return 0.0
    product = top.estimate * bottom.estimate
    return constant / (product + np.sqrt(product**2 - constant * bottom.upper * (2 * bottom.estimate - bottom.upper)))


def _risk_after(ratio: _Bounded, prevalence: float) -> _Bounded:
    odds = np.array(ratio) * prevalence / (1 - prevalence)
    return _Bounded(*(1 - 1 / (1 + odds)))
