"""Beside imputation: the same models, fitted and validated on the complete rows alone."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from reportgen.analyses import core
from reportgen.analyses.analysis import Analysis
from reportgen.data.samples import Samples
from reportgen.errors import InputError
from reportgen.models.sources.base import ModelSource
from reportgen.results.judgements import Finding
from reportgen.results.models import Coefficient
from reportgen.results.performance import Estimate
from reportgen.results.tables import Results

_NOT_POSSIBLE = Finding(code="no_complete_case", severity="note")


def complete_case(analysis: Analysis, results: Results) -> list[object]:
    parents = [each for each in analysis.sources if each.needs.imputes]
    complete = analysis.samples_as_read.complete([name for each in parents for name in each.needs.columns])
    if complete is None:
        return []
    if not complete.by_name or (analysis.samples.development and not complete.development):
        return [_NOT_POSSIBLE]
    try:
        return list(_twin_rows(analysis, results, parents, complete))
    except InputError:
        return [_NOT_POSSIBLE]


def _twin_rows(
    analysis: Analysis, results: Results, parents: Sequence[ModelSource], complete: Samples
) -> Iterator[object]:
    """The twins get coefficients and overall measures, and no groups, bands or comparisons."""
    study = analysis.study.with_data(subgroups=[], cluster=None)
    plan = replace(analysis.plan, pairs=(), bands=())
    sources = [each.on_complete_rows(f"{each.settings.name}/complete-case") for each in parents]
    twins = Analysis.fit(study, plan, complete, sources, analysis.workers)
    for each in twins.at_each_horizon:
        for parent, twin in zip(parents, each.models, strict=True):
            yield replace(twin.summary, horizon=each.plan.horizon, role="complete_case", parent=parent.settings.name)
    for step in (core.model_rows, core.validation):
        yield from (row for row in step(twins, results) if type(row) in (Coefficient, Estimate))
