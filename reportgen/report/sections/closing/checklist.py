"""A reporting checklist, by default TRIPOD+AI: where the report meets each item, and what the author still owes."""

from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from reportgen.prose.speaker import Prose
from reportgen.prose.text import Code, Ref, Strong, Text, joined
from reportgen.report.document import Cell, Document, Facts, Section, Table
from reportgen.report.narrative.updating import shown_updates
from reportgen.report.sections.cells import text_column
from reportgen.report.sections.samples.cohort import preparation_methods, selection_methods
from reportgen.report.sentences import paragraph
from reportgen.results.tables import Results

PAGE_ONE = "headline"
_OWED = ("owed", "to_finish", "no_development")  # of the statuses


class Entry(NamedTuple):
    number: str  # also the key of its topic
    sections: tuple[str, ...] = ()  # the keys of what the run writes for it
    about: str = ""  # the key in which the author writes or finishes it
    needs: str = ""  # what a study must have for it to apply


class Answer(NamedTuple):
    entry: Entry
    places: list[Text]
    status: str  # the key of its wording


class Checklist(NamedTuple):
    section: str  # the key of its section
    # The keys of its sentences.
    heading: str
    source: str
    caption: str
    topics: str  # less the number of the item
    entries: tuple[Entry, ...]


ENTRIES = (
    Entry("1", (PAGE_ONE,), "title"),
    Entry("2", (PAGE_ONE,), "abstract"),
    Entry("3a", about="background"),
    Entry("3b", about="intended_use"),
    Entry("3c", about="inequalities"),
    Entry("4", ("methods",), "objectives"),
    Entry("5a", about="data_sources"),
    Entry("5b", about="dates"),
    Entry("6a", about="setting"),
    Entry("6b", about="eligibility"),
    Entry("6c", about="treatments"),
    Entry("7", ("data",), "data_preparation"),
    Entry("8a", about="outcome_definition"),
    Entry("8b", about="outcome_assessors"),
    Entry("8c", about="outcome_blinding"),
    Entry("9a", ("model",), "predictor_choice", "fitting"),
    Entry("9b", about="predictor_definitions"),
    Entry("9c", about="predictor_assessors"),
    Entry("10", ("sample-size",), "sample_size"),
    Entry("11", ("methods", "missing"), "missing_data"),
    Entry("12a", ("methods",), needs="fitting"),
    Entry("12b", ("methods", "model"), needs="fitting"),
    Entry("12c", ("methods",), "model_rationale", "fitting"),
    Entry("12d", ("methods",), needs="clusters"),
    Entry("12e", ("methods",)),
    Entry("12f", ("methods",), needs="updates"),
    Entry("12g", ("methods", "model")),
    Entry("13", ("methods",), "class_imbalance", "classes"),
    Entry("14", ("subgroup-performance",), "fairness"),
    Entry("15", ("model", "decisions"), "thresholds", "fitting"),
    Entry("16", ("data",), "sample_differences", "external"),
    Entry("17", about="ethics"),
    Entry("18a", about="funding"),
    Entry("18b", about="conflicts"),
    Entry("18c", about="protocol"),
    Entry("18d", about="registration"),
    Entry("18e", about="data_sharing"),
    Entry("18f", ("provenance",), "code_sharing"),
    Entry("19", about="patient_involvement"),
    Entry("20a", ("data", "flow"), "participant_flow"),
    Entry("20b", ("characteristics",), "participant_characteristics"),
    Entry("20c", ("data",), needs="both"),
    Entry("21", ("data", "internal", "sensitivity")),
    Entry("22", ("model",), "model_access", "fitting"),
    Entry("23a", ("internal", "external", "groups")),
    Entry("23b", ("cluster-performance",), needs="clusters"),
    Entry("24", ("updating",), "updated_performance", "updating"),
    Entry("25", ("findings",), "interpretation"),
    Entry("26", ("limitations",), "limitations"),
    Entry("27a", about="poor_inputs", needs="fitting"),
    Entry("27b", about="user_expertise", needs="fitting"),
    Entry("27c", about="next_steps"),
)
TRIPOD = Checklist("tripod", "checklist.heading", "checklist.source", "checklist.caption", "checklist.topic.", ENTRIES)


def given_statements(results: Results) -> dict[str, str]:
    written = {"title": results.study.title, **dict(results.study.about)}
    return {key: value for key, value in written.items() if value and value.strip()}


def _in_own_section(prose: Prose) -> set[str]:
    """The statements that stand in the section of their name, and so not in the appendix."""
    return {"limitations"} if prose.shows("limitations") else set()


def _appended_statements(prose: Prose) -> dict[str, str]:
    return {key: text for key, text in given_statements(prose.results).items() if key not in _in_own_section(prose)}


