"""Updating and risk groups against R (reference/scores.R), Table 1 by hand, and stored models."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
from reference.studies import (
    DEVELOPMENT,
    EXTERNAL,
    FULL,
    KINDS,
    ONE_CAUSE,
    assert_estimates,
    assert_fields,
    by_name,
    close,
    column,
    fit,
    from_r,
    score,
)
from scipy.spatial.distance import mahalanobis
from scipy.special import logit

from reportgen.kernels.sample_size import C_CRITERION, validate_binary, validate_continuous
from reportgen.results.analyses import SampleSize, Update
from reportgen.results.models import Coefficient
from reportgen.results.performance import CurvePoint
from reportgen.results.samples import Characteristic, Shift

R = from_r("scores")


@cache
def validated(kind):
    return fit(kind, external={"new": EXTERNAL})


@pytest.mark.parametrize("kind", ONE_CAUSE)
def test_updated_models(kind):
    results, expected = validated(kind).results, R["updates"][kind]
    _, shifted, recalibrated, refitted = results.updates
    assert [shifted.intercept, shifted.slope] == close([expected["shift"], 1])
    assert [recalibrated.intercept, recalibrated.slope] == close(expected["line"])
    assert column(results.rows(Coefficient, model=refitted.updated_model), "estimate") == close(expected["refit"])


@pytest.mark.parametrize("kind", ONE_CAUSE)
def test_closed_test_of_the_updates(kind):
    tests, expected = by_name(validated(kind), "tests", sample="new"), R["updates"][kind]["tests"]
    for step, values in expected.items():
        assert_fields(tests[f"update_{step}"], values, abs=0)


@pytest.mark.parametrize(
    ("link", "step"), [("x", "original"), ("x + 1", "new-intercept"), ("x / 3", "recalibrated"), ("x + z", "refitted")]
)
def test_the_closed_test_stops_at_the_update_that_the_data_need(link, step):
    random = np.random.default_rng(3)

    def sample(rows, link):
        data = pd.DataFrame(random.normal(size=(rows, 2)), columns=["x", "z"])
        return data.assign(disease=(random.logistic(size=rows) < data.eval(link)) * 1)

    report = fit("binary", "x + z", sample(20_000, "x"), external={"new": sample(600, link)})
    assert column(report.results.rows(Update, chosen=True), "step") == [step]


@pytest.mark.parametrize("kind", ["survival", "competing"])
def test_risk_group_curves(kind):
    def curve(name, times):
        points = validated(kind).results.rows(CurvePoint, sample="new", name=name, group="High risk")
        return np.interp(times, column(points, "x"), column(points, "y"))

    expected = R["risk_groups"][kind]
    assert curve("observed_risk", [2, 4]) == close(expected["observed_risk"])
    assert curve("predicted_risk", [2, 4]) == close(expected["predicted_risk"])
    assert curve("at_risk", 4) == expected["at_risk"]


def test_validation_sizes_come_from_the_sample_itself():
    """The formulas have their own tests."""
    binary, continuous = (R[kind]["estimates"] for kind in ("binary", "continuous"))
    expected = {
        "binary": validate_binary(EXTERNAL.disease.mean(), binary["c"], logit(EXTERNAL.risk)),
        "continuous": validate_continuous(continuous["r2"], EXTERNAL.pressure.var(ddof=0)),
    }
    for kind, needed in expected.items():
        assert {row.criterion: row.needed for row in score(kind).results.sample_sizes} == needed


def test_a_survival_validation_size_scales_the_interval():
    c = R["survival"]["intervals"]["c"]
    [size] = score("survival").results.rows(SampleSize, criterion=C_CRITERION)
    assert size.needed == np.ceil(len(EXTERNAL) * ((c["upper"] - c["lower"]) / 0.1) ** 2)


def test_table_one():
    results = validated("binary").results
    summary = EXTERNAL.marker.describe()[["count", "mean", "std", "25%", "50%", "75%"]]
    fields = ["count", "mean", "sd", "lower_quartile", "median", "upper_quartile"]
    assert_fields(*results.rows(Characteristic, sample="new", column="marker"), dict(zip(fields, summary, strict=True)))
    shares = {row.level: row.share for row in results.rows(Characteristic, sample="new", column="stage")}
    assert shares == close(EXTERNAL.stage.value_counts(normalize=True).to_dict())


def stability(before, after):
    before, after = (each.value_counts(normalize=True) for each in (before, after))
    return ((after - before) * np.log(after / before)).sum()


def test_shift_of_a_number():
    before, after = DEVELOPMENT.age, EXTERNAL.age
    tenths = [-np.inf, *before.quantile(np.arange(1, 10) / 10), np.inf]
    expected = {
        "standardised_difference": (after.mean() - before.mean()) / np.sqrt((before.var() + after.var()) / 2),
        "psi": stability(pd.cut(before, tenths), pd.cut(after, tenths)),
    }
    assert_fields(*validated("binary").results.rows(Shift, column="age"), expected)


@pytest.mark.parametrize("name", ["sex", "stage"])
def test_shift_of_a_factor(name):
    before, after = (pd.get_dummies(each[name], dtype=float).iloc[:, :-1] for each in (DEVELOPMENT, EXTERNAL))
    distance = mahalanobis(before.mean(), after.mean(), np.linalg.inv((before.cov(ddof=0) + after.cov(ddof=0)) / 2))
    [shift] = validated("binary").results.rows(Shift, column=name)
    assert [abs(shift.standardised_difference), shift.psi] == close(
        [distance, stability(DEVELOPMENT[name], EXTERNAL[name])]
    )


def assert_predicts_again(folder, kind, report, data, sample="new", **settings):
    report.save(folder / "results.json")
    again = by_name(score(kind, data, results=folder / "results.json", **settings), "measures", model="model")
    first = by_name(report, "measures", model="model", sample=sample)
    assert {name: row.estimate for name, row in again.items()} == {name: row.estimate for name, row in first.items()}


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("settings", [{}, {"select": "backward"}, {"method": "lasso"}, {"method": "tree"}], ids=str)
def test_a_stored_model_predicts_again_exactly(tmp_path, kind, settings):
    new = EXTERNAL.assign(age=EXTERNAL.age.mask(EXTERNAL.noise > 1), stage=EXTERNAL.stage.mask(EXTERNAL.static > 1))
    report = fit(
        kind, f"{FULL} + rcs(noise, 4) + poly(static, 2):sex", external={"new": new}, missing="impute", **settings
    )
    assert_predicts_again(tmp_path, kind, report, new, missing="impute")


@pytest.mark.parametrize(
    ("kind", "settings"),
    [
        ("binary", {}),
        ("binary", {"prediction": "noise", "scale": "logit"}),
        ("survival", {"prediction": None, "equation": "0.03*age + 0.4*(sex == 'male')", "baseline_survival": 0.9}),
    ],
)
def test_a_stored_column_or_equation_predicts_again_exactly(tmp_path, kind, settings):
    assert_predicts_again(tmp_path, kind, score(kind, **settings), EXTERNAL, "validation")


@pytest.mark.parametrize("kind", KINDS)
def test_a_stored_recalibration_has_slope_one_on_its_own_data(tmp_path, kind):
    validated(kind).save(tmp_path / "results.json")
    rows = by_name(score(kind, results=tmp_path / "results.json", results_model="model/recalibrated"), "measures")
    assert_estimates(
        rows, {"calibration_slope": 1} | ({} if kind == "survival" else {"calibration_intercept": 0}), abs=1e-6
    )
