"""Fitted models and their checks against R. The calls are in reference/models.R."""

import re
from functools import cache

import numpy as np
import pytest
from reference import engine
from reference.studies import (
    DEVELOPMENT,
    EXTERNAL,
    FULL,
    ONE_CAUSE,
    SMALL,
    WIDE,
    assert_estimates,
    assert_fields,
    by_name,
    close,
    column,
    fit,
    from_r,
    repeated,
    run,
    untied,
)

from reportgen.errors import InputError
from reportgen.results.analyses import SampleSize
from reportgen.results.models import Coefficient
from reportgen.results.performance import HypothesisTest

R = from_r("models")
each_family = pytest.mark.parametrize("kind", ONE_CAUSE)


@cache
def analysed(kind):
    return engine.analysis(kind, external={"new": EXTERNAL})


def coefficients(report, model="model"):
    return report.results.rows(Coefficient, model=model)


def assert_table(rows, expected):
    for field, values in expected.items():
        assert column(rows, field) == close(values), field


@each_family
def test_coefficients_and_fit_equal_glm_lm_and_coxph(kind):
    report, expected = analysed(kind)[0], R["fits"][kind]
    assert_table(coefficients(report), expected["coefficients"])
    assert_estimates(by_name(report, "measures", sample="apparent"), expected["fit"])
    assert_fields(by_name(report, "tests", sample="apparent")["model"], expected["model"], abs=0)


@each_family
def test_predictions_in_new_data_equal_predict_and_survfit(kind):
    assert engine.predictions(analysed(kind)[1], "new") == close(R["fits"][kind]["predictions"])


def test_baseline_survival_equals_survfit():
    assert analysed("survival")[0].results.models[0].baseline_survival == close(
        R["fits"]["survival"]["baseline_survival"]
    )


@pytest.mark.parametrize(("cause", "name"), [(0, "model"), (1, "model/cause=2")])
def test_cause_specific_models_equal_csc(cause, name):
    report, expected = analysed("competing")[0], R["fits"]["competing"]
    assert_table(coefficients(report, name), expected["coefficients"][cause])
    assert_estimates(by_name(report, "measures", model=name, sample="apparent"), expected["fit"][cause])


def test_absolute_risks_with_a_competing_event():
    risks = engine.predictions(analysed("competing")[1], "new")
    assert risks == close(R["fits"]["competing"]["predictions"])


def test_absolute_risks_without_ties_follow_survfit_and_csc():
    """CSC takes a product limit, not an exponential."""
    risks = engine.predictions(
        engine.analysis("competing", data=untied(DEVELOPMENT), external={"new": EXTERNAL})[1], "new"
    )
    assert risks == close(R["fits"]["competing"]["untied_survfit"], abs=1e-6)
    assert risks == close(R["fits"]["competing"]["untied_csc"], abs=1e-2)


@each_family
@pytest.mark.parametrize("order", [1, -1])
def test_nested_test_equals_anova_whichever_model_is_first(tmp_path, kind, order):
    report = run(tmp_path, kind, dict([("small", SMALL), ("large", FULL)][::order]))
    [test] = report.results.rows(HypothesisTest, name="nested")
    assert (test.model, test.against) == ("large", "small")
    assert_fields(test, R["fits"][kind]["nested"], abs=0)


def test_models_that_are_not_nested_get_no_nested_test(tmp_path):
    assert not run(tmp_path, "binary", {"one": "marker", "other": FULL}).results.rows(HypothesisTest, name="nested")


@each_family
def test_linearity_equals_the_score_test_of_a_spline(kind):
    assert_fields(by_name(analysed(kind)[0], "tests", group="age")["linearity"], R["fits"][kind]["linearity"])


@each_family
def test_largest_dfbetas(kind):
    assert analysed(kind)[0].results.influence[0].largest == close(R["fits"][kind]["influence"])


def test_dfbetas_of_an_outlier_equals_leaving_it_out():
    data = DEVELOPMENT.assign(age=DEVELOPMENT.age.mask(DEVELOPMENT.index == 5, 600))
    report = fit("continuous", SMALL, data)
    whole, without = coefficients(report)[1], coefficients(fit("continuous", SMALL, data.drop(5)))[1]
    assert report.results.influence[0].largest == close(abs(whole.estimate - without.estimate) / whole.se)


def test_constant_variance_is_koenkers_test():
    test = by_name(analysed("continuous")[0], "tests", sample="apparent")["constant_variance"]
    assert_fields(test, R["fits"]["continuous"]["constant_variance"])


def test_proportional_hazards_equals_cox_zph():
    tests = analysed("survival")[0].results.rows(HypothesisTest, name="proportional_hazards")
    assert column(tests, "group") == [*FULL.split(" + "), None]
    assert_table(tests, R["fits"]["survival"]["proportional_hazards"])


