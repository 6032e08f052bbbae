"""One model in the calculator: what the page shows of it, and the data that the script computes from."""

from collections.abc import Iterator
from dataclasses import dataclass

from reportgen.formula.levels import level_text
from reportgen.kernels.distributions import critical_value
from reportgen.prose import formatting
from reportgen.prose.speaker import Prose
from reportgen.prose.text import Ref, Span
from reportgen.report.writers.export.calculator.expressions import NotCarried
from reportgen.report.writers.export.calculator.inputs import OTHER, ColumnFacts, UsualRange, Workspace
from reportgen.report.writers.export.calculator.rules import Predicted, Rules
from reportgen.results.calculator import Covariance
from reportgen.results.effects import Value
from reportgen.results.json import JsonObject
from reportgen.results.models import Coefficient, ModelSummary

_INPUT_TYPES = {None: "text", "date": "date", "time": "datetime-local"}
_MOST_DECIMALS = 20  # that every browser writes


@dataclass(frozen=True, kw_only=True)
class FormField:
    column: str
    label: str
    start: str = ""
    options: tuple[tuple[str, str], ...] = ()  # each value with its text
    type: str = "text"  # of the input, where there are no options
    keypad: bool = False  # a phone's keypad for decimals has no minus sign
    hint: str = ""


@dataclass(frozen=True, kw_only=True)
class Form:
    """In its sentences, a reference stands for a number that the script fills in."""

    model: str
    fields: list[FormField]
    intervals: list[tuple[Span, ...]]
    earlier: list[tuple[Span, ...]]  # the risk at each horizon before the leading one
    warnings: list[tuple[Span, ...]]  # one for each of the program's ranges
    notes: list[str]
    program: JsonObject


def form_of(prose: Prose, model: ModelSummary) -> Form:
    """Raises `NotCarried`."""
    if model.predictor is None:
        raise NotCarried("object")
    results = prose.results
    covariances = results.rows(Covariance, model=model.name)
    workspace = Workspace(results, model, bool(covariances), model.predictor.get("preparation", {}))
    predicted = Rules(results.outcome.link, workspace).predicted(model.predictor)
    earlier = list(_earlier_horizons(prose, model, workspace))
    ranges = [(each, *_rounded(each.low, each.high)) for each in workspace.ranges]
    return Form(
        model=model.name,
        fields=[_field(prose, column, facts) for column, facts in workspace.fields.items()],
        intervals=list(_intervals(prose, covariances[0])) if covariances else [],
        earlier=[sentence for sentence, _ in earlier],
        warnings=[_warning(prose, *each) for each in ranges],
        notes=list(_notes(prose, model, workspace)),
        program={
            "steps": workspace.steps,
            **_risk(predicted, covariances, results.outcome.link),
            "earlier": [program for _, program in earlier],
            "ranges": [[each.tree, low, high] for each, low, high in ranges],
            "is_risk": results.outcome.traits.is_risk,
            "decimals": _decimals(prose),
        },
    )


def _risk(predicted: Predicted, covariances: list[Covariance], link: str) -> JsonObject:
    return {"prediction": predicted.value, "interval": _interval(predicted, covariances, link) if covariances else None}


def _earlier_horizons(
    prose: Prose, model: ModelSummary, workspace: Workspace
) -> Iterator[tuple[tuple[Span, ...], JsonObject]]:
    """The sentence of each, whose numbers are named after its place, and what the script computes them from."""
    link = prose.results.outcome.link
    for place, horizon in enumerate(prose.results.outcome.horizons[:-1]):
        own = prose.at(horizon)
        predicted = Rules(link, workspace).predicted(own.results.model(model.name).predictor or {})
        covariances = own.results.rows(Covariance, model=model.name) if workspace.has_interval else []
        numbers = {name: Ref(f"{name}-{place}") for name in ("prediction", "lower", "upper")}
        sentence = own.say("calculator.earlier", has_interval=bool(covariances), **numbers)
        yield sentence, _risk(predicted, covariances, link)


