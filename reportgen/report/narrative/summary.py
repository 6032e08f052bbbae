"""Does the model work? The verdict, the evidence for it and the main caveat, in three or four sentences."""

from collections.abc import Iterator, Mapping, Sequence
from typing import get_args

from reportgen.prose.speaker import Prose
from reportgen.prose.text import Text
from reportgen.report.narrative import counts
from reportgen.report.narrative.caveats import main_caveat
from reportgen.report.narrative.decisions import cutoff_measures, cutoff_phrase, gains, harm
from reportgen.report.narrative.external import FEWEST_TO_PREDICT, calibration_by_place, some_of
from reportgen.report.narrative.internal import method_phrase, overfitting_verdict
from reportgen.report.narrative.passage import Passage
from reportgen.report.narrative.performance import calibration_measures, leading_measures, over_samples
from reportgen.report.narrative.ranking import how_it_ranked
from reportgen.report.narrative.verdicts import (
    GOOD,
    Ranking,
    agrees_only_when_pooled,
    calibration_verdict,
    found,
    ranking_verdict,
)
from reportgen.results.analyses import Update
from reportgen.results.chosen import OF_ONE_CLASS, chosen_measures
from reportgen.results.judgements import Finding
from reportgen.results.models import ModelSummary
from reportgen.results.rulings import WORST_FIRST, ruled_criteria
from reportgen.results.tables import Results
from reportgen.study.validation_methods import DEVELOPMENT, method_of

_MOST_MEASURES = 3


def summary(prose: Prose) -> list[Text]:
    """The criteria come first. Without any, there is room for a sentence on decisions."""
    model = prose.results.models[0]
    if prose.results.criteria:
        return [*criteria_verdict(prose), *verdict(prose), *evidence(prose), *caveat(prose)]
    decisions = []
    if prose.shows("decisions") and model.has_calibration and model.chosen_cutoffs:
        decisions = [
            each for each in (harm(prose, model), *(gains(prose, model) if len(model.evidence) == 1 else ())) if each
        ]
    covered = ["harmful_cutoff", "no_net_benefit"] if decisions else []
    return [*verdict(prose), *evidence(prose), *decisions[:1], main_caveat(prose, covered)]


def criteria_verdict(prose: Prose) -> list[Text]:
    """How many had each ruling, the worst first."""
    rulings = [each.ruling for each in ruled_criteria(prose.results)]
    if not rulings:
        return []
    kinds = sorted(dict.fromkeys(rulings), key=WORST_FIRST.index)
    tally = [
        prose.say(f"narrative.criteria.ruling.{kind}", number=rulings.count(kind), is_counted=len(kinds) > 1)
        for kind in kinds
    ]
    key = "narrative.criteria.mixed" if len(kinds) > 1 else "narrative.criteria.alike"
    return [prose.say(key, total=len(rulings), tally=tally)]


def verdict(prose: Prose) -> list[Text]:
    """One sentence; none for a yes-no test whose likelihood ratio has no interval."""
    results = prose.results
    model = results.models[0]
    samples = model.evidence
    if not model.fixed and not method_of(samples[0]).validates:
        return [prose.say("narrative.verdict.unvalidated", model=model.name)]
    rankings = {sample: ranking_verdict(results, model.name, sample) for sample in samples}
    ranks = "shown" in rankings.values() and not {"reversed", "useless"} & set(rankings.values())
    if ranks and len(samples) > 1 and (said := _verdict_on_calibration(prose, model)):
        return [said]
    if said := _verdict_on_ranking(prose, model, rankings):
        return [said]
    return [prose.say("narrative.verdict.unknown", model=model.name)] if model.has_ranking else []


def _verdict_on_calibration(prose: Prose, model: ModelSummary) -> Text:
    """For several samples, where a sentence has no room to say that the model ranks."""
    results = prose.results
    samples = model.evidence
    predictions = prose.say("narrative.verdict.predictions", model=model.name)
    if agrees_only_when_pooled(results, model.name):
        return prose.say("narrative.verdict.pooled_only", predictions=predictions, total=len(samples))
    verdicts = [each for sample in samples if (each := calibration_verdict(results, model.name, sample))]
    if all(each.agreement == "inconclusive" for each in verdicts):
        return ""
    pooled = calibration_verdict(results, model.name, None)
    fallen = [each for each in samples if found(results, model.name, each, "lower_discrimination")]
    return prose.say(
        "narrative.verdict.calibration",
        said=calibration_by_place(prose, model, samples, predictions),
        pooled=pooled.predicate(prose) if pooled and pooled not in verdicts else "",
        fallen=some_of(prose, fallen, samples) if fallen else "",
    )


def _verdict_on_ranking(prose: Prose, model: ModelSummary, rankings: Mapping[str, Ranking | None]) -> Text:
    """With calibration in external samples, and else with overfitting."""
    results = prose.results
    samples = model.evidence
    is_external = bool(results.external_samples)
    clauses = [
        prose.say(
            "narrative.placed",
            value=_ranked(prose, model, kind, places),
            where=some_of(prose, places, samples) if len(samples) > 1 else "",
        )
        for kind in get_args(Ranking)
        if (places := [sample for sample in samples if rankings[sample] == kind])
    ]
    if not clauses:
        return ""
    is_sound = set(rankings.values()) == {"shown"}
    overfitting = None if is_external else overfitting_verdict(results, model)
    predictions = prose.say("narrative.verdict.its_predictions")
    return prose.say(
        "narrative.verdict.ranked",
        model=model.name,
        sample=samples[0] if len(samples) == 1 and (is_external or model.fixed) else "",
        is_external=is_external,
        clauses=clauses,
        overfitting=prose.say(f"narrative.verdict.overfitting.{overfitting}", is_sound=is_sound) if overfitting else "",
        calibration=calibration_by_place(prose, model, samples, predictions) if is_external else "",
    )


