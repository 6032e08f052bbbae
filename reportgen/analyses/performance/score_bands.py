"""The observed rate in bands of a score, which are the same in every sample."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from reportgen.analyses.analysis import Analysis, Applied
from reportgen.kernels.arrays import Array
from reportgen.measures.evaluation import Evaluation
from reportgen.results.diagnostic import ScoreBand
from reportgen.results.models import ModelSummary
from reportgen.results.performance import FEWEST_SUBJECTS
from reportgen.results.tables import Results
from reportgen.validation.over_sets import pooled_limits

_MOST_BANDS = 10
_FEW_BANDS = 5
_ROWS_FOR_MOST = 1000
_LEAST_SHARE = 0.25  # of its due, which the lowest band must hold where values are tied
_FEWEST_FIGURES = 2  # of a limit
_MOST_FIGURES = 15


def score_bands(analysis: Analysis, results: Results) -> Iterator[ScoreBand]:
    for settings in analysis.study.model:
        if settings.gives not in ("score", "relative-hazard"):
            continue
        applied = [each for each in analysis.applied_everywhere() if each.model.name == settings.name]
        scores = [each.predictions.in_own_units[0] for each in applied]
        limits = _limits(settings.bands, scores, applied[0].model.summary)
        for each in applied:
            sets = (_bands(one, analysis.evaluation(one), limits) for one in each.sets())
            yield from map(_pooled, zip(*sets, strict=True))


def _limits(given: Sequence[float], scores: Sequence[Array], model: ModelSummary) -> list[tuple[float, float]]:
    """The author's; else each value of a short scale; else fifths or tenths of the first sample, and the cut-offs."""
    cuts = sorted(set(given))
    if not cuts:
        values = np.unique(np.concatenate(scores))
        if len(values) <= _MOST_BANDS:
            return [(value, value) for value in values]
        cuts = _with_cutoffs(_round_centiles(scores[0]), _cutoff_limits(model, values), scores[0])
    return list(pairwise([-np.inf, *cuts, np.inf]))


def _cutoff_limits(model: ModelSummary, values: Array) -> list[float]:
    """A band includes its lower limit. So where higher is safer, the negatives start after a value at the cut-off."""
    limits = []
    for at in model.chosen_cutoffs:
        if at is None:
            continue
        limit = values[values > at].min(initial=np.inf) if model.higher == "safer" and at in values else at
        if values[0] < limit <= values[-1]:
            limits.append(float(limit))
    return limits


def _with_cutoffs(centiles: Sequence[float], cutoffs: Sequence[float], scores: Array) -> list[float]:
    """A cut-off takes the place of any centile within half a band of it."""
    half_band = 0.5 / (len(centiles) + 1)
    taken = np.array([np.mean(scores < each) for each in cutoffs])
    kept = [each for each in centiles if np.all(np.abs(np.mean(scores < each) - taken) >= half_band)]
    return sorted({*kept, *cutoffs})


def _round_centiles(scores: Array) -> list[float]:
    """With as few figures as move none by more than a tenth of the way to the next."""
    count = _MOST_BANDS if len(scores) >= _ROWS_FOR_MOST else _FEW_BANDS
    centiles = np.unique(np.quantile(scores, np.arange(1, count) / count, method="higher"))
    centiles = centiles[[np.mean(scores < each) >= _LEAST_SHARE / count for each in centiles]]
    slack = np.diff(centiles, prepend=scores.min()).min(initial=np.inf) / 10
    for figures in range(_FEWEST_FIGURES, _MOST_FIGURES):
        rounded = [float(f"{each:.{figures}g}") for each in centiles]
        if np.all(np.abs(rounded - centiles) <= slack):
            return rounded
    return centiles.tolist()


def _bands(applied: Applied, evaluation: Evaluation, limits: Sequence[tuple[float, float]]) -> Iterator[ScoreBand]:
    band_of_row = np.searchsorted([lower for lower, _ in limits], applied.predictions.in_own_units[0], side="right") - 1
    for place, (lower, upper) in enumerate(limits):
        rows = np.flatnonzero(band_of_row == place)
        band = ScoreBand(model=applied.model.name, sample=applied.label, lower=lower, upper=upper, rows=len(rows))
        yield _filled(band, evaluation.take(rows)) if len(rows) else band


def _filled(band: ScoreBand, part: Evaluation) -> ScoreBand:
    if part.subject_count < FEWEST_SUBJECTS:
        return replace(band, withheld=True)
    lower, upper = part.observed_interval()
    events = int(part.response.y.sum())
    return replace(band, events=events, rate=part.observed.value[0], rate_lower=lower, rate_upper=upper)


def _pooled(sets: Sequence[ScoreBand]) -> ScoreBand:
    """Over imputed sets, with the counts rounded."""
    shown = [each for each in sets if each.rate is not None]
    if len(sets) == 1 or len(shown) <= len(sets) / 2:
        return sorted(sets, key=lambda each: each.rows)[(len(sets) - 1) // 2]
    fields = [(each.rows, each.events, each.rate, each.rate_lower, each.rate_upper) for each in shown]
    rows, events, rates, lower, upper = np.array(fields, float).T
    lower, upper = np.clip(pooled_limits(rates, lower, upper), 0, 1)
    return replace(
        shown[0],
        rows=round(rows.mean()),
        events=round(events.mean()),
        rate=rates.mean(),
        rate_lower=lower,
        rate_upper=upper,
    )
