"""Rows of totals among the data.

A label alone proves nothing, since "Total" may be a kind of operation, and one sum may be chance. So a row is left out
if its label and its numbers agree, or if such rows add up most of the table.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.data.files.far_values import extremes, is_far
from reportgen.data.files.faults import Place
from reportgen.data.files.raw import as_texts

TOTAL_WORDS = (
    "totals?|totaal|totale|sum|summe|suma|somme|gesamt|mean|average|median|mittelwert|moyenne|standard deviation"
    "|合计|合計"
)
_LABEL_WORDS = f"{TOTAL_WORDS}|overall|小计|小計"
_LABEL = rf"(?i)(^|[\s(-])(sub|zwischen|gesamt|ins)?({_LABEL_WORDS})($|[\s:()])"
_ROUNDED = 5e-3  # how far a sum may be off because its terms were rounded when saved
_EXACT = 1e-6
_FEWEST_TERMS = 5  # non-zero values that must be added up for a sum to mean anything
_TERMS_BEYOND_CHANCE = 20
_LABELS_TRIED = 20
_MOST_LEVELS_SEARCHED = 1_000

Run = slice | np.ndarray  # the rows that a total may stand for


def reads_as_total(texts: pa.ChunkedArray) -> np.ndarray:
    """Which texts are like "Total", "North subtotal" or "Mean (all)"."""
    return pc.match_substring_regex(texts, _LABEL).fill_null(False).to_numpy()


def may_hold_total(text: str) -> bool:
    """False only if no cell in these lines reads as a total."""
    return pc.match_substring_regex(as_texts([text]), f"(?i){_LABEL_WORDS}")[0].as_py()


def find_totals(frame: pd.DataFrame, labelled: Sequence[np.ndarray], file: str, as_is: Collection[str]) -> np.ndarray:
    """Which rows are totals. `labelled` holds, for any of the file's columns, the rows that it calls totals."""
    table = _Figures(frame)
    totals = np.zeros(len(frame), dtype=bool)
    for marked in (*labelled, *table.labelled_rows(as_is)):
        if _labels_are_borne_out(table, marked):
            totals |= marked
    while not totals.all():  # without its subtotals, the table may show a grand total
        rest = _Figures(frame[~totals]) if totals.any() else table
        found = _unlabelled_totals(rest, file, as_is)
        if not found:
            break
        totals[np.flatnonzero(~totals)[found]] = True
    return totals


class _Figures:
    """The typed columns, to compare one row with a run of others."""

    def __init__(self, frame: pd.DataFrame) -> None:
        self.rows = frame.index
        self.numbers = {str(name): column.to_numpy() for name, column in frame.items() if column.dtype == float}
        self._factors = {str(name): column.array for name, column in frame.items() if column.dtype != float}

    @cached_property
    def _captions(self) -> dict[str, np.ndarray]:
        """For each factor with few levels, which of them read as totals."""
        few = {name: each for name, each in self._factors.items() if len(each.categories) <= _MOST_LEVELS_SEARCHED}
        return {name: reads_as_total(as_texts(each.categories.tolist())) for name, each in few.items()}

    def labelled_rows(self, as_is: Collection[str]) -> Iterator[np.ndarray]:
        for name, captions in self._captions.items():
            if captions.any() and name not in as_is:
                yield np.append(captions, False)[self._factors[name].codes]

    def filled(self, row: int) -> list[np.ndarray]:
        """The columns of numbers in which the row has a value."""
        return [column for column in self.numbers.values() if not np.isnan(column[row])]

    def levels_allow(self, row: int, run: Run) -> bool:
        """Whether each level in the row is blank, a caption, or shared by the whole run."""
        for name, factor in self._factors.items():
            code = factor.codes[row]
            if code < 0 or name not in self._captions or self._captions[name][code]:
                continue
            in_run = factor.codes[run]
            if (in_run[in_run >= 0] != code).any() and np.count_nonzero(factor.codes == code) > 1:
                return False
        return True

    def sums_up(self, row: int, run: Run, or_median: bool = False) -> bool:
        """Whether the row holds nothing but sums and averages of the run."""
        columns = self.filled(row)
        numbers_agree = all(_summarises(column[row], column[run], or_median) for column in columns)
        return bool(columns) and numbers_agree and self.levels_allow(row, run)


