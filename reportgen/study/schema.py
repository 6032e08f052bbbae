"""The study: everything that a run is asked to do. Importing it loads no numerical library.

A field that is added here is at once a key of the study file, a flag and a Python argument.
"""

import datetime
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import PureWindowsPath
from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, StrictBool, StrictFloat, StrictInt, StrictStr
from pydantic_core import PydanticCustomError

from reportgen import limits
from reportgen.study.about import About
from reportgen.study.validation_methods import DEVELOPMENT

Value = StrictBool | StrictInt | StrictFloat | StrictStr
Number = Annotated[StrictFloat, Field(allow_inf_nan=False)]
Probability = Annotated[Number, Field(gt=0, lt=1)]
Name = Annotated[str, Field(min_length=1)]
Method = Literal["logistic", "linear", "cox", "firth", "ridge", "lasso", "tree"]
LIKELIHOOD_METHODS = ("logistic", "linear", "cox")
OutcomeName = Literal["binary", "continuous", "survival"]
TIMED_OUTCOMES = ("survival",)
OUTCOMES_WITH_EVENTS = ("binary", "survival")
Command = Literal["fit", "score"]
Missing = Literal["complete-case", "impute"]
DateOrder = Literal["day-first", "month-first"]
Values = Annotated[list[Value], Field(min_length=1)]
Expressions = dict[Name, Name]  # in order
Levels = Values | Annotated[dict[Name, Value | Values], Field(min_length=1)]  # in order


def _as_day(given: object) -> str:
    try:
        return datetime.date.fromisoformat(str(given)).isoformat()
    except ValueError:
        raise PydanticCustomError("day", "Input should be a date such as 1899-12-30") from None


Day = Annotated[str, BeforeValidator(_as_day)]


@dataclass(frozen=True)
class Flag:
    """What a field's type does not say about it as a flag and a Python argument."""

    takes: str | None = None  # in the help
    alias: str | None = None
    commands: tuple[Command, ...] = ("fit", "score")  # none, if the commands take it in another way
    several: bool = False  # each value makes a model of its own
    named: str | None = None  # in place of the key, where another table has the same


_FITTING = Flag(commands=("fit",))
_SCORING = Flag(commands=("score",))
_NO_FLAG = Flag(commands=())


def base_name(path: str) -> str:
    """After the last slash of either kind."""
    return PureWindowsPath(path).name or "."


def listed(given: Value | list[Value] | None) -> list[Value]:
    """Of a setting that takes one value or several."""
    if given is None:
        return []
    return given if isinstance(given, list) else [given]


class Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Source(Section):
    """A data file, or some of its rows."""

    path: Annotated[Name | None, _NO_FLAG] = Field(
        default=None,
        description="Relative to the study file. An external sample without one is in the development file.",
    )
    sheet: str | None = Field(
        default=None,
        description="The worksheet, or the data set of a SAS transport file, where the columns leave it open.",
    )
    encoding: str | None = Field(default=None, description="The text encoding, where it is not detected rightly.")
    decimal: Literal[".", ","] | None = Field(
        default=None, description="The decimal mark, where the file leaves it open."
    )
    where: Annotated[Name | None, Flag("[SAMPLE=]CONDITION")] = Field(
        default=None, description="The rows of the file that make the sample. A new name is a sample in the main file."
    )
    derive: Annotated[Expressions, Flag("[SAMPLE:]COLUMN=EXPRESSION", named="derive_in")] = Field(
        default={}, description="Columns of one file only, for its own names and units."
    )

    def within(self, other: "Source") -> "Source":
        """In the other's file, which is read as it is there unless this source says otherwise."""
        own = self.model_dump(exclude_none=True)
        return other.model_copy(update=own | {"where": self.where, "derive": other.derive | self.derive})


def _as_source(value: object) -> object:
    return {"path": value} if isinstance(value, str) else value


File = Annotated[Source, BeforeValidator(_as_source, json_schema_input_type=Source | str)]


def as_level(value: Value) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    return value if isinstance(value, str) else f"{value:.15g}"


