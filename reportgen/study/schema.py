"""The study: everything that a run is asked to do. Importing it loads no numerical library."""

from collections.abc import Callable
from pathlib import PureWindowsPath
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, StrictBool, StrictFloat, StrictInt, StrictStr

from reportgen import limits
from reportgen.study.about import About
from reportgen.study.validation_methods import DEVELOPMENT

Value = StrictBool | StrictInt | StrictFloat | StrictStr
Number = Annotated[StrictFloat, Field(allow_inf_nan=False)]
Probability = Annotated[Number, Field(gt=0, lt=1)]
Name = Annotated[str, Field(min_length=1)]
Method = Literal["logistic", "linear", "cox", "firth", "ridge", "lasso", "tree"]


def base_name(path: str) -> str:
    """After the last slash of either kind."""
    return PureWindowsPath(path).name or "."


class Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Source(Section):
    """A data file."""

    path: Name = Field(description="Relative to the study file.")
    sheet: str | None = Field(default=None, description="The worksheet, where the column names do not settle it.")
    encoding: str | None = Field(default=None, description="The text encoding, where it is not detected rightly.")
    decimal: Literal[".", ","] | None = Field(
        default=None, description="The decimal mark, where the file leaves it open."
    )


def _as_source(value: Any) -> Any:
    return {"path": value} if isinstance(value, str) else value


File = Annotated[Source, BeforeValidator(_as_source, json_schema_input_type=Source | str)]


class Data(Section):
    development: File | None = Field(default=None, description="The data that models are fitted to.")
    external: dict[Name, File] = Field(default={}, description="Validation samples, by name.")
    id: Name | None = Field(default=None, description="The column that tells which rows belong to one subject.")
    cluster: Name | None = Field(default=None, description="The column of centres, for performance in each.")
    reference: dict[str, Value] = Field(default={}, description="Reference levels, by column.")
    labels: dict[str, str] = Field(default={}, description="How the report names columns.")
    subgroups: list[Name] = Field(default=[], description="Columns for performance by level.")
    missing: Literal["complete-case", "impute"] = Field(
        default="complete-case", description="For missing predictors: complete-case or impute."
    )
    missing_codes: list[Value] | dict[str, list[Value]] = Field(
        default=[], description="Further codes that mean missing."
    )
    as_is: list[Name] = Field(
        default=[], description="Columns to read as typed: letter case counts, NA is a value, and no value is doubted."
    )

    @property
    def sources(self) -> dict[str, Source]:
        """By the name of the sample, development first."""
        return ({DEVELOPMENT: self.development} if self.development else {}) | self.external


class Outcome(Section):
    column: Name = Field(description="The outcome, or the status of a survival outcome.")
    type: Literal["binary", "continuous", "survival"] | None = Field(
        default=None, description="binary, continuous or survival; inferred where it is plain."
    )
    event: Value | None = Field(default=None, description="The value that marks the event.")
    time: Name | None = Field(default=None, description="Survival: the column of follow-up times.")
    horizon: Annotated[Number, Field(gt=0)] | None = Field(
        default=None, description="Survival: the time that risks refer to."
    )
    competing: list[Value] = Field(default=[], description="Survival: the codes of competing events.")

    @property
    def columns(self) -> list[str]:
        return [self.column, *filter(None, [self.time])]


class Model(Section):
    name: Name = Field(default="model", description="How the report names the model.")
    predictors: Name | None = Field(default=None, description="The right side of a formula, for a model to be fitted.")
    method: Method | None = Field(
        default=None, description="logistic, linear or cox, as suits the outcome; or firth, ridge, lasso or tree."
    )
    select: Literal["backward"] | None = Field(
        default=None, description="backward: select terms by AIC, in every resample too."
    )
    prediction: Name | None = Field(default=None, description="A column that already holds predictions.")
    scale: Literal["probability", "percent", "logit"] | None = Field(
        default=None, description="The scale of that column: probability, percent or logit."
    )
    equation: Name | None = Field(default=None, description="The linear predictor of a published model.")
    baseline_survival: Probability | None = Field(
        default=None, description="At the horizon, for a linear predictor of 0."
    )
    results: Name | None = Field(
        default=None, description="The results.json of an earlier study, whose model is validated."
    )
    results_model: Name | None = Field(
        default=None, description="Which model of those results, if it is not the first."
    )
    estimator: Name | None = Field(
        default=None, description="The class of an object passed from Python; set by the API."
    )

    @property
    def flexible(self) -> bool:
        """Whether its fit can learn rows by heart. The bootstrap misjudges such a model, so it gets none."""
        return bool(self.predictors and (self.method == "tree" or self.estimator))


class Validation(Section):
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


class Decision(Section):
    cutoffs: list[Probability] | None = Field(
        default=None, max_length=limits.CUTOFFS, description="Risks at or above which a prediction is positive."
    )
    bands: list[Probability] = Field(
        default=[], max_length=limits.CUTOFFS, description="The limits between risk bands."
    )


class Criterion(Section):
    model: Name | None = Field(default=None, description="Needed when the study has several models.")
    sample: Name = Field(description="An external sample, or a method of internal validation.")
    measure: Name
    at: Probability | None = Field(default=None, description="The cut-off.")
    group: Name | None = Field(default=None, description="column=level, or pooled.")
    against: Name | None = Field(default=None, description="Judge the difference from this model.")
    min: Number | None = None
    max: Number | None = None
    on: Literal["interval", "estimate"] = "interval"


class Style(Section):
    """House style. It changes no number."""

    paper: Literal["A4", "Letter"] = Field(default="A4", description="The paper size: A4 or Letter.")
    logo: Name | None = Field(default=None, description="An image for the head of page one.")
    css: Name | None = Field(default=None, description="A style sheet, applied after the built-in one.")
    templates: Name | None = Field(
        default=None, description="A folder of Jinja templates that override the built-in ones."
    )


class Study(Section):
    title: str | None = Field(default=None, description="The title of the report.")
    about: About = Field(default=About(), description="What only the author knows, such as authors or intended_use.")
    data: Data
    outcome: Outcome
    model: list[Model] = Field(min_length=1, max_length=limits.MODELS)
    validation: Validation = Validation()
    decision: Decision = Decision()
    criterion: list[Criterion] = Field(
        default=[], description="An acceptance criterion: sample, measure, and min or max."
    )
    style: Style = Style()

    def model_of(self, criterion: Criterion) -> str:
        return criterion.model or self.model[0].name

    def with_paths(self, change: Callable[[str], str]) -> "Study":
        """With every path changed."""
        content = self.model_dump(exclude_unset=True, exclude_none=True)
        sources = [content["data"].get("development", {}), *content["data"].get("external", {}).values()]
        places = [(each, "path") for each in sources] + [(each, "results") for each in content["model"]]
        for table, key in places + [(content.get("style", {}), key) for key in ("logo", "css", "templates")]:
            if key in table:
                table[key] = change(table[key])
        return Study.model_validate(content)
