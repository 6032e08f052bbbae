"""What the pipeline knows of a model before it is built."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Protocol, Self

from reportgen.data.needs import Needs
from reportgen.data.predictions import Link
from reportgen.data.samples import Samples
from reportgen.models.base import Model, Predictor
from reportgen.models.families import Family
from reportgen.models.objects.values import Rows
from reportgen.results.models import ModelSummary
from reportgen.results.provenance import Input
from reportgen.study import schema


class Modelled(Protocol):
    """What models need to know of a type of outcome."""

    @property
    def name(self) -> str: ...

    @property
    def link(self) -> Link: ...

    @property
    def families(self) -> Mapping[str, Family]: ...

    @property
    def default_method(self) -> str: ...


class ModelSource(Protocol):
    """The pipeline calls the methods in this order. Those with a body here are for a source to override at need."""

    study: schema.Study
    settings: schema.ModelSettings

    @property
    def needs(self) -> Needs: ...

    def with_development(self, rows: Rows) -> Self:
        """Once the development data are read, and before the other files are."""
        return self

    def check(self, outcome: Modelled, event: str | None, other_values: set[str]) -> None:
        """Refuse an outcome that it does not suit."""
        return

    def tolerated_gaps(self, outcome: Modelled, tables: Mapping[str, Rows]) -> Sequence[str]:
        """The columns whose missing values it deals with itself, so that they cost no rows."""
        return ()

    def build(self, outcome: Modelled, samples: Samples) -> Model: ...

    def at(self, horizon: float | None) -> Self:
        """The same model, to be built for this one of the study's horizons. One that is fitted here serves them all."""
        ...

    def files(self) -> Sequence[Input]:
        """Those that it was read from."""
        return ()

    def versions(self) -> Mapping[str, str]:
        """Of the libraries that it brings with it."""
        return {}

    def on_complete_rows(self, name: str) -> Self:
        """The same model under another name, for rows in which nothing is to be imputed."""
        ...


@dataclass(frozen=True)
class StudyModel(ModelSource):
    """What the sources share."""

    study: schema.Study
    settings: schema.ModelSettings
    earlier_horizon: float | None = field(default=None, kw_only=True)

    def at(self, horizon: float | None) -> Self:
        return replace(self, earlier_horizon=horizon)

    @property
    def horizon(self) -> float | None:
        return self.earlier_horizon or self.study.outcome.leading_horizon

    @property
    def baseline_survival(self) -> float | None:
        return self.study.for_horizon(self.settings.baseline_survival, self.horizon)

    def on_complete_rows(self, name: str) -> Self:
        study = self.study.with_data(missing="complete-case")
        return replace(self, study=study, settings=self.settings.model_copy(update={"name": name}))

    def summary(self, method: str, source: str, predictor: Predictor) -> ModelSummary:
        return ModelSummary(
            name=self.settings.name,
            method=method,
            source=source,
            fixed=not self.needs.fitted,
            gives=self.settings.gives,
            higher=self.settings.higher or "riskier",
            flexible=self.settings.flexible,
            columns=tuple(predictor.columns),
            predictor=predictor.to_dict(),
            libraries=tuple(self.versions()),
        )
