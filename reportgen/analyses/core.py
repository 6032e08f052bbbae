"""The analyses at the heart of every report: the models, the data, and validation."""

from collections.abc import Iterable, Iterator

from reportgen.analyses import describe
from reportgen.analyses.analysis import Analysis
from reportgen.analyses.estimator_warnings import ListeningWorkers, warning_findings
from reportgen.results.tables import Results
from reportgen.study.validation_methods import DEVELOPMENT
from reportgen.validation.methods import Validation


def model_rows(analysis: Analysis, results: Results) -> Iterator[object]:
    for model in analysis.models:
        yield model.summary
        yield from model.rows


def sample_summaries(analysis: Analysis, results: Results) -> Iterator[object]:
    samples = analysis.samples
    for sample in samples.by_name.values():
        read = {name for each in analysis.applied(sample) for name in each.model.predictor.columns}
        yield describe.summarise(analysis.plan.outcome, sample, samples.rows_read[sample.name], list(read))
    yield from samples.missing


def characteristics(analysis: Analysis, results: Results) -> Iterator[object]:
    study = analysis.study
    columns = [*analysis.columns, *study.data.subgroups]
    if not analysis.plan.outcome.link.is_risk:
        columns.append(study.outcome.column)
    predictions = {model.prediction for model in study.model}
    described = [name for name in dict.fromkeys(columns) if name not in predictions]
    factors = [*study.data.subgroups, *(name for each in analysis.sources for name in each.needs.factors)]
    references = {column: level for model in analysis.models for column, level in model.summary.references.items()}
    yield from describe.characteristics(list(analysis.samples.by_name.values()), described, factors, references)
    yield from describe.prediction_shifts(analysis.predictions)


def response_rows(analysis: Analysis, results: Results) -> Iterable[object]:
    return analysis.response_rows


def validation(analysis: Analysis, results: Results) -> Iterator[object]:
    workers = ListeningWorkers(**vars(analysis.workers))
    methods = Validation(analysis.study, analysis.plan, analysis.models, workers)
    development = analysis.samples.development
    if development and analysis.predictions[DEVELOPMENT]:
        yield from methods.internal(development, analysis.predictions[DEVELOPMENT])
    for sample in analysis.samples.external:
        evaluations = {each.model.name: [analysis.evaluation(each)] for each in analysis.applied(sample)}
        yield from methods.external(sample, evaluations)
    yield from warning_findings(analysis.heard, workers.heard)
