"""The results before any model is fitted: what was read, the outcome, and what each measure means."""

import datetime
from collections.abc import Mapping, Sequence
from dataclasses import replace

from reportgen.analyses.samples.source_columns import source_columns
from reportgen.data.coding import Coding
from reportgen.data.notes import reading_findings
from reportgen.data.table import DataTable
from reportgen.measures.catalogue import ADJUSTED_R2, AIC, BIC, INSTABILITY, LOG_LIKELIHOOD
from reportgen.models.sources.base import ModelSource
from reportgen.outcomes import OutcomeType
from reportgen.results.outcome import Definition, OutcomeSummary
from reportgen.results.provenance import Input
from reportgen.results.seal import provenance
from reportgen.results.tables import Results
from reportgen.study.basics import base_name
from reportgen.study.inputs import Inputs
from reportgen.study.schema import Study
from reportgen.validation.plan import Plan


def opening(
    study: Study,
    inputs: Inputs,
    plan: Plan,
    coding: Coding,
    model_sources: Sequence[ModelSource],
    tables: Mapping[str, DataTable],
    date: datetime.date,
    other_files: Sequence[Input],
) -> Results:
    files = [
        Input(role=name, name=base_name(study.data.path_of(name)), sha256=table.sha256, in_memory=name in inputs.frames)
        for name, table in tables.items()
    ]
    files += [file for each in model_sources for file in each.files()]
    stated = provenance(study, [*files, *other_files], date)
    brought = {name: version for each in model_sources for name, version in each.versions().items()}
    return Results(
        provenance=replace(stated, versions=stated.versions | brought),
        outcome=_outcome_summary(study, plan, coding),
        definitions=_definitions(plan.outcome),
        source_columns=tuple(source_columns(study, [each.needs for each in model_sources], tables)),
        findings=tuple(reading_findings(study, tables)),
    )


def _outcome_summary(study: Study, plan: Plan, coding: Coding) -> OutcomeSummary:
    outcome = plan.outcome
    horizons = tuple(sorted(study.outcome.horizons))
    return OutcomeSummary(
        type=outcome.name,
        traits=outcome.traits,
        column=study.outcome.column,
        event=coding.event,
        events=coding.events if len(coding.events) > 1 else (),
        time=study.outcome.time,
        horizon=plan.horizon,
        horizons=horizons,
        competing=coding.competing,
        ratio=outcome.family.ratio,
        link=outcome.link.name,
        headline=outcome.headline,
        cutoffs=plan.cutoffs,
        cutoffs_by_horizon=tuple(plan.at(each).cutoffs for each in horizons),
    )


def _definitions(outcome: OutcomeType) -> tuple[Definition, ...]:
    measures = [each.definition for each in outcome.measures]
    curve_measures = [each.definition for each in outcome.curve_measures]
    instability = replace(INSTABILITY, digits=3) if outcome.link.is_risk else INSTABILITY
    return (*measures, *curve_measures, LOG_LIKELIHOOD, AIC, BIC, ADJUSTED_R2, instability)