class Data(Section):
    development: Annotated[File | None, _NO_FLAG] = Field(
        default=None, description="The data that models are fitted to."
    )
    external: Annotated[dict[Name, File], Flag("NAME=FILE")] = Field(
        default={}, description="Validation samples, by name."
    )
    id: Name | None = Field(default=None, description="The column that tells which rows belong to one subject.")
    id_within: Name | None = Field(default=None, description="The column of sites, if each numbers its ids anew.")
    cluster: Name | None = Field(default=None, description="The column of centres, for performance in each.")
    reference: Annotated[dict[str, Value], Flag("COLUMN=LEVEL")] = Field(
        default={}, description="Reference levels, by column."
    )
    labels: Annotated[dict[str, str], Flag("COLUMN=TEXT", "--label")] = Field(
        default={}, description="How the report names columns."
    )
    subgroups: Annotated[list[Name], Flag("COLUMN", "--subgroup")] = Field(
        default=[], description="Columns for performance by level."
    )
    missing: Missing = Field(default="complete-case", description="For missing predictors: complete-case or impute.")
    missing_codes: Annotated[list[Value] | dict[str, list[Value]], Flag("[COLUMN=]CODE,…", "--missing-code")] = Field(
        default=[], description="Further codes that mean missing."
    )
    as_is: Annotated[list[Name], Flag("COLUMN")] = Field(
        default=[], description="Columns to read as typed: letter case counts, NA is a value, and no value is doubted."
    )
    per: Annotated[dict[Name, Annotated[Number, Field(gt=0)]], Flag("COLUMN=STEP", commands=("fit",))] = Field(
        default={}, description="The step for which a number's effect is stated, in place of its quartiles."
    )
    dates: DateOrder | None = Field(
        default=None, description="day-first or month-first, where no value of a column of dates settles it."
    )
    latest_year: Annotated[StrictInt, Field(ge=1900, le=2199)] | None = Field(
        default=None, description="For years of two digits: the latest year that any date can be in."
    )
    date_origins: Annotated[dict[Name, Day], Flag("COLUMN=YYYY-MM-DD")] = Field(
        default={}, description="For dates that are stored as counts of days: the date of day 0, by column."
    )
    derive: Annotated[Expressions, Flag("COLUMN=EXPRESSION")] = Field(
        default={}, description="Further columns, in order; each may use those before it."
    )
    exclude: Annotated[Expressions, Flag("[REASON=]CONDITION")] = Field(
        default={}, description="Rows to leave out, in order, each under the reason that the report prints."
    )
    levels: Annotated[dict[Name, Levels], Flag("COLUMN=[NAME:]VALUE[|VALUE],…")] = Field(
        default={}, description="The order, names and merges of a column's levels; the first is the reference."
    )
    describe: Annotated[list[Name], Flag("COLUMN")] = Field(
        default=[], description="Further columns for the table of characteristics."
    )

    @property
    def sources(self) -> dict[str, Source]:
        """By the name of the sample, development first, each with the file that it is read from."""
        if self.development is None:
            return dict(self.external)
        external = {name: each if each.path else each.within(self.development) for name, each in self.external.items()}
        return {DEVELOPMENT: self.development, **external}

    def path_of(self, sample: str) -> str:
        return str(self.sources[sample].path)

    def derived_in(self, sample: str) -> dict[str, str]:
        """The file's own derivations, then those of the study that it does not replace."""
        own = self.sources[sample].derive
        return own | {name: text for name, text in self.derive.items() if name not in own}

    def level_names(self, column: str) -> dict[str, list[Value]]:
        """The levels of a column in order, each with the values that it stands for."""
        levels = self.levels[column]
        if isinstance(levels, dict):
            return {name: listed(values) for name, values in levels.items()}
        return {as_level(value): [value] for value in levels}

    @property
    def grouping(self) -> dict[str, str]:
        """The columns that divide a sample, each with the setting that names it."""
        columns = dict.fromkeys(self.subgroups, "subgroups")
        if self.cluster:
            columns[self.cluster] = "cluster"
        return columns