def _places(low: float, high: float) -> int:
    """The decimals that show a range's width to two figures or three. A lower limit above 0 never rounds to 0."""
    for_width = formatting.decimals((high - low) / 3 or high, figures=2)
    return max(for_width, formatting.decimals(low, figures=1)) if low > 0 else for_width


def _rounded(low: float, high: float) -> tuple[float, float]:
    places = _places(low, high)
    return round(low, places), round(high, places)


def _label(prose: Prose, column: str, is_remade: bool) -> str:
    return prose.plain("calculator.as_in_file", column=column) if is_remade else prose.column(column)


def _field(prose: Prose, column: str, facts: ColumnFacts) -> FormField:
    label = _label(prose, column, facts.is_remade)
    if facts.levels:
        values = [
            str(place) if isinstance(level, str) else repr(float(level)) for place, level in enumerate(facts.levels)
        ]
        texts = [_option(prose, level) for level in facts.levels]
        start = values[facts.levels.index(facts.typical)] if facts.typical in facts.levels else ""
        return FormField(column=column, label=label, start=start, options=tuple(zip(values, texts, strict=True)))
    if facts.usual is None or not isinstance(facts.typical, float):
        return FormField(column=column, label=label, type=_INPUT_TYPES[facts.dated])
    low, high = _rounded(*facts.usual)
    start = level_text(round(facts.typical, _places(*facts.usual)))
    hint = prose.plain("calculator.hint", low=formatting.significant(low, 12), high=formatting.significant(high, 12))
    return FormField(column=column, label=label, start=start, keypad=low > 0, hint=hint)


def _option(prose: Prose, level: Value) -> str:
    if level == OTHER:
        return prose.plain("calculator.other")
    return level_text(level)


def _warning(prose: Prose, usual: UsualRange, low: float, high: float) -> tuple[Span, ...]:
    return prose.say(
        "calculator.outside",
        label=_label(prose, usual.column, usual.is_remade),
        value=Ref("value"),
        low=formatting.significant(low, 12),
        high=formatting.significant(high, 12),
    )


def _intervals(prose: Prose, level: Covariance) -> Iterator[tuple[Span, ...]]:
    yield prose.say("calculator.interval", lower=Ref("lower"), upper=Ref("upper"))
    if level.residual_variance is not None:
        yield prose.say("calculator.subject_interval", lower=Ref("lowest"), upper=Ref("highest"))


def _interval(predicted: Predicted, rows: list[Covariance], link: str) -> JsonObject:
    level, *slopes = rows
    return {
        "linear": predicted.linear,
        "inverse": f"inverse {link}",
        "columns": [["-", predicted.columns[str(row.term)], row.centre] for row in slopes],
        "covariance": [row.covariances for row in rows],
        "critical": float(critical_value(level.df)),
        "residual_variance": level.residual_variance or 0,
    }


def _decimals(prose: Prose) -> int:
    """Of a percentage; or those that show the model's typical error to three figures."""
    results = prose.results
    if results.outcome.traits.is_risk:
        return 1
    errors = (row.estimate for row in results.measures if row.name == "rmse" and row.estimate)
    return min(formatting.decimals(next(errors, 0.1), figures=3), _MOST_DECIMALS)


def _notes(prose: Prose, model: ModelSummary, workspace: Workspace) -> Iterator[str]:
    if workspace.has_interval:
        yield prose.plain("calculator.about_interval")
    else:
        yield prose.plain(f"calculator.no_interval.{_why_no_interval(prose, model)}")
    if workspace.ranges:
        yield prose.plain("calculator.about_ranges")
    elif model.fixed:
        yield prose.plain("calculator.no_ranges")


def _why_no_interval(prose: Prose, model: ModelSummary) -> str:
    coefficients = prose.results.rows(Coefficient, model=model.name)
    causes = {
        "derived": model.parent is not None,
        "fixed": model.fixed,
        "tree": bool(model.rules),
        "selection": model.select is not None,
        "penalty": model.penalty is not None or model.method == "firth",
        "imputation": all(row.se is None for row in coefficients),
        "competing": bool(model.competing_models),
        "strata": bool(model.strata),
    }
    return next((cause for cause, holds in causes.items() if holds), "other")
