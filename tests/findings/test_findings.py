"""Each finding appears where its rule says, and stays away where it does not."""

import numpy as np
import pandas as pd
import pytest
from clinic import NO_RESAMPLING, clinic, codes, noise, value
from scipy.special import expit, logit
from sklearn.ensemble import RandomForestClassifier

import reportgen
from reportgen.results.judgements import Finding
from reportgen.results.performance import HypothesisTest

LARGE = clinic(6000, 2)


def score(frame, **given):
    return reportgen.score(frame, outcome="died", prediction="risk", **given)


def fit(frame, formula="died ~ age + sex + log(marker)", **given):
    return reportgen.fit(frame, formula, **NO_RESAMPLING | given)


@pytest.mark.parametrize(
    ("shift", "stretch", "words"),
    [
        (0.3, 1.6, "too extreme"),
        (-0.2, 0.6, "too alike"),
        (0.5, 1, "too high on average"),
        (-0.5, 1, "too low on average"),
    ],
)
def test_miscalibration_is_named_in_the_right_direction(shift, stretch, words):
    report = score(LARGE.assign(risk=expit(shift + stretch * logit(LARGE.risk))))
    [finding] = report.results.rows(Finding, code="miscalibrated")
    assert words in finding.text


def test_a_significant_but_small_error_is_no_miscalibration():
    frame = clinic(60_000, 3)
    report = score(frame.assign(risk=expit(1.08 * logit(frame.risk))))
    assert report.results.rows(HypothesisTest, name="calibration")[0].p_value < 0.001
    assert "calibration_close" in codes(report)


def test_a_small_sample_is_inconclusive_not_well_calibrated():
    assert {"calibration_inconclusive", "few_events"} <= codes(score(clinic(60)))


def test_apparent_performance_gets_no_verdict():
    assert codes(fit(LARGE)) == {"not_validated"}


def test_overfitting():
    frame = noise(300, 25, 1).assign(age=clinic().age, died=clinic().died)
    assert {"overfitting", "few_events"} <= codes(fit(frame, "died ~ .", bootstrap=100))
    assert "overfitting" not in codes(fit(LARGE, bootstrap=50))


def test_a_subgroup_that_is_truly_worse_is_found():
    west = LARGE.ward == "west"
    shuffled = LARGE.risk.where(~west, np.random.default_rng(0).permutation(LARGE.risk))
    [finding] = score(LARGE.assign(risk=shuffled), subgroups="ward").results.rows(Finding, code="subgroup_worse")
    assert "from the west ward" in finding.text


def test_noise_among_many_subgroups_is_not():
    def flagged(seed):
        random = np.random.default_rng(seed)
        groups = {f"g{place}": random.integers(0, 4, 600) for place in range(6)}
        return "subgroup_worse" in codes(score(clinic(600, seed).assign(**groups), subgroups=list(groups)))

    assert sum(map(flagged, range(20))) <= 3


def test_clusters_that_differ():
    centre = LARGE.index % 8
    assert "heterogeneous_clusters" not in codes(score(LARGE.assign(centre=centre), cluster="centre"))
    shifted = LARGE.assign(centre=centre, risk=expit(logit(LARGE.risk) + (centre - 3.5) / 4))
    assert "heterogeneous_clusters" in codes(score(shifted, cluster="centre"))


def test_a_band_that_understates_the_risk():
    assert "band_understated" not in codes(score(LARGE, bands=[0.2, 0.5]))
    assert "band_understated" in codes(score(LARGE.assign(risk=LARGE.risk**1.5), bands=[0.2, 0.5]))


def test_copied_rows_are_found_and_stay_in():
    report = fit(clinic(), external={"other": pd.concat([clinic(100, 1), clinic()[:12]])})
    assert "12 rows of its 112" in report.results.rows(Finding, code="shared_rows")[0].text


@pytest.mark.parametrize("formula", ["died ~ sex + ward", "died ~ age + sex", "died ~ age + sex + ward"])
@pytest.mark.parametrize("rows", [200, 3000])
def test_chance_matches_of_coarse_columns_are_not_copies(formula, rows):
    assert "shared_rows" not in codes(fit(clinic(rows), formula, external={"other": clinic(1000, 1)}))


def test_values_beyond_those_of_development():
    other = clinic(200, 1)
    report = fit(clinic(), external={"alike": other, "older": other.assign(age=other.age + 25)})
    assert [each.sample for each in report.results.rows(Finding, code="outside_range")] == ["older"]
    assert [each.sample for each in report.results.rows(Finding, code="population_shift")] == ["older"]


def test_a_curve_taken_for_a_line():
    assert "non_linear" not in codes(fit(LARGE, "pressure ~ age + sex"))
    assert "non_linear" in codes(
        fit(LARGE.assign(pressure=LARGE.pressure + (LARGE.age - 60) ** 2 / 20), "pressure ~ age + sex")
    )


def test_few_at_risk_at_the_horizon():
    assert "few_at_risk" not in codes(fit(clinic(), "Surv(years, status) ~ age", horizon=3))
    assert "few_at_risk" in codes(fit(clinic(), "Surv(years, status) ~ age", horizon=10))


@pytest.mark.parametrize(
    "how",
    [{"select": "backward"}, {"method": "lasso"}, {"method": "tree"}, {"method": RandomForestClassifier(20)}],
    ids=["selection", "lasso", "tree", "forest"],
)
def test_on_pure_noise_page_one_leads_with_a_c_near_a_half(how):
    reports = [
        reportgen.fit(noise(300, 15, seed), "died ~ .", bootstrap=10, split=0, jobs=1, **how) for seed in range(5)
    ]
    assert {each.results.models[0].evidence for each in reports} == {("cross_validation",)}
    assert np.mean([value(each, "cross_validation", "c") for each in reports]) == pytest.approx(0.5, abs=0.04)
    assert not any(each.coefficients.p_value.notna().any() for each in reports)


def test_unstable_predictions():
    assert "unstable_predictions" in codes(fit(clinic(80), bootstrap=50))
    assert "unstable_predictions" not in codes(fit(LARGE, bootstrap=50))


def test_an_update_that_the_closed_test_chose():
    [finding] = score(LARGE.assign(risk=expit(2 * logit(LARGE.risk)))).results.rows(Finding, code="update_chosen")
    assert "fits better with a new intercept and slope" in finding.text


def test_a_tiny_cluster_of_events_alone_does_not_make_the_others_differ():
    frame = clinic(400).assign(centre=np.arange(400) % 8)
    frame.loc[frame.query("died == 1 and 0.3 < risk < 0.4").index[:5], "centre"] = 9
    assert "heterogeneous_clusters" not in codes(score(frame, cluster="centre"))
