"""The author's own paragraphs. Markdown's emphasis and lists are read; all else stays as it was typed."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache
from inspect import cleandoc
from typing import TYPE_CHECKING

from reportgen.prose.speaker import Prose
from reportgen.prose.text import Emphasis, Span, Strong, StrongEmphasis, joined
from reportgen.report.document import Item, Items, Paragraph

if TYPE_CHECKING:
    from markdown_it.tree import SyntaxTreeNode

_DEEPEST = 18  # levels of Markdown's tree; two levels further on, its parser drops the text
_STYLES: dict[frozenset[str], Callable[[str], Span]] = {
    frozenset({"em"}): Emphasis,
    frozenset({"strong"}): Strong,
    frozenset({"em", "strong"}): StrongEmphasis,
}


def authors_blocks(prose: Prose, key: str) -> tuple[Paragraph | Items, ...]:
    """What the author wrote for this section, if anything."""
    source = prose.results.study.report.text.get(key, "")
    if not source.strip():
        return ()
    first, *others = markdown_blocks(source)
    return replace(first, written_for=key), *others


def typed_paragraphs(statement: str) -> list[str]:
    """Of a statement in `[about]`, without the line breaks of the study file."""
    return [" ".join(each.split()) for each in re.split(r"\n\s*\n", statement) if each.strip()]


@cache
def markdown_blocks(source: str) -> tuple[Paragraph | Items, ...]:
    from markdown_it import MarkdownIt
    from markdown_it.tree import SyntaxTreeNode

    tokens = MarkdownIt("zero").enable(["emphasis", "list", "escape", "newline"]).parse(cleandoc(source))
    spans = [span for token in tokens for span in token.children or ()]
    if any(token.level >= _DEEPEST for token in (*tokens, *spans)):
        return (Paragraph(source.strip(), by_author=True),)
    return tuple(map(_block, SyntaxTreeNode(tokens).children))


def _block(node: "SyntaxTreeNode") -> Paragraph | Items:
    if node.type == "paragraph":
        return Paragraph(joined(_spans(node)), by_author=True)
    start = int(node.attrs.get("start", 1)) if node.type == "ordered_list" else None
    return Items(tuple(map(_item, node.children)), start)


def _item(node: "SyntaxTreeNode") -> Item:
    blocks = [_block(child) for child in node.children]
    if blocks and isinstance(blocks[0], Paragraph):
        return Item(blocks[0].text, below=tuple(blocks[1:]))
    return Item("", below=tuple(blocks))


def _spans(node: "SyntaxTreeNode", within: frozenset[str] = frozenset()) -> Iterator[Span]:
    for child in node.children:
        if child.children:
            yield from _spans(child, within | ({child.type} & {"em", "strong"}))
        elif text := {"softbreak": " ", "hardbreak": "\n"}.get(child.type, child.content):
            yield _STYLES[within](text) if within else text
