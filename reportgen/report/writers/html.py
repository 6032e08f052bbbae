"""The report as one HTML file that needs no network. The PDF is printed from the same templates."""

from base64 import b64encode
from collections.abc import Callable
from functools import partial
from itertools import pairwise
from typing import Any

from markupsafe import Markup

from reportgen.prose.text import Cite, Code, Emphasis, Ref, Span, Strong, Text, spans
from reportgen.report import typeface
from reportgen.report.document import Document, Figure, Number
from reportgen.report.figures import render
from reportgen.report.writers import wording
from reportgen.report.writers.house import House
from reportgen.report.writers.table_layout import Part, Row, SetColumn, set_table
from reportgen.report.writers.templating import environment, refusing_faults
from reportgen.results.json import MEDIA_TYPES, Carried

_TAGS = {Emphasis: "em", Strong: "strong", Code: "code"}


def write(carried: Carried, document: Document, house: House) -> bytes:
    faces = [(typeface.FAMILY, face, data_url("font/woff2", face.web_file.read_bytes())) for face in typeface.FACES]
    attachments = {name: data_url(MEDIA_TYPES[name], content) for name, content in carried.files.items()}
    return page(carried, document, house, medium="screen", faces=faces, attachments=attachments).encode()


def page(carried: Carried, document: Document, house: House, **context: Any) -> str:
    """The filled template. `context` holds the `medium`, the font `faces` and the `attachments`."""
    images = {figure.key: _image(figure) for figure in document.figures}
    jinja = environment(house.templates, autoescape=True)
    jinja.filters.update(_filters(document))
    jinja.globals.update(
        context,
        document=document,
        provenance=carried.provenance,
        images=images,
        date=wording.long_date(document),
        running_title=wording.running_title(document),
        markers=wording.MARKERS,
        sign_off_headings=wording.SIGN_OFF_HEADINGS,
        paper=house.paper,
        side_margin=house.side_margin,
        logo=house.logo and {"url": data_url("image/png", house.logo.png), "width": house.logo.width},
        house_css=Markup(house.css),
    )
    with refusing_faults(house.templates):
        return typeface.printable(jinja.get_template("report.html").render())


def data_url(media_type: str, content: bytes) -> Markup:
    return Markup(f"data:{media_type};base64,{b64encode(content).decode()}")


def _image(figure: Figure) -> dict[str, Any]:
    return {"url": data_url("image/svg+xml", render.svg(figure.drawn)), "width": render.printed_width(figure.drawn)}


def _filters(document: Document) -> dict[str, Callable[..., Any]]:
    return {
        "text": partial(_text, document),
        "cells": partial(_cells, document),
        "parts": lambda table: set_table(table, document.plain),
        "number": partial(wording.section_number, document),
        "kind": lambda block: type(block).__name__,
    }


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
        case Cite(keys):
            first = min(document.citations[key] for key in keys)
            return Markup('<a class="cite" href="#source-{}">{}</a>').format(first, document.wording(span))
    return Markup("<{0}>{1}</{0}>").format(_TAGS[type(span)], span.text)


def _cells(document: Document, row: Row, part: Part) -> Markup:
    """Written here, not in a template, since a report has thousands."""
    cells = []
    for place, (cell, column) in enumerate(zip(row.cells, part.columns, strict=True)):
        if isinstance(cell, Number):
            cells.append(_number_cell(cell, column, part.stacked))
        else:
            opening, closing = ('th scope="row"', "th") if place == 0 else ("td", "td")
            cells.append(f'<{opening} class="{column.column.align}">{_text(document, cell)}</{closing}>')
    return Markup("".join(cells))


def _number_cell(number: Number, column: SetColumn, stacked: bool) -> str:
    gap = 0 if stacked else column.gap(number)
    opening = f'<span style="margin-left:{gap:.2f}ch">' if gap else "<span>"
    interval = f" {opening}({Markup.escape(number.interval)})</span>" if number.interval else ""
    content = f"{Markup.escape(number.value)}{interval}"
    if column.column.align != "decimal":
        return f'<td class="{column.column.align}">{content}</td>'
    return f'<td class="number" style="text-indent:calc(50% - {column.start(number):.2f}ch)">{content}</td>'
