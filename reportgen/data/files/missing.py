"""Which values mean missing."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.data.files.numerals import MARKS, parse_numbers
from reportgen.data.files.raw import as_texts, cell_text
from reportgen.data.table import Request
from reportgen.spelling import level_key, tidy

MISSING_WORDS = frozenset({"", "na", "n/a", "nan", "null", "."})


def needs_reading_as_typed(levels: Collection[str]) -> bool:
    """Whether these levels tell AA from Aa, or one of them is NA."""
    keys = set(map(level_key, levels))
    return len(keys) < len(set(levels)) or bool(keys & MISSING_WORDS)


@dataclass(frozen=True)
class MissingCodes:
    words: frozenset[str]  # each as `key` gives it
    numbers: Sequence[float]
    key: Callable[[str], str]

    @classmethod
    def of(cls, column: str, request: Request) -> "MissingCodes":
        texts = [cell_text(code) for code in request.codes_of(column)]
        numbers = parse_numbers(as_texts(texts), ".")
        with np.errstate(over="ignore"):  # Stata and Parquet often hold -99.9 in single precision
            both = np.concatenate([numbers, numbers.astype(np.float32)])
        finite = both[np.isfinite(both)].tolist()
        if request.is_as_is(column):
            return cls(frozenset(["", *map(tidy, texts)]), finite, tidy)
        return cls(MISSING_WORDS.union(map(level_key, texts)), finite, level_key)

    def among(self, spellings: Sequence[str]) -> np.ndarray:
        """Which of these texts are missing. A numeric code counts with either decimal mark."""
        found = np.array([self.key(each) in self.words for each in spellings], dtype=bool)
        if self.numbers:
            for mark in MARKS:
                found |= np.isin(parse_numbers(as_texts(spellings), mark, grouped=False), self.numbers)
        return found
