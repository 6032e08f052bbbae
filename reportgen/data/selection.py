"""Which rows of a file make a sample: `where`, then each exclusion.

The rows are chosen from what can be read of the file, and only then checked, so that a row that is left out causes no
refusal. A cell that cannot be read is refused only if it is what keeps a row in or out.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from reportgen.data.derivation import Derivations, Workbench
from reportgen.data.files import RawFile
from reportgen.data.files.columns import Screened
from reportgen.data.files.faults import Place
from reportgen.data.table import Note, Request
from reportgen.errors import InputError, listing, setting
from reportgen.formula.expressions import Evaluated, KnownLevels
from reportgen.formula.labels import Codes, is_yes_or_no
from reportgen.formula.levels import TRUTH
from reportgen.formula.syntax import Expression
from reportgen.formula.tree import excerpt
from reportgen.spelling import folded


@dataclass(frozen=True)
class Conditions:
    where: Expression | None
    exclusions: Mapping[str, Expression]

    def __bool__(self) -> bool:
        return bool(self.where or self.exclusions)

    @property
    def _all(self) -> list[Expression]:
        return [*filter(None, [self.where]), *self.exclusions.values()]

    @property
    def expressions(self) -> list[Expression]:
        """Those that judge each row by itself."""
        return [each for each in self._all if not each.finds_repeats]

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(name for each in self._all for name in each.columns))

    @property
    def only_matched(self) -> list[str]:
        """The columns that serve only to find repeated rows."""
        computed = {name for each in self.expressions for name in each.columns}
        return [name for name in self.columns if name not in computed]


@dataclass(frozen=True)
class Selection:
    kept: np.ndarray  # marks the rows of the file
    excluded: Mapping[str, int]
    words: Mapping[str, pd.Series]  # in the kept rows, the file's columns that can be compared with text
    codes: Codes  # of those
    levels: Mapping[str, Sequence[str]]  # that such columns, and derived ones, have in the whole file
    notes: Sequence[Note]


@dataclass(frozen=True)
class _Answer:
    """What a condition says of each row."""

    truth: np.ndarray  # 1, 0, or NaN where it cannot tell
    blocked: np.ndarray  # it would tell, or tell otherwise, but for a cell that cannot be read
    sources: Sequence[str]
    steps: Sequence[Evaluated]  # its own, and those of the derived columns that it reads


@dataclass(frozen=True)
class Selector:
    file: RawFile
    screened: Mapping[str, Screened]
    request: Request
    derivations: Derivations
    known: KnownLevels

    def select(self, sample: str, conditions: Conditions) -> Selection:
        steps = self.derivations.steps
        compared = [name for each in steps.values() for name in each.factor_columns]
        banded = [name for name, each in steps.items() if each.root.bare.calls("cut")]
        bench = self._bench(self.screened)
        words = {name: bench.words.get(name, bench.columns[name]) for name in compared if name in bench.columns}
        answers = self._answers(bench, conditions.expressions, [*compared, *banded])
        everyone = np.ones(len(self.file.raw.rows))
        where = answers.pop(0) if conditions.where else _Answer(everyone, everyone == 0, (), ())

        left = where.truth == 1
        undecided = np.isnan(where.truth)
        excluded = {}
        in_turn = iter(answers)
        for reason, condition in conditions.exclusions.items():
            answer = self._repeats(condition.columns, left) if condition.finds_repeats else next(in_turn)
            excluded[reason] = int(np.count_nonzero(left & (answer.truth == 1)))
            left &= answer.truth != 1
            undecided &= answer.truth != 1
        self._refuse_faults(where, left | undecided)
        for answer in answers:
            self._refuse_faults(answer, left)
        if not left.any():
            raise self._nothing_left(sample, conditions, excluded)

        notes = []
        if undecided.any():
            notes.append(Note("where_missing", {"file": bench.where, "count": int(undecided.sum())}))
        text = {name: each[left] for name, each in words.items() if isinstance(each.dtype, pd.CategoricalDtype)}
        codes = {name: self.screened[name].codes for name in text if self.screened[name].codes}
        compared += [name for each in conditions.expressions for name in each.factor_columns]
        return Selection(left, excluded, text, codes, bench.levels([*compared, *banded]), notes)

    def _bench(self, screened: Mapping[str, Screened]) -> Workbench:
        index = pd.Index(self.file.raw.rows)
        return Workbench(
            columns={name: pd.Series(each.values, index, copy=False) for name, each in screened.items()},
            codes={name: each.codes for name, each in screened.items() if each.codes},
            where=self.file.raw.name,
            known=self.known,
            words={name: pd.Series(each.words, index) for name, each in screened.items() if each.words is not None},
        )

    def _derive(self, bench: Workbench, names: Iterable[str]) -> dict[str, Evaluated]:
        return {name: bench.derive(name, each) for name, each in self.derivations.needed_for(names).steps.items()}

    def _answers(self, bench: Workbench, conditions: Sequence[Expression], further: Sequence[str]) -> list[_Answer]:
        """A second try, with a value in each cell that cannot be read, shows the rows that turn on such a cell."""
        read = [name for each in conditions for name in each.columns]
        derived = self._derive(bench, [*read, *further])
        filled = None
        if any(_has_unreadable(self.screened[name]) for name in self.derivations.sources(read)):
            filled = self._bench({name: _filled(each) for name, each in self.screened.items()})
            self._derive(filled, read)
        answers = []
        for condition in conditions:
            evaluated = bench.evaluate(condition)
            truth = _truth(condition, evaluated.values)
            other = truth if filled is None else _truth(condition, filled.evaluate(condition).values)
            blocked = (truth != other) & ~(np.isnan(truth) & np.isnan(other))
            steps = [*(derived[name] for name in self.derivations.needed_for(condition.columns).steps), evaluated]
            sources = self.derivations.sources(condition.columns)
            answers.append(_Answer(np.where(blocked, np.nan, truth), blocked, sources, steps))
        return answers

    def _repeats(self, names: Sequence[str], left: np.ndarray) -> _Answer:
        """Among the rows that are left. The file's columns are matched as typed, since long numbers would round."""
        truth = np.zeros(len(left))
        if left.any():
            copied = {name: self.derivations.renamed([name]) for name in names}
            typed = [source for sources in copied.values() for source in sources]
            computed = [name for name in names if not copied[name]]
            bench = self._bench(self.screened)
            self._derive(bench, computed)
            keys = [bench.columns[name][left] for name in computed]
            if typed:
                as_typed = replace(self.request, required=typed, optional=(), everything=False, identifiers=typed)
                keys.append(self.file.part(left, as_typed).frame)
            rows = pd.concat(keys, axis=1, ignore_index=True)
            truth[left] = rows.duplicated() & rows.notna().all(axis=1)
        return _Answer(truth, np.zeros(len(left), bool), (), ())

    def _refuse_faults(self, answer: _Answer, rows: np.ndarray) -> None:
        blocked = answer.blocked & rows
        for name in answer.sources:
            unreadable = self.screened[name].unreadable
            if unreadable is not None and (unreadable & blocked).any():
                self._refuse_unreadable(name, rows & ~unreadable | blocked, unreadable & blocked)
        for step in answer.steps:
            step.refuse_undefined(rows)

    def _refuse_unreadable(self, name: str, rows: np.ndarray, at_fault: np.ndarray) -> None:
        """Typing the column says best what is wrong, unless it takes the words for levels."""
        plain = replace(self.request, required=[name], optional=(), everything=False, categorical=(), identifiers=())
        self.file.part(rows, plain)
        place = Place(self.file.raw.name, name, self.file.raw.rows)
        way_out = f"correct them, or declare them missing with {setting('missing_codes')}"
        raise place.refusal("is used as a number, but has words", at_fault, way_out)

    def _nothing_left(self, sample: str, conditions: Conditions, excluded: Mapping[str, int]) -> InputError:
        name = self.file.raw.name
        removing = [reason for reason, count in excluded.items() if count]
        if conditions.where and not removing:
            return InputError(
                f'No row of {name} meets {excerpt(conditions.where.root.text)}, so the sample "{sample}" is empty: '
                f"correct {setting('where')}."
            )
        last = removing[-1]
        return InputError(
            f'The exclusion "{last}" removes all {excluded[last]:,} remaining rows of {name} (the sample "{sample}"): '
            f"{setting('exclude')} says which rows to leave out, so correct "
            f"{excerpt(conditions.exclusions[last].root.text)}."
        )


def _has_unreadable(column: Screened) -> bool:
    return column.unreadable is not None and bool(column.unreadable.any())


def _filled(column: Screened) -> Screened:
    if not _has_unreadable(column):
        return column
    values = column.values.copy()
    readable = values[~pd.isna(values)]
    if len(readable):
        values[column.unreadable] = readable[0]
    elif isinstance(values, np.ndarray):
        values[column.unreadable] = np.ones(1, int).astype(values.dtype)
    return replace(column, values=values)


def _truth(condition: Expression, values: pd.Series) -> np.ndarray:
    if values.dtype == float and ((values == 0) | (values == 1) | values.isna()).all():
        return values.to_numpy()
    if isinstance(values.dtype, pd.CategoricalDtype) and is_yes_or_no(values.cat.categories):
        return np.array([*(TRUTH[folded(level)] for level in values.cat.categories), np.nan])[values.cat.codes]
    raise InputError(
        f"{excerpt(condition.root.text)} is not true or false in each row, so it cannot choose rows: compare "
        f"{listing(condition.columns)} with a value, by ==, <, > or %in%."
    )
