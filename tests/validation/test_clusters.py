"""Errors that allow for clusters, and the pooling of small ones, against brute force."""

import numpy as np
import pandas as pd
import pytest
from reference.studies import by_name, close
from scipy import special, stats

import reportgen
from reportgen.results.performance import Heterogeneity, SubgroupDifference


def wards(sizes, spread=0.8, rate=-1.0, seed=0):
    """`risk` is right but for the effect of the ward."""
    random = np.random.default_rng(seed)
    ward = np.repeat(np.arange(len(sizes)), sizes)
    x = random.normal(size=len(ward))
    effects = spread * random.normal(size=len(sizes))
    died = random.random(len(ward)) < special.expit(rate + x + effects[ward])
    side = random.choice(["left", "right"], len(ward))
    return pd.DataFrame({"ward": ward, "x": x, "side": side, "risk": special.expit(rate + x), "died": died * 1})


def scored(data, **settings):
    return reportgen.score(data, outcome="died", prediction="risk", cutoffs=[0.3], **settings)


def brier(data):
    return np.mean((data.died - data.risk) ** 2)


def jackknife(data, statistic, column="ward"):
    left_out = np.array([statistic(data[data[column] != each]) for each in data[column].unique()])
    return np.sqrt(np.sum((left_out - statistic(data)) ** 2) * (1 - 1 / len(left_out)))


def test_the_error_is_the_jackknife_over_clusters_with_bell_and_mccaffreys_degrees_of_freedom():
    data = wards([400, 100, 100, 200, 150, 300], spread=1.5)
    row = by_name(scored(data, cluster="ward"), "measures")["brier"]
    shares = data.ward.value_counts(normalize=True).to_numpy()
    scaled = (np.diag(shares) - np.outer(shares, shares)) / np.sqrt(np.outer(1 - shares, 1 - shares))
    eigenvalues = np.linalg.eigvalsh(scaled)
    df = eigenvalues.sum() ** 2 / np.sum(eigenvalues**2)
    se = jackknife(data, brier)
    assert (row.estimate, row.se, row.df) == close((brier(data), se, df))
    assert row.upper == close(brier(data) * np.exp(stats.t.ppf(0.975, df) * se / brier(data)))


def test_few_subjects_are_treated_as_few_clusters():
    data = wards([30] * 10)
    row = by_name(scored(data, id="ward"), "measures")["brier"]
    assert (row.se, row.df) == close((jackknife(data, brier), 9))


def test_clusters_widen_all_but_the_apparent_intervals_and_move_no_estimate():
    data = wards([80] * 8, spread=1.0)
    settings = {"external": {"later": wards([80] * 8, seed=1)}, "bootstrap": 20, "split": 0.3, "subgroups": ["side"]}
    plain = reportgen.fit(data, "died ~ x", jobs=1, **settings).results
    clustered = reportgen.fit(data, "died ~ x", jobs=1, cluster="ward", **settings).results
    assert clustered.coefficients == plain.coefficients
    for row in plain.measures:
        other = clustered.measure(row.model, row.sample, row.name, row.at, row.group)
        assert other.estimate == close(row.estimate)
        if row.sample == "apparent":
            assert other == row
        elif row.se:
            assert other.se >= row.se * (1 - 1e-9)
            assert 1 < other.df <= 7
        if row.name == "oe_ratio" and row.sample != "apparent" and row.group is None:
            assert other.se > 1.2 * row.se


def test_tests_keep_their_level_where_wards_differ_but_the_risks_are_right_on_average():
    """The mean risk is a half, so the effects cancel. A test that ignored the wards would reject about half."""
    p_values = []
    for seed in range(40):
        tests = by_name(scored(wards([150] * 6, rate=0, seed=seed), cluster="ward"), "tests")
        p_values.append(tests["intercept"].p_value)
    assert np.mean(np.array(p_values) < 0.05) <= 0.15


def test_a_contrast_within_wards_is_free_of_their_effects():
    data = wards([200] * 8, spread=1.5)

    def gap(rows):
        return brier(rows[rows.side == "left"]) - brier(rows[rows.side == "right"])

    def contrast(**settings):
        results = scored(data, subgroups=["side"], **settings).results
        return results.rows(SubgroupDifference, name="brier", group="side=left")[0]

    assert contrast(cluster="ward").se == close(max(jackknife(data, gap), contrast().se), rel=0.1)


def test_wards_with_two_events_are_pooled_over_all_rows():
    data = wards([20] * 100, spread=0, rate=-2.5)
    report = scored(data, cluster="ward")
    pooled = by_name(report, "measures", group="pooled")
    pairs = data[data.died == 1].merge(data[data.died == 0], on="ward")
    assert pooled["oe_ratio"].estimate == close(data.died.sum() / data.risk.sum())
    assert pooled["c"].estimate == close(np.mean(pairs.risk_x > pairs.risk_y))
    assert {(row.method, row.clusters, row.tau) for row in report.results.heterogeneity} == {("all_rows", 100, None)}


@pytest.mark.parametrize("seed", [1, 2])
def test_one_small_ward_leaves_the_spread_of_the_large_ones(seed):
    data = wards([300] * 6 + [4], spread=0.5, seed=seed)
    [large] = scored(data[data.ward < 6], cluster="ward").results.rows(Heterogeneity, name="oe_ratio")
    [mixed] = scored(data, cluster="ward").results.rows(Heterogeneity, name="oe_ratio")
    assert (large.method, mixed.method, mixed.spread_clusters) == ("random_effects", "all_rows", 6)
    assert mixed.tau == close(large.tau)
