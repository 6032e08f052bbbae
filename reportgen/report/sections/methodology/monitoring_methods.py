"""The methods of monitoring."""

from collections.abc import Iterator

from reportgen.prose.speaker import Prose
from reportgen.prose.text import Text
from reportgen.report.monitored import set_rate
from reportgen.results.monitoring import CUSUM_SHIFT


def monitoring_methods(prose: Prose) -> Iterator[Text]:
    results = prose.results
    settings = results.study.monitoring
    if results.periods and prose.shows("periods"):
        yield prose.say("monitoring.methods.periods")
        yield prose.say("monitoring.methods.drift")
        if results.cusum:
            yield prose.say("monitoring.methods.cusum", ratio=f"{settings.cusum_ratio:g}", shift=f"{CUSUM_SHIFT:g}")
        yield prose.say("monitoring.methods.false_alarms", chance=settings.false_alarms, has_cusum=bool(results.cusum))
    shows_tests = results.study.report.chosen_outline.monitors
    if shows_tests or results.study.data.grade:
        yield from _jeffreys(prose)
    if results.concentration and prose.shows("grades"):
        yield prose.say("monitoring.methods.concentration")
    if shows_tests and any(each.p_value is not None for each in results.changes):
        yield prose.say("monitoring.methods.decline")
    if results.previous or (shows_tests and results.changes) or any(each.is_change for each in results.criteria):
        yield prose.say("monitoring.methods.changes")


def _jeffreys(prose: Prose) -> Iterator[Text]:
    results = prose.results
    bands = [each for each in results.bands if prose.shows("risk_bands" if each.grade is None else "grades")]
    if all(each.p_value is None for each in results.back_tests) and all(each.p_value is None for each in bands):
        return
    yield prose.say("monitoring.methods.jeffreys")
    reasons = {
        "sampling": results.sampling,
        "censoring": results.outcome.traits.is_timed,
        "repeats": any(each.has_repeats for each in results.samples),
        "clusters": results.study.data.cluster,
    }
    if named := [prose.plain(f"monitoring.methods.allowed_for.{name}") for name, holds in reasons.items() if holds]:
        yield prose.say("monitoring.methods.effective_size", reasons=named)
    if results.sampling:
        yield prose.say("monitoring.methods.design_size")
    if any(set_rate(results, each.sample) for each in results.samples):
        yield prose.say("monitoring.methods.set_rate")
