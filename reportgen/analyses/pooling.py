"""Pool each model's performance over the external samples."""

from collections.abc import Iterator, Sequence

import numpy as np

from reportgen.data.samples import Samples
from reportgen.kernels.distributions import chi_squared_test
from reportgen.kernels.pooling import pool
from reportgen.measures.measure import Measure
from reportgen.outcomes import outcome_of
from reportgen.results.analyses import PooledEstimate
from reportgen.results.performance import Estimate
from reportgen.results.tables import Results


def pooled_external(results: Results, samples: Samples) -> Iterator[PooledEstimate]:
    measures = [each for each in outcome_of(results.outcome).measures if not each.per_cutoff]
    for model in results.own_models:
        for measure in measures:
            found = (results.measure(model.name, sample.name, measure.name) for sample in samples.external)
            rows = [row for row in found if row and row.estimate is not None and row.se]
            yield from _pooled(model.name, measure, rows)


def _pooled(model: str, measure: Measure, rows: Sequence[Estimate]) -> Iterator[PooledEstimate]:
    scale = measure.scale
    estimates = np.array([row.estimate for row in rows], float)
    values = scale.forward(estimates)
    errors = np.array([row.se for row in rows], float) * scale.slope(estimates)
    pooled = pool(values, errors)
    if pooled is None:
        return
    limits = [pooled.estimate, pooled.lower, pooled.upper, pooled.prediction_lower, pooled.prediction_upper]
    estimate, lower, upper, lowest, highest = scale.back(np.array(limits, float))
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
