import pandas as pd
import pytest

from data.files.samples import cases, column, levels, read, refusal, values
from reportgen.data.table import Note


@pytest.mark.parametrize(
    "cells",
    [
        ["AA", "Aa", "aa"],
        ["BB", "bb"],
        ["C/C", "C/c", "c/c"],
        ["AaBb", "AABB", "aabb"],
        ["AAA", "Aaa"],
        ["A", "a"],
        ["AA", "Aa", "Unknown", "unknown"],
        pd.Categorical(["aa", "Aa"]),
    ],
)
def test_case_that_seems_to_matter_is_a_question(cells):
    assert 'keep them apart with as_is = ["x"]' in refusal(cells, reader=column)
    table = column(cells, as_is=["X"])
    assert (values(table)["x"], table.notes) == (list(cells), [])


@pytest.mark.parametrize(
    ("cells", "count"),
    [
        (["Male", "male", "MALE", "Female"], 2),
        (["M", "m", "F", "f"], 2),
        (["no", "No", "NO"], 1),
        (["II", "ii", "III", "iii"], 2),
        (["AA", "aa", "AG", "ag", "GG"], 3),
        (["AA", "AA "], 1),
    ],
)
def test_untidy_case_is_merged(cells, count):
    table = column(cells)
    assert (len(levels(table, "x")), cases(table)) == (count, ["merged_levels"])


def test_single_letters_are_merged_with_a_doubt():
    table = column(["A", "A", "a", "B"])
    assert (levels(table, "x"), cases(table)) == (["A", "B"], ["merged_letters", "merged_levels"])


@pytest.mark.parametrize("others", [["EMEA", "APAC"], ["Europe", "Asia"], ["DE", "FR", "ZA"]])
def test_na_that_may_be_a_level_is_doubted(others):
    table = column([*others, "NA", "NA"])
    assert table.notes == [Note("na_as_missing", {"file": "the data", "column": "x", "count": 2}, doubt=True)]
    assert "NA" in levels(column([*others, "NA"], as_is=["x"]), "x")
    assert column([*others, None]).notes == []


@pytest.mark.parametrize(
    "others", [["yes", "no"], ["YES", "NO"], ["M", "F"], ["north", "south"], ["II", "III", "IV"], ["AA", "AG", "GG"]]
)
def test_na_that_is_plainly_missing_is_not(others):
    table = column([*others, "NA"])
    assert (values(table)["x"], table.notes) == ([*others, None], [])


def test_na_in_other_columns_shows_that_it_means_missing(csv):
    assert read(csv("state,age\nCA,NA\nNY,50\nNA,60\n"), ["state"]).notes == []


def test_as_is_leaves_only_empty_cells_and_the_studys_codes_missing():
    cells = ["NA", "na", "n/a", ".", "#N/A", " NULL", "", None, float("nan"), 1]
    expected = ["NA", None, "n/a", ".", "#N/A", "NULL", None, None, None, "1"]
    assert values(column(cells, as_is=["x"], missing_codes=["na"]))["x"] == expected
    assert values(column(cells, as_is=["x"], missing_codes=["na"], identifiers=["x"]))["x"] == expected


def test_as_is_makes_no_factor_of_numbers_with_na():
    cells = ["61", "999", "NA"]
    assert 'missing_codes = ["NA"]' in refusal(cells, reader=column, as_is=["x"])
    assert values(column(cells, as_is=["x"], missing_codes=["NA"]))["x"] == [61, 999, None]
