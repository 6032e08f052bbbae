"""A model that is given a plain matrix, as it was when it was fitted."""

from collections.abc import Mapping, Sequence

import pandas as pd

from reportgen.kernels.arrays import Array
from reportgen.models.objects.adapter import Adapter, PredictionTarget
from reportgen.models.objects.parts import Foreign
from reportgen.models.objects.values import AsStored, Expected
from reportgen.study.inputs import OnUnnamedColumns


class Positional(Adapter):
    def __init__(self, inner: Adapter, columns: Sequence[str]) -> None:
        super().__init__(inner.fitted)
        self.inner = inner
        self.columns = columns

    @staticmethod
    def accepts(fitted: Foreign) -> bool:
        return isinstance(fitted, OnUnnamedColumns)

    def expected(self) -> Mapping[str, Expected]:
        return dict.fromkeys(self.columns, AsStored())

    def classes(self, outcome: str) -> Sequence[object] | None:
        return self.inner.classes(outcome)

    def description(self) -> str:
        return self.inner.description()

    def predict(self, features: pd.DataFrame, target: PredictionTarget) -> Array:
        return self.inner.predict(features.set_axis(range(len(self.columns)), axis=1), target)
