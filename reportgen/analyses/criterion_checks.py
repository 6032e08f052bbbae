"""Criteria that the data cannot answer are refused before any work. The study file's own rules come first."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from reportgen.analyses.monitoring.previous import Previous
from reportgen.data.groups import all_parts, parts
from reportgen.data.sample import Sample
from reportgen.data.samples import Samples
from reportgen.errors import InputError, listing, nearest, setting
from reportgen.study.criteria import EVERY, HERFINDAHL, INDICATORS, JEFFREYS_P, PREVIOUS, PSI, Criterion
from reportgen.study.schema import Study
from reportgen.study.validation_methods import DEVELOPMENT, LEAVE_CLUSTER_OUT, POOLED, method_of
from reportgen.validation.plan import Plan

_INDICATOR_RANGES = {PSI: (0, float("inf")), JEFFREYS_P: (0, 1), HERFINDAHL: (0, 1)}


@dataclass(frozen=True)
class Offered:
    """What a study has for criteria to judge."""

    study: Study
    plan: Plan
    samples: Samples
    in_development: Collection[str]  # the models that have predictions there
    inputs: Collection[str]  # the columns that get a stability index
    previous: Previous | None


def check_criteria(offered: Offered) -> None:
    for number, criterion in enumerate(offered.study.criterion, 1):
        _Check(offered, number, criterion).run()


@dataclass(frozen=True)
class _Check:
    offered: Offered
    number: int
    criterion: Criterion

    @property
    def study(self) -> Study:
        return self.offered.study

    @property
    def model(self) -> str:
        return self.study.model_of(self.criterion)

    @property
    def rival(self) -> str | None:
        return self.study.rival_in(self.criterion)

    @property
    def plan(self) -> Plan:
        return self.offered.plan.at(self.criterion.horizon).for_model(self.model)

    @property
    def measure(self) -> str:
        return self.plan.outcome.traits.measure_meant(self.criterion.measure)

    @property
    def sample(self) -> Sample:
        name = self.criterion.sample
        return self.offered.samples.by_name[DEVELOPMENT if method_of(name).internal else name]

    def run(self) -> None:
        criterion = self.criterion
        if self.rival and method_of(criterion.sample).internal:
            self._require("model", self.rival, self.offered.in_development)
        if criterion.group is not None:
            self._require("group", criterion.group, self._groups())
        self._require("measure", self.measure, self._measures())
        self._check_reachable()
        self._check_cutoff()
        if self.measure == PSI:
            self._check_stability()
        if self.measure == JEFFREYS_P and criterion.group is None:
            self._check_rate_is_observed()
        if criterion.against and not self.rival:
            self._check_baseline(criterion.against)

    def _refusal(self, fault: str) -> InputError:
        return InputError(f"Criterion {self.number} {fault}")

    def _require(self, kind: str, name: object, known: Collection[object]) -> None:
        if name in known:
            return
        choices = f"choose from {listing(known, 40)}" if known else "leave it out"
        named = f"no {kind}" if name is None else f'the {kind} "{name}", which the study does not give there'
        raise self._refusal(f"names {named}{nearest(str(name), map(str, known))}: {choices}.")

    def _groups(self) -> list[str]:
        data = self.study.data
        sample = self.sample
        by_column = {data.period: all_parts(sample, data.period, "period")}
        if self.measure not in (PSI, HERFINDAHL):
            by_column[data.grade] = all_parts(sample, data.grade, "grade")
            by_column |= {column: parts(sample, column, "subgroups") for column in data.subgroups}
        has_clusters = not method_of(self.criterion.sample).internal or self.criterion.sample == LEAVE_CLUSTER_OUT
        clusters = parts(sample, data.cluster, "cluster") if has_clusters else []
        if clusters and self.measure not in (PSI, HERFINDAHL):
            by_column[data.cluster] = [part for part in clusters if not part.is_small]
        groups = [part.name for own in by_column.values() for part in own]
        groups += [f"{column}={EVERY}" for column, own in by_column.items() if own]
        if clusters and not self.rival and self.measure not in INDICATORS:
            groups.append(POOLED)
        return groups

    def _measures(self) -> list[str]:
        plan = self.plan
        criterion = self.criterion
        has_cutoffs = bool(plan.points.cutoffs or plan.points.target)
        measures = [each for each in plan.measures if not each.is_count and (has_cutoffs or not each.per_cutoff)]
        if self.rival:
            theirs = self.offered.plan.for_model(self.rival).measures
            return [each.name for each in measures if each in theirs]
        names = [each.name for each in measures]
        if plan.gives == "predictions" and not criterion.group:
            names += [each.name for each in plan.outcome.curve_measures]
        names.append(PSI)
        if plan.gives == "predictions" and plan.outcome.link.is_risk:
            names.append(JEFFREYS_P)
        if self.study.data.grade in self.sample.frame:
            names.append(HERFINDAHL)
        return names

    def _check_cutoff(self) -> None:
        """It may be left out where the model has only one."""
        points = self.plan.points
        is_at_cutoff = any(each.per_cutoff and each.name == self.measure for each in self.plan.measures)
        cutoffs: Sequence[float] = [each for each in points.cutoffs if each is not None] if is_at_cutoff else []
        count = len(cutoffs) + 1 if points.target else len(cutoffs)
        is_only_one = count <= 1 and points.are_chosen
        if self.criterion.at is not None or (is_at_cutoff and not is_only_one):
            self._require("cut-off", self.criterion.at, cutoffs)

    def _check_reachable(self) -> None:
        """A limit in per cent, say, could never be met."""
        criterion = self.criterion
        ranges = {each.name: (each.scale.lowest, each.scale.highest) for each in self.plan.measures}
        ranges |= _INDICATOR_RANGES
        if criterion.against or self.measure not in ranges:
            return
        lowest, highest = ranges[self.measure]
        given = [criterion.limits, *filter(None, [criterion.amber])]
        limits = [limit for each in given for limit in (each.min, each.max) if limit is not None]
        if not all(lowest <= limit <= highest for limit in limits):
            raise self._refusal(
                f"has a limit that {criterion.measure} cannot take: give one from {lowest:g} to {highest:g}."
            )

    def _check_stability(self) -> None:
        criterion = self.criterion
        if self.sample is self.offered.samples.first and criterion.group is None:
            raise self._refusal(
                f'judges the stability of "{criterion.sample}", the first sample, which all others are set against: '
                "put the reference data before it."
            )
        inputs = [name for name in self.offered.inputs if name in self.sample.frame]
        if criterion.column and not inputs:
            raise self._refusal(f"judges the stability of inputs: name their columns in {setting('describe')}.")
        if criterion.column:
            self._require("column", criterion.column, [*inputs, EVERY])

    def _check_rate_is_observed(self) -> None:
        sampling = self.sample.sampling
        if sampling is not None and sampling.has_known_shares:
            raise self._refusal(
                f'asks for Jeffreys\' test of all of "{self.criterion.sample}", whose rate is set by the prevalence in '
                f"{setting('sampling')}: name a group, such as each grade, or judge oe_ratio."
            )

    def _check_baseline(self, against: str) -> None:
        previous = self.offered.previous
        is_of_model = self.measure != HERFINDAHL and not self.criterion.column
        if not is_of_model:
            return
        if against == PREVIOUS and previous:
            if not previous.model_for(self.model, [each.name for each in self.study.model]):
                raise self._refusal(
                    f'is against the previous run, which has no model "{self.model}": give the model the name that it '
                    f"had there, one of {listing(previous.own_models, 10)}."
                )
        elif method_of(against).internal and self.model not in self.offered.in_development:
            raise self._refusal(
                f'is against the development data, which lack what model "{self.model}" reads: name another sample.'
            )
