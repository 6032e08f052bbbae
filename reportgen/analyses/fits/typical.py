"""Invented subjects who are typical of the development data in all but a few columns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from reportgen.errors import InputError
from reportgen.formula.design import Design
from reportgen.kernels.arrays import Array
from reportgen.models.formula_model import model_matrix
from reportgen.results.effects import PredictorDistribution, Value

Changes = Mapping[str, Value]  # by column


@dataclass(frozen=True)
class TypicalSubject:
    """Every column is at its median or commonest level."""

    design: Design
    distributions: Mapping[str, PredictorDistribution]  # by column

    def columns(self, changes: Sequence[Changes]) -> Array:
        """After each set of changes, the model columns and then the offset, [k, p + 1]; NaN where it is undefined."""
        frame = pd.DataFrame({column: self._values(column, changes) for column in self.distributions})
        width = len(self.design.names) + 1
        try:
            matrix = model_matrix(self.design, None, frame, "an invented subject")[0, :width].T
            return np.pad(matrix, [(0, 0), (0, width - matrix.shape[1])])
        except InputError:
            if len(changes) == 1:
                return np.full((1, width), np.nan)
        middle = len(changes) // 2
        return np.concatenate([self.columns(changes[:middle]), self.columns(changes[middle:])])

    def _values(self, column: str, changes: Sequence[Changes]) -> pd.Categorical | Array:
        distribution = self.distributions[column]
        typical = distribution.typical
        values = [each.get(column, typical) for each in changes]
        return pd.Categorical(values, distribution.levels) if isinstance(typical, str) else np.array(values, float)
