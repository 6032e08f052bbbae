"""A result of statsmodels, from a formula or from the columns of a DataFrame."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from reportgen.cached import cached
from reportgen.errors import InputError, setting
from reportgen.kernels.arrays import Array
from reportgen.models.objects.adapter import Adapter, PredictionTarget
from reportgen.models.objects.parts import Foreign
from reportgen.models.objects.values import AsStored, Categories, Expected, Numbers

_CONSTANTS = ("const", "Intercept")
_LEVEL = re.compile(r"\[(.*)\]$")  # as in died[yes]


@dataclass(frozen=True)
class _Offset:
    """A column that is added to the linear predictor."""

    column: str
    logged: bool

    def of(self, frame: pd.DataFrame) -> Array:
        values = frame[self.column].to_numpy(float, na_value=np.nan)
        with np.errstate(all="ignore"):
            return np.log(values) if self.logged else values


class StatsmodelsResult(Adapter):
    @staticmethod
    def accepts(fitted: Foreign) -> bool:
        return hasattr(getattr(fitted, "model", None), "exog_names")

    @property
    def _model(self) -> Foreign:
        return self.fitted.model

    @property
    def _formula(self) -> str | None:
        return str(self._model.formula) if hasattr(self._model, "formula") else None

    @cached
    def _training(self) -> pd.DataFrame:
        """The rows that it was fitted to. Only a formula keeps them."""
        frame = pd.DataFrame(getattr(self._model.data, "frame", None))
        left_out = getattr(self._model.data, "missing_row_idx", None) or []
        return frame.iloc[np.delete(np.arange(len(frame)), left_out)] if len(frame) else frame

    def expected(self) -> Mapping[str, Expected]:
        if hasattr(self._model, "status"):
            raise InputError(
                "A PHReg result predicts hazard ratios, not risks: give its equation and baseline survival."
            )
        offsets: dict[str, Expected] = {each.column: Numbers() for each in self._offsets}
        if self._formula is None:
            return {name: Numbers() for name in self._model.exog_names if name not in _CONSTANTS} | offsets
        if self._training.empty:
            raise self.unnamed_columns()
        terms = self._formula.partition("~")[2]
        named = [name for name in self._training if re.search(rf"(?<![\w.]){re.escape(str(name))}(?![\w(])", terms)]
        return offsets | {name: self._expected_in(name, terms) for name in named}

    def _expected_in(self, name: str, terms: str) -> Expected:
        values = self._training[name]
        if values.dtype == "category":
            return Categories(values.cat.categories.tolist(), dtype="category")
        if values.dtype.kind in "mM":
            return AsStored()
        if values.dtype.kind in "iuf" and not re.search(rf"\bC\(\s*(Q\(.)?{re.escape(name)}\W", terms):
            return Numbers()
        return Categories(values.dropna().unique().tolist())

    @cached
    def _offsets(self) -> list[_Offset]:
        """statsmodels keeps their values (an exposure's as logarithms), and predicts new rows without them."""
        found = []
        for kind in ("offset", "exposure"):
            values = getattr(self._model, kind, None)
            was_removed = values is None and getattr(self._model, f"_has_{kind}", False)
            if was_removed or np.any(values):
                found.append(self._column_behind(kind, values))
        return found

    def _column_behind(self, kind: str, values: Array | None) -> _Offset:
        named = getattr(self._model, f"_{kind}_name", None)
        columns = sorted(self._training.select_dtypes("number"), key=lambda name: name != named)
        if values is not None and len(self._training) == np.size(values):
            for offset in (_Offset(name, logged) for name in columns for logged in (False, True)):
                if np.allclose(offset.of(self._training), values, rtol=1e-6, atol=1e-12):
                    return offset
        raise InputError(
            f"The {type(self._model).__name__} has an {kind}, but does not say which column holds it: fit it by a "
            f"formula to a DataFrame with the {kind} as a column, or put its predictions in a column and name that "
            f"in {setting('prediction')}."
        )

    def classes(self, outcome: str) -> Sequence[object] | None:
        """The second is the one that it predicts: of a factor, statsmodels takes the first level."""
        endog = self._model.endog
        if outcome in self._training and np.shape(endog) == (len(self._training),):
            pairs = pd.DataFrame({"coded": endog, "value": self._training[outcome].to_numpy()}).drop_duplicates()
            if sorted(pairs["coded"]) == [0, 1] and pairs["value"].is_unique:
                return pairs.sort_values("coded")["value"].tolist()
        names = self._model.endog_names
        levels = [match[1] for name in names if (match := _LEVEL.search(name))] if isinstance(names, list) else []
        return levels[::-1] if len(levels) == 2 else None

    def predict(self, features: pd.DataFrame, target: PredictionTarget) -> Array:
        options = {"offset": sum(each.of(features) for each in self._offsets)} if self._offsets else {}
        is_matrix = isinstance(features.columns, pd.RangeIndex)  # which holds its own constant
        if self._formula is None and not is_matrix:
            constants = {name: 1.0 for name in _CONSTANTS if name not in features}
            features = features.assign(**constants)[self._model.exog_names]
        return target.of_event(np.asarray(self.fitted.predict(features, **options), float))

    def description(self) -> str:
        arguments = [" ".join(self._formula.split())] if self._formula else []
        if family := getattr(self._model, "family", None):
            arguments.append(f"family={type(family).__name__}(link={type(family.link).__name__})")
        arguments += [
            f"offset=log({each.column})" if each.logged else f"offset={each.column}" for each in self._offsets
        ]
        return f"{type(self._model).__name__}({', '.join(arguments)})"
