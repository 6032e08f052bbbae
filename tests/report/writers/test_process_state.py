"""Writing and reading a report leaves the host's process as it was, even for a moment."""

import logging
import os
import threading
import warnings
from io import BytesIO

import pytest
from fontTools.ttLib import TTFont
from PIL import Image
from pypdf import PdfReader
from report.writers import specimen
from report.writers.specimen import render

from reportgen.report.writers import DOCUMENT_SUFFIXES, format_of
from reportgen.study.schema import Style


def state():
    return list(warnings.filters), dict(os.environ), list(logging.getLogger("pypdf").handlers)


@pytest.mark.parametrize("suffix", DOCUMENT_SUFFIXES)
def test_another_thread_sees_no_change(tmp_path, suffix):
    Image.new("RGB", (900, 300)).save(tmp_path / "logo.png")

    def write():
        return render(suffix, specimen.RESULTS, specimen.brief("x"), Style(logo="logo.png"), tmp_path)

    content = write()
    format_of(suffix).read_printed(content)  # the libraries are now imported
    before = state()
    format_of(suffix).read_attachments(content)
    writer = threading.Thread(target=write)
    writer.start()
    while writer.is_alive():
        assert state() == before
        writer.join(0.001)
    assert state() == before


def test_fonts_that_fonttools_cuts_down_bear_no_time_of_day(tmp_path, monkeypatch):
    format_of(".pdf").require()
    monkeypatch.setattr("weasyprint.pdf.fonts.harfbuzz_subset", None)
    content = render(".pdf", specimen.RESULTS, specimen.brief("x"), Style(), tmp_path)
    fonts = PdfReader(BytesIO(content)).pages[0]["/Resources"]["/Font"].values()
    files = [font["/DescendantFonts"][0]["/FontDescriptor"]["/FontFile2"].get_data() for font in fonts]
    heads = [TTFont(BytesIO(each))["head"] for each in files]
    assert heads
    assert all(head.modified == head.created for head in heads)
