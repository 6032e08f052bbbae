"""The calculator in Chromium gives what the stored model gives in Python, and the intervals that R gives."""

import json

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from reference import studies
from reference.studies import DEVELOPMENT, EXTERNAL

from reportgen.formula import functions
from reportgen.formula.operations import FUNCTIONS, OPERATORS
from reportgen.formula.parser import parse
from reportgen.predicting.new_rows import predict_rows
from reportgen.results.json import results_json

SPLINE = "rcs(age, c(45, 55, 65, 75)) * sex + log(marker) + stage"
# Between them, these and DERIVED hold every function and operator: see the last test.
FORMULAS = [
    "rcs(age, 4) * sex + log(marker) + stage",
    "ns(age, 3) * sex + bs(marker, df = 5) + relevel(stage, ref = 'II')",
    "lsp(age, c(50, 65)) + pol(noise, 3) + poly(marker, 3) + poly(static, 2, raw = TRUE)",
    "rcs(age, 3) + rcs(marker, 3) + rcs(age, 3) %ia% rcs(marker, 3) + offset(noise / 4)",
    "cut(age, c(-Inf, 50, 62, Inf)) + factor(fold) + sex:marker + factor(noise > 0) + stage*site",
    "scale(age) + I(noise - mean(noise)) + sqrt(marker) + exp(-static) + abs(noise) + log(marker, 2):sex",
    "log2(marker) + log10(age) + log1p(marker) + round(noise, 1) + floor(age / 10) + ceiling(static) + round(age / 4)",
    "pmin(age, 60) + pmax(noise, static, 0) + ifelse(sex == 'male', age, -age)^2 + as.numeric(marker) + I(static^2)",
    "I(age >= 60 & sex != 'male') + I(noise < 0 | stage %in% c('I', 'II')) + I(!(static <= 0)):age + I(fold %in% 1:2)",
    "I(cut(age, c(0, 55, 120), labels = c('y', 'o')) == 'o') + ifelse(static > 0, site, 'none') + I(fold == 2)"
    " + cut(noise, c(-9, 0, 1, 9), labels = FALSE, right = FALSE)",
]
DERIVED = {
    "years_old": "(seen - born) / 365.25",
    "late": "as.Date(seen) >= '2020-06-15' | seen %in% c('2019-02-03', '2019-05-05')",
    "waited": "pmax(seen, '2020-01-01') - ifelse(sex == 'male', seen, '2019-01-01') + year(born) / 10",
    "season": "quarter(seen) > '2019-Q4' & month(seen) != '2020-07'",
    "period": "quarter(ifelse(seen < '2020-01-01', '2019-01-01', as.Date('2020-04-01')))",
    "untested": "is.na(assay) & marker < Inf",
    "tested": "ifelse(is.na(assay), 0, log(assay))",
    "band": "cut(years_old, c(0, 55, 65, Inf), right = FALSE, labels = c('young', 'middle', 'old'))",
    "marker": "marker * 18",
    "side": "site",
    "same": "stage == earlier",
}


def raw(sample):
    random = np.random.default_rng(len(sample))
    seen = pd.Timestamp("2019-01-01") + pd.to_timedelta(random.integers(0, 700, len(sample)), "D")
    born = seen - pd.to_timedelta((sample["age"].to_numpy() * 365.25).round() + 100, "D")
    return sample.drop(columns="age").assign(
        seen=seen.strftime("%Y-%m-%d"),
        born=born.strftime("%Y-%m-%d"),
        assay=np.where(random.random(len(sample)) < 0.3, np.nan, random.lognormal(size=len(sample)).round(2)),
        earlier=random.permutation(sample["stage"].to_numpy()),
    )


def in_python(report, rows, model=None):
    return predict_rows(results_json(report.results), rows, model=model).table["prediction"].to_numpy()


def assert_agree(page, report, rows=EXTERNAL, model=None):
    expected = in_python(report, rows, model)
    assert np.unique(expected[np.isfinite(expected)]).size > 1
    page.open(report)
    if model:
        page.choose(model)
    np.testing.assert_allclose(page.enter(rows[page.columns])["prediction"], expected, rtol=1e-9)


