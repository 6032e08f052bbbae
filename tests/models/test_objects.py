"""Users' own models get what they were fitted to. Each expected value is the library's own prediction."""

import threading
import warnings

import numpy as np
import pandas as pd
import pyreadstat
import pytest
import sklearn
import statsmodels.api as sm
import statsmodels.formula.api as smf
from clinic import NO_RESAMPLING, clinic, codes, value
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier, VotingClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, KFold, PredefinedSplit, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler

import reportgen
from reportgen.errors import InputError
from reportgen.listening import keeping_log, listening_to
from reportgen.models.objects.description import described
from reportgen.results.judgements import Finding


def cohort(rows, seed):
    frame = clinic(rows, seed)
    grade = pd.cut(frame.marker, [0, 0.8, 1.3, 99], labels=False) + 1
    return frame.assign(old=frame.age > 62, grade=grade, smoker=1 + (frame.risk > 0.4), fold=frame.index % 3)


DATA, OTHER = cohort(300, 0), cohort(200, 1)
COLUMNS = ["age", "old", "grade", "smoker", "ward"]
FORMULA = "died ~ " + " + ".join(COLUMNS)
BINOMIAL = sm.families.Binomial()


def pipeline(numbers=("age",), levels=("old", "grade", "smoker", "ward")):
    columns = make_column_transformer(
        (make_pipeline(SimpleImputer(), StandardScaler()), list(numbers)),
        (OneHotEncoder(handle_unknown="ignore"), list(levels)),
    )
    return make_pipeline(columns, LogisticRegression())


def assert_predicts(report, risks, events, sample="validation"):
    assert value(report, sample, "brier") == pytest.approx(np.mean((np.asarray(risks) - np.asarray(events)) ** 2))


def stored(frame, form, folder):
    path = folder / f"rows{len(frame)}.{form}"
    if form == "csv":
        frame.to_csv(path, index=False)
    elif form == "parquet":
        frame.to_parquet(path)
    elif form == "sav":
        labels = {"old": {0: "No", 1: "Yes"}, "smoker": {1: "No", 2: "Yes"}, "grade": {1: "low", 2: "mid", 3: "high"}}
        pyreadstat.write_sav(frame.astype({"old": int}), path, variable_value_labels=labels)
    return frame if form == "frame" else path


FORMS = pytest.mark.parametrize("form", ["frame", "csv", "parquet", "sav"])


@FORMS
@pytest.mark.parametrize("numbers", [["age"], ["age", "old", "grade", "smoker"]])
def test_a_fitted_pipeline_gets_the_same_values_from_every_format(form, numbers, tmp_path):
    fitted = pipeline(numbers, [name for name in COLUMNS if name not in numbers]).fit(DATA[COLUMNS], DATA.died)
    report = reportgen.score(stored(OTHER, form, tmp_path), outcome="died", model=fitted)
    assert_predicts(report, fitted.predict_proba(OTHER[COLUMNS])[:, 1], OTHER.died)


@FORMS
def test_a_refitted_pipeline_gets_the_same_values_from_every_format(form, tmp_path):
    data = stored(DATA, form, tmp_path)
    report = reportgen.fit(data, FORMULA, method=pipeline(), external={"other": OTHER}, **NO_RESAMPLING)
    risks = pipeline().fit(DATA[COLUMNS], DATA.died).predict_proba(OTHER[COLUMNS])[:, 1]
    assert_predicts(report, risks, OTHER.died, "other")


@pytest.mark.parametrize("form", ["frame", "csv"])
def test_a_selector_finds_its_dtypes(form, tmp_path):
    columns = make_column_transformer(
        (StandardScaler(), make_column_selector(dtype_include="number")),
        (OneHotEncoder(), make_column_selector(dtype_include=["category", bool])),
    )
    given = make_pipeline(columns, LogisticRegression())
    data = DATA.astype({"ward": "category"})
    report = reportgen.fit(stored(data, form, tmp_path), FORMULA, method=given, **NO_RESAMPLING)
    assert_predicts(
        report, given.fit(data[COLUMNS], data.died).predict_proba(data[COLUMNS])[:, 1], data.died, "apparent"
    )


