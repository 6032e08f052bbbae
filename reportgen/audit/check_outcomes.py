"""What one check of a report can come to."""

from dataclasses import dataclass

_LONGEST_SHOWN = 280


@dataclass(frozen=True, repr=False)
class StandIn:
    """Words that stand in for a value."""

    words: str

    def __repr__(self) -> str:
        return self.words


ABSENT = StandIn("nothing")


@dataclass(frozen=True)
class Passed:
    text: str


@dataclass(frozen=True)
class Unchecked:
    text: str


@dataclass(frozen=True)
class Discrepancy:
    part: str  # "input", "provenance", "study.toml", a table of the results, "printed text" or "figures"
    what: str
    stored: object
    recomputed: object
    basis: str = "recomputed"

    def __str__(self) -> str:
        return f"{self.what}: the report has {_shown(self.stored)}; {self.basis} {_shown(self.recomputed)}"


@dataclass(frozen=True)
class Explained:
    """Differences within the reach of one correction. Their stored values are neither confirmed nor refuted."""

    version: str  # the release that made the correction
    correction: str
    unconfirmed: str  # the tables, fields and models in which they lie
    differences: tuple[Discrepancy, ...]


CheckOutcome = Passed | Unchecked | Discrepancy | Explained


def _shown(value: object) -> str:
    if value is None:
        return "null"
    text = f'"{value}"' if isinstance(value, str) else repr(value)
    return text if len(text) <= _LONGEST_SHOWN else text[:_LONGEST_SHOWN] + "…"
