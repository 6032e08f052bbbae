"""Each step of the cohort gives what a copy of the data that was prepared in pandas gives."""

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from data.registry import assert_same, fit, notes, refusal, registry
from reportgen.data import files

RAW = registry()
SMOKING = {"Never": "n", "Former": "x", "Current": ["c", "occasional"]}


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def written(frame, name="raw.csv"):
    frame.to_csv(name, index=False)
    return name


def with_cells(column, cells, frame=RAW):
    changed = frame[column].astype(object)
    changed.iloc[list(cells)] = list(cells.values())
    return frame.assign(**{column: changed})


def test_a_whole_study_from_one_raw_file():
    raw = RAW.assign(chol=RAW.chol.mask(RAW.index % 17 == 0))
    results = fit(
        written(raw),
        "Surv(years, status) ~ entry_years + smoking + chol",
        where={"development": "onset < '2019-01-01'", "Later": "onset >= '2019-01-01'"},
        derive={"years": "(last_seen - onset) / 365.25", "entry_years": "(onset - born) / 365.25"},
        exclude={"Under 18": "entry_years < 18", "High cholesterol": "chol > 260"},
        levels={"smoking": SMOKING},
        event=2,
        censored=[0, 1],
        horizon=3,
    )
    names = {"n": "Never", "x": "Former", "c": "Current", "occasional": "Current"}
    prepared = raw.assign(
        years=(raw.last_seen - raw.onset).dt.days / 365.25,
        entry_years=(raw.onset - raw.born).dt.days / 365.25,
        smoking=pd.Categorical(raw.smoking.map(names), list(SMOKING)),
        status=raw.status == 2,
    )
    early = prepared[prepared.onset < "2019-01-01"]
    adults = early[early.entry_years >= 18]
    kept = prepared[(prepared.entry_years >= 18) & ~(prepared.chol > 260)]
    development = kept[kept.onset < "2019-01-01"]
    formula = "Surv(years, status) ~ entry_years + smoking + chol"
    assert_same(results, fit(development, formula, horizon=3, external={"Later": kept.drop(development.index)}))
    assert [(each.reason, each.rows, each.left) for each in results.flow if each.sample == "development"] == [
        ("Under 18", len(early) - len(adults), len(adults)),
        ("High cholesterol", len(adults) - len(development), len(development)),
        ("Missing values", development.chol.isna().sum(), development.chol.count()),
    ]
    assert results.sample("development").rows == len(early)


def test_a_file_is_read_once_for_all_samples_and_analyses(monkeypatch):
    reads = []
    read = files.read_raw
    monkeypatch.setattr(files, "read_raw", lambda *given: reads.append(given) or read(*given))
    where = {"development": "centre == 'Bern'", "Basel": "centre == 'Basel'"}
    fit(written(RAW), "died ~ age", where=where, sensitivity_analysis={"name": "A", "exclude": {"High": "chol > 250"}})
    assert len(reads) == 1


def test_a_files_own_derivations_come_first_and_replace_the_studys():
    other = registry(seed=2)
    foreign = pd.DataFrame({"alter": other.age, "mmol": other.chol / 38.67, "tot": other.died})
    own = {"age": "alter", "level": "log(mmol * 38.67)", "died": "tot"}
    derive = {"level": "log(chol)", "decades": "age / 10"}
    results = fit(RAW, "died ~ decades + level", derive=derive, external={"B": foreign}, derive_in={"B": own})
    assert_same(results, fit(RAW, "died ~ I(age / 10) + log(chol)", external={"B": other}))


def test_a_column_may_be_derived_from_itself():
    results = fit(RAW, "died ~ age + months", derive={"months": "age ^ 2 * 12", "age": "age / 10"})
    assert_same(results, fit(RAW, "died ~ I(age / 10) + I(age ^ 2 * 12)"))


