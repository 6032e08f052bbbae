"""Observed against expected events in bands of risk."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from reportgen.kernels.intervals import jeffreys
from reportgen.results.performance import Band
from reportgen.study.validation_methods import APPARENT


def band_rows(cuts: Sequence[float], model: str, sample: str, evaluation: Any) -> Iterator[Band]:
    if not cuts:
        return
    edges = [0.0, *cuts, 1.0]
    band_of_row = np.searchsorted(cuts, evaluation.predictions.value[0], side="right")
    for band in range(len(edges) - 1):
        rows, rate, risk, limits = np.flatnonzero(band_of_row == band), 0.0, 0.0, (np.nan,) * 3
        if len(rows):
            part = evaluation.take(rows)
            rate, risk, size = part.observed.value[0], part.expected.value[0], part.effective_size()
            limits = jeffreys(rate * size, size, risk)
        yield Band(
            model=model,
            sample=sample,
            lower=edges[band],
            upper=edges[band + 1],
            rows=len(rows),
            observed=round(rate * len(rows), 9),
            expected=risk * len(rows),
            rate_lower=limits[0],
            rate_upper=limits[1],
            p_value=None if sample == APPARENT else limits[2],
        )
