"""How each model did in the subgroups, and where it did worse."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from reportgen.prose.speaker import Prose
from reportgen.prose.text import Text
from reportgen.report.groups import group_estimates, subgroup_levels, subgroup_rows
from reportgen.report.narrative.differences import gap_parts, measure_name, ranges, side_by_side, values
from reportgen.report.narrative.passage import Passage, beside
from reportgen.results.chosen import OF_ONE_CLASS, MeasureKey, group_measures, leading_keys
from reportgen.results.judgements import Finding
from reportgen.results.models import ModelSummary
from reportgen.results.performance import Group, SubgroupDifference
from reportgen.results.tables import Results

_MOST_IN_TURN = 2  # columns, counted in each sample, that get a sentence of their own
_MOST_WORSE = 3  # subgroups that do worse and get a sentence
_MOST_NAMED = 3
_CLARITY_DIGITS = 6


def subgroup_results(prose: Prose, shown: Collection[str] = ()) -> list[Text]:
    """The first model's measures by subgroup, where it did worse, and what else differs."""
    results = prose.results
    model = results.models[0]
    by_column = [levels for levels in subgroup_levels(results, model, evaluated=True) if len(levels) > 1]
    if not by_column:
        return []
    passage = Passage(prose, shown)
    first, *others = _described(passage, model, by_column)
    said = [passage.pointing(first, "subgroup-performance", "subgroups"), *others]
    worse = results.rows(Finding, code="subgroup_worse", model=model.name)
    said += _worse(passage, model, worse, _MOST_WORSE)
    said += _other_differences(passage, model, by_column, worse)
    *said, last = list(filter(None, said)) or [""]
    return list(filter(None, [*said, passage.pointing(last, "subgroup-calibration")]))


def comparator_subgroup_results(prose: Prose, tables: Mapping[str, Collection[str]]) -> list[Text]:
    """More briefly, for the later models that have tables of their own. `tables` holds the keys of those by model."""
    results = prose.results
    passage = Passage(prose)
    said: list[Text] = []
    for name, keys in tables.items():
        model = results.model(name)
        passage.shown = keys
        groups = [level for levels in subgroup_levels(results, model, evaluated=True) for level in levels]
        said.append(passage.pointing(_ranged(passage, model, groups), "subgroup-performance"))
        said += _worse(passage, model, results.rows(Finding, code="subgroup_worse", model=name), most=1)
    return list(filter(None, said))


def _described(passage: Passage, model: ModelSummary, by_column: Sequence[Sequence[Group]]) -> Iterator[Text]:
    if len(by_column) > _MOST_IN_TURN:
        yield _ranged(passage, model, [level for levels in by_column for level in levels])
        return
    for place, levels in enumerate(by_column):
        is_new_place = not place or levels[0].sample != by_column[place - 1][0].sample
        yield _two_levels(passage, model, levels, is_new_place) or _ranged(passage, model, levels, is_new_place)


def _ranged(passage: Passage, model: ModelSummary, groups: Sequence[Group], names_place: bool = True) -> Text:
    prose = passage.prose
    keys = leading_keys(group_measures(prose.results, model))
    by_measure = [rows for key in keys if len(rows := group_estimates(prose.results, model.name, groups, [key])) > 1]
    if not by_measure:
        return ""
    return prose.say(
        "narrative.subgroups.ranged",
        model=model.name,
        where=prose.where(_distinct(each.sample for each in groups)) if names_place else "",
        columns=_distinct(each.column for each in groups),
        clauses=ranges(passage, by_measure),
    )


def _two_levels(passage: Passage, model: ModelSummary, levels: Sequence[Group], names_place: bool) -> Text:
    """Nothing unless there are two, and both have every measure."""
    prose = passage.prose
    keys = leading_keys(group_measures(prose.results, model))
    rows = [group_estimates(prose.results, model.name, [level], keys) for level in levels]
    if not keys or [len(each) for each in rows] != [len(keys)] * 2:
        return ""
    return prose.say(
        "narrative.subgroups.two_levels",
        model=model.name,
        names_place=names_place,
        first=levels[0],
        second=levels[1],
        clauses=values(passage, rows[0]),
        others=[passage.value(row) for row in rows[1]],
    )


