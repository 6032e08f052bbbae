import logging
from xml.etree import ElementTree

import matplotlib
import pytest
from report.writers import specimen

from reportgen.report.figures import fonts, render, style


def legend(figure):
    return [text.get_text().lstrip("\N{ZERO WIDTH SPACE}") for text in figure.axes[0].get_legend().get_texts()]


@pytest.mark.filterwarnings("error")
def test_labels_print_as_typed(caplog):
    figure = specimen.curves(["_a", r"$\nonsense$", "a--b<c>\x01", "χ² ≥ ∀", "\u0378", "北京"])
    assert legend(figure)[:5] == ["_a", r"$\nonsense$", "a--b<c>[U+0001]", "χ² ≥ ∀", "[U+0378]"]
    with caplog.at_level(logging.WARNING):
        assert ElementTree.fromstring(render.svg(figure)).tag.endswith("svg")
        assert render.pdf(figure).startswith(b"%PDF")
    assert not caplog.records


def test_chinese_uses_a_font_of_the_system():
    if len(fonts.families_for("北")) == len(fonts.bundled_families()):
        pytest.skip("no font for Chinese is installed")
    assert legend(specimen.curves(["北京"])) == ["北京"]
    assert style.text_width("北京", size=72) == pytest.approx(2 * 25.4, rel=0.1)


def test_the_users_settings_neither_matter_nor_change():
    expected = render.svg(specimen.curves(["a"]))
    with matplotlib.rc_context({"font.size": 30, "axes.grid": True, "savefig.bbox": "tight"}):
        before = dict.copy(matplotlib.rcParams)
        assert render.svg(specimen.curves(["a"])) == expected
        assert dict.copy(matplotlib.rcParams) == before


def test_default_axes_are_square():
    box = specimen.curves(["a"]).axes[0].bbox
    assert box.width == pytest.approx(box.height)


def test_a_figure_taller_than_a_page_shrinks():
    assert render.printed_width(style.new_figure(170, 60)) == pytest.approx(170)
    assert render.printed_width(style.new_figure(170, 410)) == pytest.approx(85)
