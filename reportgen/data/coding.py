"""Which values of the outcome are the event: the same in every file, and never a guess."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum

from reportgen.data import names
from reportgen.data.files.far_values import means_missing
from reportgen.data.table import DataTable
from reportgen.errors import InputError, first_rows, listing, nearest, setting
from reportgen.formula.levels import TRUTH, level_text
from reportgen.kernels.follow_up import CENSORED, EVENT
from reportgen.spelling import folded
from reportgen.study.schema import Outcome

FEW_CODES = 5  # whole numbers with no more values than this could be classes as well as amounts
_DENIAL = re.compile(r"no|not|non|nicht|without|uncensored|notcensored")
_NO_EVENT = re.compile(r"no|none|alive|living|surviv\w+|free|lost|ongoing|withdr\w+|complete\w*|unknown|other")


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
    events: tuple[str, ...] = ()  # as the data spell them
    competing: tuple[str, ...] = ()
    statuses: Sequence[Mapping[object, int]] = ()  # for each table, the status of each value

    @property
    def event(self) -> str | None:
        return " or ".join(self.events) or None

    def in_table(self, place: int) -> Mapping[object, int]:
        return self.statuses[place] if self.statuses else {}

    @property
    def other_values(self) -> set[str]:
        """Those that are not the event, in canonical spelling."""
        return {canonical(value) for table in self.statuses for value, status in table.items() if status != EVENT}


class _Match(IntEnum):
    """How well a name in the study fits a value. The best wins: with 1 = No and 2 = Yes, 1 is not Yes."""

    NONE = 0
    MEANING = 1  # as 1 is yes
    CODE = 2
    SPELLING = 3


@dataclass(frozen=True)
class _Value:
    """A value of the outcome in one table."""

    table: int
    raw: str | float
    rows: int
    code: float | None  # the number behind a label

    @property
    def text(self) -> str:
        return level_text(self.raw)

    @property
    def as_setting(self) -> str:
        return setting("event", int(self.text) if self.text.isdecimal() else self.text)

    @property
    def names(self) -> set[str]:
        """What a study may call it."""
        return {canonical(each) for each in (self.raw, self.code) if each is not None}

    @property
    def says_censored(self) -> bool:
        """As "Censored" and "no event (censored)" do, but not "not censored"."""
        words = names.words_of(self.text)
        return any(
            names.names_censoring(word) and not (_DENIAL.fullmatch(word) or _DENIAL.fullmatch(before))
            for before, word in zip(["", *words], words, strict=False)
        )

    @property
    def could_be_event(self) -> bool:
        words = names.words_of(self.text)
        return canonical(self.raw) not in ("0", "1") and not any(map(_NO_EVENT.fullmatch, words))

    def match(self, name: object) -> _Match:
        if _spelling(self.raw) == _spelling(name):
            return _Match.SPELLING
        if self.code is not None and _spelling(self.code) == _spelling(name):
            return _Match.CODE
        return _Match.MEANING if canonical(self.raw) == canonical(name) else _Match.NONE


def learn_coding(outcome: Outcome, kind: str, tables: Sequence[DataTable]) -> Coding:
    values = [
        _Value(place, raw, rows, table.codes.get(outcome.column, {}).get(raw))
        for place, table in enumerate(tables)
        for raw, rows in table.frame[outcome.column].value_counts().items()
        if rows
    ]
    column = _OutcomeValues(outcome, tables, values)
    competing = [column.called(name, "competing") for name in outcome.competing]
    statuses = {value: status for status, cause in enumerate(competing, EVENT + 1) for value in cause}

    censored = [value for name in outcome.censored for value in column.matching(name)]
    _refuse_shared(censored, statuses, "censored and a competing event", "censored")

    rest = [value for value in values if value not in statuses and value not in censored]
    by_name = [column.named_events(name) for name in outcome.events] or [column.unnamed_events(rest)]
    events = [value for own in by_name for value in own]
    _refuse_shared(events, statuses, "the event and a competing event", "competing")
    _refuse_shared(events, censored, "the event and censored", "censored")
    others = [value for value in rest if value not in events]
    statuses |= dict.fromkeys(events, EVENT)
    statuses |= dict.fromkeys([*censored, *others], CENSORED)
    column.check_files_agree(statuses)
    column.check_others(others, by_name)

    by_table: list[dict[object, int]] = [{} for _ in tables]
    for value, status in statuses.items():
        by_table[value.table][value.raw] = status
    texts = [own[0].text if own else str(name) for own, name in zip(by_name, outcome.events or [1], strict=True)]
    return Coding(kind, tuple(dict.fromkeys(texts)), tuple(cause[0].text for cause in competing), by_table)


def _refuse_shared(values: Sequence[_Value], taken: Collection[_Value], both: str, key: str) -> None:
    for value in values:
        if value in taken:
            raise InputError(f'"{value.text}" cannot be both {both}: correct {setting(key)}.')


def _by_table(values: Sequence[_Value]) -> list[list[_Value]]:
    places = dict.fromkeys(value.table for value in values)
    return [[value for value in values if value.table == place] for place in places]


@dataclass(frozen=True)
class _OutcomeValues:
    """All that the outcome's column holds, in all tables."""

    outcome: Outcome
    tables: Sequence[DataTable]
    values: Sequence[_Value]

    def _subject(self, value: _Value) -> str:
        return f'The outcome "{self.outcome.column}" of {self.tables[value.table].name}'

    def matching(self, name: object) -> list[_Value]:
        found = []
        for own in _by_table(self.values):
            best = max(value.match(name) for value in own)
            found += [value for value in own if value.match(name) == best != _Match.NONE]
        return found

    def called(self, name: object, key: str) -> list[_Value]:
        """The values that the setting `key` means by this name."""
        found = self.matching(name)
        if found or not self.values:
            return found
        texts = list(dict.fromkeys(value.text for value in self.values))
        named = [value for each in self.outcome.events for value in self.matching(each)]
        hint = nearest(str(name), (value.text for value in self.values if value not in named))
        may_be_excluded = bool(named) and any(table.excluded for table in self.tables)
        if key == "event" and not hint and (len(texts) == 1 or may_be_excluded):  # nobody had the event
            return []
        raise InputError(
            f'{self._subject(self.values[0])} never has the value "{name}"{hint}: '
            f"name one of {listing(texts)} in {setting(key)}."
        )

    def named_events(self, name: object) -> list[_Value]:
        events = self.called(name, "event")
        for value in events:
            if value.says_censored and value.match(name) != _Match.SPELLING:
                raise InputError(
                    f'{self._subject(value)} labels {name} as "{value.text}", which is hardly the event: '
                    f"name the event by its label, as in {self._choices(self._beside(value))}."
                )
        return events

    def _beside(self, value: _Value) -> list[_Value]:
        return [each for each in self.values if each.table == value.table]

    def unnamed_events(self, values: Sequence[_Value]) -> list[_Value]:
        """With no event named, each file must make it plain, or `censored` must leave one value."""
        if self.outcome.censored:
            if len({canonical(value.raw) for value in values}) > 1:
                raise self._no_event(values)
            return list(values)
        return [event for own in _by_table(values) for event in self._plain_in_one_file(own)]

    def _plain_in_one_file(self, values: Sequence[_Value]) -> list[_Value]:
        """One value beside "censored"; or 0/1, yes/no or true/false, as values or as the codes of labels."""
        uncensored = [value for value in values if not value.says_censored]
        if len(uncensored) < len(values):
            if len(uncensored) <= 1 and all(value.could_be_event for value in uncensored):
                return uncensored
            raise self._no_event(values)
        if names.names_censoring(self.outcome.column):
            raise InputError(
                f"{self._subject(values[0])} is named like a censoring flag, in which 1 often means censored and 0 the "
                f"event: say which value is the event, with {self._choices(self.values)}."
            )
        for meanings in ([canonical(each.raw) for each in values], [canonical(each.code) for each in values]):
            if set(meanings) <= {"0", "1"}:
                return [value for value, meaning in zip(values, meanings, strict=True) if meaning == "1"]
        raise self._no_event(values)

    @staticmethod
    def _choices(values: Sequence[_Value]) -> str:
        ordered = sorted(values, key=lambda value: (value.says_censored, value.text))
        return " or ".join(list(dict.fromkeys(value.as_setting for value in ordered))[:3])

    def _no_event(self, values: Sequence[_Value]) -> InputError:
        unexpected = [value for value in values if canonical(value.raw) not in ("0", "1")]
        way_out = f"set {self._choices(values)}"
        if len(values) > 2:
            if len(values) - len(unexpected) == 2:
                return self._third(unexpected[0])
            if not self.outcome.time:
                return self._third(values[2])
            way_out += f", and list the other values in {setting('censored')} or {setting('competing')}"
        texts = sorted(value.text for value in values)
        return InputError(
            f"{self._subject(values[0])} holds {listing(texts)}, which does not say which is the event: {way_out}."
        )

    def check_files_agree(self, statuses: Mapping[_Value, int]) -> None:
        """A label means the same in every file, and so does a code in a file that has no labels."""
        with_events = {value.table for value, status in statuses.items() if status == EVENT}
        labelled = [value for value in statuses if value.code is not None]
        for one in labelled:
            for other in (value for value in statuses if statuses[value] != statuses[one]):
                where = self.tables[other.table].name
                if one.table != other.table and _spelling(one.raw) == _spelling(other.raw):
                    raise InputError(
                        f'{self._subject(one)} codes "{one.text}" as {one.code:g}, but {where} codes it otherwise: '
                        f"name the label, not its code, in {setting('event')}."
                    )
                is_unsettled = other.table not in with_events or self.outcome.event is None
                if one.code == other.raw and statuses[one] == EVENT and is_unsettled:
                    raise InputError(
                        f'{self._subject(one)} labels {one.code:g} as "{one.text}", but {where} has only the codes: '
                        f"if they mean the same there, set {setting('event', int(one.code or 0))}."
                    )

    def check_others(self, others: Sequence[_Value], events: Sequence[Sequence[_Value]]) -> None:
        """`others` are the values that the study does not name, and `events` those of each event that it does."""
        if self.outcome.censored and others:
            raise self._third(others[0], "a value that the study does not name")
        if isinstance(self.outcome.event, list) and not self.outcome.time:
            self._check_classes(others, events)
        elif self.outcome.events:
            self._check_single(others)

    def _check_classes(self, others: Sequence[_Value], events: Sequence[Sequence[_Value]]) -> None:
        """Beside a list of events any value is no event, unless it says "unknown" or may be an event's other name."""
        first_names = {name for value in self.values if value.table == 0 for name in value.names}
        for value in others:
            if self.outcome.column in self.tables[value.table].as_is:
                continue
            lacks_an_event = any(own and all(each.table != value.table for each in own) for own in events)
            if means_missing(value.text) or (lacks_an_event and not value.names & first_names):
                column = self.tables[value.table].frame[self.outcome.column]
                raise InputError(
                    f'{self._subject(value)} has "{value.text}" ({first_rows(column.index[column == value.raw][:4])}), '
                    f"which would count as no event: list it in {setting('event')} or {setting('missing_codes')}, or "
                    f"set {setting('as_is', [self.outcome.column])} if that is right."
                )

    def _check_single(self, others: Sequence[_Value]) -> None:
        """All that is not an event must be one value: 0 if the first file has it, else its commonest."""
        if not others:
            return
        usual = max(_by_table(others)[0], key=lambda value: ("0" in value.names, value.rows))
        for value in others:
            if value != usual and (value.table == usual.table or not value.names & usual.names):
                raise self._third(value)

    def _third(self, value: _Value, what: str = "a third value") -> InputError:
        column = self.tables[value.table].frame[self.outcome.column]
        texts = sorted({each.text for each in self.values})
        way_out = f"correct those rows, or declare the value in {setting('missing_codes')}"
        if self.outcome.time:
            way_out = (
                f"list every code that means censored in {setting('censored')}, and a competing event in "
                f"{setting('competing')}; else {way_out}"
            )
        elif len(texts) > FEW_CODES and column.dtype == float:
            way_out = f"set {setting('type', 'continuous')}, or name a column with two values"
        else:
            way_out += f"; or, to set some values against all others, give {setting('event')} as a list of them"
        among = "where the files hold" if len(self.tables) > 1 else "among"
        return InputError(
            f'{self._subject(value)} has {what}, "{value.text}" '
            f"({first_rows(column.index[column == value.raw])}), {among} {listing(texts)}: {way_out}."
        )
