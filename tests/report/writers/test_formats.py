import hashlib
import io
import json
import os
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import docx
import lxml.html
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pypdf import PdfReader
from report.writers import specimen
from report.writers.specimen import AWKWARD, RESULTS, render

from reportgen.report import document as d
from reportgen.report.typeface import printable
from reportgen.report.writers import DOCUMENT_SUFFIXES
from reportgen.report.writers.export import export_files
from reportgen.report.writers.furniture import running_title
from reportgen.results.json import results_dict, results_json, study_toml
from reportgen.study.schema import Study, Style

NO_FONT_HAS = "\U000e0fff\u0378\ue000"


def written(suffix, document):
    return render(suffix, RESULTS, document, Style(), Path())


def run_python(code, **variables):
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])} | variables
    return subprocess.run([sys.executable, "-c", code], env=environment, capture_output=True, text=True, check=True)


def test_json_is_at_full_precision_and_holds_no_scatter():
    content = json.loads(results_json(RESULTS))
    assert content == results_dict(RESULTS)
    assert (content["measures"][0]["estimate"], content["measures"][0]["sample"]) == (0.1 + 0.2, AWKWARD)
    assert content["provenance"]["inputs"][0]["name"] == "heart.csv"
    assert "scatters" not in content


def test_the_study_reads_back():
    assert Study(**tomllib.loads(study_toml(specimen.STUDY).decode())) == Study(**specimen.STUDY)


def test_json_and_output_load_no_heavy_library():
    loaded = run_python(
        "import sys, reportgen.results.json, reportgen.report.writers.output; print(*sys.modules)"
    ).stdout
    assert not {"matplotlib", "jinja2", "weasyprint", "numpy", "docx"} & set(loaded.split())


def test_html_keeps_text_as_text_and_needs_nothing_else(report):
    page = lxml.html.fromstring(report(".html").read_text(encoding="utf-8"))
    assert AWKWARD in page.text_content()
    assert not page.xpath("//script | //link")
    assert all(url.startswith(("#", "data:")) for url in page.xpath("//@href | //@src"))
    assert {url[1:] for url in page.xpath("//@href") if url[0] == "#"} <= set(page.xpath("//@id"))
    assert [bool(image.get("alt")) for image in page.xpath("//img")] == [True] * 4
    assert "3.2 Twelve samples" in page.xpath("string(//nav)")


def test_page_one_holds_the_whole_summary(report):
    pages = [page.extract_text() for page in PdfReader(report(".pdf")).pages]
    assert all(words in pages[0] for words in ("Evidence", "Table 1", "Figure 2"))
    assert pages[0].count("needs recalibration") == 5
    for number, text in enumerate(pages, 1):
        assert f"Page {number} of {len(pages)}" in text
        assert "7F3A-91C2" in text
        assert specimen.TITLE in text


def test_pdf_has_bookmarks_and_repeats_table_headings(report):
    pdf = PdfReader(report(".pdf"))
    assert "2 Methods" in [entry.title for entry in pdf.outline if not isinstance(entry, list)]
    pages = [text for page in pdf.pages if "Chest pain" in (text := page.extract_text())]
    assert ["Cleveland" in text for text in pages] == [True, True]
    assert "<script>alert(1)</script> {{ 7*7 }} $x_1$ url(file.png) Zürich" in pages[0] + pdf.pages[0].extract_text()


def test_pdf_spells_out_what_no_font_has():
    text = PdfReader(io.BytesIO(written(".pdf", specimen.brief("a\u0378b\x07")))).pages[0].extract_text()
    assert "a[U+0378]b[U+0007]" in text


@pytest.mark.skipif(not shutil.which("verapdf"), reason="veraPDF is not installed")
def test_pdf_conforms_to_pdfa(report, tmp_path):
    odd = tmp_path / "odd.pdf"
    odd.write_bytes(written(".pdf", specimen.brief(f"{AWKWARD} {NO_FONT_HAS} \x00\ufeff مرحبا नमस्ते 한국 😀 ∀")))
    command = ["verapdf", "--flavour", "3a", "--format", "text", "--verbose", report(".pdf"), odd]
    verdicts = subprocess.run(command, capture_output=True, text=True, check=False).stdout
    assert verdicts.count("PASS ") == 2, verdicts


