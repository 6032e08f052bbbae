"""Give each finding its sentence."""

from dataclasses import replace

from reportgen.prose.speaker import Prose
from reportgen.results.judgements import Finding
from reportgen.results.tables import Results


def sentence_key(finding: Finding) -> str:
    case = finding.values.get("case")
    return f"findings.{finding.code}.{case}" if case else f"findings.{finding.code}"


def with_sentences(prose: Prose) -> Results:
    """A finding's sentence gets its values, its `model` and its `sample`."""

    def worded(finding: Finding) -> Finding:
        if finding.text:
            return finding
        values = {"model": finding.model, "sample": finding.sample, **finding.values}
        return replace(finding, text=prose.plain(sentence_key(finding), **values))

    return replace(prose.results, findings=tuple(map(worded, prose.results.findings)))