def _ranked(prose: Prose, model: ModelSummary, kind: Ranking, samples: Sequence[str]) -> Text:
    return how_it_ranked(prose, model, samples) if kind == "shown" else prose.say(f"narrative.verdict.ranking.{kind}")


def evidence(prose: Prose) -> list[Text]:
    """One sentence: the samples, and the chosen measures in them."""
    results = prose.results
    model = results.models[0]
    samples = model.evidence
    tested = [results.sample(each) for each in samples]
    developed = [] if model.fixed or not results.external_samples else [results.sample(DEVELOPMENT)]
    is_internal = not model.fixed and not results.external_samples
    is_validated = method_of(samples[0]).validates
    return [
        prose.say(
            "narrative.evidence.internal" if is_internal else "narrative.evidence.external",
            model=model.name,
            developed=counts.size(prose, developed) if developed else "",
            size=counts.size(prose, tested),
            events=counts.events(prose, tested),
            samples=len(samples),
            method=method_phrase(prose, model.name, samples[0]) if is_internal and is_validated else "",
            clauses=list(_chosen_clauses(Passage(prose), model)),
        )
    ]


def _chosen_clauses(passage: Passage, model: ModelSummary) -> Iterator[Text]:
    prose = passage.prose
    results = prose.results
    at_cutoff = cutoff_measures(results) if model.has_ranking else list(OF_ONE_CLASS)
    at_cutoff = at_cutoff[:_MOST_MEASURES] if model.chosen_cutoffs else []
    for at in model.chosen_cutoffs[:1]:
        if clauses := over_samples(passage, model.name, model.evidence, at_cutoff, at):
            yield prose.say("narrative.placed", value=prose.words(clauses), where=cutoff_phrase(prose, model, at))
    names = _without_cutoff(results, model, has_others=bool(at_cutoff))
    names = names[: _MOST_MEASURES - len(at_cutoff)]
    most_pooled = None if len(model.evidence) >= FEWEST_TO_PREDICT else 1  # over few samples, the intervals say little
    yield from over_samples(passage, model.name, model.evidence, names, most_pooled=most_pooled)


def _without_cutoff(results: Results, model: ModelSummary, has_others: bool) -> Sequence[str]:
    chosen = chosen_measures(results)
    names = [name for name in chosen.names if name not in cutoff_measures(results)]
    if not chosen.is_default and (names or has_others):
        return names
    level, slope = calibration_measures(results)
    if model.fixed or results.external_samples:
        return [leading_measures(results)[0], level, slope]
    # In its own data a model is right on average, and its apparent slope is 1.
    return [*leading_measures(results), *([slope] if model.internal_evidence else [])]


def caveat(prose: Prose) -> list[Text]:
    return [main_caveat(prose)]


def conclusion(prose: Prose) -> list[Text]:
    """The verdicts, and the next step that they call for."""
    return [*criteria_verdict(prose), *verdict(prose), *next_step(prose)]


def next_step(prose: Prose) -> Iterator[Text]:
    results = prose.results
    model = results.models[0]
    samples = results.external_samples
    if any(ranking_verdict(results, model.name, each) in ("reversed", "useless") for each in model.evidence):
        yield prose.say("narrative.next.unsupported", is_partial=len(samples) > 1)
        return
    if not samples:
        overfitting = overfitting_verdict(results, model)
        yield prose.say("narrative.next.validate", is_overfitted=overfitting == "shown", is_given=model.fixed)
        return
    verdicts = {each: judged for each in samples if (judged := calibration_verdict(results, model.name, each))}
    faulty = [sample for sample, each in verdicts.items() if each.agreement == "faulty"]
    unsure = [sample for sample, each in verdicts.items() if each.agreement not in (*GOOD, "faulty")]
    pooled = calibration_verdict(results, model.name, None)
    updated = [each.sample for each in results.rows(Finding, code="update_chosen", model=model.name) if each.sample]
    if faulty or (pooled and pooled.agreement not in GOOD):
        where = some_of(prose, faulty, samples) if 0 < len(faulty) < len(samples) else ""
        refits = [bool(results.rows(Update, model=model.name, sample=each, step="refitted")) for each in faulty]
        yield prose.say(
            "narrative.next.recalibrate",
            where=where,
            number=len(samples),
            needs_refit=bool(refits) and all(refits),
            may_need_refit=any(refits),
        )
    elif results.rows(Finding, code="drift", model=model.name):
        yield prose.say("narrative.periods.act_on_drift")
    elif unsure and not agrees_only_when_pooled(results, model.name):
        yield prose.say("narrative.next.more_data", where=some_of(prose, unsure, samples))
    elif updated and prose.shows("updating"):
        yield prose.say("narrative.next.update", where=some_of(prose, updated, samples))
    elif verdicts:
        yield prose.say("narrative.next.monitor")
