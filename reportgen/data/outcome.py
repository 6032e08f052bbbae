"""Code the outcome the same way in every file, or refuse to guess."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from operator import attrgetter

import numpy as np
import pandas as pd

from reportgen.data.sample import Response
from reportgen.data.table import Table
from reportgen.errors import InputError, first_rows, listing, nearest, setting
from reportgen.formula.levels import TRUTH, level_text
from reportgen.kernels.follow_up import CENSORED, EVENT
from reportgen.spelling import folded
from reportgen.study.schema import Outcome

_FEW_CODES = 5  # whole numbers with no more values than this could be classes as well as amounts
_SAME_TIME = 1.5e-8  # times this close, relative to their mean, differ only by rounding (as in R's survival)


def canonical(value: object) -> str:
    """One spelling for 1, 1.0, "1", yes and TRUE, and for words that differ by case or padding."""
    text = _spelling(value)
    return level_text(TRUTH[text]) if text in TRUTH else text


def _spelling(value: object) -> str:
    """As `canonical`, but yes is not yet 1."""
    try:
        return level_text(float(str(value)))
    except ValueError:
        return folded(str(value))


@dataclass(frozen=True)
class Coding:
    type: str
    event: str | None = None  # as the data spell it
    competing: tuple[str, ...] = ()
    statuses: Sequence[Mapping[object, int]] = ()  # for each table, the status of each value

    @property
    def other_values(self) -> set[str]:
        """Those that are not the event, in canonical spelling."""
        return {canonical(value) for table in self.statuses for value, status in table.items() if status != EVENT}


def type_name(outcome: Outcome, tables: Sequence[Table]) -> str:
    """As the study gives it, or as the values make plain."""
    if outcome.type:
        return outcome.type
    if outcome.time:
        return "survival"
    columns = [table.frame[outcome.column].dropna() for table in tables]
    if outcome.event is not None or any(column.dtype != float for column in columns):
        return "binary"
    counts = pd.concat(columns).value_counts()
    if len(counts) <= 2:
        return "binary"
    mostly_binary = counts.reindex([0, 1], fill_value=0).sum() > 0.9 * counts.sum() and len(counts) <= 2 * _FEW_CODES
    if mostly_binary or (len(counts) <= min(_FEW_CODES, counts.sum() / 2) and (counts.index % 1 == 0).all()):
        raise InputError(
            f'The outcome "{outcome.column}" of {tables[0].name} has only the values '
            f"{listing(map(level_text, sorted(counts.index)), 10, quote='')}: set {setting('type', 'continuous')} if "
            f"they are amounts, or leave two of them by declaring the others in {setting('missing_codes')}."
        )
    return "continuous"


@dataclass(frozen=True)
class _Value:
    """A value of the outcome in one table."""

    table: int
    raw: object
    rows: int
    code: float | None  # the number behind a label

    @property
    def text(self) -> str:
        return level_text(self.raw) if isinstance(self.raw, float) else str(self.raw)

    @property
    def names(self) -> set[str]:
        """What a study may call it."""
        return {canonical(self.raw), *(() if self.code is None else [canonical(self.code)])}

    def closeness(self, name: object) -> int:
        """3 if the name is its spelling, 2 if its code, 1 if only as 1 is yes; else 0. So with 1 = No, 1 is not Yes."""
        matches = (
            canonical(self.raw) == canonical(name),
            self.code is not None and _spelling(self.code) == _spelling(name),
            _spelling(self.raw) == _spelling(name),
        )
        return max((rank for rank, matched in enumerate(matches, 1) if matched), default=0)


def learn_coding(outcome: Outcome, kind: str, tables: Sequence[Table]) -> Coding:
    values = [
        _Value(place, raw, rows, table.codes.get(outcome.column, {}).get(raw))
        for place, table in enumerate(tables)
        for raw, rows in table.frame[outcome.column].value_counts().items()
        if rows
    ]
    refusals = _Refusals(outcome, kind, tables, values)
    statuses: dict[_Value, int] = {}
    for status, code in enumerate(outcome.competing, EVENT + 1):
        statuses |= dict.fromkeys(refusals.called(code, "competing"), status)
    rest = [value for value in values if value not in statuses]
    events = _plain_events(rest, refusals) if outcome.event is None else refusals.called(outcome.event, "event")
    if any(value in statuses for value in events):
        raise InputError(
            f'"{events[0].text}" cannot be both the event and a competing event: correct {setting("competing")}.'
        )
    others = [value for value in rest if value not in events]
    statuses |= dict.fromkeys(events, EVENT) | dict.fromkeys(others, CENSORED)
    refusals.check_files_agree(statuses)
    if outcome.event is not None:
        refusals.check_single(others)
    by_table = [
        {value.raw: status for value, status in statuses.items() if value.table == place}
        for place in range(len(tables))
    ]
    event = events[0].text if events else str(1 if outcome.event is None else outcome.event)
    competing = tuple(refusals.called(code, "competing")[0].text for code in outcome.competing)
    return Coding(kind, event, competing, by_table)


def _plain_events(values: Sequence[_Value], refusals: "_Refusals") -> list[_Value]:
    """With no event named, each file must hold 0/1, yes/no or true/false, as values or as the codes of labels."""
    events = []
    for table in {value.table for value in values}:
        own = [value for value in values if value.table == table]
        for meaning in (
            {value: canonical(value.raw) for value in own},
            {value: canonical(value.code) for value in own},
        ):
            if set(meaning.values()) <= {"0", "1"}:
                events += [value for value in own if meaning[value] == "1"]
                break
        else:
            raise refusals.no_event(own)
    return sorted(events, key=values.index)


@dataclass(frozen=True)
class _Refusals:
    outcome: Outcome
    kind: str
    tables: Sequence[Table]
    values: Sequence[_Value]

    def _subject(self, value: _Value) -> str:
        return f'The outcome "{self.outcome.column}" of {self.tables[value.table].name}'

    def called(self, name: object, key: str) -> list[_Value]:
        found = []
        for _, group in groupby(self.values, attrgetter("table")):
            closeness = {value: value.closeness(name) for value in group}
            found += [value for value, own in closeness.items() if own and own == max(closeness.values())]
        texts = list(dict.fromkeys(value.text for value in self.values))
        hint = nearest(str(name), texts)
        # Samples in which nobody had the event hold one value alone, which cannot be the event.
        if not found and self.values and (len(texts) > 1 or hint or key != "event"):
            raise InputError(
                f'{self._subject(self.values[0])} never has the value "{name}"{hint}: '
                f"name one of {listing(texts)} in {setting(key)}."
            )
        return found

    def no_event(self, values: Sequence[_Value]) -> InputError:
        expected = [value for value in values if canonical(value.raw) in ("0", "1")]
        if len(values) > 2 and (len(expected) == 2 or self.kind != "survival"):
            return self._third(
                [value for value in values if value not in expected] if len(expected) == 2 else values[2:]
            )
        texts = sorted(value.text for value in values)
        choices = " or ".join(setting("event", int(text) if text.isdecimal() else text) for text in texts[:3])
        competing = f", and list competing events in {setting('competing')}" * (len(values) > 2)
        return InputError(
            f"{self._subject(values[0])} holds {listing(texts)}, which does not say which is the event: "
            f"set {choices}{competing}."
        )

    def check_files_agree(self, statuses: Mapping[_Value, int]) -> None:
        """A label means the same in every file, and so does a code in a file that has no labels."""
        labelled = [value for value in statuses if value.code is not None]
        for one, other in ((one, other) for one in labelled for other in statuses if statuses[one] != statuses[other]):
            where = self.tables[other.table].name
            if one.table != other.table and _spelling(one.raw) == _spelling(other.raw):
                raise InputError(
                    f'{self._subject(one)} codes "{one.text}" as {one.code:g}, but {where} codes it otherwise: '
                    f"name the label, not its code, in {setting('event')}."
                )
            if one.code == other.raw and statuses[one] == EVENT and self._lacks_event(other.table, statuses):
                raise InputError(
                    f'{self._subject(one)} labels {one.code:g} as "{one.text}", but {where} has only the codes: '
                    f"if they mean the same there, set {setting('event', int(one.code or 0))}."
                )

    def _lacks_event(self, table: int, statuses: Mapping[_Value, int]) -> bool:
        return all(status != EVENT for value, status in statuses.items() if value.table == table)

    def check_single(self, others: Sequence[_Value]) -> None:
        """All that is not an event must be one value."""
        if others:
            usual = max((each for each in others if each.table == others[0].table), key=lambda each: each.rows)
            usual = next((each for each in others if each.table == usual.table and "0" in each.names), usual)
            odd = [
                each for each in others if each != usual and (each.table == usual.table or not each.names & usual.names)
            ]
            if odd:
                raise self._third(odd)

    def _third(self, odd: Sequence[_Value]) -> InputError:
        value, column = odd[0], self.tables[odd[0].table].frame[self.outcome.column]
        texts = sorted({each.text for each in self.values})
        way_out = f"correct those rows, or declare the value in {setting('missing_codes')}"
        if self.kind == "survival":
            way_out = f"list it in {setting('competing')} if it is a competing event, else {way_out}"
        elif len(texts) > _FEW_CODES and column.dtype == float:
            way_out = f"set {setting('type', 'continuous')}, or name a column with two values"
        return InputError(
            f'{self._subject(value)} has a third value, "{value.text}" '
            f"({first_rows(column.index[column == value.raw])}), "
            f"{'where the files hold' if len(self.tables) > 1 else 'among'} {listing(texts)}: {way_out}."
        )


def numbers(table: Table, frame: pd.DataFrame, name: str, role: str) -> np.ndarray:
    column = frame[name]
    if column.dtype == float:
        return column.to_numpy()
    if name in table.codes:
        return column.map(dict(table.codes[name])).to_numpy(float)
    raise InputError(
        f'The {role} "{name}" of {table.name} holds words ({listing(column.unique(), 3)}): name a column of numbers.'
    )


def follow_up_times(outcome: Outcome, table: Table, frame: pd.DataFrame) -> np.ndarray:
    """Checked, and with times that differ only by rounding made equal."""
    time, horizon = numbers(table, frame, str(outcome.time), "time"), outcome.horizon or 0
    if (time < 0).any():
        raise InputError(
            f'The time "{outcome.time}" of {table.name} is negative in {first_rows(frame.index[time < 0])}: '
            f"correct it, or declare a code for missing in {setting('missing_codes')}."
        )
    distinct, place = np.unique(np.append(time, horizon), return_inverse=True)
    run = np.cumsum(np.diff(distinct, prepend=distinct[0]) > _SAME_TIME * time.mean())
    merged = distinct[run.searchsorted(run)]
    time = np.where(run == run[place[-1]], horizon, merged)[place[:-1]]
    if horizon > time.max():
        raise InputError(
            f'The horizon {horizon:g} is past the end of follow-up in {table.name}, where "{outcome.time}" reaches '
            f"{time.max():g}: give {setting('horizon')} in the same unit, and no later than that."
        )
    return time


@dataclass(frozen=True)
class OutcomeColumns:
    """The usable rows of one file, from which a type of outcome reads its response."""

    settings: Outcome
    table: Table
    frame: pd.DataFrame
    status_of: Mapping[object, int]

    def amounts(self) -> np.ndarray:
        return numbers(self.table, self.frame, self.settings.column, "outcome")

    def statuses(self) -> np.ndarray:
        status = np.zeros(len(self.frame), np.int8)
        for raw, code in self.status_of.items():
            status[(self.frame[self.settings.column] == raw).to_numpy()] = code
        return status


# Gives the rows, in the order that the outcome needs, and their outcome.
ResponseReader = Callable[[OutcomeColumns], tuple[pd.DataFrame, Response]]
