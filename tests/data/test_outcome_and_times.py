"""An outcome that cannot mean what the study says is refused, and each way out gives the right number."""

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from clinic import NO_RESAMPLING, clinic, codes, coefficients, value
from statsmodels.duration.hazard_regression import PHReg
from statsmodels.duration.survfunc import SurvfuncRight

import reportgen
from reportgen import InputError

DATA = clinic(400)
FORMULA = "Surv(years, status) ~ age"


def fit(frame, formula=FORMULA, **given):
    return reportgen.fit(frame, formula, **NO_RESAMPLING | {"horizon": 5} | given)


def assert_right(report, frame=DATA, horizon=5):
    """Against the Cox model and the Kaplan-Meier curve of statsmodels, on the frame as it should have been."""
    cox = PHReg(frame.years, frame[["age"]], frame.status, ties="efron").fit()
    curve = SurvfuncRight(frame.years, frame.status)
    assert coefficients(report)["age"] == pytest.approx(cox.params[0], rel=1e-5)
    assert report.samples.observed[0] == pytest.approx(1 - curve.surv_prob[curve.surv_times <= horizon][-1])


def labelled(folder, frame, **labels):
    pyreadstat.write_sav(frame, folder / "clinic.sav", variable_value_labels=labels)
    return folder / "clinic.sav"


@pytest.mark.parametrize("name", ["CNSR", "censored", "cens", "OS_CNSR", "isCensored", "censor1", "pfscens"])
@pytest.mark.parametrize("values", [(0, 1), ("no", "yes")])
def test_a_censoring_flag_must_be_told_its_event(name, values):
    frame = DATA.assign(**{name: np.where(DATA.status, *values)})
    with pytest.raises(InputError, match=f'"{name}".* censoring flag.*event='):
        fit(frame, f"Surv(years, {name}) ~ age")
    assert_right(fit(frame, f"Surv(years, {name}) ~ age", event=values[0]))


@pytest.mark.parametrize("name", ["census_death", "licence_lost", "recensus", "event"])
def test_other_names_ask_nothing(name):
    assert_right(fit(DATA.assign(**{name: DATA.status}), f"Surv(years, {name}) ~ age"))


@pytest.mark.parametrize("name", ["CNSR", "state"])
@pytest.mark.parametrize("event_code", [0, 1])
@pytest.mark.parametrize("words", [("Death", "Censored"), ("Not censored", "No event (censored)")])
def test_labels_say_which_code_is_censored(tmp_path, name, event_code, words):
    frame = DATA.assign(**{name: np.where(DATA.status, event_code, 1 - event_code)})
    path = labelled(tmp_path, frame, **{name: {event_code: words[0], 1 - event_code: words[1]}})
    assert_right(fit(path, f"Surv(years, {name}) ~ age"))


def test_labels_that_leave_it_open_are_asked_about(tmp_path):
    path = labelled(tmp_path, DATA.assign(status=1 - DATA.status), status={0: "No", 1: "Censored"})
    with pytest.raises(InputError, match='event="No"'):
        fit(path)
    with pytest.raises(InputError, match='labels 1 as "Censored", which is hardly the event'):
        fit(path, event=1)
    assert_right(fit(path, event="No"))


def test_bare_codes_beside_a_file_in_which_0_is_the_event(tmp_path):
    flipped = DATA.assign(status=1 - DATA.status)
    path = labelled(tmp_path, flipped, status={0: "Death", 1: "Censored"})
    with pytest.raises(InputError, match="has only the codes"):
        fit(path, external={"bare": flipped})
    assert fit(path, external={"bare": flipped}, event=0).samples.events.tolist() == [DATA.status.sum()] * 2


@pytest.mark.parametrize(("horizon", "factor"), [(5, 365.25), (1, 365.25), (5, 12), (2, 12)])
def test_a_horizon_in_years_with_times_in_a_smaller_unit(horizon, factor):
    slow = DATA.assign(years=DATA.years * 3)
    frame = slow.assign(time=slow.years * factor)
    with pytest.raises(InputError, match=rf"another unit.* set horizon={horizon * factor:g}"):
        fit(frame, "Surv(time, status) ~ age", horizon=horizon)
    assert_right(fit(frame, "Surv(time, status) ~ age", horizon=horizon * factor), slow, horizon)


def test_an_early_horizon_that_is_meant():
    frame = DATA.assign(time=DATA.years * 36)
    report = fit(frame, "Surv(time, status) ~ age", as_is="time")
    assert_right(report, horizon=5 / 36)
    assert "doubtful_input" not in codes(report)


@pytest.mark.parametrize(("horizon", "factor"), [(30, 365.25), (90, 365.25), (6, 12), (12, 12), (1, 1), (0.25, 1)])
def test_usual_short_horizons_ask_nothing(horizon, factor):
    report = fit(DATA.assign(time=DATA.years * factor), "Surv(time, status) ~ age", horizon=horizon)
    assert_right(report, horizon=horizon / factor)
    assert "doubtful_input" not in codes(report)


def test_a_horizon_that_could_be_either_is_doubted():
    report = fit(DATA.assign(time=DATA.years * 12), "Surv(time, status) ~ age", horizon=3)
    [text] = report.findings.query("code == 'doubtful_input'").text
    assert 'The horizon of 3 is early for "time"' in text


