"""A fitted object with scikit-learn's interface."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from reportgen.errors import InputError
from reportgen.kernels.arrays import Array
from reportgen.models.objects.adapter import Adapter, PredictionTarget
from reportgen.models.objects.parts import Foreign
from reportgen.models.objects.routes import expected_by, readings
from reportgen.models.objects.values import Expected


class ScikitLearn(Adapter):
    @staticmethod
    def accepts(fitted: Foreign) -> bool:
        """The last resort: it refuses what lacks the interface."""
        return True

    def expected(self) -> Mapping[str, Expected]:
        if not hasattr(self.fitted, "feature_names_in_"):
            raise self.unnamed_columns()
        frame = pd.DataFrame(columns=list(self.fitted.feature_names_in_))
        return {name: expected_by(list(readings([self.fitted], frame, name))) for name in frame}

    def classes(self, outcome: str) -> Sequence[object] | None:
        return list(self.fitted.classes_) if hasattr(self.fitted, "classes_") else None

    def predict(self, features: pd.DataFrame, target: PredictionTarget) -> Array:
        if not hasattr(self.fitted, "classes_"):
            return target.of_event(np.asarray(self.fitted.predict(features), float))
        if not (hasattr(self.fitted, "predict_proba") and target.link.is_risk and len(self.fitted.classes_) == 2):
            raise InputError(
                f"{self.name} does not give probabilities of two classes for an event: use a "
                "classifier with `predict_proba` for a binary outcome, and a regressor for any other."
            )
        return np.asarray(self.fitted.predict_proba(features), float)[:, target.event_class]
