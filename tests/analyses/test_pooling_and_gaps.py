"""External samples pooled, and the outcome in incomplete rows, against values computed elsewhere."""

import numpy as np
import pytest
from clinic import clinic
from scipy.special import expit, logit
from scipy.stats import chi2_contingency
from statsmodels.stats.meta_analysis import combine_effects

import reportgen
from reportgen.results.analyses import PooledEstimate


def test_samples_that_agree_are_pooled_as_by_statsmodels():
    first, *others = (clinic(400, seed) for seed in (2, 4, 5))
    report = reportgen.score(first, outcome="died", prediction="risk", external=dict(zip("ab", others, strict=True)))
    rows = report.measures.query("name == 'c'")
    errors = rows["se"] / (rows["estimate"] * (1 - rows["estimate"]))
    expected = combine_effects(logit(rows["estimate"].to_numpy()), np.square(errors.to_numpy()))
    [pooled] = report.results.rows(PooledEstimate, name="c")
    assert (pooled.samples, pooled.tau) == (3, 0)
    assert pooled.estimate == pytest.approx(expit(expected.mean_effect_fe))
    assert pooled.heterogeneity_p == pytest.approx(expected.test_homogeneity().pvalue)


def test_one_sample_is_not_pooled():
    assert not reportgen.score(clinic(), outcome="died", prediction="risk").results.pooled


def test_the_outcome_of_incomplete_rows_is_tested_as_by_pearson():
    frame = clinic(500)
    gaps = np.random.default_rng(0).random(500) < 0.15 + 0.1 * frame["died"]
    report = reportgen.score(frame.assign(risk=frame["risk"].mask(gaps)), outcome="died", prediction="risk")
    [row] = report.results.completeness
    table = frame.groupby([gaps, "died"]).size().unstack()
    assert row.p_value == pytest.approx(chi2_contingency(table, correction=False).pvalue)
    assert (row.incomplete, row.observed_incomplete) == pytest.approx((gaps.sum(), frame["died"][gaps].mean()))
