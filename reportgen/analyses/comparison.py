"""Likelihood-ratio tests between the first model and those nested with it."""

from collections.abc import Iterator, Sequence

from reportgen.models.base import Model
from reportgen.models.reporting import nested_test
from reportgen.results.performance import HypothesisTest
from reportgen.study.validation_methods import APPARENT


def nested_tests(models: Sequence[Model]) -> Iterator[HypothesisTest]:
    first, *others = models
    for other in others:
        if first.inference and other.inference and (found := nested_test(first.inference, other.inference)):
            smaller, larger = (first, other) if found[0] else (other, first)
            yield HypothesisTest(
                model=larger.name, against=smaller.name, sample=APPARENT, name="nested", **vars(found[1])
            )
