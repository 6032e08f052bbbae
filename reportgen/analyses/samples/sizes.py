"""Whether there were enough subjects, by Riley's criteria. They hold only for a simple random sample."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from reportgen.analyses.analysis import Analysis
from reportgen.data.sample import Sample
from reportgen.kernels.sample_size import TARGET_WIDTHS, Needed
from reportgen.measures.evaluation import Evaluation
from reportgen.models.base import Model
from reportgen.outcomes import OutcomeType
from reportgen.results.analyses import SampleSize
from reportgen.results.performance import Estimate
from reportgen.results.tables import Results


def sample_sizes(analysis: Analysis, results: Results) -> Iterator[SampleSize]:
    outcome = analysis.plan.outcome
    if development := analysis.samples.development:
        for each in analysis.applied(development):
            yield from _for_development(outcome, development, each.model)
    for each in analysis.calibrated(*analysis.samples.external):
        yield from _for_validation(outcome, each.sample, each.model.name, analysis.evaluation(each), results)


def _rows(model: str, sample: Sample, needed: Needed) -> Iterator[SampleSize]:
    if sample.sampling is not None:
        return
    for criterion, subjects in needed.items():
        yield SampleSize(
            model=model, sample=sample.name, criterion=criterion, needed=subjects, available=sample.subject_count
        )


def _for_development(outcome: OutcomeType, sample: Sample, model: Model) -> Iterator[SampleSize]:
    """The R² to expect in new subjects is Cox and Snell's, less what the candidate parameters explain by chance."""
    if (ratio := model.likelihood_ratio) is not None and (parameters := model.summary.parameters):
        r2 = -np.expm1(parameters / sample.subject_count - ratio / len(sample))
        yield from _rows(model.name, sample, outcome.development_size(sample, parameters, r2))


def _for_validation(
    outcome: OutcomeType, sample: Sample, model: str, evaluation: Evaluation, results: Results
) -> Iterator[SampleSize]:
    estimates = {row.name: row for row in results.rows(Estimate, model=model, sample=sample.name, group=None)}
    for row in _rows(model, sample, outcome.validation_size(evaluation, estimates)):
        yield replace(row, reached=_is_reached(row.criterion, estimates))


def _is_reached(criterion: str, estimates: Mapping[str, Estimate]) -> bool:
    """The formulas assume good calibration and one row for each subject, so a smaller sample may do."""
    if criterion not in TARGET_WIDTHS:
        return False
    name, width = TARGET_WIDTHS[criterion]
    row = estimates[name]
    return row.lower is not None and row.upper is not None and 0 < row.upper - row.lower <= width