@pytest.mark.parametrize("cell", ["pending", 0, 9999, "#DIV/0!", "inf"])
@pytest.mark.parametrize(
    "cut", [{"exclude": {"Basel": "centre == 'Basel'"}}, {"where": "centre == 'Bern' & level > 0"}]
)
def test_a_row_that_is_left_out_causes_no_refusal(cell, cut):
    raw = with_cells("chol", {int(np.argmax(RAW.centre == "Basel")): cell})
    settings = {"derive": {"level": "log(chol)"}}
    assert "row" in refusal(written(raw), "died ~ level", **settings)
    assert_same(fit("raw.csv", "died ~ level", **settings, **cut), fit(RAW[RAW.centre == "Bern"], "died ~ log(chol)"))


def test_a_stray_word_can_be_excluded_by_name():
    exclude = {"High": "chol > 260", "Not back": "chol == 'pending'"}
    results = fit(written(with_cells("chol", {3: "pending"})), "died ~ chol", exclude=exclude)
    assert_same(results, fit(RAW.drop(3).query("chol <= 260"), "died ~ chol"))


@pytest.mark.parametrize(
    "cut",
    [
        {"where": "chol < 260"},
        {"where": "!is.na(chol)"},
        {"exclude": {"High": "chol > 260"}},
        {"exclude": {"None": "is.na(chol)"}},
    ],
)
def test_a_stray_word_that_decides_a_row_is_refused(cut):
    path = written(with_cells("chol", {3: "pending"}))
    assert '"pending" in row 5' in refusal(path, "died ~ age", **cut)
    blank = RAW.assign(chol=RAW.chol.mask(RAW.index == 3))
    assert_same(fit(path, "died ~ age", missing_codes=["pending"], **cut), fit(blank, "died ~ age", **cut))


@pytest.mark.parametrize("cut", [{"where": "log(chol) > 5"}, {"exclude": {"Low": "log(chol) < 5"}}])
def test_a_condition_that_is_undefined_is_refused(cut):
    assert "undefined or infinite in row 5" in refusal(written(with_cells("chol", {3: 0})), "died ~ age", **cut)


def test_a_missing_value_fails_where_and_meets_no_exclusion():
    raw = RAW.assign(chol=RAW.chol.mask(RAW.index < 30))
    chosen = fit(raw, "died ~ age", where="chol > 0")
    assert chosen.sample("development").rows == 370
    assert notes(chosen)["where_missing"].text.startswith("30 rows")
    assert fit(raw, "died ~ age", exclude={"Any": "chol > 200"}).flow[0].rows == (raw.chol > 200).sum()


def test_a_level_that_only_excluded_rows_have_may_be_compared():
    derive = {"daily": "smoking == 'c'", "score": "age + 10 * daily"}
    results = fit(RAW, "died ~ score", derive=derive, exclude={"Daily": "daily"})
    assert_same(results, fit(RAW[RAW.smoking != "c"], "died ~ age"))


def test_an_exclusion_may_find_nothing_in_another_file():
    other = registry(seed=2).query("smoking != 'c'")
    results = fit(RAW, "died ~ age", external={"B": other}, exclude={"Daily": "smoking == 'c'"})
    assert [each.rows for each in results.flow if each.kind == "exclusion"] == [(RAW.smoking == "c").sum(), 0]


def test_a_column_with_no_value_meets_no_exclusion():
    exclude = {"Cancer": "diagnosis == 'cancer'", "Earlier": "first < '2019-01-01'", "Before": "first < onset"}
    results = fit(written(RAW.assign(diagnosis=np.nan, first=np.nan)), "died ~ age", exclude=exclude)
    assert [each.rows for each in results.flow] == [0, 0, 0, 0]


def test_a_file_that_lacks_a_source_says_what_its_own_column_is():
    other = registry(seed=2)
    external = {"B": other.assign(level=np.log(other.chol)).drop(columns="chol")}
    settings = {"derive": {"level": "log(chol)"}, "external": external}
    assert '"level" is derived from "chol"' in refusal(RAW, "died ~ level", **settings)
    results = fit(RAW, "died ~ level", derive_in={"B": {"level": "level"}}, **settings)
    assert_same(results, fit(RAW, "died ~ log(chol)", external={"B": other}))


