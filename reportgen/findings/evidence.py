"""Which samples page one and the findings go by."""

from dataclasses import replace

from reportgen.findings.data import events_per_parameter
from reportgen.results.models import ModelSummary
from reportgen.results.tables import Results
from reportgen.study.validation_methods import APPARENT, BOOTSTRAP, CROSS_VALIDATION, LEAVE_CLUSTER_OUT, SPLIT

FEWEST_FOR_BOOTSTRAP = 5  # events per parameter
_USUAL_ORDER = (BOOTSTRAP, CROSS_VALIDATION, LEAVE_CLUSTER_OUT, SPLIT)
_HELD_OUT_FIRST = (CROSS_VALIDATION, LEAVE_CLUSTER_OUT, BOOTSTRAP, SPLIT)


def with_evidence(results: Results) -> Results:
    return replace(results, models=tuple(_with_own_evidence(results, model) for model in results.models))


def _with_own_evidence(results: Results, model: ModelSummary) -> ModelSummary:
    if model.parent:
        return model
    internal = None if model.fixed else _internal_evidence(results, model)
    evidence = tuple(results.external_samples) or (internal or APPARENT,)
    return replace(model, evidence=evidence, internal_evidence=internal)


def _internal_evidence(results: Results, model: ModelSummary) -> str | None:
    """The bootstrap keeps some optimism where the data chose the terms or the penalty, or where events are few."""
    keeps_optimism = model.tuned or events_per_parameter(results, model) < FEWEST_FOR_BOOTSTRAP
    for sample in _HELD_OUT_FIRST if keeps_optimism else _USUAL_ORDER:
        rows = (results.measure(model.name, sample, name) for name in results.outcome.headline)
        if any(row and row.estimate is not None for row in rows):
            return sample
    return None
