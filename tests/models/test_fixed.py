"""Equations and columns that could be misread, against the same risks computed by hand."""

import json

import numpy as np
import pytest
from reference.studies import EXTERNAL, HORIZON, by_name, close

import reportgen
from reportgen.errors import InputError

LP = "0.04*(age - 60) + 0.5*(sex == 'male')"
LINEAR = 0.04 * (EXTERNAL.age - 60) + 0.5 * (EXTERNAL.sex == "male")
LOGISTIC = 1 / (1 + np.exp(-LINEAR))
SURVIVAL = {"outcome": "died", "time": "years", "horizon": HORIZON}


def scored(data=EXTERNAL, **settings):
    return reportgen.score(data, jobs=1, **{"outcome": "disease"} | settings)


def judged(data=EXTERNAL, **settings):
    rows = by_name(scored(data, **settings), "measures", model="model")
    return [rows[name].estimate for name in ("brier", "oe_ratio", "calibration_slope")]


def by_hand(risks, **settings):
    return judged(EXTERNAL.assign(risk=risks), prediction="risk", **settings)


@pytest.mark.parametrize(
    ("equation", "risks"),
    [
        (f"1/(1 + exp(-({LP})))", LOGISTIC),
        (f"exp({LP})/(1 + exp({LP}))", LOGISTIC),
        (f"1 - 1/(exp({LP}) + 1)", LOGISTIC),
        (f"(1 + 2.718281828459^-({LP}))^-1", LOGISTIC),
        (f"100/(1 + exp(-({LP})))", LOGISTIC),
        (f"exp({LP})/(exp({LP}) + exp(0*age))", LOGISTIC),
        (f"1/(1 + exp(-({LP} + 0*exp(age/50))))", LOGISTIC),
        (f"ifelse(age > 60, 1/(1 + exp(-({LP}))), 0.2)", LOGISTIC.where(EXTERNAL.age > 60, 0.2)),
        (f"0.8/(1 + exp(-({LP})))", 0.8 * LOGISTIC),
        (f"1 - 0.9^exp({LP})", 1 - 0.9 ** np.exp(LINEAR)),
        (f"1 - exp(-exp({LP}))", 1 - np.exp(-np.exp(LINEAR))),
    ],
)
def test_an_equation_that_is_a_risk_goes_through_no_link(equation, risks):
    assert judged(equation=equation) == close(by_hand(risks))


@pytest.mark.parametrize(
    ("equation", "linear"),
    [
        (f"I(1/(1 + exp(-({LP}))))", LOGISTIC),
        (f"-2 + 3/(1 + exp(-({LP})))", 3 * LOGISTIC - 2),
        ("0.1 + 0.2*exp(age/100)", 0.1 + 0.2 * np.exp(EXTERNAL.age / 100)),
        ("0.01*age", 0.01 * EXTERNAL.age),
        ("I(exp(age/100))", np.exp(EXTERNAL.age / 100)),
        ("I(risk)", EXTERNAL.risk),
    ],
)
def test_a_linear_predictor_may_look_like_a_risk(equation, linear):
    assert judged(equation=equation) == close(by_hand(1 / (1 + np.exp(-linear))))


def test_a_cox_risk_is_judged_as_its_linear_predictor_and_baseline():
    expected = judged(equation=LP, baseline_survival=0.7, **SURVIVAL)
    assert judged(equation=f"1 - 0.7^exp({LP})", baseline_survival=0.7, **SURVIVAL) == close(expected)
    assert expected[:2] == close(by_hand(1 - 0.7 ** np.exp(LINEAR), **SURVIVAL)[:2])


@pytest.mark.parametrize(
    ("settings", "says"),
    [
        ({"equation": f"exp({LP})"}, "leave out exp"),
        ({"equation": "risk"}, "prediction"),
        ({"equation": f"0.7^exp({LP})", "baseline_survival": 0.7, **SURVIVAL}, "chance of no event"),
        ({"equation": f"1 - 0.7^exp({LP})", "baseline_survival": 0.9, **SURVIVAL}, "already a risk"),
        ({"equation": "0.06*age", "baseline_survival": 0.7, **SURVIVAL}, "centre it"),
        ({"equation": "0.06*age - 8", "baseline_survival": 0.7, **SURVIVAL}, "centre it"),
        ({"equation": LP, "baseline_survival": 0.999, **SURVIVAL}, "centre it"),
    ],
)
def test_an_equation_with_no_plain_reading_is_refused(settings, says):
    with pytest.raises(InputError, match=says):
        scored(**settings)


@pytest.mark.parametrize(
    ("equation", "baseline", "linear"),
    [
        (LP, 0.97, LINEAR),
        (LP, 0.2, LINEAR),
        ("0.06*age", 0.99, 0.06 * EXTERNAL.age),
        (f"I({LP})", 0.999, LINEAR),
    ],
)
def test_a_miscalibrated_baseline_is_judged(equation, baseline, linear):
    expected = by_hand(1 - baseline ** np.exp(linear), **SURVIVAL)
    assert judged(equation=equation, baseline_survival=baseline, **SURVIVAL)[:2] == close(expected[:2])


def test_a_stored_risk_stays_one_and_one_stored_as_a_linear_predictor_is_refused(tmp_path):
    path = tmp_path / "results.json"
    scored(equation=f"1/(1 + exp(-({LP})))").save(path)
    assert judged(results=path) == close(by_hand(LOGISTIC))

    results = json.loads(path.read_text("utf-8"))
    del results["models"][0]["predictor"]["risk"]
    path.write_text(json.dumps(results))
    with pytest.raises(InputError, match="give it again"):
        scored(results=path)


@pytest.mark.parametrize("outcome", [{}, SURVIVAL])
def test_fractions_are_not_divided_by_100(outcome):
    with pytest.raises(InputError, match="seems to hold fractions"):
        scored(prediction="risk", scale="percent", **outcome)
    assert judged(prediction="risk", scale="probability", **outcome) == by_hand(EXTERNAL.risk, **outcome)


def test_the_tiny_percentages_of_a_rare_outcome_are_taken_as_they_are():
    rare = EXTERNAL.loc[EXTERNAL.index.repeat(10)].assign(disease=np.arange(10 * len(EXTERNAL)) % 250 == 0)
    expected = judged(rare.assign(risk=rare.risk / 100), prediction="risk")
    assert judged(rare, prediction="risk", scale="percent") == close(expected)
