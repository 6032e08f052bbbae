"""A figure painted directly looks as WeasyPrint's own reading of its SVG does."""

import io
import shutil
import subprocess

import numpy as np
import pytest
import weasyprint
from matplotlib.patches import Circle
from PIL import Image

from reportgen.report.figures import render, style
from reportgen.report.writers.html.page import data_url
from reportgen.report.writers.pdf.drawings import Drawing


@style.styled
def varied(**of_band):
    figure = style.new_figure()
    axes = figure.add_axes((0.2, 0.2, 0.7, 0.7), xlim=(0, 1), ylim=(0, 1), xlabel="Größe ≥ 5", ylabel="Turned text")
    x = np.linspace(-0.5, 1.5, 9)
    axes.fill_between(x, x - 0.2, x + 0.2, alpha=0.3, linewidth=0, **of_band)
    axes.plot(x, x**2, "o--", linewidth=3, markersize=9, markerfacecolor="none", label="Dashed")
    axes.plot(x, 1 - x, "s-", color=(0.8, 0, 0, 0.5), linewidth=4, label="Faint")
    axes.scatter([0.2, 0.8], [0.9, 0.1], s=[80, 300], color=["green", "orange"])
    axes.bar(0.5, 0.4, 0.4, color="black")[0].set_clip_path(Circle((0.5, 0.2), 0.15, transform=axes.transData))
    axes.annotate("Arrow", (0.1, 0.5), (0.5, 0.7), arrowprops={"arrowstyle": "->"}, rotation=30)
    axes.legend(frameon=True)
    return figure


def pixels(url, size, images):
    page = f'<style>@page {{size: 120mm; margin: 0}}</style><img src="{url}" style="{size}"><p>Text after it</p>'
    pdf = weasyprint.HTML(string=page).write_pdf(cache=images)
    picture = subprocess.run(["pdftoppm", "-r", "150"], input=pdf, capture_output=True, check=True).stdout
    return np.asarray(Image.open(io.BytesIO(picture)), int)


@pytest.mark.skipif(not shutil.which("pdftoppm"), reason="it needs poppler")
@pytest.mark.parametrize("size", ["", "width: 100mm", "width: 100mm; height: 60mm"])
@pytest.mark.parametrize("of_band", [{}, {"rasterized": True, "color": "black"}])
def test_it_looks_the_same(size, of_band):
    svg = render.svg(varied(**of_band))
    assert (b"<image" in svg) == bool(of_band)
    ours = pixels("figure:0", size, {"figure:0": Drawing.of(svg)})
    theirs = pixels(data_url("image/svg+xml", svg), size, {})
    inked = np.count_nonzero(theirs < 200)
    assert inked > 10_000
    assert np.count_nonzero(np.abs(ours - theirs) > 40) < inked / 200


def test_what_is_more_than_paths_and_pictures_is_left_to_weasyprint():
    assert Drawing.of(render.svg(varied(hatch="//"))) is None