@pytest.mark.parametrize(("here", "there"), [(1, 12), (1, 365.25), (12, 1), (12, 365.25)])
def test_files_in_different_units(here, there):
    other = clinic(200, 1)
    frame = DATA.assign(years=DATA.years * here)
    with pytest.raises(InputError, match='another unit in DataFrame "other"'):
        fit(frame, external={"other": other.assign(years=other.years * there)}, horizon=5 * here)
    mended = fit(frame, external={"other": other.assign(years=other.years * here)}, horizon=5 * here)
    assert value(mended, "other", "oe_ratio") == pytest.approx(1, abs=0.15)


@pytest.mark.parametrize("seed", range(5))
def test_longer_follow_up_or_lower_risk_is_no_other_unit(seed):
    random = np.random.default_rng(seed)
    trial = DATA.assign(years=DATA.years.clip(upper=1), status=DATA.status * (DATA.years <= 1))
    registry = clinic(200, seed + 1)
    healthy = DATA.assign(status=DATA.status * (random.random(len(DATA)) < 0.08))
    report = fit(trial, external={"registry": registry}, horizon=1)
    assert report.samples.events[1] == registry.status.sum()
    assert fit(DATA, external={"healthy": healthy}).samples.events[1] == healthy.status.sum()


def test_as_is_says_that_the_units_agree():
    report = fit(DATA, external={"slow": DATA.assign(years=DATA.years * 12)}, as_is="years")
    curve = SurvfuncRight(DATA.years * 12, DATA.status)
    assert report.samples.observed[1] == pytest.approx(1 - curve.surv_prob[curve.surv_times <= 5][-1])


@pytest.mark.parametrize(
    ("status", "filler", "says"),
    [(0, np.nan, "blank in .* censored"), (0, 0, "blank or 0 in .* censored"), (1, np.nan, "blank in .* an event")],
)
@pytest.mark.parametrize("spared", [0, 30])
def test_times_that_are_blank_for_one_status(status, filler, says, spared):
    frame = DATA.assign(years=DATA.years.mask((DATA.status == status) & (DATA.index >= spared), filler))
    with pytest.raises(InputError, match=f'"years".* {says}'):
        fit(frame)


def test_blank_times_are_left_out_when_scattered_or_declared():
    scattered = DATA.assign(years=DATA.years.mask(DATA.index % 3 == 0))
    assert_right(fit(scattered), scattered.dropna())
    unfollowed = DATA.assign(years=DATA.years.mask((DATA.status == 0) & (DATA.index >= 100)))
    assert_right(fit(unfollowed, as_is="years"), unfollowed.dropna())


def in_pieces(start="start"):
    """One row for each year of each patient."""
    rows = DATA.loc[DATA.index.repeat(np.ceil(DATA.years).astype(int))].rename_axis("patient").reset_index()
    begin = rows.groupby("patient").cumcount()
    stop = np.minimum(begin + 1, rows.years)
    return rows.assign(**{start: begin}, years=stop, status=rows.status * (stop == rows.years))


@pytest.mark.parametrize("start", ["start", "tstart", "t0", "interval_begin", "visit_from", "a"])
def test_start_stop_rows_are_refused_by_name(start):
    pieces = in_pieces(start)
    with pytest.raises(InputError, match=r'start-stop rows.*"patient"'):
        fit(pieces.sample(frac=1, random_state=0), id="patient")
    assert_right(fit(pieces.groupby("patient").tail(1).drop(columns=start), id="patient"))


def test_start_stop_rows_without_an_id_in_a_file_with_decimal_commas(tmp_path):
    in_pieces().eval("start = start / 2").eval("years = years / 2").to_csv(tmp_path / "a.csv", sep=";", decimal=",")
    with pytest.raises(InputError, match=r'start-stop rows.*from "start" to "years"'):
        fit(tmp_path / "a.csv", horizon=2)


@pytest.mark.parametrize(("entry", "leaving"), [("entry", "exit"), ("age_at_entry", "age_at_exit"), ("time1", "time2")])
def test_delayed_entry_is_refused_by_name(entry, leaving):
    frame = DATA.assign(**{entry: DATA.age, leaving: DATA.age + DATA.years})
    with pytest.raises(InputError, match=f'delayed entry.*"{entry}"'):
        fit(frame, f"Surv({leaving}, status) ~ age", horizon=70)
    assert_right(fit(frame))


def test_a_column_that_only_looks_like_an_entry():
    frame = DATA.assign(start=DATA.years / 2)
    with pytest.raises(InputError, match=r'as_is=\["start"\]'):
        fit(frame)
    assert_right(fit(frame, as_is="start"))


@pytest.mark.parametrize(
    "extra",
    [
        {"start": pd.Timestamp("2020-01-01") + pd.to_timedelta(DATA.index, "D")},
        {"start": 2000 + DATA.index % 20},
        {"start": 0},
        {"start": "#REF!"},
        {"treatment_start": DATA.years / 2},
        {"age_at_entry": DATA.years / 2},
        {"entry": DATA.index},
    ],
)
def test_other_starts_are_ordinary(extra):
    assert_right(fit(DATA.assign(**extra)))


def test_two_eyes_are_ordinary():
    eyes = DATA.assign(patient=DATA.index // 2, start=0)
    report = fit(eyes, id="patient")
    assert_right(report)
    assert report.samples.subjects[0] == 200


@pytest.mark.parametrize("left", ["Surv(start, stop, status)", "Surv (time = a, time2 = `b,c`, event = status)"])
def test_a_formula_with_start_and_stop(left):
    with pytest.raises(InputError, match="neither start-stop rows nor delayed entry"):
        fit(DATA, f"{left} ~ age")
