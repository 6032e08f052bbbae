"""Predictions for rows that the model was not fitted to."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from reportgen.data.predictions import Predictions
from reportgen.data.response import Response
from reportgen.data.sample import Sample
from reportgen.kernels.arrays import Array
from reportgen.models.base import Learner, Model, Refits
from reportgen.results.performance import Resampling
from reportgen.validation.plan import Plan
from reportgen.validation.schemes import Scheme
from reportgen.validation.widening import is_unstable
from reportgen.validation.workers import Workers, blocks

_FITS_A_BLOCK = 25  # of a regression, whose fits are made together


@dataclass(frozen=True, kw_only=True)
class _Block:
    places: Array  # of the held-out rows; flat, among all repeats
    predictions: Predictions  # at those places
    rescued: int
    failed: int
    gaps: Array | None  # between the measures of an unstable model's fits and its own, [fits, keys]


@dataclass(frozen=True)
class _Refitter:
    """All that a worker needs to make some of a scheme's fits of one model."""

    learner: Learner
    final: Predictions | None  # of an unstable model, to compare its fits with
    scheme: Scheme
    plan: Plan
    response: Response
    earlier_horizons: Sequence["_Refitter"] = ()

    def __call__(self, fits: range) -> list[_Block]:
        """For its own horizon and then each earlier one, from the same refits."""
        repeat, fold = np.divmod(fits, self.scheme.count)
        held_out = self.scheme.folds[repeat] == fold[:, None]
        refits = self.learner.refit((~held_out).astype(float), [(*self.scheme.seed, 0, fit) for fit in fits])
        return [each._block(refits.at(each.plan.horizon), repeat, held_out) for each in (self, *self.earlier_horizons)]

    def _block(self, refits: Refits, repeat: Array, held_out: Array) -> _Block:
        training = (~held_out).astype(float)
        member, row = np.nonzero(held_out)
        refitted = self._rechosen(refits, refits, training)
        predictions = refitted.changed(lambda each: each[held_out])
        failed = np.bincount(member, np.isnan(predictions.value), len(held_out)) > 0
        if not (self.scheme.in_folds or len(row)):  # too few rows for one to be a test row
            failed[:] = True
        return _Block(
            places=repeat[member] * held_out.shape[1] + row,
            predictions=predictions,
            rescued=np.sum(refits.rescued & ~failed),
            failed=failed.sum(),
            gaps=self._gaps(
                self._rechosen(refits.in_first_set, refits, training) if refits.in_first_set else refitted, training
            ),
        )

    def _rechosen(self, applied: Refits, refits: Refits, counts: Array) -> Predictions:
        evaluation = self.plan.outcome.evaluation(self.response, applied.predictions)
        return self.plan.points.rechosen(
            evaluation, counts, refits.training.predictions if refits.training else None
        ).predictions

    def _gaps(self, refitted: Predictions, training: Array) -> Array | None:
        """On each fit's training rows, which flatter it and the final model alike."""
        if self.final is None or np.isnan(refitted.value).any():
            return None
        final = self.final.in_set(0).changed(lambda each: np.repeat(each, len(training), axis=0))
        return self._measures(refitted, training) - self._measures(final, training)

    def _measures(self, predictions: Predictions, counts: Array) -> Array:
        evaluation = self.plan.outcome.evaluation(self.response, predictions).reweighted(counts)
        return np.stack([measure.of(evaluation, at).value for measure, at in self.plan.measured()], axis=1)


@dataclass(frozen=True)
class HeldOut:
    rows: Array  # that every model has a prediction for, in every repeat
    predictions: Mapping[str, Predictions]  # [repeats, n] for all rows
    counts: Sequence[Resampling]
    gaps: Mapping[str, Array]


class AsFitted(NamedTuple):
    """The development rows, and the final models' predictions for them, at one horizon."""

    plan: Plan
    sample: Sample
    predictions: Mapping[str, Predictions]


def predict_held_out(
    scheme: Scheme, horizons: Sequence[AsFitted], models: Sequence[Model], workers: Workers
) -> list[HeldOut]:
    """One for each horizon, from one set of fits."""
    rows = len(horizons[0].sample)
    done: list[dict[str, Sequence[_Block]]] = [{} for _ in horizons]
    for model in models:
        if learner := model.learner or model.follower:
            leading, *earlier = (_refitter(model, learner, scheme, each) for each in horizons)
            fits = blocks(scheme.fits, rows, learner.width, 1 if model.summary.flexible else _FITS_A_BLOCK)
            task = replace(leading, earlier_horizons=earlier)
            made = workers.map(task, fits, scheme.name, rows, learner.holds_interpreter)
            for own, parts in zip(done, zip(*made, strict=True), strict=True):
                own[model.name] = parts
    return [_held_out(scheme, each.sample, own) for each, own in zip(horizons, done, strict=True)]


def _refitter(model: Model, learner: Learner, scheme: Scheme, fitted: AsFitted) -> _Refitter:
    final = fitted.predictions[model.name] if scheme.in_folds and is_unstable(model.summary) else None
    return _Refitter(learner, final, scheme, fitted.plan.for_model(model.name), fitted.sample.response)


def _held_out(scheme: Scheme, sample: Sample, done: Mapping[str, Sequence[_Block]]) -> HeldOut:
    predictions = {name: _gathered(own, scheme) for name, own in done.items()}
    unpredicted = np.any([np.isnan(each.value).any(axis=0) for each in predictions.values()], axis=0)
    rows = np.flatnonzero(~unpredicted)
    events = sample.response.take(rows).events
    without_pairs = scheme.folds_without_pairs(sample)
    counts = [
        Resampling(
            model=name,
            sample=scheme.name,
            fits=scheme.fits,
            rescued=sum(block.rescued for block in own),
            failed=sum(block.failed for block in own),
            undefined=without_pairs,
            rows=len(rows),
            events=events,
        )
        for name, own in done.items()
    ]
    gaps = {}
    for name, own in done.items():
        if measured := [block.gaps for block in own if block.gaps is not None]:
            gaps[name] = np.concatenate(measured)
    return HeldOut(rows, predictions, counts, gaps)


def _gathered(done: Sequence[_Block], scheme: Scheme) -> Predictions:
    if done[0].predictions.others:
        places = range(len(done[0].predictions.sets))
        sets = ([replace(block, predictions=block.predictions.in_set(place)) for block in done] for place in places)
        in_first, *others = (_gathered(each, scheme) for each in sets)
        return replace(in_first, others=tuple(others))
    value = np.full(scheme.folds.shape, np.nan)
    link = value.copy()
    positive = np.zeros(value.shape, bool)
    for block in done:
        value.put(block.places, block.predictions.value)
        link.put(block.places, block.predictions.link)
        if block.predictions.calls:
            positive.put(block.places, block.predictions.calls.positive)
    first = done[0].predictions
    return replace(first, value=value, link=link, calls=first.calls and replace(first.calls, positive=positive))
