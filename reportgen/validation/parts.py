"""Performance in parts of the rows: what subgroups and clusters share."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from reportgen.data.groups import Part
from reportgen.kernels.statistic import Summary
from reportgen.results.performance import Group
from reportgen.results.row import Row
from reportgen.study.validation_methods import method_of
from reportgen.validation.performance import Assessment, Evaluations, assess, difference_rows, performance_rows
from reportgen.validation.plan import Key, Plan


class AssessedPart(NamedTuple):
    part: Part
    assessment: Assessment


Assessed = Sequence[AssessedPart]


def assess_parts(plan: Plan, evaluations: Evaluations, parts: Iterable[Part]) -> Assessed:
    def within(part: Part) -> Evaluations:
        return {
            model: [each.take(part.rows, part.response) for each in repeats] for model, repeats in evaluations.items()
        }

    return [AssessedPart(part, assess(plan.for_groups(), within(part))) for part in parts]


def part_rows(plan: Plan, sample: str, assessed: Assessed, shown: Collection[str]) -> Iterator[Row]:
    """None for a part of so few subjects that its measures would give them away."""
    for part, assessment in assessed:
        if part.is_small:
            continue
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
        if method_of(sample).validates:
            yield from difference_rows(assessment, sample, part.name)


def summaries_by_key(assessed: Assessed, model: str) -> dict[Key, list[Summary]]:
    """Each measure in each part, without the counts."""
    tables = [each.assessment.models[model].summaries for each in assessed]
    if not tables:
        return {}
    return {key: [table[key] for table in tables] for key in tables[0] if not key.measure.is_count}
