"""What can be loaded for a report before there are results. None of it changes what is written."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from importlib import import_module
from itertools import islice
from pathlib import Path

from reportgen.formula.parser import parse
from reportgen.report import writers

_USUAL_SENTENCES = ("front.", "narrative.", "methods.", "captions.", "names.")  # by the start of their keys
_PARTS = 40  # so that results never wait long for the part that is under way


def warm_ups(outputs: Iterable[Path], export: Path | None = None, also: str = "") -> Iterator[Callable[[], object]]:
    """The surest to be needed first. JSON alone needs none. `also` names a further module."""
    suffixes = {each.suffix.lower() for each in outputs}
    formats = [each for each in writers.DOCUMENT_SUFFIXES if each in suffixes]
    if not formats and not export:
        return
    yield _load_sections
    yield from (partial(writers.format_of, each) for each in formats)
    if ".pdf" in formats:
        yield _load_printing
    if export:
        yield partial(import_module, "reportgen.report.writers.export")
    if also:
        yield partial(import_module, also)
    yield _draw_a_figure
    if {".html", ".pdf"} & {*formats}:
        yield _compile_pages
    yield partial(parse, "0", "expression")  # it builds the grammar
    yield partial(import_module, "scipy.optimize")  # for a nomogram's labels
    yield from (partial(_compile_sentences, part) for part in range(_PARTS))


def _load_sections() -> None:
    from reportgen.prose.book import built_in
    from reportgen.report.outlines import layouts

    import_module("reportgen.report.building")
    layouts()
    built_in()


def _load_printing() -> None:
    writers.format_of(".pdf").require()
    from reportgen.report.writers.pdf.printing import print_a_line

    print_a_line()


def _draw_a_figure() -> None:
    """It loads the fonts and the backend."""
    from reportgen.report.figures import render, style

    with style.look():
        figure = style.new_figure()
        style.add_axes(figure).set_title("0")
    render.svg(figure)


def _compile_sentences(part: int) -> None:
    from reportgen.prose.book import built_in
    from reportgen.prose.filling import compiled

    for key, sentence in islice(built_in().general.items(), part, None, _PARTS):
        if key.startswith(_USUAL_SENTENCES) and "{" in sentence.source:
            compiled(sentence.source)


def _compile_pages() -> None:
    from reportgen.report.writers.html.page import compile_templates

    compile_templates()
