"""What a bank's report found, in a few sentences: for page one and for the conclusions."""

from collections.abc import Iterator
from dataclasses import replace

from reportgen.prose.speaker import Prose
from reportgen.prose.text import Text
from reportgen.report.document import Section
from reportgen.report.monitored import current_sample, grades_in
from reportgen.report.narrative.passage import Passage
from reportgen.report.narrative.performance import estimates
from reportgen.report.narrative.periods import drift_results
from reportgen.report.narrative.summary import criteria_verdict, next_step
from reportgen.report.outlines.credit.back_test import calibration_sentence, portfolio_sentence
from reportgen.report.outlines.credit.bands import tested_bands
from reportgen.report.outlines.credit.ranking import decline_verdict, declines
from reportgen.report.sections.closing.conclusions import conclusions_section
from reportgen.report.sections.closing.criteria import baseline_name, short_name
from reportgen.report.sections.monitoring.grades import rejected_grades
from reportgen.report.sentences import paragraphs
from reportgen.results.judgements import Finding
from reportgen.results.models import ModelSummary
from reportgen.results.performance import Estimate
from reportgen.results.rulings import WORST_FIRST, Ruled, ruled_criteria
from reportgen.results.tables import Results

_MOST_NAMED = 6
_WORST_CHANGE_FIRST = ("fallen", "perhaps_fallen", "held", "risen")


def conclusions(prose: Prose) -> Iterator[Section]:
    """They name the criteria that are not green, and give the results that page one gives."""
    portfolio, *others = main_results(prose)
    calibration = calibration_sentence(Passage(prose), prose.results.models[0].name)
    said = [*criteria_verdict(prose), *_unmet(prose), portfolio, calibration, *others, *next_step(prose)]
    for section in conclusions_section(prose):
        yield replace(section, blocks=tuple(paragraphs(said)))


def _unmet(prose: Prose) -> Iterator[Text]:
    every = ruled_criteria(prose.results)
    for ruling in (each for each in WORST_FIRST if each != "met"):
        if names := [_named(prose, each) for each in every if each.ruling == ruling]:
            light = prose.plain(f"criteria.light.{ruling}")
            yield prose.say("credit.conclusion.unmet", light=light, names=names, most=_MOST_NAMED)


def _named(prose: Prose, ruled: Ruled) -> Text:
    """With its model, if that is a challenger."""
    model = ruled.worst.model
    challenger = "" if model == prose.results.models[0].name else model
    return prose.say("credit.conclusion.criterion", name=short_name(prose, ruled), challenger=challenger)


def main_results(prose: Prose) -> Iterator[Text]:
    """The back-test of the portfolio and of its grades or else its bands, the ranking, and drift."""
    results = prose.results
    model = results.models[0]
    passage = Passage(prose)
    yield portfolio_sentence(passage, model.name)
    tested = [each for each in grades_in(results, model.name, current_sample(results)) if each.p_value is not None]
    if tested:
        names = rejected_grades(tested)
        yield prose.say(
            "credit.page.grades", total=len(tested), rejected=len(names), names=prose.words(names, _MOST_NAMED)
        )
    else:
        yield from tested_bands(prose)
    if rows := ranking_estimate(results, model):
        yield _ranking(prose, model, passage.clauses(rows)[0])
    yield from _drift(prose)


def ranking_estimate(results: Results, model: ModelSummary) -> list[Estimate]:
    """Today's Gini coefficient, or else c; none for a model that does not rank."""
    sample = model.evidence[-1]
    return estimates(results, model.name, sample, ["gini"]) or estimates(results, model.name, sample, ["c"])


def _ranking(prose: Prose, model: ModelSummary, clause: Text) -> Text:
    """With the worse of its changes, since development and since the previous run."""
    sample = model.evidence[-1]
    changes = declines(prose.results, model.name, sample)
    verdict = min(map(decline_verdict, changes), key=_WORST_CHANGE_FIRST.index, default="")
    baselines = [baseline_name(prose, each.against) for each in changes if decline_verdict(each) == verdict]
    return prose.say(
        "credit.page.ranking",
        clause=clause,
        where="" if sample in prose.results.external_samples else prose.place(sample),
        verdict=verdict,
        baseline=prose.words(baselines, last="or" if verdict == "held" else "and"),
    )


def _drift(prose: Prose) -> list[Text]:
    """The findings have the numbers."""
    found = prose.results.rows(Finding, code="drift", model=prose.results.models[0].name)
    if not found:
        return drift_results(prose)
    kinds = [change["kind"] for each in found for change in each.values["changes"]]
    aspects = list(dict.fromkeys(prose.plain(f"credit.page.aspect.{kind}") for kind in kinds))
    return [prose.say("credit.page.drift", aspects=aspects)]
