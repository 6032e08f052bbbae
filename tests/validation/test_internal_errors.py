"""The standard errors of internal validation, by brute force with statsmodels."""

import numpy as np
import pytest
import statsmodels.formula.api as smf
from clinic import clinic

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


def test_a_tree_adds_its_distance_from_the_trees_of_the_folds():
    """One strong yes/no predictor gives the same two leaves every time, each counting one subject at the mean."""
    frame = DATA.assign(x=DATA.died ^ (DATA.index % 7 == 0))

    def tree_errors(training):
        leaves = training.groupby("x").died
        return (frame.x.map((leaves.sum() + training.died.mean()) / (leaves.size() + 1)) - frame.died) ** 2

    folds = [tree_errors(frame[frame.fold != fold]) for fold in range(5)]
    held_out = np.concatenate([each[frame.fold == fold] for fold, each in enumerate(folds)])
    distance = np.mean([(each.mean() - tree_errors(frame).mean()) ** 2 for each in folds])
    report = reportgen.fit(frame, "died ~ x", method="tree", folds="fold", split=0)
    se = report.results.measure("model", "cross_validation", "brier").se
    assert se == pytest.approx(np.sqrt(held_out.var() / len(frame) + distance), rel=1e-9)
