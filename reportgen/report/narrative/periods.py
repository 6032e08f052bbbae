"""What happened over the periods."""

from collections.abc import Collection, Iterator, Sequence

from reportgen.prose.speaker import Prose
from reportgen.prose.text import Text
from reportgen.report.monitored import data_heading, followed_measures
from reportgen.report.narrative.passage import Passage
from reportgen.results.judgements import Finding
from reportgen.results.models import ModelSummary
from reportgen.results.monitoring import CusumPoint, Period
from reportgen.results.performance import Estimate
from reportgen.results.timeline import Series, first_alarm, watched

_MOST_SERIES = 3  # that each get their sentences
_FEWEST_TO_TELL = 40  # events over all periods, under which no ordinary drift could be found


def period_results(prose: Prose, shown: Collection[str] = ()) -> list[Text]:
    results = prose.results
    model = results.models[0]
    every = watched(results, model)
    passage = Passage(prose, shown)
    said: list[Text] = []
    for series in every[:_MOST_SERIES]:
        where = prose.place(series[0].sample) if len(every) > 1 else ""
        course = list(_course(passage, model, series, where))
        said += [passage.pointing(each, "period-performance", "trend") for each in course]
    return [*said, *drift_results(prose)]


def _course(passage: Passage, model: ModelSummary, series: Series, where: str) -> Iterator[Text]:
    prose = passage.prose
    results = prose.results
    keys = followed_measures(results, model)

    def estimates(periods: Sequence[Period], name: str, at: float | None) -> list[Estimate]:
        found = (results.measure(model.name, each.sample, name, at, each.group) for each in periods)
        return [each for each in found if each and each.estimate is not None]

    spread = [rows for key in keys if len(rows := estimates(series, *key)) > 1]
    if spread:
        clauses = [passage.extremes(rows, is_first=not place) for place, rows in enumerate(spread)]
        span = {"first": series[0].level, "last": series[-1].level, "total": len(series)}
        has_gaps = any(each.follows_gap for each in series[1:])
        yield prose.say("narrative.periods.range", where=where, clauses=clauses, has_gaps=has_gaps, **span)
    if latest := [row for key in keys for row in estimates(series[-1:], *key)]:
        yield prose.say("narrative.periods.latest", last=series[-1].level, clauses=passage.clauses(latest))


def drift_results(prose: Prose) -> list[Text]:
    """The findings on the first model, less the alarms, which have a sentence of their own; or that there are none."""
    results = prose.results
    model = results.models[0]
    if found := results.rows(Finding, code="drift", model=model.name):
        changes = (each.values["changes"] for each in found[:_MOST_SERIES])
        return [prose.say("findings.drift", model=model.name, changes=each, alarm=None) for each in changes]
    periods = [each for series in watched(results, model) if len(series) > 1 for each in series]
    if not periods:
        return []
    events = sum(each.rows if each.events is None else each.events for each in periods)
    key = "narrative.periods.no_drift" if events >= _FEWEST_TO_TELL else "narrative.periods.too_few"
    return [prose.say(key, has_calibration=model.has_calibration)]


def comparator_drift(prose: Prose, shown: Collection[str] = ()) -> list[Text]:
    results = prose.results
    others = [each for each in results.own_models[1:] if any(len(series) > 1 for series in watched(results, each))]
    if not others:
        return []
    drifted = [each.name for each in others if results.rows(Finding, code="drift", model=each.name)]
    names = drifted or [each.name for each in others]
    sentence = prose.say("narrative.periods.comparators", models=prose.subjects(names), has_drift=bool(drifted))
    return [Passage(prose, shown).pointing(sentence, "period-comparators")]


def cusum_results(prose: Prose, shown: Collection[str] = ()) -> list[Text]:
    results = prose.results
    points = results.rows(CusumPoint, model=results.models[0].name)
    if not points:
        return []
    levels = {(each.sample, each.group): each.level for each in results.periods}
    is_shared = len(set(levels.values())) < len(levels)
    alarms = [
        {
            "direction": direction,
            "period": levels[point.sample, point.group],
            "sample": data_heading(prose, point.sample) if is_shared else "",
        }
        for direction in ("rise", "fall")
        if (point := first_alarm(points, direction))
    ]
    sentence = prose.say("narrative.periods.alarms" if alarms else "narrative.periods.no_alarm", alarms=alarms)
    return [Passage(prose, shown).pointing(sentence, "cusum")]