@each_family
def test_errors_by_subject_equal_the_cluster_sandwich(kind):
    assert column(coefficients(fit(kind, id="patient")), "se") == close(R["fits"][kind]["clustered_se"])


@pytest.mark.parametrize(("case", "predictors"), [("plain", FULL), ("separated", f"{FULL} + separating")])
def test_firth_equals_logistf_with_profile_intervals_and_fishers_information(case, predictors):
    data = DEVELOPMENT.assign(separating=DEVELOPMENT.disease * (DEVELOPMENT.noise > 1))
    report, expected = fit("binary", predictors, data, method="firth"), R["firth"][case]
    assert_table(coefficients(report), {"estimate": expected["estimate"], "se": expected["fisher_se"]})
    assert_table(coefficients(report), {field: expected[field] for field in ("lower", "upper", "p_value")})
    assert_fields(by_name(report, "tests", sample="apparent")["model"], expected["model"])


@each_family
def test_backward_selection_equals_step(kind):
    report, expected = fit(kind, WIDE, select="backward"), R["selection"][kind]
    assert list(report.coefficients.term.str.replace(r"\[\w+\]", "", regex=True).unique()) == [
        *["Intercept"] * (kind != "survival"),
        *expected["kept"],
    ]
    assert column(coefficients(report), "estimate") == close(expected["estimate"])
    assert_estimates(by_name(report, "measures", sample="apparent"), expected["fit"])
    assert report.coefficients.p_value.isna().all()
    assert not report.results.rows(HypothesisTest, name="model")


@each_family
@pytest.mark.parametrize("method", ["ridge", "lasso"])
def test_penalised_fit_equals_glmnet_at_the_best_penalty_of_a_full_search(kind, method):
    report, expected = fit(kind, WIDE, method=method), R["penalised"][method][kind]
    assert report.results.models[0].penalty == close(expected["lambda"])
    assert column(coefficients(report), "estimate") == close(
        [each for each in expected["estimate"] if each], rel=1e-5, abs=1e-7
    )


@each_family
def test_development_size_equals_pmsampsize(kind):
    needed = column(analysed(kind)[0].results.rows(SampleSize, sample="development"), "needed")
    assert max(needed) == R["sizes"][kind]


def test_firth_with_each_subject_twice_keeps_about_the_intervals_of_once():
    """The penalty weighs half as much beside twice the rows, so they are not equal."""
    once = DEVELOPMENT.assign(subject=DEVELOPMENT.index)
    twice = fit("binary", SMALL, repeated(once, 2), method="firth", id="subject")
    rows_apart = fit("binary", SMALL, repeated(once, 2), method="firth")
    assert column(coefficients(twice), "se") == close(np.array(column(coefficients(rows_apart), "se")) * 2**0.5)
    for field in ("lower", "upper"):
        single = coefficients(fit("binary", SMALL, once, method="firth"))
        gaps = np.subtract(column(coefficients(twice), field), column(single, field))
        assert (np.abs(gaps) < 0.05 * np.array(column(coefficients(twice), "se"))).all()
    tests = [by_name(report, "tests", sample="apparent")["model"].statistic for report in (twice, rows_apart)]
    assert tests[0] == close(tests[1] / 2)


@pytest.mark.parametrize(
    ("predictors", "stage", "sex", "cell"),
    [
        ("stage * sex", "III", "male", 'stage "III" and sex "male"'),
        ("stage * sex", "I", "female", 'stage "I" and sex "female"'),
        ("stage * sex", "II", "female", 'stage "II" and sex "female"'),
        ("age * stage * sex", "III", "male", 'stage "III" and sex "male"'),
        ("stage * man", "III", "male", 'stage "III" and man "1"'),
        ("stage * I(man > 0)", "I", "female", 'stage "I" and I(man > 0) "FALSE"'),
    ],
)
def test_the_empty_cell_of_an_interaction_is_named(predictors, stage, sex, cell):
    data = DEVELOPMENT.query("stage != @stage or sex != @sex").assign(man=lambda rows: (rows.sex == "male") * 1)
    with pytest.raises(InputError, match=re.escape(f"has {cell}, so")):
        fit("continuous", predictors, data)


def test_merging_levels_fills_an_empty_cell():
    data = DEVELOPMENT.query("stage != 'III' or sex != 'male'")
    means = data.groupby([data.stage != "I", "sex"]).pressure.mean().to_numpy()
    interaction = coefficients(fit("continuous", "I(stage != 'I') * sex", data))[-1]
    assert interaction.estimate == close(means @ [1, -1, -1, 1])


def test_collinear_terms_without_an_empty_cell_are_named():
    with pytest.raises(InputError, match="exactly collinear"):
        fit("continuous", "stage:sex")
