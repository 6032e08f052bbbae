"""Phrases that findings share."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from reportgen.prose.formatting import digits_for, interval, model_name, number, place, sentence
from reportgen.results.judgements import Finding, Severity
from reportgen.results.models import ModelSummary
from reportgen.results.performance import Estimate
from reportgen.results.samples import Characteristic, SampleSummary
from reportgen.results.tables import Results

_SHORT = {"calibration_slope": "slope", "calibration_intercept": "intercept", "oe_ratio": "O/E", "c": "c"}


def measure_label(results: Results, name: str) -> str:
    label = _SHORT.get(name) or results.definition(name).label
    return label.lower() if label[1:].islower() and not label.startswith(("Brier", "Uno", "Gini", "E", "R²")) else label


def outcome_spread(results: Results, sample: str) -> float:
    """The outcome's standard deviation."""
    if results.outcome.link != "identity":
        risk = results.rows(SampleSummary, sample=sample)[0].observed
        return (risk * (1 - risk)) ** 0.5
    described = results.rows(Characteristic, sample=sample, column=results.outcome.column, level=None)
    return described[0].sd or 0 if described else 0


def quoted(results: Results, row: Estimate) -> str:
    """'slope 0.74, 0.50 to 0.98'."""
    digits = results.definition(row.name).digits
    parts = (
        f"{measure_label(results, row.name)} {number(row.estimate, digits_for(row, digits))}",
        interval(row, digits),
    )
    return ", ".join(filter(None, parts))


@dataclass(frozen=True)
class Judged:
    """One model in one sample."""

    results: Results
    model: ModelSummary
    sample: str

    @property
    def subject(self) -> str:
        return "the model" if len(self.results.own_models) == 1 else model_name(self.model.name)

    @property
    def place(self) -> str:
        return place(self.sample)

    def measure(self, name: str) -> Any:
        """The row, if it has an estimate and an interval."""
        row = self.results.measure(self.model.name, self.sample, name)
        return row if row and None not in (row.estimate, row.lower, row.upper) else None

    def quote(self, *rows: Estimate | None) -> str:
        return "; ".join(quoted(self.results, row) for row in rows if row)

    def rows(self, table: type, **wanted: object) -> list[Any]:
        return self.results.rows(table, model=self.model.name, sample=self.sample, **wanted)

    def finding(self, code: str, severity: Severity, text: str) -> Finding:
        return Finding(code=code, severity=severity, model=self.model.name, sample=self.sample, text=sentence(text))


def evidence(results: Results) -> Iterator[Judged]:
    return (Judged(results, model, sample) for model in results.own_models for sample in model.evidence)


def in_sample(results: Results, sample: str) -> Iterator[Judged]:
    return (Judged(results, model, sample) for model in results.own_models)