@FORMS
def test_a_statsmodels_formula_gets_the_same_values_from_every_format(form, tmp_path):
    fitted = smf.glm("died ~ age + old + C(grade) + I(smoker == 2) + ward", DATA, family=BINOMIAL).fit()
    report = reportgen.score(stored(OTHER, form, tmp_path), outcome="died", model=fitted)
    assert_predicts(report, fitted.predict(OTHER), OTHER.died)


def test_a_recoded_category_is_refused_and_a_new_one_is_doubted():
    fitted = pipeline().fit(DATA[COLUMNS], DATA.died)
    renamed = OTHER.assign(ward=OTHER.ward.replace("east", "E"))
    with pytest.raises(InputError, match=r'"E", which the model does not know, in place of the level "east"'):
        reportgen.score(renamed, outcome="died", model=fitted)
    report = reportgen.score(renamed, outcome="died", model=fitted, as_is=["ward"])
    assert_predicts(report, fitted.predict_proba(renamed[COLUMNS])[:, 1], OTHER.died)
    wider = OTHER.assign(ward=OTHER.ward.mask(OTHER.index < 20, "south"))
    [finding] = reportgen.score(wider, outcome="died", model=fitted).results.rows(Finding, code="doubtful_input")
    assert "20 rows" in finding.text


def test_a_step_of_the_users_own_is_not_given_a_guess_between_codes_and_labels(tmp_path):
    fitted = make_pipeline(FunctionTransformer(lambda frame: frame == 2), LogisticRegression())
    fitted.fit(DATA[["smoker"]], DATA.died)
    path = stored(OTHER, "sav", tmp_path)
    with pytest.raises(InputError, match="both codes and labels"):
        reportgen.score(path, outcome="died", model=fitted)
    report = reportgen.score(pd.read_spss(path, convert_categoricals=False), outcome="died", model=fitted)
    assert_predicts(report, fitted.predict_proba(OTHER[["smoker"]])[:, 1], OTHER.died)


@pytest.mark.parametrize("form", ["frame", "csv"])
def test_missing_codes_reach_the_imputer_as_missing_and_unread_columns_cost_no_rows(form, tmp_path):
    columns = [*COLUMNS, "marker"]
    fitted = pipeline().fit(DATA[columns], DATA.died)
    gaps = OTHER.assign(age=OTHER.age.mask(OTHER.index % 4 == 0), marker=np.nan)
    data = stored(gaps.fillna({"age": -99}), form, tmp_path)
    report = reportgen.score(data, outcome="died", model=fitted, missing_codes=[-99])
    assert_predicts(report, fitted.predict_proba(gaps[columns])[:, 1], OTHER.died)
    assert report.results.models[0].takes_missing == ("age",)
    [finding] = report.results.rows(Finding, code="missing_left_to_estimator")
    assert finding.values == {"rows": 50, "columns": ["age"]}
    assert "imputed" not in codes(report)


def test_only_the_columns_that_a_pipeline_cannot_do_without_cost_rows():
    columns = make_column_transformer((SimpleImputer(), ["age"]), (StandardScaler(), ["marker"]))
    fitted = make_pipeline(columns, LogisticRegression()).fit(DATA[["age", "marker"]], DATA.died)
    gaps = OTHER.assign(age=OTHER.age.mask(OTHER.index % 4 == 0), marker=OTHER.marker.mask(OTHER.index % 7 == 0))
    kept = gaps.dropna(subset="marker")
    assert_predicts(reportgen.score(gaps, outcome="died", model=fitted), fitted.predict_proba(kept)[:, 1], kept.died)


@pytest.mark.parametrize(
    "given",
    [
        pipeline(["age"], []),
        make_pipeline(SimpleImputer(), LogisticRegression()),
        make_pipeline(FunctionTransformer(pd.DataFrame.fillna, kw_args={"value": 1.0}), LogisticRegression()),
        HistGradientBoostingClassifier(max_iter=5),
    ],
)
def test_a_refitted_estimator_that_takes_missing_values_keeps_its_rows(given):
    gaps = DATA.assign(age=DATA.age.mask(DATA.index % 4 == 0), marker=DATA.marker.mask(DATA.index % 7 == 0))
    report = reportgen.fit(gaps, "died ~ age + marker", method=given, folds="fold", split=0, jobs=1)
    features = gaps[["age", "marker"]]
    risks = cross_val_predict(given, features, gaps.died, cv=PredefinedSplit(gaps.fold), method="predict_proba")
    assert_predicts(report, risks[:, 1], gaps.died, "cross_validation")


