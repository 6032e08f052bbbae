"""`reportgen predict`."""

import csv
import json
import lzma
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from clinic import NO_RESAMPLING, clinic, coefficients
from reference import studies
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

import reportgen
from reportgen.cli import main
from reportgen.predicting import rows as predicting_rows
from reportgen.predicting.new_rows import predict_rows
from reportgen.results.json import results_json

RELEASED = Path(__file__).parents[1] / "released" / "0.1.0"
CLINIC = clinic()
NEW = clinic(12, seed=1)[["age", "sex", "marker", "ward"]]


def fit(formula="died ~ age + log(marker) + sex", data=CLINIC, **settings):
    return reportgen.fit(data, formula, **(NO_RESAMPLING | {"jobs": 1} | settings))


@pytest.fixture(scope="module")
def report():
    return fit(missing_codes={"age": [999]}, compare=["ridge"])


def by_hand(report, rows, model="model"):
    beta = coefficients(report, model)
    slopes = beta["age"] * rows["age"] + beta["log(marker)"] * np.log(rows["marker"])
    return expit(beta["Intercept"] + slopes + beta["sex[male]"] * (rows["sex"] == "male")).to_numpy()


@pytest.fixture
def command(tmp_path, monkeypatch, capsys, report):
    """In a folder with results.json and new.csv. It gives the exit code and what was printed."""
    monkeypatch.chdir(tmp_path)
    report.save("results.json")
    NEW.to_csv("new.csv", index=False)

    def run(*arguments):
        with pytest.raises(SystemExit) as ended:
            main(["predict", *arguments])
        printed = capsys.readouterr()
        return ended.value.code, printed.out + printed.err

    return run


def written(name="predictions.csv"):
    return pd.read_csv(name)


def test_each_row_is_predicted_in_order_with_every_digit(command, report):
    code, printed = command("results.json", "new.csv")
    assert code == 0
    assert printed.startswith('Predicted 12 of 12 rows with model "model": the risk of died = 1.\n')
    assert "No prediction" not in printed
    assert written()["row"].tolist() == list(range(2, 14))
    np.testing.assert_allclose(written()["prediction"], by_hand(report, NEW), rtol=1e-13)
    exact = predict_rows(results_json(report.results), NEW).table["prediction"]
    assert [float(line.split(",")[1]) for line in Path("predictions.csv").read_text().split()[1:]] == exact.tolist()


@pytest.mark.parametrize("kind", studies.ONE_CAUSE)
def test_predictions_are_those_of_r(kind):
    """predict.glm, predict.lm and survfit, in predictions.R."""
    report = studies.fit(kind, "rcs(age, c(45, 55, 65, 75)) * sex + log(marker) + stage")
    predicted = predict_rows(results_json(report.results), studies.EXTERNAL[:8]).table["prediction"]
    np.testing.assert_allclose(predicted, studies.from_r("predictions")[kind]["prediction"], rtol=1e-7)


def test_another_model_and_a_report_in_place_of_the_results(command, report):
    report.save("report.html")
    assert command("report.html", "new.csv", "--model", "ridge", "-o", "ridge.csv")[0] == 0
    np.testing.assert_allclose(written("ridge.csv")["prediction"], by_hand(report, NEW, "ridge"), rtol=1e-12)


def test_rows_that_cannot_be_predicted_get_empty_cells_and_a_cause(command, report, monkeypatch):
    monkeypatch.setattr(predicting_rows, "_ROWS_AT_ONCE", 3)
    rows = NEW.copy()
    rows.loc[[0, 5], "age"] = [np.nan, 999]
    rows.loc[[0, 2], "sex"] = "unknown"
    rows.loc[7, "marker"] = 0
    rows.to_csv("new.csv", index=False)
    code, printed = command("results.json", "new.csv")
    assert code == 0
    assert printed.splitlines()[:4] == [
        'Predicted 8 of 12 rows with model "model": the risk of died = 1.',
        'No prediction for 2 rows (rows 2 and 7): "age" is missing.',
        'No prediction for 1 row (row 4): "sex" has a level that the model was not developed with.',
        "No prediction for 1 row (row 9): log(marker) is undefined or infinite.",
    ]
    expected = np.where(NEW.index.isin([0, 2, 5, 7]), np.nan, by_hand(report, NEW))
    np.testing.assert_allclose(written()["prediction"], expected, rtol=1e-12)