def test_subjects_can_be_excluded_by_their_ids():
    raw = RAW.assign(patient=RAW.index + 1)
    results = fit(written(raw), "died ~ age", id="patient", exclude={"Withdrew": "patient %in% c(1, 2)"})
    assert_same(results, fit(RAW[2:], "died ~ age"))


def test_a_row_of_totals_is_no_part_of_the_flow():
    raw = RAW[["centre", "age", "chol", "died"]]
    total = pd.DataFrame([{"centre": "Total", **raw.sum(numeric_only=True)}])
    results = fit(pd.concat([raw, total]), "died ~ age + chol", exclude={"Old": "age > 80"})
    assert results.flow[0].rows == (RAW.age > 80).sum()


def test_start_stop_rows_are_seen_in_the_files_unit_and_only_among_kept_rows():
    first = RAW.assign(patient=RAW.index, start=0, stop=RAW.days, status=0)
    second = first[first.centre == "Basel"].assign(start=RAW.days, stop=RAW.days + 50)
    raw = pd.concat([first.assign(status=RAW.died), second])
    settings = {"id": "patient", "horizon": 2}
    assert "start-stop" in refusal(written(raw), "Surv(stop / 365.25, status) ~ age", **settings)
    results = fit("raw.csv", "Surv(stop / 365.25, status) ~ age", where="centre == 'Bern'", **settings)
    assert results.sample("development").used == (RAW.centre == "Bern").sum()


@pytest.mark.parametrize("condition", ["smoker == 2", "smoker == 'Yes'"])
def test_a_labelled_column_compares_by_code_or_label(condition):
    raw = RAW[["age", "died"]].assign(smoker=np.where(RAW.smoking == "c", 2.0, 1.0))
    pyreadstat.write_sav(raw, "raw.sav", variable_value_labels={"smoker": {1: "No", 2: "Yes"}})
    assert_same(fit("raw.sav", "died ~ age", where=condition), fit(raw[raw.smoker == 2], "died ~ age"))


@pytest.mark.parametrize(
    ("levels", "term"),
    [([2, 1], "smoker[No]"), (["Yes", "No"], "smoker[No]"), ({"Daily": 2, "Not": "No"}, "smoker[Not]")],
)
def test_levels_name_a_labelled_value_by_code_or_label(levels, term):
    raw = RAW[["died"]].assign(smoker=np.where(RAW.smoking == "c", 2.0, 1.0))
    pyreadstat.write_sav(raw, "raw.sav", variable_value_labels={"smoker": {1: "No", 2: "Yes"}})
    row = fit("raw.sav", "died ~ smoker", levels={"smoker": levels}).coefficients[1]
    risks = raw.groupby("smoker").died.mean()
    odds = risks / (1 - risks)
    assert (row.term, row.estimate) == (term, pytest.approx(np.log(odds[1] / odds[2])))


def test_levels_that_differ_by_case_or_read_as_missing_are_kept():
    raw = RAW.assign(gene=RAW.smoking.map({"n": "AA", "x": "Aa", "c": "aa", "occasional": "NA"}))
    results = fit(written(raw), "died ~ gene", levels={"gene": ["aa", "NA", "Aa", "AA"]})
    assert [each.term for each in results.coefficients[1:]] == ["gene[NA]", "gene[Aa]", "gene[AA]"]


def test_expressions_see_the_files_values_and_the_rest_sees_the_names():
    levels = {"smoking": SMOKING, "died": {"Alive": 0, "Dead": 1}}
    settings = {"exclude": {"Rare": "smoking == 'occasional'"}, "reference": {"smoking": "Former"}, "event": "Dead"}
    results = fit(RAW, "died ~ smoking", levels=levels, **settings)
    kept = RAW[RAW.smoking != "occasional"]
    assert_same(results, fit(kept.assign(smoking=pd.Categorical(kept.smoking, ["x", "n", "c"])), "died ~ smoking"))


