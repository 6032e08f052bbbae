"""Which rows each fit holds out: folds, a split, or clusters in turn."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from reportgen.data.groups import given_folds, given_split, keeping_subjects, level_codes, parts
from reportgen.data.sample import Sample
from reportgen.kernels.arrays import Array
from reportgen.kernels.draws import Purpose, Seed
from reportgen.study.schema import Study
from reportgen.study.validation_methods import CROSS_VALIDATION, LEAVE_CLUSTER_OUT, SPLIT, method_of

_ALWAYS_TRAINING = -1


@dataclass(frozen=True)
class Scheme:
    name: str  # of its method
    folds: Array  # [repeats, n]: which fit holds each row out
    seed: Seed
    by_cluster: bool = False  # each fold is a cluster

    @property
    def in_folds(self) -> bool:
        return method_of(self.name).in_folds

    @property
    def count(self) -> int:
        return max(self.folds.max(), 0) + 1

    @property
    def fits(self) -> int:
        return len(self.folds) * self.count

    def folds_without_pairs(self, sample: Sample) -> int:
        """Those in which no row has a lower level of the outcome than another."""
        if not self.in_folds:
            return 0
        levels = sample.response.levels
        as_lower = levels.of_row if levels.counted is None else np.where(levels.counted, levels.of_row, len(sample))
        count = 0
        for folds in self.folds:
            lowest = pd.Series(as_lower).groupby(folds).min()
            highest = pd.Series(levels.of_row).groupby(folds).max()
            count += int((lowest >= highest).drop(_ALWAYS_TRAINING, errors="ignore").sum())
        return count


def schemes(study: Study, sample: Sample) -> Iterator[Scheme]:
    settings = study.validation
    seed = (settings.seed, Purpose.FOLDS)
    if isinstance(settings.folds, str):
        yield Scheme(CROSS_VALIDATION, given_folds(sample, settings.folds)[None], seed)
    elif settings.folds and settings.repeats:
        folds = [sample.units.folds((*seed, repeat), settings.folds) for repeat in range(settings.repeats)]
        yield Scheme(CROSS_VALIDATION, np.array(folds), seed)
    if settings.split:
        yield _split(sample, settings.split, (settings.seed, Purpose.SPLIT))
    column = study.data.cluster
    if column and parts(sample, column, "cluster"):
        clusters = keeping_subjects(sample, level_codes(sample.frame[column])[0], column)
        yield Scheme(LEAVE_CLUSTER_OUT, clusters[None], (settings.seed, Purpose.CLUSTERS), by_cluster=True)


def _split(sample: Sample, split: str | float, seed: Seed) -> Scheme:
    tested = given_split(sample, split) if isinstance(split, str) else sample.units.split(seed, split)
    return Scheme(SPLIT, np.where(tested, 0, _ALWAYS_TRAINING)[None], seed)
