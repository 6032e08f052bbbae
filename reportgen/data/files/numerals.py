"""Numbers written as text. Arrow rounds each to the nearest double."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import zip_longest

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.data.files.raw import Cells, as_texts
from reportgen.spelling import PADDING

MARKS = (".", ",")
_OTHER = {".": ",", ",": "."}
_SPACES = " \u00a0\u2009\u202f'’"
_SLICE = 2**16
_EITHER_WAY = r"^[^0-9A-Za-z.,]*[1-9][0-9]{0,2}[.,][0-9]{3}[^0-9A-Za-z.,]*$"


def parse_numbers(texts: pa.ChunkedArray, mark: str, grouped: bool = True) -> np.ndarray:
    """NaN wherever the text is no finite number with this decimal mark."""
    numbers = np.empty(len(texts))
    for start in range(0, len(texts), _SLICE):
        numbers[start : start + _SLICE] = _parse(texts[start : start + _SLICE].combine_chunks(), mark, grouped)
    numbers[np.isinf(numbers)] = np.nan
    return numbers


def _parse(texts: pa.Array, mark: str, grouped: bool) -> np.ndarray:
    with suppress(pa.ArrowInvalid):
        _parse_plain(texts[:16], mark)  # a cast is slow to fail on many words
        return _parse_plain(texts, mark)
    distinct = texts.dictionary_encode()
    signed = pc.replace_substring_regex(pc.utf8_trim(distinct.dictionary, PADDING), "[−–－]", "-")
    valid = pc.if_else(pc.match_substring_regex(signed, _pattern(mark, grouped)), signed, None)
    plain = pc.replace_substring(pc.replace_substring_regex(valid, f"[{_OTHER[mark]}{_SPACES}]", ""), mark, ".")
    return plain.cast(pa.float64()).take(distinct.indices).to_numpy(zero_copy_only=False)


def _parse_plain(texts: pa.Array, mark: str) -> np.ndarray:
    if mark == ",":
        texts = pc.replace_substring(pc.replace_substring(texts, ".", "_"), ",", ".")
    absent = pc.or_(pc.equal(texts, ""), pc.equal(texts, "NA"))
    filled = pc.if_else(absent, None, texts) if absent.true_count else texts
    return filled.cast(pa.float64()).to_numpy(zero_copy_only=False)


def _pattern(mark: str, grouped: bool) -> str:
    point = re.escape(mark)
    plain = rf"(\d+{point}?\d*|{point}\d+)([eE][-+]?\d+)?"
    thousands = rf"|[1-9]\d{{0,2}}([{_OTHER[mark]}{_SPACES}]\d{{3}})+({point}\d*)?" if grouped else ""
    return f"^[-+]?({plain}{thousands})$"


def _marked(texts: pa.ChunkedArray) -> Iterator[pa.ChunkedArray]:
    """The distinct texts that hold a point or a comma, a slice at a time and a few of them first."""
    edges = [0, *range(256, len(texts), _SLICE)]
    for start, stop in zip_longest(edges, edges[1:]):
        distinct = pa.chunked_array([texts[start:stop].unique()])
        marked = distinct.filter(pc.match_substring_regex(distinct, "[.,]"))
        if len(marked):
            yield marked


def has_marks(texts: pa.ChunkedArray) -> bool:
    return next(_marked(texts), None) is not None


def shown_mark(texts: pa.ChunkedArray) -> str | None:
    """The decimal mark of the first numbers that can be read in only one way."""
    for marked in _marked(texts):
        points, commas = (np.isfinite(parse_numbers(marked, mark)).sum() for mark in MARKS)
        if points != commas:
            return "." if points > commas else ","
    return None


def marks_in_sample(rows: Sequence[Cells]) -> set[str]:
    """The decimal marks of the columns that hold mostly numbers written as text."""
    marks = set()
    for cells in zip_longest(*rows):
        texts = as_texts([cell for cell in cells if isinstance(cell, str) and cell.strip()])
        mark = shown_mark(texts)
        if mark and np.isfinite(parse_numbers(texts, mark)).mean() > 0.5:
            marks.add(mark)
    return marks


def reads_either_way(texts: pa.ChunkedArray) -> np.ndarray:
    """Which texts are like 1.234 or 1,234."""
    return pc.match_substring_regex(texts, _EITHER_WAY).fill_null(False).to_numpy()
