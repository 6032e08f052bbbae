"""What internal validation says of the way that a model was made."""

from collections.abc import Iterator

from reportgen.findings.judged import Judged, in_sample
from reportgen.findings.tolerance import stated
from reportgen.results.judgements import Finding
from reportgen.results.tables import Results
from reportgen.study.validation_methods import APPARENT, BOOTSTRAP

OVERFITTED = 0.9  # a calibration slope
GROSSLY_OVERFITTED = 0.7
UNSTABLE = 0.1  # standard deviations of the outcome


def _internally_validated(results: Results) -> Iterator[Judged]:
    return (Judged(results, each, each.internal_evidence) for each in results.own_models if each.internal_evidence)


def overfitting(results: Results) -> Iterator[Finding]:
    for judged in _internally_validated(results):
        slope = judged.row(results.outcome.traits.slope)
        if slope is None or slope.estimate is None or slope.estimate >= OVERFITTED:
            continue
        is_sure = slope.upper is not None and slope.upper < 1
        is_gross = is_sure and slope.estimate < GROSSLY_OVERFITTED
        if _is_low_in_own_rows(judged, slope.estimate):
            case = "horizon"
        elif is_sure:
            case = "shown"
        else:
            case = "possible"
        yield judged.finding("overfitting", "serious" if is_gross else "warning", case=case, measure=stated(slope))


def _is_low_in_own_rows(judged: Judged, validated: float) -> bool:
    """Whether optimism is the lesser cause of a low slope, and too small to be a fault by itself.

    A Cox model is fitted to all follow-up and judged up to the horizon, so its apparent slope can be far from 1.
    """
    traits = judged.results.outcome.traits
    apparent = judged.at(APPARENT).row(traits.slope)
    if not traits.is_timed or apparent is None or apparent.estimate is None:
        return False
    optimism = apparent.estimate - validated
    return optimism < 1 - apparent.estimate and validated >= OVERFITTED * apparent.estimate


def internal_validation(results: Results) -> Iterator[Finding]:
    name = results.outcome.headline[0]
    for judged in _internally_validated(results):
        validated = judged.measure(name)
        apparent = judged.at(APPARENT).row(name)
        if validated and apparent and apparent.estimate is not None:
            yield judged.finding("internal_validation", "note", measure=stated(validated), apparent=apparent.estimate)


def instability(results: Results) -> Iterator[Finding]:
    for judged in in_sample(results, BOOTSTRAP):
        row = judged.row("instability")
        if row and row.estimate and row.estimate > UNSTABLE * judged.outcome_spread:
            digits = results.definition(row.name).digits
            yield judged.finding("unstable_predictions", "warning", movement=row.estimate, digits=digits)


RULES = (overfitting, internal_validation, instability)
