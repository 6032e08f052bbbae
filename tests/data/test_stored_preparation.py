"""A stored model makes its own predictors from next year's raw file, and the steps are sealed in the report."""

import json
import tomllib
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import reportgen
from data.registry import QUICK, assert_same, notes, registry
from reportgen.cli import main
from reportgen.data.scoring import prepared_rows
from reportgen.models.stored import read_stored_model

NEXT = registry(seed=3)
FORMULA = "died ~ level + years_old + smoking"
STEPS = {
    "derive": {"lived": "onset - born", "years_old": "lived / 365.25", "level": "log(chol)", "unused": "days / 7"},
    "levels": {"smoking": {"Never": "n", "Ever": ["x", "c", "occasional"]}},
    "missing_codes": {"chol": [1]},
}
PREPARED = pd.DataFrame(
    {
        "died": NEXT.died,
        "level": np.log(NEXT.chol),
        "years_old": (NEXT.onset - NEXT.born).dt.days / 365.25,
        "smoking": np.where(NEXT.smoking == "n", "Never", "Ever"),
    }
)


@pytest.fixture(autouse=True)
def _with_a_stored_model(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    registry().to_csv("raw.csv", index=False)
    reportgen.fit("raw.csv", FORMULA, **STEPS, **QUICK).save("stored.json")


def score(data, **settings):
    """Without the coefficients, which a column of risks has not."""
    return replace(reportgen.score(data, outcome="died", jobs=1, **settings).results, coefficients=())


def by_hand(data):
    stored = json.loads(Path("stored.json").read_text())
    intercept, level, years, ever = (each["estimate"] for each in stored["coefficients"])
    linear = intercept + level * data.level + years * data.years_old + ever * (data.smoking == "Ever")
    return score(data.assign(risk=1 / (1 + np.exp(-linear))), prediction="risk")


def test_only_the_steps_that_the_predictors_need_are_stored():
    assert json.loads(Path("stored.json").read_text())["models"][0]["predictor"]["preparation"] == {
        "missing_codes": {"chol": [1]},
        "derive": [
            {"column": "lived", "expression": "onset - born"},
            {"column": "years_old", "expression": "lived / 365.25"},
            {"column": "level", "expression": "log(chol)"},
        ],
        "levels": [
            {
                "column": "smoking",
                "levels": [{"name": "Never", "values": ["n"]}, {"name": "Ever", "values": ["x", "c", "occasional"]}],
            }
        ],
    }


def test_a_raw_file_is_scored():
    NEXT.assign(chol=NEXT.chol.mask(NEXT.index == 0, 1)).drop(columns="days").to_csv("next.csv", index=False)
    results = score("next.csv", results="stored.json")
    assert_same(results, by_hand(PREPARED[1:]))
    assert notes(results).keys() == {"stored_derivation", "stored_levels", "stored_codes"}


def test_a_prepared_file_is_taken_as_it_is():
    assert_same(score(PREPARED, results="stored.json"), by_hand(PREPARED))


def test_the_new_study_may_rename_a_source_or_replace_a_step():
    renamed = NEXT.rename(columns={"chol": "tc", "born": "unknown"})
    derive = {"chol": "tc", "years_old": "(onset - unknown) / 365.25"}
    assert_same(score(renamed, results="stored.json", derive=derive), by_hand(PREPARED))


def test_rows_are_prepared_without_an_outcome_and_none_is_lost():
    new = NEXT.drop(columns="died").assign(patient=[f"{each:04}" for each in NEXT.index])
    new.loc[1, "chol"] = 0
    new.loc[2, "smoking"] = "pipe"
    new.to_csv("new.csv", index=False)
    model = read_stored_model(Path("stored.json").read_bytes(), "stored.json", None)
    prepared, kept = prepared_rows(model.needs, Path("new.csv"), keep=["patient"])
    frame = prepared.table.frame
    assert frame.years_old.tolist() == pytest.approx(PREPARED.years_old.tolist())
    assert [(each.column, np.flatnonzero(each.rows).tolist()) for each in prepared.lapses] == [
        ("level", [1]),
        ("smoking", [2]),
    ]
    assert frame.isna().sum().sum() == 2
    assert kept.patient.tolist() == new.patient.tolist()


def run(*arguments):
    with pytest.raises(SystemExit) as ended:
        main([*arguments, "--jobs", "1"])
    return ended.value.code


FLAGS = [
    *("--bootstrap", "0", "--folds", "0", "--split", "0", "--horizon", "3", "--dates", "day-first"),
    *("--where", "year(onset) <= 2018", "--where", "Later=year(onset) > 2018", "--derive-in", "Later:chol=chol + 0"),
    *("--derive", "z=age / 10", "--derive", "band=cut(z, c(0, 5, Inf), right = FALSE)", "--describe", "band"),
    *("--exclude", "Under 18 (age <= 17)=age < 18", "--exclude", "chol >= 300"),
    *("--levels", "smoking=Never:n,Ever:x|c|occasional", "--levels", "centre=Bern,Basel"),
    *("--event", "1", "--event", "2", "--censored", "0"),
    *("--sensitivity-analysis", "Bern:Elsewhere=centre != 'Bern'", "--sensitivity-analysis", "Bern:missing=impute"),
]


def test_flags_make_a_study_that_is_saved_rerun_and_verified():
    formula = "Surv(days / 365.25, status) ~ z + smoking + chol"
    assert run("fit", "raw.csv", formula, *FLAGS, "-o", "a.json", "--save-study", "study.toml") == 0
    study = tomllib.loads(Path("study.toml").read_text())
    assert list(study["data"]["exclude"].items()) == [("Under 18 (age <= 17)", "age < 18"), ("chol >= 300",) * 2]
    assert study["data"]["external"] == {"Later": {"where": "year(onset) > 2018", "derive": {"chol": "chol + 0"}}}
    assert study["outcome"]["event"] == [1, 2]
    assert study["sensitivity_analysis"] == [
        {"name": "Bern", "exclude": {"Elsewhere": "centre != 'Bern'"}, "missing": "impute"}
    ]
    assert run("run", "study.toml", "-o", "b.json") == 0
    assert json.loads(Path("a.json").read_text()) == json.loads(Path("b.json").read_text())
    assert not reportgen.verify("a.json", jobs=1).differences


def test_verify_sees_another_order_of_steps_and_another_flow():
    exclude = {"Young": "age < 18", "High": "chol > 300"}
    reportgen.fit("raw.csv", "died ~ age", exclude=exclude, **QUICK).save("a.json")
    content = json.loads(Path("a.json").read_text())
    content["provenance"]["study"]["data"]["exclude"] = dict(reversed(exclude.items()))
    Path("a.json").write_text(json.dumps(content))
    differences = " ".join(each.what for each in reportgen.verify("a.json", jobs=1).differences)
    assert "SHA-256 of the stored study" in differences
    assert "run code" in differences


def test_score_cuts_further_samples_from_its_file():
    where = {"validation": "centre == 'Bern'", "Basel": "centre == 'Basel'"}
    results = score("raw.csv", results="stored.json", where=where)
    assert [each.used for each in results.samples] == registry().centre.value_counts()[["Bern", "Basel"]].tolist()
