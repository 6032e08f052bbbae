"""Models made elsewhere: a column of predictions, a published equation, and either after recalibration."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from pydantic import JsonValue

from reportgen.cached import cached
from reportgen.data.predictions import LOGIT_LINK, Link, Predictions
from reportgen.data.sample import Sample
from reportgen.errors import InputError, first_rows, listing, setting
from reportgen.formula.labels import Codes, ColumnCodes, agree, coding_text, extended
from reportgen.formula.syntax import Expression, parse_equation
from reportgen.formula.tree import excerpt
from reportgen.kernels.arrays import Array
from reportgen.models.base import Predictor
from reportgen.models.equation import SettledEquation
from reportgen.models.misread import refuse_fractions_as_percent, refuse_misfit_baseline, refuse_points


def _from_percent(values: Array) -> Array:
    """As if typed as probabilities: 2.9 / 100 falls just short of 0.029, and so of a cut-off there."""
    divided = values / 100
    return _as_typed(divided, 2 * np.spacing(divided))


def _as_typed(risks: Array, rounding: Array | float) -> Array:
    typed = risks.round(14)
    return np.where(np.abs(typed - risks) <= rounding, typed, risks)


@dataclass(frozen=True)
class ColumnPredictor:
    link: Link
    column: str
    scale: str | None
    as_is: Collection[str] = ()  # the columns whose values are not to be doubted
    baseline_survival: float | None = None  # for log hazards

    @property
    def columns(self) -> Sequence[str]:
        return (self.column,)

    def predict(self, sample: Sample) -> Predictions:
        column = sample.frame[self.column]
        if column.dtype != float:
            raise InputError(
                f'Column "{self.column}" of {sample.where} holds words ({listing(column.unique(), 3)}), not '
                f"predictions: name a column of numbers in {setting('prediction')}; or set "
                f"{setting('scale', 'yes-no')} for a test's result, or {setting('scale', 'score')} with the words "
                f"in order in {setting('levels')}."
            )
        values = column.to_numpy()[None]
        if self.scale == "logit":
            predictions = self._on_link_scale(LOGIT_LINK, values)
            refuse_points(values, f'Column "{self.column}"', sample, self._way_to_insist)
            return predictions
        if self.baseline_survival is not None:
            predictions = self.link.from_link(values + np.log(-np.log(self.baseline_survival)))
            if self._way_to_insist:
                refuse_misfit_baseline(predictions, self.baseline_survival, sample, self._way_to_insist)
            refuse_points(predictions.link, f'Column "{self.column}"', sample)
            return predictions
        if self.scale == "survival":
            self._refuse_outside(column, 1, sample.where)
            return self.link.from_value(_as_typed(1 - values, np.spacing(1.0)))
        if self.scale != "percent":
            self._refuse_outside(column, self.link.limits[1], sample.where)
            return self.link.from_value(values)
        self._refuse_outside(column, 100, sample.where)
        if self.column not in self.as_is:
            refuse_fractions_as_percent(self.column, values, sample)
        return self.link.from_value(_from_percent(values))

    @property
    def _way_to_insist(self) -> str | None:
        return None if self.column in self.as_is else f"set {setting('as_is', [self.column])}"

    def _on_link_scale(self, given: Link, values: Array) -> Predictions:
        return given.from_link(values) if given == self.link else self.link.from_value(given.inverse(values))

    def _refuse_outside(self, column: pd.Series, highest: float, where: str) -> None:
        lowest = self.link.limits[0]
        outside = column[(column < lowest) | (column > highest)]
        if outside.empty:
            return
        advice = f"check {setting('scale')}"
        if self.link.is_risk and column.min() < 0:
            advice = f"set {setting('scale', 'logit')} if that is their scale"
        elif highest < column.max() <= 100:
            advice = f"set {setting('scale', 'percent')} if that is their scale"
        raise InputError(
            f'Column "{self.column}" of {where} has predictions outside {lowest:g} to {highest:g}, such as '
            f"{outside.iloc[0]:g} ({first_rows(outside.index)}): {advice}, or correct them. For "
            f"points or other numbers that only rank, set {setting('scale', 'score')}."
        )

    def to_dict(self) -> dict[str, JsonValue]:
        stored: dict[str, JsonValue] = {"kind": "column", "column": self.column, "scale": self.scale}
        if self.baseline_survival is not None:
            stored["baseline_survival"] = self.baseline_survival
        return stored


@dataclass(frozen=True)
class PublishedEquation:
    """A published equation as a study gives it. The study's samples settle what it means."""

    link: Link
    text: str
    baseline_survival: float | None
    frames: Sequence[pd.DataFrame]  # of all samples
    codes: Sequence[Codes] = ()  # of all samples
    needs_baseline: bool = False  # a linear predictor alone gives no risk for this outcome

    @cached
    def expression(self) -> Expression:
        return parse_equation(self.text)

    @property
    def columns(self) -> Sequence[str]:
        return self.expression.columns

    @cached
    def _settled(self) -> SettledEquation:
        known = {
            column: [frame[column].cat.categories for frame in self.frames if _is_text(frame, column)]
            for column in self.expression.factor_columns
        }
        codes = {column: found for column in self.columns if (found := self._codes_of(column))}
        settled = SettledEquation(self.link, self.text, self.baseline_survival, None, codes, known)
        form = settled.form_in(self.frames[-1], {}, "the data")  # only the first sample may lack its columns
        if form:
            self._refuse_second_baseline()
        elif self.needs_baseline and self.baseline_survival is None:
            raise InputError(
                f"The equation {excerpt(self.text)} is a linear predictor, which alone gives no risk at the horizon: "
                f"add {setting('baseline_survival')}."
            )
        return replace(settled, form=form)

    def _codes_of(self, column: str) -> ColumnCodes:
        """Those of all samples together. Where they differ, which the equation was written for would be a guess."""
        merged: ColumnCodes = {}
        for own in (codes[column] for codes in self.codes if column in codes):
            if agree(merged, own):
                merged = extended(merged, own) if merged else own
            elif column in self.expression.numeric_columns:
                raise InputError(
                    f'Column "{column}" is labelled {coding_text(merged)} in one sample and {coding_text(own)} in '
                    "another: in the equation, compare it with its labels by ==, not with codes."
                )
            else:
                return {}
        return merged

    def _refuse_second_baseline(self) -> None:
        """A risk holds its own baseline. The same one may be given again."""
        numbers = {node.literal for node in self.expression.root.walk()}
        if self.baseline_survival is not None and self.baseline_survival not in numbers:
            raise InputError(
                f"The equation {excerpt(self.text)} is already a risk, so {setting('baseline_survival')} has no place "
                "in it: give only the linear predictor as the equation, with the baseline that goes with it."
            )

    def predict(self, sample: Sample) -> Predictions:
        predictions = self._settled.predict(sample)
        root = self.expression.root.bare
        if not self.link.is_risk:
            return predictions
        subject = f"The equation {excerpt(self.text)}"
        if self._settled.form or root.calls("I"):
            refuse_points(predictions.link, subject, sample)
            return predictions
        way_to_insist = "put I() round the whole equation"
        if root.kind == "column":
            self._refuse_column_of_risks(sample.frame[root.name], sample.where)
        if self.baseline_survival is not None:
            refuse_misfit_baseline(predictions, self.baseline_survival, sample, way_to_insist)
        refuse_points(predictions.link, subject, sample, way_to_insist)
        return predictions

    def _refuse_column_of_risks(self, column: pd.Series, where: str) -> None:
        if column.dtype == float and column.between(0, 1).all() and column.nunique() > 2:
            raise InputError(
                f'The equation is just column "{column.name}", whose values in {where} all lie between 0 and 1: give '
                f"it as {setting('prediction', column.name)} if they are risks, or write I({self.text.strip()}) if "
                "they are the linear predictor."
            )

    def to_dict(self) -> dict[str, JsonValue]:
        return self._settled.to_dict()


def _is_text(frame: pd.DataFrame, column: str) -> bool:
    return column in frame and frame[column].dtype == "category"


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

    def to_dict(self) -> dict[str, JsonValue] | None:
        base = self.base.to_dict()
        if base is None:
            return None
        return {"kind": "recalibrated", "intercept": float(self.intercept), "slope": float(self.slope), "base": base}
