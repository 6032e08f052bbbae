import gzip
from pathlib import Path

import pandas as pd
import pytest

from data.files.samples import HEADER, ROWS, csv_text, refusal, write_workbook
from reportgen import limits

CLEAN = csv_text()
DAMAGED = "it is damaged or of another format, so export it again."


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("data.csv", "", "is empty; export the data again."),
        ("data.csv", "\ufeff\n \n", "is empty; export the data again."),
        ("data.csv", csv_text([HEADER]), "has column names but no rows of data; export the data again."),
        (
            "data.csv",
            CLEAN.replace("cost", "costs"),
            'has no column "cost" (did you mean "costs"?); its columns are "id", "age", "sex", "costs" and "died".',
        ),
        (
            "data.csv",
            csv_text(ROWS),
            'has no column "age", nor "sex", "cost" and "died"; check the spelling, and that the data has a row of '
            "column names.",
        ),
        (
            "data.csv",
            CLEAN.replace("id", "age"),
            'has more than one column named "age" (columns 1 and 2); rename all but one.',
        ),
        (
            "data.csv",
            bytes(range(256)) * 8,
            "does not hold text; give it the suffix of its real format, or name its encoding with `encoding`.",
        ),
        (
            "data.csv",
            b"PK\x03\x04",
            "looks like an Excel workbook, not a text table; give it its proper suffix or export it again.",
        ),
        ("data.csv.gz", gzip.compress(CLEAN.encode())[:-20], f"cannot be read as a text table; {DAMAGED}"),
        ("data.xlsx", CLEAN, f"cannot be read as an Excel workbook; {DAMAGED}"),
        ("data.sas7bdat", CLEAN, f"cannot be read as a SAS file; {DAMAGED}"),
        (
            "data.rds",
            CLEAN,
            "is not of a format that can be read; the suffixes that can are .csv, .tsv, .txt, .gz, .xlsx, .xlsm, "
            ".xls, .parquet, .sav, .zsav, .dta, .sas7bdat and .xpt.",
        ),
    ],
    ids=lambda value: str(value)[:16],
)
def test_content(csv, name, content, message):
    assert refusal(csv(content, name)) == f"{name} {message}"


def test_paths(csv):
    folder = csv(CLEAN).parent
    assert refusal(folder) == f"{folder.name} is a folder; name the data file in it."
    assert refusal(folder / "date.csv") == 'There is no file date.csv (did you mean "data.csv"?); check the path.'
    assert refusal(folder / "gone" / "data.csv") == "There is no file data.csv; check the path."


def test_a_locked_file(csv, monkeypatch):
    def deny(*_):
        raise PermissionError(13, "Permission denied")

    path = csv(CLEAN)
    with monkeypatch.context() as patch:
        patch.setattr(Path, "open", deny)
        message = refusal(path)
    assert message == (
        "data.csv cannot be opened (Permission denied); check its permissions, and close it in other programs."
    )


def test_settings(csv):
    path = csv(CLEAN.replace("P1", "Pé").encode("cp1252"))
    assert refusal(path, sheet="Data") == "data.csv is not a workbook and has no sheets; leave out `sheet`."
    assert refusal(path, encoding="utf-8") == (
        "data.csv is not utf-8 text throughout; save it as UTF-8, or name its encoding with `encoding`."
    )
    assert refusal(path, encoding="western") == (
        'The encoding "western" given for data.csv is unknown; use a name such as "utf-8" or "windows-1252".'
    )


@pytest.mark.parametrize(
    ("limit", "unit"), [("ROWS", "rows"), ("FILE_COLUMNS", "columns"), ("UNPACKED_BYTES", "bytes when unpacked")]
)
@pytest.mark.parametrize("name", ["data.csv.gz", "data.xlsx", "data.parquet", "data.dta"])
def test_limits(csv, monkeypatch, limit, unit, name):
    frame, path = pd.DataFrame(ROWS, columns=HEADER), csv(gzip.compress(CLEAN.encode()), name)
    if name.endswith("xlsx"):
        write_workbook(path, Data=[HEADER, *ROWS])
    elif name.endswith("parquet"):
        frame.to_parquet(path)
    elif name.endswith("dta"):
        frame.to_stata(path)
    monkeypatch.setattr(limits, limit, 4)
    assert refusal(path) == f"{name} has more than 4 {unit}, which is the limit; use a part of the data."
