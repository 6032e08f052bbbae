"""offset() through every way that a model is fitted and used.

Expected values are R's, with `clinic()` as d, `clinic(seed=1)` as e, and the right side of RIGHT: glm(binomial), lm,
coxph and logistf; the model's test from null.deviance, anova and loglik; predictions from predict and survfit.
"""

from unittest.mock import Mock, patch

import numpy as np
import pytest
from clinic import NO_RESAMPLING, clinic, coefficients, value
from reference import engine
from reference.studies import DEVELOPMENT, DRAWS, ONE_CAUSE, repeated
from sklearn.linear_model import LogisticRegression

import reportgen
from reportgen import pipeline
from reportgen.errors import InputError
from reportgen.models.reporting import nested_test
from reportgen.results.analyses import Update
from reportgen.results.models import Coefficient
from reportgen.results.performance import HypothesisTest

DATA = clinic()
LATER = clinic(seed=1)
CLINIC = DATA.assign(disease=DATA.died)  # as the reference studies name the outcome
RIGHT = "age + sex + offset(log(marker))"
COUNTS = DRAWS.filter(like="rows_").to_numpy().T
# By left side: settings, estimates, errors, the model's test, and the mean prediction in e.
R = {
    "died": (
        {},
        [-4.7923612021, 0.07380704106, 0.55044754304],
        [0.85988421957, 0.01394596169, 0.25303922799],
        38.20147798,
        0.4649949973,
    ),
    "pressure": (
        {},
        [65.0685565771, 0.7519310228, 8.8243690628],
        [3.72844693385, 0.06129910489, 1.24792941881],
        105.2738133,
        113.6847952,
    ),
    "Surv(years, status)": (
        {"horizon": 3},
        [0.07968910804, 0.7786220522],
        [0.009149363393, 0.159284759039],
        97.43059476,
        0.3803885136,
    ),
}


def fitted(left="died", right=RIGHT, data=DATA, **settings):
    return reportgen.fit(data, f"{left} ~ {right}", **NO_RESAMPLING | settings)


@pytest.mark.parametrize("left", R)
def test_fit_and_prediction_equal_r(left):
    settings, estimates, errors, statistic, mean = R[left]
    spy = Mock(return_value=())
    with patch.object(pipeline, "STEPS", (*pipeline.STEPS, spy)):
        report = fitted(left, external={"later": LATER}, **settings)
    rows = report.results.rows(Coefficient, model="model")
    assert [row.estimate for row in rows] == pytest.approx(estimates, rel=1e-6)
    assert [row.se for row in rows] == pytest.approx(errors, rel=1e-6)
    [test] = report.results.rows(HypothesisTest, model="model", name="model")
    assert test.statistic == pytest.approx(statistic, rel=1e-6)
    assert engine.predictions(spy.call_args.args[0], "later").mean() == pytest.approx(mean, rel=1e-6)


def test_firth_equals_logistf():
    male = fitted(method="firth").results.rows(Coefficient, model="model")[-1]
    assert (male.estimate, male.lower, male.upper) == pytest.approx((0.54422296, 0.05306572, 1.04109624), abs=1e-5)


@pytest.mark.parametrize("settings", [{}, {"select": "backward"}, {"method": "ridge"}, {"method": "lasso"}], ids=str)
def test_an_offset_of_least_squares_is_taken_from_the_outcome(settings):
    # An offset that keeps the outcomes in their order, since folds are balanced on that.
    known = np.exp(DATA.pressure / 40)
    data = DATA.assign(known=known, total=DATA.pressure + known)
    settings = settings | {"bootstrap": 20, "folds": 5, "repeats": 1}
    with_offset = fitted("total", "age + sex + ward + offset(known)", data, **settings)
    without = fitted("pressure", "age + sex + ward", data, **settings)
    assert coefficients(with_offset) == pytest.approx(coefficients(without))
    for sample in ("bootstrap", "cross_validation"):
        assert value(with_offset, sample, "rmse") == pytest.approx(value(without, sample, "rmse"))


@pytest.mark.parametrize("kind", ONE_CAUSE)
def test_a_refit_predicts_as_a_fit_to_the_resample(kind):
    right = "age + sex + offset(marker / 2)"
    refit = engine.refit(engine.analysis(kind, right)[1], COUNTS[:2]).predictions.value[0]
    _, again = engine.analysis(kind, right, repeated(DEVELOPMENT, COUNTS[0]), external={"original": DEVELOPMENT})
    assert refit == pytest.approx(engine.predictions(again, "original"), rel=1e-4)


def test_each_refit_imputes_its_own_offset():
    data = DEVELOPMENT.assign(marker=DEVELOPMENT.marker.mask(np.arange(len(DEVELOPMENT)) % 7 == 0))
    right = "age + sex + offset(marker / 2)"
    refit = engine.refit(engine.analysis("binary", right, data, missing="impute")[1], COUNTS[:2]).predictions.value[0]
    _, again = engine.analysis("binary", right, repeated(data, COUNTS[0]), external={"all": data}, missing="impute")
    assert refit == pytest.approx(engine.predictions(again, "all"), rel=1e-3)


@pytest.mark.parametrize(
    ("larger", "is_nested"),
    [(f"ward + {RIGHT}", True), ("ward + age + sex", False), ("ward + age + sex + offset(marker)", False)],
)
def test_models_are_nested_only_with_one_offset(larger, is_nested):
    fits = [engine.analysis("binary", right, CLINIC)[1].models[0].inference for right in (RIGHT, larger)]
    assert (nested_test(*fits) is not None) == is_nested


def test_a_stored_model_keeps_it(tmp_path):
    fitted().save(tmp_path / "results.json")
    report = reportgen.score(LATER, outcome="died", results=tmp_path / "results.json")
    [sample] = report.results.external_samples
    assert value(report, sample, "oe_ratio") == pytest.approx(LATER.died.mean() / R["died"][-1], rel=1e-6)


def test_the_last_update_refits_it_too():
    # glm(died ~ age + sex + log(marker), binomial, e)
    report = fitted(external={"later": LATER})
    refitted = report.results.rows(Update)[-1].updated_model
    expected = [-6.4385472962, 0.0893753776, 1.1629641574, 0.9090164856]
    assert list(coefficients(report, refitted).values()) == pytest.approx(expected, rel=1e-6)


def test_the_printed_equation_and_its_example_hold_it(tmp_path):
    report = fitted()
    model = report.results.model("model")
    intercept, age, male = R["died"][1]
    subject = model.example
    total = intercept + age * subject["age"] + male * (subject["sex"] == "male") + np.log(subject["marker"])
    assert model.example_linear_predictor == pytest.approx(total)
    report.save(tmp_path / "report.html")
    assert "sex[male] + offset(log(marker))" in (tmp_path / "report.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("left", "settings"),
    [
        ("died", {"method": "tree"}),
        ("died", {"method": LogisticRegression()}),
        ("Surv(years, ward)", {"event": "east", "competing": ["west"], "horizon": 3}),
    ],
)
def test_what_cannot_honour_it_refuses_it_by_name(left, settings):
    with pytest.raises(InputError, match=r'"offset\(log\(marker\)\)".* enter it as a predictor'):
        fitted(left, **settings)
    assert fitted(left, "age + sex + log(marker)", **settings).results.model("model").parameters == 3
