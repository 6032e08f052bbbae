"""The report as a value. Sections build it, and HTML, PDF, Word and the export all render it.

Every string is literal: no writer parses markup out of one. Wherever `Text` is wanted, give a string, a span,
or a tuple of them: `("The slope is ", Strong("0.74"), " (", Ref("external"), ").")`.

Sections, tables and figures carry a key and no number: `Document.labels` numbers them in order of appearance.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Literal

from reportgen.prose.text import Cite, Ref, Span, Text, spans
from reportgen.report.words import LabelKind, Marker, Words

if TYPE_CHECKING:
    import matplotlib.figure

SUPPLEMENT_PREFIX = "S"


@dataclass(frozen=True)
class Paragraph:
    text: Text
    small: bool = False  # set like a table's notes
    by_author: bool = False  # nothing is added to it
    written_for: str = ""  # the section whose `text` it opens


@dataclass(frozen=True)
class Subheading:
    """An unnumbered heading that stays out of the contents, such as "Findings" on page one."""

    text: str


@dataclass(frozen=True)
class Item:
    text: Text
    marker: Marker | None = None
    below: tuple[Paragraph | Items, ...] = ()  # further paragraphs and lists within it


@dataclass(frozen=True)
class Items:
    """A list: bulleted, numbered, or with each item's marker in place of its bullet."""

    items: tuple[Item, ...]
    start: int | None = None  # the first number of a numbered list
    written_for: str = ""  # the section whose `text` it opens


@dataclass(frozen=True)
class Facts:
    """Names with their values, without rules: the facts of page one, a glossary, provenance."""

    pairs: tuple[tuple[str, Text], ...]
    small: bool = False  # set like a table's text, with more room for the names


@dataclass(frozen=True)
class Number:
    """A cell that lines up on the decimal point. Both parts are already formatted (see `formatting`)."""

    value: str  # "0.74", "1,200", "< 0.001", "12%" or "–"
    interval: str = ""  # set in brackets after the value: "0.50 to 0.98", or a count's share, "46%"


Cell = Text | Number


@dataclass(frozen=True)
class Column:
    heading: str
    align: Literal["left", "centre", "right", "decimal"] = "decimal"  # text in a decimal column is centred
    spanner: str = ""  # a heading above this one; neighbours with the same spanner share it


@dataclass(frozen=True)
class RowGroup:
    """A subheading across the table. The rows under it are indented, up to the next; `RowGroup("")` ends a group."""

    heading: str


@dataclass(frozen=True)
class Table:
    """The text width holds a column of labels and four columns of numbers with intervals.

    With more, the intervals go under their values; a table that is still too wide is set in parts.
    """

    key: str  # also the name of its exported files
    caption: Text
    columns: tuple[Column, ...]
    rows: tuple[tuple[Cell, ...] | RowGroup, ...]
    notes: tuple[Text, ...] = ()
    is_one_list: bool = False  # its groups of rows are no tables in themselves, so a page should not part them

    @property
    def has_intervals(self) -> bool:
        cells = (cell for row in self.rows if not isinstance(row, RowGroup) for cell in row)
        return any(isinstance(cell, Number) and cell.interval for cell in cells)


@dataclass(frozen=True)
class Figure:
    """Printed at the size that `draw` gives it (see `figures.style`). It is drawn once, and only when needed."""

    key: str  # also the name of its exported files
    caption: Text
    alt: str
    draw: Callable[[], matplotlib.figure.Figure] = field(repr=False)

    @cached_property
    def drawn(self) -> matplotlib.figure.Figure:
        return self.draw()


@dataclass(frozen=True)
class FigurePair:
    """Two half-width figures side by side, each with its own number and caption."""

    left: Figure
    right: Figure


@dataclass(frozen=True)
class Equation:
    """Displayed lines. A long one wraps at its spaces, with a hanging indent."""

    lines: tuple[Text, ...]


@dataclass(frozen=True)
class References:
    """The sources, as (key, entry), numbered in this order. A document has at most one such block."""

    entries: tuple[tuple[str, Text], ...]


@dataclass(frozen=True)
class SignOff:
    """For each role, such as "Prepared by", blank lines for a name, a signature and a date."""

    roles: tuple[str, ...]


Block = Paragraph | Subheading | Items | Facts | Table | Figure | FigurePair | Equation | References | SignOff


@dataclass(frozen=True)
class Section:
    """The export takes the section with the key "methods" as the methods, and the other numbered ones as results."""

    key: str
    heading: str
    blocks: tuple[Block, ...] = ()
    subsections: tuple[Section, ...] = ()  # one level deep
    numbered: bool = True  # false for "References"


@dataclass(frozen=True)
class Label:
    """What a section, table or figure is called."""

    kind: LabelKind
    number: str  # "4.1", "B", "2" or "S2"
    word: str  # what the kind is printed as

    @property
    def prefix(self) -> str:
        """The letter before a number of the supplement."""
        return SUPPLEMENT_PREFIX if self.number.startswith(SUPPLEMENT_PREFIX) and self.kind != "Appendix" else ""

    def __str__(self) -> str:
        return f"{self.word}\N{NO-BREAK SPACE}{self.number}"


