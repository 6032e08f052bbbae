"""Censored times as an outcome."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from reportgen.cached import cached
from reportgen.data.outcome import OutcomeColumns, follow_up_times
from reportgen.data.response import BinaryResponse
from reportgen.kernels.arrays import Array, running_sum
from reportgen.kernels.censoring import Censoring, CensoringByRisk
from reportgen.kernels.concordance import Levels
from reportgen.kernels.follow_up import CENSORED, EVENT, FollowUp, RiskSets, StratifiedRiskSets


@dataclass(frozen=True)
class SurvivalResponse(BinaryResponse):
    """Rows sorted by time. y is 1 for the event by the horizon; `status` is 0, 1, or 2 and up for competing events."""

    time: Array
    status: Array
    horizon: float
    causes: int
    earlier_horizons: tuple[float, ...] = ()
    loss_propensity: Array | None = None  # each row's relative hazard of being censored, where that follows the risk
    stratum: Array | None = None  # for a Cox model with strata: the number of each row's baseline hazard

    def take(self, rows: Array) -> Self:
        propensity = None if self.loss_propensity is None else self.loss_propensity[rows]
        stratum = None if self.stratum is None else self.stratum[rows]
        taken = replace(super().take(rows), time=self.time[rows], status=self.status[rows])
        return replace(taken, loss_propensity=propensity, stratum=stratum)

    def at(self, horizon: float) -> Self:
        return replace(self, y=_event_by(horizon, self.time, self.status), horizon=horizon, earlier_horizons=())

    def earlier(self) -> Mapping[float, Self]:
        return self._earlier

    @cached
    def _earlier(self) -> Mapping[float, Self]:
        return {horizon: self.at(horizon) for horizon in self.earlier_horizons}

    def censoring(self, weights: Array) -> Censoring:
        if self.loss_propensity is None:
            return Censoring(self.follow_up, weights)
        return CensoringByRisk(self.follow_up, weights, self.loss_propensity)

    def observed_risk(self) -> float:
        """By the horizon."""
        return self.censoring(self.weights()).risk_by(np.array([self.horizon]))[0, 0]

    @property
    def has_event(self) -> Array:
        return self.status == EVENT

    @property
    def strata(self) -> Array:
        return (self.y * self.causes + self.status).astype(np.int16)

    def target(self, counts: Array) -> Array:
        return self.censoring(self.weights(counts[None])).event_pseudo_values[0]

    def as_predictors(self) -> Array:
        """For each cause, whether it happened and Nelson and Aalen's hazard by then (White and Royston 2009)."""
        [weights] = self.weights()
        hazards = [running_sum(each.hazards(weights))[each.passed] for each in self.risk_sets]
        return np.array([*(each.ends for each in self.risk_sets), *hazards], float)

    @cached
    def follow_up(self) -> FollowUp:
        return FollowUp.cut(self.time, self.status, self.horizon)

    @cached
    def risk_sets(self) -> list[RiskSets]:
        """Of each cause, over all follow-up."""
        endings = [self.status == cause for cause in range(EVENT, self.causes + 1)]
        if self.stratum is None:
            return [RiskSets(self.time, ends) for ends in endings]
        return [StratifiedRiskSets(self.time, ends, self.members) for ends in endings]

    @cached
    def members(self) -> list[Array]:
        """The rows of each stratum."""
        assert self.stratum is not None
        return [np.flatnonzero(self.stratum == each) for each in range(self.stratum.max() + 1)]

    @cached
    def levels(self) -> Levels:
        """An event lies below all that are followed longer, or as long without the event."""
        events = self.follow_up.events
        return Levels(events.passed - events.ends, events.ends)

    @cached
    def levels_against_earlier(self) -> Levels:
        """An event lies below the competing events before it. Censored rows are in no such pair, and lie on top."""
        events = self.follow_up.events
        passed = np.where(self.follow_up.status == CENSORED, 0, events.passed)
        return Levels(len(events.times) - passed, events.ends)


def _event_by(horizon: float, time: Array, status: Array) -> Array:
    return ((status == EVENT) & (time <= horizon)).astype(float)


def read_response(columns: OutcomeColumns) -> tuple[pd.DataFrame, SurvivalResponse]:
    """The rows in order of time, and their outcome."""
    horizon, *earlier = columns.settings.horizons
    time = follow_up_times(columns.settings, columns.table, columns.frame)
    order = np.argsort(time, kind="stable")
    time = time[order]
    status = columns.statuses()[order]
    by_horizon = _event_by(horizon, time, status)
    causes = 1 + len(columns.settings.competing)
    return columns.frame.iloc[order], SurvivalResponse(by_horizon, time, status, horizon, causes, tuple(earlier))
