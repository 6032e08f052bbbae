"""Numbers that may be no measurements: codes for missing values, such as 999, and other far outliers."""

import re
from collections.abc import Mapping

import numpy as np
import pandas as pd

from reportgen.data.files.faults import Place
from reportgen.data.files.raw import cell_text
from reportgen.data.table import Note
from reportgen.errors import InputError, listing, setting
from reportgen.spelling import level_key, tidy

_RANGES_AWAY = 2
_FEWEST_OTHERS = 5  # fewer values say little about a column's range
_OTHERS_PER_OUTLIER = 30

_NINES = [10**digits - 1 for digits in range(1, 11)]
_POSITIVE_CODES = {
    *_NINES,
    *(nines - step for nines in _NINES[1:] for step in (1, 2)),  # 98, 997
    *(nines // 9 * digit for nines in _NINES[1:] for digit in (7, 8)),  # 77, 888
    *(float(f"{nines}.{decimals}") for nines in _NINES[:6] for decimals in (9, 99, 999)),
}
_CODES = {*_POSITIVE_CODES, *(-code for code in _POSITIVE_CODES), *range(-8, 0)}
# These are codes only beside one of the above, as in 7, 8 and 9, or 996 to 999.
_POSITIVE_COMPANIONS = {
    *(nines - step for nines in _NINES[1:] for step in range(3, 10)),
    *(nines // 9 * digit for nines in _NINES[1:] for digit in (5, 6)),
}
_COMPANIONS = {7, 8, *_POSITIVE_COMPANIONS, *(-code for code in _POSITIVE_COMPANIONS)}
_MEANS_MISSING = re.compile(
    r"(unknown|missing|refused|declined|no (answer|response|data)|do(n['’]?t| not) know|n/?a|dk|unbekannt|fehlend"
    r"|keine angabe|inconnu|manquant|desconocido|onbekend"
    r"|not (known|applicable|available|answered|asked|assessed|done|measured|recorded|reported|stated))\b.*"
)


def is_far(value: float, low: float, high: float) -> bool:
    """Whether a value lies further from others than twice their range. Others that are all equal span one unit."""
    reach = _RANGES_AWAY * (high - low or 1)
    return value < low - reach or value > high + reach


def extremes(numbers: np.ndarray) -> tuple[float, float]:
    """The lowest and highest value; NaN if there is none."""
    return float(np.fmin.reduce(numbers, initial=np.nan)), float(np.fmax.reduce(numbers, initial=np.nan))


def check_far_values(numbers: np.ndarray, labels: Mapping[float, str], place: Place, as_levels: bool) -> list[Note]:
    """Refuse a code that would be taken for a measurement. Where the study makes levels, a code is only doubted."""
    codes = sorted({*_far_codes(numbers), *_labelled_missing(numbers, labels)})
    if as_levels:
        values = {"file": place.file, "column": place.column, "codes": list(map(cell_text, codes))}
        return [Note("code_as_level", values, doubt=True)] if codes else []
    if codes:
        raise _refusal(codes, numbers, labels, place)
    return _outlier_notes(numbers, place)


def means_missing(label: str) -> bool:
    """As "unknown" and "not recorded" do."""
    return bool(_MEANS_MISSING.fullmatch(level_key(label)))


def _labelled_missing(numbers: np.ndarray, labels: Mapping[float, str]) -> list[float]:
    return [code for code, label in labels.items() if means_missing(label) and code in numbers]


def _far_codes(numbers: np.ndarray) -> list[float]:
    """The values that look like codes and lie far from the rest. One that lies near the rest becomes part of it."""
    lookalikes = _CODES | _COMPANIONS
    if lookalikes.isdisjoint(extremes(numbers)):
        return []
    suspect = pd.Series(numbers, copy=False).isin(lookalikes).to_numpy()
    far = sorted(pd.unique(numbers[suspect]).tolist(), key=abs)
    low, high = extremes(numbers[~suspect])
    if np.isnan(low):
        low = high = far[0]
    while near := [value for value in far if not is_far(value, low, high)]:
        low = min(low, *near)
        high = max(high, *near)
        far = [value for value in far if value not in near]
    if _CODES.isdisjoint(far) or np.count_nonzero((numbers >= low) & (numbers <= high)) < _FEWEST_OTHERS:
        return []
    return far


def _refusal(codes: list[float], numbers: np.ndarray, labels: Mapping[float, str], place: Place) -> InputError:
    shown = [f'{cell_text(code)} ("{tidy(labels[code])}")' if code in labels else cell_text(code) for code in codes]
    return place.refusal(
        f"has what looks like a code for a missing value, {listing(shown, quote='')},",
        np.isin(numbers, codes),
        f"list such codes for this column in {setting('missing_codes')}, or keep them as numbers with {place.as_is}",
    )


def _outlier_notes(numbers: np.ndarray, place: Place) -> list[Note]:
    """A note on the lowest or the highest value, if it is rare and far from all others."""
    lowest, highest = extremes(numbers)
    inner_low, inner_high = extremes(numbers[(numbers > lowest) & (numbers < highest)])
    for value, low, high in ((highest, lowest, inner_high), (lowest, inner_low, highest)):
        if not is_far(value, low, high):
            continue
        rows = place.rows[numbers == value]
        if np.count_nonzero(~np.isnan(numbers)) > _OTHERS_PER_OUTLIER * len(rows):
            return [Note("outlier", {"file": place.file, "column": place.column, "rows": rows[:4].tolist()})]
    return []
