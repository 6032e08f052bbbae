"""The headline table and the findings, as plain text."""

import textwrap
from collections.abc import Iterator

from reportgen.prose.formatting import ABSENT, count, sample_name, with_interval
from reportgen.report.leading import leading_findings
from reportgen.results.tables import Results

_WIDTH = 100


def printable(text: str) -> str:
    """Users' text must not steer the terminal."""
    return "".join(character if character.isprintable() or character == "\n" else " " for character in text)


def summary(results: Results) -> str:
    parts = (
        _samples(results),
        *(_table(results, model.name, model.evidence) for model in results.models if model.evidence),
        _findings(results),
        _criteria(results),
    )
    return printable("\n\n".join(filter(None, map("\n".join, parts))))


def _samples(results: Results) -> Iterator[str]:
    yield from filter(None, [results.provenance.study.get("title")])
    for each in results.samples:
        events = "" if each.events is None else f", {count(each.events, 'event')}"
        yield f"{sample_name(each.sample)}: {each.used:,} of {count(each.rows, 'row')} used{events}"


def _table(results: Results, model: str, samples: tuple[str, ...]) -> Iterator[str]:
    lines = [[f"{model} (95% intervals)", *map(sample_name, samples)]]
    for definition in map(results.definition, results.outcome.headline):
        rows = (results.measure(model, sample, definition.name) for sample in samples)
        lines.append(
            [f"  {definition.label}", *(with_interval(row, definition.digits) if row else ABSENT for row in rows)]
        )
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return ("   ".join(cell.ljust(width) for cell, width in zip(line, widths, strict=True)).rstrip() for line in lines)


def _findings(results: Results) -> Iterator[str]:
    leading = leading_findings(results)
    for finding in leading:
        yield textwrap.fill(finding.text, _WIDTH, initial_indent=f"{finding.severity:<9}", subsequent_indent=" " * 9)
    if (more := len(results.findings) - len(leading)) > 0:
        yield f"{'':9}… and {more} more in the report."


def _criteria(results: Results) -> Iterator[str]:
    for each in results.criteria:
        what = " ".join(
            filter(
                None,
                [
                    each.measure,
                    f"at {each.at:g}" if each.at else None,
                    each.group,
                    each.against and f"less {each.against}",
                ],
            )
        )
        limits = " and ".join(
            f"{word} {limit:g}" for word, limit in (("at least", each.min), ("at most", each.max)) if limit is not None
        )
        yield f"Criterion {each.verdict.replace('_', ' ')}: {each.model}, {sample_name(each.sample)}, {what} {limits}"
