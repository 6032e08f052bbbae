"""Columns of dates. A pattern cuts each cell into its day and its time of day, and pandas parses both."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.data.files.factors import encoded, spelt_out
from reportgen.data.files.far_values import extremes
from reportgen.data.files.faults import Place
from reportgen.data.files.missing import MissingCodes
from reportgen.data.files.raw import RawTable
from reportgen.data.table import Note, Request
from reportgen.errors import setting
from reportgen.spelling import PADDING, tidy

_MONTHS = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
_MONTH = rf"(?:{_MONTHS})[a-z]*\.?"
_NTH = r"\d\d?(?:st|nd|rd|th)?"
_YEAR = r"(?:\d{4}|\d\d)"
_DAYS = (
    r"\d{4}[-/.]\d\d?[-/.]\d\d?",
    rf"\d\d?[-/.] ?\d\d?[-/.] ?{_YEAR}",
    rf"{_NTH}[-/. ]*{_MONTH}[-/, ]*{_YEAR}",
    rf"{_MONTH}[-/ ]*{_NTH}[-/, ]+{_YEAR}",
    rf"\d{{4}}[-/ ]?{_MONTH}[-/ ]?\d\d?",
)
_WEEKDAY = r"(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? +"
_CLOCK = r"\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[ap]m)?(?: ?(?:z|utc|gmt|[-+]\d\d(?::?\d\d)?))?"
DATE_CELL = rf"^(?:{_WEEKDAY})?(?P<day>{'|'.join(_DAYS)})(?:[t :,]+(?P<clock>{_CLOCK}))?$"
_PART = re.compile(rf"\d+|{_MONTHS}")
_PLAIN_FORMATS = ("%Y %m %d", "%d %b %Y", "%b %d %Y", "%Y %b %d")
_ORDER_FORMATS = {"day-first": "%d %m %Y", "month-first": "%m %d %Y"}

_MOMENT = "datetime64[us]"
_NO_DATE = np.datetime64("NaT", "us")
_YEARS = range(1800, 2200)
_SPREADSHEET_ZERO = np.array(["1899-12-30", "1899-12-31", "1900-01-01"], _MOMENT)
_FAR = np.timedelta64(3_650, "D")
_MONTHS_IN_YEAR = 12
_CONCLUSIVE = 0.2  # the share of a column that shows its order beyond a few slips; about 0.6 do in real dates
_FEWEST_ALIKE = 10  # with fewer dates, none may have a day over 12 by chance


@dataclass(frozen=True)
class _Fault:
    cells: np.ndarray  # marks the distinct cells
    what: str
    way_out: str


@dataclass(frozen=True)
class Dates:
    """A column of dates, in which a cell that has a fault is missing."""

    spellings: pa.Array
    moments: np.ndarray  # of each spelling
    places: np.ndarray  # each row's spelling, or -1
    faults: Sequence[_Fault]
    notes: Sequence[Note] = ()

    @property
    def values(self) -> np.ndarray:
        return np.append(self.moments, _NO_DATE)[self.places]

    @property
    def unreadable(self) -> np.ndarray:
        return self._rows(np.any([each.cells for each in self.faults], axis=0))

    def _rows(self, cells: np.ndarray) -> np.ndarray:
        return np.append(cells, False)[self.places]

    def refuse_faults(self, place: Place) -> None:
        for fault in self.faults:
            rows = self._rows(fault.cells)
            if rows.any():
                shown = tidy(self.spellings[int(self.places[rows.argmax()])].as_py())[:40]
                way_out = fault.way_out or f"correct it, or declare it missing with {setting('missing_codes', [shown])}"
                raise place.refusal(f'has "{shown}", {fault.what},', rows, way_out)


@dataclass(frozen=True)
class _Cells:
    """The distinct cells of a column of dates, read in both orders of day and month."""

    spellings: pa.Array
    places: np.ndarray
    missing: np.ndarray
    plain: np.ndarray  # those that have one reading, such as ISO dates
    by_order: dict[str, np.ndarray]  # the others
    short_year: np.ndarray

    @cached_property
    def _counts(self) -> np.ndarray:
        return np.bincount(self.places + 1, minlength=len(self.spellings) + 1)[1:]

    @cached_property
    def ordered(self) -> np.ndarray:
        """Which are written with the day and the month first, as numbers."""
        return np.any([~np.isnat(each) for each in self.by_order.values()], axis=0)

    @property
    def either_way(self) -> np.ndarray:
        one, other = self.by_order.values()
        return ~np.isnat(one) & ~np.isnat(other) & (one != other)

    def shown_order(self, least_share: float = 0) -> str | None:
        """The order in which more cells are dates, by more than this share of them."""
        counts = {order: self._counts[~np.isnat(each)].sum() for order, each in self.by_order.items()}
        lead = max(counts.values()) - min(counts.values())
        return max(counts, key=counts.__getitem__) if lead > least_share * self._counts[self.ordered].sum() else None

    @property
    def half_converted(self) -> bool:
        """A spreadsheet that expects the other order swaps the dates that it can read, and leaves the rest as text."""
        one, other = self.by_order.values()
        left_as_text = self.ordered & (np.isnat(one) != np.isnat(other))
        if not self.ordered.any() or (left_as_text != self.ordered).any():
            return False
        days = pd.DatetimeIndex(self.plain[~np.isnat(self.plain)]).day
        return len(days) >= _FEWEST_ALIKE and days.max() <= _MONTHS_IN_YEAR


def _parsed(texts: Sequence[str], form: str) -> np.ndarray:
    return pd.to_datetime(pd.Index(texts, dtype=object), format=form, errors="coerce").to_numpy(_MOMENT)


def _since_midnight(clocks: pa.Array) -> np.ndarray:
    """A time with an offset is taken to UTC."""
    distinct, places = encoded(pa.chunked_array([clocks]))
    stamps = [f"1970-01-01 {each.upper()}".strip() for each in distinct.to_pylist()]
    moments = pd.to_datetime(pd.Index(stamps, dtype=object), format="mixed", utc=True, errors="coerce")
    return np.append(moments.tz_localize(None).to_numpy(_MOMENT), _NO_DATE)[places] - np.datetime64(0, "us")


def _in_full(parts: list[str], latest_year: int) -> str:
    """With a year of two digits as the last such year up to the latest."""
    if not _has_short_year(parts):
        return " ".join(parts)
    year = latest_year - (latest_year - int(parts[-1])) % 100
    return f"{parts[0]} {parts[1]} {year}"


def _has_short_year(parts: list[str]) -> bool:
    return all(len(part) < 4 for part in parts)


def _cells(texts: pa.ChunkedArray, missing: MissingCodes, latest_year: int) -> _Cells | None:
    """None unless most of the distinct cells are written like dates."""
    if not pc.any(pc.match_substring_regex(texts, "|".join(_DAYS), ignore_case=True)).as_py():
        return None
    spellings, places = encoded(texts)
    trimmed = pc.utf8_lower(pc.utf8_trim(spellings, PADDING))
    parts = pc.extract_regex(trimmed, DATE_CELL)
    written = parts.is_valid().to_numpy(zero_copy_only=False)
    if not written.any():
        return None
    codes = pa.array([word.lower() for word in missing.words], trimmed.type)
    absent = pc.is_in(trimmed, codes).to_numpy(zero_copy_only=False, writable=True)
    absent[~written] = missing.among(spellings.filter(~written).to_pylist())
    if np.sum(written & ~absent) < max(1, np.sum(~written & ~absent)):
        return None

    days, day_places = encoded(pa.chunked_array([pc.struct_field(parts, "day")]))
    day_places = np.where(absent, -1, day_places)
    split = [_PART.findall(each) for each in days.to_pylist()]
    in_full = [_in_full(each, latest_year) for each in split]
    clock = _since_midnight(pc.struct_field(parts, "clock"))

    def read(*forms: str) -> np.ndarray:
        readings = np.fmax.reduce([_parsed(in_full, form) for form in forms])
        return np.append(readings, _NO_DATE)[day_places] + clock

    by_order = {order: read(form) for order, form in _ORDER_FORMATS.items()}
    short_year = np.array([*map(_has_short_year, split), False])[day_places]
    return _Cells(spellings, places, absent, read(*_PLAIN_FORMATS), by_order, short_year)


def _placeholders(moments: np.ndarray) -> np.ndarray:
    """Dates such as 9999-12-31, and day 0 of a spreadsheet if all others are far from it."""
    years = pd.DatetimeIndex(moments).year
    outside = (years < _YEARS.start) | (years >= _YEARS.stop)
    zeros = np.isin(moments, _SPREADSHEET_ZERO)
    has_neighbours = (moments[~zeros & ~outside] < _SPREADSHEET_ZERO[-1] + _FAR).any()
    return outside if has_neighbours else outside | zeros


def from_day_counts(numbers: np.ndarray, origin: str, place: Place) -> np.ndarray:
    """A fraction of a day is a time of day, to the second."""
    start = np.datetime64(origin, "us")
    first, last = ((np.datetime64(str(year)) - start) / np.timedelta64(1, "D") for year in (_YEARS[0], _YEARS[-1]))
    if (outside := (numbers < first) | (numbers > last)).any():
        way_out = f"correct {setting('date_origins')}, or declare the number in {setting('missing_codes')}"
        raise place.refusal(f"has a count of days from {origin} that is no likely date", outside, way_out)
    return start + pd.to_timedelta(numbers, "D").round("s").to_numpy("timedelta64[us]")


def from_digits(numbers: np.ndarray) -> np.ndarray | None:
    """Numbers such as 19680131 as dates, if all are."""
    low, high = extremes(numbers)
    if not _YEARS.start * 10_000 < low <= high < _YEARS.stop * 10_000:
        return None
    places, distinct = pd.factorize(numbers)
    moments = _parsed([f"{each:.15g}" for each in distinct], "%Y%m%d")
    return None if np.isnat(moments).any() else np.append(moments, _NO_DATE)[places]


@dataclass(frozen=True)
class Calendar:
    """Reads dates from all rows of a file, since any of them may settle whether the day or the month is first."""

    table: RawTable
    request: Request
    _read: dict[str, _Cells | None] = field(default_factory=dict)

    def dates(self, name: str, rows: np.ndarray) -> Dates | None:
        """Of these rows, by their numbers. None if the column does not hold dates."""
        cells = self._cells(name)
        if cells is None:
            return None
        dates = self._dates(name, cells)
        if len(rows) == len(self.table.rows):
            return dates
        return replace(dates, places=dates.places[self.table.rows.searchsorted(rows)])

    def _cells(self, name: str) -> _Cells | None:
        column = self.table.columns.get(name)
        if column is None or column.texts is None:
            return None
        if name not in self._read:
            latest_year = self.request.latest_year or _YEARS.stop - 100
            self._read[name] = _cells(spelt_out(column), MissingCodes.of(name, self.request), latest_year)
        return self._read[name]

    def _order_elsewhere(self) -> str | None:
        columns = filter(None, map(self._cells, self.request.expressed))
        shown = {each.shown_order() for each in columns} - {None}
        return shown.pop() if len(shown) == 1 else None

    def _order(self, cells: _Cells) -> str | None:
        """The column decides if it leaves no doubt; else the setting; else a few of its cells; else other columns."""
        return cells.shown_order(_CONCLUSIVE) or self.request.dates or cells.shown_order() or self._order_elsewhere()

    def _dates(self, name: str, cells: _Cells) -> Dates:
        order = self._order(cells)
        readings = [cells.by_order[order]] if order else cells.by_order.values()
        moments = np.fmax.reduce([cells.plain, *readings])
        faults = list(self._faults(name, cells, order, moments))
        moments[np.any([each.cells for each in faults], axis=0)] = _NO_DATE
        notes = []
        values = {"file": self.table.name, "column": name}
        if order and cells.either_way.any() and self._order_elsewhere() not in (None, order):
            notes.append(Note("date_order", values | {"order": order}, doubt=True))
        if cells.short_year.any() and (latest := self.request.latest_year):
            notes.append(Note("century", values | {"earliest": latest - 99, "latest": latest}))
        return Dates(cells.spellings, moments, cells.places, faults, notes)

    def _faults(self, name: str, cells: _Cells, order: str | None, moments: np.ndarray) -> Iterator[_Fault]:
        if not self.request.latest_year:
            way_out = (
                "export the years with four digits or, if the last two digits are the year, give the latest year that "
                f"any date can be in, as in {setting('latest_year', 2026)}"
            )
            yield _Fault(cells.short_year, "whose century is not written", way_out)
        if order is None:
            way_out = f"say which with {setting('dates', 'day-first')} or {setting('dates', 'month-first')}"
            yield _Fault(cells.either_way, "in which the day or the month could be first", way_out)
        yield _Fault(np.isnat(moments) & cells.ordered, f"which is no date if the column is {order}", "")
        yield _Fault(np.isnat(moments) & ~cells.missing, "which is no date", "")
        if self.request.is_as_is(name):
            return
        yield _Fault(_placeholders(moments), "which seems to stand for a date that is not known", "")
        if cells.half_converted:
            what = "beside dates with no day over 12, as when a spreadsheet has swapped the days and months of those"
            way_out = f"export the dates again, or set {setting('as_is', [name])} if they are right"
            yield _Fault(~np.isnat(moments), what, way_out)
