"""Check what a report of this release prints: write it again from the recomputed results, and compare."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path

from reportgen.audit.check_outcomes import ABSENT, CheckOutcome, Discrepancy, Passed, StandIn, Unchecked
from reportgen.audit.claim import Claim
from reportgen.audit.passages import NUMBER, PlacedText, passages
from reportgen.errors import InputError, listing
from reportgen.prose.formatting import count
from reportgen.report import writers
from reportgen.report.building import build_document
from reportgen.report.document import Document
from reportgen.report.writers.file_format import FileFormat, Picture, Printed
from reportgen.report.writers.house import load_house
from reportgen.report.writers.html import reading
from reportgen.report.writers.html.page import Medium, page
from reportgen.results.json import Carried
from reportgen.results.tables import Results
from reportgen.study.schema import Style

_PASSAGES_SHOWN = 5


def check_pages(claim: Claim, results: Results, other_libraries: bool) -> Iterator[CheckOutcome]:
    file_format = writers.format_of(claim.path.suffix)
    document = build_document(results)
    again = _written_again(claim, file_format, document)
    if again == claim.path.read_bytes():
        yield Passed("The text and figures: the file is byte for byte what the recomputed results give.")
        return
    house = [key for key in file_format.house_keys if getattr(claim.study.style, key)]
    if file_format.is_paged and (house or other_libraries):
        again = None  # the pages may break elsewhere
    pages = _Pages(
        theirs=claim.printed(),
        ours=_unpaged(document) if again is None else file_format.read_printed(again),
        labels=[str(document.labels[figure.key]) for figure in document.figures],
        run_code=document.run_code,
        house=house,
        is_paged=file_format.is_paged,
        has_running_lines=again is None,
        is_reworded=any(key in house for key in file_format.rewording_keys),
        other_libraries=other_libraries,
    )
    yield from pages.outcomes()


def _written_again(claim: Claim, file_format: FileFormat, document: Document) -> bytes | None:
    """None where this computer cannot write the format."""
    try:
        file_format.require()
    except InputError:
        return None
    style = Style(paper=claim.study.style.paper)
    return writers.render(claim.path.suffix, Carried(claim.files), document, style, Path())


def _unpaged(document: Document) -> Printed:
    """The text that pages are made from, without the heads, feet and repeated headings that their breaks add."""
    source = page(document, load_house(Style(), Path()), Medium("print", draws_figures=False), provenance=None)
    body = source.partition("<body>")[2].replace(document.kind, document.kind.upper(), 1)  # as the style sheet sets it
    return reading.read_printed(body.encode())


@dataclass(frozen=True, kw_only=True)
class _Pages:
    theirs: Printed
    ours: Printed
    labels: list[str]  # of our figures
    run_code: str  # it stands in each page's foot, and a part such as -13 reads as a number
    house: list[str]  # the parts of a house style that shaped their file
    is_paged: bool
    has_running_lines: bool  # their text has them, and ours does not
    is_reworded: bool
    other_libraries: bool

    def outcomes(self) -> Iterator[CheckOutcome]:
        yield from self._text()
        yield from self._figures()
        if self.house:
            yield Unchecked(f"The house style ({listing(self.house, quote='')}): it is never loaded.")
        yield Unchecked(
            "The look of the pages: the file is not byte for byte the one written here, so its styles could hide, "
            "cover or add to what a reader sees."
        )

    def _text(self) -> Iterator[CheckOutcome]:
        found = [each for each in passages(self.theirs, self.ours) if not self._is_only_a_line_break(each)]
        known_numbers = set(NUMBER.findall(" ".join(self.ours.lines)))
        added = []
        reworded = []
        wrong = []
        for passage in found:
            if self.has_running_lines and _could_be_running_lines(passage, known_numbers, self.run_code):
                added.append(passage)
            elif self.is_reworded and not self._changes_a_number(passage):
                reworded.append(passage)
            else:
                wrong.append(passage)
        yield from (each.discrepancy for each in sorted(wrong, key=lambda each: not each.differs_only_in_numbers))
        if reworded:
            reworded.sort(key=lambda each: not each.replaces_a_number)
            yield Unchecked(
                f"{count(len(reworded), 'passage')} of printed text, with any numbers in them, that the house style "
                "may have reworded:"
            )
            yield from (Unchecked(f"  {each.discrepancy}") for each in reworded[:_PASSAGES_SHOWN])
        if added:
            yield Unchecked(f"{count(len(added), 'passage')} of added text, such as the heads and feet of pages.")
        if not wrong:
            yield Passed(f"The {'rest of the printed' if added or reworded else 'printed'} text, with its numbers.")

    def _is_only_a_line_break(self, passage: PlacedText) -> bool:
        return self.is_paged and passage.differs_only_in_spaces

    def _changes_a_number(self, passage: PlacedText) -> bool:
        """Only templates can put other words round a number, or leave one out of a sentence."""
        return passage.differs_only_in_numbers if "templates" in self.house else passage.replaces_a_number

    def _figures(self) -> Iterator[CheckOutcome]:
        if self.theirs.pictures is None or self.ours.pictures is None:
            yield Unchecked("The figures: in this format they are checked only where the whole file is the same.")
            return
        if self.is_reworded:
            pictures = [each if each in self.theirs.pictures else None for each in self.ours.pictures]
        else:
            pictures = list(self.theirs.pictures[1:] if "logo" in self.house else self.theirs.pictures)
        rows = zip_longest(self.labels, pictures, self.ours.pictures)
        unlike = [(label or "after the last figure", theirs, ours) for label, theirs, ours in rows if theirs != ours]
        if not unlike:
            yield Passed(f"The figures ({len(self.labels)}).")
        elif self.other_libraries or self.is_reworded:
            names = listing(dict.fromkeys(label for label, _, _ in unlike), len(unlike), quote="")
            yield Unchecked(f"{names}: not as drawn here, which other versions or a house style can cause.")
        else:
            yield from (Discrepancy("figures", label, _named(theirs), _named(ours)) for label, theirs, ours in unlike)


def _could_be_running_lines(passage: PlacedText, known_numbers: set[str], run_code: str) -> bool:
    """They take nothing away, and bring no number of their own but a page's or a list's."""
    numbers = NUMBER.findall(passage.printed.replace(run_code, " "))
    return passage.only_adds and all(each.isdigit() or each in known_numbers for each in numbers)


def _named(picture: Picture | None) -> StandIn:
    return StandIn(f"the picture {picture.sha256[:8]} ({picture.alt})") if picture else ABSENT
