"""How a model did in one sample, or over several."""

from collections.abc import Iterable, Iterator, Sequence

from reportgen.prose.speaker import Prose
from reportgen.prose.text import Text
from reportgen.report.narrative import counts
from reportgen.report.narrative.passage import Passage, numerals
from reportgen.report.narrative.verdicts import calibration_verdict, found, ranking_verdict
from reportgen.results.analyses import PooledEstimate
from reportgen.results.chosen import chosen_measures
from reportgen.results.models import ModelSummary
from reportgen.results.performance import Estimate
from reportgen.results.tables import Results
from reportgen.study.validation_methods import POOLED

_MOST_LEADING = 3  # measures in a sentence, beside those of calibration


def calibration_measures(results: Results) -> list[str]:
    return [results.outcome.traits.level, results.outcome.traits.slope]


def leading_measures(results: Results) -> list[str]:
    """The chosen ones that need no cut-off, less calibration; by default, those that page one lists before it."""
    chosen = chosen_measures(results)
    apart = calibration_measures(results)
    names = [name for name in chosen.names if name not in apart and results.definition(name).role != "classification"]
    if chosen.is_default or not names:
        headline = results.outcome.headline
        names = list(headline[: min((headline.index(name) for name in apart if name in headline), default=1)])
    return names[:_MOST_LEADING]


def estimates(
    results: Results, model: str, sample: str, names: Iterable[str], at: float | None = None
) -> list[Estimate]:
    """Those that exist."""
    rows = (results.measure(model, sample, name, at) for name in names)
    return [row for row in rows if row and row.estimate is not None]


def in_sample(passage: Passage, model: ModelSummary, sample: str, names_model: bool = False) -> Text:
    """One sentence: the sample, the leading measures, and the verdict on calibration with its measures."""
    prose = passage.prose
    results = prose.results
    data = [results.sample(sample)]
    leading = estimates(results, model.name, sample, leading_measures(results))
    calibration = estimates(results, model.name, sample, calibration_measures(results))
    verdict = calibration_verdict(results, model.name, sample) if calibration else None
    clauses = passage.clauses(leading if verdict else [*leading, *calibration], names_model=names_model)
    if verdict:
        predicate = verdict.predicate(prose)
        quoted = passage.quoted(calibration)
        judged = prose.say("narrative.performance.calibration", verdict=verdict, said=predicate, quoted=quoted)
        clauses = [prose.say("narrative.performance.both", measures=clauses, calibration=judged)]
    if not clauses and not model.has_ranking:
        return ""
    return prose.say(
        "narrative.performance.in_sample",
        size=counts.size(prose, data),
        events=counts.events(prose, data),
        sample=sample,
        clauses=clauses,
    )


def remarks_on_ranking(prose: Prose, model: ModelSummary, sample: str) -> Iterator[Text]:
    """To follow `in_sample`, where the ranking is in doubt or has fallen."""
    results = prose.results
    verdict = ranking_verdict(results, model.name, sample)
    if verdict and verdict != "shown":
        yield prose.say(f"narrative.ranking.{verdict}", model=model.name)
    elif found(results, model.name, sample, "lower_discrimination") and model.internal_evidence:
        for row in estimates(results, model.name, model.internal_evidence, [results.outcome.traits.ranking]):
            yield prose.say("narrative.ranking.fallen", name=row.name, internal=numerals(prose, row)[0])


def as_estimate(row: PooledEstimate) -> Estimate:
    return Estimate(
        model=row.model, sample=POOLED, name=row.name, estimate=row.estimate, lower=row.lower, upper=row.upper
    )


def pooled_estimate(results: Results, model: str, name: str) -> Estimate | None:
    rows = results.rows(PooledEstimate, model=model, name=name)
    return next((as_estimate(row) for row in rows if row.estimate is not None), None)


def over_samples(
    passage: Passage,
    model: str,
    samples: Sequence[str],
    names: Iterable[str],
    at: float | None = None,
    *,
    names_model: bool = False,
    most_pooled: int | None = None,
) -> list[Text]:
    """A clause for each measure: its value in one sample, or its range over several with the pooled value."""
    results = passage.prose.results
    if len(samples) == 1:
        return passage.clauses(estimates(results, model, samples[0], names, at), names_model=names_model)
    clauses: list[Text] = []
    for name in names:
        if rows := [row for sample in samples for row in estimates(results, model, sample, [name], at)]:
            is_first = not clauses
            has_room = most_pooled is None or len(clauses) < most_pooled
            pooled = pooled_estimate(results, model, name) if at is None and has_room else None
            named = model if names_model and is_first else ""
            clauses.append(passage.extremes(rows, pooled, is_first=is_first, model=named))
    return clauses