@pytest.mark.parametrize(
    ("formula", "change", "cause", "subject"),
    [
        ("age + I(ward == 'east')", {"ward": "south"}, "unseen", "ward"),
        ("factor(round(age / 30))", {"age": 150}, "unseen", "factor(round(age / 30))"),
        ("cut(age, c(0, 60, 120))", {"age": 130}, "undefined", "cut(age, c(0, 60, 120))"),
        ("rcs(sqrt(marker), 3)", {"marker": -1}, "undefined", "rcs(sqrt(marker), 3)"),
        ("age + offset(log(marker))", {"marker": 0}, "undefined", "log(marker)"),
    ],
)
def test_each_kind_of_term_can_lose_a_row(formula, change, cause, subject):
    results = results_json(fit(f"died ~ {formula}").results)
    predicted = predict_rows(results, pd.concat([NEW, NEW[:1].assign(**change)]), settings={"as_is": ["age"]})
    assert [(gap.cause, gap.subject, gap.rows) for gap in predicted.gaps] == [(cause, subject, [13])]
    assert predicted.table["prediction"].iloc[:12].equals(predict_rows(results, NEW).table["prediction"])


@pytest.mark.parametrize("column", ["age", "sex"])
def test_a_single_row_is_a_file_too(report, column):
    results = results_json(report.results)
    assert predict_rows(results, NEW[:1]).table["prediction"].tolist() == pytest.approx(by_hand(report, NEW[:1]))
    lacking = predict_rows(results, NEW[:1].assign(**{column: None}))
    assert lacking.table["prediction"].isna().all()
    assert [(gap.cause, gap.subject) for gap in lacking.gaps] == [("missing", column)]


def test_an_equation_is_predicted_where_it_is_defined():
    report = reportgen.score(CLINIC, outcome="died", equation="-1 + log(marker) + (sex == 'male')", jobs=1)
    rows = pd.DataFrame({"marker": [1, 0, 2, None], "sex": ["male", "male", "female", "male"]})
    predicted = predict_rows(results_json(report.results), rows)
    np.testing.assert_allclose(predicted.table["prediction"], [0.5, np.nan, expit(np.log(2) - 1), np.nan])
    assert [gap.cause for gap in predicted.gaps] == ["missing", "undefined"]


def test_a_model_that_imputes_does_so_and_says_so(command):
    report = fit(missing="impute")
    report.save("results.json")
    NEW.assign(age=NEW["age"].mask(NEW.index < 2)).to_csv("new.csv", index=False)
    assert "imputed in 2 rows" in command("results.json", "new.csv")[1]
    assert written()["prediction"].notna().all()
    np.testing.assert_allclose(written()["prediction"][2:], by_hand(report, NEW)[2:], rtol=1e-12)


def test_derived_columns_and_levels_are_made_from_the_raw_file(command):
    def raw(rows):
        born = pd.Timestamp("2020-01-01") - pd.to_timedelta((rows["age"] * 365.25).round(), "D")
        return rows.drop(columns="age").assign(born=born.dt.strftime("%d/%m/%Y"))

    derive = {"age": "('2020-01-01' - born) / 365.25", "logged": "log(marker)"}
    levels = {"ward": {"Old": ["east", "west"], "New": "north"}}
    report = fit("died ~ age + logged + ward", raw(CLINIC), derive=derive, levels=levels, dates="day-first")
    report.save("results.json")
    Path("new.csv").write_text("born,marker,ward\n01/02/1960,1,north\n01/02/1960,0,east\n01/02/1960,1,south\n")
    beta = coefficients(report)
    for flags, born in [((), "1960-02-01"), (("--dates", "month-first"), "1960-01-02")]:
        printed = command("results.json", "new.csv", *flags)[1]
        age = (pd.Timestamp("2020-01-01") - pd.Timestamp(born)).days / 365.25
        expected = expit(beta["Intercept"] + beta["age"] * age + beta["ward[New]"])
        np.testing.assert_allclose(written()["prediction"], [expected, np.nan, np.nan], rtol=1e-12)
        assert '(row 3): "logged" cannot be derived' in printed
        assert '(row 4): "ward" is none of the values' in printed
        assert ("read as day-first, as in the study" in printed) == (not flags)


def test_the_advice_on_counts_of_days_can_be_followed(command):
    rows = CLINIC.assign(born=(43_831 - 365.25 * CLINIC["age"]).round())
    report = fit("died ~ year", rows, derive={"year": "year(born)"}, date_origins={"born": "1899-12-30"})
    report.save("results.json")
    Path("new.csv").write_text("born\n366\n")
    status, printed = command("results.json", "new.csv")
    assert status == 2 and "--date-origins" in printed
    command("results.json", "new.csv", "--date-origins", "born=1960-01-01")
    beta = coefficients(report)
    np.testing.assert_allclose(written()["prediction"], [expit(beta["Intercept"] + 1961 * beta["year"])], rtol=1e-9)