def test_offsets_and_exposures_are_kept():
    fitted = smf.glm("died ~ sex", DATA, family=BINOMIAL, offset=np.log(DATA.marker)).fit()
    report = reportgen.score(OTHER, outcome="died", model=fitted)
    assert_predicts(report, fitted.predict(OTHER, offset=np.log(OTHER.marker)), OTHER.died)
    counts = smf.poisson("grade ~ age", DATA, exposure=DATA.years).fit(disp=False)
    report = reportgen.score(OTHER, outcome="grade", type="continuous", model=counts)
    errors = counts.predict(OTHER, exposure=OTHER.years) - OTHER.grade
    assert value(report, "validation", "mse") == pytest.approx(np.mean(errors**2))


def test_an_offset_that_is_no_column_is_refused():
    fitted = smf.glm("died ~ sex", DATA, family=BINOMIAL, offset=0.07 * (DATA.age - 60)).fit()
    with pytest.raises(InputError, match="does not say which column"):
        reportgen.score(OTHER, outcome="died", model=fitted)
    data, other = (each.assign(known=0.07 * (each.age - 60)) for each in (DATA, OTHER))
    fitted = smf.glm("died ~ sex", data, family=BINOMIAL, offset=data.known).fit()
    report = reportgen.score(other, outcome="died", model=fitted)
    assert_predicts(report, fitted.predict(other, offset=other.known), other.died)


@pytest.mark.parametrize(
    ("words", "event"), [(["no", "yes"], None), ([False, True], None), ([0, 1], 0), (["no", "yes"], "no")]
)
def test_statsmodels_predicts_the_studys_event(words, event):
    data, other = (each.assign(died=np.array(words)[each.died]) for each in (DATA, OTHER))
    fitted = smf.glm("died ~ age", data, family=BINOMIAL).fit()
    report = reportgen.score(other, outcome="died", event=event, model=fitted)
    deaths = smf.glm("died ~ age", DATA, family=BINOMIAL).fit().predict(OTHER)
    assert_predicts(report, deaths, OTHER.died)  # the Brier score is the same for either event, rightly predicted


def test_the_event_is_found_by_its_code(tmp_path):
    fitted = LogisticRegression().fit(DATA[["age"]], DATA.died + 1)
    path = tmp_path / "rows.sav"
    labels = {"died": {1: "No", 2: "Yes"}}
    pyreadstat.write_sav(OTHER[["age"]].assign(died=OTHER.died + 1), path, variable_value_labels=labels)
    report = reportgen.score(path, outcome="died", model=fitted)
    assert_predicts(report, fitted.predict_proba(OTHER[["age"]])[:, 1], OTHER.died)


def test_scikit_survival_gives_risks_from_its_survival_function():
    linear = pytest.importorskip("sksurv.linear_model")
    svm = pytest.importorskip("sksurv.svm")
    columns = ["age", "marker"]
    times = np.rec.fromarrays([DATA.status == 1, DATA.years])
    fitted = make_pipeline(StandardScaler(), linear.CoxPHSurvivalAnalysis()).fit(DATA[columns], times)
    risks = [1 - curve(3) for curve in fitted.predict_survival_function(OTHER[columns])]
    outcome = {"outcome": "status", "time": "years", "horizon": 3}
    expected = value(reportgen.score(OTHER.assign(risk=risks), prediction="risk", **outcome), "validation", "brier")
    assert value(reportgen.score(OTHER, model=fitted, **outcome), "validation", "brier") == pytest.approx(expected)
    formula = "Surv(years, status) ~ age + marker"
    refitted = reportgen.fit(DATA, formula, horizon=3, method=fitted, external={"other": OTHER}, **NO_RESAMPLING)
    assert value(refitted, "other", "brier") == pytest.approx(expected)
    assert "scikit-survival" in refitted.results.provenance.versions
    with pytest.raises(InputError, match="a ranking is not a risk"):
        reportgen.score(OTHER, model=svm.FastSurvivalSVM().fit(DATA[["marker"]], times), **outcome)


FOREST = RandomForestClassifier(3, random_state=0).fit(DATA[["age"]].to_numpy(), DATA.died)
FROZEN = FrozenEstimator(FOREST)


