"""Does the outcome differ between complete rows and those that lack a predictor?"""

from collections.abc import Iterator

import numpy as np

from reportgen.data.sample import Sample
from reportgen.data.samples import Samples
from reportgen.kernels.arrays import Array
from reportgen.kernels.distributions import two_sided
from reportgen.kernels.inference import design_effect
from reportgen.results.analyses import Completeness
from reportgen.results.tables import Results


def missing_by_outcome(results: Results, samples: Samples) -> Iterator[Completeness]:
    predictors = [column for model in results.own_models for column in model.columns]
    for sample in samples.by_name.values():
        values = sample.frame.filter(list(dict.fromkeys(predictors)))
        has_some = values.notna().any()
        incomplete = values.loc[:, has_some].isna().any(axis=1).to_numpy()
        if incomplete.any() and not incomplete.all():
            yield _compared(sample, incomplete)


def _compared(sample: Sample, incomplete: Array) -> Completeness:
    """The score test of two means; a censored outcome enters through its pseudo-observations."""
    outcome = sample.response.target(np.ones(len(sample)))
    gap = outcome[incomplete].mean() - outcome[~incomplete].mean()
    terms = (incomplete - incomplete.mean()) * (outcome - outcome.mean())
    variance = outcome.var() * incomplete.var() * len(sample) * design_effect(terms, sample.subjects)
    return Completeness(
        sample=sample.name,
        complete=np.count_nonzero(~incomplete),
        incomplete=np.count_nonzero(incomplete),
        observed_complete=outcome[~incomplete].mean(),
        observed_incomplete=outcome[incomplete].mean(),
        standardised_difference=gap / outcome.std(),
        p_value=two_sided(terms.sum() / np.sqrt(variance)),
    )
