"""Imputation against least squares written out, and what it must never see."""

import numpy as np
import pandas as pd
import pytest
from reference import engine
from reference.studies import DEVELOPMENT, EXTERNAL, assert_estimates, by_name, close, column, fit

from reportgen.results.models import Coefficient
from reportgen.results.performance import HypothesisTest

COLUMNS = ["age", "marker", "sex", "stage"]
PREDICTORS = " + ".join(COLUMNS)


def with_gaps(data):
    gaps = np.random.default_rng(1).random((len(data), 3)) < 0.15
    return data.assign(**data[["age", "marker", "stage"]].mask(gaps))


GAPPY, GAPPY_EXTERNAL = with_gaps(DEVELOPMENT), with_gaps(EXTERNAL)


def coded(data, name):
    values = data[[name]] if name in ("age", "marker") else pd.get_dummies(data[name], dtype=float)
    return values.mask(data[name].isna(), axis=0)


def imputed(training, data):
    """Each column from the others, whose own gaps stand at the training mean."""
    filled = data.copy()
    for name in COLUMNS:
        known, new = (
            pd.concat([coded(each, other) for other in COLUMNS if other != name], axis=1) for each in (training, data)
        )
        known, new = (each.fillna(known.mean()).assign(one=1).to_numpy() for each in (known, new))
        seen, target = training[name].notna(), coded(training, name)
        fitted = pd.DataFrame(
            new @ np.linalg.lstsq(known[seen], target[seen], rcond=1e-10)[0], data.index, target.columns
        )
        guess = fitted[name].clip(GAPPY[name].min(), GAPPY[name].max()) if name in fitted else fitted.idxmax(axis=1)
        filled[name] = data[name].fillna(guess)
    return filled


def estimates(report, sample):
    rows = by_name(report, "measures", model="model", sample=sample)
    return {name: rows[name].estimate for name in ("c", "calibration_slope", "brier")}


@pytest.mark.parametrize("kind", ["binary", "survival"])
def test_imputation_is_learnt_in_development_and_carried_to_new_data(kind):
    report = fit(kind, PREDICTORS, GAPPY, missing="impute", external={"new": GAPPY_EXTERNAL})
    by_hand = fit(kind, PREDICTORS, imputed(GAPPY, GAPPY), external={"new": imputed(GAPPY, GAPPY_EXTERNAL)})
    own = column(report.results.rows(Coefficient, model="model"), "estimate")
    assert own == close(column(by_hand.results.rows(Coefficient, model="model"), "estimate"), rel=1e-4)
    assert estimates(report, "new") == close(estimates(by_hand, "new"), rel=1e-4)


def test_a_split_imputes_from_its_training_rows_alone():
    report = fit("binary", PREDICTORS, GAPPY, missing="impute", split="test")
    by_hand = fit("binary", PREDICTORS, imputed(GAPPY[GAPPY.test == 0], GAPPY), split="test")
    assert estimates(report, "split") == close(estimates(by_hand, "split"), rel=1e-4)


@pytest.mark.parametrize("method", [None, "tree"])
def test_a_refit_is_blind_to_the_rows_held_out(method):
    held_out = (GAPPY.test == 1).to_numpy()
    changed = GAPPY.assign(
        marker=GAPPY.marker.where(~held_out, GAPPY.marker * 30), age=GAPPY.age.where(~held_out, 200 - GAPPY.age * 2)
    )
    one, other = (
        engine.refit(engine.analysis("binary", PREDICTORS, data, missing="impute", method=method)[1], [~held_out])
        for data in (GAPPY, changed)
    )
    assert one.predictions.value[0, ~held_out] == close(other.predictions.value[0, ~held_out], rel=1e-4)


def test_the_imputer_never_sees_the_outcome():
    one, other = (
        fit("binary", PREDICTORS, data, missing="impute").results.models[0].predictor["imputer"]
        for data in (GAPPY, GAPPY.assign(disease=GAPPY.disease.to_numpy()[::-1]))
    )
    assert one["coefficients"] and one == other


def test_the_complete_case_analysis_equals_a_study_of_the_complete_rows():
    beside = by_name(
        fit("binary", PREDICTORS, GAPPY, missing="impute", folds="fold"),
        "measures",
        model="model/complete-case",
        sample="cross_validation",
    )
    assert_estimates(beside, estimates(fit("binary", PREDICTORS, GAPPY, folds="fold"), "cross_validation"))


@pytest.mark.parametrize(("kind", "method"), [("binary", None), ("binary", "firth"), ("competing", None)])
def test_coefficients_that_rest_on_imputed_values_get_no_errors_or_tests(kind, method):
    results = fit(kind, PREDICTORS, GAPPY, missing="impute", method=method).results
    for name in ("model", *results.models[0].competing_models.values()):
        rows = results.rows(Coefficient, model=name)
        assert {(row.se, row.lower, row.upper, row.p_value) for row in rows} == {(None,) * 4}
        assert not results.rows(HypothesisTest, model=name, name="model")
    assert all(row.p_value is not None for row in results.rows(Coefficient, model="model/complete-case"))


def test_a_model_whose_own_columns_are_complete_keeps_its_errors():
    data = GAPPY.assign(age=DEVELOPMENT.age)
    assert fit("binary", "age + sex", data, missing="impute").coefficients.equals(
        fit("binary", "age + sex").coefficients
    )