def _is_sum(value: float, terms: np.ndarray, tolerance: float) -> bool:
    return abs(_sum(terms) - float(value)) <= tolerance * abs(value)


def _sum(terms: np.ndarray) -> float:
    with np.errstate(over="ignore", invalid="ignore"):
        return float(terms.sum(where=~np.isnan(terms)))


def _count(terms: np.ndarray) -> int:
    """Of the values that add something."""
    return int(np.count_nonzero(np.abs(terms) > 0))


def _summarises(value: float, terms: np.ndarray, or_median: bool) -> bool:
    if _is_sum(value, terms, _ROUNDED):
        return True
    terms = terms[~np.isnan(terms)]
    if not len(terms):
        return False
    if _rounds_to(_sum(terms) / len(terms), value):
        return True
    return or_median and _rounds_to(float(np.median(terms)), value)


def _rounds_to(average: float, value: float) -> bool:
    if abs(average - value) <= _ROUNDED * abs(value):
        return True
    return value != 0 and value in (round(average, 1), round(average, 2))


def _labels_are_borne_out(table: _Figures, marked: np.ndarray) -> bool:
    """Whether the numbers show most of the rows that one column calls totals to be such."""
    tried = np.flatnonzero(marked)[:_LABELS_TRIED].tolist()
    if not tried or 2 * marked.sum() > len(marked):
        return False
    others = np.flatnonzero(~marked)
    stretches = np.flatnonzero(np.diff(others) > 1)[:_LABELS_TRIED] + 1
    runs = np.split(others, stretches)
    starts = [run[0] for run in runs]
    borne_out = 0
    for row in tried:
        below = int(np.searchsorted(starts, row))
        beside = runs[max(below - 1, 0) : below + 1]
        if len(runs) == 2:
            beside.append(others)
        if any(_is_labelled_total(table, row, run) for run in beside if len(run) > 1):
            borne_out += 1
    return 2 * borne_out > len(tried)


def _is_labelled_total(table: _Figures, row: int, run: Run) -> bool:
    columns = table.filled(row)
    if any(_count(column[run]) >= _FEWEST_TERMS and _is_sum(column[row], column[run], _EXACT) for column in columns):
        return True
    # Totals that were typed in, and not kept up to date, are no sums but still dwarf the data.
    far = [column for column in columns if _count(column[run]) >= _FEWEST_TERMS and _dwarfs(column[row], column[run])]
    if 2 * len(far) > len(columns) and table.levels_allow(row, run):
        return True
    # An ordinary row often equals the median of a yes/no column and of one more.
    varied = [column for column in columns if len(np.unique(column[run][:100])) > _FEWEST_TERMS]
    return table.sums_up(row, run, or_median=len(varied) > 1)


def _dwarfs(value: float, terms: np.ndarray) -> bool:
    return is_far(value, *extremes(terms))


@dataclass(frozen=True)
class _Sum:
    """A row that, in one column, is the sum of a run of others."""

    row: int
    rows_summed: int
    terms: int  # the values among them that add something
    throughout: bool  # the other columns agree


def _as_sum(table: _Figures, column: np.ndarray, row: int, run: Run, signed: bool) -> _Sum | None:
    """With values of both signs, sums stay small and are often matched by chance, so more is asked of them."""
    terms = column[run]
    if not _is_sum(column[row], terms, _EXACT if signed else _ROUNDED):
        return None
    lowest, highest = extremes(terms)
    if signed and lowest <= column[row] <= highest:
        return None
    found = _Sum(row, len(terms), _count(terms), throughout=table.sums_up(row, run))
    telling = not signed and found.terms >= _FEWEST_TERMS and _is_sum(column[row], terms, _EXACT)
    return found if found.throughout or telling else None


