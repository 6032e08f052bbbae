"""Exported tables compile in a plain article, and nothing sticks out of its place."""

import shutil
import subprocess

import pytest
from pypdf import PdfReader
from report.writers import specimen

from reportgen.report import document as d
from reportgen.report.writers.export.latex import table_latex
from reportgen.report.writers.export.latex_text import escape

PREAMBLE = r"\documentclass{article}\usepackage{array,booktabs,longtable}\begin{document}"
TEXTS = ("γ-glutamyl transferase, µg ≥ 3 m²", "北京", "Москва", "Kraków Łódź Gdańsk mąż Þór", "ά ạ 😀 \x07", "x" * 90)


def awkward():
    columns = (d.Column("Ω", "left"), *(d.Column(text, spanner="A long heading " * 9) for text in TEXTS))
    number = d.Number("−1,234.56", "−12,345.67 to −1,000.00")
    rows = (d.RowGroup("A long subheading " * 9), *((text, *[number] * len(TEXTS)) for text in TEXTS))
    return d.Table("awkward", " ".join(TEXTS), columns, rows, TEXTS)


def test_greek_is_mathematics_and_other_scripts_have_a_stand_in():
    assert escape("γ Zürich 北") == r"$\gamma$ Zürich \reportchar{北}{[U+5317]}"


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="LaTeX is not installed")
def test_tables_compile_and_fit(document, tmp_path):
    every_latin = " ".join(map(chr, [*range(0xA1, 0x500), *range(0x1E00, 0x2300)]))
    tables = [*document.tables, awkward(), specimen.measures("all", "A", caption="All.")]
    tables.append(d.Table("characters", "", (d.Column("", "left"),), (("",),), (every_latin,)))
    source = "\n".join([PREAMBLE, *(table_latex(document, each) for each in tables), r"\end{document}"])
    (tmp_path / "paper.tex").write_text(source, "utf-8")
    command = ["pdflatex", "-interaction=nonstopmode", "-no-shell-escape", "paper.tex"]
    subprocess.run(command, cwd=tmp_path, capture_output=True, check=False)
    log = (tmp_path / "paper.log").read_text("latin-1").splitlines()
    assert [line for line in log if line.startswith(("!", r"Overfull \hbox", "Missing character"))] == []
    text = "".join(page.extract_text() for page in PdfReader(tmp_path / "paper.pdf").pages)
    assert "γ-glutamyl" in text
    assert "[U+5317]" in text
