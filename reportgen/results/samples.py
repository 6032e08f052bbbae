"""Rows that describe the data."""

from dataclasses import dataclass
from typing import Literal

from reportgen.results.row import AtHorizon, Row

OutcomeGroupName = Literal["all", "no event", "event"]

MANY_SUBJECTS = 50  # with fewer, subjects of several rows need the allowances for few clusters


@dataclass(frozen=True, kw_only=True)
class SampleSummary(AtHorizon):
    sample: str
    rows: int  # of the file, or those that `where` chose; before the exclusions
    used: int
    events: int | None  # over all follow-up, for a survival outcome
    subjects: int  # equal to `used` without an id column
    incomplete: int = 0  # used rows with an imputed predictor
    with_gaps: int = 0  # used rows that lack a predictor of any model, whether it was imputed or left to that model
    subjects_with_event: int | None = None  # by the horizon, for a survival outcome; None where each row is a subject
    subjects_as_clusters: bool = False  # they were so few that errors came from a jackknife over them
    events_by_horizon: int | None = None
    competing_events: int | None = None
    at_risk: int | None = None  # still followed at the horizon
    median_follow_up: float | None = None  # by reverse Kaplan-Meier
    observed: float | None = None  # the event rate, the risk at the horizon or the mean outcome

    @property
    def has_repeats(self) -> bool:
        """Whether some subject has several rows."""
        return self.subjects < self.used


@dataclass(frozen=True, kw_only=True)
class MissingValues(Row):
    sample: str
    column: str
    missing: int  # rows read that lack a value here
    dropped: int  # of those, the rows left out
    only_cause: int  # of those, the rows that no other column would have cost
    groups_only: bool = False  # a subgroup or cluster column that no model reads: such rows are used, but in no group


@dataclass(frozen=True, kw_only=True)
class Characteristic(Row):
    """A line of Table 1: a number column (`level` is None), or one level of a factor."""

    sample: str
    column: str
    level: str | None = None
    count: int  # rows with a value, or with this level
    share: float | None = None
    mean: float | None = None
    sd: float | None = None
    median: float | None = None
    lower_quartile: float | None = None
    upper_quartile: float | None = None


@dataclass(frozen=True, kw_only=True)
class OutcomeGroup(Row):
    """A column of Table 1. A subject whose rows differ in their outcome counts on both sides."""

    sample: str
    group: OutcomeGroupName  # an event at any time, for a survival outcome
    rows: int
    subjects: int


@dataclass(frozen=True, kw_only=True)
class GroupCharacteristic(Characteristic):
    """A line of Table 1 for one side of the outcome, or one that counts subjects and not rows."""

    group: OutcomeGroupName
    of_subjects: bool  # no subject has two values of the column, so each counts once


@dataclass(frozen=True, kw_only=True)
class Shift(AtHorizon):
    """How a column, or the predictions of a model, differ from the first sample."""

    sample: str
    column: str | None = None
    model: str | None = None
    group: str | None = None  # a period, which is set against the whole first sample too
    standardised_difference: float | None
    psi: float | None
