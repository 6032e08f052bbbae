"""Observed against expected events in bands of risk."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from reportgen.kernels.intervals import jeffreys
from reportgen.kernels.rubin import pooled_p_value
from reportgen.measures.evaluation import Evaluation
from reportgen.measures.risk import RiskEvaluation
from reportgen.outcomes.binary.evaluation import BinaryEvaluation
from reportgen.results.performance import FEWEST_SUBJECTS, Band
from reportgen.study.validation_methods import method_of
from reportgen.validation.over_sets import pooled_limits


def band_rows(cuts: Sequence[float], model: str, sample: str, evaluation: RiskEvaluation) -> Iterator[Band]:
    return map(pooled_band, zip(*(_in_one_set(cuts, model, sample, each) for each in evaluation.sets()), strict=True))


def pooled_band(sets: Sequence[Band]) -> Band:
    """The mean over imputed sets, with the rows rounded."""
    if all(each == sets[0] for each in sets):
        return sets[0]
    rows = round(np.mean([each.rows for each in sets]))
    shown = [each for each in sets if each.rows and not each.withheld]
    if rows < FEWEST_SUBJECTS or len(shown) < 2:
        nothing = None if rows else 0.0
        empty = replace(sets[0], weighted_rate=None, weighted_risk=None, rate_lower=None, rate_upper=None, p_value=None)
        return replace(empty, rows=rows, observed=nothing, expected=nothing, withheld=bool(rows))
    fields = [(each.observed, each.rate, each.risk, each.rate_lower, each.rate_upper, each.p_value) for each in shown]
    events, rates, risks, lower, upper, p_values = np.array(fields, float).T
    lower, upper = np.clip(pooled_limits(rates, lower, upper), 0, 1)
    band = replace(shown[0], rows=rows, rate_lower=lower, rate_upper=upper, p_value=pooled_p_value(p_values))
    if band.is_weighted:
        return replace(band, observed=events.mean(), weighted_rate=rates.mean(), weighted_risk=risks.mean())
    return replace(band, observed=rates.mean() * rows, expected=risks.mean() * rows)


def _in_one_set(cuts: Sequence[float], model: str, sample: str, evaluation: RiskEvaluation) -> Iterator[Band]:
    band_of_row = np.searchsorted(cuts, evaluation.predictions.value[0], side="right")
    for band, (lower, upper) in enumerate(pairwise([0.0, *cuts, 1.0])):
        rows = np.flatnonzero(band_of_row == band)
        empty = Band(model=model, sample=sample, lower=lower, upper=upper, rows=len(rows), observed=0.0, expected=0.0)
        yield _filled(empty, evaluation.take(rows)) if len(rows) else empty


def _filled(band: Band, part: RiskEvaluation) -> Band:
    if part.subject_count < FEWEST_SUBJECTS:
        return replace(band, observed=None, expected=None, withheld=True)
    rate = part.observed.value[0]
    risk = part.expected.value[0]
    lower, upper, p_value = jeffreys_test(part, risk)
    return replace(
        with_risks(band, part, rate, risk),
        rate_lower=lower,
        rate_upper=upper,
        p_value=p_value if method_of(band.sample).validates else None,
    )


def jeffreys_test(evaluation: RiskEvaluation, risk: float) -> tuple[float, float, float]:
    """The limits of the observed risk, and the p-value against `risk`. A prevalence that the author set has none."""
    if evaluation.sampling is not None and evaluation.sampling.has_known_shares:
        return np.nan, np.nan, np.nan
    size = evaluation.effective_size()
    return jeffreys(evaluation.observed.value[0] * size, size, risk)


def with_risks(band: Band, part: Evaluation, rate: float | None, risk: float | None) -> Band:
    """The observed and the predicted risk, as events among its rows. Weighted risks are no counts, and stand apart."""
    if part.sampling is not None:
        counted = part.response.events if isinstance(part, BinaryEvaluation) else None
        return replace(band, observed=counted, expected=None, weighted_rate=rate, weighted_risk=risk)
    return replace(
        band,
        observed=None if rate is None else round(rate * band.rows, 9),
        expected=None if risk is None else risk * band.rows,
    )
