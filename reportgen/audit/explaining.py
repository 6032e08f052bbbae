"""Sort the differences in an earlier release's report into those that a correction explains, and the rest."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

from reportgen.audit.check_outcomes import ABSENT, Explained
from reportgen.audit.compare import RowDifference
from reportgen.errors import listing
from reportgen.results.models import ModelSummary
from reportgen.results.tables import Results

_MOST_NAMED = 8


@dataclass(frozen=True)
class Recomputation:
    """What a correction's conditions can see. Each rests on `results`, which no report can choose apart from its
    study and data. The changes may narrow a condition, but must never be enough to meet it."""

    results: Results
    changes: Sequence[RowDifference]

    def models_in(self, change: RowDifference) -> list[ModelSummary]:
        """The study's own models that a row is about, or is derived from."""
        names = [change.text("name")] if change.table == "models" else [change.text("model"), change.text("against")]
        # Format 1 tells a derived model's parent only by its name, and this release may no longer derive it.
        own = (self._own_models.get(name.partition("/")[0]) for name in names)
        return [model for model in own if model]

    def differs_in(self, table: str, field: str | None) -> bool:
        return any((change.table, change.field) == (table, field) for change in self.changes)

    @cached_property
    def altered_models(self) -> set[str]:
        """Those that do not predict as the stored ones do."""
        return {each.text("name") for each in self.changes if (each.table, each.field) == ("models", "predictor")}

    @cached_property
    def shortened_curves(self) -> set[tuple[str, str, str]]:
        """The model, sample and name of each curve of which the report has more points."""
        extra = (each for each in self.changes if each.table == "curves" and each.recomputed is ABSENT)
        return {(each.text("model"), each.text("sample"), each.text("name")) for each in extra}

    @cached_property
    def _own_models(self) -> dict[str, ModelSummary]:
        return {model.name: model for model in self.results.own_models}


Condition = Callable[[Recomputation], bool]
RowTest = Callable[[Recomputation, RowDifference], bool]
WHOLE_ROW = None  # as a field: whether the row is there at all


@dataclass(frozen=True)
class Reach:
    """What a correction can change: these fields of these tables, in the rows that pass every test."""

    tables: Sequence[str]
    fields: Sequence[str | None] = ()  # none for all
    where: Sequence[RowTest] = ()

    def covers(self, run: Recomputation, change: RowDifference) -> bool:
        if change.table not in self.tables or (self.fields and change.field not in self.fields):
            return False
        return all(test(run, change) for test in self.where)


@dataclass(frozen=True, kw_only=True)
class Correction:
    version: str  # the release that made it
    sentence: str
    applies: Condition = lambda run: True
    reaches: Sequence[Reach]

    def covers(self, run: Recomputation, change: RowDifference) -> bool:
        return any(reach.covers(run, change) for reach in self.reaches)


def explain(run: Recomputation, corrections: Sequence[Correction]) -> tuple[list[Explained], list[RowDifference]]:
    """Each change goes to the first correction that covers it. Those that none covers come back too."""
    applying = [each for each in corrections if each.applies(run)]
    covered: dict[int, list[RowDifference]] = {place: [] for place in range(len(applying))}
    unexplained = []
    for change in run.changes:
        place = next((place for place, each in enumerate(applying) if each.covers(run, change)), None)
        if place is None:
            unexplained.append(change)
        else:
            covered[place].append(change)
    return [_explained(applying[place], changes) for place, changes in covered.items() if changes], unexplained


def _explained(correction: Correction, changes: Sequence[RowDifference]) -> Explained:
    differences = tuple(each.discrepancy for each in changes)
    return Explained(correction.version, correction.sentence, _extent(changes), differences)


def _extent(changes: Sequence[RowDifference]) -> str:
    """'measures (lower and upper), curves (y), for "ridge"'."""
    fields: dict[str, dict[str, None]] = {}
    for change in changes:
        fields.setdefault(change.table, {})[change.field or "which rows there are"] = None
    extent = ", ".join(f"{table} ({listing(names, _MOST_NAMED, quote='')})" for table, names in fields.items())
    models = dict.fromkeys(filter(None, (change.text("model") for change in changes)))
    return f"{extent}, for {listing(models, _MOST_NAMED)}" if models else extent
