"""Fit clones of a scikit-learn estimator: to all rows, and to the training rows of each fold."""

import inspect
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Protocol, runtime_checkable

import numpy as np
import pandas as pd

from reportgen.data.predictions import LOGIT_LINK, Predictions
from reportgen.data.response import Response
from reportgen.errors import InputError, setting
from reportgen.kernels.arrays import Array, members
from reportgen.kernels.draws import Seed, uniform
from reportgen.kernels.follow_up import EVENT
from reportgen.listening import listening_to
from reportgen.models.base import Refits, Trained
from reportgen.models.objects import adapted
from reportgen.models.objects.adapter import PredictionTarget, refusing
from reportgen.models.objects.parts import Foreign, is_estimator, is_frozen, parameters, parts
from reportgen.models.objects.predicting import Predicting
from reportgen.models.objects.scikit_survival import ScikitSurvival, check_survival_target


@runtime_checkable
class _FollowedUp(Protocol):
    time: Array
    status: Array


def _as_records(event: Array, time: Array) -> Array:
    """The outcome as scikit-survival takes it."""
    return np.rec.fromarrays([event, time], dtype=[("event", bool), ("time", float)])


def prefit_part(estimator: Foreign) -> str | None:
    """The class of a part that cloning does not make forget what it has learnt."""
    from sklearn.base import clone

    for part in parts(clone(estimator)):
        made_with = parameters(part)
        is_declared = made_with.get("prefit") is True or str(made_with.get("cv")) == "prefit"
        is_foreign = hasattr(part, "predict") and not is_estimator(part) and not isinstance(part, type)
        is_borrowed = inspect.ismethod(part) and _has_learnt(part.__self__)
        if is_frozen(part) or is_declared or is_foreign or is_borrowed:
            return type(part.__self__ if is_borrowed else part).__name__
    return None


def _has_learnt(part: object) -> bool:
    return is_estimator(part) and any(name.endswith("_") for name in vars(part))


def _seed_parts(estimator: Foreign, seed: Seed) -> None:
    """Every step, splitter and candidate of a search that has no seed of its own."""
    state = int(uniform(seed, 1)[0] * 2**31)
    for part in list(parts(estimator, into_frozen=False)):
        unseeded = [key for key, value in parameters(part).items() if key.endswith("random_state") and value is None]
        if unseeded and is_estimator(part):
            part.set_params(**dict.fromkeys(unseeded, state))
        elif unseeded:
            part.random_state = state