@pytest.mark.parametrize("formula", FORMULAS)
def test_every_form_of_formula(page, formula):
    far = EXTERNAL[:6].assign(age=[1, 20, 110, 130, 55, 62], marker=[1e-3, 40, 0, -1, 1, 1], fold=[1, 2, 3, 1, 2, 1])
    assert_agree(page, studies.fit("continuous", formula), pd.concat([EXTERNAL.assign(fold=2), far]))


@pytest.mark.parametrize("kind", studies.KINDS)
@pytest.mark.parametrize("settings", [{}, {"method": "tree"}, {"method": "lasso"}, {"select": "backward"}])
def test_every_outcome_and_method(page, kind, settings):
    twice = pd.concat([DEVELOPMENT, DEVELOPMENT])  # so that every tree splits
    assert_agree(page, studies.fit(kind, f"{SPLINE} + noise", twice, **settings))


@pytest.mark.parametrize("kind", studies.ONE_CAUSE)
def test_intervals_are_those_of_r(page, kind):
    """predict.glm, predict.lm and survfit(conf.type = "log-log"), in predictions.R."""
    shown = page.open(studies.fit(kind, SPLINE)).enter(EXTERNAL[:8])
    pd.testing.assert_frame_equal(shown, pd.DataFrame(studies.from_r("predictions")[kind]), check_like=True, rtol=1e-6)


@pytest.mark.parametrize("kind", ["binary", "survival"])
def test_intervals_allow_for_rows_that_share_a_subject(page, kind):
    """rms::robcov, and riskRegression::predictCox(iid = TRUE) added up by patient, in predictions.R."""
    untied = DEVELOPMENT.assign(years=DEVELOPMENT["years"] - 1e-6 * np.arange(1, len(DEVELOPMENT) + 1))
    shown = page.open(studies.fit(kind, "age + sex", untied, id="patient")).enter(EXTERNAL[:8])
    expected = pd.DataFrame(studies.from_r("predictions")[f"{kind}_by_patient"])
    pd.testing.assert_frame_equal(shown, expected, check_like=True, rtol=1e-6)


@pytest.mark.parametrize(
    ("kind", "settings"),
    [
        ("binary", {"equation": "-3 + 0.04*age + 0.5*(sex == 'male') - log(marker) + 0.3*(stage %in% c('II', 'III'))"}),
        ("binary", {"equation": "100 / (1 + exp(3 - 0.04*age - 0.5*(sex == 'male')))"}),
        ("survival", {"equation": "0.03*(age - 60) + 0.4*(site == 'left')", "baseline_survival": 0.6}),
        ("survival", {"equation": "1 - 0.6^exp(0.03*(age - 60))", "baseline_survival": 0.6}),
        ("continuous", {"equation": "100 + age/2 - 3*disease"}),
    ],
)
def test_published_equations(page, kind, settings):
    assert_agree(page, studies.score(kind, prediction=None, **settings))


@pytest.mark.parametrize("kind", ["binary", "competing"])
def test_derived_columns_are_computed_from_the_raw_inputs(page, kind):
    levels = {"band": {"Under 65": ["young", "middle"], "Older": "old"}, "untested": {"Done": False, "Not done": True}}
    report = studies.fit(kind, " + ".join(DERIVED), raw(DEVELOPMENT), derive=DERIVED, levels=levels)
    rows = raw(EXTERNAL)
    expected = in_python(report, rows)
    shown = page.open(report).enter(rows.rename(columns={"site": "side"}))
    assert set(page.columns) == {"seen", "born", "sex", "assay", "marker", "side", "stage", "earlier"}
    assert np.isfinite(expected).all()
    np.testing.assert_allclose(shown["prediction"], expected, rtol=1e-9)


def test_levels_are_offered_by_the_names_that_the_study_gave_them(page):
    names = {"I": "Early", "II": "Early", "III": "Late"}
    levels = {"stage": {"Early": ["I", "II"], "Late": "III"}, "fold": {"First": 1, "Later": [2, 3, 4, 5]}}
    report = studies.fit("binary", "age + stage + fold + twice", derive={"twice": "fold^2"}, levels=levels)
    shown = page.open(report).enter(DEVELOPMENT.assign(stage=DEVELOPMENT["stage"].map(names)))
    np.testing.assert_allclose(shown["prediction"], in_python(report, DEVELOPMENT), rtol=1e-9)


