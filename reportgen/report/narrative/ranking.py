"""What it means that a model discriminates. c gets no grade, so it is put as the share of pairs that it is."""

from collections.abc import Sequence

from reportgen.prose.formatting import percent
from reportgen.prose.speaker import Prose
from reportgen.prose.text import Text
from reportgen.report.narrative import counts
from reportgen.report.narrative.passage import numerals
from reportgen.report.narrative.performance import estimates
from reportgen.report.narrative.verdicts import found
from reportgen.results.models import ModelSummary
from reportgen.results.performance import Estimate

_EXPLAINED = "r2"


def how_it_ranked(prose: Prose, model: ModelSummary, samples: Sequence[str]) -> Text:
    """A predicate, for the samples in which the model is shown to do better than chance."""
    results = prose.results

    def rows(name: str) -> list[Estimate]:
        return [row for sample in samples for row in estimates(results, model.name, sample, [name])]

    if not model.has_ranking:
        return prose.say(
            "narrative.verdict.ranking.yes_no",
            found=_shares(prose, rows("sensitivity")),
            cleared=_shares(prose, rows("specificity")),
            condition=counts.condition(prose),
        )
    has_fallen = len(model.evidence) == 1 and bool(found(results, model.name, samples[0], "lower_discrimination"))
    explained = [] if results.outcome.traits.is_risk else rows(_EXPLAINED)
    if len(explained) == len(samples) and all((row.lower or 0) > 0 for row in explained) and not has_fallen:
        return prose.say("narrative.verdict.ranking.explained", share=_shares(prose, explained))
    name = results.outcome.traits.ranking
    is_carried_over = len(model.evidence) == 1 and model.internal_evidence not in (None, samples[0])
    internal = estimates(results, model.name, model.internal_evidence or "", [name]) if is_carried_over else []
    return prose.say(
        "narrative.verdict.ranking.shown",
        share=_shares(prose, rows(name)),
        internal=_shares(prose, internal) if internal else "",
        has_fallen=has_fallen,
        condition=counts.condition(prose),
    )


def _shares(prose: Prose, rows: Sequence[Estimate]) -> str:
    """'83%', or '74% to 88%' of several, to the figures that the text gives the measure itself."""
    ordered = sorted(rows, key=lambda row: row.estimate or 0)
    lowest, highest = (_share(prose, row) for row in (ordered[0], ordered[-1]))
    return lowest if lowest == highest else prose.span(lowest, highest)


def _share(prose: Prose, row: Estimate) -> str:
    stated = numerals(prose, row)[0]
    return stated if stated.endswith("%") else percent(row.estimate, len(stated.partition(".")[2]) - 2)
