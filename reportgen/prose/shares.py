"""Measures that are shares of subjects: in per cent, and their differences in percentage points."""

from reportgen.prose.formatting import figures_of_ratio, number, percent, significant

PERCENTAGES = ("sensitivity", "specificity", "ppv", "npv", "classification_error")
_MOST_DIGITS = 4


def share_percent(share: float | None, digits: int = 1) -> str:
    """With further decimals, where it would otherwise seem to be none or all."""
    while share is not None and 0 < share < 1 and round(100 * share, digits) in (0, 100) and digits < _MOST_DIGITS:
        digits += 1
    return percent(share, digits)


def stated_percent(share: float) -> str:
    """As the author gave it: '5%' or '0.25%'."""
    return f"{significant(100 * share)}%"


def in_points(difference: float | None, digits: int = 1) -> str:
    return number(None if difference is None else 100 * difference, digits)


def briefly(value: float | None, measure: str) -> str:
    """As a finding states it: '54%' or '0.74'."""
    if measure in PERCENTAGES:
        return share_percent(value, 0)
    return number(value, max(2, figures_of_ratio(measure, value)))
