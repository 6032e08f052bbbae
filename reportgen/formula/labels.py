"""Columns whose numbers carry labels, as in SPSS and Stata: the frame holds the labels, and `Codes` their numbers.

A model keeps the codes that it was written for. `smoker == 2` then means the same level in every sample, whether that
has the same codes, other codes, the labels alone or the numbers alone.
"""

from collections.abc import Collection, Mapping

import pandas as pd

from reportgen.errors import InputError, listing
from reportgen.formula.levels import TRUTH, level_text, positions
from reportgen.spelling import folded

ColumnCodes = Mapping[str, float]  # by label
Codes = Mapping[str, ColumnCodes]  # by column


def coding_text(codes: ColumnCodes) -> str:
    """'1 = "No" and 2 = "Yes"'."""
    return listing((f'{level_text(code)} = "{label}"' for label, code in codes.items()), quote="")


def codes_of(labels: Collection[str], codes: ColumnCodes) -> dict[str, float]:
    """The code of each label that has one, however it is spelt."""
    numbers = list(codes.values())
    places = positions(list(labels), list(codes))
    return {label: numbers[place] for label, place in zip(labels, places, strict=True) if place >= 0}


def is_yes_or_no(labels: Collection[str]) -> bool:
    return all(folded(label) in TRUTH for label in labels)


def are_plain_numbers(codes: ColumnCodes) -> bool:
    """Whether the column can be only one number: its codes repeat its labels, or are 0 and 1 with 1 for any yes."""
    if all(label == level_text(code) for label, code in codes.items()):
        return True
    return all(code in (0, 1) and TRUTH.get(folded(label), code) == code for label, code in codes.items())


def agree(first: ColumnCodes, second: ColumnCodes) -> bool:
    """Whether every label that they share has the same code in both."""
    return all(code == second[label] for label, code in codes_of(second, first).items())


def extended(kept: ColumnCodes, own: ColumnCodes) -> ColumnCodes:
    """The codes that a model kept, and those of a sample's further labels if it is plainly coded the same way."""
    shared = codes_of(own, kept)
    if not shared or not agree(kept, own):
        return kept
    further = {label: code for label, code in own.items() if label not in shared and code not in kept.values()}
    return {**kept, **further}


def with_labels(numbers: pd.Series, kept: ColumnCodes, may_grow: bool, where: str) -> tuple[pd.Series, ColumnCodes]:
    """A column of bare codes as a labelled one. If it `may_grow`, a further number is its own label."""
    further = sorted(set(numbers.dropna().unique().tolist()) - set(kept.values()))
    if further and not may_grow:
        raise InputError(
            f'Column "{numbers.name}" of {where} holds the number {level_text(further[0])}, but the model knows it '
            f"as {coding_text(kept)}: give it those codes, or those labels."
        )
    codes = {**kept, **{level_text(code): code for code in further}}
    places = pd.Index(list(codes.values())).get_indexer(numbers)
    labels = pd.Categorical.from_codes(places, list(codes)).remove_unused_categories()
    return pd.Series(labels, numbers.index), codes


def without_labels(labels: pd.Series, codes: ColumnCodes) -> pd.Series:
    return labels.map(codes_of(labels.cat.categories, codes)).astype(float)


def in_kept_codes(
    frame: pd.DataFrame, own: Codes, kept: Codes, compared_with_text: Collection[str], where: str
) -> tuple[pd.DataFrame, Codes]:
    """A sample as a model that `kept` these codes reads it: those columns hold labels, and here are their codes."""
    codes = {}
    for column in frame.columns.intersection(list(kept)):
        if frame[column].dtype == float:
            # A third number beside two codes is another coding of the two (0/1 for 1/2) sooner than a further level.
            may_grow = len(kept[column]) > 2 and column not in compared_with_text
            labels, codes[column] = with_labels(frame[column], kept[column], may_grow, where)
            frame = frame.assign(**{column: labels})
        else:
            codes[column] = extended(kept[column], own.get(column, {}))
    return frame, codes
