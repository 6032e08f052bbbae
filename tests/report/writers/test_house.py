import io

import docx
import pytest
from PIL import Image
from pypdf import PdfReader
from report.writers import specimen
from report.writers.specimen import render

from reportgen.errors import InputError
from reportgen.study.schema import Style


def styled(folder, suffix=".html", *blocks, **style):
    return render(suffix, specimen.RESULTS, specimen.brief("Title", *blocks), Style(**style), folder)


def with_template(folder, text, suffix=".html", *blocks):
    (folder / "house").mkdir()
    (folder / "house" / "report.html").write_text(text)
    return styled(folder, suffix, *blocks, templates="house")


@pytest.mark.parametrize(("paper", "points"), [("A4", (595, 842)), ("Letter", (612, 792))])
def test_paper(tmp_path, paper, points):
    box = PdfReader(io.BytesIO(styled(tmp_path, ".pdf", paper=paper))).pages[0].mediabox
    assert (round(box.width), round(box.height)) == points


def test_the_logo_is_embedded_in_every_format(tmp_path):
    Image.new("CMYK", (300, 100)).save(tmp_path / "logo.jpg")
    assert b'class="logo" src="data:image/png' in styled(tmp_path, logo="logo.jpg")
    assert len(PdfReader(io.BytesIO(styled(tmp_path, ".pdf", logo="logo.jpg"))).pages[0].images) == 1
    assert docx.Document(io.BytesIO(styled(tmp_path, ".docx", logo="logo.jpg"))).inline_shapes[0].width.mm == 36


@pytest.mark.parametrize("key", ["logo", "css", "templates"])
def test_what_is_absent_is_refused(tmp_path, key):
    with pytest.raises(InputError, match=f'"absent".*{key}'):
        styled(tmp_path, **{key: "absent"})


def test_a_logo_that_is_no_image_is_refused(tmp_path):
    (tmp_path / "logo.png").write_text("<svg/>")
    with pytest.raises(InputError, match="PNG or JPEG"):
        styled(tmp_path, logo="logo.png")


def test_css_applies_and_stays_in_its_element(tmp_path):
    css = 'h1 { text-transform: uppercase } /* url(a) </style><p> */ a { background: url("data:,") }'
    (tmp_path / "house.css").write_text(css)
    assert b"</style><p>" not in styled(tmp_path, css="house.css")
    assert "TITLE" in PdfReader(io.BytesIO(styled(tmp_path, ".pdf", css="house.css"))).pages[0].extract_text()


@pytest.mark.parametrize(
    "rule",
    [
        "h1 { background: url(a.png) }",
        '@media print { h1 { background: URL("a.png") } }',
        r"h1 { background: \75rl(a.png) }",
        'h1 { background: image-set("a.png" 1x) }',
        '@import "more.css";',
    ],
)
def test_css_that_names_a_file_is_refused(tmp_path, rule):
    (tmp_path / "house.css").write_text("\n" + rule)
    with pytest.raises(InputError, match=r"house.css.* url\(\) or @import on line 2"):
        styled(tmp_path, css="house.css")


def test_a_template_extends_ours(tmp_path):
    text = '{% extends "reportgen/report.html" %}{% block closing %}<p>Seed {{ provenance.seed }}</p>{% endblock %}'
    page = with_template(tmp_path, text)
    assert b"<p>Seed 1</p>" in page
    assert b"<h1>Title</h1>" in page


@pytest.mark.parametrize(
    "fault",
    [
        "{% if %}",
        "{{ unknown }}",
        "{{ document.__class__.__name__ }}",
        "{{ document.figures[0].drawn.dpi }}",
        '{% include "../outside.txt" %}',
    ],
)
def test_a_faulty_template_is_refused_by_line(tmp_path, fault):
    (tmp_path / "outside.txt").touch()
    with pytest.raises(InputError, match=r'Line 2 of the template "report.html"'):
        with_template(tmp_path, "\n" + fault, ".html", specimen.figure("figure", lambda: specimen.curves(["a"])))


def test_a_template_cannot_make_the_pdf_read_a_file(tmp_path):
    Image.new("RGB", (1, 1)).save(tmp_path / "a.png")
    with pytest.raises(InputError, match="reads none"):
        with_template(tmp_path, f'<img src="{(tmp_path / "a.png").as_uri()}">', ".pdf")
