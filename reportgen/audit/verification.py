"""What `verify` found, and its text for a terminal."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from reportgen.audit.compare import Discrepancy
from reportgen.prose.formatting import count
from reportgen.report.terminal import printable

_MOST_OF_A_PART, _LONGEST_LINE = 6, 800


def one_line(text: str) -> str:
    """A report's text must neither steer the terminal nor start a line of its own."""
    return printable(text[:_LONGEST_LINE].replace("\n", " ")) + "…" * (len(text) > _LONGEST_LINE)


@dataclass(frozen=True, kw_only=True, repr=False)
class Verification:
    """True if nothing differs. Its text shows the first differences in each part; `differences` holds them all."""

    report: str
    run_code: str
    differences: tuple[Discrepancy, ...]
    checked: tuple[str, ...]
    unchecked: tuple[str, ...]
    notes: tuple[str, ...]

    @property
    def verified(self) -> bool:
        return not self.differences

    def __bool__(self) -> bool:
        return self.verified

    def __repr__(self) -> str:
        parts = [
            *_listed("Agrees", self.checked),
            *self._differences(),
            *_listed("Not checked", self.unchecked),
            *_listed("Notes", self.notes),
        ]
        return "\n".join(map(one_line, [f"{self.report}, run {self.run_code}", *parts, "", self._verdict]))

    @property
    def _verdict(self) -> str:
        if self.differences:
            return f"Not verified: {count(len(self.differences), 'difference')}."
        return "Verified, apart from what was not checked." if self.unchecked else "Verified."

    def _differences(self) -> Iterator[str]:
        for part, total in Counter(each.part for each in self.differences).items():
            shown = [each for each in self.differences if each.part == part][:_MOST_OF_A_PART]
            more = [f"… and {total - len(shown):,} more."] * (total > len(shown))
            yield from _listed(f"Differs: {part}", [*map(str, shown), *more])


def _listed(heading: str, lines: Iterable[str]) -> list[str]:
    indented = [f"  {line}" for line in lines]
    return ["", heading, *indented] if indented else []
