"""A Cox model's low slope is blamed on overfitting only where optimism made it low."""

import numpy as np
import pandas as pd

import reportgen
from reportgen.results.judgements import Finding


def fitted(frame):
    return reportgen.fit(frame, "Surv(years, died) ~ .", horizon=1, bootstrap=40, folds=0, split=0, jobs=1)


def test_an_effect_that_grows_after_the_horizon_is_not_called_overfitting(tmp_path):
    random = np.random.default_rng(1)
    x = random.normal(size=2000)
    early, late = (random.exponential(2 * np.exp(-effect * x)) for effect in (0.4, 1))
    report = fitted(pd.DataFrame({"x": x, "years": np.where(early < 1, early, 1 + late), "died": np.arange(2000) > 0}))
    [finding] = report.results.rows(Finding, code="overfitting")
    assert "overfitting is not the main cause" in finding.text
    report.save(tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "its predictions appeared too extreme" in page
    assert "too extreme at the horizon" in page
    assert "overfitted" not in page


def test_a_cox_model_of_many_weak_predictors_is_overfitted():
    random = np.random.default_rng(2)
    frame = pd.DataFrame(random.normal(size=(150, 20))).add_prefix("x")
    years = random.exponential(np.exp(-0.5 * frame["x0"]))
    report = fitted(frame.assign(years=np.minimum(years, 1.2), died=years < 1.2))
    [finding] = report.results.rows(Finding, code="overfitting")
    assert "is overfitted" in finding.text
