"""The Methods of scores, tests and their cut-offs."""

from collections.abc import Iterator

from reportgen.prose.formatting import risk_cutoff
from reportgen.prose.shares import stated_percent
from reportgen.prose.speaker import Prose
from reportgen.prose.text import Text
from reportgen.report.narrative.decisions import called
from reportgen.report.sections.classification.accuracy_sentences import target_sentence
from reportgen.report.sections.classification.non_inferiority import asks_superiority, margin_of
from reportgen.results.chosen import OF_ONE_CLASS
from reportgen.results.compared import comparisons
from reportgen.results.diagnostic import RATIO_BEHIND, IndeterminateEstimate, gives_predictive_values
from reportgen.results.performance import Estimate
from reportgen.results.tables import Results
from reportgen.study.validation_methods import BOOTSTRAP, method_of

_MOST_CUTOFFS = 12


def any_calibration(results: Results) -> bool:
    return any(model.has_calibration for model in results.own_models)


def any_ranking(results: Results) -> bool:
    return any(model.has_ranking for model in results.own_models)


def scale_methods(prose: Prose) -> Iterator[Text]:
    """What each model that gives no risks gives instead, and so what it was judged by."""
    kinds: dict[str, list[str]] = {}
    for model in prose.results.own_models:
        if not model.has_calibration:
            kinds.setdefault("safer" if model.higher == "safer" else model.gives, []).append(model.name)
    for kind, names in kinds.items():
        yield prose.say(f"score_methods.gives.{kind}", models=prose.subjects(names), number=len(names))


def cutoff_methods(prose: Prose) -> Iterator[Text]:
    results = prose.results
    study = results.study
    by_risk = [model for model in results.own_models if model.has_calibration]
    own = {each.name for each in study.model if each.cutoffs}
    if results.outcome.cutoffs and any(model.name not in own for model in by_risk):
        key = "methods.measures.chosen_cutoffs" if study.decision.cutoffs else "methods.measures.default_cutoffs"
        cutoffs = prose.words(map(risk_cutoff, results.outcome.cutoffs), _MOST_CUTOFFS)
        yield prose.say(key, cutoffs=cutoffs, number=len(results.outcome.cutoffs))
    for model in results.own_models:
        if model.name in own:
            positive = prose.words((called(prose, model.name, at) for at in model.cutoffs), _MOST_CUTOFFS)
            yield prose.say("score_methods.own_cutoffs", model=model.name, positive=positive, number=len(model.cutoffs))
        yield target_sentence(prose, model.name)
    targeted = {model.name for model in results.own_models if model.target_cutoff is not None}
    if targeted:
        methods = {method_of(row.sample) for row in results.measures if row.model in targeted}
        is_refitted = any(method.internal and method.validates for method in methods)
        yield prose.say("score_methods.target", is_refitted=is_refitted, is_external=bool(results.external_samples))
    if results.predictive_values:
        stated = sorted(set(study.decision.prevalences))
        yield prose.say("score_methods.prevalences", stated=prose.words(map(stated_percent, stated), _MOST_CUTOFFS))
    if results.rows(IndeterminateEstimate):
        yield prose.say("score_methods.no_result")


def ranking_intervals(prose: Prose) -> Text:
    """Where no model gives risks."""
    if not any_ranking(prose.results):
        return ""
    return prose.say("score_methods.ranking", has_classes=prose.results.outcome.traits.has_classes)


def accuracy_intervals(prose: Prose) -> Iterator[Text]:
    """Of proportions at a cut-off, and their differences."""
    results = prose.results
    if not any(model.cutoffs if prose.shows("decisions") else model.chosen_cutoffs for model in results.own_models):
        return
    are_independent = not (results.study.data.id or results.study.data.cluster or results.study.data.samplings)
    is_exact = results.study.decision.intervals == "exact"
    has_classes = results.outcome.traits.has_classes
    is_plain = are_independent and has_classes
    yield prose.say("score_methods.proportions", is_exact=is_exact, is_plain=is_plain)
    yield from _ratio_intervals(prose)
    if has_classes and _compares_calls(results):
        yield prose.say("score_methods.paired", is_exact=is_exact and are_independent, is_plain=are_independent)
    if any(margin_of(results, verdict) for verdict in results.criteria):
        yield prose.say("score_methods.non_inferiority")
    if any(asks_superiority(results, verdict) for verdict in results.criteria):
        yield prose.say("score_methods.superiority")


def _ratio_intervals(prose: Prose) -> Iterator[Text]:
    """Of likelihood ratios, and of the predictive values at a stated prevalence."""
    results = prose.results
    shown = [row for row in results.predictive_values if row.sample in results.model(row.model).evidence]
    ratios = [results.measure(row.model, row.sample, RATIO_BEHIND[row.name], row.at) for row in shown]
    recovered = [row for row, ratio in zip(shown, ratios, strict=True) if not gives_predictive_values(ratio)]
    has_ratios = results.outcome.traits.has_classes
    if has_ratios and (shown or not any_calibration(results)):
        yield prose.say("score_methods.ratios", has_prevalences=len(recovered) < len(shown))
    if results.rows(Estimate, sample=BOOTSTRAP, name="lr_positive"):
        yield prose.say("score_methods.corrected_ratios")
    if corrected := [method_of(row.sample).corrected for row in recovered if row.upper is not None]:
        causes = {"is_corrected": any(corrected), "lacks_interval": not all(corrected)}
        yield prose.say("score_methods.recovered", has_ratios=has_ratios, **causes)


def _compares_calls(results: Results) -> bool:
    """Whether the report gives a paired difference of sensitivity, and its test."""
    if not any(test.name == f"{OF_ONE_CLASS[0]}_difference" for test in results.tests):
        return False
    shown = [key.name for each in comparisons(results) for key in each.measures(results, each.evidence(results))]
    judged = [each.measure for each in results.criteria if each.against and not each.is_change]
    return bool(results.paired_calls or set(OF_ONE_CLASS) & {*shown, *judged})
