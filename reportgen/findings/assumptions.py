"""Checks of a regression's own assumptions."""

from collections.abc import Iterator

from reportgen.findings.judged import Judged, in_sample
from reportgen.results.judgements import Finding
from reportgen.results.models import Influence
from reportgen.results.performance import HypothesisTest
from reportgen.results.tables import Results
from reportgen.study.validation_methods import APPARENT

LEVEL = 0.01  # shared among a model's terms
LEAST_GAIN = 0.02  # a departure matters if its statistic is this share of the model's own
LEAST_VARIANCE_SHARE = 0.01
LARGE_INFLUENCE = 1.0  # standard errors
_CODES = {"linearity": "non_linear", "proportional_hazards": "non_proportional_hazards"}  # by the name of the test


def departures(results: Results) -> Iterator[Finding]:
    for judged in in_sample(results, APPARENT):
        for name, code in _CODES.items():
            if terms := _departing_terms(judged, name):
                yield judged.finding(code, "warning", terms=terms)


def _departing_terms(judged: Judged, name: str) -> list[str | None]:
    tests = [each for each in judged.rows(HypothesisTest, name=name) if each.group and each.p_value is not None]
    whole = sum(map(_as_chi_squared, judged.rows(HypothesisTest, name="model")))
    return [
        each.group
        for each in tests
        if _rejects(each, LEVEL / len(tests)) and _as_chi_squared(each) - (each.df or 0) > LEAST_GAIN * whole
    ]


def _rejects(test: HypothesisTest, level: float) -> bool:
    return test.p_value is not None and test.p_value < level


def _as_chi_squared(test: HypothesisTest) -> float:
    statistic = test.statistic or 0
    return statistic * (test.df or 1) if test.distribution == "F" else statistic


def variance(results: Results) -> Iterator[Finding]:
    for judged in in_sample(results, APPARENT):
        for test in judged.rows(HypothesisTest, name="constant_variance"):
            explained = _as_chi_squared(test) / results.sample(APPARENT).subjects
            if _rejects(test, LEVEL) and explained > LEAST_VARIANCE_SHARE:
                yield judged.finding("non_constant_variance", "warning")


def influence(results: Results) -> Iterator[Finding]:
    for judged in in_sample(results, APPARENT):
        for each in results.rows(Influence, model=judged.model.name):
            if (each.largest or 0) > LARGE_INFLUENCE:
                values = {"term": each.term, "largest": each.largest, "subjects": each.influential}
                yield judged.finding("influential_subjects", "warning", **values)


RULES = (departures, variance, influence)