def _is_stated(entry: Entry, given: Collection[str]) -> bool:
    """Whether the appendix of statements answers it. The title stands on page one."""
    return entry.about in given and entry.about != "title"


def topic_of(prose: Prose, entry: Entry, checklist: Checklist = TRIPOD) -> str:
    return prose.plain(checklist.topics + entry.number)


def statements_section(prose: Prose) -> Iterator[Section]:
    given = _appended_statements(prose)
    topics = {entry.about: topic_of(prose, entry) for entry in ENTRIES if _is_stated(entry, given)}
    topics |= {key: prose.plain(topic) for key in given if prose.has(topic := f"statements.topic.{key}")}
    if pairs := tuple((topic, given[key]) for key, topic in topics.items()):
        introduction = paragraph(prose.say("statements.introduction"))
        yield Section("statements", prose.plain("statements.heading"), (introduction, Facts(pairs)))


def unmet_needs(results: Results) -> dict[str, str]:
    """For each need that the study does not meet, the status that says so."""
    has = {
        "fitting": any(not model.fixed for model in results.own_models),
        "clusters": bool(results.heterogeneity),
        "classes": results.outcome.traits.has_classes,
        "external": bool(results.external_samples),
        "updates": bool(results.updates),
        "updating": bool(shown_updates(results)),
    }
    unmet = {need: f"no_{need}" for need, is_met in has.items() if not is_met}
    if not results.external_samples:
        unmet["both"] = "no_external"
    elif len(results.samples) == len(results.external_samples):
        unmet["both"] = "no_development"
    return unmet


def _status(entry: Entry, keys: Collection[str], given: Collection[str], unmet: Mapping[str, str]) -> str:
    if entry.about in given:
        return "given"
    if entry.needs in unmet:
        return unmet[entry.needs]
    if not any(key in keys for key in entry.sections):
        return "owed"
    return "to_finish" if entry.about else "reported"


def _row(prose: Prose, checklist: Checklist, answer: Answer) -> tuple[Cell, ...]:
    entry = answer.entry
    opening = entry.number, topic_of(prose, entry, checklist), joined(answer.places, separator=", ")
    wording = prose.plain(f"checklist.status.{answer.status}")
    if answer.status in _OWED:
        return *opening, Strong(wording), Code(entry.about)
    return *opening, wording, ""


def _entries(prose: Prose, checklist: Checklist) -> Iterator[Entry]:
    """The Methods speak of eligibility and preparation only where the study has rules for them."""
    is_in_methods = {"eligibility": any(selection_methods(prose)), "data_preparation": any(preparation_methods(prose))}
    for entry in checklist.entries:
        if is_in_methods.get(entry.about):
            yield entry._replace(sections=(*entry.sections, "methods"))
        else:
            yield entry


def checklist_section(prose: Prose, draft: Document, checklist: Checklist = TRIPOD) -> Iterator[Section]:
    appended = _appended_statements(prose) if "statements" in draft.labels else {}
    given = {*appended, *given_statements(prose.results).keys() & {"title", *_in_own_section(prose)}}
    unmet = unmet_needs(prose.results)
    answers = []
    for entry in _entries(prose, checklist):
        places = [key for key in entry.sections if key in draft.labels and entry.needs not in unmet]
        if _is_stated(entry, appended):
            places.append("statements")
        links: list[Text] = [prose.plain("checklist.page_one") if key == PAGE_ONE else Ref(key) for key in places]
        answers.append(Answer(entry, links, _status(entry, draft.labels, given, unmet)))
    yield section_of(prose, answers, checklist)


def section_of(prose: Prose, answers: list[Answer], checklist: Checklist = TRIPOD) -> Section:
    rows = [_row(prose, checklist, each) for each in answers]
    owed = [each.entry.number for each in answers if each.status in _OWED]
    headings = ("item", "topic", "where", "status", *(["key"] if owed else []))
    columns = tuple(text_column(prose, f"checklist.column.{heading}") for heading in headings)
    key = "checklist" if checklist is TRIPOD else f"checklist-{checklist.section}"
    table = Table(key, prose.say(checklist.caption), columns, tuple(row[: len(columns)] for row in rows))
    introduction = paragraph(prose.say(checklist.source), *_introduction(prose, owed))
    return Section(checklist.section, prose.plain(checklist.heading), (introduction, table))


def _introduction(prose: Prose, owed: list[str]) -> Iterator[Text]:
    yield prose.say("checklist.scope")
    if owed:
        yield Strong(prose.plain("checklist.owed", number=len(owed), items=prose.words(owed)))
        yield prose.say("checklist.keys")
    else:
        yield prose.say("checklist.complete")
