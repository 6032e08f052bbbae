"""The study's `levels`: the order, names and merges of a column's values."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from reportgen.data.coding import canonical
from reportgen.errors import InputError, first_rows, listing, nearest, setting
from reportgen.formula.levels import is_identifier, level_text, positions
from reportgen.study.basics import Value, as_level

LevelNames = Mapping[str, Sequence[Value]]  # in order, each with the values that it stands for


@dataclass(frozen=True)
class Relevelled:
    values: pd.Series  # missing where a value is not listed
    codes: Mapping[str, float]
    order: Sequence[str]  # with the levels that no row has
    unlisted: np.ndarray  # marks the rows


def relevelled(column: pd.Series, codes: Mapping[str, float], levels: LevelNames) -> Relevelled:
    """A labelled value is listed by its label or its code. A list that only gives an order keeps both."""
    places, distinct = pd.factorize(column)
    texts = [level_text(each) for each in distinct]
    numbers = dict(zip(texts, distinct, strict=True)) if column.dtype == float else codes
    listed = [(place, as_level(value)) for place, values in enumerate(levels.values()) for value in values]
    found = _matches(texts, numbers, [text for _, text in listed])
    targets = [listed[each][0] if each >= 0 else -1 for each in found]

    names = list(levels)
    kept_codes = {}
    if all([name] == list(map(as_level, values)) for name, values in levels.items()):
        for text, target in zip(texts, targets, strict=True):
            if target >= 0 and text in numbers:
                if codes and text not in names:
                    names[target] = text
                kept_codes[names[target]] = numbers[text]
    new = np.array([*targets, -1])[places]
    occurring = [name for place, name in enumerate(names) if place in targets]
    values = pd.Categorical.from_codes(new, names).set_categories(occurring)
    return Relevelled(pd.Series(values, column.index), kept_codes, names, (places >= 0) & (new < 0))


def _matches(texts: Sequence[str], numbers: Mapping[str, float], listed: Sequence[str]) -> list[int]:
    """Where each value is in the list, or -1: by its spelling, else by its code, else by its meaning (yes is 1)."""
    meanings = {canonical(text): place for place, text in enumerate(listed)}
    found = []
    for text, place in zip(texts, positions(texts, listed), strict=True):
        if place >= 0:
            found.append(place)
        elif text in numbers:
            found.append(meanings.get(canonical(numbers[text]), -1))
        elif _is_number(canonical(text)):
            found.append(meanings.get(canonical(text), -1))
        else:
            found.append(-1)
    return found


def _is_number(text: str) -> bool:
    return not pd.isna(pd.to_numeric(text, errors="coerce"))


def unlisted_refusal(name: str, column: pd.Series, rows: np.ndarray, levels: LevelNames, where: str) -> InputError:
    values = [level_text(each) for each in column[rows].unique()]
    listed = [as_level(value) for each in levels.values() for value in each]
    shown = f"{listing(values, 3)}{nearest(values[0], listed)}"
    if is_identifier(column.nunique(), len(column)):
        shown = f"{len(values):,} values"
    return InputError(
        f'Column "{name}" of {where} has {shown} in {first_rows(column.index[rows][:4])}, which the levels '
        f"{listing(levels, 9)} do not take in: list every value in {setting('levels')}, declare it in "
        f"{setting('missing_codes')}, or leave those rows out with {setting('exclude')}."
    )
