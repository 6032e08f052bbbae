"""Refuse risks that are so far from the outcome that they were surely entered wrongly.

The limits are wide, because a model that is merely miscalibrated must be judged, not refused.
"""

import numpy as np

from reportgen.data.predictions import Predictions
from reportgen.data.sample import Sample
from reportgen.errors import InputError, setting
from reportgen.kernels.arrays import Array, logit
from reportgen.kernels.weighted_values import WeightedValues

_FAR = 10  # a ratio of hazards that miscalibration hardly reaches
_VANISHING = 50
_NEAR = 3
_PILED = 0.9  # a median risk
_FEWEST_EVENTS = 3
_FEWEST_POINTS = 3  # the range of a score in whole numbers
# Between the linear predictors and the log odds of the observed risk.
_WHOLE_NUMBER_GAP = np.log(_FAR)
_DOUBTFUL_GAP = np.log(1e3)
_IMPOSSIBLE_GAP = np.log(1e9)


def _observed_risk(sample: Sample) -> float:
    return _mean(sample.response.target(np.ones(len(sample))), sample)


def _mean(values: Array, sample: Sample) -> float:
    return float(np.average(values, weights=sample.response.sampling_weights))


def _hazard(risk: float) -> float:
    return -np.log1p(-risk)


def refuse_fractions_as_percent(column: str, values: Array, sample: Sample) -> None:
    """Percentages that are all at most 1 are either tiny or fractions. The outcome tells which."""
    if values.max() > 1 or not values.any():
        return
    observed = _observed_risk(sample)
    if sample.response.y.sum() >= 2 and observed > _mean(values, sample) / _FAR:
        raise InputError(
            f'Column "{column}" of {sample.where} is read as per cent, but no value is above 1 and {observed:.1%} had '
            f"the event, so it seems to hold fractions: set {setting('scale', 'probability')}, or "
            f"{setting('as_is', [column])} if the mean risk really is {values.mean():.2g}%."
        )


def refuse_misfit_baseline(
    predictions: Predictions, baseline_survival: float, sample: Sample, way_to_insist: str
) -> None:
    """A baseline survival for the average subject beside an uncentred linear predictor, or the reverse."""
    observed = _observed_risk(sample)
    mean = _mean(predictions.value[0], sample)
    [median] = WeightedValues.of(predictions.value[0], sample.sampling).centiles(np.array([0.5])).tolist()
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
            f"of 0, and this one averages {centre:z.2f}: centre it as its authors did, or give the baseline that "
            f"goes with it. If both are right, {way_to_insist}. For points, set {setting('scale', 'score')} and no "
            "baseline."
        )


def refuse_points(link: Array, subject: str, sample: Sample, way_to_insist: str | None = None) -> None:
    """A score that is read as a linear predictor. Without a way to insist, only if no model could be so far out."""
    observed = _observed_risk(sample)
    events = sample.response.y.sum()
    finite = link[np.isfinite(link)]
    if min(events, len(sample) - events) < _FEWEST_EVENTS or not 0 < observed < 1 or not len(finite):
        return
    # A wide spread of risks raises no alarm: the observed risk must lie beyond nearly all of them.
    low, high = np.quantile(finite, [min(observed, 1 - observed) / 2, 1 - min(observed, 1 - observed) / 2])
    gap = max(low - logit(np.array(observed)), logit(np.array(observed)) - high)
    are_whole = np.array_equal(finite, finite.round()) and np.ptp(finite) >= _FEWEST_POINTS
    if are_whole:
        gap = max(gap, abs(np.median(finite) - logit(np.array(observed))))
    limit = _WHOLE_NUMBER_GAP if are_whole else _DOUBTFUL_GAP
    if gap > (limit if way_to_insist else _IMPOSSIBLE_GAP):
        otherwise = f" If it really is the linear predictor, {way_to_insist}." if gap <= _IMPOSSIBLE_GAP else ""
        raise InputError(
            f"{subject} gives a linear predictor of about {np.median(finite):.3g} in {sample.where}, far from the "
            f"{observed:.1%} who had the event, so it seems to give points: set {setting('scale', 'score')}, with "
            f"{setting('higher', 'safer')} if more points mean less risk; or correct its intercept.{otherwise}"
        )
