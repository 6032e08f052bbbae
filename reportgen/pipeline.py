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
from reportgen.models.building import Candidate, candidates_of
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
        candidates, tables = _read(study, inputs, candidates_of(study, inputs))
        outcome, coding = learn_outcome(study.outcome, list(tables.values()))
        needs = [each.needs for each in candidates]
        samples = make_samples(study, needs, tables, inputs.frames, coding, outcome.read_response)
        plan = make_plan(study, outcome, samples)

        for candidate in candidates:
            candidate.check(outcome, coding)
        in_development = [each.model.name for each in candidates if applies(each.needs, samples.first.frame)]
        check_criteria(study, plan, samples, in_development)

        results = opening(study, inputs, plan, coding, candidates, tables, date)
        del tables  # the samples keep what is needed
        analysis = Analysis.fit(study, plan, samples, candidates, workers)
        for step in STEPS:
            results = results.plus(step(analysis, results))

        results = with_findings(with_evidence(results))
        results = results.plus(verdicts(study, results))
    return sealed(with_sentences(Prose(results, inputs.templates(study))))


def _read(study: Study, inputs: Inputs, candidates: list[Candidate]) -> tuple[list[Candidate], dict[str, Table]]:
    """The development data come first, since they say what the `.` of a formula stands for."""
    tables = {}
    for name in study.data.sources:
        tables[name] = read_table(study, [each.needs for each in candidates], inputs, name)
        if name == DEVELOPMENT:
            candidates = [each.expanded(list(tables[name].frame)) for each in candidates]
    check_mentioned(study, tables)
    return candidates, spelt_alike(tables, [each.needs for each in candidates], [study.outcome.column, study.data.id])
