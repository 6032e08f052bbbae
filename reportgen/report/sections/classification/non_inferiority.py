"""A criterion that allows a model to fall short of another by a margin, in the words of the field."""

from reportgen.prose.formatting import significant
from reportgen.prose.shares import PERCENTAGES
from reportgen.prose.speaker import Prose
from reportgen.results.judgements import Verdict
from reportgen.results.tables import Results


def margin_of(results: Results, verdict: Verdict) -> float | None:
    """By how much the model may be worse than another, if that is all that the criterion asks of its interval."""
    is_against_model = any(model.name == verdict.against for model in results.own_models)
    if not is_against_model or verdict.on != "interval":
        return None
    better = results.definition(verdict.measure).better
    if better == "higher" and verdict.max is None and verdict.min is not None and verdict.min < 0:
        return -verdict.min
    if better == "lower" and verdict.min is None and verdict.max is not None and verdict.max > 0:
        return verdict.max
    return None


def margin_phrase(prose: Prose, measure: str, margin: float) -> str:
    """'10 points', or '0.02'."""
    if measure in PERCENTAGES:
        return prose.plain("non_inferiority.points", margin=significant(100 * margin))
    return significant(margin)


def non_inferiority(prose: Prose, verdict: Verdict) -> str:
    """'Sensitivity non-inferior to the reader's (margin 10 points)'; nothing for another kind of criterion."""
    margin = margin_of(prose.results, verdict)
    if margin is None:
        return ""
    has_several = len(prose.results.model(verdict.model).cutoffs) > 1
    return prose.plain(
        "non_inferiority.requirement",
        measure=prose.label(verdict.measure, verdict.at if has_several else None),
        against=verdict.against,
        margin=margin_phrase(prose, verdict.measure, margin),
    )
