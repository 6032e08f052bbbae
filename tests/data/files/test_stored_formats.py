import datetime
from functools import partial

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pyreadstat
import pytest

from data.files.samples import HEADER, ROWS, VALUES, levels, read, refusal, values

WRITERS = {
    "data.parquet": pd.DataFrame.to_parquet,
    "data.SAV": pyreadstat.write_sav,
    "data.zsav": partial(pyreadstat.write_sav, compress=True),
    "data.dta": pyreadstat.write_dta,
    "data.xpt": pyreadstat.write_xport,
}


@pytest.fixture
def sav(tmp_path):
    def write(cells, labels=None, **options):
        frame, path = pd.DataFrame({"x": cells}), tmp_path / "data.sav"
        pyreadstat.write_sav(frame, path, variable_value_labels={"x": labels or {}}, **options)
        return path

    return write


@pytest.mark.parametrize("name", WRITERS)
def test_every_format_gives_the_same_table(tmp_path, name):
    WRITERS[name](pd.DataFrame(ROWS, columns=[each.upper() for each in HEADER]), tmp_path / name)
    table = read(tmp_path / name)
    assert (values(table), list(table.frame.index)) == (VALUES, [1, 2, 3, 4, 5, 6])


@pytest.mark.parametrize("name", WRITERS)
def test_empty_text_is_missing_and_dates_are_refused(tmp_path, name):
    WRITERS[name](pd.DataFrame({"x": ["a", ""], "seen": [datetime.date(2024, 1, 31)] * 2}), tmp_path / name)
    assert values(read(tmp_path / name, ["x"])) == {"x": ["a", None]}
    assert "holds dates or times in rows 1 and 2" in refusal(tmp_path / name, ["seen"])


@pytest.mark.parametrize("name", WRITERS)
def test_a_file_cut_short_is_refused(tmp_path, name):
    path = tmp_path / name
    WRITERS[name](pd.DataFrame(ROWS * 50, columns=HEADER), path)
    path.write_bytes(path.read_bytes()[:-101])
    assert refusal(path).endswith("it is damaged or of another format, so export it again.")


def test_labels_keep_their_order_and_codes(sav):
    table = read(sav([3, 1, 1], {1: "low", 2: "medium", 3: "high"}), ["x"])
    assert (values(table)["x"], levels(table, "x")) == (["high", "low", "low"], ["low", "high"])
    assert table.codes == {"x": {"low": 1, "high": 3}}


def test_labels_on_some_values_leave_numbers(sav):
    table = read(sav([0, 5, 10], {0: "no pain", 10: "worst"}), ["x"])
    assert (values(table), table.codes) == ({"x": [0, 5, 10]}, {})


def test_codes_with_one_label_stay_apart(sav):
    assert levels(read(sav([1, 2], {1: "other", 2: "Other"}), ["x"]), "x") == ["other (1)", "Other (2)"]


@pytest.mark.parametrize("code", [9, "refused"])
def test_a_missing_code_may_be_the_number_or_its_label(sav, code):
    assert values(read(sav([1, 9], {1: "yes", 9: "Refused"}), ["x"], missing_codes=[code]))["x"] == ["yes", None]
    assert values(read(sav([70, 9], {9: "Refused"}), ["x"], missing_codes=[code]))["x"] == [70, None]


def test_declared_missing_codes(sav):
    path = sav([120, -9, 998], {998: "not taken"}, missing_ranges={"x": [{"lo": 997, "hi": 999}, -9]})
    assert values(read(path, ["x"]))["x"] == [120, None, None]
    assert values(read(sav(["a", "zz"], missing_ranges={"x": ["zz"]}), ["x"]))["x"] == ["a", None]


def test_labels_on_text(sav):
    assert levels(read(sav(["f", "m", ""], {"m": "Male", "f": "Female"}), ["x"]), "x") == ["Male", "Female"]


def test_lettered_missing_values_of_stata(tmp_path):
    path = tmp_path / "data.dta"
    pyreadstat.write_dta(pd.DataFrame({"x": [1.5, "a"]}), path, missing_user_values={"x": ["a"]})
    assert values(read(path, ["x"]))["x"] == [1.5, None]


def test_types_of_parquet(tmp_path):
    grade = pa.array(pd.Categorical(["high", "low"], ["low", "high"]))
    columns = {"id": [2**60 + 1, None], "a": [True, None], "a.b": [1, None], "grade": grade}
    pq.write_table(pa.table(columns), tmp_path / "data.parquet")
    table = read(tmp_path / "data.parquet", list(columns), identifiers=["id"])
    assert values(table) == {
        "id": [str(2**60 + 1), None],
        "a": ["true", None],
        "a.b": [1, None],
        "grade": ["high", "low"],
    }
    assert levels(table, "grade") == ["low", "high"]
