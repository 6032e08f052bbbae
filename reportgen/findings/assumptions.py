"""Checks of a regression's own assumptions."""

from collections.abc import Iterator

from reportgen.findings.wording import Judged, in_sample
from reportgen.prose.formatting import column_label, count, words
from reportgen.results.judgements import Finding
from reportgen.results.models import Influence
from reportgen.results.performance import HypothesisTest
from reportgen.results.samples import SampleSummary
from reportgen.results.tables import Results
from reportgen.study.validation_methods import APPARENT, DEVELOPMENT

LEVEL = 0.01  # shared among a model's terms
LEAST_GAIN = 0.02  # a departure matters if its statistic is this share of the model's own
LEAST_VARIANCE_SHARE = 0.01
LARGE_INFLUENCE = 1.0

_DEPARTURES = {
    "linearity": ("non_linear", "a straight line misses the shape of {terms} in {subject}: consider a spline, rcs()."),
    "proportional_hazards": (
        "non_proportional_hazards",
        "the hazard ratio of {terms} in {subject} changes over time, so it is an average over follow-up.",
    ),
}


def _departing(judged: Judged, name: str) -> list[str]:
    tests = [each for each in judged.rows(HypothesisTest, name=name) if each.group and each.p_value is not None]
    whole = sum(
        (each.statistic or 0) * (each.df if each.distribution == "F" else 1)
        for each in judged.rows(HypothesisTest, name="model")
    )
    return [
        each.group
        for each in tests
        if each.p_value < LEVEL / len(tests) and each.statistic - each.df > LEAST_GAIN * whole
    ]


def assumptions(results: Results) -> Iterator[Finding]:
    for judged in in_sample(results, APPARENT):
        for name, (code, text) in _DEPARTURES.items():
            if terms := [column_label(results, term) for term in _departing(judged, name)]:
                yield judged.finding(code, "warning", text.format(terms=words(terms), subject=judged.subject))
        for test in judged.rows(HypothesisTest, name="constant_variance"):
            subjects = results.rows(SampleSummary, sample=DEVELOPMENT)[0].subjects
            if test.p_value is not None and test.p_value < LEVEL and test.statistic > LEAST_VARIANCE_SHARE * subjects:
                text = (
                    f"the errors of {judged.subject} change in size with the prediction, so the coefficients' "
                    "intervals are only approximate."
                )
                yield judged.finding("non_constant_variance", "warning", text)
        for each in results.rows(Influence, model=judged.model.name):
            if (each.largest or 0) > LARGE_INFLUENCE:
                text = (
                    f"one subject alone moves the coefficient of {column_label(results, each.term)} in "
                    f"{judged.subject} by "
                    f"{each.largest:.1f} standard errors, and {count(each.influential, 'subject')} some coefficient "
                    "by over half of one."
                )
                yield judged.finding("influential_subjects", "warning", text)


RULES = (assumptions,)
