"""Pool each model's performance over the external samples."""

from collections.abc import Iterator, Sequence

import numpy as np

from reportgen.analyses.analysis import Analysis
from reportgen.data.sample import Sample
from reportgen.kernels.distributions import chi_squared_test
from reportgen.kernels.pooling import pool
from reportgen.measures.measure import Measure
from reportgen.outcomes import outcome_of
from reportgen.results.analyses import PooledEstimate
from reportgen.results.performance import Estimate
from reportgen.results.tables import Results

FEWEST_EVENTS = 10


def pooled_external(analysis: Analysis, results: Results) -> Iterator[PooledEstimate]:
    measures = [each for each in outcome_of(results.outcome).measures if not each.per_cutoff]
    large = _large_by_design(analysis.samples.external)
    for model in results.own_models:
        for measure in measures:
            found = (results.measure(model.name, sample.name, measure.name) for sample in large)
            rows = [row for row in found if row and row.estimate is not None and row.se]
            yield from _pooled(model.name, measure, rows)


def _large_by_design(samples: Sequence[Sample]) -> list[Sample]:
    """With few events a standard error follows the estimate, which biases the pooled value.

    Samples are chosen by their size: choosing them by their own events would favour those with too many.
    """
    rows = sum(map(len, samples))
    scarcer = sum(each.response.scarcer_count for each in samples)
    return [each for each in samples if len(each) * scarcer >= FEWEST_EVENTS * rows]


def _pooled(model: str, measure: Measure, rows: Sequence[Estimate]) -> Iterator[PooledEstimate]:
    scale = measure.scale
    estimates = np.array([row.estimate for row in rows], float)
    values = scale.forward(estimates)
    errors = np.array([row.se for row in rows], float) * scale.slope(estimates)
    pooled = pool(values, errors)
    if pooled is None:
        return
    limits = [pooled.estimate, pooled.lower, pooled.upper, pooled.prediction_lower, pooled.prediction_upper]
    span = measure.span(None)
    estimate, lower, upper, lowest, highest = np.clip(scale.back(np.array(limits, float)), span.lowest, span.highest)
    if measure.is_maximum:  # the mean of maxima keeps the bias of one sample, however narrow its interval
        lower = upper = np.nan
    yield PooledEstimate(
        model=model,
        name=measure.name,
        samples=pooled.studies,
        estimate=estimate,
        lower=lower,
        upper=upper,
        tau=pooled.tau,
        i_squared=pooled.i_squared,
        heterogeneity_p=_cochran_p(values, errors),
        prediction_lower=lowest,
        prediction_upper=highest,
    )


def _cochran_p(values: np.ndarray, errors: np.ndarray) -> float:
    usable = np.isfinite(values + errors)
    precisions = errors[usable] ** -2
    gaps = values[usable] - np.average(values[usable], weights=precisions)
    return chi_squared_test(precisions @ np.square(gaps), len(gaps) - 1).p_value
