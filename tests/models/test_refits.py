"""Batched refits against statsmodels, and selection against a search that takes no short cut."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from reference import engine
from reference.studies import DEVELOPMENT, DRAWS, KINDS, ONE_CAUSE, close, repeated

TERMS = ["age", "marker", "sex", "stage", "noise", "static", "site"]
PREDICTORS = " + ".join(TERMS)
COUNTS = DRAWS.filter(like="rows_").to_numpy().T


def slopes_behind(link, terms, data):
    """The intercept and coefficients that give these linear predictors."""
    columns = pd.concat([pd.get_dummies(data[[term]], drop_first=True, dtype=float) for term in terms], axis=1)
    return np.linalg.lstsq(np.column_stack([np.ones(len(data)), columns]), link)[0]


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
    refits = engine.refit(engine.analysis(kind, " + ".join(terms))[1], COUNTS[:4])
    for link, counts in zip(refits.predictions.link, COUNTS, strict=False):
        expected = statsmodels_fit(kind, terms, repeated(DEVELOPMENT, counts))
        slopes = slopes_behind(link, terms, DEVELOPMENT)
        found = slopes[1:] if kind == "survival" else slopes  # there the constant is the baseline
        assert np.abs((found - expected.params) / expected.bse).max() < 1e-4


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("settings", [{}, {"select": "backward"}, {"method": "ridge"}, {"method": "lasso"}], ids=str)
def test_a_batch_of_refits_equals_its_members(kind, settings):
    analysed = engine.analysis(kind, PREDICTORS, **settings)[1]
    alone = [engine.refit(analysed, COUNTS[[each]], first=each).predictions.value[0] for each in range(4)]
    assert engine.refit(analysed, COUNTS[:4]).predictions.value == close(np.array(alone), rel=1e-4)


@pytest.mark.parametrize("kind", ["survival", "competing"])
def test_a_refit_predicts_as_a_fit_to_the_resample(kind):
    refit = engine.refit(engine.analysis(kind)[1], COUNTS[:1]).predictions.value[0]
    _, fitted = engine.analysis(kind, data=repeated(DEVELOPMENT, COUNTS[0]), external={"original": DEVELOPMENT})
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
    data, resamples = DEVELOPMENT.iloc[::2], COUNTS[:3, ::2]
    refits = engine.refit(engine.analysis(kind, PREDICTORS, data, select="backward")[1], resamples)
    columns = np.repeat(TERMS, [1, 1, 1, 2, 1, 1, 2])
    for link, counts in zip(refits.predictions.link, resamples, strict=True):
        kept = np.abs(slopes_behind(link, TERMS, data)[1:]) > 1e-9
        assert set(columns[kept]) == set(step_backward(kind, repeated(data, counts)))


def test_a_refit_without_a_level_is_rescued_and_predicts_for_that_level():
    counts = np.array([DEVELOPMENT.stage != "III", DEVELOPMENT.stage != ""])
    refits = engine.refit(engine.analysis("binary")[1], counts)
    assert refits.rescued.tolist() == [True, False]
    logged = DEVELOPMENT.assign(marker=np.log(DEVELOPMENT.marker))
    stage_three = slopes_behind(refits.predictions.link[0], ["age", "marker", "sex", "stage"], logged)[-1]
    assert stage_three == close(0, abs=1e-6)
    assert np.isfinite(refits.predictions.link).all()
