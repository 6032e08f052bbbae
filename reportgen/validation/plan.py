"""What is to be measured, the same in every sample and validation method."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from reportgen.data.groups import clusters_of
from reportgen.data.predictions import Predictions
from reportgen.data.response import Response
from reportgen.data.sample import Sample
from reportgen.data.samples import Samples
from reportgen.errors import InputError
from reportgen.kernels.arrays import Array
from reportgen.measures import plots
from reportgen.measures.evaluation import Evaluation
from reportgen.measures.measure import Measure
from reportgen.outcomes import OutcomeType
from reportgen.study.scales import Gives, suffices
from reportgen.study.schema import Study
from reportgen.validation.operating_points import OperatingPoints

_THRESHOLDS = 50
Pair = tuple[str, str]  # a model, and the one that it is compared against


class Key(NamedTuple):
    measure: Measure
    at: float | None = None  # its cut-off


@dataclass(frozen=True, kw_only=True)
class Plan:
    outcome: OutcomeType
    horizon: float | None = None
    cutoffs: tuple[float, ...]  # the study's, which are risks
    earlier_cutoffs: Mapping[float, tuple[float, ...]] = field(default_factory=dict)  # by horizon
    thresholds: Array | None  # of the decision curve
    bands: tuple[float, ...]
    pairs: tuple[Pair, ...]
    group_pairs: tuple[Pair, ...] = ()  # those that a criterion asks for within a group
    curves: bool = True
    cluster: str | None = None  # the column that errors allow for
    exact: bool = False  # whether proportions get exact intervals
    by_model: Mapping[str, OperatingPoints] = field(default_factory=dict)
    own: OperatingPoints | None = None  # in the plan of one model

    def at(self, horizon: float | None) -> "Plan":
        """At one of the study's horizons, before any model is fitted."""
        if horizon is None or horizon == self.horizon:
            return self
        return replace(self, horizon=horizon, cutoffs=self.earlier_cutoffs[horizon])

    def for_model(self, name: str) -> "Plan":
        """With only what this model can have. One that is derived from another has what any risks have."""
        plan = replace(self, own=self.by_model.get(name))
        if plan.gives == "predictions":
            return plan
        return replace(plan, thresholds=None, bands=(), curves=False)

    @property
    def points(self) -> OperatingPoints:
        return self.own or OperatingPoints("predictions", self.cutoffs)

    @property
    def gives(self) -> Gives:
        return self.points.gives

    @property
    def measures(self) -> list[Measure]:
        gives = self.gives
        return [measure for measure in self.outcome.measures if suffices(gives, measure.needs)]

    def measured(self) -> Iterator[Key]:
        measures = self.measures
        cutoffs = self.points.cutoffs
        yield from (Key(measure) for measure in measures if not measure.per_cutoff)
        yield from (Key(measure, cutoff) for cutoff in cutoffs for measure in measures if measure.per_cutoff)

    def estimated(self) -> list[Key]:
        """All but the counts, which have no interval and are never corrected."""
        return [key for key in self.measured() if not key.measure.is_count]

    def counterparts(self, pair: Pair) -> dict[Key, Key]:
        """What each measure of a model is compared with: the k-th cut-off with the other's k-th, or its only one."""
        own, other = map(self.for_model, pair)
        ours = own.points.cutoffs
        theirs = other.points.cutoffs
        paired = dict.fromkeys(ours, theirs[0]) if len(theirs) == 1 else dict(zip(ours, theirs, strict=False))
        shared = [key for key in own.estimated() if suffices(other.gives, key.measure.needs)]
        counterparts = {key: key for key in shared if not key.measure.per_cutoff}
        for key in shared:
            if not key.measure.per_cutoff or key.at not in paired:
                continue
            # Net benefits at two thresholds weigh false positives differently, so they cannot be compared.
            if key.at == paired[key.at] or key.measure.needs == "yes-no":
                counterparts[key] = Key(key.measure, paired[key.at])
        return counterparts

    def for_groups(self) -> "Plan":
        """Groups are small: they get no smooth curves."""
        return replace(self, thresholds=None, pairs=self.group_pairs, curves=False)

    def evaluation(self, sample: Sample, predictions: Predictions, folds: Array | None = None) -> Evaluation:
        clusters = clusters_of(sample, self.cluster)
        return self.outcome.evaluation(sample.response, predictions, sample.subjects, folds, clusters=clusters)


def make_plan(study: Study, outcome: OutcomeType, samples: Samples) -> Plan:
    """Still without the thresholds of the decision curve, which follow the predictions."""
    cutoffs = study.decision.cutoffs
    if not outcome.link.is_risk and (cutoffs or study.decision.bands or _classifies(study)):
        raise InputError("Cut-offs and bands are risks, which a continuous outcome does not have: leave them out.")
    response = samples.first.response
    risks = _cutoffs(study, outcome, response)
    first, *others = (model.name for model in study.model)
    against_first = [(other, first) for other in others]
    asked = [((study.model_of(each), rival), each.group) for each in study.criterion if (rival := study.rival_in(each))]
    return Plan(
        outcome=outcome,
        horizon=study.outcome.leading_horizon,
        cutoffs=risks,
        earlier_cutoffs={horizon: _cutoffs(study, outcome, each) for horizon, each in response.earlier().items()},
        thresholds=None,
        bands=tuple(sorted(set(study.decision.bands))),
        pairs=tuple(dict.fromkeys([*against_first, *(pair for pair, _ in asked)])),
        group_pairs=tuple(dict.fromkeys(pair for pair, group in asked if group)),
        cluster=study.data.cluster,
        exact=study.decision.intervals == "exact",
        by_model={model.name: OperatingPoints.of(study, model, risks) for model in study.model},
    )


def _classifies(study: Study) -> bool:
    return bool(study.decision.target or study.decision.prevalences or any(model.cutoffs for model in study.model))


def _cutoffs(study: Study, outcome: OutcomeType, response: Response) -> tuple[float, ...]:
    cutoffs = study.decision.cutoffs
    if cutoffs is None:
        cutoffs = [] if study.decision.target else _default_cutoffs(outcome, response)
    return tuple(sorted(set(cutoffs)))


def _default_cutoffs(outcome: OutcomeType, response: Response) -> list[float]:
    """A half, and the observed risk."""
    if not outcome.link.is_risk:
        return []
    rate = float(outcome.describe(response)["observed"])
    return [0.5, rate] if 0 < rate < 1 else [0.5]


def decision_thresholds(study: Study, predictions: Mapping[str, Mapping[str, Predictions]]) -> Array:
    """Even steps up to a round number above nearly all predictions and every chosen cut-off."""
    risks = [each for by_model in predictions.values() for each in by_model.values() if each.gives == "predictions"]
    highest = [np.quantile(each.value, 0.975) for each in risks]
    own_cutoffs = [each for model in study.model if model.gives == "predictions" for each in model.cutoffs]
    past_cutoffs = [1.2 * each for each in (*(study.decision.cutoffs or ()), *own_cutoffs)]
    top = plots.round_up(max(highest + past_cutoffs)) if highest else 1.0
    steps = (np.arange(1, _THRESHOLDS + 1) * top / _THRESHOLDS).round(10)
    return steps[steps < 1]
