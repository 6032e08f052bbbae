"""Acceptance criteria: checked against the study before any work, and judged on the results."""

from collections.abc import Collection, Iterable, Iterator
from typing import Any

from reportgen.data.groups import parts
from reportgen.data.samples import Samples
from reportgen.errors import InputError, listing, nearest
from reportgen.results.judgements import Verdict
from reportgen.results.performance import Difference, Estimate
from reportgen.results.tables import Results
from reportgen.study.schema import Criterion, Study
from reportgen.study.validation_methods import DEVELOPMENT, INTERNAL, LEAVE_CLUSTER_OUT, POOLED
from reportgen.validation.plan import Plan


def _require(number: int, kind: str, name: object, known: Iterable[object]) -> None:
    if name not in (known := list(known)):
        choices = f"choose from {listing(known, 30)}" if known else "leave it out"
        named = (
            f"names no {kind}" if name is None else f'names the {kind} "{name}", which the study does not give there'
        )
        raise InputError(f"Criterion {number} {named}{nearest(str(name), map(str, known))}: {choices}.")


def check_criteria(study: Study, plan: Plan, samples: Samples, in_development: Collection[str]) -> None:
    """The models and samples are checked with the study file; the rest depends on the data."""
    for number, criterion in enumerate(study.criterion, 1):
        sample = samples.by_name[DEVELOPMENT if criterion.sample in INTERNAL else criterion.sample]
        if criterion.against and criterion.sample in INTERNAL:
            _require(number, "model", criterion.against, in_development)
        if criterion.group is not None:
            groups = [part.name for column in study.data.subgroups for part in parts(sample, column, "subgroups")]
            if criterion.sample not in INTERNAL or criterion.sample == LEAVE_CLUSTER_OUT:
                clusters = [part.name for part in parts(sample, study.data.cluster, "cluster")]
                groups += clusters + [POOLED] * bool(clusters and not criterion.against)
            _require(number, "group", criterion.group, groups)
        keys = [
            (each.name, at)
            for each, at in (plan.for_groups() if criterion.group else plan).measured()
            if not each.is_count
        ]
        if not (criterion.group or criterion.against):
            keys += [(each.name, None) for each in plan.outcome.curve_measures]
        _require(number, "measure", criterion.measure, dict(keys))
        _check_reachable(number, criterion, plan)
        cutoffs = [at for name, at in keys if name == criterion.measure and at is not None]
        if cutoffs or criterion.at is not None:
            _require(number, "cut-off", criterion.at, cutoffs)


def _check_reachable(number: int, criterion: Criterion, plan: Plan) -> None:
    """A limit in per cent, say, could never be met."""
    for scale in (
        each.scale for each in plan.outcome.measures if each.name == criterion.measure and not criterion.against
    ):
        if any(
            not scale.lowest <= limit <= scale.highest for limit in (criterion.min, criterion.max) if limit is not None
        ):
            raise InputError(
                f"Criterion {number} has a limit that {criterion.measure} cannot take: give one from "
                f"{scale.lowest:g} to {scale.highest:g}."
            )


def verdicts(study: Study, results: Results) -> Iterator[Verdict]:
    for criterion in study.criterion:
        stated: dict[str, Any] = criterion.model_dump() | {"model": study.model_of(criterion)}
        wanted = {key: stated[key] for key in ("model", "sample", "at", "group")} | {"name": criterion.measure}
        found = (
            results.rows(Difference, against=criterion.against, **wanted)
            if criterion.against
            else results.rows(Estimate, **wanted)
        )
        values: dict[str, Any] = {
            key: getattr(found[0], key) if found else None for key in ("estimate", "lower", "upper")
        }
        verdict = _verdict(
            criterion, *([values["estimate"]] * 2 if criterion.on == "estimate" else [values["lower"], values["upper"]])
        )
        yield Verdict(**stated, **values, verdict=verdict, met=verdict == "met")


def _verdict(criterion: Criterion, lower: float | None, upper: float | None) -> Any:
    if lower is None or upper is None:
        return "inconclusive"
    least = -float("inf") if criterion.min is None else criterion.min
    most = float("inf") if criterion.max is None else criterion.max
    return "met" if least <= lower and upper <= most else "not_met" if upper < least or lower > most else "inconclusive"
