"""Batched refits against statsmodels, and selection against a search that takes no short cut."""

import numpy as np
import pytest
import statsmodels.formula.api as smf
from reference import engine
from reference.studies import DEVELOPMENT, DRAWS, KINDS, ONE_CAUSE, close, repeated

TERMS = ["age", "marker", "sex", "stage", "noise", "static", "site"]
PREDICTORS = " + ".join(TERMS)
WEIGHTS = DRAWS.filter(like="rows_").to_numpy().T


def statsmodels_fit(kind, terms, data):
    right = " + ".join(terms)
    if kind == "survival":
        return smf.phreg(f"years ~ {right}", data, status=data.died.to_numpy(), ties="efron").fit()
    return (
        smf.logit(f"disease ~ {right}", data).fit(disp=False)
        if kind == "binary"
        else smf.ols(f"pressure ~ {right}", data).fit()
    )


@pytest.mark.parametrize("kind", ONE_CAUSE)
def test_refits_equal_statsmodels(kind):
    terms = ["sex", "stage", "age", "marker"]  # statsmodels puts factors first
    refits = engine.refit(engine.analysis(kind, " + ".join(terms))[1], WEIGHTS[:4])
    for coefficients, weights in zip(refits.coefficients, WEIGHTS, strict=False):
        expected = statsmodels_fit(kind, terms, repeated(DEVELOPMENT, weights))
        assert np.abs((coefficients - expected.params) / expected.bse).max() < 1e-4


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("settings", [{}, {"select": "backward"}, {"method": "ridge"}, {"method": "lasso"}], ids=str)
def test_a_batch_of_refits_equals_its_members(kind, settings):
    analysed = engine.analysis(kind, PREDICTORS, **settings)[1]
    alone = [engine.refit(analysed, WEIGHTS[[each]], first=each).predictions.value[0] for each in range(4)]
    assert engine.refit(analysed, WEIGHTS[:4]).predictions.value == close(np.array(alone), rel=1e-4)


@pytest.mark.parametrize("kind", ["survival", "competing"])
def test_a_refit_predicts_as_a_fit_to_the_resample(kind):
    refit = engine.refit(engine.analysis(kind)[1], WEIGHTS[:1]).predictions.value[0]
    _, fitted = engine.analysis(kind, data=repeated(DEVELOPMENT, WEIGHTS[0]), external={"original": DEVELOPMENT})
    assert refit == close(engine.predictions(fitted, "original"), rel=1e-4)


def step_backward(kind, data):
    """By refitting without each term in turn."""

    def aic(terms):
        fitted = statsmodels_fit(kind, terms or ["1"], data)
        return 2 * len(fitted.params) - 2 * fitted.llf

    terms = TERMS
    while terms and aic(best := min(([each for each in terms if each != out] for out in terms), key=aic)) < aic(terms):
        terms = best
    return terms


@pytest.mark.parametrize("kind", ["binary", "continuous"])
def test_selection_in_small_resamples_equals_a_full_search(kind):
    data, weights = DEVELOPMENT.iloc[::2], WEIGHTS[:3, ::2]
    refits = engine.refit(engine.analysis(kind, PREDICTORS, data, select="backward")[1], weights)
    columns = np.repeat(TERMS, [1, 1, 1, 2, 1, 1, 2])
    for coefficients, counts in zip(refits.coefficients, weights, strict=True):
        assert set(columns[coefficients[1:] != 0]) == set(step_backward(kind, repeated(data, counts)))


def test_a_refit_without_a_level_is_rescued_and_predicts_for_that_level():
    weights = np.array([DEVELOPMENT.stage != "III", DEVELOPMENT.stage != ""])
    refits = engine.refit(engine.analysis("binary")[1], weights)
    assert refits.rescued.tolist() == [True, False]
    assert refits.coefficients[0, -1] == close(0, abs=1e-6)
    assert np.isfinite(refits.predictions.link).all()
