"""Predictions for a sample's rows, and the links between their scales."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from reportgen.cached import cached
from reportgen.kernels.arrays import Array, cloglog, expit, inverse_cloglog, logit, members
from reportgen.study.scales import Gives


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
