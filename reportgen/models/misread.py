"""Refuse risks that are so far from the outcome that they were surely entered wrongly.

The limits are wide, because a model that is merely miscalibrated must be judged, not refused.
"""

import numpy as np

from reportgen.data.sample import Predictions, Sample
from reportgen.errors import InputError, setting
from reportgen.kernels.arrays import Array

_FAR = 10  # a ratio of hazards that miscalibration hardly reaches
_VANISHING = 50
_NEAR = 3
_PILED = 0.9  # a median risk
_FEWEST_EVENTS = 3


def _observed_risk(sample: Sample) -> float:
    return float(sample.response.target(np.ones(len(sample))).mean())


def _hazard(risk: float) -> float:
    return -np.log1p(-risk)


def refuse_fractions_as_percent(column: str, values: Array, sample: Sample) -> None:
    """Percentages that are all at most 1 are either tiny or fractions. The outcome tells which."""
    if values.max() > 1 or not values.any():
        return
    observed = _observed_risk(sample)
    if sample.response.y.sum() >= 2 and observed > values.mean() / _FAR:
        raise InputError(
            f'Column "{column}" of {sample.where} is read as per cent, but no value is above 1 and {observed:.1%} had '
            f"the event, so it seems to hold fractions: set {setting('scale', 'probability')}, or "
            f"{setting('as_is', [column])} if the mean risk really is {values.mean():.2g}%."
        )


def refuse_misfit_baseline(predictions: Predictions, baseline_survival: float, sample: Sample) -> None:
    """A baseline survival for the average subject beside an uncentred linear predictor, or the reverse."""
    observed = _observed_risk(sample)
    mean = predictions.value.mean()
    median = float(np.median(predictions.value))
    slack = _FEWEST_EVENTS / len(sample)  # what so few rows cannot show
    if not 0 <= observed < 1 - slack:
        return
    # The median for one side and the mean for the other: a wide spread of risks then raises no alarm.
    excess = _hazard(median) / _hazard(observed + slack)
    shortfall = _hazard(observed) / _hazard(mean) if sample.response.y.sum() >= _FEWEST_EVENTS else 0
    baseline_fits_average = 1 / _NEAR < _hazard(1 - baseline_survival) / _hazard(observed + slack) < _NEAR
    too_high = excess > _FAR and (baseline_fits_average or median > _PILED)
    too_low = shortfall > (_FAR if baseline_fits_average else _VANISHING)
    if too_high or too_low:
        centre = predictions.link.mean() - np.log(-np.log(baseline_survival))
        raise InputError(
            f"With {setting('baseline_survival', baseline_survival)} the mean risk in {sample.where} is {mean:.2%}, "
            f"but {observed:.1%} is observed. The baseline must be the survival at the horizon for a linear predictor "
            f"of 0, and the equation averages {centre:z.2f}: centre it as its authors did, or give the baseline that "
            "goes with it. If both are right, put I() round the whole equation."
        )
