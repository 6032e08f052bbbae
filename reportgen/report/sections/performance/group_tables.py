"""Tables of the chosen measures by subgroup and by cluster: in full for a few models, in brief for the others."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from reportgen.prose.formatting import digits_for, number, percent
from reportgen.prose.speaker import Prose
from reportgen.prose.text import Text
from reportgen.report.document import Cell, Column, Number, RowGroup, Table
from reportgen.report.figures.forest import group_heading
from reportgen.report.groups import (
    clustered_samples,
    detailed_models,
    group_estimates,
    named_clusters,
    spread_of,
    subgroup_levels,
    table_name,
    with_measures,
)
from reportgen.report.sections.cells import (
    TableRow,
    count_cell,
    grouped,
    measure_cell,
    measure_notes,
    model_heading,
    p_cell,
)
from reportgen.report.sections.performance.pooled import prediction_interval
from reportgen.report.sentences import table_notes
from reportgen.results.chosen import MeasureKey, group_measures, leading_keys
from reportgen.results.models import ModelSummary
from reportgen.results.performance import (
    FEWEST_SUBJECTS,
    Estimate,
    Group,
    Heterogeneity,
    HypothesisTest,
    SubgroupDifference,
)
from reportgen.study.validation_methods import POOLED

_MOST_CLUSTERS = 30  # listed one by one
_MOST_MEASURES = 4  # side by side; an even number keeps sensitivity beside specificity


@dataclass(frozen=True)
class _Sheet:
    """The columns of one table: the sizes of the groups, and some measures of a model."""

    prose: Prose
    model: ModelSummary
    keys: Sequence[MeasureKey]
    has_subjects: bool  # beside rows, since some subject has several

    @property
    def what(self) -> str:
        """To open a caption."""
        return self.prose.plain("groups.what", at_cutoffs=all(key.at is not None for key in self.keys))

    @property
    def _size_headings(self) -> list[str]:
        has_events = self.prose.results.outcome.traits.has_events
        sizes = {"subjects": self.has_subjects, "rows": True, "events": has_events}
        return [self.prose.plain(f"groups.size.{name}") for name, is_shown in sizes.items() if is_shown]

    def table(self, key: str, first: str, caption: Text, rows: Sequence[TableRow], notes: Iterable[Text]) -> Table:
        headings = [*self._size_headings, *(self.prose.label(*each) for each in self.keys)]
        columns = (Column(first, "left"), *map(Column, headings))
        shared = list(measure_notes(self.prose, rows, self.keys, of_groups=True))
        if self.prose.results.outcome.traits.is_timed:
            shared.append(self.prose.say("groups.all_follow_up"))
        return Table(key, caption, columns, tuple(rows), table_notes(*shared, *notes))

    def estimates(self, sample: str, group: str) -> list[Estimate | None]:
        return [self.prose.results.measure(self.model.name, sample, *key, group=group) for key in self.keys]

    def group_row(self, group: Group) -> TableRow:
        sizes: list[Cell] = [count_cell(group.subjects or group.rows)] if self.has_subjects else []
        sizes.append(count_cell(group.rows))
        if self.prose.results.outcome.traits.has_events:
            sizes.append("" if group.events is None else count_cell(group.events))
        return (
            group.level,
            *sizes,
            *(measure_cell(self.prose, row) for row in self.estimates(group.sample, group.group)),
        )

    def summary_row(self, label: str, cells: Iterable[Cell]) -> TableRow:
        return label, *("" for _ in self._size_headings), *cells


def _sheets(prose: Prose, model: ModelSummary, groups: Iterable[Group]) -> list[_Sheet]:
    """Too many measures for one table are parted into those without a cut-off and those with one."""
    keys = group_measures(prose.results, model)
    parts = [keys]
    if len(keys) > _MOST_MEASURES:
        kinds = ([key for key in keys if (key.at is None) == is_plain] for is_plain in (True, False))
        width = _MOST_MEASURES
        parts = [kind[start : start + width] for kind in kinds for start in range(0, len(kind), width)]
    has_subjects = any(each.subjects for each in groups)
    return [_Sheet(prose, model, each, has_subjects) for each in parts]


def _key(name: str, place: int) -> str:
    return f"{name}-{place + 1}" if place else name


def subgroup_tables(prose: Prose, model: ModelSummary) -> Iterator[Table]:
    results = prose.results
    by_column = subgroup_levels(results, model)
    if not by_column:
        return
    name = table_name(results, model, "subgroup")
    for place, sheet in enumerate(_sheets(prose, model, [level for levels in by_column for level in levels])):
        yield _subgroup_table(sheet, _key(name, place), by_column, is_first=model is results.models[0])


def _subgroup_table(sheet: _Sheet, key: str, by_column: Sequence[Sequence[Group]], is_first: bool) -> Table:
    prose = sheet.prose
    samples = list(dict.fromkeys(levels[0].sample for levels in by_column))
    rows: list[TableRow] = []
    for levels in by_column:
        rows.append(RowGroup(group_heading(prose, levels[0].sample, levels[0].column, names_sample=len(samples) > 1)))
        rows += map(sheet.group_row, levels)
        rows += _difference_rows(sheet, with_measures(prose.results, sheet.model, levels))
    notes = [prose.say("groups.subgroups.note", has_others=any(len(levels) > 2 for levels in by_column))]
    if is_first and prose.results.outcome.traits.ranking in (each.name for each in sheet.keys):
        notes.append(prose.say("groups.subgroups.case_mix"))
    if any(level.withheld for levels in by_column for level in levels):
        notes.append(prose.say("groups.subgroups.small", fewest=FEWEST_SUBJECTS))
    caption = prose.say("groups.subgroups.caption", model=sheet.model.name, what=sheet.what, where=prose.where(samples))
    return sheet.table(key, prose.plain("groups.subgroups.column"), caption, rows, notes)


def _difference_rows(sheet: _Sheet, levels: Sequence[Group]) -> Iterator[TableRow]:
    """Two levels have one difference."""
    if len(levels) < 2:
        return
    prose = sheet.prose
    first, *others = levels
    own = {"model": sheet.model.name, "sample": first.sample}
    gaps = {(row.group, row.name, row.at): row for row in prose.results.rows(SubgroupDifference, **own)}
    for group in others if len(others) == 1 else levels:
        key = "groups.subgroups.less_other" if len(others) == 1 else "groups.subgroups.less_others"
        label = prose.plain(key, level=group.level, other=first.level)
        yield sheet.summary_row(label, (measure_cell(prose, gaps.get((group.group, *each))) for each in sheet.keys))
    tests = prose.results.rows(HypothesisTest, name="heterogeneity", df=len(others), **own)  # of all the levels
    chances = {(test.group, test.at): p_cell(test.p_value) for test in tests}
    cells = (chances.get((f"{first.column}:{name}", at), "") for name, at in sheet.keys)
    yield sheet.summary_row(prose.plain("groups.subgroups.p"), cells)


def cluster_tables(prose: Prose, model: ModelSummary) -> Iterator[Table]:
    results = prose.results
    named = {sample: named_clusters(results, model, sample) for sample in clustered_samples(results, model)}
    if not named:
        return
    name = table_name(results, model, "cluster")
    for place, sheet in enumerate(_sheets(prose, model, [each for clusters in named.values() for each in clusters])):
        yield _cluster_table(sheet, _key(name, place), named)


def _cluster_table(sheet: _Sheet, key: str, named: dict[str, list[Group]]) -> Table:
    prose = sheet.prose
    groups = {}
    for sample, clusters in named.items():
        listed = list(map(sheet.group_row, clusters)) if len(clusters) <= _MOST_CLUSTERS else []
        groups[prose.sample_name(sample)] = [*listed, *_pooled_rows(sheet, sample)]
    notes = [prose.say("groups.clusters.note")]
    poolings = prose.results.rows(Heterogeneity, model=sheet.model.name)
    if over_rows := list(dict.fromkeys(each.sample for each in poolings if each.method == "all_rows")):
        places = prose.words(map(prose.place, over_rows))
        notes.append(prose.say("groups.clusters.all_rows", only_some=len(over_rows) < len(named), places=places))
    if any(each.unnamed for each in poolings):
        notes.append(prose.say("groups.clusters.small", fewest=FEWEST_SUBJECTS))
    column = prose.results.study.data.cluster or ""
    caption = prose.say("groups.clusters.caption", model=sheet.model.name, what=sheet.what, column=column)
    return sheet.table(key, prose.column(column), caption, grouped(groups), notes)


def _pooled_rows(sheet: _Sheet, sample: str) -> Iterator[TableRow]:
    prose = sheet.prose
    pooled = sheet.estimates(sample, POOLED)
    spreads = [spread_of(prose.results, sheet.model.name, sample, key) for key in sheet.keys]
    cells: dict[str, list[Cell]] = {
        "tables.pooling.pooled": [measure_cell(prose, row) for row in pooled],
        "tables.pooling.prediction_interval": [
            prediction_interval(prose, row, spread) if row and spread else ""
            for row, spread in zip(pooled, spreads, strict=True)
        ],
        "tables.pooling.tau": [
            Number(number(each.tau, 3)) if each and each.tau is not None else "" for each in spreads
        ],
        "tables.pooling.i_squared": [
            Number(percent(each.i_squared)) if each and each.i_squared is not None else "" for each in spreads
        ],
    }
    return (sheet.summary_row(prose.plain(key), row) for key, row in cells.items() if any(row))


def of_other_models(prose: Prose, kind: str) -> Iterator[Table]:
    """The lowest and highest value of each model that has no table of its own. `kind` is "subgroup" or "cluster"."""
    results = prose.results
    detailed = detailed_models(results)
    models = [each for each in results.own_models if each not in detailed]
    every_key = dict.fromkeys(key for model in models for key in group_measures(results, model))
    keys = leading_keys(list(every_key), _MOST_MEASURES)
    rows = []
    for model in models:
        if kind == "subgroup":
            groups = [level for levels in subgroup_levels(results, model) for level in levels]
        else:
            groups = [
                each for sample in clustered_samples(results, model) for each in named_clusters(results, model, sample)
            ]
        if groups:
            cells = (_range_cell(prose, group_estimates(results, model.name, groups, [key])) for key in keys)
            rows.append((model_heading(prose, model.name), *cells))
    if rows:
        columns = (Column(prose.plain("comparison.fit.model"), "left"), *(Column(prose.label(*key)) for key in keys))
        yield Table(f"{kind}-performance-others", prose.say("groups.other_models", kind=kind), columns, tuple(rows))


def _range_cell(prose: Prose, rows: Sequence[Estimate]) -> str:
    if not rows:
        return ""
    values = [row.estimate or 0 for row in rows]
    least = rows[values.index(min(values))]
    return prose.limits(min(values), max(values), digits_for(least, prose.results.definition(least.name).digits))
