"""A criterion as a whole, where it has a verdict for each period, grade, subgroup or input."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from reportgen.results.diagnostic import Call, IndeterminateEstimate
from reportgen.results.judgements import Ruling, Verdict
from reportgen.results.performance import Estimate
from reportgen.results.tables import Results
from reportgen.study.criteria import EVERY, Criterion

WORST_FIRST: tuple[Ruling, ...] = ("not_met", "amber", "inconclusive", "met")


@dataclass(frozen=True)
class Ruled:
    number: int
    criterion: Criterion
    verdicts: Sequence[Verdict]

    @property
    def is_by_level(self) -> bool:
        return self.criterion.each_level_of is not None or self.criterion.column == EVERY

    @property
    def worst(self) -> Verdict:
        """Of those with the worst ruling, the one furthest out, or nearest to a limit."""
        return min(self.verdicts, key=lambda each: (WORST_FIRST.index(each.verdict), self._room(each)))

    @property
    def ruling(self) -> Ruling:
        return self.worst.verdict

    def _room(self, verdict: Verdict) -> float:
        if verdict.estimate is None:
            return float("inf")
        limits = self.criterion.limits
        return min(verdict.estimate - limits.least, limits.most - verdict.estimate)


def ruled_criteria(results: Results) -> list[Ruled]:
    """In the order of the study."""
    by_number = groupby(results.criteria, lambda each: each.criterion)
    return [Ruled(number, results.study.criterion[number - 1], list(own)) for number, own in by_number]


def ruling_on(criterion: Criterion, found: Estimate, on: str) -> Ruling:
    lower, upper = (found.estimate, found.estimate) if on == "estimate" else (found.lower, found.upper)
    if found.estimate is None or lower is None or upper is None:
        return "inconclusive"
    limits = criterion.limits
    if limits.admits(lower) and limits.admits(upper):
        return "met"
    if upper >= limits.least and lower <= limits.most:
        return "inconclusive"
    amber = criterion.amber_limits
    return "amber" if amber and amber.admits(found.estimate) else "not_met"


def unsettled_criteria(results: Results, model: str, sample: str) -> Iterator[tuple[Call, Ruled]]:
    """Those that are met, but would not be if the rows without a result counted so; each as it would then be ruled."""
    for ruled in ruled_criteria(results):
        met = ruled.worst
        if not met.met or met.group or met.against or (met.model, met.sample) != (model, sample):
            continue
        for row in results.rows(IndeterminateEstimate, model=model, sample=sample, name=met.measure, at=met.at):
            if (ruling := ruling_on(ruled.criterion, row, met.on)) != "met":
                again = replace(met, estimate=row.estimate, lower=row.lower, upper=row.upper, verdict=ruling, met=False)
                yield row.counted_as, replace(ruled, verdicts=[again])
