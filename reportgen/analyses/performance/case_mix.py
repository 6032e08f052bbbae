"""The model-based c (van Klaveren et al. 2016), which tells a change of case mix from wrong coefficients."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from reportgen.analyses.analysis import Analysis
from reportgen.kernels.statistic import Statistic
from reportgen.measures.evaluation import Evaluation
from reportgen.results.case_mix import CaseMix
from reportgen.results.tables import Results
from reportgen.validation.over_sets import pooled_summary


def case_mix(analysis: Analysis, results: Results) -> Iterator[CaseMix]:
    """In each external sample, and beside them in the development data."""
    outcome = analysis.plan.outcome
    area = next((each for each in outcome.measures if each.name == outcome.traits.roc_area), None)
    if area is None or not analysis.samples.external:
        return
    for each in analysis.calibrated_everywhere():
        is_external = each.sample is not analysis.samples.development
        in_sets, gaps = [], []
        for evaluation in analysis.evaluation(each).sets():
            expected = model_based_c(evaluation)
            in_sets.append(evaluation.summary(expected))
            if is_external:
                gaps.append(evaluation.summary(area.of(evaluation, None) - expected))
        own = area.interval(pooled_summary(in_sets, area.scale))
        row = CaseMix(model=each.model.name, sample=each.label, estimate=own.estimate, lower=own.lower, upper=own.upper)
        if is_external:
            gap = area.difference_interval(pooled_summary(gaps), None)
            row = replace(row, gap=gap.estimate, gap_lower=gap.lower, gap_upper=gap.upper)
        yield row


def model_based_c(evaluation: Evaluation) -> Statistic:
    """Each row is a case with the weight of its risk, and a control with the rest; no row is paired with itself."""
    risks = evaluation.predictions.value[0]
    weights = evaluation.weights[0]
    place = np.unique(risks, return_inverse=True)[1]
    as_case = weights * risks
    as_control = weights - as_case
    cases = np.bincount(place, as_case)
    controls = np.bincount(place, as_control)
    controls_below = (controls.cumsum() - controls / 2)[place] - as_control / 2
    cases_above = (cases.sum() - cases.cumsum() + cases / 2)[place] - as_case / 2
    # By each row's weight, the derivatives of the concordant pairs and of all pairs.
    concordant = risks * controls_below + (1 - risks) * cases_above
    paired = risks * (controls.sum() - as_control) + (1 - risks) * (cases.sum() - as_case)
    pairs = weights @ paired / 2
    value = weights @ concordant / 2 / pairs
    return Statistic(np.array([value]), evaluation.weighted((concordant - value * paired) / pairs))
