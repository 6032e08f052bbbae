"""The few findings that page one and the terminal show."""

from collections.abc import Sequence

from reportgen.results.judgements import Finding
from reportgen.results.tables import Results

FEWEST_FINDINGS, MOST_FINDINGS = 3, 5
_CALIBRATION_VERDICTS = ("miscalibrated", "calibration_close", "carries_over", "calibration_inconclusive")


def leading_findings(results: Results, most: int = MOST_FINDINGS) -> list[Finding]:
    """The first model's verdicts on calibration, then the worst of the rest, with no code twice while others wait."""
    first = results.models[0].name
    chosen = [each for each in results.rows(Finding, model=first) if each.code in _CALIBRATION_VERDICTS][:MOST_FINDINGS]
    waiting = _by_claim(results.findings, first)
    for finding in waiting:
        if len(chosen) < most and finding.code not in {each.code for each in chosen}:
            chosen.append(finding)
    chosen += [each for each in waiting if each not in chosen][: max(0, FEWEST_FINDINGS - len(chosen))]
    return sorted(chosen, key=results.findings.index)


def _by_claim(findings: Sequence[Finding], first: str) -> list[Finding]:
    """Faults of the first model and the data, one serious fault of another model, notes on the first, the rest."""
    own = [each for each in findings if each.model in (first, None) or each.code == "comparison"]
    others = [each for each in findings if each not in own]
    faults = [each for each in own if each.severity != "note"] + [
        each for each in others[:1] if each.severity == "serious"
    ]
    return [*faults, *(each for each in (*own, *others) if each not in faults)]
