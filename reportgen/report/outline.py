"""Which sections a report has, and in what order."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Outline:
    """Sections by their keys in `sections.SECTIONS`. One that has nothing to say about a study is left out."""

    name: str
    sections: tuple[str, ...]
    appendices: tuple[str, ...] = ()


VALIDATION = Outline(
    name="validation",
    sections=(
        "data",
        "methods",
        "model",
        "internal",
        "external",
        "sensitivity",
        "groups",
        "comparison",
        "updating",
        "bedside",
        "conclusions",
        "references",
    ),
    appendices=("secondary", "glossary", "statements", "tripod", "provenance"),
)
