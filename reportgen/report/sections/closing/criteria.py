"""Acceptance criteria in words, and their verdicts as traffic lights. A light has a shape as well as a colour."""

from reportgen.prose import formatting
from reportgen.prose.shares import stated_percent
from reportgen.prose.speaker import Prose
from reportgen.prose.text import Light
from reportgen.report.document import Cell, Number
from reportgen.report.sections.cells import (
    is_in_per_cent,
    measure_cell,
    percent_cell,
)
from reportgen.report.sections.classification.non_inferiority import (
    allowed_shortfall,
    asks_superiority,
    margin_phrase,
    non_inferiority,
)
from reportgen.report.sentences import clipped
from reportgen.results.judgements import Ruling, Verdict
from reportgen.results.performance import Difference, Estimate
from reportgen.results.rulings import Ruled
from reportgen.study.criteria import EVERY, HERFINDAHL, INDICATORS, JEFFREYS_P, PREVIOUS, Limits
from reportgen.study.validation_methods import DEVELOPMENT, POOLED

_SHAPES: dict[Ruling, str] = {"met": "○", "amber": "▲", "not_met": "■", "inconclusive": "?"}  # the darker, the worse
_LONGEST_NAME = 70  # characters
_MOST_DIGITS = 6
DIGITS_OF_SHARE = 3  # which is one decimal of its percentage


def light(prose: Prose, ruling: Ruling) -> Light:
    word = prose.plain(f"criteria.light.{ruling}")
    return Light(f"{_SHAPES[ruling]}\xa0{word}", ruling)


def light_shape(ruling: Ruling) -> Light:
    return Light(_SHAPES[ruling], ruling)


def value_label(prose: Prose, name: str, at: float | None = None) -> str:
    """Of a measure, or of an indicator that a criterion can judge."""
    return prose.plain(f"criteria.indicator.{name}") if name in INDICATORS else prose.label(name, at)


def value_cell(prose: Prose, row: Estimate) -> Cell:
    if row.name == JEFFREYS_P and (row.estimate or 0) >= 0:
        return Number(formatting.p_value(row.estimate))
    if row.name in INDICATORS:
        return Number(formatting.number(row.estimate, 3))
    return measure_cell(prose, row)


def baseline_name(prose: Prose, against: str) -> str:
    """'development', 'the previous run' or a sample's name."""
    is_previous = against == PREVIOUS and prose.results.previous
    if is_previous or against == DEVELOPMENT:
        return prose.plain(f"criteria.baseline.{against}")
    return prose.sample_name(against)


def limits_phrase(prose: Prose, ruled: Ruled, limits: Limits | None, key: str = "criteria.limits") -> str:
    if limits is None:
        return ""
    least, most = ("" if each is None else _limit(prose, ruled.worst, each) for each in (limits.min, limits.max))
    return prose.plain(key, least=least, most=most)


def _limit(prose: Prose, verdict: Verdict, limit: float) -> str:
    if not is_in_per_cent(prose, verdict.measure):
        return f"{limit:g}".replace("-", "−")
    return margin_phrase(prose, verdict.measure, limit) if verdict.against else stated_percent(limit)


def _quantity(prose: Prose, ruled: Ruled, key: str = "criteria.quantity") -> str:
    """'Gini coefficient less that at development'."""
    verdict = ruled.worst
    column = ruled.criterion.column
    has_horizons = len(prose.results.outcome.horizons) > 1
    return prose.plain(
        key,
        measure=value_label(prose, verdict.measure, verdict.at),
        column=column and (prose.plain("criteria.each_input") if column == EVERY else prose.noun(column)),
        time=prose.times(verdict.horizon) if has_horizons and verdict.horizon else "",
        **compared_with(prose, verdict),
    )


def compared_with(prose: Prose, verdict: Verdict) -> dict[str, str]:
    return {
        "baseline": baseline_name(prose, verdict.against) if verdict.against and verdict.is_change else "",
        "rival": prose.model_name(verdict.against) if verdict.against and not verdict.is_change else "",
    }


