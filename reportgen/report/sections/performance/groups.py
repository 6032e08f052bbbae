"""Performance in subgroups, and in clusters with their pooled value."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from reportgen.prose.speaker import Prose
from reportgen.report.authored import authors_blocks
from reportgen.report.document import Block, Section
from reportgen.report.evidence import uncorrected
from reportgen.report.figures import forest, subgroup_curves
from reportgen.report.figures.view import View
from reportgen.report.groups import clustered_samples, detailed_models, subgroup_levels
from reportgen.report.narrative.clusters import cluster_results
from reportgen.report.narrative.subgroups import comparator_subgroup_results, subgroup_results
from reportgen.report.sections import plates
from reportgen.report.sections.performance.group_tables import cluster_tables, of_other_models, subgroup_tables
from reportgen.report.sentences import keys_of, paragraph, paragraphs
from reportgen.results.chosen import goes_by_calibration
from reportgen.results.performance import FEWEST_FOR_CURVE, Group


def groups_section(prose: Prose) -> Iterator[Section]:
    subgroups = Section("subgroups", prose.plain("groups.subgroups.heading"), _part(prose, "subgroups", _subgroups))
    clusters = Section("clusters", prose.plain("groups.clusters.heading"), _part(prose, "clusters", _clusters))
    if subgroups.blocks and clusters.blocks:
        yield Section("groups", prose.plain("groups.heading"), subsections=(subgroups, clusters))
    else:
        yield from (Section("groups", each.heading, each.blocks) for each in (subgroups, clusters) if each.blocks)


def _part(prose: Prose, key: str, build: Callable[[Prose], list[Block]]) -> tuple[Block, ...]:
    return (*authors_blocks(prose, key), *build(prose)) if prose.shows(key) else ()


def _subgroups(prose: Prose) -> list[Block]:
    results = prose.results
    first, *others = detailed_models(results)
    blocks: list[Block] = list(subgroup_tables(prose, first))
    if not blocks:
        return []
    evaluated = subgroup_levels(results, first, evaluated=True)
    if samples := list(dict.fromkeys(levels[0].sample for levels in evaluated)):
        blocks += _forests(prose, "subgroups", samples, results.study.data.subgroups)
        blocks += _curves(prose, samples)
    said = subgroup_results(prose, keys_of(blocks)) or [prose.say("groups.subgroups.all_small")]
    tables = {model.name: list(subgroup_tables(prose, model)) for model in others}
    said_of_others = comparator_subgroup_results(prose, {name: keys_of(own) for name, own in tables.items()})
    further = [table for own in tables.values() for table in own]
    return [paragraph(*said), *blocks, *paragraphs(said_of_others), *further, *of_other_models(prose, "subgroup")]


def _clusters(prose: Prose) -> list[Block]:
    results = prose.results
    column = results.study.data.cluster
    tables = {model.name: list(cluster_tables(prose, model)) for model in detailed_models(results)}
    if not (column and any(tables.values())):
        return []
    first = results.models[0]
    forests = [
        each for sample in clustered_samples(results, first) for each in _forests(prose, "clusters", [sample], [column])
    ]
    own = {name: [*(forests if name == first.name else ()), *listed] for name, listed in tables.items()}
    said = cluster_results(prose, {name: keys_of(blocks) for name, blocks in own.items()})
    blocks = (block for blocks in own.values() for block in blocks)
    return [
        paragraph(*said or [prose.say("narrative.clusters.no_prediction")]),
        *blocks,
        *of_other_models(prose, "cluster"),
    ]


def _forests(prose: Prose, name: str, samples: Sequence[str], columns: Sequence[str]) -> Iterator[Block]:
    """One figure, or one for each sample where together they would lose their labels."""
    results = prose.results
    sizes = [len(results.rows(Group, sample=sample, column=column)) for sample in samples for column in columns]
    lines = sum(size + 2 for size in sizes)
    for shown in [samples] if lines <= forest.MOST_LINES else [[each] for each in samples]:
        view = View(prose, [results.models[0].name], shown)
        title = prose.say(f"captions.{name}.title", where=prose.where(shown))
        detail = prose.say(f"captions.{name}.detail", has_ideal=forest.marks_ideal(view))
        yield plates.plate(plates.key_for(name, view), partial(forest.groups, columns=columns), view, title, detail)


def _curves(prose: Prose, samples: Sequence[str]) -> Iterator[Block]:
    if not goes_by_calibration(prose.results):
        return
    view = View(prose, [prose.results.models[0].name], samples)
    by_panel = subgroup_curves.curved_levels(view)
    for number, start in enumerate(range(0, len(by_panel), subgroup_curves.MOST_PANELS), 1):
        drawn = by_panel[start:][: subgroup_curves.MOST_PANELS]
        where = prose.where(list(dict.fromkeys(uncorrected(levels[0].sample) for levels in drawn)))
        sizes = (
            len(prose.results.rows(Group, sample=each[0].sample, column=each[0].column)) - len(each) for each in drawn
        )
        title = prose.say("groups.curves.title", where=where)
        detail = prose.say(
            "groups.curves.detail",
            is_apparent=uncorrected(samples[0]) != samples[0],
            has_bands=any(len(levels) <= subgroup_curves.MOST_BANDS for levels in drawn),
            fewest=FEWEST_FOR_CURVE if any(sizes) else None,
        )
        plot = partial(subgroup_curves.subgroup_calibration, first_panel=start)
        yield plates.plate(f"subgroup-calibration-{number}", plot, view, title, detail)
