import zipfile

import pytest
from pypdf import PdfWriter
from report.writers.specimen import RESULTS, STUDY

from reportgen.errors import InputError
from reportgen.report.writers import DOCUMENT_SUFFIXES
from reportgen.report.writers.attachments import read_attachments
from reportgen.results.json import results_json, study_toml


@pytest.mark.parametrize("suffix", DOCUMENT_SUFFIXES)
def test_every_format_carries_the_results_and_the_study(report, suffix):
    assert read_attachments(report(suffix)) == (results_json(RESULTS), study_toml(STUDY))


@pytest.mark.parametrize("suffix", DOCUMENT_SUFFIXES)
def test_a_cut_file_is_refused(report, suffix, tmp_path):
    cut = tmp_path / f"cut{suffix}"
    cut.write_bytes(report(suffix).read_bytes()[:5000])
    with pytest.raises(InputError, match=f"cut{suffix}"):
        read_attachments(cut)


@pytest.mark.parametrize(("name", "cause"), [("absent.pdf", "no file"), ("notes.txt", "not a report")])
def test_what_is_no_report_is_refused(tmp_path, name, cause):
    with pytest.raises(InputError, match=cause):
        read_attachments(tmp_path / name)


def test_a_second_copy_of_the_results_is_refused(report, tmp_path):
    pdf = PdfWriter(clone_from=report(".pdf"))
    pdf.add_attachment("results.json", b"{}")
    pdf.write(tmp_path / "twice.pdf")
    with pytest.raises(InputError, match="more than one results"):
        read_attachments(tmp_path / "twice.pdf")


def test_an_oversized_attachment_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "big.docx", "w", zipfile.ZIP_DEFLATED) as package:
        package.writestr("reportgen/results.json", "{}")
        package.writestr("reportgen/study.toml", " " * 2**22)
    with pytest.raises(InputError, match="over 1 MB"):
        read_attachments(tmp_path / "big.docx")