def _rule(prose: Prose, ruled: Ruled) -> str:
    verdict = ruled.worst
    if allowed_shortfall(prose.results, verdict) == 0:
        is_superiority = asks_superiority(prose.results, verdict)
        return _quantity(prose, ruled, "criteria.superior" if is_superiority else "criteria.no_worse")
    limits = limits_phrase(prose, ruled, ruled.criterion.limits)
    return non_inferiority(prose, verdict) or f"{_quantity(prose, ruled)} {limits}"


def requirement(prose: Prose, ruled: Ruled) -> str:
    """'c statistic at least 0.7', after the criterion's name if it has one."""
    criterion = ruled.criterion
    return prose.plain(
        "criteria.requirement",
        name=criterion.name,
        rule=_rule(prose, ruled),
        amber=limits_phrase(prose, ruled, criterion.amber_limits),
    )


def short_name(prose: Prose, ruled: Ruled) -> str:
    return clipped(ruled.criterion.name or _quantity(prose, ruled), _LONGEST_NAME)


def group_phrase(prose: Prose, group: str) -> str:
    """'sex male', or 'each quarter'."""
    if group == POOLED:
        return prose.plain("describing.pooled_group")
    column, _, level = group.partition("=")
    key = "criteria.each_level" if level == EVERY else "criteria.level"
    return prose.plain(key, column=column, level=level)


def judged_on(prose: Prose, ruled: Ruled) -> str:
    """'Hungary, sex male, the core model'."""
    criterion = ruled.criterion
    names = [prose.sample_name(criterion.sample)]
    if criterion.group:
        names.append(group_phrase(prose, criterion.group))
    is_of_data = criterion.measure == HERFINDAHL or criterion.column
    if len(prose.results.own_models) > 1 and not is_of_data:
        names.append(prose.model_name(ruled.worst.model))
    return ", ".join(names)


def level_name(prose: Prose, ruled: Ruled, verdict: Verdict) -> str:
    """What tells this verdict from the criterion's others."""
    names = []
    if ruled.criterion.column == EVERY and verdict.column:
        names.append(prose.column(verdict.column))
    if (column := ruled.criterion.each_level_of) and verdict.group:
        names.append(verdict.group.removeprefix(f"{column}="))
    return ", ".join(names)


def deciding_digits(verdict: Verdict, usual: int) -> int:
    """More decimals where the usual ones would put a value on the wrong side of a limit."""
    judged = [verdict.estimate, *((verdict.lower, verdict.upper) if verdict.on == "interval" else ())]
    limits = [each for each in (verdict.min, verdict.max, verdict.amber_min, verdict.amber_max) if each is not None]
    digits = usual
    off_limits = [each for each in judged if each and each not in limits]
    while digits < _MOST_DIGITS and any(round(each, digits) in limits for each in off_limits):
        digits += 1
    return digits


def found_cell(prose: Prose, verdict: Verdict, with_interval: bool = True) -> Number:
    has_interval = with_interval or verdict.on == "interval"
    row = Estimate(
        model=verdict.model,
        sample=verdict.sample,
        name=verdict.measure,
        estimate=verdict.estimate,
        lower=verdict.lower if has_interval else None,
        upper=verdict.upper if has_interval else None,
    )
    is_share = is_in_per_cent(prose, row.name)
    if verdict.against:
        row = Difference(**vars(row), against=verdict.against)
    cell = value_cell(prose, row)
    assert isinstance(cell, Number)
    usual = DIGITS_OF_SHARE if is_share else len(cell.value.partition(".")[2])
    digits = deciding_digits(verdict, usual)
    if digits == usual or cell.value.startswith("<"):
        return cell
    if is_share:
        return percent_cell(prose, row, digits - 2)
    return Number(formatting.number(row.estimate, digits), prose.limits(row.lower, row.upper, digits))


def level_kinds(prose: Prose, ruled: Ruled) -> list[str]:
    """What its levels are, such as ['quarter']; none if it has a single verdict."""
    criterion = ruled.criterion
    kinds = [prose.plain("criteria.input")] if criterion.column == EVERY else []
    return kinds + ([prose.noun(criterion.each_level_of)] if criterion.each_level_of else [])
