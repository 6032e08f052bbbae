"""How two tests agree on the same rows, among those with the event and those without."""

from collections.abc import Iterator

import numpy as np

from reportgen.analyses.analysis import Analysis, Applied
from reportgen.kernels.rubin import mean_counts
from reportgen.results.diagnostic import PairedCalls
from reportgen.results.tables import Results


def paired_calls(analysis: Analysis, results: Results) -> Iterator[PairedCalls]:
    """Only at cut-offs that somebody chose, and in rows that neither model was fitted to."""
    if not analysis.plan.outcome.traits.has_classes:
        return
    for sample in analysis.samples.external:
        applied = {each.model.name: each for each in analysis.applied(sample)}
        for pair in analysis.plan.pairs:
            own, other = (applied[name] for name in pair)
            if not (own.model.summary.cutoffs_chosen and other.model.summary.cutoffs_chosen):
                continue
            for ours, theirs in analysis.plan.counterparts(pair).items():
                if ours.measure.name == "sensitivity":
                    yield from _counted(own, ours.at, other, theirs.at)


def _counted(own: Applied, at: float | None, other: Applied, against_at: float | None) -> Iterator[PairedCalls]:
    places = range(max(len(each.predictions.sets) for each in (own, other)))
    cells = [
        2 * own.predictions.in_set(place).positive(at)[0] + other.predictions.in_set(place).positive(against_at)[0]
        for place in places
    ]
    for has_event in (True, False):
        counts = [np.bincount(cell[own.sample.response.y == has_event], minlength=4) for cell in cells]
        neither, only_against, only_model, both = mean_counts(np.array(counts))
        yield PairedCalls(
            model=own.model.name,
            against=other.model.name,
            sample=own.label,
            at=at,
            against_at=against_at,
            has_event=has_event,
            both=both,
            only_model=only_model,
            only_against=only_against,
            neither=neither,
        )
