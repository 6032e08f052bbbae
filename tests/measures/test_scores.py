"""Measures, intervals and tests of fixed predictions against R. The calls are in reference/scores.R and common.R."""

import math
from functools import cache

import pytest
from reference.studies import (
    EXTERNAL,
    KINDS,
    ONE_CAUSE,
    RISKS,
    THRESHOLDS,
    assert_estimates,
    assert_fields,
    by_name,
    close,
    column,
    fit,
    from_r,
    score,
    untied,
)

from reportgen.results.performance import CurvePoint

R = from_r("scores")
SCORE_DIVISOR = (200 / 199) ** 0.5  # Score divides the squared influence values by n - 1
AS_COX_MODEL = {"prediction": None, "equation": "log(-log(1 - risk))", "baseline_survival": math.exp(-1)}


@cache
def scored(kind, **settings):
    """R's survival values are those of a model with proportional hazards, which a column of risks is not."""
    return score(kind, **settings | (AS_COX_MODEL if kind == "survival" else {}))


@cache
def compared(kind):
    return score(kind, prediction=["risk", "rival"])


def cases(section):
    return [(kind, name) for kind in KINDS for name in R[kind].get(section, ())]


@pytest.mark.parametrize("kind", KINDS)
def test_every_measure_equals_its_definition(kind):
    rows = by_name(scored(kind), "measures")
    assert set(rows) == set(R[kind]["estimates"])
    assert_estimates(rows, R[kind]["estimates"])


@pytest.mark.parametrize("kind", KINDS)
def test_measures_equal_val_prob_concordance_and_score(kind):
    assert_estimates(by_name(scored(kind), "measures"), R[kind]["packaged"])


@pytest.mark.parametrize(("kind", "name"), cases("intervals"))
def test_interval(kind, name):
    assert_fields(by_name(scored(kind), "measures")[name], R[kind]["intervals"][name])


@pytest.mark.parametrize(("kind", "name"), cases("untied_se"))
def test_errors_at_the_horizon_equal_score(kind, name):
    se = by_name(score(kind, untied(EXTERNAL)), "measures")[name].se
    assert se * SCORE_DIVISOR == close(R[kind]["untied_se"][name], rel=1e-3)


@pytest.mark.parametrize(("kind", "name"), cases("tests"))
def test_test(kind, name):
    assert_fields(by_name(scored(kind), "tests")[name], R[kind]["tests"][name], abs=0)


def test_hosmer_lemeshow_loses_two_degrees_on_the_development_data():
    assert_fields(by_name(fit("binary"), "tests")["hosmer_lemeshow"], R["binary"]["apparent_hosmer_lemeshow"])


@pytest.mark.parametrize("kind", ["binary", "survival"])
def test_paired_difference_in_c_equals_roc_test_and_concordance(kind):
    assert_fields(by_name(compared(kind), "differences", model="rival", against="risk")["c"], R[kind]["difference"])


def test_c_difference_equals_roc_test():
    assert_fields(by_name(compared("binary"), "tests", model="rival")["c_difference"], R["binary"]["c_difference"])


@pytest.mark.parametrize(("kind", "name"), cases("untied_differences"))
def test_paired_differences_at_the_horizon_equal_score(kind, name):
    row = by_name(score(kind, untied(EXTERNAL), prediction=["risk", "rival"]), "differences")[name]
    assert row.estimate == close(R[kind]["untied_differences"][name]["estimate"])
    assert row.se * SCORE_DIVISOR == close(R[kind]["untied_differences"][name]["se"], rel=1e-3)


@pytest.mark.parametrize("kind", ONE_CAUSE)
def test_errors_by_subject_equal_the_cluster_sandwich(kind):
    rows = by_name(scored(kind, id="patient"), "measures")
    expected = R[kind]["clustered_se"]
    assert {name: rows[name].se for name in expected} == close(expected)


def test_error_of_c_by_subject_is_obuchowskis():
    """But for the small-sample factor on the covariance of cases and controls, here the geometric mean of theirs."""
    assert by_name(score("binary", id="patient"), "measures")["c"].se == close(R["binary"]["obuchowski"], rel=1e-3)


def test_follow_up_equals_survfit():
    expected = {field: R["survival"][field] for field in ("observed", "at_risk", "median_follow_up")}
    assert_fields(scored("survival").results.samples[0], expected)


@pytest.mark.parametrize("kind", RISKS)
def test_decision_curve(kind):
    curve = {point.x: point.y for point in scored(kind).results.rows(CurvePoint, name="decision")}
    assert [curve[each] for each in THRESHOLDS] == close(R["decision"][kind])


def test_bands_and_jeffreys():
    bands = score("binary", bands=[0.2, 0.5]).results.bands
    for field, expected in R["bands"].items():
        assert column(bands, field) == close(expected), field


def test_a_band_with_censoring():
    assert_fields(score("survival", bands=[0.2, 0.5]).results.bands[2], R["survival"]["high_band"])


def test_subgroups_and_their_differences():
    report, expected = score("binary", subgroups=["stage"]), R["groups"]
    for level, values in expected["stages"].items():
        assert_fields(by_name(report, "measures", group=f"stage={level}")["c"], values)
    assert_fields(by_name(report, "subgroup_differences", group="stage=I")["c"], expected["first_against_others"])
    assert_fields(by_name(report, "tests", group="stage:c")["heterogeneity"], expected["heterogeneity"])


def test_clusters_are_pooled_as_by_metafor():
    pooled = by_name(score("binary", cluster="centre"), "measures", group="pooled")
    for name, expected in R["groups"]["pooled"].items():
        assert_fields(pooled[name], expected)
