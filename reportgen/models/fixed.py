"""Models made elsewhere: a column of predictions, a published equation, and either after recalibration."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from reportgen.cached import cached
from reportgen.data.sample import LOGIT_LINK, Link, Predictions, Sample
from reportgen.errors import InputError, first_rows, listing, setting
from reportgen.formula.evaluate import evaluate_equation
from reportgen.formula.syntax import Expression, parse_equation
from reportgen.kernels.arrays import Array, expit
from reportgen.models.base import Predictor


def _from_percent(values: Array) -> Array:
    """As if typed as probabilities: 2.9 / 100 falls just short of 0.029, and so of a cut-off there."""
    divided = values / 100
    typed = divided.round(14)
    return np.where(np.abs(typed - divided) <= 2 * np.spacing(divided), typed, divided)


@dataclass(frozen=True)
class Column:
    link: Link
    column: str
    scale: str | None

    @property
    def columns(self) -> Sequence[str]:
        return (self.column,)

    def predict(self, sample: Sample) -> Predictions:
        column = sample.frame[self.column]
        if column.dtype != float:
            raise InputError(
                f'Column "{self.column}" of {sample.where} holds words ({listing(column.unique(), 3)}), not '
                f"predictions: name a column of numbers in {setting('prediction')}."
            )
        values = column.to_numpy()[None]
        if self.scale == "logit":
            return self.link.from_link(values) if self.link == LOGIT_LINK else self.link.from_value(expit(values))
        unit = 100 if self.scale == "percent" else 1
        if (outside := (values[0] < self.link.limits[0]) | (values[0] > self.link.limits[1] * unit)).any():
            likely = "logit" if values.min() < 0 else "percent" if unit == 1 and values.max() <= 100 else None
            advice = f"set {setting('scale', likely)} if that is their scale" if likely else f"check {setting('scale')}"
            raise InputError(
                f'Column "{self.column}" of {sample.where} has predictions outside 0 to {unit}, such as '
                f"{values[0, outside][0]:g} ({first_rows(column.index[outside])}): {advice}, or correct them."
            )
        return self.link.from_value(values if unit == 1 else _from_percent(values))

    def to_dict(self) -> dict[str, Any]:
        return {"kind": "column", "column": self.column, "scale": self.scale}


@dataclass(frozen=True)
class Equation:
    link: Link
    text: str
    baseline_survival: float | None
    frames: Sequence[pd.DataFrame] = ()  # of all samples, which tell an absent level from a misspelt one

    @cached
    def expression(self) -> Expression:
        return parse_equation(self.text)

    @property
    def columns(self) -> Sequence[str]:
        return self.expression.columns

    def predict(self, sample: Sample) -> Predictions:
        level = 0 if self.baseline_survival is None else np.log(-np.log(self.baseline_survival))
        return self.link.from_link(
            evaluate_equation(self.expression, sample.frame, sample.where, self.frames)[None] + level
        )

    def to_dict(self) -> dict[str, Any]:
        return {"kind": "equation", "equation": self.text, "baseline_survival": self.baseline_survival}


@dataclass(frozen=True)
class Recalibrated:
    link: Link
    base: Predictor
    intercept: float
    slope: float

    @property
    def columns(self) -> Sequence[str]:
        return self.base.columns

    def predict(self, sample: Sample) -> Predictions:
        base = self.base.predict(sample)
        return replace(self.link.from_link(self.intercept + self.slope * base.link), linear=base.linear)

    def to_dict(self) -> dict[str, Any] | None:
        base = self.base.to_dict()
        return base and {
            "kind": "recalibrated",
            "intercept": float(self.intercept),
            "slope": float(self.slope),
            "base": base,
        }
