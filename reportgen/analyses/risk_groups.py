"""Observed against predicted risk over time, in groups of predicted risk."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from reportgen.data.sample import Sample
from reportgen.kernels.arrays import Array
from reportgen.measures import plots
from reportgen.models.base import Model
from reportgen.models.formula_model import FormulaPredictor
from reportgen.results.performance import CurvePoint
from reportgen.validation.performance import curve_points

_NAMES = {1: ["All"], 2: ["Lower risk", "Higher risk"], 3: ["Low risk", "Middle risk", "High risk"]}
_OBSERVED_POINTS, _AT_RISK_POINTS, _AVERAGED_ROWS = 61, 6, 5000


def over_time(model: Model, name: str, sample: Sample, evaluation: Any, times: Array) -> Iterator[CurvePoint]:
    """A model that knows only the horizon gets one predicted point."""
    if not len(times):
        return
    groups, horizon = evaluation.risk_groups(3), times[-1]
    fine, coarse = np.linspace(0, horizon, _OBSERVED_POINTS), np.linspace(0, horizon, _AT_RISK_POINTS)
    for place, label in enumerate(_NAMES[groups.max() + 1]):
        rows = np.flatnonzero(groups == place)
        part = evaluation.take(rows)
        followed = np.append(fine[fine < part.response.time[-1]], min(horizon, part.response.time[-1]))
        predicted = {horizon: part.expected.value[0]}
        if isinstance(model.predictor, FormulaPredictor):
            predicted = (
                model.predictor.earlier_risks(sample.take(rows[plots.even_rows(len(rows), _AVERAGED_ROWS)])) | predicted
            )
        for drawn in (
            plots.points("observed_risk", followed, part.censoring.risk_by(followed)[0], group=label),
            plots.points("predicted_risk", np.array(list(predicted)), np.array(list(predicted.values())), group=label),
            plots.points("at_risk", coarse, len(rows) - part.response.time.searchsorted(coarse), group=label),
        ):
            yield from curve_points(model.name, name, drawn)
