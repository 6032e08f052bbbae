import re
from base64 import b64encode
from pathlib import Path

import pytest
from audit.support import STUDY, edit_word
from PIL import Image
from pypdf import PdfWriter
from report.writers.specimen import render

import reportgen
from reportgen.audit import pages
from reportgen.prose import formatting
from reportgen.report.document import Column, Document, Figure, Item, Items, Number, References, Section, Table
from reportgen.report.figures import draw
from reportgen.study.schema import Style

DOCUMENTS = (".html", ".pdf", ".docx")


@pytest.fixture
def c_text(original):
    return formatting.number(original.results.measure("model", "Later", "c").estimate, 3)


@pytest.fixture
def short(monkeypatch):
    """A quick document in place of the report's, with a table and lists that run over pages."""

    def build(results, first=None, figure="roc"):
        rows = [(f"{row.sample} {row.name}", Number(formatting.number(row.estimate))) for row in results.measures[:70]]
        rows[0] = (rows[0][0], Number(first)) if first else rows[0]
        blocks = (
            Items(tuple(Item(f"Point {place}") for place in range(6))),
            References(tuple((f"key{place}", f"Source {place}") for place in range(6))),
            Table("all", "Measures.", (Column("Measure", "left"), Column("Value", spanner="All")), tuple(rows)),
            Figure("plot", "A plot.", "A plot", lambda: draw(results, figure)),
        )
        stated = results.provenance
        sections = (Section("results", "Results", blocks),)
        return Document(title="T", running_title="T", date=stated.date, run_code=stated.run_code, sections=sections)

    monkeypatch.setattr(pages, "build_document", build)
    return build


def written(folder, suffix, results, document, **style):
    path = Path(folder, f"short{suffix}")
    path.write_bytes(render(suffix, results, document, Style(**style), folder))
    return path


def with_house(folder, **style):
    Image.new("RGB", (90, 30), "navy").save(folder / "logo.png")
    (folder / "house.css").write_text("html { font-size: 13pt }")
    (folder / "house").mkdir()
    (folder / "house" / "report.html").write_text(
        '{% extends "reportgen/report.html" %}{% block closing %}<p>Form 17</p>{% endblock %}'
    )
    (folder / "study.toml").write_text(STUDY + "[style]\n" + "".join(f'{key} = "{x}"\n' for key, x in style.items()))
    return reportgen.run(folder / "study.toml").results


def printed(found):
    return [(each.part, each.stored, each.recomputed) for each in found.differences]


@pytest.mark.parametrize("suffix", DOCUMENTS)
def test_an_untouched_document_is_checked_whole(folder, suffix):
    found = reportgen.verify(folder / f"report{suffix}")
    assert found.verified
    assert found.unchecked == ()
    assert "byte for byte" in found.checked[-1]


def test_a_number_changed_in_the_html(folder, c_text):
    report = folder / "report.html"
    report.write_text(report.read_text("utf-8").replace(f">{c_text} <", ">0.999 <", 1), "utf-8")
    found = reportgen.verify(report)
    assert printed(found) == [("printed text", "0.999", c_text)]
    assert re.match(r'below the caption of Table 1, after "c statistic', found.differences[0].what)


def test_a_number_changed_in_the_word_file(folder, c_text):
    def change(parts):
        parts["word/document.xml"] = re.sub(f">{c_text}".encode(), b">0.999", parts["word/document.xml"], count=1)

    edit_word(folder / "report.docx", change)
    assert printed(reportgen.verify(folder / "report.docx")) == [("printed text", "0.999", c_text)]


def test_a_number_changed_in_the_pdf(folder, original, short):
    report = written(folder, ".pdf", original.results, short(original.results, "0.999"))
    true = formatting.number(original.results.measures[0].estimate)
    assert printed(reportgen.verify(report)) == [("printed text", "0.999", true)]


