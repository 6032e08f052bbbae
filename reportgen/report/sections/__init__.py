"""The report: `Results` as a `Document`. Sections word and arrange the numbers, and compute no statistic."""

from dataclasses import replace

from reportgen.prose.formatting import column_label
from reportgen.report.document import Document, flatten
from reportgen.report.sections.appendices import glossary_section, provenance_section, secondary_sections
from reportgen.report.sections.checklist import checklist_section, statement_sections
from reportgen.report.sections.comparison import comparison_sections
from reportgen.report.sections.conclusions import conclusions_section
from reportgen.report.sections.data import data_section
from reportgen.report.sections.external import external_sections
from reportgen.report.sections.front import front
from reportgen.report.sections.groups import group_sections
from reportgen.report.sections.internal import internal_sections
from reportgen.report.sections.methods import methods_section
from reportgen.report.sections.models import models_section
from reportgen.report.sections.prose import with_pointers
from reportgen.report.sections.sources import references_section
from reportgen.report.sections.updating import updating_sections
from reportgen.results.tables import Results


def build_document(results: Results) -> Document:
    provenance = results.provenance
    title, byline = (
        provenance.study.get("title") or _default_title(results),
        provenance.study["about"].get("authors", ""),
    )
    parts = (
        data_section(results),
        methods_section(results),
        models_section(results),
        *internal_sections(results),
        *external_sections(results),
        *group_sections(results),
        *comparison_sections(results),
        *updating_sections(results),
        conclusions_section(results),
    )
    sections = tuple(map(with_pointers, parts))
    before = (*secondary_sections(results), glossary_section(results), *statement_sections(results))
    last = provenance_section(results)
    draft = Document(
        title=title,
        byline=byline,
        date=provenance.date,
        running_title=title,
        run_code=provenance.run_code,
        front=front(results, title, byline),
        sections=sections,
        appendices=(*before, last),
    )
    checklist = checklist_section(results, draft.labels)
    references = references_section(flatten((*sections, checklist)))
    return replace(draft, sections=(*sections, references), appendices=(*before, checklist, last))


def _default_title(results: Results) -> str:
    work = "Validation" if results.models[0].fixed else "Development and validation"
    return f"{work} of a model to predict {column_label(results, results.outcome.column)}"
