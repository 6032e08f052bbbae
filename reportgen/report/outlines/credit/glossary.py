"""The terms of a bank's report."""

from collections.abc import Iterator

from reportgen.prose.speaker import Prose
from reportgen.report.document import Section
from reportgen.report.sections.closing.appendices import glossary_of
from reportgen.results.chosen import chosen_measures

_ALWAYS_SHOWN = ("gini", "c", "c_uno", "auc", "ks", "oe_ratio", "calibration_slope", "brier")


def glossary_section(prose: Prose) -> Iterator[Section]:
    results = prose.results
    shown = {*_ALWAYS_SHOWN, *chosen_measures(results).names, *(each.measure for each in results.criteria)}
    names = dict.fromkeys(row.name for row in results.measures if row.name in shown)
    entries = [(prose.label(name), prose.meaning(name)) for name in names]
    terms = {"pd": True, "psi": results.shifts, "cusum": results.cusum, "herfindahl": results.concentration}
    for term in (term for term, is_used in terms.items() if is_used):
        entries.append((prose.plain(f"credit.glossary.{term}.term"), prose.plain(f"credit.glossary.{term}.meaning")))
    yield glossary_of(prose, entries)
