"""Does the model work? Discrimination, calibration, overfitting and benefit."""

from collections.abc import Iterator
from typing import Any

from reportgen.findings.wording import Judged, evidence, outcome_spread
from reportgen.prose.formatting import model_name, threshold_range, words
from reportgen.results.judgements import Finding
from reportgen.results.performance import Benefit, Difference
from reportgen.results.samples import SampleSummary
from reportgen.results.tables import Results
from reportgen.study.validation_methods import APPARENT, INTERNAL

# A measure is off if its estimate lies outside these limits and its interval excludes the ideal.
SLOPE_LIMITS, OE_LIMITS, ICI_LIMIT = (0.8, 1.25), (0.9, 1 / 0.9), 0.05
INTERCEPT_LIMIT = 0.1  # for a continuous outcome, in standard deviations of it
LOOSE = 2.0  # an interval within limits this many times as wide rules out gross miscalibration
OVERFITTED, GROSSLY_OVERFITTED, C_DROP = 0.9, 0.7, 0.05
USEFUL_C = 0.7  # an interval from chance to above this is too wide to tell anything


def _level(judged: Judged) -> tuple[Any, float, tuple[float, float]]:
    """The measure of whether predictions are right on average, its ideal value and its limits."""
    results = judged.results
    if results.outcome.link != "identity":
        return judged.measure("oe_ratio"), 1, OE_LIMITS
    limit = INTERCEPT_LIMIT * outcome_spread(results, judged.sample)
    return judged.measure("calibration_intercept"), 0, (-limit, limit)


def _side(row: Any, ideal: float, limits: tuple[float, float]) -> int:
    if row is None:
        return 0
    return -1 if row.estimate < limits[0] and row.upper < ideal else int(row.estimate > limits[1] and row.lower > ideal)


def _inside(row: Any, ideal: float, limits: tuple[float, float], times: float = 1) -> bool:
    return (
        row is not None
        and ideal + times * (limits[0] - ideal) <= row.lower
        and row.upper <= ideal + times * (limits[1] - ideal)
    )


def _faults(judged: Judged) -> Iterator[str]:
    slope, (level, ideal, limits), ici = judged.measure("calibration_slope"), _level(judged), judged.measure("ici")
    if (side := _side(slope, 1, SLOPE_LIMITS)) and slope.estimate > 0:
        yield f"too {'extreme' if side < 0 else 'alike'} ({judged.quote(slope)})"
    elif side:
        yield f"unrelated to the outcome or the wrong way round ({judged.quote(slope)})"
    if shifted := _side(level, ideal, limits):
        yield f"too {'high' if shifted < 0 else 'low'} on average ({judged.quote(level)})"
    if not (side or shifted) and ici and ici.lower > ICI_LIMIT:
        yield f"far from the observed risks ({judged.quote(ici)})"


def _meaning(judged: Judged) -> str:
    """What a wrong slope means, where the predictions are right on average."""
    slope = judged.measure("calibration_slope")
    if not (side := _side(slope, 1, SLOPE_LIMITS)) or slope.estimate <= 0 or _side(*_level(judged)):
        return ""
    noun, (high, low) = (
        "values" if judged.results.outcome.link == "identity" else "risks",
        ("overstated", "understated")[::-side],
    )
    return f": high {noun} are {high} and low {noun} {low}"


def calibration(results: Results) -> Iterator[Finding]:
    """One verdict for each external sample."""
    for judged in (each for each in evidence(results) if each.sample not in INTERNAL):
        slope, level, c = (judged.measure("calibration_slope"), 1, SLOPE_LIMITS), _level(judged), judged.measure("c")
        figures = judged.quote(c, slope[0], level[0])
        if faults := list(_faults(judged)):
            text = f"{judged.place} the predictions of {judged.subject} are {words(faults)}{_meaning(judged)}."
            yield judged.finding("miscalibrated", "serious", text)
        elif _inside(*slope) and _inside(*level):
            yield judged.finding(
                "calibration_close",
                "note",
                f"{judged.place} the predictions of {judged.subject} agree closely with the outcomes ({figures}).",
            )
        elif _holds_up(judged, slope, level):
            text = (
                f"{judged.subject} carries over to {judged.place.removeprefix('in ')} ({figures}), though the "
                "intervals leave room for "
                "moderate miscalibration."
            )
            yield judged.finding("carries_over", "note", text)
        elif figures:
            text = (
                f"{judged.place} the calibration of {judged.subject} is inconclusive: the intervals are too wide "
                f"({figures})."
            )
            yield judged.finding("calibration_inconclusive", "warning", text)


def _holds_up(judged: Judged, *measures: tuple[Any, float, tuple[float, float]]) -> bool:
    return not _c_before(judged) and all(
        _inside(row, ideal, limits, LOOSE) and limits[0] <= row.estimate <= limits[1] for row, ideal, limits in measures
    )


def _c_before(judged: Judged) -> Any:
    """The internally validated c, if the external one falls clearly short of it."""
    internal, c = judged.model.internal_evidence, judged.measure("c")
    before = Judged(judged.results, judged.model, internal).measure("c") if internal else None
    return (
        before
        if c and before and round(c.upper, 3) < round(before.estimate, 3) and c.estimate < before.estimate - C_DROP
        else None
    )


