"""The standard errors of internal validation, by brute force with statsmodels."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from clinic import clinic, noise
from scipy.special import expit

import reportgen
from reportgen.kernels.draws import Units

DATA = clinic(150).assign(fold=lambda frame: frame.index % 5)
FORMULA, PARAMETERS = "died ~ age + sex + marker", 3


def errors(training, tested):
    return (smf.logit(FORMULA, training).fit(disp=False).predict(tested) - tested.died).to_numpy() ** 2


def brier(sample, **settings):
    return reportgen.fit(DATA, FORMULA, split=0, **settings).results.measure("model", sample, "brier")


def test_the_bootstrap_adds_the_variance_of_overfitting_to_the_spread_of_the_optimism():
    counts = Units.of(DATA.died.to_numpy(), None).bootstrap(1, range(30)).astype(int)
    resamples = [DATA.loc[DATA.index.repeat(each)].reset_index() for each in counts]
    optimism = np.array([errors(each, each).mean() - errors(each, DATA).mean() for each in resamples])
    expected = np.sqrt(optimism.var(ddof=1) + 2 * optimism.mean() ** 2 / PARAMETERS)
    assert brier("bootstrap", bootstrap=30, folds=0).se == pytest.approx(expected, rel=1e-4)


def test_cross_validation_adds_it_to_the_variance_of_the_held_out_errors():
    held_out = np.concatenate([errors(DATA[DATA.fold != fold], DATA[DATA.fold == fold]) for fold in range(5)])
    optimism = errors(DATA, DATA).mean() - held_out.mean()
    expected = np.sqrt(held_out.var() / len(DATA) + 2 * optimism**2 / PARAMETERS)
    assert brier("cross_validation", bootstrap=0, folds="fold").se == pytest.approx(expected)


def test_a_tree_adds_half_the_variance_and_its_distance_from_the_trees_of_the_folds():
    """One strong yes/no predictor gives the same two leaves every time, each counting one subject at the mean."""
    frame = DATA.assign(x=DATA.died ^ (DATA.index % 7 == 0))

    def tree_errors(training):
        leaves = training.groupby("x").died
        return (frame.x.map((leaves.sum() + training.died.mean()) / (leaves.size() + 1)) - frame.died) ** 2

    folds = [tree_errors(frame[frame.fold != fold]) for fold in range(5)]
    held_out = np.concatenate([each[frame.fold == fold] for fold, each in enumerate(folds)])
    gaps = [(each - tree_errors(frame))[frame.fold != fold].mean() for fold, each in enumerate(folds)]
    distance = np.mean(np.square(gaps))
    report = reportgen.fit(frame, "died ~ x", method="tree", folds="fold", split=0)
    se = report.results.measure("model", "cross_validation", "brier").se
    assert se == pytest.approx(np.sqrt(1.5 * held_out.var() / len(frame) + distance), rel=1e-9)


@pytest.mark.parametrize("method", ["ridge", "lasso"])
@pytest.mark.parametrize("seed", range(3))
def test_a_slope_under_a_penalty_has_a_useful_interval_or_none(method, seed):
    """Noise is shrunk to almost nothing, so the apparent slope is in the tens or hundreds."""
    results = reportgen.fit(noise(120, 5, seed), "died ~ .", method=method, bootstrap=20, split=0, jobs=1).results
    for sample in ("bootstrap", "cross_validation"):
        row = results.measure("model", sample, "calibration_slope")
        if row.lower is None:
            assert row.interval_withheld == (row.estimate is not None)
        else:
            assert row.upper - row.lower < 4


def test_a_slope_under_a_light_penalty_keeps_its_interval():
    results = reportgen.fit(clinic(600), FORMULA, method="ridge", bootstrap=20, split=0, jobs=1).results
    for sample in ("bootstrap", "cross_validation"):
        row = results.measure("model", sample, "calibration_slope")
        assert 0.5 < row.lower < 1 < row.upper < 1.6


@pytest.mark.parametrize(
    ("data", "settings", "withheld"),
    [
        (DATA, {}, set()),
        (DATA[:30], {}, {"ici", "e50", "e90", "emax", "average_precision", "r2_nagelkerke"}),
        (DATA, {"method": "tree"}, {"ici", "e50", "e90", "emax", "ks"}),  # its KS is almost 0
    ],
)
def test_intervals_that_would_not_hold_their_level_are_withheld(data, settings, withheld):
    rows = reportgen.fit(data, FORMULA, bootstrap=0, split=0, jobs=1, **settings).results.measures
    marked = [row for row in rows if row.interval_withheld]
    assert {(row.sample, row.name) for row in marked} == {("cross_validation", name) for name in withheld}
    assert all(row.estimate is not None and (row.se, row.lower, row.upper) == (None, None, None) for row in marked)


def test_a_corrected_c_of_almost_one_has_no_interval_rather_than_one_that_reaches_chance():
    """The logit interval of this c, 0.9999 with an error of 0.0006, would run from 0.21 to 1."""
    random = np.random.default_rng(177)
    frame = pd.DataFrame(random.normal(size=(80, 3)), columns=["x1", "x2", "x3"])
    frame["died"] = (random.random(80) < expit(80 * frame["x1"])).astype(int)
    results = reportgen.fit(frame, "died ~ .", method="lasso", folds=0, split=0, jobs=1).results
    assert results.measure("model", "apparent", "c").estimate == 1
    for name in ("c", "gini", "average_precision"):
        row = results.measure("model", "bootstrap", name)
        assert 0.999 < row.estimate < 1
        assert (row.lower, row.upper, row.interval_withheld) == (None, None, True)


@pytest.mark.parametrize("seed", range(8))
def test_the_ks_of_a_useless_model_never_reaches_that_of_a_perfect_one(seed):
    results = reportgen.fit(noise(400, 3, seed), "died ~ .", method="tree", bootstrap=0, split=0, jobs=1).results
    row = results.measure("model", "cross_validation", "ks")
    assert row.upper is None or row.upper < 0.7


def test_a_single_discordant_pair_keeps_its_interval():
    """DeLong's error is then as large beside 1 - c as it can be: √2 times."""
    frame = pd.DataFrame({"died": [0] * 19 + [1, 0] + [1] * 19, "risk": np.linspace(0.05, 0.95, 40)})
    rows = reportgen.score(frame, outcome="died", prediction="risk").results.measures
    c = next(row for row in rows if row.name == "c")
    assert (c.estimate, c.se) == pytest.approx((1 - 1 / 400, np.sqrt(2) / 400))
    assert 0.95 < c.lower < c.estimate


