"""The rows that an analysis uses, and their subjects."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import pandas as pd

from reportgen.cached import cached
from reportgen.data.imputed_sets import ImputedSets
from reportgen.data.response import Response
from reportgen.kernels.arrays import Array
from reportgen.kernels.draws import SampledUnits, Units
from reportgen.kernels.sampling import Sampling


@dataclass(frozen=True)
class Sample:
    name: str
    where: str  # the file, for messages
    frame: pd.DataFrame  # the study's columns, with the missing values that imputation is to fill
    response: Response
    subjects: Array | None = None  # numbered from 0; None where every row is a subject of its own
    original: pd.DataFrame | None = None  # a DataFrame as the user passed it; `frame.index` counts its rows from 1
    codes: Mapping[str, Mapping[str, float]] = field(default_factory=dict)  # labelled columns: label to stored number
    sets: ImputedSets | None = None  # what multiple imputation puts in the gaps of the predictors

    def __len__(self) -> int:
        return len(self.frame)

    def in_set(self, place: int) -> "Sample":
        """As one imputed set completes it."""
        return self if self.sets is None else replace(self, frame=self.sets.filled(self.frame, place), sets=None)

    def completed(self) -> Iterator["Sample"]:
        """In each imputed set; without any, as it is."""
        return map(self.in_set, range(len(self.sets) if self.sets else 1))

    def has_imputed(self, columns: Sequence[str]) -> bool:
        """Whether its sets differ in any of these."""
        return self.sets is not None and any(column in self.sets.gaps for column in columns)

    def take(self, rows: Array) -> "Sample":
        subjects = subset_subjects(self.subjects, rows)
        sets = self.sets.take(rows, len(self)) if self.sets else None
        response = self.response.take(rows)
        return replace(self, frame=self.frame.iloc[rows], response=response, subjects=subjects, sets=sets)

    @property
    def sampling(self) -> Sampling | None:
        return self.response.sampling

    @cached
    def units(self) -> Units:
        if self.sampling is not None:
            return SampledUnits.of_design(self.response.strata, self.sampling)
        return Units.of(self.response.strata, self.subjects)

    @property
    def subject_count(self) -> int:
        return count_subjects(self.subjects, len(self))


def count_subjects(subjects: Array | None, rows: int) -> int:
    """Without numbers for them, each row is one."""
    return rows if subjects is None else int(subjects.max()) + 1


def number_subjects(labels: Array) -> Array | None:
    """Numbered in order of appearance, so that renaming subjects changes no resample."""
    subjects, distinct = pd.factorize(labels)
    return None if len(distinct) == len(labels) else subjects


def subset_subjects(subjects: Array | None, rows: Array) -> Array | None:
    return None if subjects is None else number_subjects(subjects[rows])
