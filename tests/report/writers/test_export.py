import csv
import io
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from report.writers import specimen

from reportgen.report import document as d
from reportgen.report.writers.export import export_files
from reportgen.report.writers.export.latex_text import escape
from reportgen.report.writers.export.spreadsheet import table_csv


@pytest.fixture(scope="module")
def files(document):
    return export_files(document)


def rows(content):
    return list(csv.reader(io.StringIO(content.decode("utf-8-sig"))))


def test_figures_are_a_column_wide_at_600_dpi(files):
    image = Image.open(io.BytesIO(files["figure-02-roc.png"]))
    assert image.info["dpi"] == pytest.approx((600, 600), abs=0.01)
    assert image.width / 600 * 25.4 == pytest.approx(82, abs=0.1)
    assert files["figure-02-roc.pdf"].startswith(b"%PDF")


def test_csv_holds_plain_numbers_and_no_formula(files):
    headline = rows(files["table-01-headline.csv"])
    assert headline[0][:4] == ["Measure", "Hungary", "Hungary, lower", "Hungary, upper"]
    assert headline[4][:4] == ["Scaled Brier score", "-0.46", "-1.34", "0.07"]
    assert rows(files["table-02-characteristics.csv"])[2][:5] == ["'=cmd|' /C calc'!A0", "1204", "", "", "46%"]


@pytest.mark.parametrize("text", ["=1+1", "+1+1", "-1+1", "@SUM(A1)", "\t=1", " \r=1"])
def test_no_heading_or_cell_starts_a_formula(document, text):
    table = d.Table("t", "", (d.Column(text),), (d.RowGroup(text), (text,), (d.Number(text),)))
    assert list(csv.reader(io.StringIO(table_csv(document, table), newline=""))) == [["'" + text]] * 4


@settings(derandomize=True, max_examples=100)
@given(st.text("\\{}$&#%_^~[]ab\n"))
def test_no_text_becomes_a_latex_command(text):
    ours = r"\\allowbreak\{\}|\\text(backslash|asciicircum|asciitilde)\{\}|\\[#$%&_{}]|\{[][]\}"
    assert re.fullmatch("[ab ]*", re.sub(ours, "", escape(text)))


def test_latex_keeps_text_as_text(files):
    latex = files["table-02-characteristics.tex"].decode()
    assert r"\_typical \& \textbackslash{}input\{x\} 50\%" in latex
    assert r"\cmidrule(lr){3-4}" in latex


def test_methods_and_results_as_text(files):
    methods, results = files["methods.txt"].decode(), files["results.txt"].decode()
    assert "[1,2] See Table\xa01" in methods
    assert "[2] A second source." in methods
    assert "Serious: In Zürich" in results
    assert "logit(p)" not in results


def test_a_key_cannot_lead_out_of_the_folder():
    assert "table-01-a-b.csv" in export_files(specimen.brief("x", specimen.measures("../a/北京 b", "A")))
