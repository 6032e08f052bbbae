import gzip
import hashlib

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from data.files.samples import HEADER, ROWS, VALUES, csv_text, read, refusal, values
from reportgen.data.files import delimited
from reportgen.data.table import Note

CLEAN = csv_text()
QUICK = settings(derandomize=True, max_examples=60, deadline=None, suppress_health_check=list(HealthCheck))


def numbers_as(write):
    return lambda cell: write(cell) if isinstance(cell, float) else str(cell)


def continental(thousands):
    return numbers_as(lambda number: f"{number:_}".replace(".", ",").replace("_", thousands))


def quoted(cell):
    return f'"{cell}"'


FORMS = {
    "clean": CLEAN,
    "semicolons": csv_text(separator=";"),
    "tabs": csv_text(separator="\t"),
    "bars": csv_text(separator="|"),
    "aligned with spaces": csv_text(separator="   "),
    "space after separator": csv_text(separator=", "),
    "quoted": csv_text(cell=quoted),
    "quoted after a space": csv_text(separator=", ", cell=quoted),
    "declared separator": "sep=~\n" + csv_text(separator="~"),
    "windows line ends": CLEAN.replace("\n", "\r\n"),
    "old mac line ends": CLEAN.replace("\n", "\r"),
    "doubled line ends": CLEAN.replace("\n", "\r\r\n"),
    "no last line end": CLEAN.rstrip(),
    "byte order mark": CLEAN.encode("utf-8-sig"),
    "utf-16": csv_text(separator="\t").encode("utf-16"),
    "utf-16 without mark": CLEAN.encode("utf-16-le"),
    "utf-32": CLEAN.encode("utf-32"),
    "gzipped": gzip.compress(CLEAN.encode()),
    "decimal commas": csv_text(separator=";", cell=continental("")),
    "thousands points": csv_text(separator=";", cell=continental(".")),
    "thousands spaces": csv_text(separator=";", cell=continental("\u202f")),
    "thousands commas": csv_text(cell=numbers_as(lambda number: f'"{number:,}"')),
    "thousands apostrophes": csv_text(cell=numbers_as(lambda number: f"{number:,}".replace(",", "'"))),
    "exponents": csv_text(cell=numbers_as(lambda number: f"{number:+.6E}")),
    "true minus": CLEAN.replace("-", "−"),
    "padded cells": csv_text(cell=lambda cell: f"\u00a0{cell} "),
    "header in capitals": csv_text([[f" {name.upper()} " for name in HEADER], *ROWS]),
    "titles": "Ward audit; age, by sex\nOutcome:,died\n\n" + CLEAN,
    "title of the column names": "Of age sex cost and who died\n" + CLEAN,
    "title in quotation marks": '"Heart" study\n' + CLEAN,
    "group names above": ",Patient,,Stay,\n" + CLEAN,
    "notes": CLEAN + "Source: ward audit, 2024\n* provisional\n",
    "padded notes": CLEAN + ",,,,\nProvisional,,,,\n",
    "totals": CLEAN + "Total,356.25,,21446,3\n",
    "summary block": CLEAN + "\nMean,59.4,,3574.5,0.5\nSD,15.1,,7139,0.55\n",
    "totals without a label": CLEAN + ",356.25,,21447,3\n",
    "empty rows": CLEAN.replace("P3", "\n  \n,,,,\nP3") + ",,,,\n\n",
    "empty columns": csv_text([["", *row[:2], "", *row[2:]] for row in (HEADER, *ROWS)]),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "trailing separators in rows": csv_text([HEADER, *([*row, ""] for row in ROWS)]),
    "trailing separator in header": csv_text([[*HEADER, ""], *ROWS]),
    "last empty field left out": csv_text([[*HEADER, "remark"], [*ROWS[0], "moved"], *ROWS[1:]]),
    "repeated header": csv_text([HEADER, *ROWS[:3], HEADER, *ROWS[3:]]),
    "joined files": csv_text([HEADER, *ROWS[:3]]).encode("utf-8-sig")
    + csv_text([HEADER, *ROWS[3:]]).encode("utf-8-sig"),
    "field of two lines": CLEAN.replace("P2", '"P2,\n""twin"""'),
    "inch mark": CLEAN.replace("P2", 'P2 5" tall'),
    "row names from R": csv_text([map(quoted, HEADER), *([quoted(n), *row] for n, row in enumerate(ROWS, 1))], " "),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_table(csv, form):
    assert values(read(csv(FORMS[form]))) == VALUES


@pytest.mark.parametrize("name", ["data.CSV", "data.tsv", "data.txt", "data.csv.GZ"])
def test_suffixes(csv, name):
    content = gzip.compress(CLEAN.encode()) if name.endswith("GZ") else CLEAN.encode()
    table = read(csv(content, name))
    assert (table.name, table.sha256, values(table)) == (name, hashlib.sha256(content).hexdigest(), VALUES)


@pytest.mark.parametrize(
    ("encoding", "column", "words"),
    [
        ("cp1252", "Größe", ["mäßig", "stark"]),
        ("cp1252", "pain", ["mäßig", "stark"]),
        ("cp1252", "dose µg", ["high", "low"]),
        ("cp1252", "ward", ["St Mary’s", "18–39"]),
        ("mac-roman", "Größe", ["mäßig", "stark"]),
        ("cp1250", "płeć", ["mężczyzna", "kobieta"]),
        ("cp1251", "пол", ["мужской", "женский"]),
        ("gbk", "性别", ["男", "女"]),
        ("cp932", "性別", ["男性", "女性"]),
        ("utf-8", "région", ["Île", "Zürich"]),
    ],
)
def test_encodings(csv, encoding, column, words):
    text = csv_text([["age", column], *([40 + at, word] for at, word in enumerate(words * 3))], ";")
    assert values(read(csv(text.encode(encoding)), ["age", column]))[column] == words * 3


def test_an_accent_far_down_the_file_is_seen(csv):
    text = "town,remark\n" + f"Bern,{'x' * 999}\n" * 1200 + "Zürich,x\n"
    table = read(csv(text.encode("cp1252")), ["town"])
    assert values(table)["town"][-1] == "Zürich"
    assert table.notes == [Note("encoding", {"file": "data.csv", "encoding": "Windows-1252"})]


def test_the_encoding_setting_decides(csv):
    assert values(read(csv("x\nÿ\nÿ\n".encode("cp850")), ["x"], encoding="cp850")) == {"x": ["ÿ", "ÿ"]}


def test_rows_are_numbered_as_in_the_file(csv):
    table = read(csv("Title\n\n" + CLEAN.replace("P3", "\nP3") + "Total,356.25,,21446,3\n"))
    assert list(table.frame.index) == [4, 5, 7, 8, 9, 10]
    assert table.notes == [Note("footer", {"file": "data.csv", "rows": [11]})]


@pytest.mark.parametrize(
    ("line", "row"),
    [
        ("P7,,,,", [None] * 4),
        ("P7", [None] * 4),
        ("Late entry,,,,", [None] * 4),
        ("NA,NA,NA,NA,NA", [None] * 4),
        (",,female,,", [None, "female", None, None]),
        (",44,,,", [44, None, None, None]),
        ("P7,44,male", [44, "male", None, None]),
        ("Total,44,male,1,1", [44, "male", 1, 1]),
    ],
)
@pytest.mark.parametrize("footer", ["", "\nSource: ward audit\n"])
def test_a_last_row_that_lacks_values_is_data(csv, line, row, footer):
    found = values(read(csv(f"{CLEAN}{line}\n{footer}")))
    assert [column[6:] for column in found.values()] == [[each] for each in row]


@pytest.mark.parametrize("line", ["3,7,5,1", "3,1", "3,7,5,"])
def test_a_row_that_may_be_shifted_is_refused(csv, line):
    assert refusal(csv(f"a,b,c\n1,2,0\n{line}\n4,5,1\n6,7,1\n"), ["a", "b"]) == (
        "data.csv does not have one field for each of its 3 columns in row 3, so values may stand under the wrong "
        "name; add the separators that are missing, or put quotation marks round values that hold one."
    )


def test_an_open_quotation_does_not_swallow_rows(csv):
    assert refusal(csv(CLEAN.replace("P2", '"P2'))) == (
        "data.csv has a quotation mark in row 3 that is not closed; close it or remove it."
    )


def test_an_exact_name_wins(csv):
    assert values(read(csv("AGE,age\n1,2\n"), ["age"])) == {"age": [2]}


def test_everything_skips_unnamed_and_empty_columns(csv):
    table = read(csv(",Unnamed: 0,Y,x,blank,\n0,0,1,5,,\n1,1,0,6,NA,\n"), ["y"], optional=["z"], everything=True)
    assert values(table) == {"y": [1, 0], "x": [5, 6]}
    assert table.notes == [Note("empty_columns", {"file": "data.csv", "columns": ["blank"]})]


ODD_LINES = ["", ",,,,", "id,age,sex,cost,died", "P9,,,,", '"P\n9",1,male,2,0', 'P9, 1, "male", 2, 0', "P9,1,male"]


@QUICK
@given(st.dictionaries(st.integers(0, 299), st.sampled_from(ODD_LINES), max_size=8), st.integers(100, 900))
def test_blocks_change_nothing(csv, monkeypatch, odd, size):
    lines = csv_text(ROWS * 50).splitlines()
    path = csv(csv_text([HEADER]) + "".join(f"{odd.get(at, line)}\n" for at, line in enumerate(lines)) + "Note: none\n")
    whole = read(path)
    with monkeypatch.context() as patch:
        patch.setattr(delimited, "BLOCK_CHARACTERS", size)
        assert read(path).frame.equals(whole.frame)


ENDINGS = ["", "Note: none\n", "Note: none\n" + ",,,,\n" * 2500, "Note: see below,,,,\n" * 4500, "Total,,,,\n"]


@pytest.mark.parametrize("ending", ENDINGS, ids=lambda ending: f"{ending[:5]} {len(ending)}")
@pytest.mark.parametrize("length", [1998, 6000])
def test_the_rows_between_a_files_edges_are_read_as_its_edges_are(csv, monkeypatch, length, ending):
    lines = csv_text(ROWS * length).splitlines()[:length]
    for odd in ({}, *({at: line} for at, line in zip(range(1995, 6000, 667), ODD_LINES, strict=True))):
        path = csv(csv_text([HEADER]) + "".join(f"{odd.get(at, line)}\n" for at, line in enumerate(lines)) + ending)
        with monkeypatch.context() as patch:
            patch.setattr(delimited, "EDGE_ROWS", 10**9)
            row_by_row = read(path)
        table = read(path)
        assert table.frame.equals(row_by_row.frame)
        assert table.notes == row_by_row.notes


@pytest.mark.parametrize("name", ["Größe", "Body  height"])
def test_a_header_that_comes_again_in_a_middle_block_is_left_out(csv, monkeypatch, name):
    monkeypatch.setattr(delimited, "BLOCK_CHARACTERS", 100)
    export = f"{name},b\n" + "1,2\n" * 200
    assert values(read(csv(export * 2), [name, "b"]))["b"] == [2] * 400


def test_a_shifted_row_in_a_middle_block_is_refused(csv, monkeypatch):
    monkeypatch.setattr(delimited, "BLOCK_CHARACTERS", 100)
    assert "in row 202," in refusal(csv("a,b\n" + "1,2,\n" * 200 + "1,2,3\n" + "1,2,\n" * 200), ["a", "b"])


@QUICK
@given(st.lists(st.floats(-1e300, 1e300), min_size=1, max_size=5), st.sampled_from(".,"), st.sampled_from(["", " "]))
def test_numbers_are_read_exactly(csv, numbers, mark, padding):
    text = "x;y\n" + "".join(f"{number!r}{padding};0.5\n" for number in numbers).replace(".", mark)
    assert values(read(csv(text), ["x"]))["x"] == numbers
