"""Rows that describe the models."""

from dataclasses import dataclass, field
from typing import Any, Literal

from reportgen.results.row import AtHorizon, Row
from reportgen.study.scales import Gives, suffices


@dataclass(frozen=True, kw_only=True)
class ModelSummary(AtHorizon):
    """A model: how it was made, and in `predictor` all that is needed to predict again."""

    name: str
    # logistic, linear, cox, firth, ridge, lasso, tree, estimator; or, never refitted: prediction, equation, stored,
    # fitted_estimator; or, derived from another model: updated, shrunk, points
    method: str
    source: str  # the formula's right side, the column, the equation, the file or the estimator's class
    fixed: bool  # made elsewhere, so it gets no internal validation
    # The study's own, or derived from `parent`.
    role: Literal["own", "complete_case", "update", "shrunk", "points"] = "own"
    parent: str | None = None
    gives: Gives = "predictions"
    higher: Literal["riskier", "safer"] = "riskier"
    cutoffs: tuple[float | None, ...] = ()  # in its own units, as `at` gives them; None for a yes-no test's one point
    cutoffs_chosen: bool = False  # by the author, or for the author's target; else they are the defaults
    target_cutoff: float | None = None  # the one that was chosen for the target
    competing_models: dict[str, str] = field(default_factory=dict)  # by competing event: the name on its coefficients
    competing_source: str | None = None  # the formula of the competing events, where they have their own
    strata: tuple[str, ...] = ()  # the columns whose levels have baseline hazards of their own
    flexible: bool = False  # it can learn rows by heart, so it gets no bootstrap
    has_equation: bool = False  # one can be printed: from its coefficients or, where it has none, from `source`
    libraries: tuple[str, ...] = ()  # those that fitted it, as named in the provenance's versions
    estimator: str | None = None  # an object passed from Python: its class, steps and non-default parameters
    takes_missing: tuple[str, ...] = ()  # columns whose missing values that object was left to deal with
    evidence: tuple[str, ...] = ()  # the samples that page one leads with; empty for a derived model
    internal_evidence: str | None = None  # the method of internal validation that suits it best, of those run
    columns: tuple[str, ...] = ()  # the data columns it reads
    imputations: int | None = None  # the imputed sets whose fits it is the mean of
    required: tuple[str, ...] = ()  # then, the columns that a prediction needs: their imputation used the outcome
    parameters: int | None = None  # candidate predictor parameters, before any selection
    select: str | None = None
    dropped: tuple[str, ...] = ()  # terms that selection or the lasso removed
    penalty: float | None = None  # lambda, or a tree's complexity parameter
    references: dict[str, str] = field(default_factory=dict)  # each factor's reference level
    definitions: tuple[str, ...] = ()  # what derived terms mean: spline knots, centring
    baseline_survival: float | None = None  # at the horizon, for a linear predictor of 0
    log_baseline_hazard: float | None = None  # log(-log) of that, which keeps its digits where that rounds to 0 or 1
    rules: tuple[tuple[str, int, float], ...] = ()  # a tree's leaves: condition, rows, prediction
    example: dict[str, str | float] = field(default_factory=dict)  # an invented subject
    example_linear_predictor: float | None = None  # the sum of coefficient × value
    example_prediction: float | None = None
    predictor: dict[str, Any] | None = None

    @property
    def has_calibration(self) -> bool:
        return self.gives == "predictions"

    @property
    def has_ranking(self) -> bool:
        return suffices(self.gives, "score")

    @property
    def validated_in(self) -> list[str]:
        """Its best method of internal validation, and then its evidence."""
        return list(dict.fromkeys(filter(None, (self.internal_evidence, *self.evidence))))

    @property
    def chosen_cutoffs(self) -> tuple[float | None, ...]:
        return self.cutoffs if self.cutoffs_chosen else ()

    @property
    def tuned(self) -> bool:
        """Whether the data chose its terms, its penalty or its size."""
        return self.select is not None or self.penalty is not None


@dataclass(frozen=True, kw_only=True)
class Stratum(AtHorizon):
    """One baseline hazard of a Cox model with strata. With competing events it has no survival of its own."""

    model: str
    levels: dict[str, str]  # by column
    rows: int
    events: int  # by the horizon
    baseline_survival: float | None  # for a linear predictor of 0
    log_baseline_hazard: float | None  # None where it has had no event yet


@dataclass(frozen=True, kw_only=True)
class Coefficient(Row):
    """`se`, the interval and the p-value are None where selection or a penalty makes them invalid."""

    model: str
    term: str
    estimate: float
    se: float | None = None
    lower: float | None = None
    upper: float | None = None
    p_value: float | None = None


@dataclass(frozen=True, kw_only=True)
class Influence(Row):
    """The most that leaving out one subject moves any coefficient, in standard errors (DFBETAS)."""

    model: str
    term: str
    largest: float
    influential: int  # subjects who move some coefficient by more than half a standard error
