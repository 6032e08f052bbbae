"""Censoring that follows the risk, and risks from a model without proportional hazards."""

import numpy as np
import pandas as pd
import pytest
from clinic import NO_RESAMPLING, codes, value
from outcomes.cohorts import HORIZON, followed, log_normal
from scipy.stats import chi2
from statsmodels.duration.hazard_regression import PHReg

import reportgen
from reportgen.kernels.censoring import Censoring, CensoringByRisk
from reportgen.kernels.follow_up import FollowUp

AS_COX_MODEL = {"equation": "log(-log(1 - risk))", "baseline_survival": np.exp(-1)}


def score(frame, **given):
    model = given or {"prediction": "risk"}
    return reportgen.score(frame, outcome="died", time="years", horizon=HORIZON, **model)


def test_weights_that_follow_the_risk_equal_those_of_a_cox_model_of_censoring():
    """In R, with follow-up cut at 5: f <- coxph(Surv(years, lost) ~ link); w <- (1 - lost) * exp(H(years-) *
    exp(coef(f) * link)) with H from basehaz(f, FALSE); then weighted.mean and concordance(y ~ risk, weights = w).
    Breslow's hazard differs from ours in the second order."""
    report = score(followed(1500, 1, dependence=1))
    [check] = report.results.censoring
    assert check.weighted
    assert check.p_value == pytest.approx(1.652296960e-96, rel=1e-4)
    assert check.risk_kaplan_meier == pytest.approx(0.2846015455)
    expected = {"oe_ratio": 1.0193354858, "brier": 0.1631333059, "auc": 0.8124223314}
    assert {name: value(report, "validation", name) for name in expected} == pytest.approx(expected, rel=2e-3)
    assert report.results.samples[0].observed == check.risk_weighted


@pytest.mark.parametrize("dependence", [-1, 1])
def test_the_true_model_is_not_called_wrong_under_such_censoring(dependence):
    report = score(followed(8000, 3, dependence))
    assert value(report, "validation", "oe_ratio") == pytest.approx(1, abs=0.04)
    assert "miscalibrated" not in codes(report)
    [finding] = report.findings.query("code == 'censoring_follows_risk'").itertuples()
    assert (finding.values["weighted"] > finding.values["kaplan_meier"]) == (dependence > 0)


@pytest.mark.parametrize(("rows", "dependence"), [(2000, 0), (30_000, 0.08)], ids=["independent", "too slight"])
def test_otherwise_kaplan_meier_stands(rows, dependence):
    report = score(followed(rows, 4, dependence))
    [check] = report.results.censoring
    assert (check.p_value < 0.001) == bool(dependence)
    assert not check.weighted
    assert report.results.samples[0].observed == check.risk_kaplan_meier
    assert "censoring_follows_risk" not in codes(report)


def test_the_test_of_censoring_is_that_of_a_cox_model_also_where_losses_tie_with_events():
    frame = followed(400, 1, dependence=0.2)
    frame["years"] = np.ceil(frame["years"] * 4) / 4
    is_lost = (frame["died"] == 0) & (frame["years"] < HORIZON)
    model = PHReg(frame["years"], np.log(-np.log1p(-frame[["risk"]])), is_lost.to_numpy(), ties="efron")
    ratio = 2 * (model.fit().llf - model.loglike(np.zeros(1)))
    assert score(frame).results.censoring[0].p_value == pytest.approx(chi2.sf(ratio, 1), rel=1e-6)


def test_censoring_after_the_horizon_is_not_looked_at():
    frame = followed(2000, 5)
    late = frame["years"] > HORIZON
    frame.loc[late, "years"] = HORIZON + 1 - frame["risk"]
    assert score(frame).results.censoring[0].p_value > 0.01


def test_with_equal_propensities_the_weights_are_kaplan_meiers_even_with_ties():
    frame = followed(300, 6).round({"years": 0}).sort_values("years")
    follow_up = FollowUp.cut(frame["years"].to_numpy(), frame["died"].to_numpy(), HORIZON)
    counts = np.random.default_rng(0).poisson(1, (3, 300)).astype(float)
    plain = Censoring(follow_up, counts)
    by_risk = CensoringByRisk(follow_up, counts, np.full(300, 2.5))
    assert by_risk.known == pytest.approx(plain.known)
    assert by_risk.event_pseudo_values * counts == pytest.approx(plain.event_pseudo_values * counts)


def test_intervals_under_such_censoring_hold_the_truth():
    rows = [score(followed(600, seed, 0.8)).results.measure("model", "validation", "oe_ratio") for seed in range(60)]
    assert sum(row.lower < 1 < row.upper for row in rows) >= 53


def test_a_column_of_risks_is_judged_at_the_horizon():
    """In R: v <- 1 - pseudo(survfit(Surv(years, died) ~ 1), 5); glm(v ~ link, gaussian("cloglog")); lowess(risk, v,
    iter = 0); and coxph(Surv(pmin(years, 5), died * (years <= 5)) ~ link) for the Cox slope."""
    frame = log_normal(600, 2)
    assert value(score(frame), "validation", "calibration_slope") == pytest.approx(1.14279648305)
    assert value(score(frame), "validation", "ici") == pytest.approx(0.03194941718, rel=1e-5)
    assert value(score(frame, **AS_COX_MODEL), "validation", "calibration_slope") == pytest.approx(1.156064811)


def test_true_risks_without_proportional_hazards_get_a_slope_of_one():
    frame = log_normal(20_000, 7)
    assert value(score(frame), "validation", "calibration_slope") == pytest.approx(1, abs=0.04)
    assert value(score(frame, **AS_COX_MODEL), "validation", "calibration_slope") > 1.08


def test_a_stored_recalibration_of_a_column_is_still_judged_at_the_horizon(tmp_path):
    frame = log_normal(600, 2)
    score(frame).save(tmp_path / "results.json")
    again = score(frame, results=tmp_path / "results.json", results_model="model/recalibrated")
    assert value(again, "validation", "calibration_slope") == pytest.approx(1)


def test_a_tree_is_judged_at_the_horizon_and_a_cox_formula_is_not():
    frames = [log_normal(800, seed) for seed in (8, 9)]
    settings = NO_RESAMPLING | {"horizon": HORIZON, "external": {"other": frames[1]}, "compare": "tree"}
    tests = reportgen.fit(frames[0], "Surv(years, died) ~ risk", **settings).tests
    joint = tests.query("name == 'calibration'")  # only a regression at the horizon has an intercept
    pd.testing.assert_series_equal(joint["model"], pd.Series(["tree"], joint.index, name="model"))
