"""What is mostly the author's to write: the Introduction, the Discussion and the declarations."""

from collections.abc import Iterator
from dataclasses import replace

from reportgen.prose.speaker import Prose
from reportgen.prose.text import Text
from reportgen.report.authored import authors_blocks
from reportgen.report.document import Block, Section
from reportgen.report.narrative import summary
from reportgen.report.narrative.caveats import all_caveats
from reportgen.report.outlines.manuscript.statements import (
    STATEMENTS,
    entries_of,
    gap,
    gaps,
    own_paragraphs,
    stated,
    with_statements,
)
from reportgen.report.sections.closing import conclusions
from reportgen.report.sections.closing.checklist import topic_of
from reportgen.report.sentences import headed, keys_of, paragraphs, pointing, sentences


def aim(prose: Prose, key: str) -> Text:
    results = prose.results
    model, *others = results.own_models
    purpose = prose.say(
        "manuscript.purpose",
        model=model,
        is_external=bool(results.external_samples),
        is_validated=model.internal_evidence is not None,
        others=[each.name for each in others] if prose.shows("comparison") else [],
    )
    return prose.say(key, purpose=purpose)


def introduction_section(prose: Prose) -> Iterator[Section]:
    blocks: list[Block] = [*own_paragraphs(prose, STATEMENTS["introduction"]), *gaps(prose, "introduction")]
    if not stated(prose, "objectives") and not authors_blocks(prose, "introduction"):
        blocks += paragraphs([aim(prose, "manuscript.aim")])
    yield Section("introduction", prose.plain("introduction.heading"), tuple(blocks))


def discussion_section(prose: Prose) -> Iterator[Section]:
    """The main result opens it, until the author writes the Discussion."""
    blocks: list[Block] = [*own_paragraphs(prose, STATEMENTS["discussion"]), *gaps(prose, "discussion")]
    if not authors_blocks(prose, "discussion"):
        blocks[:0] = paragraphs(summary.conclusion(prose))
    limitations = with_statements(prose, "limitations", all_caveats(prose), conclusions.limitations(prose))
    parts = (
        Section("limitations", prose.plain("limitations.heading"), limitations),
        Section("implications", prose.plain("manuscript.heading.implications"), with_statements(prose, "implications")),
    )
    yield Section("discussion", prose.plain("discussion.heading"), tuple(blocks), parts)


def declarations_section(prose: Prose) -> Iterator[Section]:
    blocks: list[Block] = []
    for entry in entries_of("declarations"):
        said = [*stated(prose, entry.about), gap(prose, [entry])]
        blocks += headed(f"{topic_of(prose, entry)}.", said)
    yield Section("declarations", prose.plain("declarations.heading"), tuple(blocks))


def findings_section(prose: Prose) -> Iterator[Section]:
    """The criteria and the findings. The conclusion and the limitations are in the Discussion."""
    for section in conclusions.conclusions_section(prose):
        parts = [_with_tally(prose, each) if each.key == "criteria" else each for each in section.subsections]
        yield replace(section, blocks=(), subsections=tuple(each for each in parts if each.key != "limitations"))


def _with_tally(prose: Prose, criteria: Section) -> Section:
    """The sentence that the Results take."""
    tally = pointing(prose, sentences(summary.criteria_verdict(prose)), keys_of(criteria.blocks)[:1])
    return replace(criteria, blocks=(*paragraphs([tally]), *criteria.blocks))
