"""Rows that judge: findings, and the verdicts on criteria."""

from dataclasses import dataclass, field
from typing import Any, Literal

from reportgen.results.row import Row

Severity = Literal["serious", "warning", "note"]
Ruling = Literal["met", "inconclusive", "not_met"]


@dataclass(frozen=True, kw_only=True)
class Finding(Row):
    """A code and its values. The sentence is made from them last of all, and no rule reads it."""

    code: str
    severity: Severity
    model: str | None = None
    sample: str | None = None
    values: dict[str, Any] = field(default_factory=dict)  # what its sentence states; `case` picks among sentences
    text: str = ""  # from `findings.CODE` or `findings.CODE.CASE` in templates/prose


@dataclass(frozen=True, kw_only=True)
class Verdict(Row):
    model: str
    sample: str
    measure: str
    at: float | None
    group: str | None
    against: str | None
    min: float | None
    max: float | None
    on: str
    estimate: float | None
    lower: float | None
    upper: float | None
    verdict: Ruling
    met: bool
