"""Does the outcome differ between complete rows and those that lack a predictor?"""

from collections.abc import Iterator

import numpy as np

from reportgen.data.samples import KnownOutcomes, Samples
from reportgen.kernels.distributions import two_sided
from reportgen.kernels.inference import design_effect
from reportgen.results.analyses import Completeness
from reportgen.results.performance import FEWEST_SUBJECTS
from reportgen.results.tables import Results


def missing_by_outcome(results: Results, samples: Samples) -> Iterator[Completeness]:
    for name, rows in samples.with_gaps.items():
        fewest = min(np.count_nonzero(rows.incomplete), np.count_nonzero(~rows.incomplete))
        if fewest >= FEWEST_SUBJECTS:
            yield _compared(name, rows)


def _compared(sample: str, rows: KnownOutcomes) -> Completeness:
    """The score test of two means; a censored outcome enters through its pseudo-observations."""
    incomplete = rows.incomplete
    outcome = rows.response.target(np.ones(len(incomplete)))
    gap = outcome[incomplete].mean() - outcome[~incomplete].mean()
    terms = (incomplete - incomplete.mean()) * (outcome - outcome.mean())
    variance = outcome.var() * incomplete.var() * len(outcome) * design_effect(terms, rows.subjects)
    return Completeness(
        sample=sample,
        complete=int(np.sum(~incomplete)),
        incomplete=int(np.sum(incomplete)),
        observed_complete=outcome[~incomplete].mean(),
        observed_incomplete=outcome[incomplete].mean(),
        standardised_difference=gap / outcome.std(),
        p_value=two_sided(terms.sum() / np.sqrt(variance)),
    )
