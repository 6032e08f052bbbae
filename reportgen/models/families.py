"""The regression model of each outcome: its likelihoods, and how its coefficients give predictions."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, Generic, TypeVar

import numpy as np
from pydantic import JsonValue

from reportgen.data.predictions import Link, Predictions
from reportgen.data.response import Response
from reportgen.kernels.arrays import Array
from reportgen.kernels.distributions import TestValue
from reportgen.kernels.inference import Inference
from reportgen.kernels.likelihood import Likelihood
from reportgen.kernels.newton import Problem
from reportgen.kernels.products import combine_exactly

OwnResponse = TypeVar("OwnResponse", bound=Response)

# With competing events the hazards are summed over at most this many stretches of time, each with as many events.
# Within a stretch the causes are taken to keep their ratio. So a prediction costs the same however many rows were
# fitted. The bootstrap, which only gives the optimism, and the curves over time take the coarse number.
FINE = 256
COARSE = 32


@dataclass(frozen=True)
class LinearRule:
    """A batch of regressions, with one entry for each cause."""

    link: Link
    coefficients: Sequence[Array]  # [B, p]
    levels: Sequence[Array]  # [B, T]: the intercept, or the log cumulative hazard at the end of each stretch
    # With strata each is [B, strata, T], and the last row of a model matrix holds the number of the stratum.
    has_intercept: bool = True  # else the levels are a baseline hazard, which is no part of the linear predictor

    @property
    def is_stratified(self) -> bool:
        return self.levels[0].ndim == 3

    def sums(self, matrix: Array) -> list[Array]:
        """Of coefficient × value for each cause, with any offset."""
        width = self.coefficients[0].shape[1]
        sums = [combine_exactly(each, matrix[:, :width]) for each in self.coefficients]
        if matrix.shape[1] > width:  # the further column is an offset
            sums[0] += matrix[:, width]
        return sums

    def apply(self, matrix: Array) -> Predictions:
        sums = self.sums(matrix)
        if self.is_stratified:
            return self._in_strata(sums, matrix[:, -1].astype(np.intp))
        if len(sums) == 1:
            return self.link.from_link(np.add(sums[0], self.levels[0], out=sums[0]))
        return self.link.from_value(_cumulative_incidence(sums, self.levels))

    def _in_strata(self, sums: Sequence[Array], stratum: Array) -> Predictions:
        """Hazards need not be proportional between strata, so only the risks compare their subjects."""
        if len(sums) == 1:
            link = sums[0] + np.take_along_axis(self.levels[0][:, :, 0], stratum, axis=1)
            return replace(self.link.from_link(link), linear=False)
        risk = np.empty_like(sums[0])
        for place in np.unique(stratum):
            rows = np.flatnonzero((stratum == place).any(axis=0))
            own = _cumulative_incidence([each[:, rows] for each in sums], [each[:, place] for each in self.levels])
            risk[:, rows] = np.where(stratum[:, rows] == place, own, risk[:, rows])
        return self.link.from_value(risk)

    def facts(self, example: Array) -> dict[str, float | None]:
        total = self.sums(example)[0][0, 0]
        if self.is_stratified:
            return {"example_linear_predictor": total}
        level = self.levels[0][0, -1]
        if self.has_intercept:
            return {"example_linear_predictor": total + level}
        survival = np.exp(-np.exp(level)) if len(self.levels) == 1 else None
        return {"example_linear_predictor": total, "baseline_survival": survival, "log_baseline_hazard": level}

    def to_dict(self, names: Sequence[str]) -> dict[str, JsonValue]:
        causes: list[JsonValue] = [
            {
                "coefficients": dict(zip(names, coefficients[0].tolist(), strict=True)),
                "levels": np.ma.masked_invalid(levels[0]).tolist(),
            }
            for coefficients, levels in zip(self.coefficients, self.levels, strict=True)
        ]
        return {"kind": "regression", "causes": causes}


def _cumulative_incidence(sums: Sequence[Array], log_hazards: Sequence[Array]) -> Array:
    """The risk of the first cause, from every cause's hazard."""
    finals = [np.where(np.isneginf(each[:, -1:]), 0, each[:, -1:]) for each in log_hazards]
    totals = [np.exp(eta + final) for eta, final in zip(sums, finals, strict=True)]
    shares = [np.diff(np.exp(each - final), prepend=0) for each, final in zip(log_hazards, finals, strict=True)]
    risk = np.zeros_like(sums[0])
    surviving = np.ones_like(sums[0])
    for stretch in range(shares[0].shape[1]):
        own, *others = (total * share[:, stretch, None] for total, share in zip(totals, shares, strict=True))
        hazard = sum(others, own) + 1e-300
        ended = surviving * -np.expm1(-hazard)
        risk += ended * (own / hazard)
        surviving -= ended
    return np.minimum(risk, 1)


@dataclass(frozen=True)
class Check:
    """A test of a fitted model."""

    name: str
    test: TestValue
    term: str | None = None  # None for the whole model


class Family(ABC, Generic[OwnResponse]):
    """All that a regression needs to know of its outcome."""

    link: ClassVar[Link]
    ratio: ClassVar[str | None] = None  # what the exponential of a coefficient is called
    has_intercept: ClassVar[bool] = True
    profiles: ClassVar[bool] = False  # its intervals and tests come from the profile likelihood, not from errors
    is_light: ClassVar[bool] = False  # a refit holds a few values for each row, however many columns there are
    no_maximum: ClassVar[str] = "there is separation of the outcomes by"
    remedy: ClassVar[str | None] = None  # the method that has finite estimates all the same

    @abstractmethod
    def likelihoods(self, response: OwnResponse, counts: Array) -> Sequence[Likelihood]:
        """One for each cause, with the response's sampling weights."""

    def level(self, response: OwnResponse, problem: Problem, beta: Array, stretches: int) -> Array:
        """The `levels` of a rule, for centred columns."""
        return beta[:, :1]

    def times(self, response: OwnResponse) -> Array:
        """At which risks are drawn, up to the horizon; none where the outcome has no time."""
        return np.empty(0)

    def until(self, response: OwnResponse, time: float) -> OwnResponse:
        """The outcome with its horizon at one of those times."""
        return response

    def stratified(self, response: OwnResponse, stratum: Array, names: Sequence[str]) -> OwnResponse:
        """The outcome for a model with a level of its own in each of these strata, all of which have rows."""
        raise NotImplementedError

    def with_one_competing_cause(self, response: OwnResponse) -> OwnResponse:
        return response

    def confirm(self, response: OwnResponse, design: Array, beta: Array, offset: Array | None) -> Array:
        """The reported coefficients, from statsmodels where it has the model. `design` is [p, n]."""
        return beta

    def checks(self, fit: Inference, terms: Mapping[str, Array]) -> list[Check]:
        """Tests of the model's own assumptions. `terms` holds each term's model columns."""
        return []


def known_links() -> dict[str, Link]:
    """The link of each family that is derived from `Family`, by name. A stored model names its link."""
    return {family.link.name: family.link for family in Family.__subclasses__()}