def _worse(passage: Passage, model: ModelSummary, findings: Sequence[Finding], most: int) -> Iterator[Text]:
    """The worst subgroup of each column."""
    prose = passage.prose
    results = prose.results
    worst: dict[str, Finding] = {}
    for finding in findings:
        worst.setdefault(finding.values["column"], finding)
    stated = list(worst.values())[:most]
    for finding in stated:
        [group] = results.rows(
            Group, sample=finding.sample, column=finding.values["column"], level=finding.values["level"]
        )
        leading = finding.values["gaps"][0]
        key = {"name": leading["measure"]["name"], "at": leading["at"], "group": group.group}
        [gap] = results.rows(SubgroupDifference, model=model.name, sample=group.sample, **key)
        own, others = subgroup_rows(results, gap)
        own_value, other_value = side_by_side(passage, [own, others])
        yield prose.say(
            "narrative.subgroups.worse",
            model=model.name,
            group=group,
            names_place=len(model.evidence) > 1 or group.sample not in model.evidence,
            is_of_calibration=finding.values["case"] == "calibration",
            measure=measure_name(prose, own),
            own=passage.with_unit(own, own_value),
            others=passage.with_unit(others, other_value),
            **gap_parts(passage, gap),
        )
    if further := [each for each in findings if each not in stated]:
        samples = _distinct(each.sample or "" for each in further)
        where = prose.where(samples) if len({each.sample for each in findings}) > 1 else ""
        yield prose.say("narrative.subgroups.further", levels=named_levels(prose, further, also=True), where=where)


def named_levels(prose: Prose, findings: Sequence[Finding], also: bool = False) -> Text:
    """'sensitivity was worse among female patients'. Without its measure, each of two levels could be the worse."""
    faults: dict[tuple[str, str], list[str]] = {}
    for held in (each.values for each in findings):
        faults.setdefault((held["column"], held["gaps"][0]["measure"]["name"]), []).append(held["level"])
    clauses: list[Text] = []
    for (column, name), found in faults.items():
        levels = _distinct(found)
        clause = prose.say(
            "narrative.subgroups.levels",
            name=name,
            model="" if also else findings[0].model,
            column=column,
            levels=levels[:_MOST_NAMED],
            further=len(levels[_MOST_NAMED:]),
            is_first=not clauses,
            also=also,
        )
        clauses.append(clause)
    return prose.words(clauses, _MOST_NAMED)


def _other_differences(
    passage: Passage, model: ModelSummary, by_column: Sequence[Sequence[Group]], worse: Sequence[Finding]
) -> Iterator[Text]:
    """What the findings leave unsaid."""
    prose = passage.prose
    results = prose.results
    keys = group_measures(results, model)
    column_of = {(each.sample, each.group): each.column for levels in by_column for each in levels}
    gaps = [
        (column, row)
        for row in results.rows(SubgroupDifference, model=model.name)
        if (column := column_of.get((row.sample, row.group or ""))) and (row.name, row.at) in keys
        if row.lower is not None and row.upper is not None
    ]
    stated = _stated_measures(worse)
    apart = [(column, row) for column, row in gaps if _excludes_zero(row) and row.name not in stated.get(column, ())]
    is_calibration_in_doubt = any(
        column in stated and results.definition(row.name).role == "calibration" for column, row in apart
    )
    is_by_case_mix = model.has_calibration and all(each.severity != "serious" for each in worse)
    if worse and is_by_case_mix and not is_calibration_in_doubt:
        yield prose.say("narrative.subgroups.case_mix")
    if apart:
        yield _nominal(prose, model, apart, follows_findings=bool(worse))
        yield from _unstated_values(passage, model, apart)
    elif alike := [(column, row) for column, row in gaps if column not in stated]:
        yield _no_difference(passage, _distinct(column for column, _ in alike), [row for _, row in alike], keys)


