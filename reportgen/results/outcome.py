"""The outcome, and what each measure means for it."""

from dataclasses import dataclass, replace
from typing import Literal

from reportgen.results.row import Row


@dataclass(frozen=True, kw_only=True)
class OutcomeTraits:
    """What findings and the report may ask of a type of outcome. They never ask which type it is."""

    wording: tuple[str, ...]  # files of templates/prose/outcomes, each laid over those before it
    is_risk: bool = False  # a prediction is a probability, so there are cut-offs, bands and decision curves
    has_events: bool = False  # some rows have an event, which can be counted
    has_classes: bool = False  # every row is known to have had the event or not
    is_timed: bool = False  # rows are followed over time, and predictions refer to a horizon
    # The measures that play each part.
    ranking: str = "c"
    slope: str = "calibration_slope"
    level: str = "oe_ratio"  # whether predictions are right on average
    roc_area: str | None = None
    by_group: tuple[str, ...] = ("c", "calibration_slope", "oe_ratio")  # shown for subgroups and clusters
    compared: tuple[str, ...] = ("c", "brier")  # shown for differences between models

    def measure_meant(self, name: str) -> str:
        """For an author, auc is the area under the ROC curve, whatever the outcome calls that."""
        return self.roc_area if name == "auc" and self.roc_area else name


@dataclass(frozen=True, kw_only=True)
class OutcomeSummary:
    type: str  # binary, continuous or survival
    traits: OutcomeTraits
    column: str
    event: str | None = None  # the value that marks the event, as the data spell it
    events: tuple[str, ...] = ()  # each value, where `event` joins several
    time: str | None = None
    horizon: float | None = None  # the longest, which leads
    horizons: tuple[float, ...] = ()  # all of them, rising
    competing: tuple[str, ...] = ()
    ratio: str | None = None  # what exp(coefficient) is: "Odds ratio", "Hazard ratio" or nothing
    link: str  # the scale of the linear predictor: logit, identity or cloglog
    headline: tuple[str, ...]  # the measures of page one, less net benefit
    cutoffs: tuple[float, ...] = ()  # in use, whether chosen by the author or by default
    cutoffs_by_horizon: tuple[tuple[float, ...], ...] = ()  # at each of `horizons`: a default follows the observed risk

    def at(self, horizon: float) -> "OutcomeSummary":
        return replace(self, horizon=horizon, cutoffs=self.cutoffs_by_horizon[self.horizons.index(horizon)])


@dataclass(frozen=True, kw_only=True)
class Definition(Row):
    """What a measure's name means in this study."""

    name: str
    label: str
    meaning: str  # one sentence for the glossary
    role: Literal["fit", "discrimination", "calibration", "overall", "classification", "count", "secondary"]
    digits: int | None  # decimals to print; None for a measure in the outcome's units
    ideal: float | None = None
    better: Literal["higher", "lower"] | None = None

    @property
    def is_of_performance(self) -> bool:
        """Else it is a count or a measure of fit, which has no interval and is never judged."""
        return self.role not in ("fit", "count")
