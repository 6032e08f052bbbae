"""Where a report's printed text departs from the text that its results give."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher

from reportgen.audit.check_outcomes import ABSENT, Discrepancy
from reportgen.errors import InputError
from reportgen.report.writers.file_format import Printed

NUMBER = re.compile(r"[−-]?\d+(?:[.,]\d+)*")
_CAPTION = re.compile(r"(\w+ \d+)[.,] ")  # "Table 3. " or "Table 3, continued"
_CONTEXT_WORDS = 12
_OPENING_WORDS = 3
_SPARE_WORDS = 20_000


@dataclass(frozen=True)
class PlacedText:
    place: str
    printed: str
    expected: str

    @property
    def discrepancy(self) -> Discrepancy:
        return Discrepancy("printed text", self.place, self.printed or ABSENT, self.expected or ABSENT)

    @property
    def differs_only_in_spaces(self) -> bool:
        return _unspaced(self.printed) == _unspaced(self.expected)

    @property
    def differs_only_in_numbers(self) -> bool:
        return NUMBER.sub("0", self.printed) == NUMBER.sub("0", self.expected)

    @property
    def only_adds(self) -> bool:
        """Whether all the expected words and numbers are there in their order, with others among them."""
        letters_kept = _is_within(_unspaced(self.expected), _unspaced(self.printed))
        numbers = (word for word in self.expected.split() if NUMBER.fullmatch(word.strip("()%,.;:")))
        return letters_kept and _is_within(list(numbers), self.printed.split())

    @property
    def replaces_a_number(self) -> bool:
        printed = NUMBER.findall(self.printed)
        return bool(printed) and not _is_within(NUMBER.findall(self.expected), printed)


def passages(theirs: Printed, ours: Printed) -> Iterator[PlacedText]:
    printed = theirs.words
    expected = ours.words
    if len(printed) > 2 * len(expected) + _SPARE_WORDS:
        raise InputError("The report holds far more text than its results give; ask for the original.")
    places = list(_places(ours.lines))
    for kind, start, end, first, last in SequenceMatcher(None, printed, expected).get_opcodes():
        if kind != "equal":
            place = places[min(first, len(expected) - 1)]
            yield PlacedText(place, " ".join(printed[start:end]), " ".join(expected[first:last]))


def _unspaced(text: str) -> str:
    return "".join(text.split())


def _is_within(wanted: Sequence[str], among: Sequence[str]) -> bool:
    rest = iter(among)
    return all(each in rest for each in wanted)


def _places(lines: list[str]) -> Iterator[str]:
    """For each word, the last caption before it and the words that lead up to it."""
    caption = ""
    previous = [""]
    for words in filter(None, map(str.split, lines)):
        if match := _CAPTION.match(" ".join(words)):
            caption = f"below the caption of {match[1]}, "
        for place in range(len(words)):
            yield f'{caption}after "{_shortened(words[:place] or previous[-_CONTEXT_WORDS:])}"'
        previous = words


def _shortened(words: list[str]) -> str:
    if len(words) > _OPENING_WORDS + _CONTEXT_WORDS:
        words = [*words[:_OPENING_WORDS], "…", *words[-_CONTEXT_WORDS:]]
    return " ".join(words)
