"""The short cuts that refits take on many rows, against statsmodels and against refits that take none."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from reference import engine
from scipy.special import expit

from reportgen.kernels import newton
from reportgen.kernels.draws import Units
from reportgen.models import regression

ROWS = 9000
COLUMNS = [f"x{place}" for place in range(12)]
RIGHT = " + ".join(COLUMNS)


@pytest.fixture(scope="module")
def cohort():
    random = np.random.default_rng(1)
    frame = pd.DataFrame(random.uniform(-2, 2, (ROWS, len(COLUMNS))), columns=COLUMNS)
    frame["known"] = random.normal(size=ROWS) / 2
    signal = frame[COLUMNS].to_numpy() @ np.resize([0.3, -0.2], len(COLUMNS)) + frame["known"]
    return frame.assign(disease=(random.random(ROWS) < expit(signal)).astype(int), pressure=signal + frame["x0"] ** 2)


def resamples(count):
    return Units.of(np.zeros(ROWS, int), None).bootstrap(1, range(count))


def refitted(kind, right, data, counts, **settings):
    return engine.refit(engine.analysis(kind, right, data, **settings)[1], counts)


@pytest.mark.parametrize(
    ("kind", "outcome", "family"),
    [("binary", "disease", sm.families.Binomial()), ("continuous", "pressure", sm.families.Gaussian())],
)
def test_refits_in_stretches_of_rows_equal_statsmodels(cohort, kind, outcome, family, monkeypatch):
    monkeypatch.setattr(newton, "_STRETCH_CELLS", 4000)
    counts = resamples(3)
    refits = refitted(kind, f"{RIGHT} + offset(known)", cohort, counts)
    design = sm.add_constant(cohort[COLUMNS].to_numpy())
    for link, own in zip(refits.predictions.link, counts, strict=True):
        expected = sm.GLM(cohort[outcome], design, family, cohort["known"], freq_weights=own).fit(tol=1e-12)
        np.testing.assert_allclose(link, design @ expected.params + cohort["known"], atol=1e-6)


def test_single_precision_changes_no_refit(cohort, monkeypatch):
    counts = resamples(8)
    rough = refitted("binary", RIGHT, cohort, counts).predictions.link
    monkeypatch.setattr(regression, "_WIDE", 100)
    exact = refitted("binary", RIGHT, cohort, counts).predictions.link
    assert 0 < np.abs(rough - exact).max() < 1e-11


@pytest.mark.parametrize(("rare_rows", "settings"), [(4, {}), (300, {"id": "patient"})], ids=["rows", "one subject"])
def test_a_resample_without_a_rare_level_is_still_rescued(cohort, rare_rows, settings):
    is_rare = np.arange(ROWS) < rare_rows
    data = cohort.assign(rare=is_rare.astype(int), patient=np.where(is_rare, 0, cohort.index))
    data.loc[:3, "disease"] = [0, 1, 0, 1]
    counts = np.array([~is_rare, np.ones(ROWS)])
    assert refitted("binary", f"{RIGHT} + rare", data, counts, **settings).rescued.tolist() == [True, False]


def test_separation_in_a_resample_is_seen_in_single_precision(cohort, monkeypatch):
    data = cohort.assign(safe=(cohort.index < 2000).astype(int))
    data.loc[:1999, "disease"] = [1] + [0] * 1999
    counts = resamples(8)
    rough = refitted("binary", f"{RIGHT} + safe", data, counts)
    monkeypatch.setattr(regression, "_WIDE", 100)
    own = refitted("binary", f"{RIGHT} + safe", data, counts)
    assert rough.rescued.any()
    assert rough.rescued.tolist() == (counts[:, 0] == 0).tolist()
    np.testing.assert_allclose(rough.predictions.value, own.predictions.value, atol=1e-6)
