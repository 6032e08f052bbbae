"""The outcome beside the mean prediction, with Jeffreys' test."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from reportgen.analyses.analysis import Analysis
from reportgen.data.groups import parts
from reportgen.kernels.rubin import pooled_p_value
from reportgen.measures.evaluation import Evaluation
from reportgen.measures.risk import RiskEvaluation
from reportgen.results.monitoring import BackTest
from reportgen.results.tables import Results
from reportgen.study.criteria import JEFFREYS_P
from reportgen.study.validation_methods import method_of
from reportgen.validation.bands import jeffreys_test


def back_test(model: str, sample: str, evaluation: Evaluation, group: str | None = None) -> BackTest:
    """Imputed sets share their outcomes, and differ in what is expected of them."""
    first, *others = sets = [_in_one_set(model, sample, each, group) for each in evaluation.sets()]
    if not others:
        return first
    expected, p_values = np.array([(each.expected, each.p_value) for each in sets], float).T
    return replace(first, expected=expected.mean(), p_value=pooled_p_value(p_values))


def _in_one_set(model: str, sample: str, evaluation: Evaluation, group: str | None) -> BackTest:
    observed = evaluation.observed.value[0]
    expected = evaluation.expected.value[0] if evaluation.predictions.gives == "predictions" else math.nan
    p_value = None
    if isinstance(evaluation, RiskEvaluation):
        lower, upper, p_value = jeffreys_test(evaluation, expected)
    else:
        lower, upper = evaluation.observed_interval()
    is_known = math.isfinite(observed)  # nobody may have reached the horizon
    return BackTest(
        model=model,
        sample=sample,
        group=group,
        rows=len(evaluation.response.y),
        observed=observed,
        lower=lower if is_known else None,
        upper=upper if is_known else None,
        expected=expected,
        p_value=p_value if method_of(sample).validates else None,
    )


def back_tests(analysis: Analysis, results: Results) -> Iterator[BackTest]:
    """Of whole samples, and of the subgroups and clusters that a criterion asks for."""
    study = analysis.study
    asked = [each.group_column for each in study.criterion if each.measure == JEFFREYS_P]
    if not (study.is_monitoring or asked):
        return
    keys = {column: key for column, key in study.data.grouping.items() if key in ("subgroups", "cluster")}
    for each in analysis.applied_everywhere():
        evaluation = analysis.evaluation(each)
        yield back_test(each.model.name, each.label, evaluation)
        groups = [part for column in keys if column in asked for part in parts(each.sample, column, keys[column])]
        for part in groups:
            if not part.is_small:
                yield back_test(each.model.name, each.label, evaluation.take(part.rows, part.response), part.name)
