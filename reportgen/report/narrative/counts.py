"""How many subjects, rows and events there were. Rows are named only where a subject has several."""

from collections.abc import Sequence

from reportgen.prose.speaker import Prose
from reportgen.results.samples import SampleSummary


def size(prose: Prose, samples: Sequence[SampleSummary]) -> str:
    """'293 patients', or '400 images from 26 patients'."""
    rows = sum(each.used for each in samples)
    subjects = sum(each.subjects for each in samples)
    return prose.plain("narrative.size", rows=rows, subjects=subjects)


def events(prose: Prose, samples: Sequence[SampleSummary]) -> str:
    """'106 with disease', '285 deaths by 5 years' or '95 events in 10 patients'; nothing without events."""
    if any(each.events is None for each in samples):
        return ""
    amount = sum((each.events or 0) if each.events_by_horizon is None else each.events_by_horizon for each in samples)
    has_repeats = any(each.has_repeats for each in samples)
    subjects = sum(each.subjects_with_event or 0 for each in samples) if has_repeats else 0
    return prose.plain("narrative.events", amount=amount, subjects=subjects, condition=condition(prose))


def condition(prose: Prose) -> str:
    """'coronary artery disease', if subjects can be said to be with the outcome and the author has no word for it."""
    outcome = prose.results.outcome
    if not outcome.traits.has_classes or "event" in prose.results.study.report.words or not prose.event_means_yes:
        return ""
    return prose.noun(outcome.column) if prose.names_condition(outcome.column) else ""
