"""The rows that an analysis uses, and predictions for them."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import pandas as pd

from reportgen.cached import cached
from reportgen.data.imputed_sets import ImputedSets
from reportgen.kernels.arrays import Array, cloglog, expit, inverse_cloglog, logit, members
from reportgen.kernels.concordance import Levels
from reportgen.kernels.draws import Purpose, SampledUnits, Seed, Units
from reportgen.kernels.sampling import Sampling
from reportgen.study.scales import Gives


@dataclass(frozen=True)
class Response:
    """The coded outcome. As it stands, a continuous one. It holds the design by which its rows were sampled."""

    y: Array
    sampling: Sampling | None = field(default=None, kw_only=True)

    def take(self, rows: Array) -> Self:
        return replace(self, y=self.y[rows], sampling=None if self.sampling is None else self.sampling.take(rows))

    def at(self, horizon: float) -> Self:
        """The outcome by one of the study's horizons, as if that were the only one."""
        return self

    def earlier(self) -> Mapping[float, Self]:
        """The outcome by each of the study's horizons before its own."""
        return {}

    @property
    def sampling_weights(self) -> Array | None:
        """[n], or None where all rows count alike, as NumPy's `weights=` takes it."""
        return None if self.sampling is None else self.sampling.weights

    def weights(self, counts: Array | None = None) -> Array:
        """What the rows count for, [B or 1, n], if they are there so often; without `counts`, once each."""
        if counts is None:
            counts = np.ones((1, len(self.y)))
        return counts if self.sampling is None else counts * self.sampling.weights

    @property
    def redrawn(self) -> Self:
        """With the sampling weights that go with the counts of a bootstrap resample."""
        return self if self.sampling is None else self._redrawn

    @cached
    def _redrawn(self) -> Self:
        assert self.sampling is not None
        return replace(self, sampling=self.sampling.redrawn())

    def in_refits(self, seeds: Sequence[Seed]) -> Self:
        """With the sampling weights that go with the counts of the refits that have these seeds."""
        return self.redrawn if seeds[0][1] == Purpose.BOOTSTRAP else self

    @property
    def events(self) -> int | None:
        return None

    @property
    def has_event(self) -> Array | None:
        """For each row, at any time."""
        return None

    @property
    def scarcer_count(self) -> int:
        """Of the rows with the event or those without; of all rows, where there is no event."""
        return len(self.y)

    @property
    def strata(self) -> Array:
        """What folds and splits are balanced on. Finer strata would spread each fold's outcomes, and so raise its c."""
        return (self.y > np.median(self.y)).astype(np.int8)

    def target(self, counts: Array) -> Array:
        """A value for each row whose mean is the quantity to predict."""
        return self.y

    def as_predictors(self) -> Array:
        """[k, n]: the outcome, as it enters the equations that impute the predictors."""
        return self.y[None]

    @cached
    def levels(self) -> Levels:
        """For concordance: a higher level should be predicted lower."""
        return Levels(np.unique(-self.y, return_inverse=True)[1])


class BinaryResponse(Response):
    """y is 1 for the event and 0 otherwise."""

    @property
    def events(self) -> int:
        return int(np.count_nonzero(self.has_event))

    @property
    def has_event(self) -> Array:
        return self.y > 0

    @property
    def scarcer_count(self) -> int:
        return int(min(self.y.sum(), len(self.y) - self.y.sum()))

    @property
    def strata(self) -> Array:
        return self.y.astype(np.int8)


@dataclass(frozen=True)
class Calls:
    """Which rows refits call positive, each at the cut-off that it chose for itself."""

    at: float  # the cut-off of the final model, which theirs stand for
    positive: Array  # [B, n]

    @cached
    def as_predictions(self) -> "Predictions":
        beyond_any_cutoff = np.where(self.positive, np.inf, -np.inf)
        return Predictions(beyond_any_cutoff, beyond_any_cutoff)


@dataclass(frozen=True)
class Predictions:
    """[B, n] each."""

    value: Array  # the risk, or the expected outcome
    link: Array  # the same as logit, complementary log-log or unchanged; infinite for a risk of exactly 0 or 1
    # Whether the link is the model's own linear predictor. It then orders the rows, since risks made from it can
    # round to the same 1; and for a survival outcome, the model has proportional hazards.
    linear: bool = True
    gives: Gives = "predictions"  # of a score or a test, both arrays hold numbers that rise with the risk
    negated: bool = False  # they are those of a score in which higher is safer, with the sign changed
    calls: Calls | None = None
    others: tuple["Predictions", ...] = ()  # after multiple imputation: those in every set after the first

    def in_set(self, place: int) -> "Predictions":
        """Predictions that no imputed value has touched are the same in every set."""
        if not self.others:
            return self
        return self.others[place - 1] if place else replace(self, others=())

    @property
    def sets(self) -> list["Predictions"]:
        return [self.in_set(place) for place in range(1 + len(self.others))]

    @property
    def in_own_units(self) -> Array:
        return -self.value if self.negated else self.value

    def threshold(self, cutoff: float | None) -> float:
        """The `value` from which a row is positive, for a cut-off in the model's own units; and the reverse."""
        if cutoff is None:  # a yes-no test
            return 1.0
        return -cutoff if self.negated else cutoff

    def positive(self, cutoff: float | None) -> Array:
        return self.value >= self.threshold(cutoff)

    def member(self, place: int) -> "Predictions":
        return self.changed(lambda each: members(each, np.array([place])))

    def take(self, rows: Array) -> "Predictions":
        return self.changed(lambda each: each.take(rows, axis=1))

    def changed(self, change: Callable[[Array], Array]) -> "Predictions":
        calls = self.calls and replace(self.calls, positive=change(self.calls.positive))
        others = tuple(each.changed(change) for each in self.others)
        return replace(self, value=change(self.value), link=change(self.link), calls=calls, others=others)


@dataclass(frozen=True)
class Link:
    name: str
    forward: Callable[[Array], Array]
    inverse: Callable[[Array], Array]
    limits: tuple[float, float]  # of a prediction

    def from_link(self, link: Array) -> Predictions:
        return Predictions(self.inverse(link), link)

    def from_value(self, value: Array) -> Predictions:
        return Predictions(value, self.forward(value), linear=False)

    @property
    def is_risk(self) -> bool:
        return self.limits == (0, 1)


IDENTITY_LINK = Link("identity", np.asarray, np.asarray, (-np.inf, np.inf))
LOGIT_LINK = Link("logit", logit, expit, (0, 1))
CLOGLOG_LINK = Link("cloglog", cloglog, inverse_cloglog, (0, 1))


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
