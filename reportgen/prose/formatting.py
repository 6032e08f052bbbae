"""Numbers as text, the same in findings, tables, figures and the terminal."""

import math

from reportgen.results.performance import Difference, Estimate

ABSENT = "–"
EQUATION_FIGURES = 5
_TYPED_FIGURES = 6
_EXACT_DIGITS = 16  # of a float
_RATIOS = ("lr_positive", "lr_negative", "oe_ratio")
_MOST_RATIO_DIGITS = 9


def number(value: float | None, digits: int | None = None) -> str:
    """To `digits` decimals, or to three significant figures; with a true minus sign, and never minus zero."""
    if value is None:
        return ABSENT
    if abs(value) >= 1e9 or (digits is None and 0 < abs(value) < 1e-4):
        return f"{value:.2e}".replace("-", "−")
    return f"{value:z,.{decimals(value) if digits is None else digits}f}".replace("-", "−")


def decimals(value: float, figures: int = 3) -> int:
    """The decimals that show this many significant figures."""
    return max(0, figures - 1 - math.floor(math.log10(abs(value)))) if value else figures - 1


def digits_for(row: Estimate, digits: int | None) -> int:
    """A measure's own decimals; in the outcome's units, three figures of its largest limit."""
    if digits is not None:
        return max(digits, ratio_digits(row))
    return decimals(max(abs(each or 0) for each in (row.estimate, row.lower, row.upper)))


def ratio_digits(row: Estimate) -> int:
    """The decimals that show two figures of a ratio and one of its lower limit; 0 for anything else."""
    if isinstance(row, Difference) or (row.lower or 0) < 0:
        return 0
    return max(figures_of_ratio(row.name, row.estimate), figures_of_ratio(row.name, row.lower, 1))


def figures_of_ratio(measure: str, value: float | None, figures: int = 2) -> int:
    """The decimals that show this many figures, if the value is a ratio above 0; else 0."""
    if measure not in _RATIOS or value is None or value <= 0:
        return 0
    return min(decimals(value, figures), _MOST_RATIO_DIGITS)


def significant(value: float, figures: int = EQUATION_FIGURES) -> str:
    """Without separators or trailing zeros, to be typed into a program."""
    whole_digits = len(f"{abs(value):.0f}")
    if whole_digits < _EXACT_DIGITS:
        figures = max(figures, whole_digits)
    return f"{value:z.{figures}g}".replace("-", "−")


def signed(value: float, figures: int = EQUATION_FIGURES) -> str:
    """'+ 1.5' or '− 1.5', as a term of a sum."""
    return f"{'−' if value < 0 else '+'}\xa0{significant(abs(value), figures)}"


def percent(share: float | None, digits: int = 0) -> str:
    return ABSENT if share is None else number(100 * share, digits) + "%"


def p_value(value: float | None) -> str:
    """'0.045', '< 0.001' or '> 0.99'."""
    if value is None:
        return ABSENT
    if value < 0.001:
        return "< 0.001"
    if value >= 0.995:
        return "> 0.99"
    return f"{value:.3f}" if value < 0.1 else f"{value:.2f}"


def p_relation(value: float | None) -> str:
    """What follows the letter p: '= 0.045', '< 0.001' or '> 0.99', never broken over two lines."""
    stated = p_value(value)
    return (stated if stated.startswith(("<", ">")) else f"= {stated}").replace(" ", "\xa0")


def count(amount: int, noun: str, plural: str | None = None) -> str:
    """'1 row' or '1,200 rows'."""
    if amount == 1:
        return f"1 {noun}"
    return f"{amount:,} {plural or noun + 's'}"


def threshold(risk: float) -> str:
    return f"{100 * risk:.4g}%"


def cutoff(value: float) -> str:
    """In full if it is short enough to have been typed; else to four figures."""
    is_short = float(f"{value:.{_TYPED_FIGURES}g}") == value
    return significant(value, _TYPED_FIGURES if is_short else 4)


def risk_cutoff(risk: float) -> str:
    """'30%', to the figures of `cutoff`."""
    return f"{cutoff(float(f'{100 * risk:.12g}'))}%"
