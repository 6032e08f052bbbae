"""An earlier run, whose numbers stand beside today's. It may come from anyone: only numbers and names are read."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, TypeVar

from pydantic import BaseModel, ConfigDict, Field

from reportgen import limits
from reportgen.data.coding import canonical
from reportgen.errors import InputError, setting
from reportgen.results.monitoring import BackTest, Concentration, PreviousRun
from reportgen.results.outcome import OutcomeSummary
from reportgen.results.performance import Band, Estimate
from reportgen.results.provenance import PREVIOUS_ROLE, Input, Provenance
from reportgen.results.row import AtHorizon
from reportgen.results.samples import Shift
from reportgen.results.tables import Results
from reportgen.results.values import ValuePlace, Values, values_of
from reportgen.results.written import is_as_sealed, malformed, read_written, refusing_malformed
from reportgen.study.validation_methods import DEVELOPMENT, label_of, method_of

_LONGEST_NAME = 1_000
_LONGEST_VERSION = 40
_Name = Annotated[str, Field(max_length=_LONGEST_NAME)]
Timed = TypeVar("Timed", bound=AtHorizon)


class _Written(BaseModel):
    model_config = ConfigDict(strict=True, frozen=True, allow_inf_nan=False)


class _EarlierOutcome(_Written):
    type: _Name
    column: _Name
    event: _Name | None = None
    events: list[_Name] = []
    horizon: float | None = None
    horizons: list[float] = []
    competing: list[_Name] = []


class _EarlierModel(_Written):
    name: _Name
    parent: _Name | None = None
    evidence: list[_Name] = []


class _EarlierSample(_Written):
    sample: _Name
    horizon: float | None = None
    used: int = Field(ge=0, le=limits.ROWS)
    events: int | None = Field(default=None, ge=0, le=limits.ROWS)
    observed: float | None = None


class _Tables(_Written):
    outcome: _EarlierOutcome
    samples: list[_EarlierSample] = Field(min_length=1)
    models: list[_EarlierModel] = Field(min_length=1)
    measures: list[Estimate]
    shifts: list[Shift] = []
    back_tests: list[BackTest] = []
    bands: list[Band] = []
    concentration: list[Concentration] = []


@dataclass(frozen=True)
class Previous:
    file: Input
    provenance: Provenance
    tables: _Tables
    grade: str | None  # its column of grades

    @classmethod
    def read(cls, name: str, whole: bytes, written: bytes) -> "Previous":
        """`written` is the results.json that the file `whole` is or carries."""
        content, stated = read_written(written, name)
        with refusing_malformed(name):
            is_unchanged = is_as_sealed(content, stated)
            wanted = {key: content[key] for key in _Tables.model_fields if key in content}
            tables = _Tables.model_validate_json(json.dumps(wanted))
            grade = stated.study["data"].get("grade")
        if not is_unchanged:
            raise malformed(name, "has been changed since it was written, so its numbers cannot stand beside today's")
        file = Input(role=PREVIOUS_ROLE, name=name, sha256=hashlib.sha256(whole).hexdigest())
        return cls(file, stated, tables, grade and str(grade))

    def check_outcome(self, now: OutcomeSummary) -> None:
        then = self.tables.outcome
        start = f'"{self.file.name}" is a report on'
        other_file = f"name a run of the same outcome in {setting('previous')}"
        if then.type != now.type:
            raise InputError(f"{start} a {then.type} outcome, and this is on a {now.type} one: {other_file}.")
        if then.column != now.column:
            raise InputError(
                f'{start} the outcome "{then.column}", and this is on "{now.column}": {other_file}. If the column has '
                f"only been renamed, make one of the old name with {setting('derive')}, and name that as the outcome."
            )
        if _codes(then.events or [then.event]) != _codes(now.events or [now.event]):
            raise InputError(
                f'{start} an outcome whose event is "{then.event}", and here it is "{now.event}": {other_file}, or '
                "code the outcome as it was coded then."
            )
        if bool(then.competing) != bool(now.competing):
            which = "with" if then.competing else "without"
            raise InputError(f"{start} an outcome {which} competing events, unlike this one: {other_file}.")
        if now.horizon not in (then.horizon, *then.horizons):
            raise InputError(
                f"{start} the outcome at the horizon {then.horizon}, and this is at {now.horizon}: {other_file} and "
                "horizon."
            )

    def values(self, horizon: float | None) -> Values:
        tables = self.tables

        def at_horizon(rows: Sequence[Timed]) -> list[Timed]:
            """Release 0.1.0 had one horizon, which its rows did not name."""
            return [row for row in rows if (row.horizon or tables.outcome.horizon) == horizon]

        timed = {name: at_horizon(getattr(tables, name)) for name in ("measures", "shifts", "back_tests", "bands")}
        return values_of(tables.model_copy(update=timed), self.grade)

    @property
    def own_models(self) -> list[str]:
        return [each.name for each in self.tables.models if each.parent is None and "/" not in each.name]

    def model_for(self, name: str, todays: Sequence[str]) -> str | None:
        """The one of the same name; else, where each run has only one model, that."""
        earlier = self.own_models
        if name in earlier:
            return name
        return earlier[0] if len(earlier) == len(todays) == 1 else None

    def sample_for(self, sample: str, model: str | None, is_internal: bool) -> str:
        """The one of the same name; else the last that the earlier report went by."""
        if is_internal or any(each.sample == sample for each in self.tables.samples):
            return sample
        evidence = next((each.evidence for each in self.tables.models if each.name == model), [])
        return evidence[-1] if evidence else label_of(self.tables.samples[-1].sample)

    def summary(self, today: Results) -> PreviousRun:
        stated = self.provenance
        horizon = today.outcome.horizon
        model = self.model_for(today.models[0].name, [each.name for each in today.own_models])
        evidence = today.models[0].evidence[-1]
        sample = self.sample_for(evidence, model, method_of(evidence).internal)
        name = DEVELOPMENT if method_of(sample).internal else sample
        data = next(
            (each for each in self.tables.samples if each.sample == name and each.horizon in (None, horizon)), None
        )
        observed = data.observed if data else None
        ratio = self.values(horizon).get(ValuePlace(model, label_of(name), "oe_ratio"))
        return PreviousRun(
            file=self.file.name,
            date=stated.date,
            run_code=stated.run_code,
            release=stated.versions.get("reportgen", "")[:_LONGEST_VERSION],
            sample=name,
            rows=data.used if data else None,
            events=data.events if data else None,
            observed=observed,
            expected=observed / ratio.estimate if observed and ratio and ratio.estimate else None,
        )


def _codes(values: Sequence[str | None]) -> set[str]:
    return {canonical(each) for each in values}