def test_kept_columns_stay_as_typed_and_never_become_formulas(command):
    names = ["007", "NA", "999", "=1+1", "@x", "+44 20", "-3", "-a", 'a,"b"', "北京", "", "1e5"]
    NEW.assign(**{"=id": names}).to_csv("new.csv", index=False)
    assert command("results.json", "new.csv", "--keep", "=id", "--keep", "age", "--missing-code", "999")[0] == 0
    with Path("predictions.csv").open(encoding="utf-8-sig", newline="") as file:
        header, *lines = csv.reader(file)
    assert header == ["'=id", "age", "prediction"]
    inert = ["007", "NA", "999", "'=1+1", "'@x", "'+44 20", "-3", "'-a", 'a,"b"', "北京", "", "1e5"]
    assert [line[0] for line in lines] == inert
    assert [float(line[1]) for line in lines] == NEW["age"].tolist()


def test_the_file_settings(command, report):
    rows = NEW.assign(age=NEW["age"].mask(NEW.index == 0, -7))
    expected = np.where(NEW.index == 0, np.nan, by_hand(report, NEW))
    rows.to_csv("new.csv", index=False, sep=";", decimal=",", encoding="utf-16")
    with pd.ExcelWriter("new.xlsx") as book:
        NEW[:3].to_excel(book, sheet_name="Old", index=False)
        rows.to_excel(book, sheet_name="New", index=False)
    code, printed = command("results.json", "new.xlsx")
    assert code == 2 and "--sheet" in printed
    for file in (["new.csv", "--decimal", ",", "--encoding", "utf-16"], ["new.xlsx", "--sheet", "New"]):
        assert command("results.json", *file, "--missing-code", "age=-7")[0] == 0
        np.testing.assert_allclose(written()["prediction"], expected, rtol=1e-12)


def test_a_python_object_is_not_stored():
    results = results_json(fit("died ~ age", compare=[LogisticRegression()]).results)
    with pytest.raises(reportgen.InputError, match="predict with the object itself"):
        predict_rows(results, NEW, model="LogisticRegression")


@pytest.mark.parametrize("name", ["binary", "competing", "continuous", "imputed", "survival"])
def test_models_that_release_0_1_0_stored_predict_what_it_reported(name):
    content = lzma.decompress((RELEASED / f"{name}.json.xz").read_bytes())
    model = json.loads(content)["models"][0]
    predicted = predict_rows(content, pd.DataFrame([model["example"]])).table["prediction"]
    assert predicted.tolist() == pytest.approx([model["example_prediction"]], rel=1e-12)


def test_what_was_merged_or_doubted_is_printed(command):
    NEW.assign(sex=["NA", "EU", "AS"] * 4).to_csv("new.csv", index=False)
    assert '"NA" was read as missing in 4 rows' in command("results.json", "new.csv")[1]
    NEW.assign(sex=["MALE", "male", "female"] * 4).to_csv("new.csv", index=False)
    assert "spellings that differ only by spacing or letter case" in command("results.json", "new.csv")[1]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("results.json new.csv -o new.csv", "it is an input of this run"),
        ("results.json new.csv -o link.csv", "it is an input of this run"),
        ("results.json new.csv -o results.json", "name a file that ends in .csv"),
        ("results.json new.csv --model rigde", '(did you mean "ridge"?): name one of "model" and "ridge" in --model'),
        ("results.json new.csv --keep id", 'no column "id"'),
        ("results.json new.csv --keep prediction", 'Two columns would be named "prediction"'),
        ("results.json new.csv --decimal x", "--decimal"),
        ("results.json new.csv --as-is agee", 'no column "agee"'),
        ("results.json new.csv --missing-code agee=99", 'no column "agee"'),
        ("results.json absent.csv", "absent.csv"),
        ("results.json short.csv", 'no column "marker"'),
        ("results.json coded.csv", 'Column "sex" holds numbers in coded.csv but held text'),
        ("results.json worded.csv", 'Column "age" of worded.csv'),
        ("new.csv results.json", "name an unedited one first"),
        ("edited.json new.csv", "not a results.json"),
    ],
)
def test_refusals_change_no_file(command, arguments, message):
    Path("link.csv").symlink_to("new.csv")
    NEW.drop(columns="marker").to_csv("short.csv", index=False)
    NEW.assign(sex=[0, 1] * 6).to_csv("coded.csv", index=False)
    NEW.assign(age=["<18", *NEW["age"][1:]]).to_csv("worded.csv", index=False)
    edited = json.loads(Path("results.json").read_text())
    edited["models"][0]["predictor"]["causes"] = []
    Path("edited.json").write_text(json.dumps(edited))
    before = {path: path.read_bytes() for path in Path().iterdir()}
    code, printed = command(*arguments.split())
    assert code == 2
    assert message in printed
    assert "--results" not in printed
    assert {path: path.read_bytes() for path in Path().iterdir()} == before
