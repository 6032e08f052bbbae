"""Models that give no risks: a score, which only ranks, and a test that says yes or no."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from reportgen.data.coding import canonical
from reportgen.data.predictions import Predictions
from reportgen.data.sample import Sample
from reportgen.errors import InputError, first_rows, listing, setting
from reportgen.models.base import Predictor
from reportgen.study.basics import Value
from reportgen.study.scales import Gives

_PLAINLY_POSITIVE = frozenset({"1", "true", "y", "positive", "pos", "+", "detected", "reactive"})
_PLAINLY_NEGATIVE = frozenset({"0", "false", "n", "negative", "neg", "-", "not detected", "non-reactive"})


def _listed(values: Sequence[object]) -> str:
    return listing([f"{each:g}" if isinstance(each, float) else each for each in values], 5)


@dataclass(frozen=True)
class Score:
    numbers: Predictor  # gives the score as it stands
    gives: Gives
    higher_is_safer: bool

    @property
    def columns(self) -> Sequence[str]:
        return self.numbers.columns

    def predict(self, sample: Sample) -> Predictions:
        given = self.numbers.predict(sample).value
        rising_with_risk = -given if self.higher_is_safer else given
        return Predictions(rising_with_risk, rising_with_risk, gives=self.gives, negated=self.higher_is_safer)

    def to_dict(self) -> None:
        return None


@dataclass(frozen=True)
class Grades:
    """Words in an order, such as low, medium and high. Each counts as its place, from 1."""

    column: str
    order: Sequence[str]

    @property
    def columns(self) -> Sequence[str]:
        return (self.column,)

    def predict(self, sample: Sample) -> Predictions:
        places = {name: place for place, name in enumerate(self.order, 1)}
        values = sample.frame[self.column].map(places).to_numpy(np.float64)[None]
        return Predictions(values, values)

    def to_dict(self) -> None:
        return None


@dataclass(frozen=True)
class YesNo:
    column: str
    positive: Sequence[Value]  # empty where the values must speak for themselves

    @property
    def columns(self) -> Sequence[str]:
        return (self.column,)

    def predict(self, sample: Sample) -> Predictions:
        results = sample.frame[self.column]
        spellings = {value: canonical(value) for value in results.unique()}
        positives = self._named(spellings, sample) if self.positive else self._plain(spellings, results, sample)
        calls = results.isin(positives).to_numpy(np.float64)[None]
        return Predictions(calls, calls, linear=False, gives="yes-no")

    def _named(self, spellings: Mapping[object, str], sample: Sample) -> list[object]:
        """A label may be named by its code."""
        named = set(map(canonical, self.positive))
        positives: list[object] = [value for value, spelling in spellings.items() if spelling in named]
        codes = sample.codes.get(self.column, {})
        positives = positives or [label for label, code in codes.items() if canonical(code) in named]
        others = [value for value in spellings if value not in positives]
        if len(others) > 1:
            raise InputError(
                f'Column "{self.column}" of {sample.where} holds {_listed(others)}, of which only one can mean '
                f"negative: add those that mean positive to {setting('positive')}, list those that mean neither in "
                f"{setting('indeterminate')}, or merge the negative ones with {setting('levels')}."
            )
        return positives

    def _plain(self, spellings: Mapping[object, str], results: pd.Series, sample: Sample) -> list[object]:
        unclear = [value for value, each in spellings.items() if each not in _PLAINLY_POSITIVE | _PLAINLY_NEGATIVE]
        if unclear:
            raise InputError(
                f'Column "{self.column}" of {sample.where} holds {_listed(unclear)} '
                f"({first_rows(results.index[results.isin(unclear)])}), which is not plainly yes or no: name the "
                f"positive result in {setting('positive')}, list results that are neither in "
                f"{setting('indeterminate')}, or set {setting('scale', 'score')} for a graded result."
            )
        return [value for value, spelling in spellings.items() if spelling in _PLAINLY_POSITIVE]

    def to_dict(self) -> None:
        return None
