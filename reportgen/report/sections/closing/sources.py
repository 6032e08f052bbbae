"""The works that the report cites."""

from collections.abc import Iterator

from reportgen.errors import InputError
from reportgen.prose.speaker import Prose
from reportgen.prose.text import Cite, Text, spans
from reportgen.report.document import Document, References, Section, texts


def references_section(prose: Prose, draft: Document) -> Iterator[Section]:
    """In order of first mention."""
    said = (span for block in draft.blocks for text in texts(block) for span in spans(text))
    cited = dict.fromkeys(key for span in said if isinstance(span, Cite) for key in span.keys)
    entries = tuple((key, _entry(prose, key)) for key in cited)
    if entries:
        yield Section("references", prose.plain("references.heading"), (References(entries),), numbered=False)


def _entry(prose: Prose, source: str) -> Text:
    keys = {part: f"sources.{source}.{part}" for part in ("work", "journal", "issue")}
    if not all(map(prose.has, keys.values())):
        raise InputError(
            f'A sentence of the house\'s prose cites "{source}": give its work, journal and issue under '
            f"[sources.{source}], or take the citation out."
        )
    return prose.say("references.entry", **{part: prose.plain(key) for part, key in keys.items()})
