"""The coded outcome of a sample's rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from reportgen.cached import cached
from reportgen.kernels.arrays import Array
from reportgen.kernels.concordance import Levels
from reportgen.kernels.draws import Purpose, Seed
from reportgen.kernels.sampling import Sampling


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
