"""A model, the outcome and a criterion, each in a phrase."""

from reportgen.prose.formatting import column_label, count, cutoff, model_name, sample_name, with_interval
from reportgen.prose.text import Code, Text
from reportgen.report.figures.words import horizon
from reportgen.results.judgements import Verdict
from reportgen.results.models import ModelSummary
from reportgen.results.performance import Estimate
from reportgen.results.tables import Results
from reportgen.study.validation_methods import POOLED

_REGRESSIONS = {"binary": "logistic regression", "continuous": "linear regression", "survival": "Cox regression"}
_REGRESSED = ("logistic", "linear", "cox", "firth", "ridge", "lasso", "tree")
_KINDS = {
    "firth": "logistic regression with Firth's penalty",
    "ridge": "ridge-penalised {regression}",
    "lasso": "lasso-penalised {regression}",
    "tree": "pruned decision tree",
    "estimator": "estimator of the class",
    "fitted_estimator": "ready-fitted estimator of the class",
    "prediction": "set of predictions made elsewhere, in the column",
    "equation": "published equation:",
    "stored": "model stored in",
}


def model_kind(results: Results, model: ModelSummary) -> str:
    regression = "cause-specific " * bool(results.outcome.competing) + _REGRESSIONS[results.outcome.type]
    kind = _KINDS.get(model.method, "{regression}").format(regression=regression)
    return kind + " with backward selection" * bool(model.select)


def model_phrase(results: Results, model: ModelSummary, longest: int | None = None) -> Text:
    """'a logistic regression on age + sex'. A source of over `longest` characters is only counted."""
    kind, source = model_kind(results, model), " ".join(model.source.split())
    kind = f"{'an' if kind[0] in 'aeiou' else 'a'} {kind}"
    if longest is not None and len(source) > longest and model.method in ("equation", *_REGRESSED):
        return f"{kind.removesuffix(':')} on {count(len(model.columns), 'predictor')}"
    return f"{kind} " if model.fixed or model.method == "estimator" else f"{kind} on ", Code(source)


def outcome_phrase(results: Results) -> str:
    outcome = results.outcome
    name = column_label(results, outcome.column)
    if outcome.event is None:
        return name
    coding = f"{outcome.column} = {outcome.event}"
    event = coding if name == outcome.column else f"{name} ({coding})"
    if outcome.time is None:
        return event
    competing = (
        f"; {outcome.column} = {' or '.join(outcome.competing)} is a competing event" if outcome.competing else ""
    )
    return f"{event} by {horizon(results)}{competing}"


def requirement(results: Results, verdict: Verdict) -> str:
    """'c statistic at least 0.7'."""
    low, high = (None if each is None else f"{each:g}".replace("-", "−") for each in (verdict.min, verdict.max))
    limits = f"from {low} to {high}" if low and high else f"at least {low}" if low else f"at most {high}"
    at = "" if verdict.at is None else f" at {cutoff(verdict.at)}"
    less = f" less that of {verdict.against}" if verdict.against else ""
    return f"{results.definition(verdict.measure).label}{at}{less} {limits}"


def judged_on(results: Results, verdict: Verdict) -> str:
    """'Hungary, sex=male, model core'."""
    group = "pooled over clusters" if verdict.group == POOLED else verdict.group
    model = model_name(verdict.model) if len(results.own_models) > 1 else None
    return ", ".join(filter(None, [sample_name(verdict.sample), group, model]))


def observed(verdict: Verdict) -> Estimate:
    limits = {"estimate": verdict.estimate, "lower": verdict.lower, "upper": verdict.upper}
    return Estimate(model=verdict.model, sample=verdict.sample, name=verdict.measure, **limits)  # type: ignore[arg-type]


def verdict_line(results: Results, verdict: Verdict) -> str:
    found = with_interval(observed(verdict), results.definition(verdict.measure).digits)
    basis = ", judged on the estimate" * (verdict.on == "estimate")
    return f"{requirement(results, verdict)} ({judged_on(results, verdict)}): {found}{basis}."
