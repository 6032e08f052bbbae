"""Fill the HTML templates. The PDF is printed from the same ones."""

from base64 import b64encode
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import pairwise
from typing import Literal

from markupsafe import Markup
from tinycss2.serializer import serialize_string_value

from reportgen.prose.text import Cite, Code, Emphasis, Gap, Light, Ref, Span, Strong, StrongEmphasis, Text, spans
from reportgen.report import pictures, typeface
from reportgen.report.document import Document, Number
from reportgen.report.words import PageField
from reportgen.report.writers import furniture
from reportgen.report.writers.house import House
from reportgen.report.writers.table_layout import SetColumn, SetPart, SetRow, set_table
from reportgen.report.writers.templating import environment, refusing_faults
from reportgen.results.provenance import Provenance

_TAGS = {Emphasis: "em", Strong: "strong", Code: "code", Gap: "mark"}


@dataclass(frozen=True)
class Medium:
    name: Literal["screen", "print"]
    faces: Sequence[tuple[str, typeface.Face, str]] = ()  # each with its family and its URL
    attachments: Mapping[str, str] = field(default_factory=dict)  # the URL of each file
    draws_figures: bool = True
    figure_urls: Mapping[str, str] = field(default_factory=dict)  # by key, of those that the page need not hold


@dataclass(frozen=True)
class _Image:
    url: str = ""
    width: float = 0  # millimetres


def page(document: Document, house: House, medium: Medium, provenance: Provenance | None) -> str:
    words = document.words
    jinja = environment(house.templates)
    jinja.filters.update(_FILTERS | {name: partial(each, document) for name, each in _FILTERS_OF_DOCUMENT.items()})
    jinja.globals.update(
        document=document,
        provenance=provenance,
        medium=medium.name,
        faces=medium.faces,
        attachments=medium.attachments,
        images=_images(document, medium),
        date=words.long_date(document.date),
        running_title=furniture.running_title(document),
        markers={marker: (words.marker(marker), colour) for marker, colour in furniture.MARKER_COLOURS.items()},
        sign_off_headings=words.sign_off,
        paper=house.paper,
        side_margin=house.side_margin,
        logo=house.logo and _Image(data_url("image/png", house.logo.png), house.logo.width),
        house_css=Markup(house.css),
    )
    with refusing_faults(house.templates):
        return typeface.printable(jinja.get_template("report.html").render())


def compile_templates() -> None:
    """Ahead of need."""
    jinja = environment(None)
    jinja.filters.update(_FILTERS | _FILTERS_OF_DOCUMENT)
    for name in jinja.list_templates(filter_func=lambda name: "/" not in name and name.endswith((".html", ".css"))):
        jinja.get_template(name)


def data_url(media_type: str, content: bytes) -> Markup:
    return Markup(f"data:{media_type};base64,{b64encode(content).decode()}")


def _images(document: Document, medium: Medium) -> dict[str, _Image]:
    if not medium.draws_figures:
        return {each.key: _Image() for each in document.figures}
    return {
        key: _Image(medium.figure_urls.get(key) or data_url("image/svg+xml", svg.content), svg.width)
        for key, svg in pictures.svgs(document.figures).items()
    }


def _css_content(piece: str | PageField) -> Markup:
    """A value of CSS's `content`, which cannot close the page's style element."""
    if isinstance(piece, PageField):
        return Markup(f"counter({piece.value})")
    return Markup('"' + serialize_string_value(piece).replace("<", r"\3c ") + '"')


def _text(document: Document, text: Text) -> Markup:
    """A citation stays on the line of the word before it."""
    set_spans: list[str] = []
    for before, span in pairwise(("", *spans(text))):
        if isinstance(span, Cite) and isinstance(before, str) and before:
            head, space, word = set_spans.pop().rpartition(" ")
            set_spans += [head + space, Markup('<span class="cited">{}{}</span>').format(word, _span(document, span))]
        else:
            set_spans.append(_span(document, span))
    return Markup().join(set_spans)


def _span(document: Document, span: Span) -> str:
    match span:
        case str():
            return span
        case Ref(key):
            return Markup('<a href="#{}">{}</a>').format(key, document.wording(span))
        case StrongEmphasis(text):
            return Markup("<strong><em>{}</em></strong>").format(text)
        case Light(text, ruling):
            return Markup('<b style="color:#{}">{}</b>').format(furniture.MARKER_COLOURS[ruling], text)
        case Cite(keys):
            first = min(document.citations[key] for key in keys)
            return Markup('<a class="cite" href="#source-{}">{}</a>').format(first, document.wording(span))
    return Markup("<{0}>{1}</{0}>").format(_TAGS[type(span)], span.text)


def _cells(document: Document, row: SetRow, part: SetPart) -> Markup:
    """Written here, not in a template, since a report has thousands."""
    cells = []
    for place, (cell, column) in enumerate(zip(row.cells, part.columns, strict=True)):
        if isinstance(cell, Number):
            cells.append(_number_cell(cell, column, part.stacked))
        elif place == 0:
            cells.append(f'<th scope="row" class="{column.column.align}">{_text(document, cell)}</th>')
        else:
            cells.append(f'<td class="{column.column.align}">{_text(document, cell)}</td>')
    return Markup("".join(cells))


def _number_cell(number: Number, column: SetColumn, stacked: bool) -> str:
    gap = 0 if stacked else column.gap(number)
    opening = f'<span style="margin-left:{gap:.2f}ch">' if gap else "<span>"
    interval = f" {opening}({Markup.escape(number.interval)})</span>" if number.interval else ""
    content = f"{Markup.escape(number.value)}{interval}"
    if column.column.align != "decimal":
        return f'<td class="{column.column.align}">{content}</td>'
    return f'<td class="number" style="text-indent:calc(50% - {column.start(number):.2f}ch)">{content}</td>'


_FILTERS: dict[str, Callable[..., object]] = {"kind": lambda block: type(block).__name__, "css_content": _css_content}
_FILTERS_OF_DOCUMENT: dict[str, Callable[..., object]] = {
    "text": _text,
    "cells": _cells,
    "parts": lambda document, table: set_table(table, document.plain),
    "number": furniture.section_number,
    "has_long_markers": furniture.has_long_markers,
}
