"""What a coefficient means by itself, and how it is printed: the same in tables and figures."""

import math
import re

from reportgen.prose.formatting import decimals, number
from reportgen.prose.speaker import Prose
from reportgen.report.document import Number
from reportgen.results.models import Coefficient

INTERCEPT = "Intercept"
_BASIS_TERM = re.compile(r"(^|:)(rcs|lsp|ns|bs|poly|pol)\(")
_LARGEST_EXPONENT = 700  # that a float can hold


def is_piece(row: Coefficient) -> bool:
    """Of a spline or a polynomial."""
    return bool(_BASIS_TERM.search(row.term))


def is_level(row: Coefficient) -> bool:
    """Whether the term ends in a factor's level, as `sex[male]` does."""
    return row.term.endswith("]")


def is_interaction(row: Coefficient) -> bool:
    return ":" in row.term.replace("::", "").partition("[")[0] or "]:" in row.term


def stands_alone(row: Coefficient) -> bool:
    """Whether a coefficient is an effect by itself, unlike the intercept or a piece of a spline."""
    return row.term != INTERCEPT and not is_piece(row)


def effect(prose: Prose, row: Coefficient) -> Number:
    """The odds or hazard ratio, or else the coefficient, with its interval."""
    values = (row.estimate, row.lower, row.upper)
    if prose.results.outcome.ratio:
        estimate, lower, upper = (_ratio(value, row) for value in values)
    else:
        estimate, lower, upper = (number(value, coefficient_digits(row)) for value in values)
    return Number(estimate, "" if row.lower is None else prose.span(lower, upper))


def _ratio(log: float | None, row: Coefficient) -> str:
    """With more decimals where the effect and its error are slight."""
    if log is None:
        return number(None)
    ratio = math.exp(min(log, _LARGEST_EXPONENT))
    if not 0.1 <= ratio < 100:
        return number(ratio)
    size = max(abs(row.estimate) / 3, row.se or 0) or 1
    return number(ratio, max(2, decimals(size, figures=1)))


def coefficient_digits(row: Coefficient) -> int | None:
    """Two figures of the standard error; without a usable one, three figures of the number itself."""
    if not row.se or row.se <= 1e-5:
        return None
    digits = decimals(row.se, figures=2)
    return max(digits, 2) if row.se < 10 else digits
