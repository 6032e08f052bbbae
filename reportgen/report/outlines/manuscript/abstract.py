"""The title page, with a structured abstract."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from reportgen.prose.speaker import Prose
from reportgen.prose.text import Gap, Strong, Text
from reportgen.report.authored import authors_blocks
from reportgen.report.document import Block, Document, Paragraph, Subheading
from reportgen.report.narrative import summary
from reportgen.report.narrative.comparison import comparison_results
from reportgen.report.narrative.decisions import benefit_results
from reportgen.report.narrative.internal import method_phrase
from reportgen.report.outlines.manuscript.framing import aim
from reportgen.report.outlines.manuscript.statements import own_paragraphs
from reportgen.report.sentences import headed, sentences
from reportgen.study.validation_methods import method_of

_MOST_NAMED_PREDICTORS = 8


def title_page(prose: Prose, opening: Document) -> Iterator[Block]:
    if not opening.byline:
        yield Paragraph(Gap(prose.plain("manuscript.gap.authors")))
    yield Subheading(prose.plain("manuscript.abstract.heading"))
    if own := authors_blocks(prose, "abstract") or own_paragraphs(prose, ["abstract"]):
        yield from own
        for key in ("abstract_background", "abstract_setting", "summary"):
            yield from authors_blocks(prose, key)
        return
    yield from _part(prose, "abstract_background", [Gap(prose.plain("manuscript.gap.abstract_background"))])
    yield from headed(prose.plain("manuscript.abstract.part.objective"), [aim(prose, "manuscript.abstract.objective")])
    yield from _part(prose, "abstract_setting", [Gap(prose.plain("manuscript.gap.abstract_setting"))])
    yield from headed(prose.plain("manuscript.abstract.part.methods"), _methods(prose))
    yield from headed(prose.plain("manuscript.abstract.part.results"), _results(prose))
    yield from _part(prose, "summary", summary.conclusion(prose))


def _part(prose: Prose, key: str, draft: Iterable[Text]) -> Iterator[Block]:
    """The author's text takes the place of the draft."""
    if not prose.shows(key):
        return
    heading = prose.plain(f"manuscript.abstract.part.{key}")
    own = authors_blocks(prose, key)
    if not own:
        yield from headed(heading, draft)
    elif isinstance(own[0], Paragraph):
        yield replace(own[0], text=sentences([Strong(heading), own[0].text]))
        yield from own[1:]
    else:
        yield from (Paragraph(Strong(heading)), *own)


def _methods(prose: Prose) -> Iterator[Text]:
    results = prose.results
    model = results.models[0]
    nouns = [prose.noun(column) for column in model.columns]
    if model.fixed:
        yield prose.say("manuscript.abstract.given", model=model.name)
    else:
        key = f"manuscript.abstract.kind.{model.method}"
        yield prose.say(
            "manuscript.abstract.fitted",
            model=model,
            kind=prose.say(key if prose.has(key) else "manuscript.abstract.kind.regression"),
            predictors=nouns if len(nouns) <= _MOST_NAMED_PREDICTORS else [],
        )
    if any(each.incomplete for each in results.samples):
        yield prose.say("manuscript.abstract.imputed")
    internal = model.internal_evidence if prose.shows("internal") else None
    yield prose.say(
        "manuscript.abstract.assessed",
        model=model,
        internal=method_phrase(prose, model.name, internal) if internal and method_of(internal).validates else "",
        external=prose.where(results.external_samples) if results.external_samples else "",
        has_benefit=prose.shows("decisions")
        and any(results.curve(model.name, each, "decision") for each in model.evidence),
    )


def _results(prose: Prose) -> Iterator[Text]:
    yield from summary.evidence(prose)
    if prose.shows("comparison") and prose.results.differences:  # the objective has promised it
        yield from comparison_results(prose)[:1]
    if prose.shows("decisions"):
        yield from benefit_results(prose)
