"""A model on the columns of a formula: imputation, then the design, then a trainer's rule."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from pydantic import JsonValue

from reportgen.data.predictions import Predictions
from reportgen.data.sample import Sample
from reportgen.errors import InputError
from reportgen.formula.design import Design
from reportgen.formula.labels import Codes
from reportgen.kernels.arrays import Array
from reportgen.kernels.draws import Seed
from reportgen.models.base import Learner, Model, Refits, Rule, Trainer
from reportgen.models.imputation import Imputation, Imputer
from reportgen.models.strata import refuse_gaps_in_strata

_ROWS_FOR_EXAMPLE = 20_000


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
        return self.rule.apply(self._matrix(sample))

    def earlier_risks(self, sample: Sample) -> dict[float, float]:
        """The mean risk at times before the horizon."""
        matrix = self._matrix(sample)
        weights = sample.response.sampling_weights
        return {time: np.average(rule.apply(matrix).value[0], weights=weights) for time, rule in self.earlier}

    def _matrix(self, sample: Sample) -> Array:
        return model_matrix(self.design, self.imputer, sample.frame, sample.where, sample.codes)

    def to_dict(self) -> dict[str, JsonValue] | None:
        if (rule := self.rule.to_dict(self.design.names)) is None:
            return None
        imputer = self.imputer.to_dict() if self.imputer else None
        return {**rule, "design": self.design.to_dict(), "imputer": imputer}


def model_matrix(
    design: Design, imputer: Imputer | None, frame: pd.DataFrame, where: str, codes: Codes | None = None
) -> Array:
    """[1, p, n], with any offset as a further column. `codes` are those of the sample's own labels."""
    frame, codes = design.conformed(frame, where, codes or {})
    if imputer:
        frame = imputer.fill(frame)
    return design.with_offset(frame, where, codes)[None]


@dataclass(frozen=True)
class FormulaLearner:
    design: Design
    matrix: Array
    trainer: Trainer
    imputation: Imputation | None
    imputer: Imputer | None  # learnt from all rows

    @classmethod
    def of(cls, design: Design, sample: Sample, impute: bool, trainer: Callable[[Array], Trainer]) -> "FormulaLearner":
        refuse_gaps_in_strata(design, sample)
        imputation = None
        imputer = None
        if impute:
            imputation = Imputation(sample.frame[list(design.columns)], design.levels, sample.where, sample.sampling)
            imputer = imputation.learn(np.ones((1, len(sample))))
        matrix = model_matrix(design, imputer, sample.frame, sample.where, sample.codes)
        return cls(design, matrix, trainer(matrix), imputation, imputer)

    @property
    def holds_interpreter(self) -> bool:
        return self.trainer.holds_interpreter

    @property
    def width(self) -> int:
        return len(self.design.names)

    @property
    def imputes(self) -> bool:
        return self.imputation is not None and len(self.imputation.incomplete) > 0

    def refit(self, counts: Array, seeds: Sequence[Seed]) -> Refits:
        matrix = self._imputed(self.imputation, counts) if self.imputation and self.imputes else self.matrix
        return self.trainer.retrain(matrix, counts, seeds)

    def _imputed(self, imputation: Imputation, counts: Array) -> Array:
        """The model columns as each member's own training rows impute them, [B, p, n]."""
        rows = imputation.incomplete
        filled = imputation.learn(counts, needed_only=True).fill(imputation.frame.iloc[rows])
        matrix = np.repeat(self.matrix, len(counts), axis=0)
        columns = self.design.with_offset(filled, imputation.where)
        matrix[:, :, rows] = columns.reshape(len(columns), len(counts), len(rows)).swapaxes(0, 1)
        return matrix


def refits_lightly(learner: Learner | None) -> bool:
    """Whether its refits share one matrix, and each holds only a few values for each row."""
    return isinstance(learner, FormulaLearner) and not learner.imputes and getattr(learner.trainer, "is_light", False)


def fitted_matrix(model: Model) -> Array:
    """That of the development data, for a formula that was fitted here."""
    assert isinstance(model.learner, FormulaLearner)
    return model.learner.matrix


def invented_subject(predictor: FormulaPredictor, frame: pd.DataFrame) -> dict[str, Any]:
    """Fields of the summary for a worked prediction; none where it cannot be made."""
    example = {}
    for name in predictor.columns:
        column = frame[name].dropna().iloc[:: 1 + len(frame) // _ROWS_FOR_EXAMPLE]
        if column.empty:
            return {}
        example[name] = _typical(column, is_factor=name in predictor.design.levels)
    subject = pd.DataFrame(
        {name: pd.Categorical([value]) if isinstance(value, str) else [value] for name, value in example.items()}
    )
    try:
        matrix = model_matrix(predictor.design, None, subject, "the worked example")
    except InputError:  # a transform is undefined just there
        return {}
    prediction = predictor.rule.apply(matrix).value[0, 0]
    return {"example": example, "example_prediction": prediction, **predictor.rule.facts(matrix)}


def _typical(column: pd.Series, is_factor: bool) -> str | float:
    """The commonest level, or a rounded median."""
    if column.dtype != float:
        return str(column.mode().iloc[0])
    if is_factor or column.nunique() <= 2:
        return float(column.mode().iloc[0])
    decimals = 1 - int(np.floor(np.log10(column.std())))
    return float(np.round(column.median(), decimals))
