"""Rows in which a score or a test gave no result: how many, and its accuracy if they count as positive or negative."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from reportgen.analyses.analysis import Analysis, Applied
from reportgen.data.predictions import Predictions
from reportgen.data.sample import Sample
from reportgen.kernels.arrays import Array
from reportgen.results.diagnostic import Call, Indeterminate, IndeterminateEstimate
from reportgen.results.row import Row
from reportgen.results.tables import Results
from reportgen.validation.performance import summary_of
from reportgen.validation.plan import Plan

_BEYOND_ANY_CUTOFF: dict[Call, float] = {"positive": np.inf, "negative": -np.inf}


def indeterminate_results(analysis: Analysis, results: Results) -> Iterator[Row]:
    """Where one test lacks results, all are judged on all rows, since the main analysis leaves those rows out."""
    for name, known in analysis.samples.with_gaps.items():
        used = analysis.samples.by_name[name]
        tests = [each for each in analysis.applied(used) if _is_test(analysis, each)]
        lacking = [known.frame[list(each.model.summary.columns)].isna().any(axis=1).to_numpy() for each in tests]
        if not np.any(lacking):
            continue
        tested = Sample(name, used.where, known.frame, known.response, known.subjects, used.original, used.codes)
        for test, rows in zip(tests, lacking, strict=True):
            events = int(tested.response.y[rows].sum())
            yield Indeterminate(
                model=test.model.name, sample=test.label, tested=len(tested), rows=rows.sum(), events=events
            )
            if analysis.plan.outcome.traits.has_classes:
                yield from _counted_both_ways(analysis.plan.for_model(test.model.name), test, tested, rows)


def _is_test(analysis: Analysis, applied: Applied) -> bool:
    """A score, a yes-no test, or a column of risks with a chosen cut-off; unless its gaps were filled."""
    model = applied.model.summary
    [source] = (each for each in analysis.sources if each.settings.name == model.name)
    is_column_with_cutoff = model.method == "prediction" and model.cutoffs_chosen
    gives_results = not model.has_calibration or is_column_with_cutoff or bool(source.settings.indeterminate)
    return gives_results and not (source.needs.imputes or applied.predictions.others)


def _counted_both_ways(plan: Plan, test: Applied, tested: Sample, lacking: Array) -> Iterator[IndeterminateEstimate]:
    answered = test.model.predictor.predict(tested.take(np.flatnonzero(~lacking)))
    for call, filler in _BEYOND_ANY_CUTOFF.items():
        evaluation = plan.evaluation(tested, _filled(answered, lacking, filler))
        for measure, at in plan.measured():
            if measure.is_of_one_class:
                summary = summary_of(plan, evaluation, measure, measure.of(evaluation, at))
                yield IndeterminateEstimate(
                    model=test.model.name,
                    sample=test.label,
                    name=measure.name,
                    at=at,
                    counted_as=call,
                    **measure.interval(summary, at).fields(),
                )


def _filled(answered: Predictions, lacking: Array, filler: float) -> Predictions:
    values = np.full((1, len(lacking)), filler)
    values[:, ~lacking] = answered.value
    return replace(answered, value=values, link=values)
