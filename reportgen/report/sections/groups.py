"""Performance in subgroups, and in clusters with their pooled value."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial

from reportgen.prose.formatting import number, percent
from reportgen.prose.speaker import Prose
from reportgen.report.document import Block, Cell, Column, Number, RowGroup, Section, Table
from reportgen.report.figures import forest
from reportgen.report.figures.view import View
from reportgen.report.sections import plates
from reportgen.report.sections.cells import (
    MeasureKey,
    TableRow,
    count_cell,
    grouped,
    measure_cell,
    measure_notes,
    number_columns,
    p_cell,
)
from reportgen.report.sections.pooled import prediction_interval
from reportgen.report.sections.sentences import paragraph, table_notes
from reportgen.results.performance import FEWEST_SUBJECTS, Group, Heterogeneity, HypothesisTest, SubgroupDifference
from reportgen.results.tables import Results
from reportgen.study.validation_methods import INTERNAL, POOLED, method_of

_MOST_CLUSTERS = 30  # listed one by one


def groups_section(prose: Prose) -> Iterator[Section]:
    subgroups = Section("subgroups", prose.plain("groups.subgroups.heading"), tuple(_subgroups(prose)))
    clusters = Section("clusters", prose.plain("groups.clusters.heading"), tuple(_clusters(prose)))
    if subgroups.blocks and clusters.blocks:
        yield Section("groups", prose.plain("groups.heading"), subsections=(subgroups, clusters))
    else:
        yield from (Section("groups", each.heading, each.blocks) for each in (subgroups, clusters) if each.blocks)


def _measures(results: Results) -> list[MeasureKey]:
    return [MeasureKey(name) for name in results.outcome.traits.by_group]


def _evaluated(results: Results, groups: Iterable[Group]) -> list[Group]:
    return [each for each in groups if results.was_evaluated(results.models[0].name, each.sample, each.group)]


def _measure_cells(prose: Prose, sample: str, group: str) -> Iterator[Cell]:
    results = prose.results
    for name in results.outcome.traits.by_group:
        yield measure_cell(prose, results.measure(results.models[0].name, sample, name, group=group))


def _size_columns(prose: Prose) -> list[Column]:
    if prose.results.outcome.traits.has_events:
        return number_columns(prose, "tables.column.rows", "tables.column.events")
    return number_columns(prose, "tables.column.rows")


def _columns(prose: Prose, first: str) -> tuple[Column, ...]:
    measures = (Column(prose.label(name)) for name in prose.results.outcome.traits.by_group)
    return Column(first, "left"), *_size_columns(prose), *measures


def _group_row(prose: Prose, group: Group) -> TableRow:
    sizes: list[Cell] = [count_cell(group.rows)]
    if prose.results.outcome.traits.has_events:
        sizes.append("" if group.events is None else count_cell(group.events))
    return group.level, *sizes, *_measure_cells(prose, group.sample, group.group)


def _summary_row(prose: Prose, label: str, cells: Iterable[Cell]) -> TableRow:
    """With no sizes."""
    return label, *("" for _ in _size_columns(prose)), *cells


def _forests(prose: Prose, name: str, samples: Sequence[str], columns: Sequence[str]) -> Iterator[Block]:
    """One figure, or one for each sample where together they would lose their labels."""
    results = prose.results
    sizes = [len(results.rows(Group, sample=sample, column=column)) for sample in samples for column in columns]
    lines = sum(size + 2 for size in sizes)
    for shown in [samples] if lines <= forest.MOST_LINES else [[each] for each in samples]:
        view = View(prose, [results.models[0].name], shown)
        title = prose.say(f"captions.{name}.title", where=prose.where(shown))
        detail = prose.say(f"captions.{name}.detail")
        yield plates.plate(plates.key_for(name, view), partial(forest.groups, columns=columns), view, title, detail)


def _subgroups(prose: Prose) -> Iterator[Block]:
    results = prose.results
    columns = results.study.data.subgroups
    evidence = results.models[0].evidence
    by_column = [results.rows(Group, sample=sample, column=column) for sample in evidence for column in columns]
    by_column = [levels for levels in by_column if levels]
    if not by_column:
        return
    yield paragraph(
        prose.say("groups.subgroups.introduction"),
        prose.say("groups.subgroups.multiplicity"),
        prose.say("groups.subgroups.case_mix"),
    )
    yield _subgroup_table(prose, by_column)
    if drawn := list(dict.fromkeys(levels[0].sample for levels in by_column if _evaluated(results, levels))):
        yield from _forests(prose, "subgroups", drawn, columns)


def _subgroup_table(prose: Prose, by_column: Sequence[Sequence[Group]]) -> Table:
    samples = list(dict.fromkeys(levels[0].sample for levels in by_column))
    rows: list[TableRow] = []
    for levels in by_column:
        heading = forest.group_heading(prose, levels[0].sample, levels[0].column, names_sample=len(samples) > 1)
        rows.append(RowGroup(heading))
        rows += [_group_row(prose, level) for level in levels]
        rows += _difference_rows(prose, _evaluated(prose.results, levels))
    notes = [*measure_notes(prose, rows, _measures(prose.results)), prose.say("groups.subgroups.note")]
    if any(level.withheld for levels in by_column for level in levels):
        notes.append(prose.say("groups.subgroups.small", fewest=FEWEST_SUBJECTS))
    caption = prose.say("groups.subgroups.caption", where=prose.where(samples))
    columns = _columns(prose, prose.plain("groups.subgroups.column"))
    return Table("subgroup-performance", caption, columns, tuple(rows), table_notes(*notes))


def _difference_rows(prose: Prose, levels: Sequence[Group]) -> Iterator[TableRow]:
    """Two levels have one difference."""
    if len(levels) < 2:
        return
    results = prose.results
    first, *others = levels
    names = results.outcome.traits.by_group
    own = {"model": results.models[0].name, "sample": first.sample, "at": None}
    gaps = {(row.group, row.name): row for row in results.rows(SubgroupDifference, **own)}
    for group in others if len(others) == 1 else levels:
        key = "groups.subgroups.less_other" if len(others) == 1 else "groups.subgroups.less_others"
        label = prose.plain(key, level=group.level, other=first.level)
        yield _summary_row(prose, label, (measure_cell(prose, gaps.get((group.group, name))) for name in names))
    chances = {test.group: p_cell(test.p_value) for test in results.rows(HypothesisTest, name="heterogeneity", **own)}
    cells = (chances.get(f"{first.column}:{name}", "") for name in names)
    yield _summary_row(prose, prose.plain("groups.subgroups.p"), cells)


def _clusters(prose: Prose) -> Iterator[Block]:
    results = prose.results
    column = results.study.data.cluster
    model = results.models[0].name
    samples = [each for each in (*INTERNAL, *results.external_samples) if results.was_evaluated(model, each, POOLED)]
    if not (column and samples):
        return
    named = {sample: _evaluated(results, results.rows(Group, sample=sample, column=column)) for sample in samples}
    sizes = "; ".join(_cluster_count(prose, sample, clusters) for sample, clusters in named.items())
    yield paragraph(
        prose.say("groups.clusters.introduction", column=prose.column(column), sizes=sizes),
        prose.say("groups.clusters.prediction_interval"),
    )
    for sample in samples:
        yield from _forests(prose, "clusters", [sample], [column])
    yield _cluster_table(prose, prose.column(column), named)


def _cluster_count(prose: Prose, sample: str, named: Sequence[Group]) -> str:
    unnamed = max((each.unnamed for each in prose.results.rows(Heterogeneity, sample=sample)), default=0)
    is_left_out = method_of(sample).in_folds
    return prose.plain("groups.clusters.size", number=len(named) + unnamed, sample=sample, is_left_out=is_left_out)


def _cluster_table(prose: Prose, label: str, named: dict[str, list[Group]]) -> Table:
    groups = {}
    for sample, clusters in named.items():
        listed = [_group_row(prose, each) for each in clusters] if len(clusters) <= _MOST_CLUSTERS else []
        groups[prose.sample_name(sample)] = [*listed, *_pooled_rows(prose, sample)]
    rows = grouped(groups)
    notes = [*measure_notes(prose, rows, _measures(prose.results)), prose.say("groups.clusters.note")]
    poolings = prose.results.rows(Heterogeneity, model=prose.results.models[0].name)
    if over_rows := list(dict.fromkeys(each.sample for each in poolings if each.method == "all_rows")):
        places = prose.words(map(prose.place, over_rows))
        notes.append(prose.say("groups.clusters.all_rows", only_some=len(over_rows) < len(named), places=places))
    if any(each.unnamed for each in poolings):
        notes.append(prose.say("groups.clusters.small", fewest=FEWEST_SUBJECTS))
    caption = prose.say("groups.clusters.caption", column=label)
    return Table("cluster-performance", caption, _columns(prose, label), rows, table_notes(*notes))


def _pooled_rows(prose: Prose, sample: str) -> Iterator[TableRow]:
    results = prose.results
    found = {each.name: each for each in results.rows(Heterogeneity, model=results.models[0].name, sample=sample)}
    spreads = [found.get(name) for name in results.outcome.traits.by_group]
    cells: dict[str, Iterable[Cell]] = {
        "tables.pooling.pooled": _measure_cells(prose, sample, POOLED),
        "tables.pooling.prediction_interval": [_prediction_cell(prose, each) for each in spreads],
        "tables.pooling.tau": [Number(number(each.tau if each else None, 3)) for each in spreads],
        "tables.pooling.i_squared": [Number(percent(each.i_squared if each else None)) for each in spreads],
    }
    for key, row in cells.items():
        yield _summary_row(prose, prose.plain(key), row)


def _prediction_cell(prose: Prose, spread: Heterogeneity | None) -> Cell:
    if spread is None:
        return ""
    pooled = prose.results.measure(spread.model, spread.sample, spread.name, group=POOLED)
    return prediction_interval(prose, pooled, spread) if pooled else ""
