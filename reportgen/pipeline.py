"""Study -> samples -> models and predictions -> results. Documents and files are made from the results alone."""

import datetime
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from reportgen.analyses import sensitivity
from reportgen.analyses.analysis import Analysis
from reportgen.analyses.criteria import verdicts
from reportgen.analyses.criterion_checks import Offered, check_criteria
from reportgen.analyses.imputing import with_imputed_sets
from reportgen.analyses.monitoring.changes import change_rows
from reportgen.analyses.monitoring.previous import Previous
from reportgen.analyses.opening import opening
from reportgen.analyses.samples.characteristics import input_columns
from reportgen.analyses.steps import STEPS
from reportgen.data.mentioned import check_mentioned
from reportgen.data.needs import check_steps_of_effects, columns_of, wanted_columns
from reportgen.data.periods import grades_of, periods_of
from reportgen.data.preparation import Preparation
from reportgen.data.respelling import spelt_alike
from reportgen.data.samples import Samples, applies, make_samples
from reportgen.data.study_files import StudyFiles, recipe_of
from reportgen.data.table import DataTable
from reportgen.findings import with_evidence, with_findings
from reportgen.models.building import check_sources, needs_of_rows, sources_of
from reportgen.models.objects.values import Rows
from reportgen.models.sources.base import ModelSource
from reportgen.models.stored import StoredModel, StoredOutcome, carrying
from reportgen.outcomes import learn_outcome
from reportgen.progress import stage
from reportgen.prose.findings import with_sentences
from reportgen.prose.speaker import Prose
from reportgen.results.chosen import check_measures
from reportgen.results.seal import sealed
from reportgen.results.tables import Results
from reportgen.study.inputs import Inputs
from reportgen.study.schema import Study
from reportgen.study.validation_methods import DEVELOPMENT
from reportgen.validation.plan import Plan, make_plan
from reportgen.validation.workers import Workers, quiet_arithmetic


class ComputedStudy(NamedTuple):
    results: Results
    objects: Mapping[str, StoredModel]  # the Python objects among the models, which the results cannot hold


@stage("analysing")
def compute(
    study: Study, inputs: Inputs, workers: Workers, date: datetime.date, previous: Previous | None = None
) -> ComputedStudy:
    files = StudyFiles(study, inputs)
    with quiet_arithmetic():
        ready = _ready(study, inputs, files, date, previous)
        check_measures(ready.opening)
        for each in study.sensitivity_analysis:  # refused before the long work, not after it
            with sensitivity.refusing_by_name(each):
                _ready(sensitivity.varied(study, each), inputs, files, date, previous)

        results, analysis = _analysed(ready, workers)
        for each in study.sensitivity_analysis:
            with sensitivity.refusing_by_name(each):
                again, _ = _analysed(_ready(sensitivity.varied(study, each), inputs, files, date, previous), workers)
            results = results.plus(sensitivity.estimates(each, again))

        results = results.changed_at_each_horizon(lambda each: with_evidence(_with_preparations(ready, each)))
        results = results.plus(change_rows(results, previous))
        results = with_findings(results.plus(verdicts(results, previous)))
    results = sealed(with_sentences(Prose(results, inputs.templates(study))))
    return ComputedStudy(results, dict(_objects(ready, analysis)))


@dataclass(frozen=True)
class _Ready:
    """A study whose data have been read and checked."""

    study: Study
    sources: Sequence[ModelSource]
    samples: Samples
    plan: Plan
    opening: Results


@stage("reading the data")
def _ready(study: Study, inputs: Inputs, files: StudyFiles, date: datetime.date, previous: Previous | None) -> _Ready:
    sources, tables = _read(study, files, sources_of(study, inputs))
    outcome, coding = learn_outcome(study.outcome, list(tables.values()))
    needs = list(needs_of_rows(sources, outcome, {name: _rows(table) for name, table in tables.items()}))
    samples = make_samples(study, needs, tables, coding, outcome.read_response)
    plan = make_plan(study, outcome, samples)

    check_sources(sources, outcome, coding)
    in_development = [each.settings.name for each in sources if applies(each.needs, samples.first.frame)]
    first = opening(study, inputs, plan, coding, sources, tables, date, [previous.file] if previous else [])
    if previous:
        previous.check_outcome(first.outcome)
    periods_of(study, samples)  # for their refusals
    grades_of(study, samples)
    described = input_columns(study, columns_of(needs))
    check_criteria(Offered(study, plan, samples, in_development, described, previous))
    return _Ready(study, sources, samples, plan, first)


def _analysed(ready: _Ready, workers: Workers) -> tuple[Results, Analysis]:
    samples = with_imputed_sets(ready.study, ready.samples, [each.needs for each in ready.sources], workers)
    with stage("fitting"):
        analysis = Analysis.fit(ready.study, ready.plan, samples, ready.sources, workers)
    results = ready.opening
    for step in STEPS:
        results = results.plus(step(analysis, results))
    return results, analysis


def _read(
    study: Study, files: StudyFiles, sources: list[ModelSource]
) -> tuple[list[ModelSource], dict[str, DataTable]]:
    """The development data come first, since they say what the `.` of a formula stands for."""
    tables = {}
    for name in study.data.sources:
        needs = [each.needs for each in sources]
        table = tables[name] = files.table(study, needs, name)
        if name == DEVELOPMENT:
            rows = _rows(table, without=set(table.outside_dot).difference(columns_of(needs)))
            sources = [each.with_development(rows) for each in sources]
    needs = [each.needs for each in sources]
    files.check_apart(tables)
    check_mentioned(study, tables)
    check_steps_of_effects(study, needs, tables)
    return sources, spelt_alike(tables, needs, [study.outcome.column, study.data.id])


def _rows(table: DataTable, without: Collection[str] = ()) -> Rows:
    return Rows(table.frame.drop(columns=list(without), errors="ignore"), table.name, table.codes, table.original)


def _with_preparations(ready: _Ready, results: Results) -> Results:
    columns: dict[str, tuple[str, ...]] = {}
    for each in results.table("models"):  # a model may read another column at each horizon
        columns[each.name] = tuple(dict.fromkeys((*columns.get(each.name, ()), *each.columns)))
    models = (carrying(each, _preparation(ready, columns[each.name])) for each in results.models)
    return replace(results, models=tuple(models))


def _preparation(ready: _Ready, columns: Sequence[str]) -> Preparation:
    """The steps by which these columns were made in the first sample's file."""
    needs = [each.needs for each in ready.sources]
    first = ready.samples.first.name
    return recipe_of(ready.study, needs, first).to_store(columns, wanted_columns(ready.study, needs, first))


def _objects(ready: _Ready, analysis: Analysis) -> Iterator[tuple[str, StoredModel]]:
    outcome = StoredOutcome(type=ready.opening.outcome.type, link=ready.opening.outcome.link)
    for place, (source, model) in enumerate(zip(analysis.sources, analysis.models, strict=True)):
        if source.settings.estimator:
            by_horizon = {each.plan.horizon: each.models[place].predictor for each in analysis.at_each_horizon}
            preparation = _preparation(ready, model.summary.columns)
            yield model.name, StoredModel(by_horizon, outcome, preparation, source.needs, model.summary.takes_missing)
