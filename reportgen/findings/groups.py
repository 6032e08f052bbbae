"""Where the model does worse: subgroups, clusters and risk bands."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from reportgen.findings.performance import C_DROP, OE_LIMITS, SLOPE_LIMITS
from reportgen.findings.wording import Judged, evidence, measure_label
from reportgen.kernels.distributions import critical_value
from reportgen.prose.formatting import column_label, number, words
from reportgen.results.judgements import Finding
from reportgen.results.performance import Band, Group, Heterogeneity, SubgroupDifference
from reportgen.results.tables import Results
from reportgen.study.validation_methods import APPARENT, BOOTSTRAP, CROSS_VALIDATION

# The least difference from the other levels that matters.
_MARGINS = {"c": C_DROP, "calibration_slope": 1 - SLOPE_LIMITS[0], "oe_ratio": 0.2}
_FEWEST = 10  # events, and subjects without one, under which a standard error is not trusted
_BAND_EXCESS = OE_LIMITS[1]
_PREDICTION_WIDTHS = {"c": 0.1, "calibration_slope": 0.5, "oe_ratio": 0.5}
_REAL_SPREAD = 0.5  # I²


def _is_worse(judged: Judged, gap: Any, comparisons: int) -> Any:
    """The subgroup's own row, if it differs from the others, for the worse, by more than noise among so many."""
    results = judged.results
    own, [group] = (
        results.measure(gap.model, gap.sample, gap.name, None, gap.group),
        results.rows(Group, sample=gap.sample, group=gap.group),
    )
    smallest = (
        group.rows
        if group.events is None
        else min(group.events, group.rows - group.events * (results.outcome.time is None))
    )
    if own is None or own.estimate is None or smallest < _FEWEST:
        return None
    if abs(gap.estimate) < max(_MARGINS[gap.name], critical_value(comparisons=comparisons) * gap.se):
        return None
    ideal = results.definition(gap.name).ideal
    worse = gap.estimate < 0 if ideal is None else abs(own.estimate - ideal) > abs(own.estimate - gap.estimate - ideal)
    return own if worse else None


def subgroups(results: Results) -> Iterator[Finding]:
    for judged in (each for each in evidence(results) if each.sample != APPARENT or each.model.fixed):
        gaps = [each for each in judged.rows(SubgroupDifference) if each.name in _MARGINS]
        columns = {each.group: each for each in results.rows(Group, sample=judged.sample)}
        sizes = Counter((columns[each.group].column, each.name) for each in gaps)
        comparisons = sum(1 if size == 2 else size for size in sizes.values())
        for name, group in columns.items():
            if worse := [row for each in gaps if each.group == name and (row := _is_worse(judged, each, comparisons))]:
                text = (
                    f"{judged.place} {judged.subject} does worse where {column_label(results, group.column)} is "
                    f"{group.level} "
                    f"({judged.quote(*worse)}) than at the other levels, by more than chance explains among the "
                    "subgroups examined."
                )
                yield judged.finding("subgroup_worse", "serious", text)


def clusters(results: Results) -> Iterator[Finding]:
    for model in results.own_models:
        for sample in dict.fromkeys(each.sample for each in results.rows(Heterogeneity, model=model.name)):
            judged = Judged(results, model, sample)
            wide = [
                f"{measure_label(results, each.name)} from {number(each.prediction_lower, 2)} to "
                f"{number(each.prediction_upper, 2)}"
                for each in judged.rows(Heterogeneity)
                if each.name in _PREDICTION_WIDTHS
                and each.prediction_lower is not None
                and each.prediction_upper is not None
                and each.i_squared > _REAL_SPREAD
                and each.prediction_upper - each.prediction_lower > _PREDICTION_WIDTHS[each.name]
            ]
            if wide:
                text = (
                    f"{judged.place} the performance of {judged.subject} varies between clusters: in a new one, "
                    f"expect {words(wide)}."
                )
                yield judged.finding("heterogeneous_clusters", "warning", text)


def bands(results: Results) -> Iterator[Finding]:
    for judged in evidence(results):
        if judged.sample == BOOTSTRAP:  # counts are never corrected
            judged = replace(judged, sample=CROSS_VALIDATION)
        tested = [each for each in judged.rows(Band) if each.p_value is not None]
        short = [
            f"{each.lower:g} to {each.upper:g} ({each.observed:,.0f} events against {each.expected:,.1f} expected)"
            for each in tested
            if each.p_value < 0.05 / len(tested) and each.observed > _BAND_EXCESS * each.expected
        ]
        if short:
            text = (
                f"{judged.place} {judged.subject} understates the risk in the band{'s' * (len(short) > 1)} "
                f"{words(short)}."
            )
            yield judged.finding("band_understated", "warning", text)


RULES = (subgroups, clusters, bands)
