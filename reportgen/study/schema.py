"""The study: everything that a run is asked to do. Importing it loads no numerical library.

A field that is added here is at once a key of the study file and a flag. A test asks for its Python argument.
"""

from collections.abc import Callable
from typing import Annotated, Literal

from pydantic import Field, StrictBool, StrictInt

from reportgen import limits
from reportgen.study.about import About
from reportgen.study.basics import (
    FITTING,
    NO_FLAG,
    SCORING,
    Expressions,
    Flag,
    Item,
    Name,
    Number,
    Probability,
    StudyTable,
    Value,
    Values,
    listed,
)
from reportgen.study.criteria import Criterion
from reportgen.study.data import Data, Missing
from reportgen.study.monitoring import MonitoringSettings
from reportgen.study.report import ReportSettings
from reportgen.study.scales import ColumnScale, Gives

Method = Literal["logistic", "linear", "cox", "firth", "ridge", "lasso", "tree"]
LIKELIHOOD_METHODS = ("logistic", "linear", "cox")
OutcomeName = Literal["binary", "continuous", "survival"]
TIMED_OUTCOMES = ("survival",)
OUTCOMES_WITH_EVENTS = ("binary", "survival")
TimeUnit = Literal["seconds", "minutes", "hours", "days", "weeks", "months", "quarters", "years", "cycles"]
Time = Annotated[Number, Field(gt=0)]
_ONE_FOR_EACH_HORIZON = Field(min_length=1, max_length=limits.HORIZONS)
_Columns = Name | Annotated[list[Name], _ONE_FOR_EACH_HORIZON]
_Survivals = Probability | Annotated[list[Probability], _ONE_FOR_EACH_HORIZON]


class Outcome(StudyTable):
    column: Annotated[Name, NO_FLAG] = Field(description="The outcome, or the status of a survival outcome.")
    type: OutcomeName | None = Field(
        default=None, description="binary, continuous or survival; inferred where it is plain."
    )
    event: Value | Values | None = Field(default=None, description="The value that marks the event, or several.")
    time: Annotated[Name | None, SCORING] = Field(default=None, description="Survival: the column of follow-up times.")
    horizon: Annotated[Time | Annotated[list[Time], _ONE_FOR_EACH_HORIZON] | None, Flag("TIME,…")] = Field(
        default=None, description="Survival: the time that risks refer to, or several; the longest leads the report."
    )
    time_unit: Annotated[TimeUnit | None, Flag("UNIT")] = Field(
        default=None, description="Survival: the unit of the times and the horizon, such as days, months or years."
    )
    competing: Annotated[list[Value], Flag("CODE,…")] = Field(
        default=[], description="Survival: the codes of competing events."
    )
    censored: Annotated[list[Value], Flag("CODE,…")] = Field(
        default=[], description="Survival: every code that means censored, if there are several."
    )

    @property
    def events(self) -> list[Value]:
        return listed(self.event)

    @property
    def horizons(self) -> list[float]:
        """The longest first."""
        return sorted(listed(self.horizon), reverse=True)

    @property
    def leading_horizon(self) -> float | None:
        return max(listed(self.horizon), default=None)

    @property
    def columns(self) -> list[str]:
        return [self.column, *filter(None, [self.time])]


