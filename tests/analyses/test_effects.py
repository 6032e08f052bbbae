"""Effects, term tests and effect curves. The values of rms come from tests/reference/effects.R."""

import numpy as np
import pytest
from clinic import coefficients
from reference.studies import DEVELOPMENT, KINDS, ONE_CAUSE, assert_fields, close, fit, from_r

from reportgen.errors import InputError
from reportgen.results.effects import Effect, EffectPoint, PredictorDistribution, TermTest
from reportgen.results.models import Coefficient

RMS = from_r("effects")
TWO_WAY = RMS["binary"]["two_way"]["formula"]


def effect(report, column, **wanted):
    [row] = report.results.rows(Effect, model="model", column=column, **wanted)
    return row


def assert_as_rms(report, kind, expected):
    model = "model/cause=2" if kind == "competing" else "model"
    for table, rows in ((Effect, expected["effects"]), (TermTest, expected["tests"])):
        assert len(report.results.rows(table, model=model)) == len(rows)
        for each in rows:
            numbers = {name: value for name, value in each.items() if isinstance(value, int | float)}
            [row] = report.results.rows(table, model=model, **{name: each[name] for name in each.keys() - numbers})
            assert_fields(row, numbers, rel=1e-5, abs=1e-7)


@pytest.mark.parametrize("name", RMS["binary"])
@pytest.mark.parametrize("kind", KINDS)
def test_effects_and_tests_are_those_of_contrast_and_anova(kind, name):
    expected = RMS[kind][name]
    assert_as_rms(fit(kind, expected["formula"]), kind, expected)


@pytest.mark.parametrize("kind", RMS["by_patient"])
def test_with_subjects_they_are_those_of_robcov(kind):
    assert_as_rms(fit(kind, TWO_WAY, id="patient"), kind, RMS["by_patient"][kind])


@pytest.mark.parametrize("kind", ONE_CAUSE)
def test_curves_are_those_of_predict(kind):
    points = fit(kind, TWO_WAY).results.rows(EffectPoint, column="age", by="sex", level="male")
    at_quartiles = [point for point in points if point.value in RMS["curves"]["ages"]]
    for ours, theirs in {"estimate": "yhat", "lower": "lower", "upper": "upper"}.items():
        assert [getattr(point, ours) for point in at_quartiles] == close(RMS["curves"][kind][theirs], rel=1e-5)


@pytest.mark.parametrize("settings", [{"method": "firth"}, {"method": "firth", "id": "patient"}, {"id": "patient"}])
@pytest.mark.parametrize("kind", ["binary", "continuous"])
def test_an_effect_through_two_terms_is_the_coefficient_of_a_centred_model(kind, settings):
    if kind == "continuous":
        settings = {name: value for name, value in settings.items() if name != "method"}
    centred = fit(kind, f"I(age - {DEVELOPMENT.age.median()}) * sex", **settings)
    [expected] = centred.results.rows(Coefficient, model="model", term="sex[male]")
    fields = {name: getattr(expected, name) for name in ("estimate", "se", "lower", "upper")}
    assert_fields(effect(fit(kind, "age * sex", **settings), "sex"), fields, rel=1e-5)


def test_the_test_of_one_firth_coefficient_is_its_squared_z():
    results = fit("binary", "age + sex", method="firth", id="patient").results
    [row] = results.rows(Coefficient, model="model", term="age")
    assert results.rows(TermTest, column="age")[0].statistic == close((row.estimate / row.se) ** 2)


def test_two_bases_of_one_spline_have_the_same_effects_and_tests():
    formulas = "rcs(age, c(45, 60, 75)) * sex", "ns(age, knots = 60, Boundary.knots = c(45, 75)) * sex"
    restricted, natural = (fit("binary", each).results for each in formulas)
    assert [row.se for row in natural.effects] == close([row.se for row in restricted.effects])
    assert [row.statistic for row in natural.term_tests] == close([row.statistic for row in restricted.term_tests])


