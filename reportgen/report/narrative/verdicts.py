"""What the findings concluded about a model in a sample, in a form that sentences can group."""

from dataclasses import dataclass
from typing import Any, Literal

from reportgen.findings.discrimination import ranks_subjects
from reportgen.findings.judged import Judged
from reportgen.findings.tolerance import Bounded
from reportgen.findings.yes_no import youden_index
from reportgen.prose.speaker import Prose
from reportgen.prose.text import Text
from reportgen.results.analyses import PooledEstimate
from reportgen.results.judgements import Finding
from reportgen.results.tables import Results

Agreement = Literal["close", "adequate", "slight", "cautious", "faulty", "suspected", "inconclusive"]
Ranking = Literal["reversed", "useless", "unproven", "shown"]

GOOD: tuple[Agreement, ...] = ("close", "adequate", "slight", "cautious")


@dataclass(frozen=True)
class CalibrationVerdict:
    agreement: Agreement
    faults: tuple[str, ...] = ()  # as the findings name them
    wide: tuple[str, ...] = ()  # the measures whose intervals leave it inconclusive

    def predicate(self, prose: Prose, has_verb: bool = True) -> Text:
        """'agreed with those observed', or 'were too low on average'; if inconclusive, a whole clause."""
        faults = prose.words(prose.say(f"narrative.fault.{each}") for each in self.faults)
        return prose.say(f"narrative.calibration.{self.agreement}", faults=faults, wide=self.wide, has_verb=has_verb)


def found(results: Results, model: str, sample: str | None, *codes: str) -> Finding | None:
    return next((each for each in results.rows(Finding, model=model, sample=sample) if each.code in codes), None)


def calibration_verdict(results: Results, model: str, sample: str | None) -> CalibrationVerdict | None:
    """Only an independent sample has one. A `sample` of None means all of them pooled."""
    if finding := found(results, model, sample, "miscalibrated"):
        return CalibrationVerdict("faulty", _names(finding.values.get("faults", ())))
    if finding := found(results, model, sample, "calibration_inconclusive"):
        faults = _names(finding.values.get("faults", ()))
        wide = tuple(each["name"] for each in finding.values.get("measures", ()))
        return CalibrationVerdict("suspected" if faults else "inconclusive", faults, wide)
    if finding := found(results, model, sample, "cautious"):
        return CalibrationVerdict(
            "cautious" if finding.values["is_sure"] else "suspected", _names(finding.values["faults"])
        )
    if found(results, model, sample, "calibration_close"):
        return CalibrationVerdict("close")
    if finding := found(results, model, sample, "carries_over", "calibration_acceptable"):
        faults = _names(finding.values.get("slight", ()))
        return CalibrationVerdict("slight" if faults else "adequate", faults)
    return None


def agrees_only_when_pooled(results: Results, model: str) -> bool:
    """Whether no sample settles calibration alone, while the pooled intervals meet what is asked of a single one."""
    samples = results.external_samples
    verdicts = [calibration_verdict(results, model, each) for each in samples]
    if not samples or any(each is None or each.agreement not in ("suspected", "inconclusive") for each in verdicts):
        return False
    pooled = {row.name: Bounded.of(row) for row in results.rows(PooledEstimate, model=model)}
    return all(
        (row := pooled.get(name)) and tolerance.admits(row.estimate) and tolerance.doubled().holds(row)
        for name, tolerance in Judged(results, results.model(model), samples[0]).tolerances.items()
    )


def _names(faults: list[dict[str, Any]]) -> tuple[str, ...]:
    return tuple(each["fault"] for each in faults)


def _verdict_on_test(results: Results, model: str, sample: str) -> Ranking | None:
    if finding := found(results, model, sample, "uninformative_test"):
        return "reversed" if finding.severity == "serious" else "unproven"
    return "shown" if youden_index(Judged(results, results.model(model), sample)) else None


def ranking_verdict(results: Results, model: str, sample: str) -> Ranking | None:
    if not results.model(model).has_ranking:
        return _verdict_on_test(results, model, sample)
    if found(results, model, sample, "worse_than_chance"):
        return "reversed"
    if finding := found(results, model, sample, "no_better_than_chance"):
        return "useless" if finding.severity == "serious" else "unproven"
    return "shown" if ranks_subjects(Judged(results, results.model(model), sample)) else None
