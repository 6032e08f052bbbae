"""Rows of monitoring: periods, grades, and changes from an earlier sample or run."""

from dataclasses import dataclass

from reportgen.results.performance import Estimate
from reportgen.results.row import AtHorizon, Row

CUSUM_SHIFT = 0.25  # of a continuous outcome: what the chart watches for, in standard deviations of the errors


@dataclass(frozen=True, kw_only=True)
class Period(Row):
    """The size of one period of a sample. A sample's periods are in order of time."""

    sample: str
    group: str  # column=level
    level: str
    place: int  # in time, among the periods of all samples
    follows_gap: bool = False  # its name shows that periods without data came just before it
    rows: int
    subjects: int
    events: int | None
    withheld: bool = False  # it holds under FEWEST_SUBJECTS, so it has no events and no measures


@dataclass(frozen=True, kw_only=True)
class BackTest(AtHorizon):
    """The outcome beside the mean prediction, in a whole sample or in a group of it."""

    model: str
    sample: str
    group: str | None = None
    rows: int
    observed: float | None  # the event rate, the risk at the horizon or the mean outcome
    lower: float | None  # for a risk, Jeffreys' interval
    upper: float | None
    expected: float | None  # None for a score or a test
    p_value: float | None = None  # Jeffreys' test, one-sided: small where the predictions understate the risk


@dataclass(frozen=True, kw_only=True)
class CusumPoint(AtHorizon):
    """The two risk-adjusted cumulative sums at the end of a period: log likelihood ratios, never under 0."""

    model: str
    sample: str
    group: str
    rise: float  # for outcomes above those predicted
    fall: float
    rise_limit: float  # an alarm is a sum above its limit
    fall_limit: float

    def sum_for(self, direction: str) -> float:
        """`direction` is rise or fall."""
        return self.rise if direction == "rise" else self.fall

    def limit_for(self, direction: str) -> float:
        return self.rise_limit if direction == "rise" else self.fall_limit


@dataclass(frozen=True, kw_only=True)
class Concentration(Row):
    """How unevenly the rows of a sample, or of a period, are spread over the grades."""

    sample: str
    group: str | None = None
    grades: int  # of the scale, with those that are empty here
    herfindahl: float | None  # the ECB's: 0 for an even spread, 1 for all in one grade
    sum_of_squares: float | None  # of the shares: the index as economists give it
    variation: float | None  # the coefficient of variation of the shares
    largest: str  # the grade
    largest_share: float
    p_value: float | None = None  # the ECB's test, one-sided: small where it has risen since the first sample


@dataclass(frozen=True, kw_only=True)
class Change(Estimate):
    """A value less what it was in other rows. Its interval allows for the errors of both."""

    against: str  # development, a sample, or previous
    against_sample: str  # the `sample` of the earlier value, in this run or the previous one
    column: str | None = None  # of a population stability index
    now: float
    before: float
    before_lower: float | None = None
    before_upper: float | None = None
    # The ECB's test of a fall in c, one-sided. It takes the earlier value for exact.
    statistic: float | None = None
    p_value: float | None = None


@dataclass(frozen=True, kw_only=True)
class PreviousRun(Row):
    """With the size and outcome of the sample that stands beside today's last."""

    file: str
    date: str
    run_code: str
    release: str
    sample: str
    rows: int | None
    events: int | None
    observed: float | None
    expected: float | None  # by the counterpart of today's first model
