"""The analyses at the heart of every report: the models and their validation."""

from collections.abc import Iterable, Iterator

from reportgen.analyses.analysis import Analysis, at_horizon
from reportgen.analyses.estimator_warnings import ListeningWorkers, warning_findings
from reportgen.results.row import Row
from reportgen.results.tables import Results
from reportgen.study.validation_methods import DEVELOPMENT
from reportgen.validation.held_out import AsFitted
from reportgen.validation.methods import Validation


def model_summaries(analysis: Analysis, results: Results) -> Iterable[Row]:
    return [model.summary for model in analysis.models]


def model_rows(analysis: Analysis, results: Results) -> Iterator[Row]:
    """Of the fits, which are the same at every horizon."""
    for model in analysis.models:
        yield from model.rows


def response_rows(analysis: Analysis, results: Results) -> Iterable[object]:
    return analysis.response_rows


def validation(analysis: Analysis, results: Results) -> Iterator[object]:
    """At every horizon, since they share one pass over the resamples."""
    workers = ListeningWorkers(**vars(analysis.workers))
    if analysis.samples.development and analysis.predictions[DEVELOPMENT]:
        horizons = [
            AsFitted(each.plan, each.samples.by_name[DEVELOPMENT], each.predictions[DEVELOPMENT])
            for each in analysis.at_each_horizon
        ]
        yield from Validation(analysis.study, analysis.plan, analysis.models, workers).internal(horizons)
    yield from at_horizon(_external_validation)(analysis, results)
    yield from warning_findings(analysis.heard, workers.heard)


def _external_validation(analysis: Analysis, results: Results) -> Iterator[object]:
    methods = Validation(analysis.study, analysis.plan, analysis.models, analysis.workers)
    for sample in analysis.samples.external:
        evaluations = {each.model.name: [analysis.evaluation(each)] for each in analysis.applied(sample)}
        yield from methods.external(sample, evaluations)
