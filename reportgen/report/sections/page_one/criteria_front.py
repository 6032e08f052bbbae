"""Acceptance criteria on page one: a line for each, or a table of traffic lights."""

from collections.abc import Iterator

from reportgen.prose.speaker import Prose
from reportgen.prose.text import Text, joined, unstyled
from reportgen.report.document import Block, Cell, Column, Item, Items, Paragraph, Subheading, Table
from reportgen.report.sections.cells import (
    text_column,
)
from reportgen.report.sections.closing.criteria import (
    compared_with,
    found_cell,
    group_phrase,
    judged_on,
    level_kinds,
    level_name,
    light,
    light_shape,
    limits_phrase,
    requirement,
    short_name,
)
from reportgen.report.sentences import sentences
from reportgen.results.judgements import Ruling
from reportgen.results.rulings import WORST_FIRST, Ruled, ruled_criteria
from reportgen.study.criteria import EVERY, INDICATORS

_LONGEST_STRIP = 12  # lights
_MOST_KINDS = 2


def criteria_blocks(prose: Prose, most: int) -> list[Block]:
    """A line for each of up to `most` criteria; else a line for each ruling, or for a `most` of 0 only their count."""
    every = ruled_criteria(prose.results)
    if not every:
        return []
    numbers = {kind: found for kind in WORST_FIRST if (found := [each.number for each in every if each.ruling == kind])}
    tally = ", ".join(prose.plain(f"front.tally.{kind}", number=len(places)) for kind, places in numbers.items())
    heading = prose.plain("front.criteria", tally=tally)
    if not most:
        return [Paragraph(prose.say("front.criteria_alone", heading=heading))]
    if len(every) <= most:
        worst_first = sorted(every, key=lambda each: WORST_FIRST.index(each.ruling))
        items = [Item(_verdict_line(prose, each), each.ruling) for each in worst_first]
    else:
        items = [Item(prose.say("front.criteria_by_number", numbers=places), kind) for kind, places in numbers.items()]
    return [Subheading(heading), Items(tuple(items))]


def criteria_in_full(prose: Prose) -> Iterator[tuple[Ruling, str]]:
    """As plain text, the worst first, with the levels that miss a criterion where there are several."""
    for ruled in sorted(ruled_criteria(prose.results), key=lambda each: WORST_FIRST.index(each.ruling)):
        said = [_verdict_line(prose, ruled)]
        unmet = [each for each in ruled.verdicts if not each.met]
        for ruling in WORST_FIRST if len(unmet) > 1 else ():
            if levels := [level_name(prose, ruled, each) for each in unmet if each.verdict == ruling]:
                said.append(prose.say("terminal.levels", light=prose.plain(f"criteria.light.{ruling}"), levels=levels))
        yield ruled.ruling, unstyled(sentences(said))


def _needs_no_evidence(prose: Prose, ruled: Ruled) -> bool:
    """Whether all criteria judge the first model in one sample, and this one names any group in its finding."""
    results = prose.results
    judged = {(each.model, each.sample) for each in results.criteria}
    is_shared = judged == {(results.models[0].name, ruled.criterion.sample)}
    return is_shared and bool(not ruled.criterion.group or ruled.criterion.each_level_of)


def _verdict_line(prose: Prose, ruled: Ruled) -> Text:
    return prose.say(
        "front.criterion",
        requirement=requirement(prose, ruled),
        evidence=judged_on(prose, ruled),
        is_plain=_needs_no_evidence(prose, ruled),
        each_level=group_phrase(prose, ruled.criterion.group or "") if ruled.criterion.each_level_of else "",
        found=_found_text(prose, ruled),
        on="" if ruled.worst.measure in INDICATORS else ruled.worst.on,
    )


def _found_text(prose: Prose, ruled: Ruled, with_interval: bool = True) -> str:
    """'the worst value was 1.69 (1.58 to 1.81), for quarter 2026-Q4'."""
    cell = found_cell(prose, ruled.worst, with_interval)
    places = []
    if ruled.criterion.column == EVERY and ruled.worst.column:
        places.append(prose.noun(ruled.worst.column))
    if ruled.criterion.each_level_of and ruled.worst.group:
        places.append(group_phrase(prose, ruled.worst.group))
    return prose.plain("criteria.found", value=prose.bracketed(cell.value, cell.interval), places=places)


def traffic_lights(prose: Prose, most: int) -> Iterator[Table]:
    """For page one: the `most` worst criteria, each with a strip of the lights of its levels."""
    every = sorted(ruled_criteria(prose.results), key=lambda each: WORST_FIRST.index(each.ruling))
    if not every:
        return
    shown = every[:most]
    kinds = prose.words(dict.fromkeys(kind for each in shown for kind in level_kinds(prose, each)), _MOST_KINDS, "or")
    columns = [text_column(prose, f"criteria.column.{key}") for key in ("criterion", "light", "found", "limits")]
    rows: list[tuple[Cell, ...]] = [
        (short_name(prose, each), light(prose, each.ruling), _brief_finding(prose, each), _zones(prose, each))
        for each in shown
    ]
    if kinds:
        columns.append(Column(prose.plain("criteria.column.levels", kinds=kinds), "left"))
        rows = [(*row, _strip(each)) for row, each in zip(rows, shown, strict=True)]
    caption = prose.say("criteria.lights_caption", shown=len(shown), total=len(every), kinds=kinds)
    yield Table("traffic-lights", caption, tuple(columns), tuple(rows))


def _brief_finding(prose: Prose, ruled: Ruled) -> str:
    """'O/E 1.69 (2026-Q4)'."""
    verdict = ruled.worst
    name = verdict.measure
    cell = found_cell(prose, verdict, with_interval=False)
    places = [level_name(prose, ruled, verdict)]
    if verdict.group and verdict.group.partition("=")[0] != prose.results.study.data.period:
        places = [group_phrase(prose, verdict.group)]
    elif verdict.group and not ruled.criterion.each_level_of:
        places.append(verdict.group.partition("=")[2])
    if len({each.sample for each in prose.results.criteria}) > 1:
        places.append(prose.sample_name(verdict.sample))
    if verdict.model != prose.results.models[0].name:
        places.append(verdict.model)
    return prose.plain(
        "criteria.brief_finding",
        measure=prose.plain(f"criteria.short.{name}") if name in INDICATORS else prose.short(name),
        is_gain=bool(verdict.against) and (verdict.estimate or 0) > 0,
        **compared_with(prose, verdict),
        value=prose.bracketed(cell.value, cell.interval),
        places=", ".join(filter(None, places)),
    )


def _zones(prose: Prose, ruled: Ruled) -> str:
    """'≤ 1.1; amber ≤ 1.3'."""
    criterion = ruled.criterion
    green, amber = (
        limits_phrase(prose, ruled, each, "criteria.zone") for each in (criterion.limits, criterion.amber_limits)
    )
    return prose.plain("criteria.zones", green=green, amber=amber)


def _strip(ruled: Ruled) -> Text:
    """Each light in order; of too many, how many there are of each."""
    if not ruled.is_by_level:
        return ""
    found = [each.verdict for each in ruled.verdicts]
    if len(found) <= _LONGEST_STRIP:
        return joined(map(light_shape, found), separator="\N{THIN SPACE}")
    tally = [(light_shape(kind), f"\xa0{found.count(kind)}") for kind in WORST_FIRST if kind in found]
    return joined(tally, separator=" ")
