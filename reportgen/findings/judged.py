"""One model in one sample, as the rules look at it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from reportgen.findings.tolerance import Bounded, Tolerance
from reportgen.results.judgements import Finding, Severity
from reportgen.results.models import ModelSummary
from reportgen.results.performance import CurvePoint, Estimate
from reportgen.results.samples import Characteristic
from reportgen.results.tables import Results, RowType
from reportgen.study.validation_methods import SPLIT, ValidationMethod, method_of

SLOPE = Tolerance(ideal=1, low=0.8, high=1.25)
RATIO = Tolerance(ideal=1, low=0.9, high=1 / 0.9, is_ratio=True)
MEAN_ERROR = 0.1  # in standard deviations of the outcome


@dataclass(frozen=True)
class Judged:
    results: Results
    model: ModelSummary
    sample: str

    @property
    def method(self) -> ValidationMethod:
        return method_of(self.sample)

    def at(self, sample: str) -> "Judged":
        return replace(self, sample=sample)

    def row(self, name: str, at: float | None = None, group: str | None = None) -> Estimate | None:
        return self.results.measure(self.model.name, self.sample, name, at, group)

    def measure(self, name: str, at: float | None = None, group: str | None = None) -> Bounded | None:
        """If it has an estimate and an interval."""
        return Bounded.of(self.row(name, at, group))

    def rows(self, kind: type[RowType], /, **wanted: object) -> list[RowType]:
        return self.results.rows(kind, model=self.model.name, sample=self.sample, **wanted)

    def curve(self, name: str) -> list[CurvePoint]:
        return self.results.curve(self.model.name, self.sample, name)

    def finding(self, code: str, severity: Severity, /, **values: object) -> Finding:
        return Finding(code=code, severity=severity, model=self.model.name, sample=self.sample, values=values)

    @property
    def outcome_spread(self) -> float:
        """The outcome's standard deviation."""
        outcome = self.results.outcome
        data = self.results.sample(self.sample)
        if outcome.traits.is_risk:
            risk = data.observed or 0
            return max(risk * (1 - risk), 0) ** 0.5
        described = self.results.rows(Characteristic, sample=data.sample, column=outcome.column, level=None)
        return max((each.sd or 0 for each in described), default=0)

    @property
    def tolerances(self) -> dict[str, Tolerance]:
        """For the calibration slope, and for the measure of whether predictions are right on average."""
        traits = self.results.outcome.traits
        if self.results.definition(traits.level).ideal == RATIO.ideal:
            return {traits.slope: SLOPE, traits.level: RATIO}
        limit = MEAN_ERROR * self.outcome_spread
        return {traits.slope: SLOPE, traits.level: Tolerance(ideal=0, low=-limit, high=limit)}


def in_sample(results: Results, sample: str) -> Iterator[Judged]:
    return (Judged(results, model, sample) for model in results.own_models)


def evidence(results: Results) -> Iterator[Judged]:
    """Each model in each sample that page one leads with."""
    return (Judged(results, model, sample) for model in results.own_models for sample in model.evidence)


def tested_in(results: Results, model: ModelSummary) -> list[Judged]:
    """The model's evidence, and a split that the author gave: unlike a random one, it can differ from the rest."""
    samples = list(model.evidence)
    is_given = isinstance(results.study.validation.split, str)
    if is_given and SPLIT not in samples and results.was_evaluated(model.name, SPLIT):
        samples.append(SPLIT)
    return [Judged(results, model, sample) for sample in samples]
