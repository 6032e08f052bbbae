"""The `[data]` table of a study: the files, and how they become samples."""

import datetime
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field, StrictInt, model_validator
from pydantic_core import PydanticCustomError

from reportgen import limits
from reportgen.study.basics import (
    NO_FLAG,
    Expressions,
    Flag,
    Name,
    Number,
    StudyTable,
    Value,
    Values,
    as_level,
    listed,
)
from reportgen.study.sampling import SamplingSettings
from reportgen.study.validation_methods import DEVELOPMENT

Missing = Literal["complete-case", "impute", "multiple"]
DateOrder = Literal["day-first", "month-first"]
Levels = Values | Annotated[dict[Name, Value | Values], Field(min_length=1)]  # in order


def _as_day(given: object) -> str:
    try:
        return datetime.date.fromisoformat(str(given)).isoformat()
    except ValueError:
        raise PydanticCustomError("day", "Input should be a date such as 1899-12-30") from None


Day = Annotated[str, BeforeValidator(_as_day)]


class Source(StudyTable):
    """A data file, or some of its rows."""

    path: Annotated[Name | None, NO_FLAG] = Field(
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
    sampling: Annotated[SamplingSettings | None, Flag("[SAMPLE:]KEY=VALUE", named="sampling_in")] = Field(
        default=None, description="The sampling of one file, in place of the study's. An empty one means none."
    )

    def within(self, other: "Source") -> "Source":
        """In the other's file, which is read as it is there unless this source says otherwise."""
        own = {key: value for key, value in self if value is not None}
        return other.model_copy(update=own | {"where": self.where, "derive": other.derive | self.derive})


def _as_source(value: object) -> object:
    return {"path": value} if isinstance(value, str) else value


File = Annotated[Source, BeforeValidator(_as_source, json_schema_input_type=Source | str)]


class Data(StudyTable):
    development: Annotated[File | None, NO_FLAG] = Field(
        default=None, description="The data that models are fitted to."
    )
    external: Annotated[dict[Name, File], Flag("NAME=FILE")] = Field(
        default={}, description="Validation samples, by name."
    )
    id: Name | None = Field(default=None, description="The column that tells which rows belong to one subject.")
    id_within: Name | None = Field(default=None, description="The column of sites, if each numbers its ids anew.")
    cluster: Name | None = Field(default=None, description="The column of centres, for performance in each.")
    period: Name | None = Field(default=None, description="The column of periods, for performance over time.")
    grade: Name | None = Field(default=None, description="The column of rating grades, for a back-test of each.")
    previous: Annotated[Name | None, Flag("FILE")] = Field(
        default=None, description="An earlier results.json or report, whose numbers stand beside today's."
    )
    sampling: Annotated[SamplingSettings | None, Flag("KEY=VALUE")] = Field(
        default=None, description="How the rows were drawn: columns of weights, strata and units, or a prevalence."
    )
    reference: Annotated[dict[str, Value], Flag("COLUMN=LEVEL")] = Field(
        default={}, description="Reference levels, by column."
    )
    labels: Annotated[dict[str, str], Flag("COLUMN=TEXT", "--label")] = Field(
        default={}, description="How the report names columns."
    )
    subgroups: Annotated[list[Name], Flag("COLUMN", "--subgroup")] = Field(
        default=[], description="Columns for performance by level."
    )
    missing: Missing = Field(
        default="complete-case", description="For missing predictors: complete-case, multiple (imputation) or impute."
    )
    imputations: Annotated[StrictInt, Field(ge=2, le=limits.IMPUTATIONS)] | None = Field(
        default=None,
        description="The number of imputed sets: 20, or the percentage of incomplete rows if that is more.",
    )
    imputed_sets: Annotated[Name | None, Flag("COLUMN")] = Field(
        default=None, description="The column that numbers the sets in a file of stacked imputations, such as .imp."
    )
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

    @model_validator(mode="before")
    @classmethod
    def _analysing_given_sets(cls, given: object) -> object:
        has_sets = isinstance(given, dict) and given.get("imputed_sets")
        return {"missing": "multiple", **given} if has_sets else given  # type: ignore[dict-item]

    @property
    def sources(self) -> dict[str, Source]:
        """By the name of the sample, development first, each with the file that it is read from."""
        if self.development is None:
            return dict(self.external)
        external = {name: each if each.path else each.within(self.development) for name, each in self.external.items()}
        return {DEVELOPMENT: self.development, **external}

    def path_of(self, sample: str) -> str:
        return str(self.sources[sample].path)

    def sampling_of(self, sample: str) -> SamplingSettings | None:
        """None for a simple random sample."""
        own = self.sources[sample].sampling
        sampling = self.sampling if own is None else own
        return None if sampling is None or sampling.is_empty else sampling

    @property
    def samplings(self) -> dict[str, SamplingSettings]:
        """Of the samples that have one."""
        return {name: sampling for name in self.sources if (sampling := self.sampling_of(name))}

    @property
    def is_over_time(self) -> bool:
        """Whether the study says that some of its data came later than others."""
        return bool(self.period or self.previous)

    @property
    def is_fit_sampled(self) -> bool:
        """Whether models are fitted under a sampling design."""
        return DEVELOPMENT in self.samplings

    @property
    def weighted(self) -> list[str]:
        """The samples whose design has weights."""
        return [name for name, sampling in self.samplings.items() if sampling.has_weights]

    @property
    def is_fit_weighted(self) -> bool:
        return DEVELOPMENT in self.weighted

    @property
    def is_validation_weighted(self) -> bool:
        """Whether every external sample is."""
        return set(self.external) <= set(self.weighted)

    @property
    def is_all_sampled(self) -> bool:
        return len(self.samplings) == len(self.sources)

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
        named = {"grade": self.grade, "period": self.period, "cluster": self.cluster}
        return columns | {column: key for key, column in named.items() if column}
