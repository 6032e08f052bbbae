"""Give an object the values that it was fitted to, whichever format they were read from."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, Protocol

import numpy as np
import pandas as pd

from reportgen.data.coding import canonical
from reportgen.data.sample import Sample
from reportgen.errors import InputError, setting
from reportgen.formula.levels import described
from reportgen.limits import LARGEST_EXACT
from reportgen.spelling import level_key

_FEW_CATEGORIES = 9  # among more, it is ordinary that a sample lacks some and brings others
_TRUTH = {"true": True, "false": False}


@dataclass(frozen=True)
class Rows:
    """Rows after the study's cleaning, with what is known of how they were stored."""

    frame: pd.DataFrame
    where: str
    codes: Mapping[str, Mapping[str, float]]
    original: pd.DataFrame | None = None

    @classmethod
    def of(cls, sample: Sample) -> "Rows":
        return cls(sample.frame, sample.where, sample.codes, sample.original)

    def as_passed(self, column: str) -> pd.Series | None:
        """The column of the user's own DataFrame, less what the study takes for missing."""
        if self.original is None or column not in self.original:
            return None
        cleaned = self.frame[column]
        values = self.original[column].iloc[cleaned.index - 1].set_axis(cleaned.index)
        blanked = cleaned.isna() & values.notna()
        return values.mask(blanked) if blanked.any() else values

    def distinct(self, column: str) -> list[object]:
        return self.frame[column].dropna().unique().tolist()

    def recoded(self, column: str, values: Mapping[object, object], missing: object = np.nan) -> pd.Series:
        """As objects. What `values` does not name stays as it is."""
        places, distinct = pd.factorize(self.frame[column])
        new = np.array([*(values.get(each, each) for each in distinct), missing], dtype=object)
        return pd.Series(new[places], self.frame.index, dtype=object)


class Expected(Protocol):
    """What an object expects in one column."""

    def values(self, rows: Rows, column: str) -> pd.Series: ...


@dataclass(frozen=True)
class Unread:
    """It must be there, but no step reads it."""

    def values(self, rows: Rows, column: str) -> pd.Series:
        return pd.Series(np.nan, rows.frame.index)


@dataclass(frozen=True)
class AsStored:
    """Nothing is known of what it expects: it gets what pandas would read."""

    labelled: Literal["codes", "labels", "unknown"] = "unknown"

    def values(self, rows: Rows, column: str) -> pd.Series:
        if (passed := rows.as_passed(column)) is not None:
            return passed
        cleaned = rows.frame[column]
        if cleaned.dtype == float:
            return _whole(cleaned)
        codes = rows.codes.get(column, {})
        if codes and all(canonical(code) == label for label, code in codes.items()):
            return _whole(rows.recoded(column, dict(codes.items())).astype(float)).astype("category")
        if codes and self.labelled == "unknown":
            raise InputError(
                f'Column "{column}" of {rows.where} has both codes and labels, and a step of the model does not say '
                "which it reads: pass the data as a DataFrame that holds the one or the other."
            )
        if codes and self.labelled == "codes":
            return _whole(rows.recoded(column, dict(codes.items())).astype(float))
        truths = {each: _TRUTH.get(level_key(str(each))) for each in rows.distinct(column)}
        return cleaned.astype(object) if None in truths.values() else rows.recoded(column, truths).infer_objects()


def _whole(numbers: pd.Series) -> pd.Series:
    is_whole = ((numbers % 1 == 0) & (numbers.abs() < LARGEST_EXACT)).all()
    return numbers.astype(np.int64) if is_whole else numbers


@dataclass(frozen=True)
class Numbers:
    """A label stands for its code, and true or yes for 1. Other words are left for the object to take or refuse."""

    missing: float = np.nan  # what its imputer takes for a missing value
    labels: Mapping[str, object] = field(default_factory=dict)  # the number of each label in the development data

    def values(self, rows: Rows, column: str) -> pd.Series:
        cleaned = rows.frame[column]
        if cleaned.dtype == float:
            return cleaned.fillna(self.missing)
        passed = rows.as_passed(column)
        if passed is not None and passed.dtype == "category":
            return passed
        coded = {**rows.codes.get(column, {}), **self.labels}
        numbers = {each: coded.get(str(each), canonical(each)) for each in rows.distinct(column)}
        try:
            return rows.recoded(column, numbers, self.missing).astype(float)
        except ValueError:
            return cleaned if passed is None else passed


