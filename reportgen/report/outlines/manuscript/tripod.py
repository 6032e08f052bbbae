"""The TRIPOD+AI checklist of a manuscript. An item counts as drafted only where the manuscript holds the draft."""

from collections.abc import Iterator

from reportgen.prose.speaker import Prose
from reportgen.prose.text import Ref, Text
from reportgen.report.authored import authors_blocks
from reportgen.report.document import Document, Equation, Paragraph, Section, flatten
from reportgen.report.outlines.manuscript.statements import HOMES, is_owed, knows_balance, written_in
from reportgen.report.sections.closing import checklist
from reportgen.report.sections.closing.checklist import ENTRIES, Answer, Entry, given_statements, unmet_needs
from reportgen.report.sections.samples.cohort import preparation_methods, selection_methods

# For each item, the sections, tables and figures in which the run can draft it.
_DRAFTS = {
    "4": ("introduction",),
    "6b": ("further_methods",),
    "7": ("further_methods",),
    "10": ("sample_size", "sample-size"),
    "11": ("missing_data", "missing"),
    "12a": ("study_design", "analysis"),
    "12b": ("development", "final_model"),
    "12c": ("development", "analysis"),
    "12d": ("analysis",),
    "12e": ("analysis",),
    "12f": ("analysis",),
    "12g": ("development", "model"),
    "13": ("development",),
    "14": ("subgroup-performance",),
    "15": ("analysis",),
    "20a": ("participants", "flow"),
    "20b": ("characteristics",),
    "20c": ("characteristics", "shifts"),
    "21": ("participants", "main-performance"),
    "22": ("model",),
    "23a": ("performance", "main-performance", "subgroup-performance"),
    "23b": ("cluster-performance",),
    "24": ("performance", "updating"),
    "26": ("limitations",),
}


def checklist_section(prose: Prose, draft: Document) -> Iterator[Section]:
    drafted = _keys_with_draft(draft)
    unmet = unmet_needs(prose.results)
    lacking = _not_drafted(prose, draft)
    answers = []
    for entry in ENTRIES:
        places = [] if entry.number in lacking else [key for key in _DRAFTS.get(entry.number, ()) if key in drafted]
        if entry.about in ("title", "abstract"):
            answers.append(_on_title_page(prose, entry))
        elif entry.needs in unmet and entry.about not in given_statements(prose.results):
            answers.append(Answer(entry, [], unmet[entry.needs]))
        else:
            answers.append(_answer(prose, entry, [] if entry.needs in unmet else places, draft))
    yield checklist.section_of(prose, answers)


def _keys_with_draft(draft: Document) -> set[str]:
    """Not those of sections that hold only the author's text, or a gap."""
    sections = [each for section in (*draft.sections, *draft.appendices) for each in (section, *section.subsections)]
    undrafted = {
        section.key
        for section in sections
        if all(isinstance(block, Paragraph) and block.by_author for block in flatten((section,)))
    }
    return set(draft.labels) - undrafted


def _not_drafted(prose: Prose, draft: Document) -> set[str]:
    """The items on which their sections, though shown, are silent in this study."""
    results = prose.results
    model = results.models[0]
    is_said = {
        "4": not authors_blocks(prose, "introduction"),
        "6b": any(selection_methods(prose)),
        "7": any(preparation_methods(prose)),
        "12d": prose.shows("clusters"),
        "12f": prose.shows("updating"),
        "24": prose.shows("updating"),
        "13": knows_balance(results),
        "15": results.outcome.traits.is_risk and prose.shows("decisions"),
        "22": bool(model.rules) or (model.has_equation and any(isinstance(each, Equation) for each in draft.blocks)),
    }
    return {number for number, is_there in is_said.items() if not is_there}


def _on_title_page(prose: Prose, entry: Entry) -> Answer:
    if not prose.shows(entry.about):
        return Answer(entry, [], "owed")
    is_given = entry.about in given_statements(prose.results) or authors_blocks(prose, entry.about)
    parts = ("abstract_background", "abstract_setting") if entry.about == "abstract" else ()
    has_gap = any(prose.shows(key) and not authors_blocks(prose, key) for key in parts)
    if is_given:
        status = "given"
    elif has_gap:
        status = "to_finish"
    else:
        status = "reported"
    return Answer(entry, [prose.plain("checklist.page_one")], status)


def _answer(prose: Prose, entry: Entry, drafts: list[str], draft: Document) -> Answer:
    def answer(status: str, *homes: str) -> Answer:
        places: list[Text] = [Ref(key) for key in draft.labels if key in (*homes, *drafts)]
        return Answer(entry, places, status)

    home = HOMES.get(entry.about, "")
    if home in draft.labels and entry.about in given_statements(prose.results):
        return answer("given", home)
    text = written_in(prose, home) if home else None
    if text and text in draft.labels and not drafts:
        return answer("in_text", text)
    if home and is_owed(prose, entry):
        return answer("to_finish" if drafts else "owed", home)
    return answer("reported") if drafts else answer("owed", home)
