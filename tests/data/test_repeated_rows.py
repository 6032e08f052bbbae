"""Rows that were entered twice are left out as pandas leaves them out, and an id that repeats is not passed over."""

import numpy as np
import pandas as pd
import pytest

import reportgen
from data.registry import QUICK, assert_same, fit, notes, refusal, registry

FORMULA = "died ~ age + chol"
ONCE = registry().assign(patient_id=np.arange(400) + 1001)
TWICE = pd.concat([ONCE, ONCE.iloc[::20]], ignore_index=True)
VISITS = ONCE.assign(patient_id=np.arange(400) // 2 + 1001)


def saved(frame, path):
    frame.to_excel(path, index=False) if path.suffix == ".xlsx" else frame.to_csv(path, index=False)
    return path


def excluded(results):
    return [each.rows for each in results.flow]


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
@pytest.mark.parametrize("formula", [FORMULA, "died ~ . - patient_id - days - status"])
@pytest.mark.parametrize("columns", ["patient_id", "patient_id, onset", "born, onset, age, smoking"])
def test_copies_are_left_out(tmp_path, suffix, formula, columns):
    data = saved(TWICE if formula == FORMULA else TWICE.drop(columns="last_seen"), tmp_path / f"raw.{suffix}")
    if formula != FORMULA:
        formula += " - born - onset"
    results = fit(data, formula, exclude={"Copy": f"duplicated({columns})"})
    expected = FORMULA if formula == FORMULA else "died ~ age + chol + smoking + centre"
    assert_same(results, fit(ONCE, expected))
    assert excluded(results)[0] == 20
    assert "repeated_ids" not in notes(results)


def test_the_first_eligible_row_stays():
    exclude = {"Young": "age < 40", "Later visit": "duplicated(patient_id)"}
    results = fit(VISITS, FORMULA, where={"development": "centre == 'Bern'"}, exclude=exclude)
    assert_same(results, fit(VISITS.query("centre == 'Bern' and age >= 40").drop_duplicates("patient_id"), FORMULA))
    reversed_order = fit(VISITS, FORMULA, exclude=dict(reversed(exclude.items())))
    assert_same(reversed_order, fit(VISITS.drop_duplicates("patient_id").query("age >= 40"), FORMULA))


def test_derived_and_renamed_columns_are_matched():
    derive = {"who": "patient_id", "year": "year(onset)"}
    results = fit(VISITS, FORMULA, derive=derive, exclude={"Same year": "duplicated(who, year)"})
    assert_same(results, fit(VISITS.assign(year=VISITS.onset.dt.year).drop_duplicates(["patient_id", "year"]), FORMULA))


def test_ids_are_matched_as_typed_and_gaps_match_nothing(tmp_path):
    ids = [str(10**19 + row) for row in range(400)]  # equal as floats
    ids[:8] = ["007", "7", "", "", "NA", "NA", "A12", "A12"]
    data = saved(ONCE.assign(patient_id=ids), tmp_path / "raw.csv")
    assert_same(fit(data, FORMULA, exclude={"Copy": "duplicated(patient_id)"}), fit(ONCE.drop(7), FORMULA))


def test_a_sensitivity_analysis_may_keep_one_row_for_each_subject(tmp_path):
    analysis = {"name": "First visits", "exclude": {"Later": "duplicated(patient_id)"}}
    data = saved(VISITS.drop(columns="centre"), tmp_path / "raw.csv")
    results = fit(data, FORMULA, id="patient_id", sensitivity_analysis=analysis)
    first = fit(VISITS.drop_duplicates("patient_id"), FORMULA)
    [c] = [each for each in results.sensitivity_analyses if each.name == "c"]
    assert c.used == 200
    assert c.estimate == pytest.approx(next(each.estimate for each in first.measures if each.name == "c"))


def test_methods_say_what_was_matched(tmp_path):
    settings = {"exclude": {"Copy": "duplicated(patient_id, onset)"}, "derive": {"decades": "age / 10"}}
    labels = {"patient_id": "Patient number", "onset": "Date of onset"}
    reportgen.fit(TWICE, "died ~ decades", labels=labels, **QUICK | settings).save(tmp_path / "report.html")
    assert "had the same patient number and date of onset" in (tmp_path / "report.html").read_text()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"exclude": {"A": "duplicated(patient_id) & age > 1"}}, "only be a whole condition"),
        ({"where": {"development": "!duplicated(patient_id)"}}, "only be a whole condition"),
        ({"derive": {"again": "duplicated(patient_id)"}}, "only be a whole condition"),
        ({"exclude": {"A": "duplicated(age + 1)"}}, "only the names of columns"),
        ({"exclude": {"A": "duplicated()"}}, "only the names of columns"),
        ({"exclude": {"A": "duplicated(patient)"}}, '"patient"'),
        ({"exclude": {"A": "duplicated(patient_id)"}, "imputed_sets": "centre"}, "before imputing"),
        ({"exclude": {"A": "age +"}, "imputed_sets": "centre"}, 'In the exclusion "A"'),
    ],
)
def test_other_uses_are_refused(settings, message):
    assert message in refusal(TWICE, FORMULA, **settings)


def test_a_formula_takes_no_duplicated():
    assert "only be a whole condition" in refusal(TWICE, "died ~ age + duplicated(patient_id)")


@pytest.mark.parametrize("name", ["patient_id", "ID", "USUBJID", "Loan No", "subject"])
def test_an_id_that_repeats_is_doubted(tmp_path, name):
    results = fit(saved(TWICE.rename(columns={"patient_id": name}), tmp_path / "raw.csv"), FORMULA)
    doubt = notes(results)["repeated_ids"]
    assert (doubt.severity, doubt.values["rows"], doubt.values["distinct"]) == ("warning", 420, 400)


@pytest.mark.parametrize(
    ("frame", "settings"),
    [
        (ONCE, {}),
        (ONCE.assign(patient_id=ONCE.patient_id.mask(ONCE.index < 5)), {}),
        (ONCE.assign(patient_id=ONCE.index % 2), {}),
        (TWICE, {"id": "patient_id"}),
        (TWICE, {"as_is": "patient_id"}),
        (VISITS, {"sampling": {"units": "patient_id"}}),
        *((TWICE.rename(columns={"patient_id": name}), {}) for name in ("surname", "loan", "site_id")),
    ],
)
def test_other_columns_are_not_doubted(frame, settings):
    assert "repeated_ids" not in notes(fit(frame, FORMULA, **settings))
