"""The smooth calibration curve: lowess against R (reference/lowess.R), and the quick form that resamples use."""

import numpy as np
import pytest
from reference import engine
from reference.studies import DEVELOPMENT, FULL, RISKS, WIDE, by_name, close, from_r, repeated
from scipy.special import expit, logit

from reportgen.kernels.draws import Units
from reportgen.kernels.lowess import lowess
from reportgen.kernels.ranking import Ranking

pytestmark = pytest.mark.usefixtures("quiet_arithmetic")
SHAPES = {
    "even": lambda u: u,
    "skewed": lambda u: expit(2 * logit(u) - 4),
    "tied": lambda u: np.floor(u * 12) / 12,
    "three": lambda u: 0.1 + 0.3 * (u > 0.8) + 0.4 * (u > 0.9),
    "clump": lambda u: np.where(u < 0.9, 0.01 + u / 1e4, u),
}


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("rows", [5, 12, 300, 30_000])
def test_lowess_equals_r(shape, rows):
    u, v = (np.arange(1, rows + 1) * np.sqrt(each) % 1 for each in (2, 3))
    x = SHAPES[shape](u)
    x, y = np.sort(x), (v < np.sqrt(x))[np.argsort(x)] * 1.0
    curve = np.interp(x[np.arange(21) * (rows - 1) // 20], *lowess(x, y, 2 / 3))
    assert curve == close(from_r("lowess")[shape][str(rows)], abs=1e-5 if rows > 8192 else 1e-9, rel=0)


def exact_curve(kind, counts, risks, at):
    curve = engine.evaluation(kind, repeated(DEVELOPMENT, counts), np.repeat(risks, counts)).curve
    return np.interp(at, curve.predictions, curve.at_predictions)


@pytest.mark.parametrize("kind", RISKS)
@pytest.mark.parametrize("predictors", [FULL, WIDE], ids=["full", "wide"])
def test_the_corrected_curve_follows_that_from_exact_curves(kind, predictors):
    """Resamples are binned, and keep the bandwidths and knots of the original predictions."""
    report, analysed = engine.analysis(kind, predictors, bootstrap=50)
    risks, ones = engine.predictions(analysed, "development"), np.ones(len(DEVELOPMENT), int)
    weights = Units.of(ones, None).bootstrap(1, range(50)).astype(int)
    optimism = [
        exact_curve(kind, counts, refit, risks) - exact_curve(kind, ones, refit, risks)
        for counts, refit in zip(weights, engine.refit(analysed, weights).predictions.value, strict=True)
    ]
    gaps = np.abs(np.clip(exact_curve(kind, ones, risks, risks) - np.mean(optimism, axis=0), 0, 1) - risks)
    rows = by_name(report, "measures", sample="bootstrap")
    assert rows["ici"].estimate == close(gaps.mean(), abs=0.002)
    assert rows["e90"].estimate == close(np.quantile(gaps, 0.9), abs=0.005)


def test_values_out_of_the_order_of_their_keys_by_rounding_are_still_sorted():
    """Else the search for lowess's anchors would never end."""
    values = np.array([[0.1, np.nextafter(0.3, 1), 0.3, 0.9]])
    assert (np.diff(Ranking(values, np.array([[-2.0, -1, -0.9, 2]])).sorted) >= 0).all()
