"""Figures are printed smaller only to fill a page, and a short table stays whole."""

from dataclasses import replace

import pytest
import weasyprint
from report.studies import document

from reportgen.report.document import Column, RowGroup, Table
from reportgen.report.writers.pdf.fitting import empty_share, fitted_pages
from reportgen.report.writers.table_layout import set_table

SQUARE = "data:image/svg+xml,<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 1 1'></svg>"


def printed(text_height, figure_height):
    """On pages 1,000 pixels high: the figure's page and width, and what page one leaves empty."""
    source = f"""<style>@page {{ size: 900px 1000px; margin: 0 }} body, p {{ margin: 0 }}
    figure {{ margin: 1em 0; break-inside: avoid }} img {{ display: block }}</style>
    <main><section><p style="height: {text_height}px">Text</p>
    <figure id="plot"><img src="{SQUARE}" style="width: {figure_height}px"><figcaption>Plot</figcaption></figure>
    </section></main>"""
    pages = fitted_pages(weasyprint.HTML(string=source), {}).pages
    [place] = [place for place, page in enumerate(pages, 1) if "plot" in page.anchors]
    [image] = [box for box in pages[place - 1]._page_box.descendants() if hasattr(box, "replacement")]
    return place, image.width, empty_share(pages[0])


def test_a_figure_that_nearly_fits_fills_the_page():
    place, width, empty = printed(500, 520)
    assert place == 1
    assert 0.8 * 520 <= width < 500
    assert empty < 0.05


@pytest.mark.parametrize(("text_height", "figure_height", "place"), [(300, 520, 1), (700, 310, 2), (500, 700, 2)])
def test_one_that_fits_or_leaves_little_or_would_be_illegible_keeps_its_size(text_height, figure_height, place):
    assert printed(text_height, figure_height)[:2] == (place, figure_height)


@pytest.mark.parametrize(("rows", "is_kept_whole"), [(21, True), (30, False)])
def test_a_table_of_under_half_a_page_is_not_split(rows, is_kept_whole):
    table = Table("t", "Characteristics", (Column("Name", "left"), Column("Value")), (("Age", "61"),) * rows)
    assert [part.is_short for part in set_table(table, str)] == [is_kept_whole]


def test_groups_of_rows_may_part_sooner_but_not_in_table_1():
    [table] = [each for each in document("plain").tables if each.key == "characteristics"]
    table = replace(table, rows=(RowGroup("Stage"), *[table.rows[0]] * 20))
    assert set_table(table, str)[0].is_short
    assert not set_table(replace(table, is_one_list=False), str)[0].is_short
