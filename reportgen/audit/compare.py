"""Set stored results beside recomputed ones. The stored side may hold anything that JSON can."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TypeGuard

from reportgen.audit.check_outcomes import ABSENT, Discrepancy, StandIn
from reportgen.audit.staircase import redundant_places
from reportgen.results.json import JsonObject
from reportgen.results.tables import ROW_TYPES, Results

RELATIVE = 1e-6
ROUNDING = 1e-10
_LARGEST = 1e308
_SMALLEST = 1e-300

# The fields that say what a row is about. Rows that share them, such as a curve's points, are matched in order.
_IDENTITY = (
    "model",
    "sample",
    "name",
    "measure",
    "term",
    "at",
    "group",
    "against",
    "column",
    "level",
    "code",
    "step",
    "horizon",
)
# Differences are listed in this order, and then in that of the results.
_FIRST_TABLES = ("criteria", "measures", "differences", "coefficients", "tests", "samples", "models")
_NO_TABLES = ("format", "provenance")


@dataclass(frozen=True, kw_only=True)
class RowDifference:
    """One difference, with the row that it lies in."""

    table: str
    row: Mapping[str, object]  # as recomputed; as stored only if it has no counterpart
    field: str | None  # None where only one side has the row
    what: str
    stored: object
    recomputed: object

    @property
    def discrepancy(self) -> Discrepancy:
        return Discrepancy(self.table, self.what, self.stored, self.recomputed)

    def text(self, name: str) -> str:
        """The row's text in this field, if it has any."""
        value = self.row.get(name)
        return value if isinstance(value, str) else ""


@dataclass(frozen=True)
class Scope:
    """What is left out of a comparison."""

    wording: frozenset[str] = frozenset()  # "table.field", for text that may be worded otherwise
    # Whether the report may lack this table, or this field of it; and whether it may have ones that we lack.
    may_lack: Callable[[str, str | None], bool] = lambda table, name: False
    may_add: bool = False


def is_number(value: object) -> TypeGuard[float]:
    return isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < _LARGEST


def agree(stored: object, computed: object, floor: float = ROUNDING) -> bool:
    if not (is_number(stored) and is_number(computed)):
        return type(stored) is type(computed) and stored == computed
    if isinstance(stored, int) and isinstance(computed, int):
        return stored == computed
    return math.isclose(stored, computed, rel_tol=RELATIVE, abs_tol=floor)


def differing_values(
    stored: object, computed: object, equal: Callable[[object, object], bool], place: str = ""
) -> Iterator[tuple[str, object, object]]:
    """The place and both values of each difference, at any depth."""
    if isinstance(stored, list) and isinstance(computed, list):
        stored = dict(enumerate(stored, 1))
        computed = dict(enumerate(computed, 1))
    if isinstance(stored, dict) and isinstance(computed, dict):
        for key in computed | stored:
            inner = f"{place}.{key}" if place else str(key)
            yield from differing_values(stored.get(key, ABSENT), computed.get(key, ABSENT), equal, inner)
    elif not equal(stored, computed):
        yield place, stored, computed