@dataclass(frozen=True)
class Cloning:
    model: str
    estimator: Foreign
    target: PredictionTarget

    @property
    def learns_times(self) -> bool:
        """Whether one fit gives risks at any horizon."""
        return ScikitSurvival.accepts(self.estimator)

    def outcome(self, response: Response, counts: Array) -> Array:
        """A regressor learns a time to an event through its pseudo-observations."""
        if ScikitSurvival.accepts(self.estimator) and isinstance(response, _FollowedUp):
            return _as_records(response.status == EVENT, response.time)
        return response.target(counts)

    def trial_outcome(self, rows: int) -> Array:
        """Invented, to find out which columns it can be fitted to."""
        alternating = np.arange(rows) % 2
        if ScikitSurvival.accepts(self.estimator):
            times = np.linspace(0.1, 2, rows) * (self.target.horizon or 1)
            return _as_records(alternating == 1, times)
        return alternating if self.target.link == LOGIT_LINK else alternating + 1.0

    def fit(self, features: pd.DataFrame, outcome: Array, seed: Seed, weights: Array | None = None) -> Predicting:
        from sklearn.base import clone, is_classifier

        if ScikitSurvival.accepts(self.estimator):
            check_survival_target(self.estimator, self.target)
        with refusing(self.estimator, "to fit"), listening_to(self.model):
            fresh = clone(self.estimator)
            if is_classifier(fresh) and self.target.link != LOGIT_LINK:
                raise InputError(f"{type(fresh).__name__} is a classifier: use a regressor for this outcome.")
            _seed_parts(fresh, seed)
            weighting = {} if weights is None else {self._weights_argument(fresh): weights}
            fresh.fit(features, outcome.astype(int) if is_classifier(fresh) else outcome, **weighting)
        return Predicting(self.model, adapted(fresh), self.target, clip=True)

    def _weights_argument(self, estimator: Foreign) -> str:
        """The name under which it takes sampling weights; a pipeline hands them to its last step."""
        from sklearn.pipeline import Pipeline
        from sklearn.utils.validation import has_fit_parameter

        if isinstance(estimator, Pipeline):
            name, last = estimator.steps[-1]
            return f"{name}__{self._weights_argument(last)}"
        if not has_fit_parameter(estimator, "sample_weight"):
            raise InputError(
                f'{type(estimator).__name__} of model "{self.model}" has no sample_weight, so it cannot be fitted with '
                f"{setting('sampling')}: choose an estimator that has, or fit it yourself and judge it on new data."
            )
        return "sample_weight"

    def fit_all(self, features: pd.DataFrame, response: Response, seed: Seed) -> Predicting:
        return self.fit(features, self.outcome(response, np.ones(len(features))), seed, response.sampling_weights)

    def held_out(
        self, features: Iterable[pd.DataFrame], response: Response, counts: Array, seeds: Sequence[Seed]
    ) -> Refits:
        """Only the rows that a fit leaves out are predicted."""
        from joblib import parallel_config

        horizons = list(response.earlier())
        values = np.full((1 + len(horizons), *counts.shape), np.nan)
        for own, member, seed, predicted in zip(features, counts, seeds, values.swapaxes(0, 1), strict=True):
            training = member > 0
            weights = response.take(np.flatnonzero(training)).sampling_weights
            try:
                with parallel_config(backend="sequential"):  # the folds already run side by side
                    fitted = self.fit(own[training], self.outcome(response, member)[training], seed, weights)
                    at_each = (fitted, *map(fitted.at, horizons))
                    predicted[:, ~training] = [each.on(own[~training]).value[0] for each in at_each]
            except InputError:  # it fitted all rows, so the trouble is this fold's: counted as failed
                continue
        leading, *earlier = map(self.target.link.from_value, values)
        return Refits(leading, np.zeros(len(seeds), bool), earlier_horizons=dict(zip(horizons, earlier, strict=True)))


@dataclass(frozen=True)
class EstimatorLearner:
    """On features that are the same in every fold."""

    cloning: Cloning
    features: pd.DataFrame
    response: Response

    holds_interpreter = True

    @property
    def width(self) -> int:
        return self.features.shape[1]

    def refit(self, counts: Array, seeds: Sequence[Seed]) -> Refits:
        return self.cloning.held_out([self.features] * len(seeds), self.response, counts, seeds)


def plainly_named(matrix: Array) -> pd.DataFrame:
    """Of model columns [1, p, n]. Some libraries refuse the brackets in our names."""
    return pd.DataFrame(matrix[0].T, columns=[f"x{place}" for place in range(matrix.shape[1])])


@dataclass(frozen=True)
class EstimatorRule:
    predicting: Predicting

    def apply(self, matrix: Array) -> Predictions:
        return self.predicting.on(plainly_named(matrix))

    def facts(self, example: Array) -> dict[str, object]:
        return {}

    def to_dict(self, names: Sequence[str]) -> None:
        return None


@dataclass(frozen=True)
class EstimatorTrainer:
    """On the model columns of a formula, which imputation fills anew in every fold."""

    cloning: Cloning
    response: Response
    matrix: Array

    holds_interpreter = True

    def train(self, seed: Seed) -> Trained:
        predicting = self.cloning.fit_all(plainly_named(self.matrix), self.response, seed)
        earlier = {horizon: Trained(EstimatorRule(predicting.at(horizon))) for horizon in self.response.earlier()}
        return Trained(EstimatorRule(predicting), earlier_horizons=earlier)

    def retrain(self, matrix: Array, counts: Array, seeds: Sequence[Seed]) -> Refits:
        features = (plainly_named(members(matrix, np.array([member]))) for member in range(len(seeds)))
        return self.cloning.held_out(features, self.response, counts, seeds)
