"""Refuse a model made elsewhere whose risks cannot be those of the study's horizons."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np

from reportgen.data.predictions import Predictions
from reportgen.errors import InputError, setting
from reportgen.models.base import Model

BySampleAndModel = Mapping[str, Mapping[str, Predictions]]


def check_rising(by_horizon: Mapping[float | None, BySampleAndModel], models: Sequence[Model]) -> None:
    """A risk grows with time. `by_horizon` has the longest first."""
    if len(by_horizon) < 2:
        return
    horizons = list(by_horizon)
    for model in models:
        if model.learner or not model.summary.has_calibration:
            continue
        sample = next(name for name, each in by_horizon[horizons[0]].items() if model.name in each)
        risks = {horizon: each[sample][model.name].value for horizon, each in by_horizon.items()}
        if np.array_equal(risks[horizons[0]], risks[horizons[-1]]):
            raise InputError(
                f'Model "{model.name}" gives the same risks at every horizon, so they refer to one: give only that '
                f"{setting('horizon')}, or a column of risks for each in {setting('prediction')}."
            )
        for longer, shorter in pairwise(horizons):
            if risks[longer].mean() < risks[shorter].mean():
                raise InputError(
                    f'Model "{model.name}" gives a lower mean risk by the time {longer:g} ({risks[longer].mean():.1%}) '
                    f"than by {shorter:g} ({risks[shorter].mean():.1%}): {_way_out(model)}."
                )


def _way_out(model: Model) -> str:
    order = f"in the order of {setting('horizon')}"
    if model.summary.baseline_survival is not None:
        return f"list {setting('baseline_survival')} {order}"
    return (
        f"list {setting('prediction')} {order}, or set {setting('scale', 'survival')} if they are chances of survival"
    )
