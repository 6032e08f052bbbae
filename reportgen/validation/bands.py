"""Observed against expected events in bands of risk."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from reportgen.kernels.intervals import jeffreys
from reportgen.measures.risk import RiskEvaluation
from reportgen.results.performance import FEWEST_SUBJECTS, Band
from reportgen.study.validation_methods import method_of


def band_rows(cuts: Sequence[float], model: str, sample: str, evaluation: RiskEvaluation) -> Iterator[Band]:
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
    size = part.effective_size()
    lower, upper, p_value = jeffreys(rate * size, size, risk)
    return replace(
        band,
        observed=round(rate * band.rows, 9),
        expected=risk * band.rows,
        rate_lower=lower,
        rate_upper=upper,
        p_value=p_value if method_of(band.sample).validates else None,
    )
