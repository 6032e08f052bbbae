"""What a finished report gives back: predictions, tables and figures, also after it was saved and loaded."""

import json
from functools import cache

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import statsmodels.formula.api as smf
from api.studies import FRAME, UNSAMPLED
from matplotlib.figure import Figure
from report.studies import QUICK, subjects
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier

import reportgen
from reportgen import InputError

NEW = subjects(40, seed=5).drop(columns="died").set_axis(range(140, 100, -1))
STUDIES = {
    "binary": ("died ~ rcs(age, 3) + marker + sex", {"compare": "tree", "subgroups": "sex", "cutoffs": 0.4}),
    "continuous": ("pressure ~ age + marker", {}),
    "horizons": ("Surv(years, status) ~ age + marker", {"horizon": [1, 3], "event": 1, "competing": 2}),
}


@cache
def made(kind="binary"):
    formula, settings = STUDIES[kind]
    return reportgen.fit(FRAME, formula, external={"Later": subjects(200, seed=1)}, **QUICK, **settings)


def test_predictions_are_those_of_statsmodels_and_keep_the_index():
    report = reportgen.fit(FRAME, "died ~ decades + sex", derive={"decades": "age / 10"}, **UNSAMPLED)
    expected = smf.logit("died ~ age + sex", FRAME).fit(disp=0).predict(NEW)
    pd.testing.assert_series_equal(report.predict(NEW), expected.rename("prediction"))
    assert report.predict(pa.Table.from_pandas(NEW)).tolist() == pytest.approx(expected.tolist())
    assert report.predict(NEW.head(1)).tolist() == pytest.approx(expected.head(1).tolist())


def test_a_row_without_a_prediction_keeps_its_place_and_is_named(caplog):
    rows = NEW.copy()
    rows.loc[rows.index[2]] = None
    rows.loc[rows.index[5], "sex"] = "other"
    predicted = made().predict(rows)
    assert list(np.flatnonzero(predicted.isna())) == [2, 5]
    pd.testing.assert_series_equal(predicted.dropna(), made().predict(NEW).loc[predicted.dropna().index])
    assert "sex" in caplog.text


def test_each_horizon_has_a_column():
    predicted = made("horizons").predict(NEW)
    assert list(predicted) == ["prediction_1", "prediction_3"]
    assert (predicted.prediction_1 < predicted.prediction_3).all()


def test_an_estimator_that_was_fitted_here_predicts_as_it_was_judged():
    forest = RandomForestClassifier(20, min_samples_leaf=9, random_state=0)
    report = reportgen.fit(FRAME, "died ~ age + sex", method=forest, **UNSAMPLED)
    again = reportgen.score(FRAME.died, prediction=report.predict(FRAME.drop(columns="died")))
    briers = [each.measures.query("name == 'brier'").estimate.item() for each in (report, again)]
    assert briers[0] == pytest.approx(briers[1])


def test_a_fitted_object_still_gets_its_missing_values():
    rows = FRAME.assign(age=FRAME.age.mask(FRAME.index % 5 == 0))
    features = rows[["age", "marker"]]
    fitted = HistGradientBoostingClassifier(max_iter=5).fit(features, rows.died)
    report = reportgen.score(rows, outcome="died", model=fitted)
    assert report.predict(features).tolist() == pytest.approx(fitted.predict_proba(features)[:, 1].tolist())


def test_a_table_holds_the_printed_text():
    report = made()
    table = report.table("characteristics")
    low, median, high = FRAME.age.quantile([0.25, 0.5, 0.75])
    assert table.loc["age"].iloc[0].replace("\xa0", " ") == f"{median:.0f} ({low:.0f} to {high:.0f})"
    assert table.attrs["caption"].startswith("Characteristics")
    assert all(len(report.table(name)) for name in report.table_names)
    with pytest.raises(InputError, match='did you mean "characteristics"'):
        report.table("characteristic")


def test_every_listed_figure_is_drawn_alone_and_on_a_callers_axes():
    report = made()
    assert {"flow", "calibration", "roc", "effects", "nomogram"} <= set(report.figure_names)
    for name in report.figure_names:
        own = report.figure(name)
        host = Figure()
        left, right = host.subplots(1, 2)
        assert report.figure(name, ax=right) is host
        panels = right.child_axes if len(own.axes) > 1 else [right]
        assert [len(each.lines) for each in panels] == [len(each.lines) for each in own.axes]
        assert not left.has_data()


def test_a_figure_shows_itself_in_a_notebook():
    picture, _ = made().figure("roc")._repr_png_()
    assert picture.startswith(b"\x89PNG")


@pytest.mark.parametrize("kind", STUDIES)
def test_a_loaded_report_has_the_same_results_and_tables(kind, tmp_path):
    report = made(kind)
    report.save(tmp_path / "first.json")
    loaded = reportgen.load(tmp_path / "first.json")
    assert repr(loaded) == repr(report)
    assert loaded.table_names == report.table_names
    for name in report.table_names:
        assert loaded.table(name).equals(report.table(name))
    assert loaded.predict(NEW).equals(report.predict(NEW))
    loaded.save(tmp_path / "again.html", tmp_path / "again.json")
    assert (tmp_path / "again.json").read_bytes() == (tmp_path / "first.json").read_bytes()
    pd.testing.assert_frame_equal(reportgen.load(tmp_path / "again.html").measures, report.measures)


def test_a_loaded_report_without_plots_of_rows_is_saved_byte_for_byte(tmp_path):
    reportgen.fit(FRAME, STUDIES["binary"][0], bootstrap=0, folds=3).save(tmp_path / "first.html")
    reportgen.load(tmp_path / "first.html").save(tmp_path / "again.html")
    assert (tmp_path / "again.html").read_bytes() == (tmp_path / "first.html").read_bytes()


def test_an_edited_file_is_refused(tmp_path):
    made().save(tmp_path / "results.json")
    content = json.loads((tmp_path / "results.json").read_bytes())
    content["measures"][0]["estimate"] = 0.99
    (tmp_path / "results.json").write_text(json.dumps(content))
    with pytest.raises(InputError, match="changed since it was written"):
        reportgen.load(tmp_path / "results.json")


def test_the_style_sheet_that_a_file_names_is_not_opened(tmp_path):
    (tmp_path / "house.css").write_text("h1 { color: rebeccapurple }")
    report = reportgen.score(FRAME, outcome="died", prediction="risk", css=tmp_path / "house.css")
    report.save(tmp_path / "results.json")
    assert "rebeccapurple" not in reportgen.load(tmp_path / "results.json")._repr_html_()
    assert "rebeccapurple" in reportgen.load(tmp_path / "results.json", css=tmp_path / "house.css")._repr_html_()


@pytest.mark.parametrize(
    ("born", "advice"),
    [(366.0, {"date_origins": {"born": "1960-01-01"}}), ("13/01/61", {"latest_year": 2020})],
)
def test_predict_takes_the_settings_for_dates_that_its_refusals_advise(born, advice):
    rows = FRAME.assign(born=[f"{2020 - round(age)}-06-01" for age in FRAME["age"]])
    report = reportgen.fit(rows, "died ~ year", derive={"year": "year(born)"}, bootstrap=0, folds=0, split=0)
    new = pd.DataFrame({"born": [born]})
    with pytest.raises(reportgen.InputError, match=next(iter(advice))):
        report.predict(new)
    assert report.predict(new, **advice).equals(report.predict(pd.DataFrame({"born": ["1961-01-13"]})))
