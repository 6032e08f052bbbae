"""Performance in subgroups, with their differences, and in clusters, pooled by random effects."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any

import numpy as np

from reportgen.data.groups import Part
from reportgen.kernels.arrays import Array
from reportgen.kernels.distributions import chi_squared_test
from reportgen.kernels.intervals import IDENTITY
from reportgen.kernels.pooling import pool
from reportgen.kernels.statistic import Summary
from reportgen.results.performance import Estimate, Group, Heterogeneity, HypothesisTest, SubgroupDifference
from reportgen.study.validation_methods import APPARENT, POOLED
from reportgen.validation.performance import Assessment, Evaluations, assess, difference_rows, performance_rows
from reportgen.validation.plan import Key, Plan

OTHER_LEVELS = "other levels"
_TINY = 5  # events, non-events or rows
Assessed = Sequence[tuple[Part, Assessment]]


def assess_parts(plan: Plan, evaluations: Evaluations, parts: Sequence[Part]) -> Assessed:
    def within(part: Part) -> Evaluations:
        return {
            model: [each.take(part.rows, part.response) for each in repeats] for model, repeats in evaluations.items()
        }

    return [(part, assess(plan.for_groups(), within(part))) for part in parts]


def _part_rows(plan: Plan, sample: str, assessed: Assessed, shown: Collection[str]) -> Iterator[object]:
    for part, assessment in assessed:
        yield Group(
            sample=sample,
            group=part.name,
            column=part.column,
            level=part.level,
            rows=len(part.rows),
            events=part.response.events,
        )
        for model in shown:
            yield from performance_rows(plan.for_groups(), assessment, sample, model, part.name)
        if sample != APPARENT:
            yield from difference_rows(assessment, sample, part.name)


def _by_key(assessed: Assessed, model: str) -> Mapping[Key, list[Summary]]:
    tables = [assessment.models[model].summaries for _, assessment in assessed]
    return {key: [table[key] for table in tables] for key in tables[0] if not key[0].is_count} if tables else {}


def subgroup_rows(plan: Plan, sample: str, assessed: Assessed, shown: Collection[str]) -> Iterator[object]:
    yield from _part_rows(plan, sample, assessed, shown)
    for _, members in groupby(assessed, lambda each: each[0].column):
        levels = list(members)
        for model in shown:
            for (measure, at), summaries in _by_key(levels, model).items():
                place = {"model": model, "sample": sample, "name": measure.name, "at": at}
                yield from _contrasts([part for part, _ in levels], summaries, place)


def _contrasts(parts: Sequence[Part], summaries: Sequence[Summary], place: dict[str, Any]) -> Iterator[object]:
    """Each level against the others, and Cochran's Q over all. Levels are taken to be independent."""
    known = [
        (part, each) for part, each in zip(parts, summaries, strict=True) if np.isfinite(each.value) and each.se > 0
    ]
    if len(known) < 2:
        return
    values, weights = np.array([(each.value, each.se**-2) for _, each in known]).T
    for own, (part, each) in enumerate(known):
        others = np.arange(len(known)) != own
        gap, se = (
            each.value - np.average(values[others], weights=weights[others]),
            np.sqrt(each.se**2 + 1 / weights[others].sum()),
        )
        lower, upper = IDENTITY.interval(gap, se)
        yield SubgroupDifference(
            **place, group=part.name, against=OTHER_LEVELS, estimate=gap, se=se, lower=lower, upper=upper
        )
    test = chi_squared_test(weights @ np.square(values - np.average(values, weights=weights)), len(known) - 1)
    named: dict[str, Any] = {"name": "heterogeneity", "group": f"{parts[0].column}:{place['name']}"}
    yield HypothesisTest(**place | named, **vars(test))


def _steadied(errors: Array, assessed: Assessed) -> Array:
    """A tiny cluster's own error can be far too small, so it gets at least the others' typical error for its size."""
    rows = np.array([len(part.rows) for part, _ in assessed])
    tiny = np.array([part.response.scarcer_count < _TINY for part, _ in assessed])
    typical = (errors * np.sqrt(rows))[~tiny & (errors > 0)]
    return np.where(tiny, np.maximum(errors, np.median(typical) / np.sqrt(rows)), errors) if len(typical) else errors


def cluster_rows(plan: Plan, sample: str, assessed: Assessed, shown: Collection[str]) -> Iterator[object]:
    yield from _part_rows(plan, sample, assessed, shown)
    for model in shown:
        for (measure, at), summaries in _by_key(assessed, model).items():
            values, errors = np.array([(each.value, each.se) for each in summaries]).T
            place: dict[str, Any] = {"model": model, "sample": sample, "name": measure.name}
            scale = measure.scale
            if (pooled := pool(scale.forward(values), _steadied(errors * scale.slope(values), assessed))) is None:
                yield Estimate(**place, at=at, group=POOLED, estimate=None)
                continue
            limits = (pooled.estimate, pooled.lower, pooled.upper, pooled.prediction_lower, pooled.prediction_upper)
            estimate, lower, upper, lowest, highest = scale.back(np.array(limits, float))
            yield Estimate(
                **place,
                at=at,
                group=POOLED,
                estimate=estimate,
                se=pooled.se / scale.slope(estimate),
                lower=lower,
                upper=upper,
            )
            if at is None:
                spread = {
                    "tau": pooled.tau,
                    "i_squared": pooled.i_squared,
                    "prediction_lower": lowest,
                    "prediction_upper": highest,
                }
                yield Heterogeneity(**place, clusters=pooled.studies, **spread)
