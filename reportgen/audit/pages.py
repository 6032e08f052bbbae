"""Check what a report prints: write the document again from the recomputed results, and compare text and figures."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import zip_longest
from pathlib import Path

from reportgen.audit.claim import Claim
from reportgen.audit.compare import ABSENT, Described, Discrepancy
from reportgen.audit.printed import Printed, read_printed, squashed
from reportgen.errors import InputError, listing
from reportgen.prose.formatting import count
from reportgen.report import writers
from reportgen.report.document import Document
from reportgen.report.sections import build_document
from reportgen.report.writers.pdf import require_pango
from reportgen.results.json import Carried
from reportgen.results.tables import Results
from reportgen.study.schema import Style

_HOUSE_KEYS = {".html": ("templates", "css", "logo"), ".pdf": ("templates", "css", "logo"), ".docx": ("logo",)}
_NUMBER = re.compile(r"[−-]?\d[\d.,]*")
_CAPTION = re.compile(r"\s*((?:Table|Figure)\s\d+)[.,]\s")
_CONTEXT_WORDS, _PASSAGES_SHOWN, _SPARE_WORDS = 12, 5, 20_000


@dataclass(frozen=True)
class Passed:
    text: str


@dataclass(frozen=True)
class Unchecked:
    text: str


Outcome = Passed | Unchecked | Discrepancy


def check_pages(claim: Claim, results: Results, changed: list[str]) -> Iterator[Outcome]:
    """`changed` names the libraries whose version is not the report's."""
    suffix = claim.path.suffix.lower()
    try:
        if suffix == ".pdf":
            require_pango()
    except InputError:
        yield Unchecked("The printed text and figures: writing the PDF again needs Pango, which is not installed.")
        return
    document, content = build_document(results), claim.path.read_bytes()
    again = writers.render_carrying(
        suffix, Carried(claim.files), document, Style(paper=claim.study.style.paper), Path()
    )
    if again == content:
        yield Passed("The text and figures: the file is byte for byte what the recomputed results give.")
        return
    house = [key for key in _HOUSE_KEYS[suffix] if getattr(claim.study.style, key)]
    theirs, ours = _read_untrusted(claim.path, content, document), read_printed(suffix, again, document)
    yield from _Pages(suffix, document, theirs, ours, house, changed).outcomes()


def _read_untrusted(path: Path, content: bytes, document: Document) -> Printed:
    try:
        return read_printed(path.suffix.lower(), content, document)
    except Exception as error:  # the parsers raise errors of many kinds on a damaged file
        raise InputError(f'The pages of "{path.name}" are damaged or too large; ask for the original.') from error


@dataclass(frozen=True)
class _Pages:
    suffix: str
    document: Document
    theirs: Printed
    ours: Printed
    house: list[str]  # the parts of a house style that shaped this file
    changed: list[str]

    def outcomes(self) -> Iterator[Outcome]:
        yield from self._text()
        yield from self._figures()
        if self.house:
            yield Unchecked(f"The house style ({listing(self.house, quote='')}): it is never loaded.")
        yield Unchecked(
            "The look of the pages: the file is not byte for byte the one written here, so its styles could hide, "
            "cover or add to what a reader sees."
        )

    @property
    def _is_restyled(self) -> bool:
        return "templates" in self.house or ("css" in self.house and self.suffix == ".pdf")

    def _text(self) -> Iterator[Outcome]:
        passages = sorted(self._passages(), key=lambda each: not _only_numbers_differ(each))
        if "reportgen" in self.changed:
            doubtful, cause = passages, "another release may word or round things differently"
        else:
            doubtful = [each for each in passages if self._is_restyled and not _only_numbers_differ(each)]
            cause = "the house style may have changed them"
        yield from passages[: len(passages) - len(doubtful)]
        if doubtful:
            yield Unchecked(f"{count(len(doubtful), 'passage')} of printed text that read otherwise here, as {cause}:")
            yield from (Unchecked(f"  {each}") for each in doubtful[:_PASSAGES_SHOWN])
        if len(doubtful) == len(passages):
            yield Passed(f"The {'rest of the ' * bool(doubtful)}printed text, with its numbers.")

    def _passages(self) -> Iterator[Discrepancy]:
        theirs, ours = (" ".join(side.lines).split() for side in (self.theirs, self.ours))
        if len(theirs) > 2 * len(ours) + _SPARE_WORDS:
            raise InputError("The report holds far more text than its results give; ask for the original.")
        places = list(_places(self.ours.lines))
        for kind, start, end, first, last in SequenceMatcher(None, theirs, ours).get_opcodes():
            printed, written = " ".join(theirs[start:end]), " ".join(ours[first:last])
            if kind != "equal" and self._plain(printed) != self._plain(written):
                yield Discrepancy(
                    "printed text", places[min(first, len(ours) - 1)], printed or ABSENT, written or ABSENT
                )

    def _plain(self, text: str) -> str:
        return squashed(text) if self.suffix == ".pdf" else text  # a PDF breaks lines inside words

    def _figures(self) -> Iterator[Outcome]:
        labels = [str(self.document.labels[figure.key]) for figure in self.document.figures]
        pictures = self.theirs.pictures["logo" in self.house :]
        if self._is_restyled:
            pictures = [each if each in self.theirs.pictures else "" for each in self.ours.pictures]
        rows = zip_longest(labels, pictures, self.ours.pictures)
        unlike = [(label, theirs, ours) for label, theirs, ours in rows if theirs != ours]
        if not unlike:
            yield Passed(f"The figures ({len(labels)}).")
        elif self.changed or self._is_restyled:
            names = listing(dict.fromkeys(label or "further pictures" for label, _, _ in unlike), 100, quote="")
            yield Unchecked(f"{names}: not as drawn here, which other versions or a house style can cause.")
        else:
            yield from (_unlike_figure(*each) for each in unlike)


def _unlike_figure(label: str | None, theirs: str | None, ours: str | None) -> Discrepancy:
    printed, drawn = (Described(f"the picture {each[:8]}") if each else ABSENT for each in (theirs, ours))
    return Discrepancy("figures", label or "after the last figure", printed, drawn)


def _only_numbers_differ(passage: Discrepancy) -> bool:
    printed, written = (_NUMBER.sub("0", str(each)) for each in (passage.stored, passage.recomputed))
    return printed == written


def _places(lines: list[str]) -> Iterator[str]:
    """For each word, the last caption before it and the words that lead up to it."""
    caption, previous = "", [""]
    for words in filter(None, map(str.split, lines)):
        if match := _CAPTION.match(" ".join(words)):
            caption = f"below the caption of {match[1]}, "
        for place in range(len(words)):
            lead = (words[:place] or previous)[-_CONTEXT_WORDS:]
            opening = [*words[:3], "…"] if place > _CONTEXT_WORDS + 3 else words[: max(place - _CONTEXT_WORDS, 0)]
            yield f'{caption}after "{" ".join([*opening, *lead])}"'
        previous = words