def _unlabelled_totals(table: _Figures, file: str, as_is: Collection[str]) -> list[int]:
    """The positions of rows that add up most of the table. If they do so in only some columns, the user is asked."""
    refusal = None
    for name, column in table.numbers.items():
        if name in as_is:
            continue
        for sums in _readings(table, column):
            if not _add_up_the_table(sums, len(column)):
                continue
            rows = [each.row for each in sums]
            if all(each.throughout for each in sums):
                return rows
            if refusal is None and sum(each.terms for each in sums) >= _TERMS_BEYOND_CHANCE:
                place = Place(file, name, table.rows.to_numpy())
                way_out = f"remove any rows of totals from the data, or keep them with {place.as_is}"
                refusal = place.refusal("has the total of other rows", np.sort(rows), way_out)
    if refusal:
        raise refusal
    return []


def _add_up_the_table(sums: Sequence[_Sum], length: int) -> bool:
    """Sums of many values must span half of the table; sums of few, all of it but a grand total."""
    terms = sum(each.terms for each in sums if each.terms > 1)
    spanned = sum(each.rows_summed + 1 for each in sums)
    if terms >= _TERMS_BEYOND_CHANCE:
        return 2 * spanned >= length
    return terms >= _FEWEST_TERMS and spanned >= length - 1


def _readings(table: _Figures, column: np.ndarray) -> Iterator[list[_Sum]]:
    """The ways to see totals in a column: one of all other rows, one under each group, or one over each group."""
    lowest, highest = extremes(column)
    if np.isnan(highest):
        return
    signed = lowest < 0
    whole = _sum(column)
    for row in {0, len(column) - 1, int((column == highest).argmax())}:
        value = float(column[row])
        if value and abs(whole - 2 * value) <= _ROUNDED * abs(value):
            found = _as_sum(table, column, row, np.delete(np.arange(len(column)), row), signed)
            yield [found] if found else []
    if signed:
        return
    for skipped in (0, 1):  # a grand total may come first
        yield _subtotals(table, column, range(skipped, len(column)), highest)
        yield _subtotals(table, column, range(len(column) - 1 - skipped, -1, -1), highest)


def _subtotals(table: _Figures, column: np.ndarray, rows: range, highest: float) -> list[_Sum]:
    """Walk along `rows`, adding up, and start afresh at each row that holds the sum so far."""
    sums: list[_Sum] = []
    pending = 0.0  # of the subtotals that no higher total has taken in
    lone = 0  # groups of one, which may be no more than repeated rows
    while lone <= len(sums) // 2 + _FEWEST_TERMS and (found := _next_sum(table, column, rows, highest)):
        sums.append(found)
        pending += float(column[found.row])
        rows = rows[found.rows_summed + 1 :]
        if found.terms < 2:
            lone += 1
        elif rows and abs(column[rows[0]] - pending) <= _EXACT * pending:
            sums.append(_Sum(rows[0], rows_summed=0, terms=0, throughout=True))
            pending = 0.0
            rows = rows[1:]
    return sums


def _next_sum(table: _Figures, column: np.ndarray, rows: range, highest: float) -> _Sum | None:
    """No value is negative, so the search ends once the running sum has passed the highest."""
    searched = 0
    while searched < len(rows):
        window = rows[: 4 * searched + 64]
        values = np.nan_to_num(column[np.arange(window.start, window.stop, window.step)])
        with np.errstate(over="ignore", invalid="ignore"):
            before = values.cumsum() - values
            matches = np.flatnonzero((values > 0) & (np.abs(before - values) <= _ROUNDED * values))
        for position in matches[matches >= searched].tolist():
            first, last = sorted([rows[0], rows[position - 1]])
            if found := _as_sum(table, column, rows[position], slice(first, last + 1), signed=False):
                return found
        if before[-1] > (1 + _ROUNDED) * highest:
            return None
        searched = len(window)
    return None
