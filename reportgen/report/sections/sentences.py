"""Put whole sentences together. One that is empty is left out."""

from collections.abc import Iterable
from dataclasses import replace

from reportgen.prose.speaker import Prose
from reportgen.prose.text import Ref, Span, Strong, Text, joined, spans
from reportgen.report.document import Figure, Paragraph, Section, Table, flatten


def sentences(parts: Iterable[Text]) -> tuple[Span, ...]:
    return joined(filter(None, parts), separator=" ")


def paragraph(*parts: Text) -> Paragraph:
    return Paragraph(sentences(parts))


def table_notes(*parts: Text) -> tuple[Text, ...]:
    """One note of these sentences, or none."""
    note = sentences(parts)
    return (note,) if note else ()


def headed(heading: str, parts: Iterable[Text]) -> list[Paragraph]:
    """A paragraph with a run-in heading, or none if there is nothing to say."""
    said = sentences(parts)
    return [paragraph(Strong(heading), said)] if said else []


def with_pointers(prose: Prose, section: Section) -> Section:
    """With every table and figure mentioned in the text, as journals ask."""
    blocks = list(section.blocks)
    paragraphs = [block for block in blocks if isinstance(block, Paragraph)]
    mentioned = {span for each in paragraphs for span in spans(each.text)}
    shown = [Ref(block.key) for block in flatten(section.blocks) if isinstance(block, Table | Figure)]
    unmentioned = [each for each in shown if each not in mentioned]
    if paragraphs and unmentioned:
        pointer = prose.say("tables.see", tables_and_figures=prose.words(unmentioned))
        blocks[blocks.index(paragraphs[0])] = paragraph(paragraphs[0].text, pointer)
    subsections = tuple(with_pointers(prose, each) for each in section.subsections)
    return replace(section, blocks=tuple(blocks), subsections=subsections)


def clipped(statement: str, longest: int) -> str:
    statement = " ".join(statement.split())
    return statement if len(statement) <= longest else statement[: longest - 1].rstrip() + "…"