def _stated_measures(worse: Sequence[Finding]) -> dict[str, set[str]]:
    """By column. What a cut-off loses in sensitivity it gains in specificity, so one stands for both."""
    stated: dict[str, set[str]] = {}
    for finding in worse:
        names = stated.setdefault(finding.values["column"], set())
        for name in (gap["measure"]["name"] for gap in finding.values["gaps"]):
            names.update(OF_ONE_CLASS if name in OF_ONE_CLASS else [name])
    return stated


def _excludes_zero(row: SubgroupDifference) -> bool:
    return not (row.lower or 0) <= 0 <= (row.upper or 0)


def _nominal(
    prose: Prose, model: ModelSummary, apart: Sequence[tuple[str, SubgroupDifference]], follows_findings: bool
) -> Text:
    measures = {column: _distinct(row.name for each, row in apart if each == column) for column, _ in apart}
    differing = [prose.say("narrative.subgroups.differing", column=each, names=measures[each]) for each in measures]
    return prose.say(
        "narrative.subgroups.nominal",
        differing=differing[:_MOST_NAMED],
        more=differing[_MOST_NAMED:],
        also=follows_findings,
        where=prose.where(_distinct(row.sample for _, row in apart)) if len(model.evidence) > 1 else "",
    )


def _unstated_values(
    passage: Passage, model: ModelSummary, apart: Sequence[tuple[str, SubgroupDifference]]
) -> Iterator[Text]:
    """For each column, both sides of the clearest difference in a measure that the text has given no values of."""
    prose = passage.prose
    results = prose.results
    described = leading_keys(group_measures(results, model))
    unstated = [(column, row) for column, row in apart if (row.name, row.at) not in described]
    for column in _distinct(column for column, _ in unstated)[:_MOST_IN_TURN]:
        gap = max((row for each, row in unstated if each == column), key=lambda row: _prominence(results, row))
        [group] = results.rows(Group, sample=gap.sample, group=gap.group)
        own, others = subgroup_rows(results, gap)
        yield prose.say(
            "narrative.subgroups.sides",
            group=group,
            names_place=len(model.evidence) > 1,
            measure=measure_name(prose, own),
            own=passage.value(own),
            others=passage.with_unit(others, beside(prose, others, own)),
        )


def _prominence(results: Results, gap: SubgroupDifference) -> tuple[float, float]:
    """Two levels have one difference, so then the level that is further from the ideal leads, or else the lower."""
    clarity = abs(gap.estimate or 0) / ((gap.upper or 0) - (gap.lower or 0) or 1)
    own = subgroup_rows(results, gap)[0].estimate or 0
    ideal = results.definition(gap.name).ideal
    return round(clarity, _CLARITY_DIGITS), -own if ideal is None else abs(own - ideal)


def _no_difference(
    passage: Passage, columns: Sequence[str], gaps: Sequence[SubgroupDifference], keys: Sequence[MeasureKey]
) -> Text:
    """With how large a difference in the leading measure remains possible, since wide intervals show nothing."""
    prose = passage.prose
    leading = min(gaps, key=lambda row: keys.index(MeasureKey(row.name, row.at)))
    limits = [
        limit for row in gaps if (row.name, row.at) == (leading.name, leading.at) for limit in (row.lower, row.upper)
    ]
    furthest = replace(leading, estimate=max(abs(limit or 0) for limit in limits), lower=None, upper=None)
    reach = gap_parts(passage, furthest)["gap"]
    return prose.say(
        "narrative.subgroups.no_difference", columns=columns, measure=measure_name(prose, leading), reach=reach
    )


def _distinct(names: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(names))
