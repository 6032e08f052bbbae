"""Performance in subgroups, and in clusters with their pooled value."""

from collections.abc import Iterator, Sequence
from functools import partial

from reportgen.prose.formatting import column_label, count, digits_for, number, percent, place, sample_name
from reportgen.prose.text import Ref
from reportgen.report.document import Block, Cell, Column, Number, RowGroup, Section, Table
from reportgen.report.figures import forest
from reportgen.report.figures.view import View
from reportgen.report.figures.words import words_for
from reportgen.report.sections import plates
from reportgen.report.sections.cells import Row, count_cell, grouped, measure_cell, measure_notes, p_cell
from reportgen.report.sections.prose import of_first, paragraph, where
from reportgen.results.performance import Estimate, Group, Heterogeneity, HypothesisTest, SubgroupDifference
from reportgen.results.tables import Results
from reportgen.study.validation_methods import INTERNAL, LEAVE_CLUSTER_OUT, POOLED

_MOST_CLUSTERS = 30  # listed one by one


def group_sections(results: Results) -> Iterator[Section]:
    data = results.provenance.study["data"]
    parts = {
        "Subgroups": tuple(_subgroups(results, data["subgroups"])),
        "Clusters": tuple(_clusters(results, data.get("cluster"))),
    }
    if all(parts.values()):
        yield Section(
            "groups",
            "Subgroups and clusters",
            (),
            tuple(Section(name.lower(), name, blocks) for name, blocks in parts.items()),
        )
    else:
        yield from (Section("groups", name, blocks) for name, blocks in parts.items() if blocks)


def _judged(results: Results, sample: str, column: str | None) -> list[Group]:
    model = results.models[0].name
    return [
        each
        for each in results.rows(Group, sample=sample, column=column)
        if results.measure(model, sample, "c", None, each.group)
    ]


def _measures(results: Results, sample: str, group: str) -> Iterator[Cell]:
    model = results.models[0].name
    return (
        measure_cell(results, results.measure(model, sample, name, None, group)) for name in words_for(results).by_group
    )


def _group_row(results: Results, group: Group) -> Row:
    events = [] if group.events is None else [count_cell(group.events)]
    return group.level, count_cell(group.rows), *events, *_measures(results, group.sample, group.group)


def _columns(results: Results, first: str) -> tuple[Column, ...]:
    sizes = ["Rows", *(["Events"] if results.outcome.event else [])]
    return Column(first, "left"), *map(
        Column, [*sizes, *(results.definition(name).label for name in words_for(results).by_group)]
    )


def _summary_row(results: Results, label: str, cells: Iterator[Cell]) -> Row:
    """With no sizes."""
    return label, "", *([""] if results.outcome.event else []), *cells


def _difference_rows(results: Results, groups: Sequence[Group]) -> Iterator[Row]:
    """Two levels have one difference."""
    own = {"model": results.models[0].name, "sample": groups[0].sample, "at": None}
    gaps = {(row.group, row.name): row for row in results.rows(SubgroupDifference, **own)}
    names, two = words_for(results).by_group, len(groups) == 2
    for group in groups[two:]:
        label = f"{group.level} less {groups[0].level if two else 'the others'}"
        yield _summary_row(results, label, (measure_cell(results, gaps.get((group.group, name))) for name in names))
    chances = {test.group: p_cell(test.p_value) for test in results.rows(HypothesisTest, name="heterogeneity", **own)}
    yield _summary_row(results, "p for a difference", (chances.get(f"{groups[0].column}:{name}", "") for name in names))


def _forests(
    results: Results, name: str, samples: Sequence[str], columns: Sequence[str], title: str, detail: str
) -> Iterator[Block]:
    """One figure, or one for each sample where together they would lose their labels."""
    lines = sum(len(_judged(results, sample, column)) + 2 for sample in samples for column in columns)
    for shown in [samples] if lines <= forest.MOST_LINES else [[each] for each in samples]:
        view = View(results, [results.models[0].name], shown)
        caption = f"{title}{of_first(results, 'for')} {where(shown)}, with 95% confidence intervals"
        yield plates.plate(plates.key_for(name, view), partial(forest.groups, columns=columns), view, caption, detail)


