"""Likelihood-ratio tests between the first model and those nested with it."""

from collections.abc import Iterator

from reportgen.analyses.analysis import Analysis
from reportgen.models.reporting import added_directions, nested_test
from reportgen.results.performance import HypothesisTest
from reportgen.results.tables import Results
from reportgen.study.validation_methods import APPARENT


def nested_tests(analysis: Analysis, results: Results) -> Iterator[HypothesisTest]:
    """A likelihood takes imputed values for observed ones, so a fit to them gets no test, or else D1."""
    first, *others = analysis.models
    if first.inference is None or (first.imputed and not first.pooled):
        return
    for other in others:
        if other.inference is None or (other.imputed and not other.pooled):
            continue
        if set(other.summary.strata) != set(first.summary.strata):  # their likelihoods are of other risk sets
            continue
        if found := nested_test(first.inference, other.inference):
            other_is_larger, test = found
            smaller, larger = (first, other) if other_is_larger else (other, first)
            if larger.pooled and smaller.inference and larger.inference:
                test = larger.pooled[0].rubin.test(added_directions(smaller.inference, larger.inference))
            yield HypothesisTest(model=larger.name, against=smaller.name, sample=APPARENT, name="nested", **vars(test))
