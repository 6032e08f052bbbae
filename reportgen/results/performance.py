"""Rows that say how well a model does."""

from dataclasses import dataclass
from typing import Any, Literal

from reportgen.results.row import AtHorizon, Row

FEWEST_SUBJECTS = 10  # a group of fewer gets no numbers of its own, since they would give its members away
SIGNIFICANCE = 0.05  # of a single test, and the chance that an interval misses the truth
SUBGROUP_CURVE = "subgroup_calibration"
FEWEST_FOR_CURVE = 20  # events, and rows without one, in a subgroup
MOST_CURVES = 8  # levels of one column
PoolingMethod = Literal["random_effects", "all_rows"]


@dataclass(frozen=True, kw_only=True)
class Estimate(AtHorizon):
    model: str
    sample: str
    name: str
    at: float | None = None
    group: str | None = None
    estimate: float | None
    se: float | None = None  # on the measure's own scale, with all that its interval allows for
    lower: float | None = None
    upper: float | None = None
    df: float | None = None  # of the t distribution behind the interval; None where it is the normal one
    interval_withheld: bool = False  # the estimate exists, but in such a study no interval for it is reliable


@dataclass(frozen=True, kw_only=True)
class Difference(Estimate):
    """A model's measure less that of `against`, on the same rows and resamples."""

    against: str
    against_at: float | None = None  # the cut-off of that model


@dataclass(frozen=True, kw_only=True)
class SubgroupDifference(Difference):
    """A subgroup's measure less that of the rows at all other levels of its column, taken together."""

    others: float | None = None  # the measure in those rows


@dataclass(frozen=True, kw_only=True)
class Heterogeneity(AtHorizon):
    """How a `pooled` estimate was made, and the spread between the clusters behind it.

    random_effects: REML over the clusters' own estimates. all_rows: some cluster has under 10 events or non-events, so
    the measure is taken on all rows together, and the spread comes from the large clusters or is not given.
    """

    model: str
    sample: str
    name: str
    at: float | None = None  # a cut-off that the author chose
    method: PoolingMethod = "random_effects"
    clusters: int  # that count towards the pooled value
    unnamed: int = 0  # clusters of under FEWEST_SUBJECTS, which have no rows of their own in the results
    spread_clusters: int | None = None  # those that the spread comes from
    tau: float | None = None  # on the scale of pooling: logit for c, log for O/E
    i_squared: float | None = None  # 0 to 1
    prediction_lower: float | None = None
    prediction_upper: float | None = None


@dataclass(frozen=True, kw_only=True)
class Group(Row):
    """The size of a subgroup or cluster."""

    sample: str
    group: str  # column=level
    column: str
    level: str
    rows: int
    events: int | None
    subjects: int | None = None  # where they are fewer than the rows
    subjects_with_event: int | None = None
    withheld: bool = False  # a subgroup of under FEWEST_SUBJECTS: it has no events and no measures


@dataclass(frozen=True, kw_only=True)
class HypothesisTest(AtHorizon):
    """Beside the names of the interface:

    `linearity` and `proportional_hazards` (`group` is the term, None for all terms together), `constant_variance`,
    `heterogeneity` (`group` is `column:measure`), and `update_original`, `update_new-intercept` and
    `update_recalibrated` (each against the fullest update).
    """

    model: str
    sample: str
    name: str
    at: float | None = None
    group: str | None = None
    against: str | None = None
    statistic: float | None
    df: float | None = None
    p_value: float | None
    distribution: Literal["chi2", "F", "z"] = "chi2"
    denominator_df: float | None = None  # of an F test that has no correction for clusters or a design


@dataclass(frozen=True, kw_only=True)
class Resampling(AtHorizon):
    """What one method of internal validation did for one model."""

    model: str
    sample: str
    fits: int
    rescued: int  # fits with no finite estimate (separation, an absent level), redone with a weak ridge penalty
    failed: int  # fits left out
    undefined: int = 0  # further resamples on which some headline measure does not exist; folds with no pairs for c
    rows: int  # rows evaluated: the test rows of a split
    events: int | None


@dataclass(frozen=True, kw_only=True)
class Band(AtHorizon):
    model: str
    sample: str
    grade: str | None = None  # then `lower` and `upper` are its least and greatest prediction, or 0 if it has none
    lower: float  # the band holds predictions from `lower` up to, but not including, `upper`
    upper: float
    rows: int
    observed: float | None  # events; for survival, rows times the Kaplan-Meier risk, or None with sampling weights
    expected: float | None  # None with sampling weights, where no count can be set against it
    weighted_rate: float | None = None  # with sampling weights: the observed risk
    weighted_risk: float | None = None  # and the mean prediction
    rate_lower: float | None = None  # Jeffreys interval of the observed rate
    rate_upper: float | None = None
    p_value: float | None = None  # Jeffreys test, one-sided: small where the predictions understate the risk
    withheld: bool = False  # it holds some subjects but under FEWEST_SUBJECTS, so only its rows are given

    @property
    def is_weighted(self) -> bool:
        return self.weighted_rate is not None or self.weighted_risk is not None

    @property
    def rate(self) -> float | None:
        """The observed risk."""
        if self.is_weighted or self.observed is None or not self.rows:
            return self.weighted_rate
        return self.observed / self.rows

    @property
    def risk(self) -> float | None:
        """The mean prediction."""
        return self.expected / self.rows if self.rows and self.expected is not None else self.weighted_risk


@dataclass(frozen=True, kw_only=True)
class Benefit(AtHorizon):
    """A range of thresholds in which the model's net benefit beats treating all and treating none."""

    model: str
    sample: str
    lower: float
    upper: float


@dataclass(frozen=True, kw_only=True)
class CurvePoint(AtHorizon):
    """A point of a thinned curve. By `name`:

    roc: x is 1 - specificity, y sensitivity. roc_cutoffs: the same, one point a cut-off, which is in `group`.
    calibration: the smooth curve and its band. calibration_line: the fitted intercept and slope.
    subgroup_calibration: the smooth curve and its band in the subgroup that `group` names.
    calibration_groups: tenths of risk, with intervals.
    distribution: x is the centre of one of equal bins, y the rows; `group` is event, no event, censored or None.
    decision, treat_all: x is the threshold, y the net benefit. treat_all_cutoffs: the same, at each cut-off.
    instability: x is the prediction; the band holds 95% of the bootstrap models' predictions, y is their median.
    observed_risk, predicted_risk, at_risk: x is time, `group` the risk group; y is cumulative risk, or subjects.
    """

    model: str
    sample: str
    name: str
    group: str | None = None
    x: float
    y: float | None
    lower: float | None = None
    upper: float | None = None


@dataclass(frozen=True, kw_only=True)
class Scatter:
    """Points of individuals, at most a few thousand. They are drawn as pixels and never enter the JSON.

    residuals: x is the prediction, y the outcome. single_predictor: x is a model's one number predictor (`label`),
    y the outcome, `fitted` the prediction. quantiles: x is the normal quantile, y the standardised residual.
    instability: x is the model's prediction, y a bootstrap model's.
    """

    model: str
    sample: str
    name: str
    x: Any
    y: Any
    fitted: Any = None
    label: str | None = None