class ModelSettings(StudyTable):
    name: Name = Field(default="model", description="How the report names the model.")
    predictors: Annotated[Name | None, NO_FLAG] = Field(
        default=None, description="The right side of a formula, for a model to be fitted."
    )
    method: Annotated[Method | None, FITTING] = Field(
        default=None, description="logistic, linear or cox, as suits the outcome; or firth, ridge, lasso or tree."
    )
    select: Annotated[Literal["backward"] | None, FITTING] = Field(
        default=None, description="backward: select terms by AIC, in every resample too."
    )
    competing_predictors: Annotated[Name | None, Flag("FORMULA", commands=("fit",))] = Field(
        default=None, description="The right side of a formula for the competing events; by default the model's own."
    )
    pool_competing: Annotated[StrictBool, FITTING] = Field(
        default=False, description="true: one regression for all the competing events together, not one for each."
    )
    points: Annotated[StrictBool, FITTING] = Field(
        default=False, description="Also make a chart of whole-number points, and validate it."
    )
    prediction: Annotated[_Columns | None, Flag("COLUMN", commands=("score",), several=True)] = Field(
        default=None, description="A column that already holds predictions; or one for each horizon, in their order."
    )
    scale: Annotated[ColumnScale | None, SCORING] = Field(
        default=None,
        description="The scale of that column: probability, percent, logit, survival, log-hazard, score or yes-no.",
    )
    higher: Annotated[Literal["riskier", "safer"] | None, SCORING] = Field(
        default=None, description="What a higher score means: riskier, the default, or safer."
    )
    positive: Annotated[Value | Values | None, SCORING] = Field(
        default=None, description="The positive result of a yes-no test, or several, where that is not plain."
    )
    indeterminate: Annotated[list[Value], Flag("CODE,…", commands=("score",))] = Field(
        default=[], description="The results of a test or score that are neither positive nor negative."
    )
    cutoffs: Annotated[list[Number], NO_FLAG] = Field(
        default=[], max_length=limits.CUTOFFS, description="In the model's own units, in place of the study's."
    )
    bands: Annotated[list[Number], NO_FLAG] = Field(
        default=[], max_length=limits.CUTOFFS, description="The limits between bands of a score, in its own units."
    )
    equation: Annotated[Name | None, SCORING] = Field(
        default=None, description="The linear predictor of a published model, or its risk."
    )
    baseline_survival: Annotated[_Survivals | None, Flag("SHARE,…", commands=("score",))] = Field(
        default=None,
        description="For a linear predictor of 0: at the horizon, or at each in their order.",
    )
    results: Annotated[Name | None, SCORING] = Field(
        default=None, description="The results.json of an earlier study, whose model is validated."
    )
    results_model: Annotated[Name | None, SCORING] = Field(
        default=None, description="Which model of those results, if it is not the first."
    )
    estimator: Annotated[Name | None, NO_FLAG] = Field(
        default=None, description="The class of an object passed from Python; set by the API."
    )

    @property
    def prediction_columns(self) -> list[str]:
        return listed(self.prediction)

    @property
    def flexible(self) -> bool:
        """Whether its fit can learn rows by heart. The bootstrap misjudges such a model, so it gets none."""
        return bool(self.predictors and (self.method == "tree" or self.estimator))

    @property
    def gives(self) -> Gives:
        if self.scale == "score" or self.scale == "yes-no":
            return self.scale
        if self.scale == "log-hazard" and self.baseline_survival is None:
            return "relative-hazard"
        return "predictions"


class ValidationSettings(StudyTable):
    bootstrap: Annotated[StrictInt, Field(ge=0, le=limits.RESAMPLES)] = Field(
        default=500, description="Resamples; 0 for none."
    )
    folds: Annotated[StrictInt, Field(ge=0, le=limits.FOLDS)] | Name = Field(
        default=10, description="The number of folds, or the column that holds each row's fold; 0 for none."
    )
    repeats: Annotated[StrictInt, Field(ge=0, le=limits.REPEATS)] = Field(
        default=1, description="Repeats of cross-validation."
    )
    split: Annotated[Number, Field(ge=0, lt=1)] | Name = Field(
        default=0.2, description="The share of test rows, or the column that marks them with 1 or true; 0 for none."
    )
    seed: Annotated[StrictInt, Field(ge=0)] = Field(default=1, description="The seed of all random draws.")

    @property
    def columns(self) -> list[str]:
        return [each for each in (self.folds, self.split) if isinstance(each, str)]


class Target(StudyTable):
    sensitivity: Annotated[Number, Field(gt=0, le=1)] | None = None
    specificity: Annotated[Number, Field(gt=0, le=1)] | None = None


