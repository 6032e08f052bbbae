"""A regression of lifelines. Its risk is one less its own survival function at the horizon."""

import re
from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd

from reportgen.errors import InputError, setting
from reportgen.kernels.arrays import Array
from reportgen.models.objects.adapter import Adapter, PredictionTarget
from reportgen.models.objects.parts import Foreign, comes_from
from reportgen.models.objects.scikit_survival import beyond_follow_up, check_survival_target
from reportgen.models.objects.values import AsStored, Categories, Expected, Numbers

_ROWS_AT_ONCE = 5_000  # some fitters give each row a curve over all their times


class LifelinesFitter(Adapter):
    @staticmethod
    def accepts(fitted: Foreign) -> bool:
        return comes_from(fitted, "lifelines")

    def expected(self) -> Mapping[str, Expected]:
        if not (hasattr(self.fitted, "regressors") and hasattr(self.fitted, "predict_survival_function")):
            raise InputError(
                f"This {self.name} predicts no survival function for each row: pass a fitted regression, such as a "
                f"CoxPHFitter, or give the risks as {setting('prediction')}."
            )
        expected: dict[str, Expected] = {}
        for mapping in self.fitted.regressors.mappings.values():
            if isinstance(mapping, list):
                expected |= {name: Numbers() for name in mapping if name != "Intercept"}
            else:
                expected |= dict(_of_formula(mapping))
        strata = getattr(self.fitted, "strata", None) or []
        return expected | dict.fromkeys([strata] if isinstance(strata, str) else strata, AsStored())

    def predict(self, features: pd.DataFrame, target: PredictionTarget) -> Array:
        horizon = check_survival_target(self.fitted, target)
        if horizon > (last := np.max(self.fitted.durations)):
            raise beyond_follow_up(self.name, last)
        survival = []
        for start in range(0, len(features), _ROWS_AT_ONCE):
            rows = features.iloc[start : start + _ROWS_AT_ONCE].reset_index(drop=True)
            curves = self.fitted.predict_survival_function(rows, times=[horizon])
            # Aalen's model ignores `times`, and a stratified model answers stratum by stratum.
            survival.append(curves.loc[:horizon].iloc[-1].reindex(rows.index))
        return 1 - np.concatenate(survival).astype(float)

    def description(self) -> str:
        settings = {name: getattr(self.fitted, name, None) for name in ("formula", "strata", "penalizer", "l1_ratio")}
        given = [
            f"{name}={value!r}" for name, value in settings.items() if isinstance(value, str | float | list) and value
        ]
        return f"{self.name}({', '.join(given)})"


def _of_formula(spec: Foreign) -> Iterator[tuple[str, Expected]]:
    """formulaic notes the categories of each factor under the factor's own text."""
    states = {text: state for text, (_, state) in spec.encoder_state.items()}
    for name in sorted(map(str, spec.required_variables)):
        plain = re.compile(rf"{re.escape(name)}|C\(`?{re.escape(name)}`?(,.*)?\)")
        own = [state for text, state in states.items() if plain.fullmatch(text)]
        known = next((state["categories"] for state in own if "categories" in state), None)
        if known is not None:
            yield name, Categories(list(known))
        else:
            yield name, Numbers() if own else AsStored()
