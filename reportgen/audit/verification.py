"""What `verify` found, and its text for a terminal."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from reportgen.audit.check_outcomes import Discrepancy, Explained
from reportgen.prose.formatting import count
from reportgen.report.terminal import printable

_MOST_OF_A_PART = 6
_LONGEST_LINE = 800


def one_line(text: str) -> str:
    """A report's text must neither steer the terminal nor start a line of its own."""
    line = printable(text[:_LONGEST_LINE].replace("\n", " "))
    return line + "…" if len(text) > _LONGEST_LINE else line


@dataclass(frozen=True, kw_only=True, repr=False)
class Verification:
    """True if nothing differs, apart from what a correction since the report's release explains.

    Its text shows the first differences in each part; `differences` and `explained` hold them all.
    """

    report: str
    run_code: str
    differences: tuple[Discrepancy, ...]
    explained: tuple[Explained, ...]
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
            *self._explanations(),
            *_listed("Not checked", self.unchecked),
            *_listed("Notes", self.notes),
        ]
        return "\n".join(map(one_line, [f"{self.report}, run {self.run_code}", *parts, "", self._verdict]))

    @property
    def _verdict(self) -> str:
        if self.differences:
            return f"Not verified: {count(len(self.differences), 'difference')}."
        if self.explained:
            total = count(sum(len(each.differences) for each in self.explained), "difference")
            return (
                f"Verified, apart from what was not checked and {total} that the older release explains. "
                "The report's values there could not be confirmed."
            )
        return "Verified, apart from what was not checked." if self.unchecked else "Verified."

    def _differences(self) -> Iterator[str]:
        for part in dict.fromkeys(each.part for each in self.differences):
            yield from _listed(f"Differs: {part}", _first([str(x) for x in self.differences if x.part == part]))

    def _explanations(self) -> Iterator[str]:
        for each in self.explained:
            lines = _first([f"{difference.part}: {difference}" for difference in each.differences])
            heading = f"Explained by a correction in {each.version}: {each.correction}"
            yield from _listed(heading, [f"Not confirmed: {each.unconfirmed}.", *lines])


def _first(lines: Sequence[str]) -> list[str]:
    shown = list(lines[:_MOST_OF_A_PART])
    if len(lines) > len(shown):
        shown.append(f"… and {len(lines) - len(shown):,} more.")
    return shown


def _listed(heading: str, lines: Iterable[str]) -> list[str]:
    indented = [f"  {line}" for line in lines]
    return ["", heading, *indented] if indented else []
