"""The report: `Results` as a `Document`, with the sections that its outline names."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path

from reportgen.errors import InputError, nearest
from reportgen.prose.speaker import Prose
from reportgen.report.arranging import (
    Contents,
    as_chosen,
    contents,
    page_one_with_text,
    with_blocks,
    without_blocks,
    without_repeats,
)
from reportgen.report.document import Document, Section
from reportgen.report.loose_ends import missing_keys, tidied
from reportgen.report.outlines import AfterTheRest, Layout, PageOnePart, SectionBuilder, Taken, layouts
from reportgen.report.sections.closing import appendices, checklist, conclusions, sources
from reportgen.report.sections.fits import bedside, models, updating
from reportgen.report.sections.methodology import methods
from reportgen.report.sections.monitoring import grades, periods, previous, stability
from reportgen.report.sections.page_one.front import front
from reportgen.report.sections.performance import comparison, external, groups, horizons, internal, sensitivity
from reportgen.report.sections.samples import data, imputation
from reportgen.report.sections.weighting_notes import with_weighting_notes
from reportgen.report.sentences import with_pointers
from reportgen.report.words import Words
from reportgen.results.tables import Results
from reportgen.study.outlines import DEFAULT_OUTLINE, Outline

# The sections that outlines share. Each yields nothing where the study has nothing for it.
SECTIONS: dict[str, SectionBuilder | AfterTheRest] = {
    "data": data.data_section,
    "methods": methods.methods_section,
    "model": models.models_section,
    "internal": internal.internal_section,
    "external": external.external_section,
    "horizons": horizons.horizons_section,
    "imputation": imputation.imputation_section,
    "sensitivity": sensitivity.sensitivity_section,
    "grades": grades.grades_section,
    "periods": periods.periods_section,
    "stability": stability.stability_section,
    "previous": previous.previous_section,
    "groups": groups.groups_section,
    "comparison": comparison.comparison_section,
    "updating": updating.updating_section,
    "bedside": bedside.bedside_section,
    "conclusions": conclusions.conclusions_section,
    "secondary": appendices.secondary_section,
    "glossary": appendices.glossary_section,
    "statements": checklist.statements_section,
    "provenance": appendices.provenance_section,
    "tripod": AfterTheRest(checklist.checklist_section),
    "references": AfterTheRest(sources.references_section),
}
_ABOUT_ALL_OTHERS = ("references",)  # built last
PAGE_ONE: dict[str, PageOnePart] = {"overview": lambda prose, opening: front(prose, opening.title, opening.byline)}


def build_document(results: Results, templates: Path | None = None) -> Document:
    """`templates` is the house's folder."""
    prose = Prose(results, templates)
    document = _composed(prose)
    if templates and results.study.report.outline == DEFAULT_OUTLINE and not results.study.report.hidden:
        _check_references(document)
    document = tidied(prose, document)
    if absent := missing_keys(document):
        prose = Prose(results, templates, absent)  # now no sentence that needs them is said
        document = tidied(prose, _composed(prose), is_final=True)
    return document


def _composed(prose: Prose) -> Document:
    report = prose.results.study.report
    layout = _layout(report.chosen_outline)
    opening = _opening(prose)
    for key in filter(prose.shows, report.chosen_outline.page_one):
        opening = replace(opening, front=(*opening.front, *layout.page_one[key](prose, opening)))
    keys = contents(report)
    wanted = {key: builder for key, builder in layout.sections.items() if key in (*keys.sections, *keys.appendices)}
    made = {key: list(builder(prose)) for key, builder in wanted.items() if not isinstance(builder, AfterTheRest)}
    made = without_repeats(made, opening.front, own=report.chosen_outline.names)
    built = {key: as_chosen(prose, key, made) for key in made}
    for key in sorted((*keys.sections, *keys.appendices), key=_ABOUT_ALL_OTHERS.__contains__):
        if isinstance(builder := wanted[key], AfterTheRest):
            parts = list(builder.build(prose, _arranged(opening, keys, built)))
            for taken in (each for each in parts if isinstance(each, Taken)):
                built = {name: without_blocks(sections, taken.blocks) for name, sections in built.items()}
            built[key] = [each for each in parts if isinstance(each, Section)]
            built[key] = as_chosen(prose, key, built)
    document = with_weighting_notes(prose, _arranged(opening, keys, built))
    if len(prose.results.outcome.horizons) > 1:
        document = with_blocks(document, partial(horizons.naming_its_horizon, prose))
    front = page_one_with_text(prose, document.front, (*document.sections, *document.appendices))
    return replace(document, front=front, sections=tuple(with_pointers(prose, each) for each in document.sections))


def _layout(outline: Outline) -> Layout:
    """Those of other outlines, for an author to include, then the common builders, then the outline's own."""
    common = Layout(sections=SECTIONS, page_one=PAGE_ONE)
    lent = (
        replace(each, sections={**each.sections, **dict.fromkeys(each.own, lambda prose: ())})
        for each in layouts().values()
    )
    layers = [*lent, common, layouts().get(outline.name, common)]
    return Layout(
        sections={key: builder for each in layers for key, builder in each.sections.items()},
        page_one={key: part for each in layers for key, part in each.page_one.items()},
    )


def _opening(prose: Prose) -> Document:
    """The title and what stands round it."""
    results = prose.results
    title = results.study.title or prose.plain("front.title", is_developed=not results.models[0].fixed)
    byline = results.study.about.authors or ""
    words = Words(prose)
    return Document(
        title=title,
        byline=byline,
        date=results.provenance.date,
        running_title=title,
        run_code=results.provenance.run_code,
        kind=words.kind,
        words=words,
        supplement=prose.plain("furniture.supplement") if results.study.report.chosen_outline.has_supplement else "",
    )


def _arranged(opening: Document, chosen: Contents, built: Mapping[str, list[Section]]) -> Document:
    def in_order(keys: Iterable[str]) -> tuple[Section, ...]:
        return tuple(section for key in keys for section in built.get(key, ()))

    return replace(opening, sections=in_order(chosen.sections), appendices=in_order(chosen.appendices))


def _check_references(document: Document) -> None:
    """A house's sentence may point to something that this report lacks."""
    for key in missing_keys(document):
        raise InputError(
            f'A sentence of the house\'s prose refers to "{key}", but this report has no section, table or '
            f"figure with that key{nearest(str(key), document.labels)}: correct it or take it out."
        )
