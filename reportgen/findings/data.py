"""Are the data enough, and what did missing values cost?"""

from collections.abc import Iterator
from typing import Any, NamedTuple

from reportgen.findings.judged import in_sample
from reportgen.results.analyses import CensoringCheck, Completeness, SampleSize
from reportgen.results.cohort import FlowStep
from reportgen.results.imputation import ImputationSummary
from reportgen.results.judgements import Finding, Severity
from reportgen.results.models import ModelSummary
from reportgen.results.samples import MissingValues, SampleSummary, Shift
from reportgen.results.tables import Results
from reportgen.study.validation_methods import DEVELOPMENT

MANY_DROPPED = 0.05
EVENTS_PER_PARAMETER = 10
VALIDATION_EVENTS = 100
AT_RISK_FEWEST = 20
AT_RISK_SHARE = 0.1
SHIFTED_PSI = 0.25
MISSING_LEVEL = 0.01  # of the test that the outcome is the same in complete and incomplete rows
MISSING_DIFFERENCE = 0.1  # standard deviations of the outcome


class Scarcer(NamedTuple):
    """What limits the information in a sample."""

    amount: int
    kind: str  # events, non_events or subjects


def scarcer(results: Results, sample: SampleSummary) -> Scarcer:
    if sample.events is None:
        return Scarcer(sample.subjects, "subjects")
    found = Scarcer(sample.events, "events")
    if results.outcome.traits.has_classes:
        found = min(found, Scarcer(sample.used - sample.events, "non_events"))
    if sample.sample != DEVELOPMENT and sample.events_by_horizon is not None:
        found = Scarcer(sample.events_by_horizon, "events")
    return Scarcer(sample.subjects, "subjects") if sample.subjects < found.amount else found


def _in_subjects(results: Results, sample: SampleSummary) -> dict[str, Any]:
    """As `scarcer`, but events count once for each subject; `among` is then the number of rows that have them."""
    amount, kind = scarcer(results, sample)
    with_event = sample.subjects_with_event
    if with_event is not None and with_event < amount:
        events = sample.events if sample.events_by_horizon is None else sample.events_by_horizon
        return {"amount": with_event, "kind": "events", "among": events}
    return {"amount": amount, "kind": kind, "among": None}


def events_per_parameter(results: Results, model: ModelSummary) -> float:
    return scarcer(results, results.sample(DEVELOPMENT)).amount / (model.parameters or 1)


def _on(sample: str, code: str, severity: Severity, /, **values: object) -> Finding:
    return Finding(code=code, severity=severity, sample=sample, values=values)


def _gaps(results: Results, sample: SampleSummary) -> list[MissingValues]:
    return sorted(results.rows(MissingValues, sample=sample.sample), key=lambda each: -each.missing)


def dropped(results: Results) -> Iterator[Finding]:
    for sample in results.samples:
        excluded = sum(each.rows for each in results.rows(FlowStep, sample=sample.sample, kind="exclusion"))
        eligible = sample.rows - excluded
        if lost := eligible - sample.used:
            columns = [each.column for each in _gaps(results, sample) if each.dropped == each.missing]
            severity: Severity = "warning" if lost > MANY_DROPPED * eligible else "note"
            yield _on(sample.sample, "rows_dropped", severity, lost=lost, rows=eligible, columns=columns)


def imputed(results: Results) -> Iterator[Finding]:
    read = {column for model in results.own_models for column in model.columns}
    for sample in results.samples:
        if sample.incomplete:
            gaps = [each for each in _gaps(results, sample) if each.column in read]
            mostly = [each.column for each in gaps if each.missing - each.dropped > sample.used / 2]
            severity: Severity = "warning" if mostly else "note"
            yield _on(sample.sample, "imputed", severity, imputed=sample.incomplete, rows=sample.used, mostly=mostly)


def imputed_first(results: Results) -> Iterator[Finding]:
    if results.resampling and results.rows(ImputationSummary, sample=DEVELOPMENT, given=True):
        yield _on(DEVELOPMENT, "imputed_first", "warning")


def missing_follows_outcome(results: Results) -> Iterator[Finding]:
    for each in results.completeness:
        if _differs(each):
            yield _on(
                each.sample,
                "missing_follows_outcome",
                "warning",
                incomplete=each.observed_incomplete,
                complete=each.observed_complete,
                imputed=bool(results.sample(each.sample).incomplete),
            )


def _differs(rows: Completeness) -> bool:
    if rows.p_value is None or rows.standardised_difference is None:
        return False
    return rows.p_value < MISSING_LEVEL and abs(rows.standardised_difference) > MISSING_DIFFERENCE


def censoring(results: Results) -> Iterator[Finding]:
    for each in results.rows(CensoringCheck, weighted=True):
        risks = {"weighted": each.risk_weighted, "kaplan_meier": each.risk_kaplan_meier}
        yield _on(each.sample, "censoring_follows_risk", "warning", **risks)


def few_for_development(results: Results) -> Iterator[Finding]:
    for judged in in_sample(results, DEVELOPMENT):
        parameters = judged.model.parameters
        if not parameters or judged.model.fixed:
            continue
        sample = results.sample(DEVELOPMENT)
        scarce = _in_subjects(results, sample)
        needed = max((each.needed or 0 for each in judged.rows(SampleSize)), default=0)
        sizes = {"needed": needed, "subjects": sample.subjects}
        if scarce["amount"] < EVENTS_PER_PARAMETER * parameters:
            yield judged.finding("few_events", "warning", case="development", parameters=parameters, **scarce, **sizes)
        elif needed > sample.subjects:
            yield judged.finding("small_sample", "warning", **sizes)


def few_for_validation(results: Results) -> Iterator[Finding]:
    for sample in results.samples:
        scarce = _in_subjects(results, sample)
        if sample.sample != DEVELOPMENT and scarce["amount"] < VALIDATION_EVENTS:
            yield _on(sample.sample, "few_events", "warning", case="validation", needed=VALIDATION_EVENTS, **scarce)
        if sample.at_risk is not None and sample.at_risk < max(AT_RISK_FEWEST, AT_RISK_SHARE * sample.used):
            yield _on(sample.sample, "few_at_risk", "warning", at_risk=sample.at_risk, rows=sample.used)


def shifted(results: Results) -> Iterator[Finding]:
    """Beyond the index that sampling alone gives, about nine times the sum of the inverse sample sizes."""
    first, *others = results.samples
    for sample in others:
        limit = SHIFTED_PSI + 9 * (1 / _effective_size(results, first) + 1 / _effective_size(results, sample))
        shifts = results.rows(Shift, sample=sample.sample, model=None, group=None)
        shifts.sort(key=lambda each: -(each.psi or 0))
        if moved := [{"column": each.column, "psi": each.psi} for each in shifts if (each.psi or 0) > limit]:
            yield _on(sample.sample, "population_shift", "note", first=first.sample, shifts=moved)


def _effective_size(results: Results, sample: SampleSummary) -> float:
    design = results.design(sample.sample)
    return sample.subjects if design is None else sample.subjects * design.effective_rows / sample.used


RULES = (
    dropped,
    imputed,
    imputed_first,
    missing_follows_outcome,
    censoring,
    few_for_development,
    few_for_validation,
    shifted,
)
