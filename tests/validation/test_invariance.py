"""Changes to the data that must not change the answer."""

import numpy as np
import pandas as pd
import pytest
from reference import engine
from reference.studies import DEVELOPMENT, EXTERNAL, FULL, KINDS, close, fit, repeated

each_kind = pytest.mark.parametrize("kind", KINDS)
KEYS = {
    "measures": ["model", "sample", "name", "at", "group"],
    "coefficients": ["model", "term"],
    "tests": ["model", "sample", "name", "group"],
}


def study(kind, change, **settings):
    data, new = (change(each.assign(row=range(len(each)))) for each in (DEVELOPMENT, EXTERNAL))
    return fit(kind, data=data, external={"new": new}, folds="fold", split="test", **settings)


def table(report, name):
    return getattr(report, name).set_index(KEYS[name]).select_dtypes("number")


@each_kind
def test_the_order_of_rows_is_irrelevant(kind):
    plain, shuffled = study(kind, lambda data: data), study(kind, lambda data: data.sample(frac=1, random_state=1))
    for name in KEYS:
        pd.testing.assert_frame_equal(table(plain, name), table(shuffled, name), rtol=1e-6)


@each_kind
@pytest.mark.parametrize("method", [None, "ridge", "lasso", "tree"])
def test_equal_rows_get_equal_predictions(kind, method):
    data = repeated(DEVELOPMENT.iloc[:-1], 3)
    _, analysed = engine.analysis(kind, f"{FULL} + rcs(noise, 4)", data, method=method)
    refits = engine.refit(analysed, np.random.default_rng(1).poisson(1, (3, len(data)))).predictions.value
    for predictions in (engine.predictions(analysed, "development"), *refits):
        assert not np.ptp(predictions.reshape(-1, 3), axis=1).any()


def once_and_five_times(kind):
    return (study(kind, lambda data, times=times: repeated(data, times), id="row", bootstrap=40) for times in (1, 5))


@each_kind
def test_repeating_every_patient_adds_no_information(kind):
    """Errors by subject are sandwich errors, and Efron's ties count the copies, so the two agree only roughly.

    Without the id, errors would shrink to 45% and test statistics would grow fivefold.
    """
    once, five = once_and_five_times(kind)
    before, after = (table(each, "measures").drop("split", level="sample") for each in (once, five))
    c = before.index.get_level_values("name") == "c"
    assert after.estimate[c].to_numpy() == close(before.estimate[c].to_numpy(), abs=0.003)
    assert ((after.upper - after.lower) / (before.upper - before.lower)).min() > 0.8
    assert (table(five, "coefficients").se / table(once, "coefficients").se).min() > 0.8
    before, after = (table(each, "tests").statistic.abs() for each in (once, five))
    assert (after < 1.25 * before + 0.1).all()
