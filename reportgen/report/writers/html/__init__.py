"""The report as one HTML file that needs no network."""

from reportgen.report import typeface
from reportgen.report.document import Document
from reportgen.report.writers.file_format import FileFormat
from reportgen.report.writers.house import House
from reportgen.report.writers.html import reading
from reportgen.report.writers.html.page import Medium, data_url, page
from reportgen.results.json import MEDIA_TYPES, Carried


def write(carried: Carried, document: Document, house: House) -> bytes:
    faces = [(typeface.FAMILY, face, data_url("font/woff2", face.web_file.read_bytes())) for face in typeface.FACES]
    attachments = {name: data_url(MEDIA_TYPES[name], content) for name, content in carried.files.items()}
    return page(document, house, Medium("screen", faces, attachments), carried.provenance).encode()


FORMAT = FileFormat(
    write=write,
    read_attachments=reading.read_attachments,
    read_printed=reading.read_printed,
    house_keys=("templates", "css", "logo"),
)
