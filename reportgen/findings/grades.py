"""Grades in which there are more events than predicted."""

from collections.abc import Iterator

from reportgen.findings.judged import RATIO, evidence
from reportgen.results.judgements import Finding
from reportgen.results.performance import SIGNIFICANCE, Band
from reportgen.results.tables import Results


def understated(results: Results) -> Iterator[Finding]:
    """By Jeffreys' test, after Bonferroni over the model's grades and samples. The surest grade comes first."""
    for judged in evidence(results):
        tested = [each for each in judged.rows(Band) if each.grade is not None and each.p_value is not None]
        chance = SIGNIFICANCE / 2 / max(len(tested), 1) / len(judged.model.evidence)
        short = [
            {"grade": each.grade, "observed": each.rate, "predicted": each.risk}
            for each in sorted(tested, key=lambda each: each.p_value or 0)
            if each.rate and each.risk and each.rate > RATIO.high * each.risk
            if (each.p_value or 0) < chance
        ]
        if short:
            yield judged.finding("grade_understated", "warning", grades=short)


RULES = (understated,)