class Decision(StudyTable):
    cutoffs: Annotated[list[Probability] | None, Flag("RISK,…", "--cutoff")] = Field(
        default=None, max_length=limits.CUTOFFS, description="Risks at or above which a prediction is positive."
    )
    bands: Annotated[list[Probability], Flag("RISK,…", "--band")] = Field(
        default=[], max_length=limits.CUTOFFS, description="The limits between risk bands."
    )
    target: Annotated[Target | None, Flag("MEASURE=VALUE", commands=("fit",))] = Field(
        default=None, description="Choose a cut-off in development for this sensitivity or specificity."
    )
    intervals: Literal["wilson", "exact"] = Field(
        default="wilson", description="For proportions at a cut-off: wilson, or exact (Clopper-Pearson)."
    )
    prevalences: Annotated[list[Probability], Flag("SHARE,…")] = Field(
        default=[], max_length=limits.CUTOFFS, description="Prevalences at which to state predictive values."
    )


class SensitivityAnalysis(StudyTable):
    name: Name = Field(description="How the report names the analysis.")
    exclude: Expressions = Field(default={}, description="Further exclusions, after those of the study.")
    missing: Missing | None = Field(default=None, description="Another handling of missing predictors.")


class Style(StudyTable):
    """House style. It changes no number."""

    paper: Literal["A4", "Letter"] = Field(default="A4", description="The paper size: A4 or Letter.")
    logo: Name | None = Field(default=None, description="An image for the head of page one.")
    css: Name | None = Field(default=None, description="A style sheet, applied after the built-in one.")
    templates: Name | None = Field(
        default=None, description="A folder of Jinja templates that override the built-in ones."
    )


class Study(StudyTable):
    title: str | None = Field(default=None, description="The title of the report.")
    about: Annotated[About, Flag("KEY=TEXT")] = Field(
        default=About(), description="What only the author knows, such as authors or intended_use."
    )
    data: Data
    outcome: Outcome
    model: list[ModelSettings] = Field(min_length=1, max_length=limits.MODELS)
    validation: Annotated[ValidationSettings, FITTING] = ValidationSettings()
    decision: Decision = Decision()
    monitoring: MonitoringSettings = MonitoringSettings()
    criterion: Annotated[list[Criterion], Flag("KEY=VALUE,…")] = Field(
        default=[], description="An acceptance criterion: sample, measure, and min or max."
    )
    sensitivity_analysis: Annotated[list[SensitivityAnalysis], Flag("NAME:REASON=CONDITION")] = Field(
        default=[],
        max_length=limits.SENSITIVITY_ANALYSES,
        description="The whole study again, with a further exclusion or with NAME:missing=METHOD.",
    )
    report: ReportSettings = ReportSettings()
    style: Style = Style()

    def model_of(self, criterion: Criterion) -> str:
        return criterion.model or self.model[0].name

    def rival_in(self, criterion: Criterion) -> str | None:
        """The model that the criterion compares with; None if it is against nothing, a sample or the previous run."""
        return next((model.name for model in self.model if model.name == criterion.against), None)

    @property
    def is_monitoring(self) -> bool:
        """Whether today's figures are set beside earlier ones."""
        data = self.data
        return bool(data.period or data.grade or data.previous or self.report.chosen_outline.monitors)

    def for_horizon(self, given: Item | list[Item] | None, horizon: float | None) -> Item | None:
        """Of a model's setting that has one value for each horizon, or one for all."""
        values = listed(given)
        if len(values) > 1 and horizon is not None:
            return values[listed(self.outcome.horizon).index(horizon)]
        return values[0] if values else None

    def target_of(self, model: ModelSettings) -> Target | None:
        """A model's own cut-offs stand in place of the study's target."""
        return None if model.cutoffs or model.gives == "yes-no" else self.decision.target

    def with_data(self, **changes: object) -> "Study":
        """With these settings of [data] changed, unchecked."""
        return self.model_copy(update={"data": self.data.model_copy(update=changes)})

    def with_paths(self, change: Callable[[str], str]) -> "Study":
        """With every path changed."""
        content = self.model_dump(exclude_unset=True, exclude_none=True)
        sources = [content["data"].get("development", {}), *content["data"].get("external", {}).values()]
        places = [(each, "path") for each in sources]
        places += [(content["data"], "previous")]
        places += [(each, "results") for each in content["model"]]
        places += [(content.get("style", {}), key) for key in ("logo", "css", "templates")]
        for table, key in places:
            if key in table:
                table[key] = change(table[key])
        return Study.model_validate(content)
