"""Predictions for rows that the model was not fitted to."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.data.sample import Predictions, Response, Sample
from reportgen.kernels.arrays import Array
from reportgen.models.base import Learner, Model
from reportgen.results.performance import Resampling
from reportgen.validation.plan import Plan
from reportgen.validation.schemes import Scheme
from reportgen.validation.workers import Workers, blocks

_FITS_A_BLOCK = 25  # of a regression, whose fits are made together


@dataclass(frozen=True, kw_only=True)
class _Block:
    places: Array  # of the held-out rows; flat, among all repeats
    predictions: Predictions  # at those places
    rescued: int
    failed: int
    on_all_rows: Array | None  # the measures of a flexible model's fits, [fits, keys]


@dataclass(frozen=True)
class _Refitter:
    """All that a worker needs to make some of a scheme's fits of one model."""

    learner: Learner
    flexible: bool
    scheme: Scheme
    plan: Plan
    response: Response

    def __call__(self, fits: range) -> _Block:
        repeat, fold = np.divmod(fits, self.scheme.count)
        held_out = self.scheme.folds[repeat] == fold[:, None]
        refits = self.learner.refit((~held_out).astype(float), [(*self.scheme.seed, 0, fit) for fit in fits])
        member, row = np.nonzero(held_out)
        predictions = refits.predictions.changed(lambda each: each[held_out])
        failed = np.bincount(member, np.isnan(predictions.value), len(fits)) > 0
        if not (self.scheme.in_folds or len(row)):  # too few rows for one to be a test row
            failed[:] = True
        return _Block(
            places=repeat[member] * held_out.shape[1] + row,
            predictions=predictions,
            rescued=np.sum(refits.rescued & ~failed),
            failed=failed.sum(),
            on_all_rows=self._on_all_rows(refits.predictions),
        )

    def _on_all_rows(self, predictions: Predictions) -> Array | None:
        if not self.flexible or np.isnan(predictions.value).any():
            return None
        everyone = self.plan.outcome.evaluation(self.response, predictions).reweighted(np.ones(predictions.value.shape))
        return np.stack([measure.of(everyone, at).value for measure, at in self.plan.measured()], axis=1)


@dataclass(frozen=True)
class HeldOut:
    rows: Array  # that every model has a prediction for, in every repeat
    predictions: Mapping[str, Predictions]  # [repeats, n] for all rows
    counts: Sequence[Resampling]
    on_all_rows: Mapping[str, Array]


def predict_held_out(scheme: Scheme, plan: Plan, sample: Sample, models: Sequence[Model], workers: Workers) -> HeldOut:
    done = {}
    for model in models:
        if learner := model.learner:
            flexible = model.summary.flexible
            refitter = _Refitter(learner, flexible, scheme, plan, sample.response)
            fits = blocks(scheme.fits, len(sample), learner.width, 1 if flexible else _FITS_A_BLOCK)
            done[model.name] = list(workers.map(refitter, fits, scheme.name, len(sample), learner.holds_interpreter))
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
    on_all_rows = {}
    for name, own in done.items():
        if measured := [block.on_all_rows for block in own if block.on_all_rows is not None]:
            on_all_rows[name] = np.concatenate(measured)
    return HeldOut(rows, predictions, counts, on_all_rows)


def _gathered(done: Sequence[_Block], scheme: Scheme) -> Predictions:
    value = np.full(scheme.folds.shape, np.nan)
    link = value.copy()
    for block in done:
        value.put(block.places, block.predictions.value)
        link.put(block.places, block.predictions.link)
    return Predictions(value, link, done[0].predictions.linear)