@pytest.mark.parametrize(
    "given",
    [
        FROZEN,
        CalibratedClassifierCV(FROZEN),
        VotingClassifier([("frozen", FROZEN)], voting="soft"),
        GridSearchCV(make_pipeline(LogisticRegression()), {"logisticregression": [FROZEN]}),
        make_pipeline(FunctionTransformer(FOREST.predict_proba), LogisticRegression()),
    ],
)
def test_a_part_that_is_already_fitted_is_never_cross_validated(given):
    with pytest.raises(InputError, match="already fitted"):
        reportgen.fit(DATA, "died ~ age", method=given)


def test_a_frozen_estimator_can_be_scored():
    frozen = FrozenEstimator(pipeline().fit(DATA[COLUMNS], DATA.died))
    report = reportgen.score(OTHER, outcome="died", model=frozen)
    assert_predicts(report, frozen.predict_proba(OTHER[COLUMNS])[:, 1], OTHER.died)


def test_the_seed_reaches_an_inner_splitter():
    given = CalibratedClassifierCV(LogisticRegression(), cv=KFold(2, shuffle=True))
    first, again, other = (
        value(reportgen.fit(DATA, "died ~ age", method=given, seed=seed, **NO_RESAMPLING), "apparent", "brier")
        for seed in (1, 1, 2)
    )
    assert first == again != other
    assert given.cv.random_state is None


def test_a_warning_of_convergence_becomes_a_finding():
    report = reportgen.fit(DATA, "died ~ age", method=LogisticRegression(max_iter=1), **NO_RESAMPLING)
    [finding] = report.results.rows(Finding, code="estimator_warning")
    assert "ConvergenceWarning: lbfgs failed to converge" in finding.text
    assert "estimator_warning" not in codes(
        reportgen.fit(DATA, "died ~ age", method=LogisticRegression(), **NO_RESAMPLING)
    )


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_warning_in_a_fold_comes_back_from_its_worker(jobs):
    rows = len(DATA)

    def complain(features):
        if rows / 2 < len(features) < rows:
            warnings.warn("Too few rows: see /home/someone/notes.txt", stacklevel=1)
        return features

    given = make_pipeline(FunctionTransformer(complain), LogisticRegression())
    report = reportgen.fit(DATA, "died ~ age", method=given, folds=3, split=0, jobs=jobs)
    [finding] = report.results.rows(Finding, code="estimator_warning")
    assert finding.values == {"case": "refits", "category": "UserWarning", "message": "Too few rows"}


def test_other_threads_keep_their_warnings():
    with warnings.catch_warnings(record=True) as shown:
        warnings.simplefilter("always")
        warnings.filterwarnings("ignore", "unwanted")
        before = list(warnings.filters), warnings.showwarning
        with keeping_log() as log, listening_to("model"):
            warnings.warn("unwanted, but ours", stacklevel=1)
            thread = threading.Thread(
                target=lambda: [warnings.warn(each, stacklevel=1) for each in ("unwanted", "theirs")]
            )
            thread.start()
            thread.join()
        assert (warnings.filters, warnings.showwarning) == before
    assert [each.message for each in log] == ["unwanted, but ours"]
    assert [str(each.message) for each in shown] == ["theirs"]


def test_the_summary_describes_the_estimator_that_ran(tmp_path):
    given = make_pipeline(FunctionTransformer(np.log1p), LogisticRegression(C=0.5), memory=str(tmp_path))
    results = reportgen.fit(DATA, "died ~ age", method=given, **NO_RESAMPLING).results
    summary = results.models[0]
    assert summary.estimator == (
        "Pipeline(steps=[('functiontransformer', FunctionTransformer(func=log1p)), "
        "('logisticregression', LogisticRegression(C=0.5))])"
    )
    assert summary.libraries == ("scikit-learn",)
    assert results.provenance.versions["scikit-learn"] == sklearn.__version__


def test_a_description_holds_no_address_or_data():
    assert described(FunctionTransformer(lambda frame: frame)) == "FunctionTransformer(func=lambda)"
    assert described(OneHotEncoder(categories=[["Ann", "Bo"]])) == "OneHotEncoder(categories=…)"
    assert described(LogisticRegression(random_state=np.random.RandomState(0))) == (
        "LogisticRegression(random_state=RandomState())"
    )
