"""How an effect or a coefficient is printed: the same in tables and figures."""

import math
from collections.abc import Callable, Iterable, Sequence

from reportgen.prose.formatting import decimals, number
from reportgen.prose.speaker import Prose
from reportgen.report.document import Number
from reportgen.results.effects import Effect, ModelColumn, PredictorDistribution, Value
from reportgen.results.models import Coefficient, ModelSummary
from reportgen.results.tables import Results

INTERCEPT = "Intercept"
_LEAST_IN_DECIMALS = 1e-4
_LARGEST_EXPONENT = 700  # that a float can hold
_MOST_OF_A_PREDICTOR = 24  # effects, beyond which only those at the commonest levels of other factors are printed
_NIL = 1e-5  # standard errors, below which a coefficient is 0 but for rounding
_VALUE_FIGURES = 3  # of the distance between a number's 1st and 99th centile


def model_columns(results: Results, model: ModelSummary) -> list[ModelColumn]:
    """A derived model has those of its parent."""
    return results.rows(ModelColumn, model=model.parent or model.name)


def distributions(results: Results, model: str) -> dict[str, PredictorDistribution]:
    return {row.column: row for row in results.rows(PredictorDistribution, model=model)}


def by_column(rows: Iterable[Effect]) -> dict[str, list[Effect]]:
    grouped: dict[str, list[Effect]] = {}
    for row in rows:
        grouped.setdefault(row.column, []).append(row)
    return grouped


def printed_effects(results: Results, model: str) -> list[Effect]:
    typical = {column: row.typical for column, row in distributions(results, model).items()}
    printed: list[Effect] = []
    for rows in by_column(results.rows(Effect, model=model)).values():
        is_long = len(rows) > _MOST_OF_A_PREDICTOR
        printed += [row for row in rows if not is_long or row.held.items() <= typical.items()]
    return printed


def value_text(value: Value, distribution: PredictorDistribution | None = None, step: float = 0) -> str:
    """A level as it is spelt; a number to as many decimals as its distribution and a step from it call for."""
    if isinstance(value, str):
        return value
    centiles = distribution.centiles if distribution else []
    distances = [each for each in (step, centiles[-1] - centiles[0] if centiles else 0) if each]
    if distances:
        value = round(value, decimals(min(distances), _VALUE_FIGURES))
    return f"{value:z.12g}".replace("-", "−")


def comparisons(
    prose: Prose, model: str, rows: Sequence[Effect], shorten: Callable[[str, Sequence[str]], str] | None = None
) -> list[str]:
    """For each effect, '61 vs 48', with the values of the columns that it interacts with.

    `shorten` takes the name of a level, and those of all its factor's levels.
    """
    known = distributions(prose.results, model)

    def named(value: Value, column: str, step: float = 0) -> str:
        text = value_text(value, known[column], step)
        levels = [value_text(level) for level in known[column].levels]
        return shorten(text, levels) if shorten and levels else text

    texts = []
    for row in rows:
        own = known[row.column]
        step = 0 if own.levels else float(row.high) - float(row.low)
        per = None if own.levels else prose.results.study.data.per.get(row.column)
        text = prose.plain(
            "effects.comparison",
            low=named(row.low, row.column, step),
            high=named(row.high, row.column, step),
            per=value_text(per) if per else "",
            held={column: named(value, column) for column, value in row.held.items()},
        )
        texts.append(text)
    return texts


def effect(prose: Prose, row: Effect | Coefficient) -> Number:
    """The odds or hazard ratio, or else the difference, with its interval."""
    values = (row.estimate, row.lower, row.upper)
    if prose.results.outcome.ratio:
        estimate, lower, upper = (_ratio(value, row) for value in values)
    else:
        estimate, lower, upper = (number(value, coefficient_digits(row)) for value in values)
    return Number(estimate, "" if row.lower == row.upper else prose.span(lower, upper))


def _ratio(log: float | None, row: Effect | Coefficient) -> str:
    """With more decimals where the effect and its error are slight."""
    if log is None:
        return number(None)
    ratio = math.exp(min(log, _LARGEST_EXPONENT))
    if _LEAST_IN_DECIMALS <= ratio < 0.1:
        return number(ratio, decimals(ratio, figures=2))
    if not 0.1 <= ratio < 100:
        return number(ratio)
    size = max(abs(row.estimate) / 3, row.se or 0) or 1
    return number(ratio, max(2, decimals(size, figures=1)))


def coefficient_digits(row: Effect | Coefficient) -> int | None:
    """Two figures of the standard error; without a usable one, three figures of the number itself."""
    if not row.se or row.se <= 1e-5:
        return None
    digits = decimals(row.se, figures=2)
    if isinstance(row, Coefficient) and round(row.estimate, digits) == 0 and abs(row.estimate) > _NIL * row.se:
        digits = decimals(row.estimate, figures=1)  # a term of the equation must not read as absent
    return max(digits, 2) if row.se < 10 else digits