def test_a_step_starts_from_the_median():
    report = fit("binary", "log(age) + sex", per={"age": 10})
    median = DEVELOPMENT.age.median()
    estimate = coefficients(report)["log(age)"] * np.log((median + 10) / median)
    assert_fields(effect(report, "age"), {"low": median, "high": median + 10, "estimate": estimate})


def test_a_step_is_refused_where_the_terms_are_undefined():
    with pytest.raises(InputError, match=r'"age" are undefined at.*a smaller step'):
        fit("binary", "log(120 - age)", per={"age": 100})
    assert effect(fit("binary", "log(120 - age)", per={"age": 10}), "age").estimate > 0


def test_equal_quartiles_give_way_to_the_outer_centiles():
    data = DEVELOPMENT.assign(dose=np.where(DEVELOPMENT.index % 8 == 0, DEVELOPMENT.age, 0))
    assert_fields(effect(fit("binary", "dose", data), "dose"), {"low": 0, "high": data.dose.quantile(0.99)})


def test_a_number_with_two_values_counts_as_a_factor():
    report = fit("binary", "age * dose", DEVELOPMENT.assign(dose=np.where(DEVELOPMENT.sex == "male", 50, 20)))
    by_sex = fit("binary", "age * sex")
    assert_fields(effect(report, "dose"), {"low": 20, "high": 50, "se": effect(by_sex, "sex").se})
    assert effect(report, "age", given="dose=50").estimate == close(effect(by_sex, "age", given="sex=male").estimate)


def test_a_factor_of_numbers_is_compared_with_its_reference():
    report = fit("binary", "factor(fold)", reference={"fold": 2})
    assert effect(report, "fold", low=2, high=1).estimate == close(coefficients(report)["factor(fold)[1]"])


def test_text_that_is_only_compared_takes_the_stated_reference():
    report = fit("binary", "I(stage == 'II')", reference={"stage": "II"})
    assert effect(report, "stage", low="II", high="I").estimate == close(-coefficients(report)["I(stage == 'II')"])


def test_no_curve_is_drawn_round_a_subject_for_whom_the_model_is_undefined():
    results = fit("survival", f"log(abs(age - {DEVELOPMENT.age.median()}))").results
    assert len(results.effects) == 1
    assert not results.effect_curves


def test_an_offset_counts_in_an_effect_but_has_none_of_its_own():
    plain = fit("binary", "age + offset(noise)")
    shifted = fit("binary", "age + offset(noise + age / 10)")
    assert [row.column for row in plain.results.effects] == ["age"]
    assert_fields(effect(shifted, "age"), {name: getattr(effect(plain, "age"), name) for name in ("estimate", "upper")})
    first, second = ([point.upper for point in each.results.effect_curves] for each in (plain, shifted))
    assert second == close(first)


@pytest.mark.parametrize("settings", [{"select": "backward"}, {"method": "lasso"}, {"missing": "impute"}])
def test_where_coefficients_have_no_intervals_there_are_no_intervals_or_tests(settings):
    data = DEVELOPMENT.assign(age=DEVELOPMENT.age.mask(DEVELOPMENT.index % 9 == 0))
    report = fit("binary", "age + sex + noise + site", data, **settings)
    results = report.results
    assert effect(report, "sex").estimate == close(coefficients(report)["sex[male]"])
    assert {row.column for row in results.effects} == {"age", "sex", "noise", "site"} - set(results.models[0].dropped)
    assert {(row.lower, row.upper) for row in (*results.effects, *results.effect_curves)} == {(None, None)}
    assert not results.term_tests


@pytest.mark.parametrize("rows", [30, 100, len(DEVELOPMENT)])
def test_no_stored_value_depends_on_one_subjects_extreme(rows):
    data = DEVELOPMENT.head(rows)
    stretched = data.assign(noise=data.noise.mask(data.index == data.noise.idxmax(), data.noise.max() + 1))
    stretched.loc[data.noise.idxmin(), "noise"] -= 1
    first, second = (fit("continuous", "noise", each).results for each in (data, stretched))
    assert first.rows(PredictorDistribution) == second.rows(PredictorDistribution)
    assert [point.value for point in first.effect_curves] == [point.value for point in second.effect_curves]
