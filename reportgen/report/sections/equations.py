"""A model's whole equation, so that a reader can predict with it."""

import math
from collections.abc import Iterator

from reportgen.prose.formatting import column_label, number, percent
from reportgen.prose.text import Code, Text
from reportgen.report.document import Block, Equation, Paragraph
from reportgen.report.figures.words import horizon
from reportgen.report.sections.prose import paragraph
from reportgen.results.models import Coefficient, ModelSummary
from reportgen.results.tables import Results

_FIGURES = 5
_PRINTABLE_SURVIVAL = (0.01, 0.999)  # beyond, too many digits would be needed


def significant(value: float, figures: int = _FIGURES) -> str:
    """Without separators or trailing zeros, to be typed into a program."""
    whole = len(f"{abs(value):.0f}")
    return f"{value:z.{max(figures, whole) if whole < 16 else figures}g}".replace("-", "−")


def signed(value: float, figures: int = _FIGURES) -> str:
    return f"{'−' if value < 0 else '+'}\xa0{significant(abs(value), figures)}"


def _figures(results: Results, model: ModelSummary) -> int:
    """More where large terms cancel, as when a predictor lies far from 0."""
    intercepts = [row.estimate for row in results.rows(Coefficient, model=model.name, term="Intercept")]
    level, total = sum(intercepts) or model.log_baseline_hazard or 0, model.example_linear_predictor or 0
    scale = max(abs(total), 1) if results.outcome.link == "identity" else 1
    return _FIGURES + int(math.log10(max(abs(level) / scale, 1)))


def _linear_predictor(results: Results, name: str, figures: int) -> str:
    terms = (
        signed(row.estimate, figures) + ("" if row.term == "Intercept" else f"\xa0×\xa0{row.term}")
        for row in results.rows(Coefficient, model=name)
    )
    written = " ".join(terms).removeprefix("+\xa0")
    return "−" + written[2:] if written.startswith("−") else written or "0"


def causes(results: Results, model: ModelSummary) -> dict[str, str]:
    """The name of the model of each competing event, by its code."""
    names = {code: f"{model.name}/cause={code}" for code in results.outcome.competing}
    return {code: name for code, name in names.items() if results.rows(Coefficient, model=name)}


def _to_prediction(results: Results, model: ModelSummary, figures: int) -> list[str]:
    link, survival = results.outcome.link, model.baseline_survival
    if link != "cloglog":
        return ["risk = 1 / (1 + exp(−LP))"] if link == "logit" else []
    risk = f"risk at {horizon(results)}"
    if survival is not None and (
        model.log_baseline_hazard is None or _PRINTABLE_SURVIVAL[0] < survival < _PRINTABLE_SURVIVAL[1]
    ):
        return [f"{risk} = 1 − S₀^exp(LP), with the baseline survival S₀ = {significant(survival, figures + 1)}"]
    if results.outcome.competing or model.log_baseline_hazard is None:
        return []
    return [
        f"{risk} = 1 − exp(−exp(LP {signed(model.log_baseline_hazard, figures)})), where the constant is the log of "
        "the baseline cumulative hazard"
    ]


def equation(results: Results, model: ModelSummary) -> Equation:
    figures, left = _figures(results, model), "prediction" if results.outcome.link == "identity" else "LP"
    right = model.source if model.method == "equation" else _linear_predictor(results, model.name, figures)
    others = [
        f"LP of event {code} = {_linear_predictor(results, name, figures)}"
        for code, name in causes(results, model).items()
    ]
    return Equation((f"{left} = {right}", *others, *_to_prediction(results, model, figures)))


def equation_blocks(results: Results, model: ModelSummary) -> Iterator[Block]:
    lead = (
        "The whole equation is:"
        if results.outcome.link == "identity"
        else "The whole equation, with LP for the linear predictor, is:"
    )
    yield Paragraph(lead)
    yield equation(results, model)
    yield from definitions(model)
    if said := [*_reading(results, model), *worked_example(results, model)]:
        yield paragraph(*said)


def definitions(model: ModelSummary) -> Iterator[Block]:
    if model.definitions:
        yield Paragraph("\n".join(model.definitions), small=True)


def _reading(results: Results, model: ModelSummary) -> Iterator[Text]:
    terms = [row.term for row in results.rows(Coefficient, model=model.name)]
    if level := next((term for term in terms if term.endswith("]") and ":" not in term), None):
        yield "A term such as ", Code(level), " is 1 at that level and 0 otherwise."
    if any(":" in term.partition("[")[0] or "]:" in term for term in terms):
        yield "A colon multiplies its two sides."
    if results.outcome.competing and terms:
        yield (
            "The absolute risk combines the hazards of all events over time, so it needs each baseline cumulative "
            "hazard: ",
            Code("results.json"),
            " holds them with the model.",
        )


def worked_example(results: Results, model: ModelSummary) -> Iterator[Text]:
    if not model.example or (prediction := model.example_prediction) is None:
        return
    values = "; ".join(
        f"{column_label(results, name)}\xa0=\xa0{value if isinstance(value, str) else significant(value, 12)}"
        for name, value in model.example.items()
    )
    if results.outcome.link == "identity":
        result = f"a prediction of {significant(prediction)}"
    else:
        result = f"a risk of {percent(prediction, 1 + (prediction < 0.01))}"
        if model.example_linear_predictor is not None:
            result = f"LP\xa0=\xa0{number(model.example_linear_predictor, 3)} and {result}"
    yield f"For example, an invented subject has {result} with these values: {values}."
