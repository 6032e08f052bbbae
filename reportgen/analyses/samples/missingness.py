"""Rows that lack a predictor: whether their outcome differs, and which of them were left to an estimator."""

from collections.abc import Iterator

import numpy as np

from reportgen.analyses.analysis import Analysis
from reportgen.data.gaps import KnownOutcomes
from reportgen.kernels.distributions import two_sided
from reportgen.kernels.inference import design_effect
from reportgen.results.analyses import Completeness
from reportgen.results.judgements import Finding
from reportgen.results.performance import FEWEST_SUBJECTS
from reportgen.results.tables import Results


def missing_by_outcome(analysis: Analysis, results: Results) -> Iterator[Completeness]:
    for name, rows in analysis.samples.with_gaps.items():
        fewest = min(np.count_nonzero(rows.incomplete), np.count_nonzero(~rows.incomplete))
        if fewest >= FEWEST_SUBJECTS:
            yield _compared(name, rows)


def _compared(sample: str, rows: KnownOutcomes) -> Completeness:
    """The score test of two means; a censored outcome enters through its pseudo-observations."""
    incomplete = rows.incomplete
    outcome = rows.response.target(np.ones(len(incomplete)))
    [weights] = rows.response.weights()
    of_complete, of_incomplete = (np.average(outcome[own], weights=weights[own]) for own in (~incomplete, incomplete))
    deviations = outcome - np.average(outcome, weights=weights)
    spread = np.sqrt(np.average(np.square(deviations), weights=weights))
    terms = weights * (incomplete - np.average(incomplete, weights=weights)) * deviations
    if (sampling := rows.response.sampling) is None:
        variance = spread**2 * incomplete.var() * len(outcome) * design_effect(terms, rows.subjects)
        p_value = two_sided(terms.sum() / np.sqrt(variance))
    else:
        se, _ = sampling.error(terms - weights * terms.sum() / weights.sum())
        p_value = two_sided(np.divide(terms.sum(), se), sampling.df)
    return Completeness(
        sample=sample,
        complete=int(np.sum(~incomplete)),
        incomplete=int(np.sum(incomplete)),
        observed_complete=of_complete,
        observed_incomplete=of_incomplete,
        standardised_difference=(of_incomplete - of_complete) / spread,
        p_value=p_value,
    )


def gaps_left_to_estimators(analysis: Analysis, results: Results) -> Iterator[Finding]:
    for each in analysis.applied_everywhere():
        gaps = each.sample.frame[list(each.model.summary.takes_missing)].isna()
        if rows := int(gaps.any(axis=1).sum()):
            values = {"rows": rows, "columns": list(gaps.columns[gaps.any()])}
            yield Finding(
                code="missing_left_to_estimator",
                severity="note",
                model=each.model.name,
                sample=each.sample.name,
                values=values,
            )
