"""Rows about scores, tests and their cut-offs."""

from dataclasses import dataclass, replace
from typing import Literal

from reportgen.results.performance import Estimate
from reportgen.results.row import AtHorizon, Row
from reportgen.study.validation_methods import method_of

Call = Literal["positive", "negative"]
RATIO_BEHIND = {"ppv": "lr_positive", "npv": "lr_negative"}


@dataclass(frozen=True, kw_only=True)
class PredictiveValue(Estimate):
    """The `ppv` or `npv` that the sample's sensitivity and specificity give at a stated prevalence."""

    prevalence: float


def gives_predictive_values(ratio: Estimate | None) -> bool:
    """Whether they rest on this likelihood ratio, and not on the sensitivity and specificity.

    It has no interval where a cell is empty, and after correction for optimism it comes from those two itself.
    """
    return ratio is not None and ratio.upper is not None and not method_of(ratio.sample).corrected


@dataclass(frozen=True, kw_only=True)
class Indeterminate(Row):
    """The rows with a known outcome for which a score or a test gave an indeterminate result, or none."""

    model: str
    sample: str
    tested: int  # all rows with a known outcome
    rows: int
    events: int  # among those `rows`


@dataclass(frozen=True, kw_only=True)
class IndeterminateEstimate(Estimate):
    """A sensitivity or specificity in all rows with a known outcome, of which some have no result."""

    counted_as: Call


@dataclass(frozen=True, kw_only=True)
class ScoreBand(AtHorizon):
    """The observed rate in a band of a score."""

    model: str
    sample: str
    lower: float | None  # in the score's own units; None where the band is open
    upper: float | None  # not included, unless it equals `lower`
    rows: int
    events: int | None = None
    rate: float | None = None  # for survival, the risk at the horizon
    rate_lower: float | None = None
    rate_upper: float | None = None
    withheld: bool = False  # it holds some subjects but under FEWEST_SUBJECTS, so only its rows are given


@dataclass(frozen=True, kw_only=True)
class PairedCalls(Row):
    """The rows that two models call positive, among those with the event or those without."""

    model: str
    against: str
    sample: str
    at: float | None
    against_at: float | None
    has_event: bool
    both: int
    only_model: int
    only_against: int
    neither: int

    def turned(self) -> "PairedCalls":
        """With the two models changing places."""
        return replace(
            self,
            model=self.against,
            against=self.model,
            at=self.against_at,
            against_at=self.at,
            only_model=self.only_against,
            only_against=self.only_model,
        )
