"""A model's whole equation, so that a reader can predict with it."""

import math
from collections.abc import Iterator

from reportgen.prose.formatting import EQUATION_FIGURES, signed, significant
from reportgen.prose.speaker import Prose
from reportgen.prose.text import Text
from reportgen.report import effects
from reportgen.report.document import Block, Equation, Paragraph
from reportgen.report.sections.fits.baselines import HIGHEST_SURVIVAL, LOWEST_SURVIVAL, baseline_form, strata_table
from reportgen.report.sentences import paragraph
from reportgen.results.effects import Effect
from reportgen.results.models import Coefficient, ModelSummary, Stratum
from reportgen.results.tables import Results

_EXAMPLE_FIGURES = 12
_MOST_FIGURES = 16  # of a float


def competing_models(results: Results, model: ModelSummary) -> dict[str, str]:
    """By competing event, the name on its coefficients, where it has any."""
    return {event: name for event, name in model.competing_models.items() if results.rows(Coefficient, model=name)}


def is_written_out(results: Results, model: ModelSummary) -> bool:
    """Whether the model's source is itself its equation."""
    return model.has_equation and not results.rows(Coefficient, model=model.name)


def risk_scale(model: ModelSummary) -> str | None:
    """'probability' or 'percent' where a published equation gives the risk itself, not a linear predictor."""
    form = (model.predictor or {}).get("risk")
    return str(form["scale"]) if isinstance(form, dict) else None


def equation_blocks(prose: Prose, model: ModelSummary) -> Iterator[Block]:
    if scale := risk_scale(model):
        yield Paragraph(prose.say("equation.risk_introduction"))
        yield Equation((prose.plain("equation.risk", terms=model.source, in_percent=scale == "percent"),))
        return
    yield Paragraph(prose.say("equation.introduction"))
    yield equation(prose, model)
    yield from definitions(model)
    reading = paragraph(*_reading(prose, model), *worked_example(prose, model))
    if reading.text:
        yield reading
    if model.strata:
        key = f"strata-{prose.results.own_models.index(model) + 1}"
        yield strata_table(prose, model, key, _figures(prose.results, model))


def equation(prose: Prose, model: ModelSummary) -> Equation:
    results = prose.results
    figures = _figures(results, model)
    terms = model.source if is_written_out(results, model) else _sum(results, model.name, figures)
    lines = [prose.plain("equation.sum", terms=" + ".join([terms, *_offsets(model)]))]
    for event, name in competing_models(results, model).items():
        lines.append(prose.plain("equation.competing_sum", event=event, terms=_sum(results, name, figures)))
    return Equation((*lines, *filter(None, _predictions(prose, model, figures))))


def _predictions(prose: Prose, model: ModelSummary, figures: int) -> Iterator[str]:
    """From the linear predictor to the prediction, at each horizon."""
    if form := baseline_form(prose, model):
        yield prose.plain(f"horizons.baselines.{form}")
        return
    for horizon in prose.results.outcome.horizons or [None]:
        own = prose.at(horizon)
        yield own.plain("equation.prediction", **_baseline(own.results.model(model.name), figures))


def _offsets(model: ModelSummary) -> list[str]:
    """What a fitted formula adds with no coefficient."""
    offsets = (model.predictor or {}).get("design", {}).get("offsets", [])
    return [f"offset({text})" for text in offsets]


def _figures(results: Results, model: ModelSummary) -> int:
    """More where large terms cancel, as when a predictor lies far from 0 or knots lie close together."""
    sizes = {each.term: each.size or 0 for each in effects.model_columns(results, model)} | {effects.INTERCEPT: 1}
    terms = [row.estimate * sizes.get(row.term, 0) for row in results.rows(Coefficient, model=model.name)]
    levels = [row.log_baseline_hazard or 0 for row in results.rows(Stratum, model=model.name)]
    largest = max(map(abs, [*terms, *levels, model.log_baseline_hazard or 0]))
    total = model.example_linear_predictor
    if total and math.isclose(total, model.example_prediction or 0):
        # The sum is the prediction, so its error counts against how far a predictor moves it.
        moves = [abs(row.estimate) for row in results.rows(Effect, model=model.parent or model.name)]
        largest /= max(moves, default=0) or abs(total)
    return min(EQUATION_FIGURES + int(math.log10(max(largest, 1))), _MOST_FIGURES)


def _sum(results: Results, name: str, figures: int) -> str:
    terms: list[str] = []
    for row in results.rows(Coefficient, model=name):
        size = signed(row.estimate, figures) if terms else significant(row.estimate, figures)
        unbroken = row.term.replace(", ", ",\xa0")
        terms.append(size if row.term == effects.INTERCEPT else f"{size}\xa0×\xa0{unbroken}")
    return " ".join(terms) or "0"


def _baseline(model: ModelSummary, figures: int) -> dict[str, str]:
    """The baseline survival and the log of the baseline hazard, each empty if it is absent or cannot be printed."""
    baseline = {"survival": "", "log_hazard": ""}
    if model.log_baseline_hazard is not None:
        baseline["log_hazard"] = signed(model.log_baseline_hazard, figures)
    survival = model.baseline_survival
    if survival is not None and (LOWEST_SURVIVAL < survival < HIGHEST_SURVIVAL or not baseline["log_hazard"]):
        baseline["survival"] = significant(survival, figures + 1)
    return baseline


def definitions(model: ModelSummary) -> Iterator[Block]:
    if model.definitions:
        yield Paragraph("\n".join(model.definitions), small=True)


def _reading(prose: Prose, model: ModelSummary) -> Iterator[Text]:
    """What a reader must know to compute each term."""
    printed = {row.term for row in prose.results.rows(Coefficient, model=model.name)}
    columns = [each for each in effects.model_columns(prose.results, model) if each.term in printed]
    if levels := [each for each in columns if each.has_level]:
        yield prose.say("equation.level", term=min(levels, key=lambda each: each.is_product).term)
    if any(each.has_condition for each in columns):
        yield prose.say("equation.condition")
    if any(each.is_product for each in columns):
        yield prose.say("equation.interaction")
    if any("log(" in term for term in printed):
        yield prose.say("equation.logarithm")
    if printed:
        yield prose.say("equation.note")


def worked_example(prose: Prose, model: ModelSummary) -> Iterator[Text]:
    if not model.example or model.example_prediction is None:
        return
    values = "; ".join(f"{prose.column(name)}\xa0=\xa0{_as_typed(value)}" for name, value in model.example.items())
    yield prose.say(
        "equation.example",
        prediction=model.example_prediction,
        linear_predictor=model.example_linear_predictor,
        values=values,
    )
    obscure = [name for name in model.example if model.has_equation and not _is_shown_by_label(prose, name)]
    if obscure:
        names = [prose.say("equation.name", column=name, is_first=name == obscure[0]) for name in obscure]
        yield prose.say("equation.names", names=names)


def _is_shown_by_label(prose: Prose, column: str) -> bool:
    label = prose.column(column)
    return label == column or label.casefold().startswith(column.replace("_", " ").casefold())


def _as_typed(value: str | float) -> str:
    return value if isinstance(value, str) else significant(value, _EXAMPLE_FIGURES)
