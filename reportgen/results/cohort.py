"""Rows that say how the samples came from the files, and what other choices would have given."""

from dataclasses import dataclass
from typing import Literal

from reportgen.results.performance import Estimate
from reportgen.results.row import Row

MISSING_VALUES = "Missing values"  # the reason of the last step


@dataclass(frozen=True, kw_only=True)
class FlowStep(Row):
    """One step from the rows of a sample to those analysed: every exclusion in order, then missing values."""

    sample: str
    kind: Literal["exclusion", "missing"]
    reason: str  # the author's words for an exclusion; "Missing values" for the last step
    rows: int  # left out at this step
    left: int


@dataclass(frozen=True, kw_only=True)
class SensitivityEstimate(Estimate):
    """A measure when the whole study is run again under other choices."""

    analysis: str
    used: int | None = None  # the rows of the data behind `sample` in that analysis
    events: int | None = None
