"""Refuse times of follow-up that cannot mean what the study says: blank, in pieces, or in another unit."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from reportgen.data import names
from reportgen.data.records import start_stop_refusal
from reportgen.data.subjects import subject_labels
from reportgen.data.table import DataTable, Note
from reportgen.errors import InputError, setting
from reportgen.kernels.arrays import Array
from reportgen.kernels.follow_up import CENSORED
from reportgen.study.basics import listed
from reportgen.study.schema import Study

_FEWEST_ROWS = 5
_FEW_TIES = 0.1
_FEWEST_EVENTS = 10  # with fewer, a pattern could be chance

# Another unit stretches follow-up and thins out the events alike, by 7 times or more. Case mix moves only the rate.
_LONGER_FOLLOW_UP = 3
_LOWER_RATE = 6

_DAYS_IN_YEAR = 365
_DAYS_IN_MONTH = 30
_MONTHS_IN_YEAR = 12
_LONGEST_YEARS = 48  # longer follow-up is not in years
_HORIZONS_IN_YEARS = (0.5, 1, 1.5, 2, 2.5, 3, 4, 5, 6, 7, 8, 9, 10, 15, 20)
_HORIZONS_IN_MONTHS = (6, 12, 18, 24, 36, 48, 60, 120)
_SHORT_HORIZONS = (1, 3, 6, 7)  # as usual in days or months as in years
_SOME_EARLY = 0.25
_FEW_EARLY = 0.1
_HARDLY_ANY_EARLY = 0.01


@dataclass(frozen=True)
class Histories:
    """The rows of one file whose status is known."""

    table: DataTable
    time: Array  # NaN where it is blank
    ended: Array  # in an event of any cause
    subjects: Array | None

    @classmethod
    def of(cls, study: Study, table: DataTable, status: Array) -> "Histories":
        known = table.frame[study.outcome.column].notna().to_numpy()
        subjects = subject_labels(study, table.frame)
        return cls(
            table,
            table.frame[study.outcome.time].to_numpy()[known],
            status[known] != CENSORED,
            None if subjects is None else subjects[known],
        )

    def exposure(self, until: float) -> tuple[int, float]:
        """The events, and the time at risk."""
        return int(np.sum(self.ended & (self.time <= until))), float(np.nansum(self.time.clip(0, until)))


def check_times(study: Study, files: Sequence[Histories]) -> None:
    for each in files:
        _check_blanks(study, each)
        _check_pieces(study, each)
    timed = [each for each in files if np.sum(each.time > 0) >= _FEWEST_EVENTS]
    for each in timed[1:]:
        _check_same_unit(study, timed[0], each)
    for each in timed:
        _check_unit_of_horizon(study, each)


def _as_is(study: Study) -> str:
    return setting("as_is", [study.outcome.time])


def _check_blanks(study: Study, histories: Histories) -> None:
    """A column of times to the event has none for the censored, and leaving them out keeps only events."""
    blank, ended = np.isnan(histories.time), histories.ended
    for lacking, state, rows, who, ending in (
        (blank, "blank", ~ended, "censored rows", "last contact"),
        (blank, "blank", ended, "rows with an event", "event"),
        (blank | (histories.time == 0), "blank or 0", ~ended, "censored rows", "last contact"),
    ):
        count = np.sum(lacking & rows)
        if count >= _FEWEST_ROWS and not rows.all() and lacking[rows].mean() > lacking[~rows].mean() + 0.5:
            raise InputError(
                f'The time "{study.outcome.time}" of {histories.table.name} is {state} in {count:,} of the '
                f"{rows.sum():,} {who}, so the others would give a false risk: fill in the time of the {ending}. "
                f"If these rows were never followed, set {_as_is(study)}."
            )


def _check_pieces(study: Study, histories: Histories) -> None:
    """Start-stop rows without their starts. Of two eyes, the one with the event is often the first to end."""
    if histories.subjects is None:
        return
    rows = pd.DataFrame({"subject": histories.subjects, "time": histories.time, "ended": histories.ended}).dropna()
    rows = rows[(rows["subject"] >= 0) & rows["subject"].duplicated(keep=False)]
    is_last = rows["time"] == rows.groupby("subject")["time"].transform("max")
    is_tied = rows.duplicated(["subject", "time"], keep=False)
    if rows["ended"].sum() >= _FEWEST_EVENTS and is_last[rows["ended"]].all() and is_tied.mean() < _FEW_TIES:
        sign = "to judge by its rows ending at different times, with an event only ever in the last"
        raise start_stop_refusal(study, histories.table, sign, f"If each row starts at 0, set {_as_is(study)}.")


def _check_same_unit(study: Study, first: Histories, other: Histories) -> None:
    reaches = [(float(np.nanquantile(each.time, 0.9)), each) for each in (first, other)]
    (short_reach, short), (long_reach, long) = sorted(reaches, key=lambda pair: pair[0])
    if short_reach <= 0 or long_reach < _LONGER_FOLLOW_UP * short_reach:
        return
    events, at_risk = short.exposure(short_reach)
    long_events, long_at_risk = long.exposure(short_reach)
    expected = events / at_risk * long_at_risk
    if events >= _FEWEST_ROWS and expected >= _FEWEST_EVENTS and expected >= _LOWER_RATE * long_events:
        raise InputError(
            f'The time "{study.outcome.time}" seems to be in another unit in {other.table.name} than in '
            f"{first.table.name}: follow-up in {long.table.name} is {long_reach / short_reach:,.0f} times as long, and "
            f"by time {short_reach:.3g} it has {long_events:,} events where the rate in {short.table.name} would give "
            f"{expected:,.0f}. Give the times of all files in one unit, or set {_as_is(study)} if they are."
        )


@dataclass(frozen=True)
class _Reading:
    """The horizon as it may have been meant, if the times are in a smaller unit."""

    horizon_unit: str
    time_unit: str
    horizon: float  # in the unit of the times


def _other_reading(horizon: float, column: str, longest: float) -> _Reading | None:
    """A usual horizon in years or months that would still lie within follow-up once converted."""
    words = {word.removesuffix("s") for word in names.words_of(column)}
    if longest <= _LONGEST_YEARS or words & {"year", "yr"}:
        return None
    may_be_days = not words & {"month", "mo"}
    if may_be_days and horizon in _HORIZONS_IN_YEARS and horizon * _DAYS_IN_YEAR <= longest:
        return _Reading("years", "days", horizon * 365.25)
    if may_be_days and horizon in _HORIZONS_IN_MONTHS and horizon * _DAYS_IN_MONTH <= longest:
        return _Reading("months", "days", horizon * 365.25 / _MONTHS_IN_YEAR)
    # Six months and seven days are far more often meant than six or seven years.
    may_be_years = horizon in _HORIZONS_IN_YEARS and horizon not in (6, 7)
    if may_be_years and horizon * _MONTHS_IN_YEAR <= longest:
        if may_be_days and ("day" in words or longest > _LONGEST_YEARS * _MONTHS_IN_YEAR):
            return _Reading("years", "days", horizon * 365.25)
        return _Reading("years", "months", horizon * _MONTHS_IN_YEAR)
    return None


def _check_unit_of_horizon(study: Study, histories: Histories) -> None:
    column, horizon = str(study.outcome.time), study.outcome.leading_horizon or 0
    longest = np.nanmax(histories.time)
    reading = _other_reading(horizon, column, longest)
    early, _ = histories.exposure(horizon)
    events, _ = histories.exposure(longest)
    if reading is None or events < _FEWEST_EVENTS or early >= _FEW_EARLY * events:
        return
    if horizon in _SHORT_HORIZONS and early >= max(_FEWEST_ROWS, _HARDLY_ANY_EARLY * events):
        return
    converted = [each * reading.horizon / horizon for each in listed(study.outcome.horizon)]
    meant = converted if len(converted) > 1 else reading.horizon
    raise InputError(
        f'The horizon {horizon:g} seems to be in another unit than "{column}" of {histories.table.name}, which reaches '
        f"{longest:,g} and has only {early:,} of its {events:,} events by then: for {horizon:g} {reading.horizon_unit} "
        f"with times in {reading.time_unit}, set {setting('horizon', meant)}. If the units agree, set "
        f"{_as_is(study)}."
    )


def horizon_doubts(study: Study, table: DataTable) -> list[Note]:
    """A horizon that is early enough to be in another unit, though it has enough events to be meant."""
    column, horizon = study.outcome.time, study.outcome.leading_horizon or 0
    if column is None or column in study.data.as_is or table.frame[column].dtype != float:
        return []
    time = table.frame[column]
    reading = _other_reading(horizon, column, time.max())
    is_usual_as_it_stands = horizon in (*_SHORT_HORIZONS, *_HORIZONS_IN_MONTHS)
    enough = _FEW_EARLY if is_usual_as_it_stands else _SOME_EARLY
    if reading is None or (time <= horizon).mean() >= enough:
        return []
    values = {"file": table.name, "column": column, "longest": float(time.max()), "horizon": horizon}
    return [Note("early_horizon", values, doubt=True)]
