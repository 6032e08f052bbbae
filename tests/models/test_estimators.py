"""scikit-learn estimators and statsmodels results, passed from Python."""

import numpy as np
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from clinic import clinic, codes, value
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import reportgen

DATA, OTHER = clinic().assign(fold=lambda frame: frame.index % 5), clinic(200, 1)
COLUMNS = ["age", "sex", "ward"]


def pipeline():
    columns = make_column_transformer((StandardScaler(), ["age"]), (OneHotEncoder(), ["sex", "ward"]))
    return make_pipeline(columns, LogisticRegression())


def brier(risks, frame):
    return pytest.approx(np.mean((risks - frame.died) ** 2))


def test_a_pipeline_is_cloned_and_refitted_in_each_fold():
    given = pipeline()
    report = reportgen.fit(
        DATA, "died ~ age + sex + ward", method=given, folds="fold", external={"other": OTHER}, jobs=1
    )
    held_out = cross_val_predict(given, DATA[COLUMNS], DATA.died, cv=PredefinedSplit(DATA.fold), method="predict_proba")
    assert value(report, "cross_validation", "brier") == brier(held_out[:, 1], DATA)
    assert value(report, "other", "brier") == brier(
        pipeline().fit(DATA[COLUMNS], DATA.died).predict_proba(OTHER[COLUMNS])[:, 1], OTHER
    )
    assert not hasattr(given[-1], "coef_")
    assert "no_bootstrap" in codes(report)
    assert not report.results.provenance.verifiable


def test_a_bare_estimator_gets_the_model_columns_of_the_formula():
    report = reportgen.fit(DATA, "pressure ~ rcs(age, 3) * sex", compare=LinearRegression(), bootstrap=0, jobs=1)
    assert value(report, "cross_validation", "mse", "LinearRegression") == pytest.approx(
        value(report, "cross_validation", "mse")
    )


def test_an_estimator_with_imputation_sees_what_the_regression_sees():
    gaps = DATA.assign(age=DATA.age.where(DATA.index % 7 > 0))
    report = reportgen.fit(
        gaps, "pressure ~ age + marker", compare=LinearRegression(), missing="impute", bootstrap=0, jobs=1
    )
    assert value(report, "split", "mse", "LinearRegression") == pytest.approx(value(report, "split", "mse"))


def test_a_regressor_of_survival_predicts_the_risk_at_the_horizon():
    report = reportgen.fit(DATA, "Surv(years, status) ~ sex", horizon=3, method=LinearRegression(), jobs=1)
    assert value(report, "apparent", "oe_ratio") == pytest.approx(1)


def test_an_unseeded_forest_gives_the_same_numbers_in_any_number_of_processes():
    serial, parallel = (
        reportgen.fit(DATA, "died ~ age + sex", method=RandomForestClassifier(5), folds=4, jobs=jobs) for jobs in (1, 2)
    )
    assert serial.results.measures == parallel.results.measures


def test_a_fitted_classifier_is_judged_as_it_is_on_the_class_that_is_the_event():
    words = {0: "well", 1: "dead"}
    fitted = pipeline().fit(DATA[COLUMNS], DATA.died.map(words))
    report = reportgen.score(OTHER.assign(died=OTHER.died.map(words)), outcome="died", event="dead", model=fitted)
    assert value(report, "validation", "brier") == brier(fitted.predict_proba(OTHER[COLUMNS])[:, 0], OTHER)


def test_a_statsmodels_result_from_a_formula():
    fitted = smf.glm("died ~ np.log(marker) + C(sex)", DATA, family=sm.families.Binomial()).fit()
    report = reportgen.score(OTHER, outcome="died", model=fitted)
    assert report.results.models[0].columns == ("sex", "marker")
    assert value(report, "validation", "brier") == brier(fitted.predict(OTHER), OTHER)


def test_a_statsmodels_result_from_columns():
    fitted = sm.Logit(DATA.died, sm.add_constant(DATA[["marker", "age"]])).fit(disp=False)
    risks = fitted.predict(sm.add_constant(OTHER[["marker", "age"]]))
    assert value(reportgen.score(OTHER, outcome="died", model=fitted), "validation", "brier") == brier(risks, OTHER)
