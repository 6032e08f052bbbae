"""The few findings that page one and the terminal show."""

from collections.abc import Iterator, Sequence

from reportgen.results.judgements import Finding
from reportgen.results.tables import Results

FEWEST_FINDINGS = 3
MOST_FINDINGS = 5
MOST_SERIOUS = 8  # of the first model and the data, which may take more room than the others
_VERDICTS = ("calibration_close", "calibration_acceptable", "carries_over", "calibration_inconclusive")


def leading_findings(results: Results, most: int = MOST_FINDINGS) -> list[Finding]:
    """What is serious about the first model and the data; then, while there is room, what claims it best."""
    first = results.models[0].name
    own = [each for each in results.findings if each.model in (first, None) or each.code == "comparison"]
    others = [each for each in results.findings if each not in own]
    chosen = _each_code_first([each for each in own if each.severity == "serious"])[:MOST_SERIOUS]
    chosen += _verdicts(own, first)[: max(most - len(chosen), 0)]
    waiting = list(_by_claim(own, others))
    for finding in waiting:
        if len(chosen) < most and finding.code not in {each.code for each in chosen}:
            chosen.append(finding)
    for finding in waiting:
        if len(chosen) < FEWEST_FINDINGS and finding not in chosen:
            chosen.append(finding)
    return sorted(chosen, key=results.findings.index)


def _each_code_first(findings: Sequence[Finding]) -> list[Finding]:
    """So that a fault which many samples show hides no other."""
    firsts = list({each.code: each for each in reversed(findings)}.values())
    return firsts + [each for each in findings if each not in firsts]


def _verdicts(findings: Sequence[Finding], model: str) -> list[Finding]:
    """On calibration where it is not faulted: one for each of a few samples, or the pooled one for many."""
    own = [each for each in findings if each.model == model]
    verdicts = [each for each in own if each.code in _VERDICTS]
    if len(verdicts) <= FEWEST_FINDINGS:
        return verdicts
    return [each for each in own if each.code == "pooled_performance"]


def _by_claim(own: Sequence[Finding], others: Sequence[Finding]) -> Iterator[Finding]:
    yield from (each for each in own if each.severity == "warning")
    yield from (each for each in others[:1] if each.severity == "serious")
    yield from own
    yield from others
