"""Predictions for rows that the model was not fitted to: folds, a split, or clusters left out in turn."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from reportgen.data.groups import given_folds, given_split, keeping_subjects, level_codes, parts
from reportgen.data.sample import Predictions, Response, Sample
from reportgen.kernels.arrays import Array
from reportgen.kernels.draws import Purpose, Seed
from reportgen.models.base import Learner
from reportgen.prose.formatting import sample_name
from reportgen.results.performance import Resampling
from reportgen.study.schema import Study
from reportgen.study.validation_methods import CROSS_VALIDATION, LEAVE_CLUSTER_OUT, SPLIT
from reportgen.validation.plan import Plan
from reportgen.validation.workers import Workers, blocks

ALWAYS_TRAINING = -1


@dataclass(frozen=True)
class Scheme:
    name: str
    folds: Array  # [repeats, n]: which fit holds each row out
    seed: Seed

    @property
    def count(self) -> int:
        return max(self.folds.max(), 0) + 1

    @property
    def fits(self) -> int:
        return len(self.folds) * self.count


def schemes(study: Study, sample: Sample) -> list[Scheme]:
    settings, units, found = study.validation, sample.units, []
    seed = (settings.seed, Purpose.FOLDS)
    if isinstance(settings.folds, str):
        found.append(Scheme(CROSS_VALIDATION, given_folds(sample, settings.folds)[None], seed))
    elif settings.folds and settings.repeats:
        folds = [units.folds((*seed, repeat), settings.folds) for repeat in range(settings.repeats)]
        found.append(Scheme(CROSS_VALIDATION, np.array(folds), seed))
    if settings.split:
        seed = (settings.seed, Purpose.SPLIT)
        test = (
            given_split(sample, settings.split)
            if isinstance(settings.split, str)
            else units.split(seed, settings.split)
        )
        found.append(Scheme(SPLIT, np.where(test, 0, ALWAYS_TRAINING)[None], seed))
    if (column := study.data.cluster) and parts(sample, column, "cluster"):
        clusters = keeping_subjects(sample, level_codes(sample.frame[column])[0], column)
        found.append(Scheme(LEAVE_CLUSTER_OUT, clusters[None], (settings.seed, Purpose.CLUSTERS)))
    return found


@dataclass(frozen=True)
class _Block:
    places: Array  # flat, among all repeats
    predicted: Array  # the value and the link there
    linear: bool
    rescued: int
    failed: int
    on_all_rows: Array | None  # a tree's measures, [fits, keys]


def _predict_block(learner: Learner, scheme: Scheme, plan: Plan, response: Response, fits: range) -> _Block:
    repeat, fold = np.divmod(fits, scheme.count)
    held_out = scheme.folds[repeat] == fold[:, None]
    refits = learner.refit((~held_out).astype(float), [(*scheme.seed, 0, fit) for fit in fits])
    member, row = np.nonzero(held_out)
    predicted = np.array([refits.predictions.value[held_out], refits.predictions.link[held_out]])
    failed = np.bincount(member, np.isnan(predicted[0]), len(fits)) > 0
    failed |= scheme.name == SPLIT and not len(row)  # too few rows for one to be a test row
    measures = None
    if learner.flexible and not np.isnan(refits.predictions.value).any():
        everyone = plan.outcome.evaluation(response, refits.predictions, resample_counts=np.ones(held_out.shape))
        measures = np.stack([measure.of(everyone, at).value for measure, at in plan.measured()], axis=1)
    places = repeat[member] * held_out.shape[1] + row
    return _Block(
        places, predicted, refits.predictions.linear, np.sum(refits.rescued & ~failed), failed.sum(), measures
    )


@dataclass(frozen=True)
class HeldOut:
    rows: Array  # that every model has a prediction for, in every repeat
    predictions: Mapping[str, Predictions]  # [repeats, n] for all rows
    counts: Sequence[Resampling]
    on_all_rows: Mapping[str, Array]


def _folds_without_pairs(scheme: Scheme, sample: Sample) -> int:
    """Those in which no row has a lower level of the outcome than another."""
    if scheme.name == SPLIT:
        return 0
    levels, count = sample.response.levels, 0
    as_lower = levels.of_row if levels.counted is None else np.where(levels.counted, levels.of_row, len(sample))
    for folds in scheme.folds:
        lowest, highest = pd.Series(as_lower).groupby(folds).min(), pd.Series(levels.of_row).groupby(folds).max()
        count += int((lowest >= highest).drop(ALWAYS_TRAINING, errors="ignore").sum())
    return count


def predict_held_out(
    scheme: Scheme, plan: Plan, sample: Sample, learners: Mapping[str, Learner], workers: Workers
) -> HeldOut:
    predictions, trouble, on_all_rows = {}, {}, {}
    for name, learner in learners.items():
        tasks = blocks(scheme.fits, len(sample), learner.width, 1 if learner.flexible else 25)
        task, label = partial(_predict_block, learner, scheme, plan, sample.response), sample_name(scheme.name)
        done = list(workers.map(task, tasks, label, len(sample), learner.holds_interpreter))
        both = np.full((2, scheme.folds.size), np.nan)
        for block in done:
            both[:, block.places] = block.predicted
        value, link = both.reshape(2, *scheme.folds.shape)
        predictions[name] = Predictions(value, link, done[0].linear)
        trouble[name] = sum(block.rescued for block in done), sum(block.failed for block in done)
        if measured := [block.on_all_rows for block in done if block.on_all_rows is not None]:
            on_all_rows[name] = np.concatenate(measured)
    rows = np.flatnonzero(~np.any([np.isnan(each.value).any(axis=0) for each in predictions.values()], axis=0))
    events, without_pairs = sample.response.take(rows).events, _folds_without_pairs(scheme, sample)
    counts = [
        Resampling(
            model=name,
            sample=scheme.name,
            fits=scheme.fits,
            rescued=rescued,
            failed=failed,
            undefined=without_pairs,
            rows=len(rows),
            events=events,
        )
        for name, (rescued, failed) in trouble.items()
    ]
    return HeldOut(rows, predictions, counts, on_all_rows)