class Outcome(Section):
    column: Annotated[Name, _NO_FLAG] = Field(description="The outcome, or the status of a survival outcome.")
    type: OutcomeName | None = Field(
        default=None, description="binary, continuous or survival; inferred where it is plain."
    )
    event: Value | Values | None = Field(default=None, description="The value that marks the event, or several.")
    time: Annotated[Name | None, _SCORING] = Field(default=None, description="Survival: the column of follow-up times.")
    horizon: Annotated[Number, Field(gt=0)] | None = Field(
        default=None, description="Survival: the time that risks refer to."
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
    def columns(self) -> list[str]:
        return [self.column, *filter(None, [self.time])]


class Model(Section):
    name: Name = Field(default="model", description="How the report names the model.")
    predictors: Annotated[Name | None, _NO_FLAG] = Field(
        default=None, description="The right side of a formula, for a model to be fitted."
    )
    method: Annotated[Method | None, _FITTING] = Field(
        default=None, description="logistic, linear or cox, as suits the outcome; or firth, ridge, lasso or tree."
    )
    select: Annotated[Literal["backward"] | None, _FITTING] = Field(
        default=None, description="backward: select terms by AIC, in every resample too."
    )
    points: Annotated[StrictBool, _FITTING] = Field(
        default=False, description="true: also make a chart of whole-number points, and validate it."
    )
    prediction: Annotated[Name | None, Flag("COLUMN", commands=("score",), several=True)] = Field(
        default=None, description="A column that already holds predictions."
    )
    scale: Annotated[Literal["probability", "percent", "logit"] | None, _SCORING] = Field(
        default=None, description="The scale of that column: probability, percent or logit."
    )
    equation: Annotated[Name | None, _SCORING] = Field(
        default=None, description="The linear predictor of a published model, or its risk."
    )
    baseline_survival: Annotated[Probability | None, _SCORING] = Field(
        default=None, description="At the horizon, for a linear predictor of 0."
    )
    results: Annotated[Name | None, _SCORING] = Field(
        default=None, description="The results.json of an earlier study, whose model is validated."
    )
    results_model: Annotated[Name | None, _SCORING] = Field(
        default=None, description="Which model of those results, if it is not the first."
    )
    estimator: Annotated[Name | None, _NO_FLAG] = Field(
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
    cutoffs: Annotated[list[Probability] | None, Flag("RISK,…", "--cutoff")] = Field(
        default=None, max_length=limits.CUTOFFS, description="Risks at or above which a prediction is positive."
    )
    bands: Annotated[list[Probability], Flag("RISK,…", "--band")] = Field(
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


class SensitivityAnalysis(Section):
    name: Name = Field(description="How the report names the analysis.")
    exclude: Expressions = Field(default={}, description="Further exclusions, after those of the study.")
    missing: Missing | None = Field(default=None, description="Another handling of missing predictors.")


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
    about: Annotated[About, Flag("KEY=TEXT")] = Field(
        default=About(), description="What only the author knows, such as authors or intended_use."
    )
    data: Data
    outcome: Outcome
    model: list[Model] = Field(min_length=1, max_length=limits.MODELS)
    validation: Annotated[Validation, _FITTING] = Validation()
    decision: Decision = Decision()
    criterion: Annotated[list[Criterion], Flag("KEY=VALUE,…")] = Field(
        default=[], description="An acceptance criterion: sample, measure, and min or max."
    )
    sensitivity_analysis: Annotated[list[SensitivityAnalysis], Flag("NAME:REASON=CONDITION")] = Field(
        default=[],
        max_length=limits.SENSITIVITY_ANALYSES,
        description="The whole study again, with a further exclusion or with NAME:missing=METHOD.",
    )
    style: Style = Style()

    def model_of(self, criterion: Criterion) -> str:
        return criterion.model or self.model[0].name

    def with_paths(self, change: Callable[[str], str]) -> "Study":
        """With every path changed."""
        content = self.model_dump(exclude_unset=True, exclude_none=True)
        sources = [content["data"].get("development", {}), *content["data"].get("external", {}).values()]
        places = [(each, "path") for each in sources]
        places += [(each, "results") for each in content["model"]]
        places += [(content.get("style", {}), key) for key in ("logo", "css", "templates")]
        for table, key in places:
            if key in table:
                table[key] = change(table[key])
        return Study.model_validate(content)
