"""Under each table of a sampled study: what in it is weighted, and what is counted."""

from dataclasses import replace
from functools import partial

from reportgen.prose.speaker import Prose
from reportgen.report.arranging import with_blocks
from reportgen.report.document import Block, Document, Table
from reportgen.report.narrative.sampling import named_samples
from reportgen.report.sentences import among, sentences

# The tables that get each note, by key or by its first part. Any other with intervals holds estimates.
_TABLES = {
    "fit": ("effects", "coefficients", "checks"),
    "tests": ("tests", "updates"),
    "summaries": ("characteristics",),
    "estimates_and_counts": (
        "period-performance",
        "grade-tests",
        "score-bands",
        "subgroup-performance",
        "cluster-performance",
        "bands",
        "agreement",
        "no-result",
        "missing-outcome",
        "group-counts",
        "main-performance",
        "horizon-performance",
    ),
    "estimates": ("shifts", "stability-indices", "concentration"),
}
_OF_COUNTS = ("missing",)  # their brackets hold plain shares


def with_weighting_notes(prose: Prose, document: Document) -> Document:
    if not prose.results.sampling:
        return document
    return with_blocks(document, partial(_noted, prose))


def _noted(prose: Prose, block: Block) -> Block:
    if not isinstance(block, Table):
        return block
    kind = next((kind for kind, names in _TABLES.items() if among([block.key], *names)), None)
    if kind is None and block.has_intervals and not among([block.key], *_OF_COUNTS):
        kind = "estimates"
    if kind is None or (kind == "fit" and not prose.results.study.data.is_fit_sampled):
        return block
    data = prose.results.study.data
    if kind in ("fit", "tests"):
        note = prose.say(f"sampling.notes.{kind}", samples=named_samples(prose, data.samplings))
    elif data.weighted:
        note = prose.say(f"sampling.notes.{kind}", samples=named_samples(prose, data.weighted))
    else:
        return block
    return replace(block, notes=(*block.notes[:-1], sentences([*block.notes[-1:], note])))
