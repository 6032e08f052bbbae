"""Matching text with the levels of a factor, and telling a misspelt level from one that a sample lacks."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import product

from reportgen.errors import InputError, listing
from reportgen.formula.parser import quote
from reportgen.spelling import folded, level_key

TRUTH = {"yes": 1.0, "no": 0.0}
_LISTED_LEVELS = 9  # more could be identifiers
# How to say that a sample truly lacks a level: by naming one that it has, with no weight.
ADD_A_TERM = "add + 0*({column} == {level!r}) to the expression"
REPLACE_THE_COMPARISON = "write (({column} == {string!r}) + 0*({column} == {level!r})) for the comparison"


def level_text(value: str | float) -> str:
    """A value of a column as the name of a level."""
    return value if isinstance(value, str) else f"{value:z.15g}"


def case_twins(levels: Iterable[str]) -> list[str]:
    """The levels that differ from another only by letter case, as the genotypes AA, Aa and aa do."""
    keys = {level: level_key(level) for level in levels}
    uses = Counter(keys.values())
    return [level for level, key in keys.items() if uses[key] > 1]


@dataclass(frozen=True)
class Spelling:
    """Which texts are one level. Letter case is ignored, except where it is seen to tell levels apart."""

    exact: frozenset[str]  # the `level_key` of each text that must match exactly

    @classmethod
    def among(cls, samples: Iterable[Iterable[str]], typed: Iterable[str] = ()) -> "Spelling":
        """From a column's levels in some samples. Among `typed` strings, Aa and aa differ, but Male and male do not."""
        short_codes = [text for text in typed if _is_code(text)]
        return cls(frozenset(level_key(twin) for levels in [*samples, short_codes] for twin in case_twins(levels)))

    def key(self, text: str) -> str:
        """Equal for texts that are one level."""
        return text if level_key(text) in self.exact else folded(text)


def positions(wanted: Sequence[str], levels: Sequence[str]) -> list[int]:
    """Where each wanted text is among the levels, or -1. An exact match comes first."""
    exact = {level: position for position, level in enumerate(levels)}
    if all(text in exact for text in wanted):
        return [exact[text] for text in wanted]
    spelling = Spelling.among([wanted, levels])
    loose = {spelling.key(level): position for level, position in exact.items()}
    return [exact.get(text, loose.get(spelling.key(text), -1)) for text in wanted]


def is_identifier(levels: int, rows: int) -> bool:
    return levels > _LISTED_LEVELS and levels > rows / 2


def described(levels: Collection[str]) -> str:
    if len(levels) > _LISTED_LEVELS:
        return f"{len(levels):,} levels"
    return ("the level " if len(levels) == 1 else "the levels ") + listing(levels, most=_LISTED_LEVELS)


def check_strings(
    column: str,
    strings: Sequence[str],
    levels: Sequence[str],
    known: Sequence[Collection[str]],
    where: str,
    way_out: str,
) -> None:
    """Refuse a comparison that is false in every row by mistake. `known` holds the column's levels in each sample."""
    spelling = Spelling.among([levels, *known], typed=strings)
    named = set(map(spelling.key, strings))
    present = set(map(spelling.key, levels))
    samples = [set(map(spelling.key, each)) for each in known]
    none_matches = named.isdisjoint(present)
    absent = [string for string in dict.fromkeys(strings) if spelling.key(string) not in present]
    unnamed = [level for level in levels if spelling.key(level) not in named]
    for string, level in product(absent, unnamed):
        pair = (spelling.key(string), spelling.key(level))
        alike = _is_slip(*pair) or (none_matches and _is_abbreviation(*pair))
        if alike and not any(sample.issuperset(pair) for sample in samples):
            raise _no_match(column, string, f'the level "{level}"', level, where, way_out)
    same_coding = any(named & sample and present & sample for sample in samples)
    if len(present) > 1 and none_matches and not same_coding:
        example = "…" if len(levels) > _LISTED_LEVELS else levels[0]
        raise _no_match(column, strings[0], described(levels), example, where, way_out)


def _no_match(column: str, string: str, instead: str, level: str, where: str, way_out: str) -> InputError:
    return InputError(
        f'Column "{column}" of {where} is compared with "{string}", which it never holds, though it has {instead}: '
        "correct the spelling or, if this sample really lacks the level, "
        f"{way_out.format(column=quote(column), string=string, level=level)}."
    )


def _is_abbreviation(first: str, second: str) -> bool:
    """As "m" is of "male"."""
    short, long = sorted((first, second), key=len)
    return short.isalpha() and long.startswith(short) and not _is_code(long)


def _is_slip(first: str, second: str) -> bool:
    """Whether two texts differ only in spacing, or by one slip of the keys in one word."""
    words = [re.split(r"[\s_]+|(?<=[^\W\d])-(?=\w)", text) for text in (first, second)]
    if "".join(words[0]) == "".join(words[1]):
        return True
    differing = [pair for pair in zip(*words, strict=False) if pair[0] != pair[1]]
    if len(words[0]) != len(words[1]) or len(differing) != 1:
        return False
    short, long = sorted(differing[0], key=len)
    return not _is_code(long) and _one_edit_apart(short, long)


def _is_code(word: str) -> bool:
    """Short codes, numbers and Roman numerals differ by one character on purpose: A and B, T1 and T2, IIa and IIIa."""
    return len(word) < 3 or not word[0].isalpha() or bool(re.fullmatch(r"[ivx]+[a-d]?|.*[\d+-].?", word))


def _one_edit_apart(short: str, long: str) -> bool:
    at = next((i for i, (a, b) in enumerate(zip(short, long, strict=False)) if a != b), len(short))
    if len(short) != len(long):
        return short[at:] == long[at + 1 :]
    swapped = short[at : at + 2] == long[at : at + 2][::-1] and short[at + 2 :] == long[at + 2 :]
    return swapped or short[at + 1 :] == long[at + 1 :]
