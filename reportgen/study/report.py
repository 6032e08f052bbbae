"""What the document holds and how it speaks: the `[report]` table of a study."""

import re
from collections.abc import Iterator
from typing import Annotated

from pydantic import Field

from reportgen.errors import listing, nearest, setting
from reportgen.study.basics import Flag, Name, StudyTable
from reportgen.study.outlines import DEFAULT_OUTLINE, Outline, outlines, parent_sections, section_names

DEFAULT_WORDS = {
    "subject": "subject",
    "subjects": "subjects",
    "event": "event",
    "events": "events",
    "row": "row",
    "rows": "rows",
    "treat": "treat",
    "treating": "treating",
}
_PLURALS = {"subject": "subjects", "event": "events", "row": "rows"}
_PAIRS = _PLURALS | {"treat": "treating"}
# A phrase, or an ending whose plural is not always made with an s.
_UNSURE_PLURAL = re.compile(r"\s|([sxzyfoai]|[cs]h|fe|um|man|person|child|foot|tooth|mouse)$", re.IGNORECASE)

_MOVABLE_PARTS = {"decisions"}  # it stands under internal validation where there is no external sample

Word = Annotated[str, Field(min_length=1, max_length=60)]


class ReportSettings(StudyTable):
    outline: Annotated[Name, Flag("NAME")] = Field(
        default=DEFAULT_OUTLINE, description=f"The kind of report: one of {', '.join(outlines())}."
    )
    measures: Annotated[list[Name], Flag("MEASURE,…")] = Field(
        default=[], description="What page one, subgroups, comparisons and findings go by."
    )
    leave_out: Annotated[list[Name], Flag("SECTION,…")] = Field(default=[], description="Sections not to show.")
    include: Annotated[list[Name], Flag("SECTION,…")] = Field(
        default=[], description="Sections to show that the outline lacks."
    )
    words: Annotated[dict[Name, Word], Flag("WORD=YOURS")] = Field(
        default={}, description=f"Your field's own words for {', '.join(DEFAULT_WORDS)}."
    )
    text: Annotated[dict[Name, str], Flag("SECTION=TEXT")] = Field(
        default={}, description="Your own paragraphs for a section, with Markdown's emphasis and lists."
    )

    @property
    def chosen_outline(self) -> Outline:
        return outlines()[self.outline]

    @property
    def vocabulary(self) -> dict[str, str]:
        """Every word: the author's, else the outline's, else the default."""
        plurals = {plural: f"{self.words[word]}s" for word, plural in _PLURALS.items() if word in self.words}
        return DEFAULT_WORDS | self.chosen_outline.words | plurals | self.words

    @property
    def wanted(self) -> list[str]:
        """The sections and parts that the author includes or writes in."""
        return [*self.include, *(key for key, text in self.text.items() if text.strip())]

    @property
    def hidden(self) -> set[str]:
        """The sections that the author or the outline leaves out, with their parts."""
        outline = self.chosen_outline
        parents = parent_sections(outline)
        wanted = {*self.wanted, *map(parents.get, self.wanted)}
        named = {*self.leave_out, *(key for key in outline.leave_out if key not in wanted)}
        parts = {part for part, parent in parents.items() if parent in named}
        if "decisions" in named and "risk_bands" not in (*outline.names, *wanted):  # then they stand in that part
            parts.add("risk_bands")
        return named | (parts - _MOVABLE_PARTS)


def report_problems(report: ReportSettings) -> Iterator[str]:
    if report.outline not in outlines():
        yield _unknown("outline", report.outline, "outline", list(outlines()))
    known = section_names()
    for key, names in (("leave_out", report.leave_out), ("include", report.include), ("text", report.text)):
        yield from (_unknown("section", name, key, known) for name in names if name not in known)
    for name in report.leave_out:
        if name in report.include:
            yield f'The section "{name}" is in both {setting("leave_out")} and {setting("include")}: keep one.'
    yield from _word_problems(report.words)


def _word_problems(words: dict[str, str]) -> Iterator[str]:
    yield from (_unknown("word", word, "words", list(DEFAULT_WORDS)) for word in words if word not in DEFAULT_WORDS)
    for word, other_form in _PAIRS.items():
        if other_form in words and word not in words:
            yield f'{setting("words")} gives "{other_form}" without "{word}": give both forms.'
        if word in words and other_form not in words and (word not in _PLURALS or _UNSURE_PLURAL.search(words[word])):
            yield f'{setting("words")} gives "{word}" without "{other_form}": give both forms.'


def _unknown(kind: str, name: str, key: str, known: list[str]) -> str:
    choices = listing(known, len(known), quote="")
    return f'There is no {kind} "{name}"{nearest(name, known)}: for {setting(key)}, choose from {choices}.'
