"""What a better model would need: an update, or more stable predictions."""

from collections.abc import Iterator

from reportgen.findings.wording import evidence, in_sample, outcome_spread
from reportgen.prose.formatting import number
from reportgen.results.analyses import Update
from reportgen.results.judgements import Finding
from reportgen.results.tables import Results
from reportgen.study.validation_methods import BOOTSTRAP, DEVELOPMENT

UNSTABLE = 0.1  # standard deviations of the outcome
_UPDATES = {
    "new-intercept": "a new intercept",
    "recalibrated": "a new intercept and slope",
    "refitted": "refitting every coefficient",
}


def updates(results: Results) -> Iterator[Finding]:
    for judged in evidence(results):
        for update in (each for each in judged.rows(Update, chosen=True) if each.step in _UPDATES):
            text = (
                f"{judged.place} the closed test finds that {_UPDATES[update.step]} fits better than {judged.subject} "
                "as it is"
            )
            why = ": single effects can differ even where the predictions are calibrated" * (update.step == "refitted")
            yield judged.finding("update_chosen", "note", f"{text}{why}.")


def instability(results: Results) -> Iterator[Finding]:
    for judged in in_sample(results, BOOTSTRAP):
        row = results.measure(judged.model.name, BOOTSTRAP, "instability")
        if row and row.estimate and row.estimate > UNSTABLE * outcome_spread(results, DEVELOPMENT):
            text = (
                f"single predictions of {judged.subject} are unstable: in models refitted to resamples they move by "
                f"{number(row.estimate, results.definition(row.name).digits)} on average."
            )
            yield judged.finding("unstable_predictions", "warning", text)


RULES = (updates, instability)
