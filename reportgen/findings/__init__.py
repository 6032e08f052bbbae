"""Findings: sentences written from the numbers by fixed rules, so that they cannot contradict a table."""

from dataclasses import replace

from reportgen.findings import assumptions, data, groups, performance, process, refinement
from reportgen.results.models import ModelSummary
from reportgen.results.tables import Results
from reportgen.study.validation_methods import APPARENT, BOOTSTRAP, CROSS_VALIDATION, LEAVE_CLUSTER_OUT, SPLIT

_SEVERITIES = ("serious", "warning", "note")
_RULES = (*performance.RULES, *groups.RULES, *data.RULES, *assumptions.RULES, *refinement.RULES, *process.RULES)


def with_evidence(results: Results) -> Results:
    """Say for each of the study's models which samples page one leads with."""
    external = tuple(results.external_samples)

    def judged(model: ModelSummary) -> ModelSummary:
        if model.parent:
            return model
        internal = _internal_evidence(results, model)
        return replace(model, evidence=external or (internal or APPARENT,), internal_evidence=internal)

    return replace(results, models=tuple(map(judged, results.models)))


def _internal_evidence(results: Results, model: ModelSummary) -> str | None:
    """Where the data chose the terms or the penalty, the bootstrap keeps some optimism, so held-out rows lead."""
    tuned = model.select or model.penalty is not None
    order = (
        (CROSS_VALIDATION, LEAVE_CLUSTER_OUT, BOOTSTRAP, SPLIT)
        if tuned
        else (BOOTSTRAP, CROSS_VALIDATION, LEAVE_CLUSTER_OUT, SPLIT)
    )
    for sample in order:
        if any(
            (row := results.measure(model.name, sample, name)) and row.estimate is not None
            for name in results.outcome.headline
        ):
            return sample
    return None


def with_findings(results: Results) -> Results:
    """The worst first; within a severity, those on the first model, and then in the order of the rules."""
    found = [*(finding for rule in _RULES for finding in rule(results)), *results.findings]
    later = [model.name for model in results.models[1:]]
    found.sort(key=lambda finding: (_SEVERITIES.index(finding.severity), finding.model in later))
    return replace(results, findings=tuple(found))
