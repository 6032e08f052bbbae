"""Every way to store a date gives the days that pandas counts between the dates that were stored."""

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from data.files.samples import read_file, read_frame
from data.registry import registry
from reportgen import InputError
from reportgen.data.table import Request
from reportgen.study.data import Source

DATES = registry(60)[["born", "onset"]].astype("datetime64[us]")
FIRSTS = ["01/02/2020", "01/03/2020", "01/04/2020"]


def request(names, **settings):
    return Request(required=list(names), expressed=list(names), **settings)


def read(cells, other=None, **settings):
    frame = pd.DataFrame({"x": cells} if other is None else {"x": cells, "y": other})
    return read_frame(frame, "the data", request(frame, **settings))


def days(table):
    return [str(each).removesuffix(" 00:00:00") for each in table.frame["x"]]


@pytest.mark.parametrize(
    "form",
    [
        *("%Y-%m-%d", "%Y/%m/%d", "%Y%m%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d-%m-%Y", "%d%b%Y", "%d-%b-%Y"),
        *("%d %B %Y", "%B %d, %Y", "%a, %d %b %Y", "%Y-%m-%dT%H:%M:%SZ", "%d%b%Y:%H:%M:%S", "%m/%d/%Y %I:%M %p"),
    ],
)
def test_spellings(form, tmp_path):
    path = tmp_path / "dates.csv"
    DATES.apply(lambda column: column.dt.strftime(form)).to_csv(path, index=False)
    assert (read_file(path, Source(), request(DATES)).frame.to_numpy() == DATES.to_numpy()).all()


def as_days(frame):
    return frame.apply(lambda column: column.dt.date)


WRITERS = {
    "a.xlsx": lambda path: DATES.to_excel(path, index=False),
    "a.parquet": DATES.to_parquet,
    "days.parquet": as_days(DATES).to_parquet,
    "a.sav": lambda path: pyreadstat.write_sav(DATES, path),
    "a.dta": lambda path: pyreadstat.write_dta(as_days(DATES), path),
    "a.xpt": lambda path: pyreadstat.write_xport(as_days(DATES), path),
    "own format.dta": lambda path: pyreadstat.write_dta(
        (DATES - pd.Timestamp("1960-01-01")) / pd.Timedelta(days=1),
        path,
        variable_format=dict.fromkeys(DATES, "%tdDD/NN/CCYY"),
    ),
    "own format.sav": lambda path: pyreadstat.write_sav(
        (DATES - pd.Timestamp("1582-10-14")) / pd.Timedelta(seconds=1),
        path,
        variable_format=dict.fromkeys(DATES, "DATE9"),
    ),
}


@pytest.mark.parametrize("name", WRITERS)
def test_typed_cells(name, tmp_path):
    WRITERS[name](tmp_path / name)
    assert (read_file(tmp_path / name, Source(), request(DATES)).frame.to_numpy() == DATES.to_numpy()).all()


def test_times_of_day_count_and_offsets_go_to_utc():
    cells = ["2020-01-31 14:30", "2020-01-31T01:00:00+05:30", "31JAN2020:09:05:07", "1/31/2020 2:30 PM", "NA"]
    expected = ["2020-01-31 14:30:00", "2020-01-30 19:30:00", "2020-01-31 09:05:07", "2020-01-31 14:30:00", "NaT"]
    assert days(read(cells)) == expected
    assert days(read(pd.to_datetime(["2020-01-31 01:00"]).tz_localize("Europe/Zurich"))) == ["2020-01-31"]


def test_the_order_of_day_and_month_is_asked_only_if_nothing_settles_it():
    with pytest.raises(InputError, match="day-first"):
        read(FIRSTS)
    assert days(read(FIRSTS, dates="day-first"))[0] == "2020-02-01"
    assert days(read(FIRSTS, dates="month-first"))[0] == "2020-01-02"
    assert days(read(FIRSTS, other=["01/31/2020"] * 3))[0] == "2020-01-02"
    assert days(read(["01/01/2020", "02/02/2020"])) == ["2020-01-01", "2020-02-02"]


def test_a_file_that_settles_the_order_overrules_the_setting_but_one_slip_does_not():
    assert days(read(["01/02/2020", "01/31/2020"], dates="day-first"))[0] == "2020-01-02"
    with pytest.raises(InputError, match=r'"01/13/2020", which is no date if the column is day-first, in row 10'):
        read([*FIRSTS * 3, "01/13/2020"], dates="day-first")
    assert [each.case for each in read(FIRSTS, other=["01/31/2020"] * 3, dates="day-first").notes] == ["date_order"]


def test_the_century_is_never_guessed():
    cells = ["31JAN68", "15/02/26", "15/02/27"]
    with pytest.raises(InputError, match="latest_year"):
        read(cells)
    assert days(read(cells, latest_year=2026)) == ["1968-01-31", "2026-02-15", "1927-02-15"]


@pytest.mark.parametrize("cell", ["2020-02-30", "unknown", "9999-12-31", "1900-01-01", "43861", "2020-01-31 25:00"])
def test_a_cell_that_is_no_date_is_refused_until_it_is_declared(cell):
    cells = ["2020-01-31", "2021-05-06", cell]
    with pytest.raises(InputError, match=f'"{cell}".* in row 3; .*missing_codes'):
        read(cells)
    assert days(read(cells, missing_codes=[cell]))[2] == "NaT"


def test_dates_that_a_spreadsheet_has_half_converted_are_refused():
    onset = DATES.onset.dt
    cells = np.where(onset.day > 12, onset.strftime("%d/%m/%Y"), onset.strftime("%Y-%d-%m"))
    with pytest.raises(InputError, match="swapped"):
        read(cells)
