"""A model in the results.json of an earlier study."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from reportgen import limits
from reportgen.data.coding import canonical
from reportgen.data.needs import Needs
from reportgen.data.samples import Samples
from reportgen.errors import InputError, listing, setting
from reportgen.models.base import Model
from reportgen.models.fixed import ColumnPredictor
from reportgen.models.sources.base import Modelled, StudyModel
from reportgen.models.stored import StoredModel, read_stored_model, underlying
from reportgen.results.provenance import Input, stored_model_role
from reportgen.study import schema
from reportgen.study.inputs import read_bytes


@dataclass(frozen=True)
class StoredSource(StudyModel):
    stored: StoredModel
    file: Input

    @classmethod
    def read(cls, study: schema.Study, settings: schema.ModelSettings, path: Path) -> "StoredSource":
        content = read_bytes(path, limits.RESULTS_BYTES)
        stored = read_stored_model(content, path.name, settings.results_model, study.data.as_is)
        file = Input(role=stored_model_role(settings.name), name=path.name, sha256=hashlib.sha256(content).hexdigest())
        return cls(study, settings, stored, file)

    @property
    def needs(self) -> Needs:
        has_predictors = not isinstance(underlying(self.stored.predictor), ColumnPredictor)
        if self.study.data.missing == "multiple" and has_predictors:
            return replace(self.stored.needs, imputes=True)
        return self.stored.needs

    def check(self, outcome: Modelled, event: str | None, other_values: set[str]) -> None:
        was = self.stored.outcome
        subject = f'Model "{self.settings.name}" was stored for'
        known = self.stored.by_horizon
        if was.link != outcome.link.name or not set(self.study.outcome.horizons) <= set(known):
            times = [f"{each:g}" for each in reversed(list(known)) if each]
            when = f" at the horizon{'s' if times[1:] else ''} {listing(times, len(times), quote='')}" if times else ""
            raise InputError(
                f"{subject} a {was.type} outcome{when}: validate it on the same kind of outcome and horizon."
            )
        events = was.events or filter(None, [was.event])
        if set(map(canonical, events)) & (other_values - {canonical(event)}):
            raise InputError(
                f'{subject} the event "{was.event}", but here the event is "{event}": correct {setting("event")}, '
                "or code the outcome as it was coded then."
            )

    def build(self, outcome: Modelled, samples: Samples) -> Model:
        predictor = self.stored.by_horizon.get(self.horizon, self.stored.predictor)
        return Model(self.summary("stored", self.file.name, predictor), predictor)

    def files(self) -> Sequence[Input]:
        return [self.file]