def test_described_columns_cost_no_rows_and_keep_the_authors_order():
    raw = RAW.assign(chol=RAW.chol.mask(RAW.index < 30))
    results = fit(
        raw,
        "died ~ age",
        where={"development": "age < 40 | age >= 60", "Middle": "age >= 40 & age < 60"},
        derive={"band": "cut(age, c(0, 40, 60, Inf), right = FALSE, labels = c('young', 'middle', 'old'))"},
        levels={"smoking": SMOKING},
        describe=["chol", "smoking", "band"],
    )
    rows = [each for each in results.characteristics if each.sample == "development"]
    development = raw[(raw.age < 40) | (raw.age >= 60)]
    assert [each.level for each in rows] == [None, None, "Never", "Former", "Current", "young", "middle", "old"]
    assert (rows[1].count, rows[1].mean) == (development.chol.count(), pytest.approx(development.chol.mean()))
    assert results.sample("development").used == len(development)


def test_dates_that_are_counts_of_days_need_their_origin():
    serials = {name: (RAW[name] - pd.Timestamp("1899-12-30")).dt.days for name in ("born", "onset")}
    settings = {"where": "onset < '2019-01-01'", "derive": {"x": "onset - born", "y": "year(onset)"}}
    assert "date_origins" in refusal(RAW.assign(**serials), "died ~ x + y", **settings)
    results = fit(RAW.assign(**serials), "died ~ x + y", date_origins=dict.fromkeys(serials, "1899-12-30"), **settings)
    assert_same(results, fit(RAW, "died ~ x + y", **settings))


def test_the_dot_leaves_out_what_the_outcome_is_made_from():
    raw = RAW[["born", "onset", "last_seen", "status", "chol", "centre"]]
    derive = {"years": "(last_seen - onset) / 365.25", "age": "(onset - born) / 365.25", "left": "status == 1"}
    results = fit(raw, "Surv(years, status == 2) ~ .", derive=derive, horizon=3, where="centre == 'Bern'")
    assert results.models[0].columns == ("chol", "age")


def test_expressions_on_the_left_side():
    results = fit(RAW, "Surv(days / 365.25, status == 2) ~ age", horizon=3)
    prepared = RAW.assign(years=RAW.days / 365.25, dead=RAW.status == 2)
    assert_same(results, fit(prepared, "Surv(years, dead) ~ age", horizon=3))
    assert_same(fit(RAW, "log(chol) ~ age"), fit(RAW.assign(y=np.log(RAW.chol)), "y ~ age"))


def test_a_change_may_be_predicted_from_its_baseline():
    raw = RAW.assign(after=RAW.chol + RAW.age + RAW.days / 100)
    assert_same(fit(raw, "I(after - chol) ~ chol"), fit(raw.assign(y=raw.after - raw.chol), "y ~ chol"))


def test_several_values_may_be_the_event():
    scale = np.where(RAW.died, np.where(RAW.status, "dead", "vegetative"), np.where(RAW.status, "good", "moderate"))
    results = fit(RAW.assign(scale=scale), "scale ~ age", event=["dead", "vegetative"])
    assert_same(results, fit(RAW, "died ~ age"))
    assert results.outcome.event == "dead or vegetative"
    scale[0] = "unknown"
    assert "would count as no event" in refusal(RAW.assign(scale=scale), "scale ~ age", event=["dead", "vegetative"])


@pytest.mark.parametrize(
    ("settings", "events"),
    [({"event": 2, "censored": [0, 1, 7]}, [2]), ({"censored": [0, 1]}, [2]), ({"event": [1, 2]}, [1, 2])],
)
def test_several_codes_of_a_status(settings, events):
    expected = fit(RAW.assign(status=RAW.status.isin(events)), "Surv(days, status) ~ age", horizon=700)
    assert_same(fit(RAW, "Surv(days, status) ~ age", horizon=700, **settings), expected)


