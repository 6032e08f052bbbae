"""How the first model did at each of several horizons."""

from collections.abc import Collection, Iterator, Sequence

from reportgen.findings.data import VALIDATION_EVENTS
from reportgen.prose.speaker import Prose
from reportgen.prose.text import Text
from reportgen.report.narrative.decisions import called
from reportgen.report.narrative.passage import Passage, numerals
from reportgen.report.narrative.performance import estimates, over_samples
from reportgen.results.chosen import OF_ONE_CLASS
from reportgen.results.models import ModelSummary
from reportgen.study.validation_methods import method_of

_MOST_IN_TURN = 4  # horizons that are each stated; of more, the first and the last are
_MOST_SAMPLES = 2  # that each get their own sentences


def horizon_results(prose: Prose, shown: Collection[str] = ()) -> list[Text]:
    horizons = prose.results.outcome.horizons
    model = prose.results.models[0]
    passage = Passage(prose, shown)
    lead = prose.say("horizons.lead", model=model.name, times=prose.times(*horizons))
    said = [passage.pointing(lead, "horizon-performance", "over-time")]
    if len(model.evidence) > _MOST_SAMPLES:
        said += _ranges(passage, model)
    else:
        said += (each for sample in model.evidence for each in _in_sample(passage, model, sample))
    said[-1] = passage.pointing(said[-1], "earlier-calibration")
    said.append(passage.pointing(_at_cutoff(passage, model), "horizon-cutoffs"))
    return [*filter(None, said), *_scarce(prose, model), prose.say("horizons.others")]


def _stated_horizons(prose: Prose) -> Sequence[float]:
    horizons = prose.results.outcome.horizons
    return horizons if len(horizons) <= _MOST_IN_TURN else (horizons[0], horizons[-1])


def _measures(prose: Prose, model: ModelSummary) -> list[str]:
    """A model is right on average in its own data, so there O/E says nothing."""
    traits = prose.results.outcome.traits
    is_own_data = not model.fixed and method_of(model.evidence[0]).internal
    if not model.has_calibration:
        return [traits.roc_area or traits.ranking] if model.has_ranking else list(OF_ONE_CLASS)
    return [traits.roc_area or traits.ranking, "brier", *([] if is_own_data else [traits.level]), traits.slope]


def _over_time(
    passage: Passage, model: str, sample: str, name: str, horizons: Sequence[float], at: float | None = None
) -> Text:
    """'the AUC was 0.77 (0.70 to 0.82) at 1 year and 0.70 (0.64 to 0.75) at 5 years', all to the same decimals."""
    prose = passage.prose
    rows = [row for each in horizons for row in estimates(prose.results.at(each), model, sample, [name], at)]
    if not rows:
        return ""
    decimals = {len(numerals(prose, row)[0].partition(".")[2]) for row in rows}
    stated = passage.value if len(decimals) == 1 or name in OF_ONE_CLASS else prose.with_interval
    values = [prose.say("horizons.at", value=stated(row), time=row.horizon) for row in rows]
    is_abridged = len(rows) == len(horizons) < len(prose.results.outcome.horizons)
    return prose.say("horizons.first_and_last" if is_abridged else "horizons.measured", name=name, values=values)


def _in_sample(passage: Passage, model: ModelSummary, sample: str) -> Iterator[Text]:
    """A sentence for each measure."""
    prose = passage.prose
    clauses = (
        _over_time(passage, model.name, sample, name, _stated_horizons(prose)) for name in _measures(prose, model)
    )
    for place, clause in enumerate(filter(None, clauses)):
        yield prose.say("horizons.in_sample", where="" if place else prose.place(sample), clause=clause)


def _at_cutoff(passage: Passage, model: ModelSummary) -> Text:
    """The author's first, in the first sample, from the first horizon to the last."""
    prose = passage.prose
    at = next((each for each in model.chosen_cutoffs if each not in (None, model.target_cutoff)), None)
    if at is None:
        return ""
    first, *_, last = prose.results.outcome.horizons
    sample = model.evidence[0]
    clauses = [
        each for name in OF_ONE_CLASS if (each := _over_time(passage, model.name, sample, name, (first, last), at))
    ]
    if not clauses:
        return ""
    where = prose.place(sample) if len(model.evidence) > 1 else ""
    return prose.say("horizons.at_cutoff", called=called(prose, model.name, at), where=where, clauses=clauses)


def _ranges(passage: Passage, model: ModelSummary) -> Iterator[Text]:
    """A sentence for each horizon, over all the samples."""
    prose = passage.prose
    for horizon in _stated_horizons(prose):
        own = Passage(prose.at(horizon), has_named_interval=passage.has_named_interval)
        if clauses := over_samples(own, model.name, model.evidence, _measures(prose, model)):
            yield own.prose.say("horizons.at_horizon", where=prose.where(model.evidence), clauses=clauses)
        passage.has_named_interval = own.has_named_interval


def _scarce(prose: Prose, model: ModelSummary) -> Iterator[Text]:
    """At the first horizon, which has the fewest events."""
    first = prose.at(prose.results.outcome.horizons[0])
    events = {sample: first.results.sample(sample).events_by_horizon or 0 for sample in model.evidence}
    if scarce := {sample: count for sample, count in events.items() if count < VALIDATION_EVENTS}:
        where = prose.where(list(scarce)) if len(events) > 1 else ""
        yield first.say("horizons.scarce", where=where, least=min(scarce.values()), most=max(scarce.values()))
