"""A model on the columns of a formula: imputation, then the design, then a trainer's rule."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from reportgen.data.sample import Predictions, Sample
from reportgen.errors import InputError
from reportgen.formula.design import Design
from reportgen.kernels.arrays import Array
from reportgen.kernels.draws import Seed
from reportgen.models.base import Refits, Rule, Trainer
from reportgen.models.imputation import Imputation, Imputer


@dataclass(frozen=True)
class FormulaPredictor:
    design: Design
    rule: Rule
    imputer: Imputer | None = None
    earlier: Sequence[tuple[float, Rule]] = ()

    @property
    def columns(self) -> Sequence[str]:
        return self.design.columns

    def predict(self, sample: Sample) -> Predictions:
        return self.rule.apply(model_matrix(self.design, self.imputer, sample.frame, sample.where))

    def earlier_risks(self, sample: Sample) -> dict[float, float]:
        """The mean risk at times before the horizon."""
        matrix = model_matrix(self.design, self.imputer, sample.frame, sample.where)
        return {time: rule.apply(matrix).value.mean() for time, rule in self.earlier}

    def to_dict(self) -> dict[str, Any] | None:
        if (rule := self.rule.to_dict(self.design.names)) is None:
            return None
        return {**rule, "design": self.design.to_dict(), "imputer": self.imputer and self.imputer.to_dict()}


def model_matrix(design: Design, imputer: Imputer | None, frame: pd.DataFrame, where: str) -> Array:
    """[1, p, n]."""
    return design.matrix(imputer.fill(frame[list(design.columns)]) if imputer else frame, where)[None]


@dataclass(frozen=True)
class FormulaLearner:
    design: Design
    matrix: Array
    trainer: Trainer
    imputation: Imputation | None
    imputer: Imputer | None  # learnt from all rows

    @classmethod
    def of(cls, design: Design, sample: Sample, impute: bool, trainer: Callable[[Array], Trainer]) -> "FormulaLearner":
        imputation = Imputation(sample.frame[list(design.columns)], design.levels, sample.where) if impute else None
        imputer = imputation.learn(np.ones((1, len(sample)))) if imputation else None
        matrix = model_matrix(design, imputer, sample.frame, sample.where)
        return cls(design, matrix, trainer(matrix), imputation, imputer)

    @property
    def flexible(self) -> bool:
        return self.trainer.flexible

    @property
    def holds_interpreter(self) -> bool:
        return self.trainer.holds_interpreter

    @property
    def width(self) -> int:
        return len(self.design.names)

    @property
    def imputes(self) -> bool:
        return self.imputation is not None and len(self.imputation.incomplete) > 0

    def refit(self, weights: Array, seeds: Sequence[Seed]) -> Refits:
        return self.trainer.retrain(self._imputed(weights) if self.imputes else self.matrix, weights, seeds)

    def _imputed(self, weights: Array) -> Array:
        """The model columns as each member's own training rows impute them, [B, p, n]."""
        imputation: Imputation = self.imputation  # type: ignore[assignment]
        rows = imputation.incomplete
        filled = imputation.learn(weights, needed_only=True).fill(imputation.frame.iloc[rows])
        matrix = np.repeat(self.matrix, len(weights), axis=0)
        columns = self.design.matrix(filled, imputation.where)
        matrix[:, :, rows] = columns.reshape(len(columns), len(weights), len(rows)).swapaxes(0, 1)
        return matrix


def invented_subject(predictor: FormulaPredictor, frame: pd.DataFrame) -> dict[str, Any]:
    """Fields of the summary for a worked prediction: rounded medians and the commonest levels."""
    example: dict[str, Any] = {}
    for name in predictor.columns:
        column = frame[name].dropna().iloc[:: 1 + len(frame) // 20_000]
        if column.empty:
            return {}
        if column.dtype != float:
            example[name] = str(column.mode().iloc[0])
        elif name in predictor.design.levels or column.nunique() <= 2:
            example[name] = float(column.mode().iloc[0])
        else:
            example[name] = float(np.round(column.median(), 1 - int(np.floor(np.log10(column.std())))))
    subject = pd.DataFrame(
        {name: pd.Categorical([value]) if isinstance(value, str) else [value] for name, value in example.items()}
    )
    try:
        matrix = predictor.design.matrix(subject, "the worked example")[None]
    except InputError:  # a transform is undefined just there
        return {}
    facts = {"example": example, "example_prediction": predictor.rule.apply(matrix).value[0, 0]}
    return facts | predictor.rule.facts(matrix)
