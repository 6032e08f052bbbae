"""Put whole sentences together. One that is empty is left out."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from reportgen.prose.speaker import Prose
from reportgen.prose.text import Ref, Span, Strong, Text, joined, spans
from reportgen.report.document import Block, Figure, Paragraph, Section, Table, flatten


def sentences(parts: Iterable[Text]) -> tuple[Span, ...]:
    return joined(filter(None, parts), separator=" ")


def paragraph(*parts: Text) -> Paragraph:
    return Paragraph(sentences(parts))


def paragraphs(*groups: Iterable[Text]) -> list[Paragraph]:
    """One for each group of sentences that has any."""
    return [each for group in groups if (each := paragraph(*group)).text]


def keys_of(blocks: Iterable[Block]) -> list[str]:
    """Of the tables and figures among these."""
    return [block.key for block in flatten(tuple(blocks)) if isinstance(block, Table | Figure)]


def among(shown: Collection[str], *names: str) -> list[str]:
    """The keys that are one of these names, or a name and a suffix, as "decision-external-1" is of "decision"."""
    return [key for name in names for key in shown if key == name or key.startswith(f"{name}-")]


def pointing(prose: Prose, sentence: Text, keys: Sequence[str]) -> Text:
    """With these tables and figures in brackets before its full stop; inside the last brackets, if it ends with any."""
    if not sentence or not keys:
        return sentence
    *start, end = spans(sentence)
    pointer = prose.words(map(Ref, keys))
    if isinstance(end, str) and end.endswith(")."):
        return joined([*start, end.removesuffix(")."), "; ", pointer, ")."])
    if isinstance(end, str) and end.endswith("."):
        return joined([*start, end.removesuffix("."), " (", pointer, ")."])
    return joined([sentence, " (", pointer, ")"])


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
    paragraphs = [block for block in blocks if isinstance(block, Paragraph) and not block.by_author]
    mentioned = {span for each in paragraphs for span in spans(each.text)}
    unmentioned = [key for key in keys_of(section.blocks) if Ref(key) not in mentioned]
    if paragraphs:
        first = paragraphs[0]
        blocks[blocks.index(first)] = replace(first, text=pointing(prose, first.text, unmentioned))
    subsections = tuple(with_pointers(prose, each) for each in section.subsections)
    return replace(section, blocks=tuple(blocks), subsections=subsections)


def clipped(statement: str, longest: int) -> str:
    statement = " ".join(statement.split())
    return statement if len(statement) <= longest else statement[: longest - 1].rstrip() + "…"
