"""Columns of levels."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from itertools import compress
from typing import TypeVar

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.data.files.faults import ERROR_CELL, Place, WordCells, refuse_error_cells
from reportgen.data.files.level_doubts import check_merged_case
from reportgen.data.files.missing import MissingCodes
from reportgen.data.files.numerals import parse_numbers
from reportgen.data.files.raw import RawColumn, cell_text, texts_of
from reportgen.data.table import Note
from reportgen.spelling import PADDING, level_key, tidy

_BY_BOTH = [("lower", "ascending"), ("typed", "ascending")]
_Stored = TypeVar("_Stored", float, str)


def spelt_out(column: RawColumn) -> pa.ChunkedArray:
    """Every cell as text."""
    if column.numbers is None:
        return column.texts
    numbers = texts_of(column.numbers)
    return numbers if column.texts is None else pc.coalesce(numbers, column.texts)


def encoded(texts: pa.ChunkedArray) -> tuple[pa.Array, np.ndarray]:
    """The distinct texts, and each row's position among them or -1."""
    if not len(texts):  # before version 25, Arrow cannot combine the chunks of an empty dictionary
        return pa.array([], pa.large_string()), np.empty(0, dtype=np.int32)
    coded = texts.cast(pa.large_string()).dictionary_encode().combine_chunks()
    return coded.dictionary, coded.indices.fill_null(-1).to_numpy()


def _recoded(codes: np.ndarray, new: Sequence[int] | np.ndarray) -> np.ndarray:
    return np.append(new, -1).astype(np.int32)[codes]


def _only(words: WordCells, kept: np.ndarray) -> WordCells:
    """The rows of the other spellings become missing."""
    positions = np.where(kept, kept.cumsum() - 1, -1)
    return WordCells(list(compress(words.spellings, kept)), _recoded(words.codes, positions))


def words_of(texts: pa.ChunkedArray, missing: MissingCodes) -> WordCells:
    distinct, codes = encoded(texts)
    spellings = distinct.to_pylist()
    return _only(WordCells(spellings, codes), ~missing.among(spellings))


def words_beside(numbers: np.ndarray, texts: pa.ChunkedArray, missing: MissingCodes) -> WordCells:
    """The words among the texts that did not become numbers."""
    unparsed = np.isnan(numbers)
    words = words_of(texts.filter(unparsed), missing)
    codes = np.full(len(numbers), -1, dtype=np.int32)
    codes[unparsed] = words.codes
    return WordCells(words.spellings, codes)


def factor(
    words: WordCells, order: Sequence[str] | None, place: Place, as_is: bool
) -> tuple[pd.Categorical, list[Note]]:
    """Spellings of one level take the commonest form, and a note says so."""
    key_of = tidy if as_is else level_key
    keys = [key_of(each) for each in words.spellings]
    counts = np.bincount(words.codes + 1)[1:].tolist()
    forms: dict[str, Counter[str]] = defaultdict(Counter)
    for key, spelling, count in zip(keys, words.spellings, counts, strict=True):
        forms[key][tidy(spelling)] += count
    if order:
        ordered = [key for key in dict.fromkeys(map(key_of, order)) if key in forms]
    else:
        ordered = sorted(forms, key=lambda key: (level_key(key), key))
    levels = {key: max(sorted(forms[key]), key=forms[key].__getitem__) for key in ordered}
    positions = {key: position for position, key in enumerate(ordered)}
    values = pd.Categorical.from_codes(_recoded(words.codes, [positions[key] for key in keys]), list(levels.values()))
    notes = check_merged_case(forms, place)
    spellings = Counter(keys)
    if merged := [level for key, level in levels.items() if spellings[key] > 1]:
        notes.append(Note("merged_levels", {"file": place.file, "column": place.column, "levels": merged[:6]}))
    return values, notes


def _level_names(labels: Mapping[_Stored, str], key_of: Callable[[str], str]) -> dict[_Stored, str]:
    """Codes that share a label stay apart, as "Other (1)" and "Other (2)"."""
    uses = Counter(map(key_of, labels.values()))
    return {
        code: tidy(label) if uses[key_of(label)] == 1 else f"{tidy(label)} ({cell_text(code)})"
        for code, label in labels.items()
    }


def labelled_numbers(
    numbers: np.ndarray, labels: Mapping[float, str], key_of: Callable[[str], str]
) -> tuple[pd.Categorical, dict[str, float]] | None:
    """The levels and their stored numbers, if every value has a label."""
    present = set(pd.unique(numbers[~np.isnan(numbers)]).tolist())
    if not present or not present <= labels.keys():
        return None
    names = _level_names({code: label for code, label in labels.items() if code in present}, key_of)
    values = pd.Categorical.from_codes(pd.Index(list(names)).get_indexer(numbers), list(names.values()))
    return values, {name: code for code, name in names.items()}


def labelled_words(words: WordCells, labels: Mapping[str, str], missing: MissingCodes) -> tuple[WordCells, list[str]]:
    """Codes that all have a label, as their labels, and the order of these."""
    words = _only(words, ~missing.among([labels[code] for code in words.spellings]))
    names = _level_names({code: label for code, label in labels.items() if code in words.spellings}, missing.key)
    return WordCells([names[code] for code in words.spellings], words.codes), list(names.values())


def identifiers(column: RawColumn, missing: MissingCodes, place: Place, as_is: bool) -> pd.Categorical:
    """As typed but for padding. They may be as many as the rows, so none becomes a Python object."""
    distinct, codes = encoded(pc.utf8_trim(spelt_out(column), PADDING))
    lower = pc.utf8_lower(distinct)
    missing_words = pa.array(list(missing.words), lower.type)
    absent = pc.is_in(distinct if as_is else lower, missing_words).to_numpy(zero_copy_only=False)
    if missing.numbers:
        absent |= np.isin(parse_numbers(pa.chunked_array([distinct]), "."), missing.numbers)
    if not as_is:
        errors = pc.match_substring_regex(lower, f"^{ERROR_CELL}$").to_numpy(zero_copy_only=False) & ~absent
        error_codes = _recoded(codes, np.where(errors, errors.cumsum() - 1, -1))
        refuse_error_cells(WordCells(distinct.filter(errors).to_pylist(), error_codes), place)
    order = pc.sort_indices(pa.table({"lower": lower, "typed": distinct}), _BY_BOTH).to_numpy()
    order = order[~absent[order]]
    positions = np.full(len(distinct), -1)
    positions[order] = np.arange(len(order))
    return pd.Categorical.from_codes(_recoded(codes, positions), pd.Index(distinct.take(order).to_pandas()))