def test_a_sensitivity_analysis_is_the_whole_study_again():
    raw = RAW.assign(chol=RAW.chol.mask(RAW.index % 9 == 0))
    analyses = [{"name": "Young", "exclude": {"Old": "age > 70"}}, {"name": "Imputed", "missing": "impute"}]
    settings = {"bootstrap": 20, "exclude": {"Child": "age < 18"}}
    results = fit(raw, "died ~ age + chol", sensitivity_analysis=analyses, **settings)
    assert_same(results, fit(raw, "died ~ age + chol", **settings))
    alone = {
        "Young": fit(raw.query("18 <= age <= 70"), "died ~ age + chol", bootstrap=20),
        "Imputed": fit(raw.query("age >= 18"), "died ~ age + chol", bootstrap=20, missing="impute"),
    }
    for name, expected in alone.items():
        rows = [each for each in results.sensitivity_analyses if each.analysis == name]
        assert [each.estimate for each in rows] == pytest.approx([each.estimate for each in expected.measures])
        assert rows[0].used == expected.sample("development").used


@pytest.mark.parametrize(
    ("formula", "settings", "words"),
    [
        ("died ~ age", {"where": "age > 200"}, "No row of"),
        ("died ~ age", {"exclude": {"Child": "age < 18", "All": "age > 0"}}, 'exclusion "All" removes all'),
        ("died ~ age", {"exclude": {"Old": "age"}}, "not true or false"),
        ("died ~ age", {"exclude": {"Old": "agee > 80"}}, 'did you mean "age"'),
        ("died ~ age", {"derive": {"x": "1 + 2"}}, "names no column"),
        ("died ~ age", {"derive": {"x": "choll / 2"}}, 'no column "choll"'),
        ("died ~ age", {"derive": {"x": "onset * age"}}, "date"),
        ("died ~ x", {"derive": {"x": "onset"}}, "holds dates"),
        ("died ~ x", {"derive": {"x": "log(age - 20)"}}, 'Column "x" cannot be derived'),
        ("died ~ x", {"derive": {"x": "chol / 2"}, "missing_codes": {"x": [0]}}, 'codes for "chol"'),
        ("died ~ y", {"derive": {"x": "died * 2", "y": "x + age"}}, "outcome's own column"),
        ("Surv(days / 365, died) ~ days", {"horizon": 2}, "give the outcome away"),
        ("status == 2 ~ age + status", {}, "give the outcome away"),
        ("status == 2 ~ age", {"event": 2}, "leave out `event`"),
        ("died ~ age", {"where": {"development": "age < 50", "Old": "age > 40"}}, '"development" and "Old" share'),
        ("died ~ age", {"where": {"Old": "age > 40"}}, '"development" and "Old" share'),
        ("died ~ smoking", {"levels": {"smoking": ["n", "x", "c"]}}, 'has "occasional" in rows'),
        ("died ~ smoking", {"levels": {"smoking": {"A": "n", "B": ["n", "x"]}}}, "listed twice"),
        ("died ~ age", {"date_origins": {"days": "Excel"}}, "a date such as"),
        ("died ~ age", {"describe": "bmi"}, "`describe`"),
        ("died ~ age + smoking", {"per": {"smoking": 1}}, "`per`"),
        ("died ~ age", {"per": {"chol": 10}}, "`per`"),
        ("died ~ age", {"points": True, "method": "tree"}, "`points`"),
        ("Surv(days, status) ~ age", {"horizon": 700, "event": 2}, "`censored`"),
        ("Surv(days, status) ~ age", {"horizon": 700, "event": 2, "censored": [0]}, "does not name"),
        ("Surv(days, status) ~ age", {"horizon": 700, "event": 2, "censored": [0, 1, 2]}, "cannot be both"),
        ("died ~ age", {"sensitivity_analysis": {"name": "Same"}}, '"Same" is the main analysis'),
        ("died ~ age", {"sensitivity_analysis": {"name": "A", "exclude": {"B": "bmi > 1"}}}, '"A" cannot be run'),
        (
            "died ~ age + centre",
            {"sensitivity_analysis": {"name": "Bern", "exclude": {"Basel": "centre == 'Basel'"}}},
            '"Bern" cannot be run',
        ),
    ],
)
def test_refusals(formula, settings, words):
    assert words in refusal(RAW, formula, **settings)
