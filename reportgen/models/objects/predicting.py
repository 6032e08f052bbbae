"""Predictions of a fitted object, checked, and what can be learnt by trying it."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from reportgen.data.predictions import Predictions
from reportgen.data.sample import Sample
from reportgen.errors import InputError
from reportgen.listening import listening_to
from reportgen.models.objects.adapter import Adapter, PredictionTarget, refusing
from reportgen.models.objects.values import Features, Rows
from reportgen.results.judgements import Finding

_TRIAL_ROWS = 200


@dataclass(frozen=True)
class Predicting:
    model: str
    adapter: Adapter
    target: PredictionTarget
    clip: bool = False  # a regressor of risks may stray outside 0 to 1

    def at(self, horizon: float) -> "Predicting":
        return replace(self, target=replace(self.target, horizon=horizon))

    def on(self, features: pd.DataFrame) -> Predictions:
        link = self.target.link
        with refusing(self.adapter.fitted, "to predict"), listening_to(self.model):
            values = self.adapter.predict(features, self.target).reshape(len(features))
        lowest, highest = link.limits
        if self.clip:
            values = np.clip(values, lowest, highest)
        if not (np.isfinite(values) & (values >= lowest) & (values <= highest)).all():
            wanted = "risks from 0 to 1" if link.is_risk else "finite numbers"
            raise InputError(f"{self.adapter.name} did not predict {wanted}: pass a model of this outcome.")
        return link.from_value(values[None])


@dataclass(frozen=True)
class ObjectPredictor:
    predicting: Predicting
    columns: Sequence[str]
    features: Callable[[Rows], pd.DataFrame]

    def predict(self, sample: Sample) -> Predictions:
        return self.predicting.on(self.features(Rows.of(sample)))

    def to_dict(self) -> None:
        return None


def new_categories(
    model: str, features: Features, samples: Mapping[str, Sample], as_is: Collection[str]
) -> Iterator[Finding]:
    for name, sample in samples.items():
        if all(column in sample.frame for column in features.columns):
            for column, rows in features.rows_with_new_values(Rows.of(sample), as_is):
                values = {"case": "new_category", "column": column, "rows": rows}
                yield Finding(code="doubtful_input", severity="warning", model=model, sample=name, values=values)


def with_gaps(columns: Sequence[str], tables: Collection[Rows]) -> list[str]:
    return [name for name in columns if any(name in each.frame and each.frame[name].hasnans for each in tables)]


def trial_rows(rows: Rows, columns: Sequence[str], blank: Collection[str]) -> Rows:
    """Some rows that have a value in every column, but for every tenth of them in `blank`."""
    frame = rows.frame[list(columns)].ffill().bfill().iloc[:: 1 + len(rows.frame) // _TRIAL_ROWS]
    tenth = np.arange(len(frame)) % 10 == 0
    frame = frame.assign(**{name: frame[name].mask(tenth) for name in blank})
    if rows.original is None:
        return replace(rows, frame=frame)
    passed = {name: values for name in columns if (values := rows.as_passed(name)) is not None}
    original = pd.DataFrame({name: values.ffill().bfill().loc[frame.index] for name, values in passed.items()})
    return replace(rows, frame=frame.set_axis(range(1, len(frame) + 1)), original=original)


def tolerated(gaps: Sequence[str], attempt: Callable[[Sequence[str]], object]) -> list[str]:
    """The columns in which an object can do without a value. No declaration covers users' own steps, so it is tried."""

    def succeeds(blank: Sequence[str]) -> bool:
        try:
            attempt(blank)
        except InputError:
            return False
        return True

    if not gaps or succeeds(gaps):
        return list(gaps)
    return [name for name in gaps if len(gaps) > 1 and succeeds([name])]
