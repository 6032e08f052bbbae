"""Models of XGBoost and LightGBM: their scikit-learn classes and their own boosters."""

import json
from abc import abstractmethod
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from reportgen.cached import cached
from reportgen.errors import InputError, setting
from reportgen.kernels.arrays import Array
from reportgen.models.objects.adapter import PredictionTarget
from reportgen.models.objects.parts import Foreign, comes_from, is_estimator
from reportgen.models.objects.scikit_learn import ScikitLearn
from reportgen.models.objects.values import AsStored, Categories, Expected, Numbers

# The objectives, of either library, whose predictions are neither risks nor means.
_ONLY_RANKING = ("survival:", "rank:", "binary:logitraw", "binary:hinge", "lambdarank", "rank_xendcg", "custom")
_OF_RISKS = ("binary", "cross_entropy")


class _Boosted(ScikitLearn):
    @property
    @abstractmethod
    def objective(self) -> str: ...

    @abstractmethod
    def boosted(self, features: pd.DataFrame) -> Array:
        """The predictions of a bare booster."""

    def predict(self, features: pd.DataFrame, target: PredictionTarget) -> Array:
        if self.objective.startswith(_ONLY_RANKING):
            raise InputError(
                f"{self.name} has the objective {self.objective}, whose predictions are neither risks nor means: give "
                f"them as {setting('prediction')}, with the {setting('scale')} that they are on."
            )
        if is_estimator(self.fitted):
            return super().predict(features, target)
        if self.objective.startswith("multi") or (self.objective.startswith(_OF_RISKS) and not target.link.is_risk):
            raise InputError(f"{self.name} has the objective {self.objective}: pass a model of this outcome.")
        return target.of_event(np.asarray(self.boosted(features), float))

    def description(self) -> str:
        return super().description() if is_estimator(self.fitted) else f"{self.name}(objective={self.objective!r})"


class XGBoost(_Boosted):
    @staticmethod
    def accepts(fitted: Foreign) -> bool:
        return comes_from(fitted, "xgboost")

    @property
    def _booster(self) -> Foreign:
        return self.fitted.get_booster() if is_estimator(self.fitted) else self.fitted

    @cached
    def objective(self) -> str:
        return str(json.loads(self._booster.save_config())["learner"]["objective"]["name"])

    def expected(self) -> Mapping[str, Expected]:
        names = self._booster.feature_names
        if not names:
            raise self.unnamed_columns()
        kinds = dict(zip(names, self._booster.feature_types or (), strict=False))
        return {name: self._categories(name) if kinds.get(name) == "c" else Numbers() for name in names}

    def _categories(self, name: str) -> Categories:
        """Before release 3.1 it kept only their places, so that other categories would be misread without a word."""
        booster = self._booster
        stored = booster.get_categories(export_to_arrow=True) if hasattr(booster, "get_categories") else None
        known = None if stored is None or stored.empty() else dict(stored.to_arrow())[name]
        if known is None:
            raise InputError(
                f'{self.name} does not say which categories column "{name}" had: fit it with XGBoost 3.1 or later, or '
                f"give its predictions as {setting('prediction')}."
            )
        return Categories(known.to_pylist(), dtype="category")

    def boosted(self, features: pd.DataFrame) -> Array:
        return self.fitted.inplace_predict(features)


class LightGBM(_Boosted):
    @staticmethod
    def accepts(fitted: Foreign) -> bool:
        return comes_from(fitted, "lightgbm")

    @cached
    def _stored(self) -> Mapping[str, Foreign]:
        booster = self.fitted.booster_ if is_estimator(self.fitted) else self.fitted
        return booster.dump_model(num_iteration=1)

    @property
    def objective(self) -> str:
        return str(self._stored.get("objective", "custom")).split()[0]

    def expected(self) -> Mapping[str, Expected]:
        names: Sequence[str] = self._stored["feature_names"]
        if names == [f"Column_{place}" for place in range(len(names))]:
            raise self.unnamed_columns()
        # It stores a name with underscores for its spaces, and reads the columns by their places.
        spelt = {column.replace(" ", "_"): column for column in self.offered} | {each: each for each in self.offered}
        return {spelt.get(name, name): expected for name, expected in self._by_stored_name(names).items()}

    def _by_stored_name(self, names: Sequence[str]) -> Mapping[str, Expected]:
        """It lists the categories in the order of their columns, without saying whose they are."""
        listed = self._stored["pandas_categorical"] or []
        if not listed:
            return dict.fromkeys(names, Numbers())
        factors = [name for name in names if self._stored["feature_infos"].get(name, {}).get("values")]
        if len(factors) != len(listed):
            return dict.fromkeys(names, AsStored())
        known = dict(zip(factors, listed, strict=True))
        return {name: Categories(known[name], dtype="category") if name in known else Numbers() for name in names}

    def boosted(self, features: pd.DataFrame) -> Array:
        return self.fitted.predict(features)