def discrimination(results: Results) -> Iterator[Finding]:
    for judged in evidence(results):
        c = results.measure(judged.model.name, judged.sample, "c")
        if c is None or c.estimate is None:
            continue
        opening = f"{judged.place} {judged.subject}"
        if c.estimate < 0.5 and (c.upper or 0) < 0.5:
            cause = (
                "check which value is the event, and what the predictions are of"
                if judged.sample not in list(INTERNAL)[1:]
                else "it has fitted noise"
            )
            yield judged.finding(
                "worse_than_chance",
                "serious",
                f"{opening} ranks subjects worse than chance ({judged.quote(c)}): {cause}.",
            )
        elif c.lower is not None and c.lower <= 0.5:
            yield judged.finding(
                "no_better_than_chance",
                "warning" if (c.upper or 0) > USEFUL_C else "serious",
                f"{opening} is not shown to rank subjects better than chance ({judged.quote(c)}).",
            )
        elif judged.sample not in INTERNAL and (before := _c_before(judged)):
            text = (
                f"{opening} discriminates less well ({judged.quote(c)}) than internal validation suggested "
                f"({before.estimate:.3f})."
            )
            yield judged.finding("lower_discrimination", "warning", text)


def internal(results: Results) -> Iterator[Finding]:
    for model in results.own_models:
        if not model.internal_evidence:
            continue
        judged = Judged(results, model, model.internal_evidence)
        slope, lead = judged.measure("calibration_slope"), judged.measure(results.outcome.headline[0])
        if slope and slope.estimate < OVERFITTED:
            gross = slope.estimate < GROSSLY_OVERFITTED and slope.upper < 1
            verb = "is" if slope.upper < 1 else "may be"
            text = (
                f"{judged.subject} {verb} overfitted: {judged.place} its predictions are too extreme for new subjects "
                f"({judged.quote(slope)})."
            )
            yield judged.finding("overfitting", "serious" if gross else "warning", text)
        if lead and (apparent := results.measure(model.name, APPARENT, lead.name)) and apparent.estimate is not None:
            text = (
                f"{judged.place} {judged.subject} has {judged.quote(lead)}, against an apparent "
                f"{apparent.estimate:.3f}."
            )
            yield judged.finding("internal_validation", "note", text)


def benefit(results: Results) -> Iterator[Finding]:
    for judged in evidence(results):
        if judged.sample == APPARENT or not results.curve(judged.model.name, judged.sample, "decision"):
            continue
        yield from _benefit_at_cutoffs(judged)
        if ranges := sorted(judged.rows(Benefit), key=lambda each: each.lower - each.upper):
            shown = sorted(ranges[:3], key=lambda each: each.lower)
            span = "thresholds of " + words([*map(threshold_range, shown), *(["others"] if ranges[3:] else [])])
            if not ranges[3:] and shown[-1].upper == results.curve(judged.model.name, judged.sample, "decision")[-1].x:
                span += ", the highest examined"
            text = (
                f"{judged.place} {judged.subject} has a higher estimated net benefit than treating all or none at "
                f"{span}."
            )
            yield judged.finding("net_benefit", "note", text)
        else:
            yield judged.finding(
                "no_net_benefit",
                "warning",
                f"{judged.place} {judged.subject} beats treating all or none at no threshold.",
            )


def _benefit_at_cutoffs(judged: Judged) -> Iterator[Finding]:
    """Only at cut-offs that the author chose."""
    results = judged.results
    rate = results.rows(SampleSummary, sample="development" if judged.sample in INTERNAL else judged.sample)[0].observed
    harms: list[str] = []
    for cutoff in results.provenance.study["decision"].get("cutoffs") or ():
        row = results.measure(judged.model.name, judged.sample, "net_benefit", cutoff)
        treat_all = (rate - cutoff) / (1 - cutoff)
        if row and row.upper is not None and row.upper < max(treat_all, 0):
            rival, against = ("all", f", against {treat_all:.3f}") if treat_all > 0 else ("none", "")
            harms.append(f"treating {rival} at {'the cut-off ' * (not harms)}{cutoff:g} ({judged.quote(row)}{against})")
    if harms:
        text = f"{judged.place} acting on {judged.subject} is worse than {words(harms, 2)}."
        yield judged.finding("harmful_cutoff", "serious", text)


def comparison(results: Results) -> Iterator[Finding]:
    """On the first model's evidence, or failing that on cross-validation."""
    first, *others = results.own_models
    name = results.outcome.headline[0]
    for other in others:
        for sample in other.evidence if other.evidence != (APPARENT,) else first.evidence:
            judged = Judged(results, other, sample)
            for row in judged.rows(Difference, name=name, against=first.name, group=None):
                if row.lower is not None and row.upper is not None:
                    verdict = (
                        "does better than"
                        if row.lower > 0
                        else "does worse than"
                        if row.upper < 0
                        else "is not shown to differ from"
                    )
                    text = (
                        f"{judged.place} {model_name(other.name)} {verdict} {model_name(first.name)} (difference in "
                        f"{judged.quote(row)})."
                    )
                    yield judged.finding("comparison", "note", text)


RULES = (discrimination, calibration, internal, comparison, benefit)