def _subgroups(results: Results, columns: Sequence[str]) -> Iterator[Block]:
    evidence = results.models[0].evidence
    found = {
        (sample, column): groups
        for sample in evidence
        for column in columns
        if (groups := _judged(results, sample, column))
    }
    if not found:
        return
    samples, rows = list(dict.fromkeys(sample for sample, _ in found)), list[Row]()
    for (sample, column), groups in found.items():
        rows.append(RowGroup(f"{sample}: " * (len(samples) > 1) + column_label(results, column)))
        rows += [
            *(_group_row(results, group) for group in groups),
            *(_difference_rows(results, groups) if len(groups) > 1 else ()),
        ]
    yield paragraph(
        (Ref("subgroup-performance"), " gives the performance at each level, and the differences between levels."),
        "The intervals and p-values are not adjusted for the number of comparisons; the findings are.",
        "Discrimination is lower in a group whose members are more alike, even if the model is right for them.",
    )
    notes = " ".join([*measure_notes(results, rows), "The p-values are from Cochran's Q."])
    yield Table(
        "subgroup-performance",
        f"Performance{of_first(results)} by subgroup {where(samples)}.",
        _columns(results, "Subgroup"),
        tuple(rows),
        (notes,),
    )
    yield from _forests(
        results, "subgroups", samples, columns, "Performance by subgroup", "A vertical line marks the ideal value."
    )


def _prediction_interval(results: Results, spread: Heterogeneity | None) -> Cell:
    pooled = spread and results.measure(spread.model, spread.sample, spread.name, None, POOLED)
    if not (spread and pooled) or spread.prediction_lower is None:
        return ""
    digits = digits_for(pooled, results.definition(spread.name).digits)
    return f"{number(spread.prediction_lower, digits)} to {number(spread.prediction_upper, digits)}"


def _pooled_rows(results: Results, sample: str) -> Iterator[Row]:
    found = {each.name: each for each in results.rows(Heterogeneity, model=results.models[0].name, sample=sample)}
    spreads = [found.get(name) for name in words_for(results).by_group]
    yield _summary_row(results, "Pooled", _measures(results, sample, POOLED))
    yield _summary_row(results, "Prediction interval", (_prediction_interval(results, each) for each in spreads))
    yield _summary_row(results, "τ", (Number(number(each and each.tau, 3)) for each in spreads))
    yield _summary_row(results, "I²", (Number(percent(each and each.i_squared)) for each in spreads))


def _clusters(results: Results, column: str | None) -> Iterator[Block]:
    pooled = [
        each for each in (*INTERNAL, *results.external_samples) if results.rows(Estimate, sample=each, group=POOLED)
    ]
    if not (
        column and (found := {sample: groups for sample in pooled if (groups := _judged(results, sample, column))})
    ):
        return
    label = column_label(results, column)
    sizes = "; ".join(
        f"{count(len(groups), 'cluster')} {'left out in turn' if sample == LEAVE_CLUSTER_OUT else place(sample)}"
        for sample, groups in found.items()
    )
    yield paragraph(
        (Ref("cluster-performance"), f" pools the performance over {label} ({sizes})."),
        "The prediction interval is the range to expect in a new cluster like these.",
    )
    detail = "The diamond is the pooled value, and the line through it the 95% prediction interval."
    for sample in found:
        yield from _forests(results, "clusters", [sample], [column], "Performance by cluster", detail)
    yield _cluster_table(results, label, found)


def _cluster_table(results: Results, label: str, found: dict[str, list[Group]]) -> Table:
    listed = {sample: groups if len(groups) <= _MOST_CLUSTERS else [] for sample, groups in found.items()}
    rows = grouped(
        {
            sample_name(sample): [*(_group_row(results, each) for each in groups), *_pooled_rows(results, sample)]
            for sample, groups in listed.items()
        }
    )
    spread = "τ is the standard deviation between clusters on the scale of pooling, and I² its share of the variation."
    caption, notes = f"Performance{of_first(results)} by {label}.", (" ".join([*measure_notes(results, rows), spread]),)
    return Table("cluster-performance", caption, _columns(results, label), rows, notes)
