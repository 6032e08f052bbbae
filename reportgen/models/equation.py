"""How an equation predicts, once its meaning is settled."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
from pydantic import JsonValue

from reportgen.cached import cached
from reportgen.data.predictions import Link, Predictions
from reportgen.data.sample import Sample
from reportgen.errors import InputError, first_rows
from reportgen.formula.columns import Columns
from reportgen.formula.evaluate import Evaluator
from reportgen.formula.labels import Codes, agree, in_kept_codes
from reportgen.formula.levels import case_twins
from reportgen.formula.syntax import Expression, parse_equation
from reportgen.formula.tree import compared_strings, excerpt
from reportgen.kernels.arrays import Array
from reportgen.models.risk_form import RiskForm, risk_form

_ROWS_TO_PROBE = 1000


@dataclass(frozen=True)
class SettledEquation:
    """An equation with all that fixes its meaning, so that it reads every later sample the same way."""

    link: Link
    text: str
    baseline_survival: float | None
    form: RiskForm | None = None  # None for a linear predictor
    codes: Codes = field(default_factory=dict)
    known: Mapping[str, Sequence[Collection[str]]] = field(default_factory=dict)  # compared levels, by sample

    @cached
    def expression(self) -> Expression:
        return parse_equation(self.text)

    @property
    def columns(self) -> Sequence[str]:
        return self.expression.columns

    def evaluator(self, frame: pd.DataFrame, own: Codes, where: str) -> Evaluator:
        strings = compared_strings([self.expression.root])
        # A sample's own codes stand, unless the equation was written for others.
        kept = {name: codes for name, codes in self.codes.items() if name not in own or not agree(codes, own[name])}
        frame, codes = in_kept_codes(frame, own, kept, strings, where)
        return Evaluator(Columns(frame, where, {**own, **codes}, strings, self.known))

    def form_in(self, frame: pd.DataFrame, own: Codes, where: str) -> RiskForm | None:
        some_rows = frame.iloc[:: 1 + len(frame) // _ROWS_TO_PROBE]
        return risk_form(self.expression.root, self.evaluator(some_rows, own, where), self.link)

    def predict(self, sample: Sample) -> Predictions:
        evaluator = self.evaluator(sample.frame, sample.codes, sample.where)
        evaluator.columns.check_strings()
        values = evaluator.numbers(self.expression.root)[None]
        if self.form:
            return self._as_risks(values, self.form, sample)
        level = 0 if self.baseline_survival is None else np.log(-np.log(self.baseline_survival))
        return self.link.from_link(values + level)

    def _as_risks(self, values: Array, form: RiskForm, sample: Sample) -> Predictions:
        risks = values / 100 if form.scale == "percent" else values.copy()
        if (outside := (risks[0] < 0) | (risks[0] > 1)).any():
            raise InputError(
                f"The equation {excerpt(self.text)} has the form of a risk, but gives {values[0, outside][0]:g} in "
                f"{sample.where} ({first_rows(sample.frame.index[outside])}): correct it, or put I() round the whole "
                "equation if it is the linear predictor."
            )
        predictions = self.link.from_value(risks)
        return replace(predictions, linear=form.linear and bool(np.isfinite(predictions.link).all()))

    def to_dict(self) -> dict[str, JsonValue]:
        stored: dict[str, JsonValue] = {
            "kind": "equation",
            "equation": self.text,
            "baseline_survival": self.baseline_survival,
        }
        if self.form:
            stored["risk"] = {"scale": self.form.scale, "linear": self.form.linear}
        if self.codes:
            stored["codes"] = {column: dict(codes) for column, codes in self.codes.items()}
        twins = {
            column: sorted({twin for levels in samples for twin in case_twins(levels)})
            for column, samples in self.known.items()
        }
        if any(twins.values()):
            stored["case_twins"] = {column: [*levels] for column, levels in twins.items() if levels}
        return stored
