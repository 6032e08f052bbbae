"""Where tidying a column of levels may destroy its meaning: Aa is not AA, and NA may be North America."""

import re
from collections.abc import Collection, Mapping, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.data.files.faults import Place
from reportgen.data.files.raw import Cells
from reportgen.data.table import Note
from reportgen.errors import InputError, listing
from reportgen.spelling import PADDING, level_key

# Pairs of one letter, as in the genotypes Aa and AaBb or the rating Baa; but not Roman numerals.
_PAIRED_LETTERS = re.compile(r"(([a-hj-wyz])[/|]?\2[ /]?)+|[ab]aa\d?")
_INITIALS = frozenset("ynjtfmwuivx")  # of yes and no, true and false, the sexes and unknown; and Roman numerals
_ABBREVIATION = re.compile(r"[A-Z]{2,5}")
_PLAIN_CAPITALS = re.compile(
    r"yes|no|true|false|male|pos|neg|low|mid|med|high|none|mild|dead|alive|left|right|never|other|white|black|asian"
    r"|good|fair|poor|[ivx]+[abc]?|[acgt]{2}|ab"
)
_WORLD_REGION = re.compile(r"emea|apac|latam|eu|eur|europe|asia|asia.pacific|africa|oceania|(latin|south) america")


def check_merged_case(spellings: Mapping[str, Collection[str]], place: Place) -> list[Note]:
    """Refuse to merge levels whose letter case seems to matter, and doubt single letters.

    `spellings` holds the spellings of each level, by its key.
    """
    varied = {key: sorted(forms) for key, forms in spellings.items() if len(forms) > 1}
    paired = [key for key in varied if _PAIRED_LETTERS.fullmatch(key)]
    untidy_elsewhere = len(paired) < len(varied)
    for key in paired:
        if not untidy_elsewhere or any(form not in (key, key.upper()) for form in varied[key]):
            raise _refusal(varied[key], place)
    letters = [key for key in varied if len(key) == 1 and key not in _INITIALS]
    if not letters:
        return []
    if len(spellings) == 1:
        raise _refusal(varied[letters[0]], place)
    values = {"file": place.file, "column": place.column, "spellings": varied[min(letters)]}
    return [Note("merged_letters", values, doubt=True)]


def _refusal(spellings: Sequence[str], place: Place) -> InputError:
    return InputError(
        f'Column "{place.column}" of {place.file} has {listing(spellings)}, which differ only by letter case; keep '
        f"them apart with {place.as_is}, or spell them alike if they are one level."
    )


def doubt_na(texts: pa.ChunkedArray, levels: Sequence[str], sample: Sequence[Cells], place: Place) -> list[Note]:
    """Doubt that NA means missing where it would fit among the levels: beside EMEA or DE, but not beside Yes."""
    keys = [level_key(level) for level in levels]
    abbreviations = [
        key
        for key, level in zip(keys, levels, strict=True)
        if _ABBREVIATION.fullmatch(level) and not _PLAIN_CAPITALS.fullmatch(key)
    ]
    among_regions = any(map(_WORLD_REGION.fullmatch, keys))
    among_abbreviations = 2 * len(abbreviations) > len(levels)
    if not among_regions and (not among_abbreviations or _writes_na_for_missing(sample)):
        return []
    count = np.count_nonzero(pc.equal(pc.utf8_trim(texts, PADDING), "NA").fill_null(False))
    values = {"file": place.file, "column": place.column, "count": int(count)}
    return [Note("na_as_missing", values, doubt=True)] if count else []


def _writes_na_for_missing(sample: Sequence[Cells]) -> bool:
    """Whether NA stands in several columns, as in a file from R."""
    return len({column for cells in sample for column, cell in enumerate(cells) if cell == "NA"}) > 1
