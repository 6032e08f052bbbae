"""Columns of levels."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.data.files.faults import ERROR_CELL, Place, Words, refuse_error_cells
from reportgen.data.files.missing import MissingCodes
from reportgen.data.files.numerals import parse_numbers
from reportgen.data.files.raw import Column, cell_text, texts_of
from reportgen.data.table import Note
from reportgen.spelling import PADDING, level_key, tidy

_BY_BOTH = [("lower", "ascending"), ("typed", "ascending")]


def spelt_out(column: Column) -> pa.ChunkedArray:
    """Every cell as text."""
    if column.numbers is None:
        return column.texts
    numbers = texts_of(column.numbers)
    return numbers if column.texts is None else pc.coalesce(numbers, column.texts)


def _encoded(texts: pa.ChunkedArray) -> tuple[pa.Array, np.ndarray]:
    """The distinct texts, and each row's position among them or -1."""
    encoded = texts.cast(pa.large_string()).dictionary_encode().combine_chunks()
    return encoded.dictionary, encoded.indices.fill_null(-1).to_numpy()


def _recoded(codes: np.ndarray, new: Sequence[int] | np.ndarray) -> np.ndarray:
    return np.append(new, -1).astype(np.int32)[codes]


def words_of(texts: pa.ChunkedArray, missing: MissingCodes) -> Words:
    distinct, codes = _encoded(texts)
    kept = ~missing.among(distinct.to_pylist())
    return Words(distinct.filter(kept).to_pylist(), _recoded(codes, np.where(kept, kept.cumsum() - 1, -1)))


def words_beside(numbers: np.ndarray, texts: pa.ChunkedArray, missing: MissingCodes) -> Words:
    """The words among the texts that did not become numbers."""
    unparsed = np.isnan(numbers)
    words = words_of(texts.filter(unparsed), missing)
    codes = np.full(len(numbers), -1, dtype=np.int32)
    codes[unparsed] = words.codes
    return Words(words.spellings, codes)


def factor(words: Words, order: Sequence[str] | None, place: Place) -> tuple[pd.Categorical, list[str]]:
    """Spellings of one level take the commonest form, and a note says so."""
    keys = [level_key(each) for each in words.spellings]
    forms: dict[str, Counter[str]] = defaultdict(Counter)
    for key, spelling, count in zip(keys, words.spellings, np.bincount(words.codes + 1)[1:].tolist(), strict=True):
        forms[key][tidy(spelling)] += count
    ordered = sorted(forms) if order is None else [key for key in dict.fromkeys(map(level_key, order)) if key in forms]
    levels = {key: max(sorted(forms[key]), key=forms[key].__getitem__) for key in ordered}
    positions = {key: position for position, key in enumerate(ordered)}
    values = pd.Categorical.from_codes(_recoded(words.codes, [positions[key] for key in keys]), list(levels.values()))
    spellings = Counter(keys)
    merged = [level for key, level in levels.items() if spellings[key] > 1]
    note = Note("merged_levels", {"file": place.file, "column": place.column, "levels": merged[:6]})
    return values, [note] if merged else []


def labelled(numbers: np.ndarray, labels: Mapping[float, str]) -> tuple[pd.Categorical, dict[str, float]] | None:
    """The levels and their stored numbers, if every value has a label."""
    present = set(pd.unique(numbers[~np.isnan(numbers)]).tolist())
    if not present or not present <= labels.keys():
        return None
    used = {code: tidy(label) for code, label in labels.items() if code in present}
    uses = Counter(map(level_key, used.values()))
    codes = {
        label if uses[level_key(label)] == 1 else f"{label} ({cell_text(code)})": code for code, label in used.items()
    }
    return pd.Categorical.from_codes(pd.Index(list(used)).get_indexer(numbers), list(codes)), codes


def identifiers(column: Column, missing: MissingCodes, place: Place) -> pd.Categorical:
    """As typed but for padding. They may be as many as the rows, so none becomes a Python object."""
    distinct, codes = _encoded(pc.utf8_trim(spelt_out(column), PADDING))
    lower = pc.utf8_lower(distinct)
    absent = pc.is_in(lower, pa.array(list(missing.words), lower.type)).to_numpy(zero_copy_only=False)
    if missing.numbers:
        absent |= np.isin(parse_numbers(pa.chunked_array([distinct]), "."), missing.numbers)
    errors = pc.match_substring_regex(lower, f"^{ERROR_CELL}$").to_numpy(zero_copy_only=False) & ~absent
    error_codes = _recoded(codes, np.where(errors, errors.cumsum() - 1, -1))
    refuse_error_cells(Words(distinct.filter(errors).to_pylist(), error_codes), place)
    order = pc.sort_indices(pa.table({"lower": lower, "typed": distinct}), _BY_BOTH).to_numpy()
    order = order[~absent[order]]
    positions = np.full(len(distinct), -1)
    positions[order] = np.arange(len(order))
    return pd.Categorical.from_codes(_recoded(codes, positions), pd.Index(distinct.take(order).to_pandas()))
