"""The headline table and the findings, as plain text."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from reportgen.prose.formatting import ABSENT
from reportgen.report.printed import DOUBT, leading_findings, printed_findings
from reportgen.results.chosen import MeasureKey, chosen_measures, page_one_measures
from reportgen.results.models import ModelSummary
from reportgen.results.tables import Results

if TYPE_CHECKING:
    from reportgen.prose.speaker import Prose

_WIDTH = 100
_AT_EARLIER_HORIZONS = ("auc", "oe_ratio")
_LEAST_INDENT = 9


def printable(text: str) -> str:
    """Users' text must not steer the terminal."""
    return "".join(character if character.isprintable() or character == "\n" else " " for character in text)


def summary(results: Results, templates: Path | None = None) -> str:
    """`templates` is the house's folder."""
    from reportgen.prose.speaker import Prose  # late, so that `--help` does not load Jinja

    prose = Prose(results, templates)
    tables = [_table(prose, model) for model in results.models if model.evidence]
    parts = ["\n".join(lines) for lines in (_samples(prose), *tables, _findings(prose), _criteria(prose))]
    return printable("\n\n".join(filter(None, parts)))


def _samples(prose: Prose) -> Iterator[str]:
    if title := prose.results.study.title:
        yield title
    for sample in prose.results.samples:
        yield prose.plain("terminal.sample", sample=sample)


def _measures(results: Results, model: ModelSummary) -> list[MeasureKey]:
    if model.has_calibration and model.target_cutoff is None and chosen_measures(results).is_default:
        return [MeasureKey(name) for name in results.outcome.headline]
    return page_one_measures(results, model)


def _table(prose: Prose, model: ModelSummary) -> Iterator[str]:
    lines = [[prose.plain("terminal.model", model=model.name), *map(prose.sample_name, model.evidence)]]
    for name, at in _measures(prose.results, model):
        rows = (prose.results.measure(model.name, sample, name, at) for sample in model.evidence)
        lines.append([f"  {prose.label(name, at)}", *(prose.with_interval(row) if row else ABSENT for row in rows)])
    for horizon in reversed(prose.results.outcome.horizons[:-1]):
        for name in _AT_EARLIER_HORIZONS:
            rows = (prose.results.at(horizon).measure(model.name, sample, name) for sample in model.evidence)
            if any(cells := [prose.with_interval(row) if row else "" for row in rows]):
                lines.append([f"  {prose.plain('horizons.at', value=prose.label(name), time=horizon)}", *cells])
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        yield "   ".join(cell.ljust(width) for cell, width in zip(line, widths, strict=True)).rstrip()


def _findings(prose: Prose) -> Iterator[str]:
    findings = printed_findings(prose)
    leading = leading_findings(findings)
    shown = [each for each in findings if each in leading or each.code == DOUBT]
    lines = [(prose.plain(f"furniture.marker.{each.severity}"), each.text) for each in shown]
    if more := len(findings) - len(shown):
        lines.append(("", prose.plain("terminal.more", number=more)))
    return _marked(lines)


def _criteria(prose: Prose) -> Iterator[str]:
    """In the words of page one, the worst first."""
    if not prose.results.criteria:
        return
    from reportgen.report.sections.page_one.criteria_front import criteria_in_full  # late, as few studies have any

    lines = [(prose.plain(f"criteria.light.{ruling}"), text) for ruling, text in criteria_in_full(prose)]
    yield prose.plain("conclusions.criteria.heading")
    yield from _marked(lines)


def _marked(lines: Sequence[tuple[str, str]]) -> Iterator[str]:
    """Each text hangs beside its marker."""
    indent = max([_LEAST_INDENT, *(len(marker) + 2 for marker, _ in lines)])
    for marker, text in lines:
        yield textwrap.fill(text, _WIDTH, initial_indent=marker.lower().ljust(indent), subsequent_indent=" " * indent)
