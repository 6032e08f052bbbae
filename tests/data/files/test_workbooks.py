import datetime
import re
import zipfile

import openpyxl
import pytest

from data.files.samples import HEADER, ROWS, VALUES, cases, levels, read, refusal, values, write_workbook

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


@pytest.fixture
def sheet(tmp_path):
    """Writes rows from cell C3 of a second sheet, so that no position is right by accident."""

    def write(rows, merged=(), formats=None):
        path = write_workbook(tmp_path / "data.xlsx", Notes=[], Data=[[], [], *([None, None, *row] for row in rows)])
        workbook = openpyxl.load_workbook(path)
        for cells in merged:
            workbook["Data"].merge_cells(cells)
        for cell, number_format in (formats or {}).items():
            workbook["Data"][cell].number_format = number_format
        workbook.save(path)
        return path

    return write


def rewrite_xml(path, old, new):
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, re.sub(old, new, content))


def test_merged_cells_are_filled_down(sheet):
    path = sheet([["id", "x"], ["a", 1], [None, 2], [None, 4], [None, 6], ["b", 8], [None, 3]], ["C4:C6", "C8:C9"])
    table = read(path, ["id", "x"])
    assert (values(table)["id"], cases(table)) == (["a", "a", "a", None, "b", "b"], ["merged_down"])


def test_merged_titles_and_names_fill_nothing(sheet):
    table = read(sheet([["Audit"], ["x", "y"], [], [1, 2], [3, 4]], ["C3:D3", "C4:C5", "D4:D5"]), ["x", "y"])
    assert (values(table), table.notes) == ({"x": [1, 3], "y": [2, 4]}, [])


def test_a_cell_merged_sideways_is_doubted(sheet):
    table = read(sheet([["x", "y"], [1, None], [3, 4]], ["C4:D4"]), ["x", "y"])
    assert (values(table), cases(table)) == ({"x": [1, 3], "y": [None, 4]}, ["merged_across"])


@pytest.mark.parametrize("number_format", ["0%", "0.0%"])
def test_per_cent_beside_plain_numbers_is_refused(sheet, number_format):
    path = sheet([["x", "y"], [1, 0.3], [2, 45], [3, 999]], formats={"D4": number_format})
    assert refusal(path, ["y"], missing_codes=[999]) == (
        'Column "y" of data.xlsx (sheet "Data") has plain numbers beside cells formatted as per cent, which hold 0.3 '
        "where they show 30%, in row 4; put the whole column on one scale, or take the stored numbers with "
        'as_is = ["y"].'
    )
    assert values(read(path, ["y"], as_is=["y"])) == {"y": [0.3, 45, 999]}
    assert values(read(path, ["x", "y"], missing_codes=[45, 999])) == {"x": [1, 2, 3], "y": [0.3, None, None]}


@pytest.mark.parametrize(
    ("cells", "formats"),
    [([0.3, 1.2], {"C4": "0%", "C5": "0%"}), ([0.3, 0.45], {"C4": "0%"}), ([30, 45], {"C4": '0"%"'})],
)
def test_per_cent_on_one_scale_is_read(sheet, cells, formats):
    assert values(read(sheet([["x"], *zip(cells)], formats=formats), ["x"])) == {"x": cells}


def test_formulas_without_a_saved_value_are_refused(sheet):
    path = sheet([["x", "y"], [1, "=C4*2"], [2, 4]])
    assert refusal(path, ["x", "y"]) == (
        'Column "y" of data.xlsx (sheet "Data") has formulas with no saved value in row 4; open the workbook in a '
        "spreadsheet program and save it again, which works them out."
    )
    assert values(read(path, ["x"])) == {"x": [1, 2]}


def test_a_column_of_nothing_but_unsaved_formulas_is_refused(sheet):
    assert "no saved value in rows 4 and 5" in refusal(sheet([["x"], ["=1"], ["=2"]]), ["x"])


@pytest.mark.parametrize(
    ("cell", "expected"),
    [(rb"><f>C4*2</f><v>2</v>", 2), (rb'><f t="shared" si="0"/><v>2</v>', 2), (rb' t="str"><f>""</f><v></v>', None)],
)
def test_formulas_give_their_saved_values(sheet, cell, expected):
    path = sheet([["x", "y"], [1, "=C4*2"], [2, 4]])
    rewrite_xml(path, rb"><f>.*?</f><v ?(/|></v)>", cell)
    assert values(read(path, ["y"])) == {"y": [expected, 4]}


def test_zeros_saved_in_place_of_results_are_refused(sheet):
    path = sheet([["x", "y"], [1, "=C4-1"], [2, 4]])
    rewrite_xml(path, rb"<v ?(/|></v)>", b"<v>0</v>")
    assert "no saved value" in refusal(path, ["y"])
    rewrite_xml(path, b'fullCalcOnLoad="1"', b"")  # as after a spreadsheet program has saved it
    assert values(read(path, ["y"])) == {"y": [0, 4]}
