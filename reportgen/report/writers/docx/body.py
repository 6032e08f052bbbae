"""The document's sections and blocks, added to a Word file in order."""

from contextlib import nullcontext
from dataclasses import dataclass
from io import BytesIO
from typing import assert_never

from docx.document import Document as WordFile
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.shared import Mm, RGBColor
from docx.text.paragraph import Paragraph

from reportgen.cached import cached
from reportgen.prose.text import Strong, Text, joined, spans
from reportgen.report import document as model
from reportgen.report import pictures
from reportgen.report.typeface import printable
from reportgen.report.writers import furniture
from reportgen.report.writers.docx import styles, tables
from reportgen.report.writers.docx.text import add_caption, add_run, add_text, bookmark, set_style
from reportgen.report.writers.house import Logo
from reportgen.report.writers.table_layout import set_table

_PICTURE_DPI = 300
_LONG_FACT = 600  # characters. Where a short row may split too, LibreOffice can leave it alone on a page.
_FACT_GAP = 2.0  # millimetres between a name and its value


@dataclass(frozen=True)
class Body:
    word: WordFile
    document: model.Document

    def fill(self, logo: Logo | None) -> None:
        self._head(logo)
        for block in self.document.front:
            if self.document.is_submission and isinstance(block, model.Subheading):  # that of the abstract
                styles.set_numbering(self._line("Heading 1", block.text)._p, styles.NO_NUMBERING, level=0)
            else:
                self._block(block)
        for section in self.document.sections:
            self._section(section, styles.SECTION_NUMBERING, level=0)
        if self.document.supplement and self.document.appendices:
            self._line("Supplement Title", self.document.supplement)
        numbering = styles.SUPPLEMENT_NUMBERING if self.document.supplement else styles.APPENDIX_NUMBERING
        for section in self.document.appendices:
            self._section(section, numbering, level=0)

    def _line(self, style: str, text: Text = ()) -> Paragraph:
        line = set_style(self.word.add_paragraph(), style)
        add_text(line, self.document, text)
        return line

    def _head(self, logo: Logo | None) -> None:
        if logo:
            _add_picture(self._line("Normal"), logo.png, logo.width, self.document.words.logo, WD_ALIGN_PARAGRAPH.RIGHT)
        if not self.document.is_submission:
            self._line("Report Kind", self.document.kind.upper())
        self._line("Title", self.document.title)
        date = self.document.words.long_date(self.document.date)
        self._line("Subtitle", " · ".join(filter(None, [self.document.byline, date])))

    def _section(self, section: model.Section, numbering: int, level: int) -> None:
        heading = self._line(f"Heading {level + 1}")
        if self.document.front and section in self.document.sections[:1]:
            heading.paragraph_format.page_break_before = True
        is_numbered = section.key in self.document.labels
        if not is_numbered or numbering != styles.SECTION_NUMBERING:  # which the heading's style has
            styles.set_numbering(heading._p, numbering if is_numbered else styles.NO_NUMBERING, level)
        with bookmark(heading, self.document, section.key) if is_numbered else nullcontext():
            add_run(heading, section.heading)
        for block in section.blocks:
            self._block(block)
        for subsection in section.subsections:
            self._section(subsection, numbering, level + 1)

    def _block(self, block: model.Block) -> None:
        match block:
            case model.Paragraph():
                self._line("Note" if block.small else "Body Text", block.text)
            case model.Subheading():
                self._line("Subheading", block.text)
            case model.Items():
                self._items(block)
            case model.Facts():
                self._facts(block)
            case model.Table():
                self._table(block)
            case model.Figure():
                self._figure(block, self._line("Figure"), self._line("Caption"))
            case model.FigurePair():
                self._pair(block)
            case model.Equation():
                self._equation(block)
            case model.References():
                self._references(block)
            case model.SignOff():
                self._sign_off(block)
            case _:
                assert_never(block)

    def _equation(self, block: model.Equation) -> None:
        for text in block.lines:
            self._line("Equation", text)

    def _references(self, block: model.References) -> None:
        for place, (_, entry) in enumerate(block.entries, 1):
            self._line("Bibliography", (f"{place}.\t", *spans(entry)))

    def _items(self, block: model.Items, depth: int = 1) -> None:
        style = "Verdict" if furniture.has_long_markers(self.document, block) else "Finding"
        numbering = None if block.start is None else styles.new_list(self.word, block.start)
        unmarked_style = "List Number" if numbering else "List Bullet"
        for item in block.items:
            line = self._line(style if item.marker else unmarked_style)
            if numbering:
                styles.set_numbering(line._p, numbering, level=0)
            if numbering or depth > 1:
                line.paragraph_format.left_indent = Mm(depth * styles.LIST_INDENT)
                line.paragraph_format.first_line_indent = Mm(-styles.LIST_INDENT)
            if item.marker:
                marker = add_run(line, f"{self.document.words.marker(item.marker)}\t", "Strong")
                marker.font.color.rgb = RGBColor.from_string(furniture.MARKER_COLOURS[item.marker])
            add_text(line, self.document, item.text)
            for inner in item.below:
                if isinstance(inner, model.Items):
                    self._items(inner, depth + 1)
                else:
                    further = self._line("List Continue", inner.text)
                    further.paragraph_format.left_indent = Mm(depth * styles.LIST_INDENT)

    def _facts(self, block: model.Facts) -> None:
        table = tables.new_table(self.word, (0.25, 0.75) if block.small else (0.2, 0.8), "Layout Table")
        for name, value in block.pairs:
            cells = tables.add_row(table, splits=len(self.document.plain(value)) > _LONG_FACT)
            for cell, text in zip(cells, (Strong(name), value), strict=True):
                add_text(tables.first_line(cell, "Table Text" if block.small else "Fact"), self.document, text)
            cells[0].paragraphs[0].paragraph_format.right_indent = Mm(_FACT_GAP)
        self._line("Table End")

    def _table(self, block: model.Table) -> None:
        first, *others = set_table(block, self.document.plain)
        add_caption(self._line("Table Caption"), self.document, block.key, block.caption)
        tables.add_part(self.word, self.document, first, bool(block.notes) and not others)
        for part in others:
            label = Strong(f"{self.document.labels[block.key]},")
            self._line("Table Caption", (label, f" {self.document.words.continued}"))
            tables.add_part(self.word, self.document, part, bool(block.notes) and part is others[-1])
        if block.notes:
            self._line("Note", joined(block.notes, separator="\n"))
        else:
            self._line("Table End")

    @cached
    def _pngs(self) -> dict[str, pictures.Saved[bytes]]:
        return pictures.pngs(self.document.figures, _PICTURE_DPI)

    def _figure(self, figure: model.Figure, place: Paragraph, caption: Paragraph) -> None:
        png, width = self._pngs[figure.key]
        _add_picture(place, png, width, figure.alt, WD_ALIGN_PARAGRAPH.CENTER)
        add_caption(caption, self.document, figure.key, figure.caption)

    def _pair(self, pair: model.FigurePair) -> None:
        left, _, right = tables.add_row(tables.new_table(self.word, (0.485, 0.03, 0.485), "Layout Table"))
        for cell, figure in ((left, pair.left), (right, pair.right)):
            place = tables.first_line(cell, "Figure")
            place.paragraph_format.keep_with_next = False  # in a table, it would tie the row to what follows
            self._figure(figure, place, set_style(cell.add_paragraph(), "Caption"))
        self._line("Table End")

    def _sign_off(self, block: model.SignOff) -> None:
        table = tables.new_table(self.word, (0.18, 0.32, 0.32, 0.18), "Layout Table")
        headings = ("", *self.document.words.sign_off)
        for cell, heading in zip(tables.add_row(table, header=True), headings, strict=True):
            add_run(tables.first_line(cell, "Table Heading"), heading)
        for place, role in enumerate(block.roles, 1):
            cells = tables.add_row(table)
            line = tables.first_line(cells[0], "Signature Line")
            line.paragraph_format.keep_with_next = place < len(block.roles)
            add_run(line, role)
            for cell in cells:
                tables.underline(cell)
        self._line("Table End")


def _add_picture(line: Paragraph, png: bytes, width: float, alt: str, alignment: WD_ALIGN_PARAGRAPH) -> None:
    line.alignment = alignment
    picture = line.add_run().add_picture(BytesIO(png), width=Mm(width))
    picture._inline.attrib.update(dict.fromkeys(("distL", "distR"), "0"))  # else LibreOffice adds a margin, and clips
    picture._inline.docPr.set("descr", printable(alt))
