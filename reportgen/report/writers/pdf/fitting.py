"""Fill pages that would be left largely empty.

Where page one runs overleaf, the body follows on. Where a figure went overleaf and left over a third of a page empty,
it is printed a little smaller on that page.

Nothing changes its place in the text, so a report still verifies where its pages break elsewhere.
"""

from collections.abc import Collection, Iterator, Mapping
from itertools import pairwise
from typing import Any

import weasyprint

_MOST_EMPTY = 1 / 3
_SMALLEST_SCALE = 0.8  # at which labels of 8 points are still 6.4
_MOST_REPRINTS = 2  # each costs a whole layout
_SPARE = 4.0  # CSS pixels, for rounding
_RUN_ON = ".page-one { min-height: 0 !important }"  # or WeasyPrint gives each of its pages that height

Box = Any  # WeasyPrint does not document its boxes


def fitted_pages(html: weasyprint.HTML, options: Mapping[str, object]) -> weasyprint.Document:
    """Most reports have no such page, and are laid out once."""
    pages = html.render(**options)
    run_on = _RUN_ON if _page_one_overflows(pages) else ""
    if run_on:
        pages = html.render(**options, stylesheets=[weasyprint.CSS(string=run_on)])
    widths: dict[str, float] = {}
    while len(widths) < _MOST_REPRINTS and (narrower := next(_narrower_figures(pages, widths), None)):
        key, widths[key] = narrower
        rules = "".join(f'[id="{key}"] img {{ width: {width:.1f}px !important }}' for key, width in widths.items())
        pages = html.render(**options, stylesheets=[weasyprint.CSS(string=run_on + rules)])
    return pages


def _page_one_overflows(pages: weasyprint.Document) -> bool:
    overleaf = (box for page in pages.pages[1:2] for box in _blocks(page))
    return any(box.element is not None and box.element.get("class") == "page-one" for box in overleaf)


def empty_share(page: weasyprint.Page) -> float:
    """Of the height of its text, at its foot."""
    sheet = page._page_box
    return float((sheet.content_box_y() + sheet.height - _foot_of_text(page)) / sheet.height)


def _foot_of_text(page: weasyprint.Page) -> float:
    return max((box.border_box_y() + box.border_height() for box in _blocks(page)), default=0.0)


def _blocks(page: weasyprint.Page) -> Iterator[Box]:
    """Its paragraphs, tables and figures, without the sections round them, which stretch to the foot."""

    def within(box: Box) -> Iterator[Box]:
        for child in getattr(box, "children", ()):
            yield from within(child) if child.element_tag in ("body", "main", "section") else [child]

    return within(page._page_box.children[0])


def _narrower_figures(pages: weasyprint.Document, tried: Collection[str]) -> Iterator[tuple[str, float]]:
    """The key of each figure that would fill the page before it, with the width at which it does."""
    for page, overleaf in pairwise(pages.pages):
        figure = next(_blocks(overleaf), None)
        if figure is None or figure.element_tag != "figure" or empty_share(page) <= _MOST_EMPTY:
            continue
        key = figure.element.get("id")
        image = next((box for box in figure.descendants() if hasattr(box, "replacement")), None)
        if image is None or key in tried:
            continue
        room = empty_share(page) * page._page_box.height - _SPARE
        margins = 2 * figure.style["font_size"]  # above the figure, which a page break has swallowed
        scale = (room - margins - (figure.border_height() - image.height)) / image.height
        if _SMALLEST_SCALE <= scale < 1:
            yield key, scale * image.width