def test_without_pango_html_works_and_pdf_says_how_to_install_it():
    done = run_python(
        "import cffi, pathlib\n"
        "def absent(*_): raise OSError('no such library')\n"
        "cffi.FFI.dlopen = absent\n"
        "from report.writers import specimen as s\n"
        "from reportgen import errors\n"
        "from reportgen.study import schema as study\n"
        "from reportgen.report.writers.pdf import require_pango\n"
        "print(s.render('.html', s.RESULTS, s.brief('x'), study.Style(), pathlib.Path()).split()[0])\n"
        "try: require_pango()\n"
        "except errors.InputError as error: print(error)"
    )
    first, refusal = done.stdout.splitlines()
    assert (first, done.stderr) == ("b'<!DOCTYPE'", "")
    assert re.search("needs the Pango library.*install", refusal)


def test_word_has_real_styles_fields_and_alt_text(report):
    word = docx.Document(report(".docx"))
    body = word.element.body
    assert any(AWKWARD in line.text for line in word.paragraphs)
    assert [line.text for line in word.paragraphs if line.style.name == "Heading 2"] == [
        "Five samples",
        "Twelve samples",
    ]
    assert set(body.xpath(".//w:pStyle/@w:val | .//w:rStyle/@w:val")) <= {style.style_id for style in word.styles}
    fields = body.xpath(".//w:instrText/text()")
    assert sum(field.startswith("SEQ Table") for field in fields) == 5
    targets = {field.split()[1] for field in fields if field.startswith("REF")}
    assert targets and targets <= set(body.xpath(".//w:bookmarkStart/@w:name"))
    assert len(body.xpath(".//wp:docPr[@descr]")) == 4
    assert all(table._tbl.xpath("w:tr[1]//w:tblHeader") for table in word.tables if table.style.name == "Report Table")
    assert "7F3A-91C2" in word.sections[0].footer.paragraphs[0].text


@settings(derandomize=True, max_examples=12, deadline=None)
@given(st.text(st.characters(exclude_characters="\r\n\t"), min_size=1, max_size=30))
def test_any_text_arrives_as_typed(text):
    table = d.Table("t", text, (d.Column(text, "left", spanner=text),), (d.RowGroup(text), (text,)), (text,))
    document = specimen.brief(text, table)
    assert lxml.html.fromstring(written(".html", document).decode()).xpath("string(//h1)") == printable(text)
    assert docx.Document(io.BytesIO(written(".docx", document))).paragraphs[1].text == printable(text)


def test_a_figure_is_drawn_once_for_all_formats():
    calls = []
    document = specimen.brief("x", specimen.figure("once", lambda: calls.append(1) or specimen.curves(["a"])))
    assert not calls
    for suffix in DOCUMENT_SUFFIXES:
        written(suffix, document)
    export_files(document)
    assert calls == [1]


def test_another_process_writes_the_same_bytes(report, document):
    elsewhere = run_python(
        "import hashlib, pathlib\n"
        "from report.writers import specimen as s\n"
        "from reportgen.report import writers\n"
        "from reportgen.study import schema as study\n"
        "from reportgen.report.writers.export import export_files\n"
        "document, style = s.full(), study.Style(paper='Letter')\n"
        "files = list(export_files(document).values())\n"
        "files += [s.render(x, s.RESULTS, document, style, pathlib.Path()) for x in writers.DOCUMENT_SUFFIXES]\n"
        "print(*(hashlib.sha256(file).hexdigest() for file in files))",
        PYTHONHASHSEED="7",
        TZ="Asia/Tokyo",
    )
    reports = [report(suffix).read_bytes() for suffix in DOCUMENT_SUFFIXES]
    files = [*export_files(document).values(), *reports]
    assert elsewhere.stdout.split() == [hashlib.sha256(file).hexdigest() for file in files]
    assert elsewhere.stderr == ""


@pytest.mark.parametrize(("title", "shown"), [("Short\ntitle", "Short title"), ("北" * 60, "北" * 47 + "…")])
def test_the_running_title_fits_one_line(title, shown):
    assert running_title(specimen.brief(title)) == shown
