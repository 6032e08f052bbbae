"""Print the HTML page with WeasyPrint, as PDF/A-3a with the results and the study attached."""

import unicodedata
import zlib
from collections.abc import Iterable, Mapping
from io import BytesIO

import pydyf
import weasyprint
from fontTools.ttLib import TTFont
from weasyprint.urls import FatalURLFetchingError

from reportgen.errors import InputError
from reportgen.report import pictures, typeface
from reportgen.report.document import Document
from reportgen.report.writers import furniture
from reportgen.report.writers.house import House
from reportgen.report.writers.html.page import Medium, data_url, page
from reportgen.report.writers.pdf.drawings import Drawing
from reportgen.report.writers.pdf.fetcher import FONTS, EmbeddedOnly
from reportgen.report.writers.pdf.fitting import fitted_pages
from reportgen.report.writers.pdf.line_breaks import with_sound_breaks
from reportgen.results.json import MEDIA_TYPES, STUDY_NAME, Carried

_VARIANT = "pdf/a-3a"


def print_report(carried: Carried, document: Document, house: House) -> bytes:
    """PDF/A forbids private-use characters, and glyphs that no font has. Only printing shows which those are."""
    drawings = {key: Drawing.of(svg.content) for key, svg in pictures.svgs(document.figures).items()}
    urls = {key: f"figure:{place}" for place, (key, drawing) in enumerate(drawings.items()) if drawing}
    images = {url: drawings[key] for key, url in urls.items()}
    source = page(document, house, Medium("print", list(FONTS), figure_urls=urls), carried.provenance)
    source = with_sound_breaks(source)
    private = [ord(each) for each in set(source) if unicodedata.category(each) == "Co"]
    if private:
        source = _spelt_out(source, private)
    content, missing = _print(source, images, carried, document)
    if missing:
        content, _ = _print(_spelt_out(source, missing), images, carried, document)
    return content


def print_a_line() -> None:
    """Ahead of need, for what WeasyPrint sets up when it first prints."""
    _, _, url = next(iter(FONTS))
    source = f'<style>@font-face {{ font-family: ours; src: url("{url}") }}</style><p style="font-family: ours">0'
    weasyprint.HTML(string=source, url_fetcher=EmbeddedOnly()).write_pdf(pdf_variant=_VARIANT)


def _spelt_out(source: str, code_points: Iterable[int]) -> str:
    return source.translate({each: typeface.code_point(chr(each)) for each in code_points})


def _print(source: str, images: Mapping[str, object], carried: Carried, document: Document) -> tuple[bytes, set[int]]:
    """The PDF, and the code points for which there was no font. `images` are ready to draw, by their URL."""
    options = {"pdf_variant": _VARIANT, "attachments": _attachments(carried, document), "cache": dict(images)}
    try:
        pages = fitted_pages(weasyprint.HTML(string=source, url_fetcher=EmbeddedOnly()), options)
        content = pages.write_pdf(finisher=_finish, **options)
    except FatalURLFetchingError as error:
        raise InputError(
            "A house template names a file or address, but a report reads none; embed the content as a data: URL."
        ) from error
    return content, {each for font in pages.fonts.values() for each in font.missing}


def _finish(_pages: weasyprint.Document, pdf: pydyf.PDF) -> None:
    for stream in pdf.objects:
        if not isinstance(stream, pydyf.Stream):
            continue
        stream.extra.pop("Interpolate", None)  # PDF/A does not let viewers smooth the logo or a rasterised scatter
        if "Length1" in stream.extra or stream.extra.get("Subtype") == "/OpenType":
            _unstamp_font(stream)
        if stream.compress:
            _compress(stream)


def _compress(stream: pydyf.Stream) -> None:
    """pydyf's own level, the highest, takes four times as long for a file that is 4% smaller."""
    content = pydyf.Stream(stream.stream).data.partition(b"\nstream\n")[2].removesuffix(b"\nendstream")
    stream.stream = [zlib.compress(content, level=5)]
    stream.extra["Filter"] = "/FlateDecode"
    stream.compress = False


def _unstamp_font(stream: pydyf.Stream) -> None:
    """Where HarfBuzz cannot subset a font, fontTools does, and stamps it with the time of day."""
    font = TTFont(BytesIO(stream.stream[0]), recalcBBoxes=False, recalcTimestamp=False, fontNumber=0)
    font["head"].modified = font["head"].created
    content = BytesIO()
    font.save(content)
    stream.stream = [content.getvalue()]
    if "Length1" in stream.extra:
        stream.extra["Length1"] = len(stream.stream[0])


def _attachments(carried: Carried, document: Document) -> list[weasyprint.Attachment]:
    moment = furniture.moment(document)
    return [
        weasyprint.Attachment(
            url=str(data_url(MEDIA_TYPES[name], content)),
            name=name,
            description=name,
            created=moment,
            modified=moment,
            relationship="Source" if name == STUDY_NAME else "Data",
        )
        for name, content in carried.files.items()
    ]
