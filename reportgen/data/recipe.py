"""How one sample is made from a file, and what that asks of the file."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeVar

from reportgen.data.derivation import Derivations
from reportgen.data.files.missing import needs_reading_as_typed
from reportgen.data.preparation import Preparation
from reportgen.data.relevelling import LevelNames
from reportgen.data.selection import Conditions
from reportgen.data.table import Request
from reportgen.errors import InputError, setting
from reportgen.formula.syntax import parse_exclusion, parse_expression
from reportgen.spelling import level_key
from reportgen.study.basics import Value, as_level
from reportgen.study.schema import Study

_Step = TypeVar("_Step")


@dataclass(frozen=True, kw_only=True)
class Recipe:
    stated: Preparation  # by the study
    carried: Preparation  # by its stored models, less what the study states
    own: Collection[str] = ()  # the derived columns that are this file's alone
    conditions: Conditions = Conditions(None, {})  # noqa: RUF009 (frozen)

    @classmethod
    def of(cls, study: Study, sample: str, stored: Iterable[Preparation]) -> "Recipe":
        data = study.data
        source = data.sources[sample]
        levels = {column: data.level_names(column) for column in data.levels}
        stated = Preparation(derive=data.derived_in(sample), levels=levels)
        where = parse_expression(source.where) if source.where else None
        conditions = Conditions(where, {reason: parse_exclusion(text) for reason, text in data.exclude.items()})
        return cls(stated=stated, carried=cls.merged(stored, stated), own=list(source.derive), conditions=conditions)

    @staticmethod
    def merged(stored: Iterable[Preparation], stated: Preparation) -> Preparation:
        """What stored models carry, less what the study states."""
        codes: dict[str, list[Value]] = {}
        derive: dict[str, str] = {}
        levels: dict[str, LevelNames] = {}
        for each in stored:
            for name, own in each.missing_codes.items():
                codes.setdefault(name, []).extend(own)
            _merge(derive, each.derive, stated.derive, "derive")
            _merge(levels, each.levels, stated.levels, "levels")
        return Preparation(codes, derive, levels)

    @cached_property
    def whole(self) -> Preparation:
        stated, carried = self.stated, self.carried
        return Preparation(
            carried.missing_codes, {**stated.derive, **carried.derive}, {**stated.levels, **carried.levels}
        )

    @cached_property
    def derivations(self) -> Derivations:
        return Derivations.parse(self.whole.derive)

    def for_header(self, header: Iterable[str]) -> "Recipe":
        """A file that has a stored model's derived column, and not its sources, has been prepared already."""
        keys = set(map(level_key, header))
        has = keys | set(map(level_key, self.stated.derive))
        derive = {}
        for name, text in self.carried.derive.items():
            is_possible = has.issuperset(map(level_key, self.derivations.steps[name].columns))
            if is_possible or level_key(name) not in keys:
                derive[name] = text
            if is_possible:
                has.add(level_key(name))
        return replace(self, carried=replace(self.carried, derive=derive))

    def opening_request(self, wanted: Request) -> Request:
        """Before the header is known, both a stored model's derived columns and their sources may be absent."""
        request = self.request(wanted)
        prepared = replace(self, carried=replace(self.carried, derive={})).request(wanted)
        required = [name for name in request.required if name in prepared.required]
        either = [*request.required, *request.optional, *self.carried.derive]
        return replace(request, required=required, optional=_others(either, required))

    def request(self, wanted: Request) -> Request:
        """From the columns that a study wants to those of the file. A column that is only renamed keeps its role."""
        vital = [*wanted.required, *self.conditions.columns, *self.own]
        steps = self.derivations.needed_for([*vital, *wanted.optional])
        required = steps.sources(vital)
        analysed = steps.renamed(_others([*wanted.required, *wanted.optional], wanted.identifiers))
        computed = steps.sources(name for name, each in steps.steps.items() if each.root.bare.kind != "column")
        levelled = list(self.whole.levels)
        as_is = [*wanted.as_is, *self._levels_as_typed()]
        # A `.` may make a predictor of any column.
        matched = [] if wanted.everything else self.conditions.only_matched
        identifiers = steps.renamed([*wanted.identifiers, *matched])
        return replace(
            wanted,
            required=required,
            optional=_others(steps.sources(wanted.optional), required),
            categorical={*steps.renamed([*wanted.categorical, *levelled]), *_others(self._only_named(steps), analysed)},
            identifiers=_others(identifiers, [*analysed, *computed, *steps.renamed(levelled)]),
            explained=steps.renamed([*wanted.explained, *levelled]),
            as_is=list(dict.fromkeys([*as_is, *steps.renamed(as_is)])),
            further_codes=self._further_codes(wanted, steps),
            derived={each: name for name in steps.steps for each in steps.sources([name]) if each != name},
            expressed=steps.sources([*steps.steps, *self.conditions.columns]),
        )

    def _levels_as_typed(self) -> Iterator[str]:
        for column, levels in self.whole.levels.items():
            if needs_reading_as_typed([as_level(value) for values in levels.values() for value in values]):
                yield column

    def _only_named(self, steps: Derivations) -> list[str]:
        """The columns that expressions only compare with text, which may therefore mix numbers and words."""
        expressions = [*steps.steps.values(), *self.conditions.expressions]
        numeric = [name for each in expressions for name in each.numeric_columns]
        return steps.renamed(_others((name for each in expressions for name in each.factor_columns), numeric))

    def _further_codes(self, wanted: Request, steps: Derivations) -> dict[str, Sequence[Value]]:
        codes = dict(self.carried.missing_codes)
        for name, own in wanted.further_codes.items():
            for source in dict.fromkeys([name, *steps.renamed([name])]):
                codes[source] = [*codes.get(source, ()), *own]
        if isinstance(wanted.missing_codes, Mapping):
            for name, own in wanted.missing_codes.items():
                for source in _others(steps.renamed([name]), [name]):
                    codes[source] = [*codes.get(source, ()), *own]
        return codes

    def to_store(self, columns: Sequence[str], wanted: Request) -> Preparation:
        """What a model of these columns must carry."""
        request = self.request(replace(wanted, required=columns))
        codes = {name: request.codes_of(name) for name in self.derivations.sources(columns)}
        return replace(self.whole, missing_codes=codes).needed_for(columns)


def _others(names: Iterable[str], taken: Collection[str]) -> list[str]:
    excluded = set(taken)
    return [name for name in dict.fromkeys(names) if name not in excluded]


def _merge(merged: dict[str, _Step], steps: Mapping[str, _Step], stated: Collection[str], key: str) -> None:
    for name in _others(steps, stated):
        if merged.setdefault(name, steps[name]) != steps[name]:
            raise InputError(
                f'Two stored models make column "{name}" in different ways: validate each in a study of its own, or '
                f"say in {setting(key)} what it is for both."
            )
