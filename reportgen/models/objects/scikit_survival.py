"""A model of scikit-survival. Its `predict` only ranks the subjects, so risks come from its survival function."""

import numpy as np
import pandas as pd

from reportgen.errors import InputError, setting
from reportgen.kernels.arrays import Array
from reportgen.models.objects.adapter import PredictionTarget
from reportgen.models.objects.parts import Foreign, comes_from, parts
from reportgen.models.objects.scikit_learn import ScikitLearn

_ROWS_AT_ONCE = 500  # each gets a curve over all the times of the fit


class ScikitSurvival(ScikitLearn):
    @staticmethod
    def accepts(fitted: Foreign) -> bool:
        return any(comes_from(each, "sksurv") and hasattr(each, "predict") for each in parts(fitted))

    def predict(self, features: pd.DataFrame, target: PredictionTarget) -> Array:
        horizon = check_survival_target(self.fitted, target)
        model: Foreign = getattr(self.fitted, "best_estimator_", self.fitted)
        if not hasattr(model, "predict_survival_function"):
            raise InputError(
                f"{self.name} only ranks the subjects, and a ranking is not a risk: use a model that has "
                "`predict_survival_function`."
            )
        survival = []
        for start in range(0, len(features), _ROWS_AT_ONCE):
            curves = model.predict_survival_function(features.iloc[start : start + _ROWS_AT_ONCE])
            if horizon > (last := curves[0].domain[1]):
                raise beyond_follow_up(self.name, last)
            survival += [curve(horizon) for curve in curves]
        return 1 - np.array(survival, float)


def check_survival_target(model: Foreign, target: PredictionTarget) -> float:
    """The horizon, if a model of survival can predict this target."""
    name = type(model).__name__
    if target.horizon is None:
        raise InputError(f"{name} predicts a time to an event: give {setting('time')} and {setting('horizon')}.")
    if target.competing:
        raise InputError(
            f"{name} knows no competing events, so one less its survival overstates the risk: put cumulative "
            f"incidences in a column, and name it in {setting('prediction')}."
        )
    return target.horizon


def beyond_follow_up(name: str, last: float) -> InputError:
    return InputError(
        f"{name} predicts up to the time {last:g} only: set an earlier {setting('horizon')}, in the units that it was "
        "fitted to."
    )