@dataclass
class ResultsComparison:
    scope: Scope = field(default_factory=Scope)
    malformed: list[Discrepancy] = field(default_factory=list)  # tables and fields that are missing, extra or no tables
    changes: list[RowDifference] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)  # tables and fields that the report has, and we do not
    agreeing: int = 0  # numbers
    # By table, the stored row of each recomputed row's place.
    counterparts: dict[str, dict[int, JsonObject]] = field(default_factory=dict)

    def of(self, stored: JsonObject, computed: JsonObject) -> "ResultsComparison":
        first = [table for table in _FIRST_TABLES if table in computed]
        for table in dict.fromkeys([*first, *computed, *stored]):
            if table in _NO_TABLES:
                continue
            if table in stored and table in computed:
                self._table(table, stored[table], computed[table])
            else:
                self._one_sided(table, None, is_stored=table in stored)
        return self

    def _one_sided(self, table: str, name: str | None, is_stored: bool) -> None:
        if is_stored and self.scope.may_add:
            self.skipped.append(f"{table}.{name}" if name else table)
        elif is_stored or not self.scope.may_lack(table, name):
            what = f"field {name}" if name else "the whole table"
            self.malformed.append(Discrepancy(table, what, *_unmatched(is_stored)))

    def _table(self, table: str, stored: object, computed: JsonObject | list[JsonObject]) -> None:
        if isinstance(computed, dict):
            stored = [stored]
            computed = [computed]
        if not (isinstance(stored, list) and all(isinstance(row, dict) for row in stored)):
            self.malformed.append(Discrepancy(table, "the whole table", stored, StandIn("a table")))
            return
        stored, computed = ([_with_cutoff_as_number(row) for row in rows] for rows in (stored, computed))
        names = self._shared_fields(table, stored, computed) if stored and computed else list(_IDENTITY)
        identity = [each for each in _IDENTITY if each in names]
        theirs = {label: stored[place] for place, label in _labels(stored, identity)}
        counterparts = self.counterparts.setdefault(table, {})
        for place, label in _labels(computed, identity):
            if label in theirs:
                counterparts[place] = theirs.pop(label)
                self._row(table, label, counterparts[place], computed[place], names)
            else:
                self._lone_row(table, label, computed[place], is_stored=False)
        for label, row in theirs.items():
            self._lone_row(table, label, row, is_stored=True)

    def _shared_fields(self, table: str, stored: list[JsonObject], computed: list[JsonObject]) -> list[str]:
        theirs = {name for row in stored for name in row}
        ours = computed[0].keys()
        for name in sorted(theirs ^ ours):
            self._one_sided(table, name, is_stored=name in theirs)
        return [name for name in ours if name in theirs and f"{table}.{name}" not in self.scope.wording]

    def _lone_row(self, table: str, label: str, row: JsonObject, is_stored: bool) -> None:
        theirs, ours = _unmatched(is_stored)
        self.changes.append(RowDifference(table=table, row=row, field=None, what=label, stored=theirs, recomputed=ours))

    def _row(self, table: str, label: str, stored: JsonObject, computed: JsonObject, names: list[str]) -> None:
        for name in names:
            equal = partial(self._equal, _floor(table, computed, name))
            for place, theirs, ours in differing_values(stored.get(name, ABSENT), computed[name], equal, name):
                what = f"{label}, {place}" if label else place
                change = RowDifference(table=table, row=computed, field=name, what=what, stored=theirs, recomputed=ours)
                self.changes.append(change)

    def _equal(self, floor: float, stored: object, computed: object) -> bool:
        is_equal = agree(stored, computed, floor)
        if is_equal and is_number(computed):
            self.agreeing += 1
        return is_equal


def _with_cutoff_as_number(row: JsonObject) -> JsonObject:
    """A point on a ROC curve names its cut-off in text. One that the data chose may differ in its last digits."""
    if row.get("name") == "roc_cutoffs" and isinstance(row.get("group"), str):
        with suppress(ValueError):
            return row | {"group": float(row["group"])}
    return row


def _unmatched(is_stored: bool) -> tuple[StandIn, StandIn]:
    return (StandIn("an extra entry"), ABSENT) if is_stored else (ABSENT, StandIn("an entry"))


def _floor(table: str, row: JsonObject, name: str) -> float:
    """Below this, a difference is rounding about zero. Tiny p-values and coefficients are not zeros."""
    if name == "p_value":
        return _SMALLEST
    scale = row.get("se") or 1
    return ROUNDING * (scale if table == "coefficients" else max(scale, 1))


def _labels(rows: Sequence[JsonObject], identity: Sequence[str]) -> Iterator[tuple[int, str]]:
    """The place of each row that is compared, and what it is called."""
    redundant = redundant_places(rows)
    seen: Counter[str] = Counter()
    for place, row in enumerate(rows):
        if place in redundant:
            continue
        label = ", ".join(_named(name, row[name]) for name in identity if row.get(name) is not None)
        seen[label] += 1
        yield place, label if seen[label] == 1 else f"{label}, row {seen[label]}"


def _named(name: str, value: object) -> str:
    return f"{name} {value:g}" if is_number(value) else f"{name} {value}"


def with_stored_digits(results: Results, comparison: ResultsComparison) -> Results:
    """With the stored value wherever the two agree, so that a last digit cannot tip a printed number or a figure."""
    return _with_stored(results, comparison, lambda stored, ours: isinstance(ours, float) and agree(stored, ours, 0))


def with_stored_numbers(results: Results, comparison: ResultsComparison) -> Results:
    """With the stored number wherever both have one, as the report's own release would have printed them."""

    def is_taken(stored: object, ours: object) -> bool:
        return is_number(stored) and type(stored) is type(ours)

    return _with_stored(results, comparison, is_taken)


def _with_stored(
    results: Results, comparison: ResultsComparison, is_taken: Callable[[object, object], bool]
) -> Results:
    tables = {}
    for table, counterparts in comparison.counterparts.items():
        if table not in ROW_TYPES:
            continue
        rows = results.table(table)
        for place, stored in counterparts.items():
            ours = vars(rows[place])
            taken = {
                name: stored[name] for name in ours if name not in _IDENTITY and is_taken(stored.get(name), ours[name])
            }
            rows[place] = replace(rows[place], **taken)
        tables[table] = rows
    return results.with_tables(tables)
