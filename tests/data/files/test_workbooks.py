import datetime

import openpyxl
import pytest

from data.files.samples import HEADER, ROWS, VALUES, levels, read, refusal, values, write_workbook

TABLE = [HEADER, *ROWS]
SHEETS = {
    "clean": {"Data": TABLE},
    "titles and notes": {"Data": [["Ward audit"], [], *TABLE, ["Checked"], [None, "by two of the staff"]]},
    "totals": {"Data": [*TABLE, ["Total", 356.25, None, 21447, 3]]},
    "empty row": {"Data": [*TABLE[:3], [], *TABLE[3:]]},
    "remark beside the table": {"Data": [HEADER, [*ROWS[0], None, "check"], *ROWS[1:]]},
    "numbers as text": {"Data": [[str(cell).replace(".", ",") for cell in row] for row in TABLE]},
    "later sheet": {"Empty": [], "Codes": [["age", "years"], ["sex", "at birth"]], "Data": TABLE},
    "hidden copy first": {"hidden": ["Old"], "Old": TABLE[:3], "Data": TABLE},
    "error in another column": {"Data": [HEADER, ["#REF!", *ROWS[0][1:]], *ROWS[1:]]},
}


@pytest.fixture
def book(tmp_path):
    return lambda name="data.xlsx", **sheets: write_workbook(tmp_path / name, **sheets)


@pytest.mark.parametrize("form", SHEETS)
def test_every_form_gives_the_same_table(book, form):
    assert values(read(book(**SHEETS[form]))) == VALUES


@pytest.mark.parametrize("name", ["data.XLSX", "data.xlsm", "data.xls"])
def test_any_workbook_suffix(book, name):
    assert values(read(book(name, Data=TABLE))) == VALUES


def test_rows_are_numbered_as_on_the_sheet(book):
    table = read(book(Notes=[["x"]], Data=[[], [], *([None, *row] for row in TABLE)]))
    assert (table.name, list(table.frame.index)) == ('data.xlsx (sheet "Data")', [4, 5, 6, 7, 8, 9])


def test_types_of_cells(book):
    rows = [["id", "flag", "x"], [7, True, 1.234], ["007", False, "2,5"], [datetime.date(2024, 1, 31), True, 0]]
    table = read(book(Data=rows), rows[0], identifiers=["id"])
    assert values(table) == {"id": ["7", "007", "2024-01-31"], "flag": ["true", "false", "true"], "x": [1.234, 2.5, 0]}
    assert levels(table, "flag") == ["false", "true"]


def test_an_error_cell_is_not_a_missing_value(book):
    assert refusal(book(Data=[["x", "y"], [1, 2], ["#DIV/0!", None]]), ["x"]) == (
        'Column "x" of data.xlsx has the spreadsheet error "#DIV/0!" in row 3; correct it, or declare it missing '
        'with missing_codes = ["#DIV/0!"].'
    )


def test_several_sheets_fit(book):
    path = book(North=TABLE[:2], South=TABLE)
    assert (
        refusal(path) == 'data.xlsx has the columns on the sheets "North" and "South"; choose, as in sheet = "North".'
    )
    assert values(read(path, sheet="south")) == VALUES
    assert refusal(path, sheet="Suoth") == (
        'data.xlsx has no sheet "Suoth" (did you mean "South"?); its sheets are "North" and "South".'
    )


def test_a_hidden_sheet_is_read_only_by_name(book):
    path = book(hidden=["Old"], Old=TABLE, Notes=[["x"]])
    assert refusal(path) == 'data.xlsx has the columns only on the hidden sheet "Old"; read it with sheet = "Old".'
    assert values(read(path, sheet="Old")) == VALUES


def test_a_misspelt_column_is_sought_on_the_closest_sheet(book):
    assert refusal(book(Notes=[["x"]], Data=TABLE), ["age", "deid"]) == (
        'data.xlsx (sheet "Data") has no column "deid" (did you mean "died"?); its columns are "id", "age", "sex", '
        '"cost" and "died".'
    )


def test_an_empty_workbook(book):
    assert refusal(book(Data=[])) == "data.xlsx is empty; export the data again."


def test_a_cell_in_the_far_corner(book):
    path = book(Data=TABLE)
    workbook = openpyxl.load_workbook(path)
    workbook["Data"]["XFD1048576"] = "x"
    workbook.save(path)
    assert refusal(path) == (
        'The sheet "Data" of data.xlsx spans too many cells; clear any far from the table, or save it as CSV.'
    )
