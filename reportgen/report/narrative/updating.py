"""What the closed test chose in each external sample."""

from collections.abc import Collection, Iterator, Sequence

from reportgen.prose.speaker import Prose
from reportgen.prose.text import Text
from reportgen.report.narrative.external import some_of
from reportgen.report.narrative.passage import MOST_IN_TURN, Passage
from reportgen.report.narrative.verdicts import calibration_verdict
from reportgen.results.analyses import Update
from reportgen.results.judgements import Finding
from reportgen.results.performance import HypothesisTest
from reportgen.results.tables import Results


def shown_updates(results: Results) -> list[Update]:
    """Where the closed test chose one, or the model is miscalibrated."""
    faulty = {(each.model, each.sample) for each in results.rows(Finding, code="miscalibrated")}
    chosen = results.rows(Update, chosen=True)
    return [each for each in chosen if each.updated_model or (each.model, each.sample) in faulty]


def updating_results(prose: Prose, shown: Collection[str] = ()) -> list[Text]:
    """Of the first model that has any."""
    updates = shown_updates(prose.results)
    own = [each for each in updates if each.model == updates[0].model]
    if not own:
        return []
    first, *others = _in_turn(prose, own) if len(own) <= MOST_IN_TURN else [_tally(prose, own)]
    said = [Passage(prose, shown).pointing(first, "updates"), *others]
    if any(each.updated_model for each in updates):
        said.append(prose.say("narrative.updating.caution"))
    return said


def _in_turn(prose: Prose, updates: Sequence[Update]) -> Iterator[Text]:
    results = prose.results
    for update in updates:
        tests = results.rows(HypothesisTest, model=update.model, sample=update.sample, name="update_original")
        verdict = calibration_verdict(results, update.model, update.sample)
        yield prose.say(
            f"narrative.updating.chose.{update.step}",
            update=update,
            names_model=len(results.own_models) > 1 and update is updates[0],
            p=next((each.p_value for each in tests), None),
            was_calibrated=verdict is not None and verdict.agreement in ("close", "adequate"),
        )


def _tally(prose: Prose, updates: Sequence[Update]) -> Text:
    model = updates[0].model
    every = prose.results.rows(Update, model=model, chosen=True)
    choices = [
        prose.say(
            "narrative.placed",
            value=prose.say(f"narrative.updating.step.{step}"),
            where=some_of(prose, [each.sample for each in every if each.step == step], prose.results.external_samples),
        )
        for step in dict.fromkeys(each.step for each in every)
    ]
    return prose.say("narrative.updating.tally", model=model, choices=choices)