@pytest.mark.parametrize("cutoff", [0.15, 0.3, 0.5])
def test_corrected_likelihood_ratios_are_those_of_the_corrected_shares(cutoff):
    results = reportgen.fit(DATA, FORMULA, cutoffs=cutoff, bootstrap=50, folds=0, split=0, jobs=1).results
    sensitivity, specificity, positive, negative = (
        results.measure("model", "bootstrap", name, cutoff).estimate
        for name in ("sensitivity", "specificity", "lr_positive", "lr_negative")
    )
    assert positive == pytest.approx(sensitivity / (1 - specificity), rel=1e-9)
    assert negative == pytest.approx((1 - sensitivity) / specificity, rel=1e-9)


def test_the_error_of_a_corrected_likelihood_ratio_is_the_delta_method_on_the_optimism_of_its_shares():
    def shares(model, rows):
        calls = model.predict(rows) >= 0.3
        return np.array([calls[rows.died == 1].mean(), calls[rows.died == 0].mean()])

    counts = Units.of(DATA.died.to_numpy(), None).bootstrap(1, range(30)).astype(int)
    resamples = [DATA.loc[DATA.index.repeat(each)].reset_index() for each in counts]
    refits = [smf.logit(FORMULA, each).fit(disp=False) for each in resamples]
    optimism = np.array([shares(fit, rows) - shares(fit, DATA) for fit, rows in zip(refits, resamples, strict=True)])
    corrected = shares(smf.logit(FORMULA, DATA).fit(disp=False), DATA) - optimism.mean(axis=0)
    of_log = (optimism / corrected) @ [1, -1]
    results = reportgen.fit(DATA, FORMULA, cutoffs=0.3, bootstrap=30, folds=0, split=0).results
    row = results.measure("model", "bootstrap", "lr_positive", 0.3)
    overfitting = (
        2 * (results.measure("model", "apparent", "lr_positive", 0.3).estimate - row.estimate) ** 2 / PARAMETERS
    )
    assert row.se**2 == pytest.approx(row.estimate**2 * of_log.var(ddof=1) + overfitting, rel=1e-6)
