"""Objects passed from Python: a scikit-learn estimator to refit, or a fitted estimator or statsmodels result."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from reportgen.data.outcome import canonical
from reportgen.data.sample import LOGIT_LINK, Link, Predictions, Sample
from reportgen.errors import InputError, listing
from reportgen.kernels.arrays import Array, members
from reportgen.kernels.draws import Seed, uniform
from reportgen.models.base import Refits, Trained

_ENCODERS = {"ColumnTransformer", "OneHotEncoder", "OrdinalEncoder", "TargetEncoder"}
_CONSTANTS = {"const", "Intercept"}


@contextmanager
def _refusing(estimator: Any, doing: str) -> Iterator[None]:
    try:
        yield
    except (InputError, MemoryError):
        raise
    except Exception as error:
        reason = (str(error).strip() or type(error).__name__).splitlines()[0]
        raise InputError(f"{type(estimator).__name__} failed {doing} ({reason}): check it on these columns.") from error


def codes_its_own_columns(estimator: Any) -> bool:
    """Such a pipeline gets the data's columns as they are; any other estimator gets the formula's model columns."""
    with _refusing(estimator, "to act as a scikit-learn estimator"):
        return any(type(part).__name__ in _ENCODERS for part in estimator.get_params(deep=True).values())


def raw_columns(sample: Sample, columns: Sequence[str]) -> pd.DataFrame:
    if sample.original is not None and set(columns) <= set(sample.original.columns):
        return sample.original.iloc[sample.frame.index - 1][list(columns)]
    frame = sample.frame[list(columns)]
    return frame.astype({name: object for name in columns if frame[name].dtype != float})


def _predict(estimator: Any, link: Link, features: Any, event: str = "1") -> Array:
    with _refusing(estimator, "to predict"):
        if not hasattr(estimator, "classes_"):
            return np.asarray(estimator.predict(features), float).reshape(len(features))
        classes = [canonical(each) for each in estimator.classes_]
        if not (hasattr(estimator, "predict_proba") and link.is_risk and len(classes) == 2):
            raise InputError(
                f"{type(estimator).__name__} does not give probabilities of two classes for an event: use a "
                "classifier with `predict_proba` for a binary outcome, and a regressor for any other."
            )
        if event not in classes:
            raise InputError(
                f"The classes of {type(estimator).__name__} are {listing(estimator.classes_)}, and none is the "
                "event: code the outcome as it was coded for fitting."
            )
        return np.asarray(estimator.predict_proba(features)[:, classes.index(event)], float)


@dataclass(frozen=True)
class FittedObject:
    """Judged as it is."""

    estimator: Any
    link: Link
    columns: Sequence[str]
    event: str = "1"
    clip: bool = False  # a regressor of risks may stray outside 0 to 1

    def predict(self, sample: Sample) -> Predictions:
        return self.on(raw_columns(sample, self.columns))

    def on(self, features: pd.DataFrame) -> Predictions:
        model: Any = getattr(self.estimator, "model", None)
        if hasattr(model, "status"):
            raise InputError(
                "A PHReg result predicts hazard ratios, not risks: give its equation and baseline survival."
            )
        if hasattr(model, "exog_names") and not hasattr(model, "formula"):
            features = features.assign(**dict.fromkeys(_CONSTANTS - set(features), 1.0))[model.exog_names]
        values = _predict(self.estimator, self.link, features, self.event)
        if self.clip:
            values = np.clip(values, *self.link.limits)
        if not (np.isfinite(values) & (values >= self.link.limits[0]) & (values <= self.link.limits[1])).all():
            wanted = "risks from 0 to 1" if self.link.is_risk else "finite numbers"
            raise InputError(f"{type(self.estimator).__name__} did not predict {wanted}: pass a model of this outcome.")
        return self.link.from_value(values[None])

    def to_dict(self) -> None:
        return None


def columns_of(fitted: Any) -> list[str]:
    """The data columns that a fitted object says it reads."""
    if hasattr(fitted, "feature_names_in_"):
        return list(fitted.feature_names_in_)
    model: Any = getattr(fitted, "model", None)
    if hasattr(model, "formula"):
        terms = str(model.formula).partition("~")[2]
        return [
            name for name in model.data.frame.columns if re.search(rf"(?<![\w.]){re.escape(str(name))}(?![\w(])", terms)
        ]
    if hasattr(model, "exog_names"):
        return [name for name in model.exog_names if name not in _CONSTANTS]
    raise InputError(
        f"The {type(fitted).__name__} does not say which columns it was fitted to: fit it to a DataFrame, "
        "or pass it to reportgen.fit to have it fitted here."
    )


@dataclass(frozen=True)
class _Cloned:
    """Fits clones of an estimator. A survival outcome is regressed through its pseudo-observations."""

    estimator: Any
    link: Link
    sample: Sample

    flexible = True
    holds_interpreter = True

    def fit(self, features: pd.DataFrame, weights: Array, seed: Seed) -> FittedObject:
        from sklearn.base import clone, is_classifier

        rows = np.flatnonzero(weights)
        with _refusing(self.estimator, "to fit"):
            fresh, target = clone(self.estimator), self.sample.response.target(weights)[rows]
            if is_classifier(fresh) and self.link != LOGIT_LINK:
                raise InputError(f"{type(fresh).__name__} is a classifier: use a regressor for this outcome.")
            unseeded = [
                key for key, value in fresh.get_params().items() if key.endswith("random_state") and value is None
            ]
            fresh.set_params(**dict.fromkeys(unseeded, int(uniform(seed, 1)[0] * 2**31)))
            fresh.fit(features.iloc[rows], target.astype(int) if is_classifier(fresh) else target)
        return FittedObject(fresh, self.link, list(features.columns), clip=True)

    def _refits(self, features: Iterator[pd.DataFrame], weights: Array, seeds: Sequence[Seed]) -> Refits:
        """Only the held-out rows are predicted."""
        values = np.full(weights.shape, np.nan)
        for own, member, seed, predicted in zip(features, weights, seeds, values, strict=False):
            try:
                predicted[member == 0] = self.fit(own, member, seed).on(own[member == 0]).value[0]
            except InputError:  # it fitted all rows, so the trouble is this fold's: counted as failed
                continue
        return Refits(self.link.from_value(values), np.zeros(len(seeds), bool))


@dataclass(frozen=True)
class RawLearner(_Cloned):
    columns: Sequence[str]

    @property
    def width(self) -> int:
        return len(self.columns)

    def train(self, seed: Seed) -> FittedObject:
        return self.fit(raw_columns(self.sample, self.columns), np.ones(len(self.sample)), seed)

    def refit(self, weights: Array, seeds: Sequence[Seed]) -> Refits:
        return self._refits(iter([raw_columns(self.sample, self.columns)] * len(seeds)), weights, seeds)


def _features(matrix: Array) -> pd.DataFrame:
    """Plain names: some libraries refuse the brackets in ours."""
    return pd.DataFrame(matrix[0].T, columns=[f"x{place}" for place in range(matrix.shape[1])])


@dataclass(frozen=True)
class _EstimatorRule:
    fitted: FittedObject

    def apply(self, matrix: Array) -> Predictions:
        return self.fitted.on(_features(matrix))

    def facts(self, example: Array) -> dict[str, Any]:
        return {}

    def to_dict(self, names: Sequence[str]) -> None:
        return None


@dataclass(frozen=True)
class EstimatorTrainer(_Cloned):
    matrix: Array

    def train(self, seed: Seed) -> Trained:
        return Trained(_EstimatorRule(self.fit(_features(self.matrix), np.ones(len(self.sample)), seed)))

    def retrain(self, matrix: Array, weights: Array, seeds: Sequence[Seed]) -> Refits:
        own = (_features(members(matrix, np.array([member]))) for member in range(len(seeds)))
        return self._refits(own, weights, seeds)
