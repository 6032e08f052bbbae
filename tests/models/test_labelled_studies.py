"""Whole studies of labelled files, and the settings that answer a doubt, against the same data prepared by hand."""

import numpy as np
import pyreadstat
import pytest
from reference.studies import DEVELOPMENT, EXTERNAL, HORIZON, NO_VALIDATION, close

import reportgen
from reportgen.errors import InputError


def coded(data, female=1, male=2):
    sex = data.sex.map({"female": female, "male": male})
    return data[["disease", "age"]].assign(sex=sex, stage=data.stage.map({"I": 1, "II": 2, "III": 3}))


def spss(path, data, female=1, male=2):
    labels = {"sex": {female: "female", male: "male"}, "stage": {1: "I", 2: "II", 3: "III"}}
    pyreadstat.write_sav(coded(data, female, male), path, variable_value_labels=labels)
    return path


def brier(report):
    return report.measures.query("name == 'brier' and model == 'model'").estimate.tolist()


@pytest.mark.parametrize("missing", ["drop", "impute"])
def test_a_formula_on_codes_is_stored_for_next_year_however_that_file_is_coded(tmp_path, missing):
    data = DEVELOPMENT.assign(age=DEVELOPMENT.age.mask(DEVELOPMENT.index % 9 == 0))
    settings = NO_VALIDATION | {"jobs": 1, "bootstrap": 20} | ({"missing": missing} if missing == "impute" else {})
    by_code = reportgen.fit(spss(tmp_path / "old.sav", data), "disease ~ age + I(sex == 1) + I(stage >= 2)", **settings)
    by_hand = reportgen.fit(data, "disease ~ age + I(sex == 'female') + I(stage != 'I')", **settings)
    assert brier(by_code) == close(brier(by_hand))

    by_code.save(tmp_path / "code.json")
    by_hand.save(tmp_path / "hand.json")
    expected = brier(reportgen.score(EXTERNAL, outcome="disease", results=tmp_path / "hand.json", jobs=1))
    for later in (EXTERNAL, coded(EXTERNAL), spss(tmp_path / "new.sav", EXTERNAL, female=2, male=1)):
        assert brier(reportgen.score(later, outcome="disease", results=tmp_path / "code.json", jobs=1)) == close(
            expected
        )


def test_an_equation_on_codes_is_stored_for_next_year(tmp_path):
    settings = {"outcome": "disease", "jobs": 1}
    first = reportgen.score(spss(tmp_path / "old.sav", EXTERNAL), equation="0.7*(sex == 1) - 1", **settings)
    first.save(tmp_path / "results.json")
    risks = 1 / (1 + np.exp(1 - 0.7 * (EXTERNAL.sex == "female")))
    for later in (EXTERNAL, coded(EXTERNAL), spss(tmp_path / "new.sav", EXTERNAL, female=0, male=1)):
        report = reportgen.score(later, results=tmp_path / "results.json", **settings)
        assert brier(report) == close([np.square(EXTERNAL.disease - risks).mean()])


def test_percentages_that_are_vouched_for_are_divided():
    report = reportgen.score(EXTERNAL, outcome="disease", prediction="risk", scale="percent", as_is=["risk"], jobs=1)
    assert brier(report) == close([np.square(EXTERNAL.disease - EXTERNAL.risk / 100).mean()])


def test_only_a_linear_predictor_needs_a_baseline():
    settings = {"outcome": "died", "time": "years", "horizon": HORIZON, "jobs": 1}
    with pytest.raises(InputError, match="add `baseline_survival`"):
        reportgen.score(EXTERNAL, equation="0.04*(age - 60)", **settings)
    expected = brier(reportgen.score(EXTERNAL, equation="0.04*(age - 60)", baseline_survival=0.7, **settings))
    assert brier(reportgen.score(EXTERNAL, equation="1 - 0.7^exp(0.04*(age - 60))", **settings)) == close(expected)
