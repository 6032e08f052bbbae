"""The Results: the text of the common sections, with a few of their tables and figures. The rest stays behind.

So a sentence that a section gains is in the manuscript too, and a section that is left out is gone from both.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import takewhile

from reportgen.prose.pointers import repointed
from reportgen.prose.speaker import Prose
from reportgen.prose.text import Ref, Text, spans
from reportgen.report.document import (
    Block,
    Document,
    Equation,
    Figure,
    Items,
    Paragraph,
    Section,
    Table,
    flatten,
)
from reportgen.report.outlines import Taken
from reportgen.report.outlines.manuscript import exhibits, supplement
from reportgen.report.outlines.manuscript.statements import with_statements
from reportgen.report.sections.fits.bedside import corrections
from reportgen.report.sentences import among

# The subsection that takes the text of each section or part. Any other is a further analysis.
_SUBSECTIONS = {
    "data": "participants",
    "model": "final_model",
    "model-1": "final_model",
    "assumptions": "final_model",
    "internal": "performance",
    "external": "performance",
    "horizons": "performance",
    "updating": "performance",
    "decisions": "usefulness",
}
_PARTS = ("participants", "final_model", "performance", "usefulness", "further_analyses")
_WHOLLY_IN_SUPPLEMENT = ("further_methods", "secondary", "glossary", "statements", "provenance", "findings", "bedside")
_OF_PAGE_ONE = ("calibration", "roc", "errors")  # figures that no common section points at
_OF_PERFORMANCE = ("internal-performance", "fixed-performance", "external-performance", "pooled-performance")


def results_section(prose: Prose, draft: Document) -> Iterator[Section | Taken]:
    offered = {block.key: block for block in flatten(draft.appendices) if isinstance(block, Table | Figure)}
    shown = _exhibits(prose, offered)
    pointers = _Pointers(prose, [block.key for blocks in shown.values() for block in blocks])
    by_section: dict[str, list[Block]] = {}
    for section in _sources(draft.appendices):
        text = _text_of(section)
        yield Taken(tuple(text))
        by_section[section.key] = [pointers.mended(each, section.key) for each in text]
    main_text = [block for text in by_section.values() for block in text]
    written = {_part_for(key) for key, text in by_section.items() if text}
    taken = [block.key for part in written for block in shown.get(part, ())]
    uncited = supplement.uncited(draft.appendices, main_text, taken)
    _cite(prose, by_section, uncited)
    texts: dict[str, list[Block]] = {part: [] for part in _PARTS}
    for key, text in by_section.items():
        texts[_part_for(key)] += text
    has_equation = prose.results.models[0].has_equation and "model" in draft.labels
    closing: dict[str, list[Text]] = {"final_model": [prose.say("manuscript.equation")] if has_equation else []}
    if has_equation and "bedside" in draft.labels and corrections(prose.results, prose.results.models[0].name):
        closing["final_model"].append(prose.say("manuscript.shrunk"))
    closing["final_model"] += supplement.of_models(prose, uncited)
    parts = []
    for part, text in texts.items():
        if text:
            yield Taken(tuple(shown.get(part, ())))
        blocks = (
            (*_interleaved(text, shown.get(part, ())), *with_statements(prose, part, closing.get(part, ())))
            if text
            else ()
        )
        parts.append(Section(part, prose.plain(f"manuscript.heading.{part}"), blocks))
    yield Section("results", prose.plain("manuscript.heading.results"), subsections=tuple(parts))


def _cite(prose: Prose, by_section: dict[str, list[Block]], uncited: Mapping[str, Sequence[str]]) -> None:
    """Each in the text that came from its own section; where that has none, in the text on performance."""
    for section, keys in uncited.items():
        if section == "bedside" or _is_further_model(section):
            continue  # they get a sentence of their own
        for host in (section, "external", "internal", *by_section):
            if text := supplement.citing(prose, by_section.get(host, ()), keys):
                by_section[host] = text
                break


def _part_for(section: str) -> str:
    return _SUBSECTIONS.get(section, "further_analyses")


def _is_further_model(section: str) -> bool:
    return section.startswith("model-") and section not in _SUBSECTIONS


class _Pointers:
    """A sentence points at the main text's tables and figures first, and then at the supplement's."""

    def __init__(
        self,
        prose: Prose,
        shown: Sequence[str],
    ) -> None:
        self._prose = prose
        self._shown = shown
        self._new_figures = [key for key in shown if key in _OF_PAGE_ONE]
        self._evidence = "external" if prose.results.external_samples else "internal"

    def mended(self, block: Block, section: str) -> Block:
        if not isinstance(block, Paragraph) or block.by_author:
            return block
        return replace(block, text=repointed(block.text, partial(self._keys, section=section), self._prose.words))

    def _keys(self, keys: list[str], section: str) -> list[str]:
        if exhibits.PERFORMANCE in self._shown and any(key in _OF_PERFORMANCE for key in keys):
            keys = [exhibits.PERFORMANCE, *keys]
            if section == self._evidence:
                keys += self._new_figures
                self._new_figures = []
        return [*(key for key in self._shown if key in keys), *(key for key in keys if key not in self._shown)]


def _sources(sections: Iterable[Section]) -> Iterator[Section]:
    """Not the further models, which a paper describes in its supplement."""
    for section in sections:
        if section.key not in _WHOLLY_IN_SUPPLEMENT and not _is_further_model(section.key):
            yield section
            yield from _sources(section.subsections)


def _text_of(section: Section) -> list[Block]:
    """What opens it, and any later paragraph that states results: one that points at a table or a figure."""
    opening: list[Block] = list(takewhile(lambda block: isinstance(block, Paragraph | Items), section.blocks))
    later = section.blocks[len(opening) :]
    if later and isinstance(later[0], Equation) and opening:
        opening.pop()  # it introduces the equation
    paragraphs = [block for block in later if isinstance(block, Paragraph) and not block.small]
    return [
        *opening,
        *(each for each in paragraphs if each.by_author or any(isinstance(span, Ref) for span in spans(each.text))),
    ]


def _exhibits(prose: Prose, offered: dict[str, Table | Figure]) -> dict[str, list[Table | Figure]]:
    def take(*keys: str) -> list[Table | Figure]:
        return [offered[key] for key in keys if key in offered]

    results = prose.results
    performance: list[Table | Figure] = list(exhibits.performance_table(prose))
    if prose.shows("external" if results.external_samples else "internal"):
        calibration = take(*among(offered, "calibration-external")) or take("calibration")
        calibration = calibration or list(exhibits.calibration_figure(prose))
        performance += calibration
        if not calibration or results.models[0].fixed or not results.outcome.traits.is_risk:
            performance += take("roc", "errors")  # in place of a figure that this study cannot have
    return {
        "participants": take(*among(offered, "flow"), "characteristics"),
        "final_model": take("effects-1", "effects") or take(*among(offered, "tree")[:1]),
        "performance": performance,
        "usefulness": take(*among(offered, "decision")) or take("two-by-two"),
    }


def _interleaved(text: Sequence[Block], shown: Sequence[Table | Figure]) -> list[Block]:
    """Each table and figure follows the paragraph that first points at it."""
    blocks: list[Block] = []
    waiting = {Ref(each.key): each for each in shown}
    for block in text:
        blocks.append(block)
        if isinstance(block, Paragraph):
            blocks += [waiting.pop(span) for span in spans(block.text) if span in waiting]
    return [*blocks, *waiting.values()]
