"""Set stored results beside recomputed ones. The stored side may hold anything that JSON can."""

import math
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from reportgen.results.tables import Results

RELATIVE, ROUNDING = 1e-6, 1e-10
_LARGEST, _SMALLEST, _LONGEST_SHOWN = 1e308, 1e-300, 280

# The fields that say what a row is about. Rows that share them, such as a curve's points, are matched in order.
_IDENTITY = ("model", "sample", "name", "measure", "term", "at", "group", "against", "column", "level", "code", "step")
# What every report of format 1 has, so that no report can lack it by being older.
_CORE_TABLES = (
    "measures",
    "differences",
    "criteria",
    "coefficients",
    "tests",
    "samples",
    "models",
    "findings",
    "curves",
)
_CORE_FIELDS = {"estimate", "se", "lower", "upper", "statistic", "p_value", "rows", "used", "events", "verdict", "y"}
_PROSE = {"text", "label", "meaning", "definitions", "criterion"}


@dataclass(frozen=True, repr=False)
class Described:
    """Words that stand in for a value."""

    words: str

    def __repr__(self) -> str:
        return self.words


ABSENT = Described("nothing")


@dataclass(frozen=True)
class Discrepancy:
    part: str  # "input", "provenance", "study.toml", a table of the results, "printed text" or "figures"
    what: str
    stored: Any
    recomputed: Any
    basis: str = "recomputed"

    def __str__(self) -> str:
        return f"{self.what}: the report has {_shown(self.stored)}; {self.basis} {_shown(self.recomputed)}"


def _shown(value: Any) -> str:
    text = "null" if value is None else f'"{value}"' if isinstance(value, str) else repr(value)
    return text if len(text) <= _LONGEST_SHOWN else text[:_LONGEST_SHOWN] + "…"


def _is_number(value: Any) -> bool:
    return type(value) in (int, float) and abs(value) < _LARGEST


def agree(stored: Any, computed: Any, floor: float = ROUNDING) -> bool:
    if _is_number(stored) and _is_number(computed):
        is_count = isinstance(stored, int) and isinstance(computed, int)
        return stored == computed if is_count else math.isclose(stored, computed, rel_tol=RELATIVE, abs_tol=floor)
    return type(stored) is type(computed) and stored == computed


def differing_values(
    stored: Any, computed: Any, equal: Callable[[Any, Any], bool], place: str = ""
) -> Iterator[tuple[str, Any, Any]]:
    """The place and both values of each difference, at any depth."""
    if isinstance(stored, list) and isinstance(computed, list):
        stored, computed = dict(enumerate(stored, 1)), dict(enumerate(computed, 1))
    if isinstance(stored, dict) and isinstance(computed, dict):
        for key in computed | stored:
            inner = f"{place}.{key}" if place else str(key)
            yield from differing_values(stored.get(key, ABSENT), computed.get(key, ABSENT), equal, inner)
    elif not equal(stored, computed):
        yield place, stored, computed


def _floor(table: str, row: dict[str, Any], name: str) -> float:
    """Below this, a difference is rounding about zero. Tiny p-values and coefficients are not zeros."""
    if name == "p_value":
        return _SMALLEST
    scale = row.get("se") or 1
    return ROUNDING * (scale if table == "coefficients" else max(scale, 1))


def _by_identity(rows: list[dict[str, Any]], names: list[str]) -> dict[str, dict[str, Any]]:
    seen: Counter[str] = Counter()
    found = {}
    for row in rows:
        stated = ((name, row[name]) for name in names if row.get(name) is not None)
        label = ", ".join(f"{name} {f'{value:g}' if _is_number(value) else value}" for name, value in stated)
        seen[label] += 1
        found[label if seen[label] == 1 else f"{label}, row {seen[label]}"] = row
    return found


@dataclass
class Comparison:
    """Another release may have other tables, fields and wording: those are skipped, and named."""

    same_release: bool
    discrepancies: list[Discrepancy] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    numbers: int = 0

    def of(self, stored: dict[str, Any], computed: dict[str, Any]) -> "Comparison":
        for table in dict.fromkeys([*_CORE_TABLES, *computed, *stored]):
            if table in ("format", "provenance"):
                continue
            if table in stored and table in computed:
                self._table(table, stored[table], computed[table])
            else:
                self._one_sided(table, None, table in stored)
        return self

    def _one_sided(self, table: str, name: str | None, is_stored: bool) -> None:
        if self.same_release or (table in _CORE_TABLES and name in (None, *_CORE_FIELDS) and not is_stored):
            self._add_unmatched(table, f"field {name}" if name else "the whole table", is_stored)
        else:
            self.skipped.append(f"{table}.{name}" if name else table)

    def _add_unmatched(self, table: str, what: str, is_stored: bool) -> None:
        sides = (Described("an extra entry"), ABSENT) if is_stored else (ABSENT, Described("an entry"))
        self.discrepancies.append(Discrepancy(table, what, *sides))

    def _table(self, table: str, stored: Any, computed: Any) -> None:
        if isinstance(computed, dict):
            stored, computed = [stored], [computed]
        if not (isinstance(stored, list) and all(isinstance(row, dict) for row in stored)):
            self.discrepancies.append(Discrepancy(table, "the whole table", stored, Described("a table")))
            return
        names = self._shared_fields(table, stored, computed) if stored and computed else list(_IDENTITY)
        theirs, ours = (
            _by_identity(rows, [each for each in _IDENTITY if each in names]) for rows in (stored, computed)
        )
        for label in ours | theirs:
            if label in ours and label in theirs:
                self._row(table, label, theirs[label], ours[label], names)
            else:
                self._add_unmatched(table, label, label in theirs)

    def _shared_fields(self, table: str, stored: list[dict], computed: list[dict]) -> list[str]:
        theirs, ours = {name for row in stored for name in row}, computed[0].keys()
        for name in sorted(theirs ^ ours):
            self._one_sided(table, name, name in theirs)
        return [name for name in ours if name in theirs and (self.same_release or name not in _PROSE)]

    def _row(self, table: str, label: str, stored: dict, computed: dict, names: list[str]) -> None:
        for name in names:
            equal = partial(self._equal, _floor(table, computed, name))
            for place, theirs, ours in differing_values(stored.get(name, ABSENT), computed[name], equal, name):
                self.discrepancies.append(Discrepancy(table, f"{label}, {place}".removeprefix(", "), theirs, ours))

    def _equal(self, floor: float, stored: Any, computed: Any) -> bool:
        self.numbers += _is_number(computed)
        return agree(stored, computed, floor)


def with_stored_digits(results: Results, stored: dict[str, Any]) -> Results:
    """With the stored value wherever the two agree, so that a last digit cannot tip a printed number or a figure."""
    tables = {
        name: tuple(map(_row_as_stored, rows, stored[name]))
        for name, rows in vars(results).items()
        if isinstance(rows, tuple) and name != "scatters"
        if isinstance(stored.get(name), list) and len(stored[name]) == len(rows)
    }
    return replace(results, **tables)  # type: ignore[arg-type]


def _row_as_stored(row: Any, stored: Any) -> Any:
    theirs = stored if isinstance(stored, dict) else {}
    numbers = (name for name, value in vars(row).items() if isinstance(value, float) and name != "at")
    return replace(row, **{name: theirs[name] for name in numbers if agree(theirs.get(name), getattr(row, name), 0)})