def test_labelled_columns_compare_with_their_codes_or_labels(page, tmp_path):
    labels = {"smoker": {1: "No", 2: "Yes"}, "grade": {1: "Mild", 2: "Fair", 5: "Grave"}}
    coded = DEVELOPMENT.assign(smoker=1.0 + (DEVELOPMENT["noise"] > 0), grade=np.resize([1.0, 2, 5], len(DEVELOPMENT)))
    pyreadstat.write_sav(coded, tmp_path / "coded.sav", variable_value_labels=labels)
    formula = "I(smoker == 2):age + as.numeric(grade) + ifelse(smoker, static, 0) + grave"
    report = studies.fit("binary", formula, tmp_path / "coded.sav", derive={"grave": "grade > 'Fair'"})
    shown = page.open(report).enter(coded.assign(**{name: coded[name].map(each) for name, each in labels.items()}))
    np.testing.assert_allclose(shown["prediction"], in_python(report, tmp_path / "coded.sav"), rtol=1e-9)


def test_a_model_stored_by_an_earlier_study(page, tmp_path):
    studies.fit("competing", SPLINE).save(tmp_path / "earlier.json")
    assert_agree(page, studies.score("competing", results=tmp_path / "earlier.json"))
    assert "cannot warn of values outside its development range" in page.text()


def test_a_stored_model_asks_for_the_raw_inputs_that_it_carries(page, tmp_path):
    derive = {name: DERIVED[name] for name in ("years_old", "band")}
    studies.fit("binary", "band + sex", raw(DEVELOPMENT), derive=derive).save(tmp_path / "earlier.json")
    assert_agree(page, studies.score("binary", raw(EXTERNAL), results=tmp_path / "earlier.json"), raw(EXTERNAL))
    assert page.columns == ["seen", "born", "sex"]


def test_a_recalibrated_model(page, tmp_path):
    studies.score("binary", prediction=None, equation="-6 + 0.1*age + (sex == 'male')").save(tmp_path / "first.json")
    models = json.loads((tmp_path / "first.json").read_text())["models"]
    name = next(each["name"] for each in models if each["predictor"]["kind"] == "recalibrated")
    assert_agree(page, studies.score("binary", results=tmp_path / "first.json", results_model=name))


@pytest.mark.parametrize("kind", studies.ONE_CAUSE)
@pytest.mark.parametrize("model", ["model/shrunk", "model/points"])
def test_the_shrunk_model_and_the_points_chart(page, kind, model):
    assert_agree(page, studies.fit(kind, SPLINE, points=True, bootstrap=50), model=model)
    assert "derived from another" in page.text("form:not([hidden]) .notes")


def test_hours_between_two_times(page):
    def timed(sample):
        left = pd.Timestamp("2020-03-28") + pd.to_timedelta((sample["marker"] * 600).round(), "min")
        return sample.assign(came="2020-03-27T22:30", left=left.dt.strftime("%Y-%m-%dT%H:%M"))

    report = studies.fit("binary", "age + hours", timed(DEVELOPMENT), derive={"hours": "24 * (left - came)"})
    assert_agree(page, report, timed(EXTERNAL))


def test_a_text_with_many_values_is_offered_only_as_those_that_are_named(page):
    coded = DEVELOPMENT.assign(code=[f"K{each % 40}x" for each in range(len(DEVELOPMENT))])
    report = studies.fit("binary", "age + named", coded, derive={"named": "code %in% c('K1x', 'K2x')"})
    rows = pd.DataFrame({"age": 60.0, "code": ["K1x", "K2x", "K3x"]})
    shown = page.open(report).enter(rows.replace("K3x", "Any other"))
    np.testing.assert_allclose(shown["prediction"], in_python(report, rows), rtol=1e-9)
    assert "K3x" not in page.path.read_text()


def test_the_formula_language_has_nothing_that_these_tests_leave_untried():
    """So a new function fails here until the script computes it as Python does."""
    nodes = [node for text in [*FORMULAS, *DERIVED.values()] for node in parse(text, "formula").walk()]
    tried = {node.name for node in nodes if node.kind == "call"} | {each for node in nodes for each in node.operators}
    assert {*functions._SIGNATURES, *functions._VARIADIC, *FUNCTIONS, *OPERATORS} - tried == {
        "Surv",  # see test_horizons
        "strata",  # likewise
        "duplicated",  # refused in a formula and a derived column: see test_repeated_rows
    }