@dataclass(frozen=True)
class Categories:
    known: Sequence[object]
    dtype: Literal["inferred", "object", "category"] = "inferred"
    missing: object = np.nan
    labels: Mapping[str, object] = field(default_factory=dict)  # the category of each label in the development data

    def values(self, rows: Rows, column: str) -> pd.Series:
        matches = self.matches(rows, column)
        codes = rows.codes.get(column, {})
        are_numbers = not any(isinstance(each, str) for each in self.known)
        new = [each for each in rows.distinct(column) if each not in matches]
        others = {each: codes.get(str(each), each) if are_numbers else str(each) for each in new}
        values = rows.recoded(column, matches | others, self.missing)
        if self.dtype == "category":
            return values.astype(pd.CategoricalDtype(list(dict.fromkeys([*self.known, *others.values()]))))
        return values.infer_objects() if self.dtype == "inferred" and are_numbers else values

    def matches(self, rows: Rows, column: str) -> dict[object, object]:
        """The category of each value that has one, by the reading that accounts for most values."""
        present = rows.distinct(column)
        codes = rows.codes.get(column, {})
        by_spelling = {str(each): each for each in self.known} | dict(self.labels)
        by_meaning = _by_meaning(self.known)
        as_spelt = {each: by_spelling[each] for each in present if isinstance(each, str) and each in by_spelling}
        as_meant = {each: by_meaning[key] for each in present if (key := canonical(each)) in by_meaning} | as_spelt
        coded = {label: canonical(code) for label, code in codes.items() if label in present}
        as_coded: dict[object, object] = {label: by_meaning[key] for label, key in coded.items() if key in by_meaning}
        if all(isinstance(each, bool | np.bool_) for each in self.known):  # with 1 = No, 1 is not true
            return max([as_meant, as_coded], key=len)
        return max([dict(as_spelt.items()), as_coded, as_meant], key=len)

    def new_values(self, rows: Rows, column: str, as_is: Collection[str]) -> list[object]:
        """Those that it has never seen. Refused where they seem to be known categories under other names."""
        matches = self.matches(rows, column)
        new = [each for each in rows.distinct(column) if each not in matches]
        unused = [each for each in self.known if each not in matches.values()]
        if not new or column in as_is:
            return []
        if not matches or (unused and len(self.known) <= _FEW_CATEGORIES):
            raise InputError(
                f'Column "{column}" of {rows.where} has {_levels(new)}, which the model does not know, in place of '
                f"{_levels(unused)}: code it as it was coded for fitting, or set {setting('as_is', [column])} if "
                "these are new categories."
            )
        return new


def _levels(values: Sequence[object]) -> str:
    return described([f"{each:g}" if isinstance(each, float) else str(each) for each in values])


def _by_meaning(known: Sequence[object]) -> dict[str, object]:
    """Without the spellings that two categories share."""
    alike: dict[str, list[object]] = {}
    for each in known:
        alike.setdefault(canonical(each), []).append(each)
    return {key: values[0] for key, values in alike.items() if len(values) == 1}


@dataclass(frozen=True)
class Features:
    """From rows to the DataFrame that an object is given."""

    expected: Mapping[str, Expected]

    @property
    def columns(self) -> list[str]:
        """Those that are read."""
        return [name for name, each in self.expected.items() if not isinstance(each, Unread)]

    @property
    def factors(self) -> list[str]:
        return [name for name, each in self.expected.items() if isinstance(each, Categories)]

    def of(self, rows: Rows) -> pd.DataFrame:
        return pd.DataFrame({name: each.values(rows, name) for name, each in self.expected.items()})

    def rows_with_new_values(self, rows: Rows, as_is: Collection[str]) -> Iterator[tuple[str, int]]:
        for name, each in self.expected.items():
            if isinstance(each, Categories) and (new := each.new_values(rows, name, as_is)):
                yield name, int(rows.frame[name].isin(new).sum())
