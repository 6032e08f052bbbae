"""What is kept of each bootstrap resample. One pass over them feeds every measure, curve and subgroup."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from reportgen.cached import cached
from reportgen.data.groups import Part, Rest
from reportgen.data.predictions import Predictions
from reportgen.data.response import Response
from reportgen.kernels.arrays import Array
from reportgen.kernels.draws import Purpose, Units
from reportgen.measures import plots
from reportgen.measures.curve import CurvePlan
from reportgen.measures.evaluation import Evaluation
from reportgen.measures.risk import of_risks
from reportgen.models.base import Learner, Refits
from reportgen.validation.plan import Plan

_WATCHED_ROWS = 300
_WATCHED_RESAMPLES = 500


@dataclass(frozen=True, kw_only=True)
class Draws:
    """Each array has the resamples along its first axis, and NaN for those that could not be fitted.

    A refit's optimism is its performance on its own resample less that on the original rows.
    """

    optimism: Sequence[Array]  # [B, keys], on all rows and then in each subgroup
    curve: Array  # the optimism of the calibration curve, at its points
    decision: Array  # that of the net benefit, at each threshold
    instability: Array  # the mean distance of a refit's predictions from the model's own
    watched: Array  # the predictions for some rows, of the first resamples
    failed: Array
    rescued: Array

    @classmethod
    def joined(cls, blocks: Sequence["Draws"]) -> "Draws":
        return cls(
            optimism=[np.concatenate(parts) for parts in zip(*(each.optimism for each in blocks), strict=True)],
            curve=np.concatenate([each.curve for each in blocks]),
            decision=np.concatenate([each.decision for each in blocks]),
            instability=np.concatenate([each.instability for each in blocks]),
            watched=np.concatenate([each.watched for each in blocks]),
            failed=np.concatenate([each.failed for each in blocks]),
            rescued=np.concatenate([each.rescued for each in blocks]),
        )


@dataclass(frozen=True, kw_only=True)
class Resampler:
    """All that a worker needs to resample one model."""

    plan: Plan
    response: Response
    units: Units
    seed: int
    learner: Learner | None  # None for a model made elsewhere, which is resampled only to be compared with
    follower: Learner | None = None  # of such a model, if it reads imputed values
    apparent: Predictions
    curve_plan: CurvePlan | None  # None for a model without calibration
    subgroups: Sequence[Part | Rest]
    earlier_horizons: Sequence["Resampler"] = ()
    block_size: int | None = None  # more resamples than this are refitted together, but judged a block at a time

    @cached
    def watched_rows(self) -> Array:
        """Those whose predictions are kept, by rising prediction."""
        return np.argsort(self.apparent.value[0], kind="stable")[plots.even_rows(len(self.response.y), _WATCHED_ROWS)]

    def __call__(self, resamples: range) -> list[Draws]:
        """For its own horizon and then each earlier one, from the same refits."""
        counts = self.units.bootstrap(self.seed, resamples)
        seeds = [(self.seed, Purpose.BOOTSTRAP, each) for each in resamples]
        learner = self.learner or self.follower
        refits = learner.refit(counts, seeds) if learner else None
        if refits and self.block_size and len(resamples) > self.block_size:
            parts = [slice(start, start + self.block_size) for start in range(0, len(resamples), self.block_size)]
            return [Draws.joined([self._draws(refits.some(each), counts[each], resamples[each]) for each in parts])]
        return [each._draws(refits, counts, resamples) for each in (self, *self.earlier_horizons)]

    def _draws(self, refitted_models: Refits | None, counts: Array, resamples: range) -> Draws:
        refits = refitted_models.at(self.plan.horizon) if refitted_models else self._unchanged(len(counts))
        failed = np.isnan(refits.predictions.value.sum(axis=1))
        for each in filter(None, (refits, refits.training)):
            each.predictions.value[failed] = (
                self.apparent.value
            )  # anything finite: what follows from it is blanked below
            each.predictions.link[failed] = self.apparent.link
        test = self._on_all_rows(refits, refits, counts)
        own = self._on_all_rows(refits.training, refits, counts) if refits.training else test
        train = own.bootstrapped(counts)
        predictions = (refits.in_first_set or refits).predictions
        draws = Draws(
            optimism=[
                _optimism(self.plan, train, test),
                *(self._within(each, own, test, counts) for each in self.subgroups),
            ],
            curve=self._curve_optimism(train, test),
            decision=self._decision_optimism(train, test),
            instability=self._instability(predictions.value),
            watched=predictions.value[: max(_WATCHED_RESAMPLES - resamples.start, 0), self.watched_rows],
            failed=failed,
            rescued=refits.rescued & ~failed,
        )
        for values in (*draws.optimism, draws.curve, draws.decision, draws.instability, draws.watched):
            values[failed[: len(values)]] = np.nan
        return draws

    def _on_all_rows(self, applied: Refits, refits: Refits, counts: Array) -> Evaluation:
        evaluation = self.plan.outcome.evaluation(self.response.redrawn, applied.predictions)
        rechosen = self.plan.points.rechosen(
            evaluation, counts, refits.training.predictions if refits.training else None
        )
        return replace(rechosen, response=self.response, has_errors=False)

    def _instability(self, predicted: Array) -> Array:
        distances = predicted - self.apparent.value
        return np.average(np.abs(distances, out=distances), 1, self.response.sampling_weights)

    def _unchanged(self, count: int) -> Refits:
        return Refits(
            self.apparent.in_set(0).changed(lambda each: np.repeat(each, count, axis=0)), rescued=np.zeros(count, bool)
        )

    def _within(self, subgroup: Part | Rest, own: Evaluation, test: Evaluation, counts: Array) -> Array:
        """`own` is `test` but for what the resamples imputed. Only rows known to be in the subgroup count."""
        if isinstance(subgroup, Rest):  # most of the rows: cheaper to give the others no weight than to sort it anew
            is_in = subgroup.has_row[None].astype(float)
            return _optimism(self.plan, own.bootstrapped(counts * is_in), test.reweighted(is_in))
        own_test = test.take(subgroup.rows, subgroup.response)
        as_imputed = own_test if own is test else own.take(subgroup.rows, own_test.response)
        own_train = as_imputed.bootstrapped(counts.take(subgroup.rows, axis=1))
        return _optimism(self.plan, own_train, own_test)

    def _curve_optimism(self, train: Evaluation, test: Evaluation) -> Array:
        if self.learner is None or self.curve_plan is None:
            return np.empty((len(train.weights), 0))
        return train.curve_like(self.curve_plan) - test.curve_like(self.curve_plan)

    def _decision_optimism(self, train: Evaluation, test: Evaluation) -> Array:
        thresholds = self.plan.thresholds
        if self.learner is None or thresholds is None:
            return np.empty((len(train.weights), 0))
        return of_risks(train).net_benefits(thresholds) - of_risks(test).net_benefits(thresholds)


def _optimism(plan: Plan, train: Evaluation, test: Evaluation) -> Array:
    gaps = [measure.of(train, at).value - measure.of(test, at).value for measure, at in plan.estimated()]
    return np.stack(gaps, axis=1)