@dataclass(frozen=True, kw_only=True)
class Document:
    title: str
    byline: str = ""
    date: str  # ISO 8601, date only
    running_title: str  # at the head of each page after the first; a long one is cut short
    run_code: str
    kind: str = field(default_factory=lambda: Words().kind)  # above the title
    words: Words = field(default_factory=Words)  # those that the writers add
    # Page one has room for facts, a table of five rows, a pair of figures and five findings.
    front: tuple[Block, ...] = ()
    sections: tuple[Section, ...] = ()
    appendices: tuple[Section, ...] = ()
    supplement: str = ""  # the title over the appendices, if they and their tables and figures are numbered from S1

    @cached_property
    def blocks(self) -> tuple[Block, ...]:
        """Every block in reading order, with pairs of figures taken apart."""
        return tuple(flatten((*self.front, *self.sections, *self.appendices)))

    @cached_property
    def labels(self) -> dict[str, Label]:
        """The label of each key. Sections, tables and figures share one set of keys."""
        numbered = list(_section_numbers(self.sections, "Section", str))
        if self.supplement:
            numeral = f"{SUPPLEMENT_PREFIX}{{}}".format
            numbered += _section_numbers(self.appendices, "Section", numeral)
            numbered += _block_numbers(tuple(flatten((*self.front, *self.sections))), str)
            numbered += _block_numbers(tuple(flatten(self.appendices)), numeral)
        else:
            numbered += _section_numbers(self.appendices, "Appendix", lambda place: chr(ord("A") + place - 1))
            numbered += _block_numbers(self.blocks, str)
        if repeated := [key for key, uses in Counter(key for key, _, _ in numbered).items() if uses > 1]:
            raise ValueError(f"keys used twice in the document: {repeated}")
        return {key: Label(kind, number, self.words.label(kind)) for key, kind, number in numbered}

    @cached_property
    def citations(self) -> dict[str, int]:
        """The number of each source."""
        keys = (key for block in self.blocks if isinstance(block, References) for key, _ in block.entries)
        return {key: place for place, key in enumerate(keys, 1)}

    @property
    def is_submission(self) -> bool:
        """Whether it goes to a journal, whose reviewers need larger type and numbered lines."""
        return bool(self.supplement)

    @property
    def tables(self) -> list[Table]:
        return [block for block in self.blocks if isinstance(block, Table)]

    @property
    def figures(self) -> list[Figure]:
        return [block for block in self.blocks if isinstance(block, Figure)]

    def wording(self, span: Span) -> str:
        """What a span reads, without its styling."""
        match span:
            case str():
                return span
            case Ref(key):
                return str(self.labels[key])
            case Cite(keys):
                return ",".join(map(str, sorted({self.citations[key] for key in keys})))
        return span.text

    def plain(self, text: Text) -> str:
        """Text without styling, with citations in square brackets."""
        return "".join(
            f" [{self.wording(span)}]" if isinstance(span, Cite) else self.wording(span) for span in spans(text)
        )

    def cell_text(self, cell: Cell) -> str:
        if not isinstance(cell, Number):
            return self.plain(cell)
        return f"{cell.value} ({cell.interval})" if cell.interval else cell.value


def flatten(parts: tuple[Block | Section, ...]) -> Iterator[Block]:
    """The blocks of these parts in reading order, with pairs of figures taken apart."""
    for part in parts:
        if isinstance(part, Section):
            yield from flatten((*part.blocks, *part.subsections))
        elif isinstance(part, FigurePair):
            yield from (part.left, part.right)
        else:
            yield part


def texts(block: Block) -> Iterator[Text]:
    """The texts of a block that can hold a reference or a citation."""
    match block:
        case Paragraph():
            yield block.text
        case Items():
            for item in block.items:
                yield item.text
                yield from (text for inner in item.below for text in texts(inner))
        case Facts():
            yield from (value for _, value in block.pairs)
        case Figure():
            yield block.caption
        case Equation():
            yield from block.lines
        case Table():
            yield block.caption
            for row in block.rows:
                if not isinstance(row, RowGroup):
                    yield from (cell for cell in row if not isinstance(cell, Number))
            yield from block.notes


def reworded(block: Block, change: Callable[[Text], Text]) -> Block:
    """With each of its `texts` changed."""
    match block:
        case Paragraph():
            return replace(block, text=change(block.text))
        case Items():
            return replace(block, items=tuple(replace(item, text=change(item.text)) for item in block.items))
        case Facts():
            return replace(block, pairs=tuple((name, change(value)) for name, value in block.pairs))
        case Figure():
            return replace(block, caption=change(block.caption))
        case FigurePair():
            return FigurePair(*(replace(each, caption=change(each.caption)) for each in (block.left, block.right)))
        case Equation():
            return Equation(tuple(map(change, block.lines)))
        case Table():
            rows = tuple(
                row
                if isinstance(row, RowGroup)
                else tuple(each if isinstance(each, Number) else change(each) for each in row)
                for row in block.rows
            )
            return replace(block, caption=change(block.caption), rows=rows, notes=tuple(map(change, block.notes)))
    return block


def _block_numbers(blocks: tuple[Block, ...], numeral: Callable[[int], str]) -> Iterator[tuple[str, LabelKind, str]]:
    for place, table in enumerate((each for each in blocks if isinstance(each, Table)), 1):
        yield table.key, "Table", numeral(place)
    for place, figure in enumerate((each for each in blocks if isinstance(each, Figure)), 1):
        yield figure.key, "Figure", numeral(place)


def _section_numbers(
    sections: tuple[Section, ...], kind: LabelKind, numeral: Callable[[int], str]
) -> Iterator[tuple[str, LabelKind, str]]:
    for place, section in enumerate((each for each in sections if each.numbered), 1):
        yield section.key, kind, numeral(place)
        yield from _section_numbers(section.subsections, kind, f"{numeral(place)}.{{}}".format)
