"""A criterion that sets a model against another, with a margin or without, in the words of the field."""

from reportgen.prose.formatting import significant
from reportgen.prose.shares import PERCENTAGES
from reportgen.prose.speaker import Prose
from reportgen.results.judgements import Verdict
from reportgen.results.tables import Results


def margin_of(results: Results, verdict: Verdict) -> float | None:
    """By how much the model may be worse than another, if that is all that the criterion asks of its interval."""
    allowed = allowed_shortfall(results, verdict)
    return allowed if allowed is not None and allowed > 0 and verdict.on == "interval" else None


def allowed_shortfall(results: Results, verdict: Verdict) -> float | None:
    """From another model, if the criterion has only a limit on the worse side."""
    if not any(model.name == verdict.against for model in results.own_models):
        return None
    better = results.definition(verdict.measure).better
    if better == "higher" and verdict.max is None and verdict.min is not None:
        return -verdict.min
    return verdict.max if better == "lower" and verdict.min is None else None


def asks_superiority(results: Results, verdict: Verdict) -> bool:
    """An interval that ends at 0, as that of two equal models does, meets the criterion and shows no superiority."""
    is_tied = verdict.met and 0 in (verdict.lower, verdict.upper)
    return allowed_shortfall(results, verdict) == 0 and verdict.on == "interval" and not is_tied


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
