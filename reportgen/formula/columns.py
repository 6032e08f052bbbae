"""The columns of one sample, read as a formula uses them: as numbers, as levels, or by their codes."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from reportgen.errors import InputError, first_rows, nearest
from reportgen.formula.labels import Codes, ColumnCodes, are_plain_numbers, codes_of, coding_text, is_yes_or_no
from reportgen.formula.levels import ADD_A_TERM, TRUTH, Spelling, check_strings, described
from reportgen.formula.parser import quote
from reportgen.spelling import folded


@dataclass(frozen=True)
class Columns:
    frame: pd.DataFrame
    where: str
    codes: Codes = field(default_factory=dict)
    strings: Mapping[str, Sequence[str]] = field(default_factory=dict)  # that each column is compared with
    known: Mapping[str, Sequence[Collection[str]]] = field(default_factory=dict)  # its levels in each sample
    _read: dict[str, np.ndarray | pd.Categorical] = field(default_factory=dict)

    def _column(self, name: str) -> np.ndarray | pd.Categorical:
        if name not in self._read:
            if name not in self.frame.columns:
                guess = nearest(name, self.frame.columns)
                raise InputError(f'There is no column "{name}" in {self.where}{guess}: correct the name.')
            series = self.frame[name]
            self._read[name] = _held(series)
        return self._read[name]

    def factor(self, name: str) -> pd.Categorical:
        return self._column(name)

    def subject(self, name: str) -> str:
        return f'Column "{name}" of {self.where}'

    def row_numbers(self, chosen: np.ndarray) -> str:
        return first_rows(self.frame.index[chosen][:4])

    def is_text(self, name: str) -> bool:
        return isinstance(self._column(name), pd.Categorical)

    def is_date(self, name: str) -> bool:
        return self._column(name).dtype.kind == "M"

    def is_missing(self, name: str) -> np.ndarray:
        return pd.isna(self._column(name))

    def as_seconds(self, name: str) -> np.ndarray:
        """Dates, from the start of 1970."""
        return (self._column(name) - np.datetime64(0, "s")) / np.timedelta64(1, "s")

    def is_labelled(self, name: str) -> bool:
        return name in self.codes and self.is_text(name)

    def is_yes_or_no(self, name: str) -> bool:
        return self.is_text(name) and is_yes_or_no(self.levels(name))

    def categories(self, name: str) -> list[str]:
        return self.factor(name).categories.tolist()

    def places(self, name: str) -> np.ndarray:
        """Each row's place among the categories, or -1 where it is missing."""
        return self.factor(name).codes

    def levels(self, name: str) -> list[str]:
        """The categories that occur."""
        categories = self.categories(name)
        places = self.places(name)
        return [categories[place] for place in np.flatnonzero(np.bincount(places[places >= 0]))]

    def _by_category(self, name: str, values: Iterable[float]) -> np.ndarray:
        return np.array([*values, np.nan])[self.places(name)]

    def as_truth(self, name: str) -> np.ndarray:
        """1 for yes and 0 for no, whatever their codes."""
        return self._by_category(name, (TRUTH.get(folded(level), np.nan) for level in self.categories(name)))

    def as_number(self, name: str) -> np.ndarray:
        """For arithmetic, where the column can be only one number."""
        if self.is_date(name):
            raise InputError(
                f"{self.subject(name)} holds dates but is used as a number: take another date from it to get days, as "
                f"in ({quote(name)} - '2019-01-31'), or use year({quote(name)})."
            )
        if not self.is_text(name):
            return self._column(name)
        if self.is_labelled(name):
            if not are_plain_numbers(self.codes[name]):
                raise self._which_number(name, self.codes[name])
            return self.as_codes(name)
        if not self.is_yes_or_no(name):
            raise InputError(
                f"{self.subject(name)} is used as a number but holds text, with {described(self.levels(name))}: "
                f"compare it with a level, as in ({quote(name)} == 'level')."
            )
        return self.as_truth(name)

    def _which_number(self, name: str, codes: ColumnCodes) -> InputError:
        example = next((label for label in codes if TRUTH.get(folded(label))), list(codes)[-1])
        return InputError(
            f"{self.subject(name)} is used as a number, but is labelled {coding_text(codes)}: write "
            f"({quote(name)} == {example!r}) for 1 at that level and 0 at any other, or as.numeric({quote(name)}) to "
            "compute with the codes."
        )

    def as_codes(self, name: str) -> np.ndarray:
        if not self.is_labelled(name):
            return self.as_number(name)
        codes = codes_of(self.categories(name), self.codes[name])
        if uncoded := [level for level in self.levels(name) if level not in codes]:
            raise InputError(
                f"{self.subject(name)} has {described(uncoded)}, but the model uses its codes, which are "
                f"{coding_text(self.codes[name])}: label it the same way."
            )
        return self._by_category(name, (codes.get(level, np.nan) for level in self.categories(name)))

    def code_of(self, name: str, string: str) -> float:
        """The number that a string stands for in a column of numbers, or in a labelled one."""
        if self.is_labelled(name):
            if found := codes_of([string], self.codes[name]):
                return found[string]
            raise InputError(
                f'{self.subject(name)} has no label "{string}" to put in order, only {coding_text(self.codes[name])}: '
                "compare it with one of those, or with a code."
            )
        if self.is_text(name):
            raise InputError(
                f"{self.subject(name)} holds text without codes, which has no order: compare it by == or !=, and "
                "join several levels with |."
            )
        try:
            return float(string)
        except ValueError:
            raise InputError(
                f'{self.subject(name)} holds numbers but is compared with the text "{string}": '
                f"compare it with its code, as in ({quote(name)} == 1)."
            ) from None

    def has_level(self, name: str, *strings: str) -> np.ndarray:
        """1 where a text column holds one of these levels, and 0 where it holds another."""
        spelling = Spelling.among([self.categories(name), *self.known.get(name, ())], typed=self.strings.get(name, ()))
        wanted = set(map(spelling.key, strings))
        return self._by_category(name, (spelling.key(level) in wanted for level in self.categories(name)))

    def check_strings(self, way_out: str = ADD_A_TERM) -> None:
        """Refuse a comparison with text that is false in every row by mistake."""
        for name, strings in self.strings.items():
            if self.is_text(name):
                check_strings(name, strings, self.categories(name), self.known.get(name, ()), self.where, way_out)


def _held(series: pd.Series) -> np.ndarray | pd.Categorical:
    if series.dtype.name == "category":
        return series.array
    return series.to_numpy() if series.dtype.kind == "M" else series.to_numpy(float)
