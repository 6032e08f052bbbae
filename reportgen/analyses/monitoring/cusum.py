"""A risk-adjusted CUSUM for each model and each series of periods."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

import numpy as np

from reportgen.analyses.analysis import Analysis, Applied
from reportgen.kernels import cusum
from reportgen.kernels.draws import Purpose
from reportgen.kernels.statistic import Summary
from reportgen.measures.evaluation import Evaluation
from reportgen.measures.risk import RiskEvaluation
from reportgen.results.monitoring import CUSUM_SHIFT, CusumPoint, Period
from reportgen.results.tables import Results
from reportgen.results.timeline import Series, watched
from reportgen.validation.over_sets import pooled_summary


def cusums(analysis: Analysis, results: Results) -> Iterator[CusumPoint]:
    """The charts, and the two directions of each, share the chance of a false alarm."""
    models = [each for each in analysis.models if each.summary.has_calibration]
    charts = [(model.name, series) for model in models for series in watched(results, model.summary) if len(series) > 1]
    settings = analysis.study.monitoring
    shift = np.log(settings.cusum_ratio) if analysis.plan.outcome.link.is_risk else CUSUM_SHIFT
    seed = (analysis.study.validation.seed, Purpose.CUSUM)
    for model, series in charts:
        evidence = dict(_evidence(analysis, model, series))
        if len(evidence) < 2:
            continue
        periods = list(evidence.values())
        chance = settings.cusum_chance / len(charts) / 2
        rise_limit, fall_limit = (cusum.limit(periods, each, chance, seed) for each in (shift, -shift))
        for period, rise, fall in zip(evidence, cusum.sums(periods, shift), cusum.sums(periods, -shift), strict=True):
            yield CusumPoint(
                model=model,
                sample=period.sample,
                group=period.group,
                rise=rise,
                fall=fall,
                rise_limit=rise_limit,
                fall_limit=fall_limit,
            )


def _evidence(analysis: Analysis, model: str, series: Series) -> Iterator[tuple[Period, cusum.Evidence]]:
    """Of the periods whose outcome is known: a recent one may have nobody who reached the horizon."""
    every = analysis.applied_everywhere()
    applied: dict[str, Applied] = {each.label: each for each in every if each.model.name == model}
    for sample, own in groupby(series, lambda period: period.sample):
        whole = analysis.evaluation(applied[sample])
        parts = {part.name: part for part in analysis.periods.of(applied[sample].sample.name)}
        within = {each: whole.take(parts[each.group].rows, parts[each.group].response) for each in own}
        known = {period: each for period, each in within.items() if np.isfinite(each.observed.value[0])}
        inflation = _inflation(whole, list(known.values()))
        for period, evaluation in known.items():
            evidence = _of_period(evaluation, whole)
            if evidence.size > 0:
                yield period, replace(evidence, size=evidence.size / inflation)


def _of_period(evaluation: Evaluation, whole: Evaluation) -> cusum.Events | cusum.Errors:
    if isinstance(evaluation, RiskEvaluation):
        sets = [each.value[0] for each in evaluation.predictions.sets]
        weights = evaluation.response.sampling_weights
        return cusum.Events(
            evaluation.observed.value[0],
            evaluation.effective_size() * _known_share(evaluation),
            np.concatenate(sets),
            None if weights is None else np.tile(weights, len(sets)),
        )
    # The whole sample tells the spread of the errors; a period's own would be too uncertain.
    bias = (whole.observed - whole.expected).value[0]
    spread = np.sqrt(whole.squared_error.value[0] - bias**2)
    error = _mean_error(evaluation)
    size = min(len(evaluation.response.y), np.square(np.divide(spread, error.se)))
    return cusum.Errors(np.divide(error.value, spread), size if spread > 0 else 0)


def _mean_error(evaluation: Evaluation) -> Summary:
    return pooled_summary([each.summary(each.observed - each.expected) for each in evaluation.sets()])


def _known_share(evaluation: Evaluation) -> float:
    """Of the information on the mean error, after multiple imputation."""
    variation = _mean_error(evaluation).variation if evaluation.predictions.others else None
    return 1 - float(variation.share) if variation else 1.0


def _inflation(whole: Evaluation, periods: list[Evaluation]) -> float:
    """How many times subjects, clusters or sampling units that are in several periods raise the variance of a sum."""
    if not periods or (whole.subjects is None and whole.clusters is None and whole.sampling is None):
        return 1.0

    def variance_of_mean(evaluation: Evaluation) -> float:
        return evaluation.summary(evaluation.observed - evaluation.expected).se ** 2

    def weight(evaluation: Evaluation) -> float:
        return evaluation.total[0]

    apart = sum(variance_of_mean(each) * (weight(each) / weight(whole)) ** 2 for each in periods)
    return float(np.fmax(np.divide(variance_of_mean(whole), apart), 1)) if apart > 0 else 1.0