@pytest.mark.parametrize("style", [{"logo": "logo.png"}, {"css": "house.css"}, {"templates": "house"}])
@pytest.mark.parametrize("forged", ["0.999", "7"])
def test_no_house_style_hides_a_number_changed_in_the_pdf(folder, short, style, forged):
    results = with_house(folder, **style)
    found = reportgen.verify(written(folder, ".pdf", results, short(results, forged), **style))
    assert [each.stored for each in found.differences] == [forged]


def test_a_digit_added_to_a_number_is_not_taken_for_a_page_number(folder, short):
    results = with_house(folder, logo="logo.png")
    forged = formatting.number(results.measures[0].estimate) + "9"
    found = reportgen.verify(written(folder, ".pdf", results, short(results, forged), logo="logo.png"))
    assert [each.stored for each in found.differences] == [forged]


@pytest.mark.parametrize("style", [{"logo": "logo.png"}, {"css": "house.css"}, {"templates": "house"}])
def test_a_whole_report_in_a_house_style_is_verified(folder, style):
    with_house(folder, **style)
    reportgen.run(folder / "study.toml", jobs=1).save(folder / "house.pdf")
    assert reportgen.verify(folder / "house.pdf").differences == ()


@pytest.mark.parametrize("suffix", [".html", ".docx"])
def test_another_figure(folder, original, short, suffix):
    report = written(folder, suffix, original.results, short(original.results, figure="calibration"))
    assert [each.part for each in reportgen.verify(report).differences] == ["figures"]


def test_a_pdf_that_was_saved_again_is_checked_less_its_look(folder, original, short):
    report = written(folder, ".pdf", original.results, short(original.results))
    PdfWriter(clone_from=report).write(folder / "again.pdf")
    found = reportgen.verify(folder / "again.pdf")
    assert found.verified
    assert found.checked[-1] == "The printed text, with its numbers."
    assert [text.split(":")[0] for text in found.unchecked] == ["The figures", "The look of the pages"]


def test_an_attached_study_that_is_not_the_one_in_the_results(folder, original, short):
    report = written(folder, ".html", original.results, short(original.results))
    study = b64encode(b'title = "Other"').decode()
    report.write_text(re.sub(r"(application/toml;base64,)[^\"]*", rf"\g<1>{study}", report.read_text("utf-8")), "utf-8")
    assert ("study.toml", "Other", "Relapse") in printed(reportgen.verify(report))


@pytest.mark.parametrize("suffix", [".html", ".docx"])
def test_a_logo_leaves_text_and_figures_checked(folder, short, suffix):
    results = with_house(folder, logo="logo.png")
    report = written(folder, suffix, results, short(results), logo="logo.png", paper="Letter")
    (folder / "logo.png").unlink()
    found = reportgen.verify(report)
    assert found.verified
    assert found.checked[-2:] == ("The printed text, with its numbers.", "The figures (1).")
    assert "never loaded" in found.unchecked[0]


@pytest.mark.parametrize("style", [{"logo": "logo.png"}, {"css": "house.css"}])
def test_other_page_breaks_leave_the_text_of_a_pdf_checked(folder, short, style):
    results = with_house(folder, **style)
    found = reportgen.verify(written(folder, ".pdf", results, short(results), **style))
    assert found.verified
    assert found.checked[-1] == "The rest of the printed text, with its numbers."
    assert "added text, such as the heads and feet of pages" in found.unchecked[0]


def test_a_template_excuses_its_own_text_but_not_a_changed_number(folder, short):
    results = with_house(folder, templates="house")
    report = written(folder, ".html", results, short(results, "0.999"), templates="house")
    (folder / "house" / "report.html").write_text("{{ 1 / 0 }}")
    found = reportgen.verify(report)
    assert [each.stored for each in found.differences] == ["0.999"]
    assert any('the report has "Form 17"' in text for text in found.unchecked)


def test_a_run_code_that_reads_as_a_negative_number_is_a_pages_foot():
    foot = pages.PlacedText("", "Run 2BDD-13E0 Page 1 of 4", "")
    assert pages._could_be_running_lines(foot, set(), "2BDD-13E0")
    assert not pages._could_be_running_lines(foot, set(), "2BDD-A3E0")
