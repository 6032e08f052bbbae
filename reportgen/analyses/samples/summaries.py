"""The size of each sample, and the way from the rows read to those used."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from reportgen.analyses.analysis import Analysis
from reportgen.data.sample import Sample
from reportgen.outcomes import OutcomeType
from reportgen.results.cohort import MISSING_VALUES, FlowStep
from reportgen.results.row import Row
from reportgen.results.samples import SampleSummary
from reportgen.results.tables import Results


def _summary(outcome: OutcomeType, sample: Sample, rows_read: int, columns: Sequence[str]) -> SampleSummary:
    return SampleSummary(
        sample=sample.name,
        rows=rows_read,
        used=len(sample),
        events=sample.response.events,
        subjects=sample.subject_count,
        incomplete=sample.frame[[name for name in columns if name in sample.frame]].isna().any(axis=1).sum(),
        **outcome.describe(sample.response),
    )


def _flow(sample: Sample, rows_read: int, excluded: Mapping[str, int]) -> Iterator[FlowStep]:
    left = rows_read
    for reason, rows in excluded.items():
        left -= rows
        yield FlowStep(sample=sample.name, kind="exclusion", reason=reason, rows=rows, left=left)
    yield FlowStep(sample=sample.name, kind="missing", reason=MISSING_VALUES, rows=left - len(sample), left=len(sample))


def sample_summaries(analysis: Analysis, results: Results) -> Iterator[Row]:
    samples = analysis.samples
    for sample in samples.by_name.values():
        models = [each.model.summary for each in analysis.applied(sample)]
        ours_to_impute = {name for each in models for name in each.columns if name not in each.takes_missing}
        summary = _summary(analysis.plan.outcome, sample, samples.rows_read[sample.name], [*ours_to_impute])
        read = [name for name in sample.frame if any(name in each.columns for each in models)]
        summary = replace(summary, with_gaps=int(sample.frame[read].isna().any(axis=1).sum()))
        yield _with_subjects(analysis, sample, summary)
        yield from _flow(sample, samples.rows_read[sample.name], samples.excluded[sample.name])
    yield from samples.missing


def _with_subjects(analysis: Analysis, sample: Sample, summary: SampleSummary) -> SampleSummary:
    """With what only matters where subjects have several rows."""
    if sample.subjects is None:
        return summary
    with_event = None if summary.events is None else len(np.unique(sample.subjects[sample.response.y == 1]))
    as_clusters = any(analysis.evaluation(each).subjects_are_clusters for each in analysis.applied(sample))
    return replace(summary, subjects_with_event=with_event, subjects_as_clusters=as_clusters)
