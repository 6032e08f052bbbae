import numpy as np
import pytest

from data.files.samples import cases, column, refusal, values
from reportgen.data.table import Note

AGES = list(range(30, 80))
BINARY = [0, 1] * 20
SCALE = [1, 2, 3, 4, 5] * 8


@pytest.mark.parametrize(
    ("rest", "codes"),
    [
        (AGES, [999]),
        (AGES, [-99]),
        (AGES, [998, 999]),
        (AGES, [-99, 777, 888, 9999]),
        (AGES, [995, 996, 999]),
        (AGES, [999.9]),
        ([*AGES, 88, 99], [999]),
        (BINARY, [9]),
        (BINARY, [-9]),
        (BINARY, [99]),
        (BINARY, [7, 8, 9]),
        (SCALE, [-9]),
        (SCALE, [98, 99]),
        ([150, 160, 170, 180, 190], [-1]),
        ([1] * 12, [9]),
        ([7, 8, 9] * 3, [99]),
    ],
)
def test_codes_are_refused_and_both_ways_out_work(rest, codes):
    cells = rest + codes
    message = refusal(cells, reader=column)
    assert "code for a missing value" in message and str(codes[0]) in message
    assert values(column(cells, missing_codes={"x": codes}))["x"] == rest + [None] * len(codes)
    kept = column(cells, as_is=["x"])
    assert (values(kept)["x"], kept.notes) == (cells, [])


def test_the_message():
    assert refusal([998, *AGES, 999], reader=column) == (
        'Column "x" of the data has what looks like a code for a missing value, 998 and 999, in rows 1 and 52; list '
        'such codes for this column in `missing_codes`, or keep them as numbers with as_is = ["x"].'
    )


def test_codes_may_be_most_of_a_column_and_each_must_be_declared():
    assert "999" in refusal(AGES + [999] * 200, reader=column)
    assert "value, 998," in refusal([*AGES, 998, 999], reader=column, missing_codes=[999])


@pytest.mark.parametrize(
    "cells",
    [
        [*AGES, 99],
        [*SCALE, 9],
        [*range(0, 400, 7), 999],
        [-1, 1] * 20,
        [0, -1] * 20,
        [0, 8] * 20,
        [97, 98, 99, 100] * 10,
        [0] * 20 + [100, 110, 120] * 10,
        [1, 2, 9],
        [99] * 10,
    ],
)
def test_ordinary_numbers_draw_no_word(cells):
    table = column(cells)
    assert (values(table)["x"], table.notes) == (cells, [])


@pytest.mark.parametrize("outlier", [640, -300])
def test_another_far_value_is_used_and_noted(outlier):
    table = column([*AGES, outlier])
    assert table.frame["x"].iloc[-1] == outlier
    assert table.notes == [Note("outlier", {"file": "the data", "column": "x", "rows": [51]})]


def test_a_code_among_categories_is_only_doubted():
    table = column([*SCALE, 99], categorical=["x"])
    assert (cases(table), table.notes[0].doubt, values(table)["x"][-1]) == (["code_as_level"], True, 99)
    assert column([*SCALE, 999], identifiers=["x"]).notes == []


def test_a_code_that_the_study_explains_is_not_doubted():
    assert column([*BINARY, 9], explained=["x"]).notes == []


def test_skewed_measurements_are_not_refused():
    random = np.random.default_rng(1)
    for _ in range(100):
        cells = random.lognormal(2, 1.2, 200).round(1)
        assert column(cells).frame["x"].tolist() == cells.tolist()
