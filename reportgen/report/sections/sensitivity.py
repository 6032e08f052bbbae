"""The main result beside those of the whole study run again under other choices."""

from collections.abc import Iterator

from reportgen.prose.speaker import Prose
from reportgen.report.document import Section


def sensitivity_section(prose: Prose) -> Iterator[Section]:
    if prose.results.sensitivity_analyses:
        yield Section("sensitivity", prose.plain("sensitivity.heading"))
