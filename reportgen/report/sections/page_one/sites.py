"""Accuracy by site, for page one of a device's report: as a table, or in one line where there is no room."""

from collections.abc import Iterator

from reportgen.prose.levels import names_places
from reportgen.prose.shares import share_percent
from reportgen.prose.speaker import Prose
from reportgen.prose.text import Text
from reportgen.report.document import Column, Table
from reportgen.report.groups import table_name
from reportgen.report.sections.cells import count_cell, measure_cell, number_columns
from reportgen.report.sections.classification.two_by_two import ModelAtCutoff
from reportgen.report.sentences import pointing
from reportgen.results.chosen import OF_ONE_CLASS
from reportgen.results.performance import Estimate, Group

_MOST_SITES = 8  # in the table


def sites_of(prose: Prose, point: ModelAtCutoff) -> list[Group]:
    """The clusters, or else the subgroups whose label shows them to be sites. None unless two have measures."""
    results = prose.results
    data = results.study.data
    columns = [each for each in data.subgroups if names_places(prose, each)] if prose.shows("subgroups") else []
    if data.cluster and prose.shows("clusters"):
        columns.insert(0, data.cluster)
    for column in columns:
        sites = results.rows(Group, sample=point.sample, column=column)
        if sum(any(_estimate(prose, point, site, name) for name in OF_ONE_CLASS) for site in sites) > 1:
            return list(sites)
    return []


def _estimate(prose: Prose, point: ModelAtCutoff, site: Group, name: str) -> Estimate | None:
    row = prose.results.measure(point.model, point.sample, name, point.at, site.group)
    return row if row and row.estimate is not None else None


def site_table(prose: Prose, point: ModelAtCutoff) -> Iterator[Table]:
    sites = sites_of(prose, point)
    if not 0 < len(sites) <= _MOST_SITES:
        return
    columns = (
        Column(prose.column(sites[0].column), "left"),
        *number_columns(prose, "groups.size.rows", "data.count.events"),
        *(Column(prose.label(name)) for name in OF_ONE_CLASS),
    )
    rows = tuple(
        (
            site.level,
            count_cell(site.rows),
            count_cell(site.events),
            *(measure_cell(prose, _estimate(prose, point, site, name)) for name in OF_ONE_CLASS),
        )
        for site in sites
    )
    caption = prose.say("diagnostic.page.sites_caption", model=point.model, column=sites[0].column)
    yield Table("page-one-sites", caption, columns, rows)


def site_fact(prose: Prose, point: ModelAtCutoff) -> Iterator[tuple[str, Text]]:
    """The lowest and the highest value of each measure."""
    sites = sites_of(prose, point)
    ranges = []
    for name in OF_ONE_CLASS:
        found = [(row.estimate or 0, site.level) for site in sites if (row := _estimate(prose, point, site, name))]
        if len(found) > 1:
            ends = [{"value": share_percent(value), "site": level} for value, level in (min(found), max(found))]
            ranges.append(prose.say("diagnostic.page.site_range", name=name, lowest=ends[0], highest=ends[1]))
    if ranges:
        column = sites[0].column
        kind = "cluster" if column == prose.results.study.data.cluster else "subgroup"
        table = table_name(prose.results, prose.results.model(point.model), kind)
        heading = prose.plain("diagnostic.fact.sites", column=column)
        yield heading, pointing(prose, prose.say("diagnostic.page.sites", ranges=ranges), [table])
