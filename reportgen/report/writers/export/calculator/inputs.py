"""The fields of a model's form, and the way from them to the columns that the model reads."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from reportgen.formula.columns import Columns
from reportgen.formula.evaluate import Evaluator
from reportgen.formula.labels import ColumnCodes
from reportgen.formula.levels import TRUTH, level_text, positions
from reportgen.formula.syntax import parse_expression
from reportgen.formula.tree import Node, compared_strings
from reportgen.report.writers.export.calculator.expressions import WHERE, NotCarried, Operand, Translator, Tree, lookup
from reportgen.results.calculator import SourceColumn
from reportgen.results.effects import PredictorDistribution, Value
from reportgen.results.json import JsonObject
from reportgen.results.models import ModelSummary
from reportgen.results.samples import Characteristic
from reportgen.results.tables import Results
from reportgen.spelling import folded

OTHER = "\0"  # the level that stands for all that an expression does not name


@dataclass(frozen=True, kw_only=True)
class ColumnFacts:
    """What a column holds."""

    levels: tuple[Value, ...] = ()  # texts, or the few numbers that it takes
    codes: ColumnCodes = field(default_factory=dict)
    dated: Literal["date", "time"] | None = None
    typical: Value | None = None
    is_remade: bool = False  # a derived column takes its name, and with that its label and units
    usual: tuple[float, float] | None = None  # its 1st and 99th centiles in development

    @property
    def texts(self) -> tuple[str, ...]:
        return tuple(level for level in self.levels if isinstance(level, str))


def named_or_other(named: Sequence[str]) -> ColumnFacts:
    """For a text whose levels are too many to offer."""
    return ColumnFacts(levels=(*dict.fromkeys(named), OTHER))


@dataclass(frozen=True)
class UsualRange:
    column: str
    is_remade: bool
    tree: Tree
    low: float
    high: float


@dataclass
class Workspace:
    """The values that the script holds for one model: those of the fields, then those of the steps."""

    results: Results
    model: ModelSummary
    has_interval: bool
    preparation: JsonObject  # as it is stored with the model
    fields: dict[str, ColumnFacts] = field(default_factory=dict)
    steps: list[Tree] = field(default_factory=list)
    ranges: list[UsualRange] = field(default_factory=list)
    _operands: dict[str, Operand] = field(default_factory=dict)  # of those columns, which all horizons share

    def step(self, tree: Tree) -> Tree:
        """Has it computed once. As in the model, an infinite value is no value."""
        if isinstance(tree, list) and tree[0] == "value":
            return tree
        self.steps.append(["defined", tree])
        return ["value", len(self.fields) + len(self.steps) - 1]

    def columns(self, known: Mapping[str, ColumnFacts]) -> dict[str, Operand]:
        """Makes the fields for the columns that the model reads, from what the model itself knows of each.

        A column that only gets another name, or other names for its levels, is asked for as the model knows it.
        """
        if self._operands:
            return dict(self._operands)
        facts = {column: self._in_development(column) or each for column, each in known.items()}
        derivations = _Derivations.of(self.preparation, list(known))
        levels = {each["column"]: each["levels"] for each in self.preparation.get("levels", ())}
        for column, in_file in derivations.sources.items():
            if column in derivations.read:
                raw = self._in_file(in_file, derivations.named(column))
                self.fields[column] = replace(raw, is_remade=column in derivations.steps)
            else:
                self.fields[column] = facts[column]
        operands = {
            column: Operand(["value", place], each.texts, is_date=bool(each.dated))
            for place, (column, each) in enumerate(self.fields.items())
        }
        self._watch(self.fields, operands)
        codes = {column: each.codes for column, each in self.fields.items()}
        for column, root in derivations.steps.items():
            operands[column] = self._derived(root, operands, codes)
            codes[column] = codes[root.name] if root.kind == "column" else {}
        for column in known.keys() & levels.keys() & {*derivations.read, *derivations.steps}:
            operands[column] = _relevelled(operands[column], codes[column], levels[column], facts[column].texts)
        self._watch({column: each for column, each in facts.items() if column in derivations.steps}, operands)
        self._operands = {column: operands[column] for column in known}
        return dict(self._operands)

    def _watch(self, facts: Mapping[str, ColumnFacts], operands: Mapping[str, Operand]) -> None:
        for column, each in facts.items():
            if each.usual:
                self.ranges.append(UsualRange(column, each.is_remade, operands[column].tree, *each.usual))

    def _derived(self, root: Node, operands: Mapping[str, Operand], codes: Mapping[str, ColumnCodes]) -> Operand:
        labelled = {column: own for column, own in codes.items() if own}
        strings = compared_strings([root])
        translator = Translator(dict(operands), lambda frame: Evaluator(Columns(frame, WHERE, labelled, strings)))
        operand = translator.operand(root)
        return replace(operand, tree=self.step(operand.tree))

    def _in_development(self, column: str) -> ColumnFacts | None:
        for row in self.results.rows(PredictorDistribution, model=self.model.parent or self.model.name, column=column):
            return ColumnFacts(levels=row.levels, typical=row.typical, usual=_usual(row))
        return None

    def _in_file(self, column: str, named: Sequence[str]) -> ColumnFacts:
        row = next(iter(self.results.rows(SourceColumn, column=column)), None)
        if row is None:
            raise NotCarried("source", column)
        if row.kind in ("date", "time"):
            return ColumnFacts(dated=row.kind)
        if row.kind == "text" and not row.levels:
            if not named:
                raise NotCarried("source", column)
            return named_or_other(named)
        facts = ColumnFacts(levels=row.levels, codes=row.codes, typical=row.typical, usual=_usual(row))
        if self.results.model(self.model.parent or self.model.name).fixed:  # these are not its development data
            return ColumnFacts(levels=facts.texts, codes=facts.codes)
        return facts

    def as_described(self, column: str, named: Sequence[str]) -> ColumnFacts:
        """From the table of characteristics. The levels that are `named` are offered even if no sample has them."""
        rows = self.results.rows(Characteristic, column=column)
        levels = list(dict.fromkeys(row.level for row in rows if row.level is not None))
        is_relevelled = any(each["column"] == column for each in self.preparation.get("levels", ()))
        if not is_relevelled and all(map(_is_numeral, [*levels, *named])):
            return ColumnFacts()
        if not levels:
            return named_or_other(named)
        further = (text for text, place in zip(named, positions(named, levels), strict=True) if place < 0)
        return ColumnFacts(levels=tuple(dict.fromkeys([*levels, *further])))


@dataclass(frozen=True)
class _Derivations:
    """Those that some columns need."""

    steps: dict[str, Node]  # in order
    sources: dict[str, str]  # the columns to ask for, each with its name in the file

    @classmethod
    def of(cls, preparation: JsonObject, columns: Sequence[str]) -> "_Derivations":
        wanted = list(columns)
        steps: dict[str, Node] = {}
        for each in reversed(preparation.get("derive", [])):
            if each["column"] in wanted:
                root = parse_expression(each["expression"]).root.bare
                steps = {each["column"]: root, **steps}
                at = wanted.index(each["column"])
                wanted = list(dict.fromkeys([*wanted[:at], *root.columns, *wanted[at + 1 :]]))
        uses = Counter([*columns, *(column for root in steps.values() for column in root.columns)])
        copies = {root.name: name for name, root in steps.items() if root.kind == "column"}
        renamed = {old: new for old, new in copies.items() if old in wanted and uses[old] == 1 and new not in wanted}
        steps = {name: root for name, root in steps.items() if name not in renamed.values()}
        return cls(steps, {renamed.get(column, column): column for column in wanted})

    @property
    def read(self) -> set[str]:
        """The columns that expressions read."""
        return {column for root in self.steps.values() for column in root.columns}

    def named(self, column: str) -> list[str]:
        """The texts that they compare a column with."""
        return compared_strings(self.steps.values()).get(column, [])


def _usual(row: PredictorDistribution | SourceColumn) -> tuple[float, float] | None:
    if row.first_centile is None or row.last_centile is None:
        return None
    return row.first_centile, row.last_centile


def _is_numeral(text: str) -> bool:
    return _number(text) is not None and folded(text) not in TRUTH


def _number(value: Value) -> float | None:
    """Yes is 1."""
    try:
        return float(value)
    except ValueError:
        return TRUTH.get(folded(str(value)))


def _relevelled(column: Operand, codes: ColumnCodes, levels: Sequence[JsonObject], known: Sequence[str]) -> Operand:
    """A value is listed by its spelling, or else as a number. Where no other name is given, a label stays."""
    names = [level["name"] for level in levels]
    listed = [(place, value) for place, level in enumerate(levels) for value in level["values"]]
    by_number: dict[float | None, int] = {_number(value): place for place, value in listed}
    by_number.pop(None, None)
    if not column.levels:
        return Operand(lookup(["place", column.tree, list(by_number)], by_number.values()), tuple(names))
    spelt = positions(column.levels, [level_text(each) for _, each in listed])
    places = []
    for level, found in zip(column.levels, spelt, strict=True):
        place = listed[found][0] if found >= 0 else by_number.get(codes.get(level, _number(level)))
        if place is not None and level in known and names[place] not in known:
            names[place] = level
        places.append(float("nan") if place is None else place)
    return Operand(lookup(column.tree, places), tuple(names))
