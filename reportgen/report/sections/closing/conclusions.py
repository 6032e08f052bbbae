"""Criteria, the findings, and limitations."""

from collections.abc import Iterator

from reportgen.prose.speaker import Prose
from reportgen.prose.text import Text
from reportgen.report.authored import typed_paragraphs
from reportgen.report.document import Block, Item, Items, Paragraph, Section
from reportgen.report.flow import cut_from_development, flows
from reportgen.report.incomplete import gaps_left_to_models
from reportgen.report.narrative.summary import conclusion
from reportgen.report.printed import printed_findings
from reportgen.report.sections.closing.criteria_tables import criteria_tables
from reportgen.report.sections.methodology.imputation_methods import imputation_limitations
from reportgen.report.sections.samples.sampling import sampling_limitations
from reportgen.report.sentences import paragraphs


def conclusions_section(prose: Prose) -> Iterator[Section]:
    limits = Items(tuple(Item(each) for each in limitations(prose) if each))
    stated = [Paragraph(each, by_author=True) for each in typed_paragraphs(prose.results.study.about.limitations or "")]
    parts = (
        Section("criteria", prose.plain("conclusions.criteria.heading"), tuple(criteria_tables(prose))),
        Section("findings", prose.plain("conclusions.findings.heading"), tuple(_findings(prose))),
        Section("limitations", prose.plain("limitations.heading"), (*stated, limits)),
    )
    heading = prose.plain("conclusions.heading")
    yield Section(
        "conclusions",
        heading,
        tuple(paragraphs(conclusion(prose))),
        subsections=tuple(part for part in parts if part.blocks),
    )


def _findings(prose: Prose) -> Iterator[Block]:
    printed = printed_findings(prose)
    case = {0: "none", 1: "only_one"}.get(len(printed), "introduction")
    yield Paragraph(prose.say(f"conclusions.findings.{case}"))
    if printed:
        yield Items(tuple(Item(each.text, each.severity) for each in printed))


def limitations(prose: Prose) -> Iterator[Text]:
    results = prose.results
    yield prose.say("limitations.external" if results.external_samples else "limitations.no_external")
    if cut := cut_from_development(results):
        yield prose.say("limitations.one_file", where=prose.where(cut))
    if results.resampling:
        yield prose.say("limitations.internal")
    if excluded := sum(each.excluded for each in flows(results)):
        yield prose.say("limitations.excluded", excluded=excluded)
    if any(each.missing for each in flows(results)):
        yield prose.say("limitations.left_out")
    if gaps_left_to_models(results):
        yield prose.say("limitations.left_to_models")
    elif results.imputations:
        yield from imputation_limitations(prose)
    elif any(each.incomplete for each in results.samples):
        yield prose.say("limitations.imputed")
    yield from sampling_limitations(prose)
    yield prose.say("limitations.outcome", is_weighted=any(each.weighted for each in results.censoring))
    if not results.study.data.subgroups:
        yield prose.say("limitations.no_subgroups")
    yield prose.say("limitations.data")
