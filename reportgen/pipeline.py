"""Study -> samples -> models and predictions -> results. Documents and files are made from the results alone."""

import datetime

from reportgen.analyses.analysis import Analysis
from reportgen.analyses.criteria import check_criteria, verdicts
from reportgen.analyses.opening import opening
from reportgen.analyses.steps import STEPS
from reportgen.data.samples import applies, make_samples
from reportgen.data.table import Table
from reportgen.data.tables import check_mentioned, read_table, spelt_alike
from reportgen.findings import with_evidence, with_findings
from reportgen.models.building import check_sources, needs_of_rows, sources_of
from reportgen.models.objects.values import Rows
from reportgen.models.sources.base import ModelSource
from reportgen.outcomes import learn_outcome
from reportgen.prose.findings import with_sentences
from reportgen.prose.speaker import Prose
from reportgen.results.seal import sealed
from reportgen.results.tables import Results
from reportgen.study.inputs import Inputs
from reportgen.study.schema import Study
from reportgen.study.validation_methods import DEVELOPMENT
from reportgen.validation.plan import make_plan
from reportgen.validation.workers import Workers, quiet_arithmetic


def compute(study: Study, inputs: Inputs, workers: Workers, date: datetime.date) -> Results:
    with quiet_arithmetic():
        sources, tables = _read(study, inputs, sources_of(study, inputs))
        outcome, coding = learn_outcome(study.outcome, list(tables.values()))
        needs = list(needs_of_rows(sources, outcome, {name: _rows(inputs, name, tables[name]) for name in tables}))
        samples = make_samples(study, needs, tables, inputs.frames, coding, outcome.read_response)
        plan = make_plan(study, outcome, samples)

        check_sources(sources, outcome, coding)
        in_development = [each.settings.name for each in sources if applies(each.needs, samples.first.frame)]
        check_criteria(study, plan, samples, in_development)

        results = opening(study, inputs, plan, coding, sources, tables, date)
        del tables  # the samples keep what is needed
        analysis = Analysis.fit(study, plan, samples, sources, workers)
        for step in STEPS:
            results = results.plus(step(analysis, results))

        results = with_findings(with_evidence(results))
        results = results.plus(verdicts(study, results))
    return sealed(with_sentences(Prose(results, inputs.templates(study))))


def _read(study: Study, inputs: Inputs, sources: list[ModelSource]) -> tuple[list[ModelSource], dict[str, Table]]:
    """The development data come first, since they say what the `.` of a formula stands for."""
    tables = {}
    for name in study.data.sources:
        tables[name] = read_table(study, [each.needs for each in sources], inputs, name)
        if name == DEVELOPMENT:
            sources = [each.with_development(_rows(inputs, name, tables[name])) for each in sources]
    check_mentioned(study, tables)
    return sources, spelt_alike(tables, [each.needs for each in sources], [study.outcome.column, study.data.id])


def _rows(inputs: Inputs, name: str, table: Table) -> Rows:
    return Rows(table.frame, table.name, table.codes, inputs.frames.get(name))
