"""Study -> samples -> models and predictions -> results. Documents and files are made from the results alone."""

import datetime
from dataclasses import replace

from reportgen.analyses.analysis import Analysis
from reportgen.analyses.criteria import check_criteria, verdicts
from reportgen.data.samples import Samples, applies, make_samples
from reportgen.data.table import Table
from reportgen.data.tables import check_mentioned, read_table, reading_findings, spelt_alike
from reportgen.errors import InputError, setting
from reportgen.findings import with_evidence, with_findings
from reportgen.measures.catalogue import ADJUSTED_R2, AIC, BIC, INSTABILITY, LOG_LIKELIHOOD
from reportgen.models.building import Candidate
from reportgen.outcomes import learn_outcome
from reportgen.prose.findings import with_sentences
from reportgen.prose.speaker import Prose
from reportgen.results.outcome import OutcomeSummary
from reportgen.results.provenance import Input
from reportgen.results.seal import provenance, sealed
from reportgen.results.tables import Results
from reportgen.study.inputs import Inputs
from reportgen.study.schema import Study, base_name
from reportgen.study.validation_methods import DEVELOPMENT
from reportgen.validation.plan import Plan, make_plan
from reportgen.validation.workers import Workers, quiet_arithmetic


def compute(study: Study, inputs: Inputs, workers: Workers, date: datetime.date) -> Results:
    with quiet_arithmetic():
        candidates, tables = _read(study, inputs)
        outcome, coding = learn_outcome(study.outcome, list(tables.values()))
        needs = [each.needs for each in candidates]
        samples = make_samples(study, needs, tables, inputs.frames, coding, outcome.read_response)
        plan = make_plan(study, outcome, samples)
        for candidate in candidates:
            candidate.check(plan.outcome, samples.coding)
        check_criteria(
            study, plan, samples, [each.model.name for each in candidates if applies(each.needs, samples.first.frame)]
        )
        results = _opening(study, inputs, plan, samples, candidates, tables, date)
        del tables  # the samples keep what is needed
        results = Analysis.fit(study, plan, samples, candidates, workers).results(results)
        results = with_findings(with_evidence(results))
        results = results.plus(verdicts(study, results))
    return sealed(with_sentences(Prose(results, inputs.templates(study))))


def _read(study: Study, inputs: Inputs) -> tuple[list[Candidate], dict[str, Table]]:
    """The development data come first, since they say what the `.` of a formula stands for."""
    candidates, tables = [Candidate.of(study, model, inputs) for model in study.model], {}
    if study.data.missing == "impute" and not any(each.needs.imputes for each in candidates):
        raise InputError(
            "Imputation is learnt with a model, and no model here was built with it: leave out "
            f"{setting('missing', 'impute')}."
        )
    for name in study.data.sources:
        tables[name] = read_table(study, [each.needs for each in candidates], inputs, name)
        if name == DEVELOPMENT:
            candidates = [each.expanded(list(tables[name].frame)) for each in candidates]
    check_mentioned(study, tables)
    return candidates, spelt_alike(tables, [each.needs for each in candidates], [study.outcome.column, study.data.id])


def _opening(
    study: Study,
    inputs: Inputs,
    plan: Plan,
    samples: Samples,
    candidates: list[Candidate],
    tables: dict[str, Table],
    date: datetime.date,
) -> Results:
    """The results before any model is fitted."""
    outcome, coding, sources = plan.outcome, samples.coding, study.data.sources
    files = [
        Input(role=name, name=base_name(sources[name].path), sha256=table.sha256, in_memory=name in inputs.frames)
        for name, table in tables.items()
    ]
    summary = OutcomeSummary(
        type=outcome.name,
        traits=outcome.traits,
        column=study.outcome.column,
        event=coding.event,
        time=study.outcome.time,
        horizon=study.outcome.horizon,
        competing=coding.competing,
        ratio=outcome.family.ratio,
        link=outcome.link.name,
        headline=outcome.headline,
        cutoffs=plan.cutoffs,
    )
    measures = [each.definition for each in outcome.measures] + [each.definition for each in outcome.curve_measures]
    instability = replace(INSTABILITY, digits=3) if outcome.link.is_risk else INSTABILITY
    return Results(
        provenance=provenance(study, [*files, *(each.stored[2] for each in candidates if each.stored)], date),
        outcome=summary,
        definitions=(*measures, LOG_LIKELIHOOD, AIC, BIC, ADJUSTED_R2, instability),
        findings=tuple(reading_findings(study, tables)),
    )
