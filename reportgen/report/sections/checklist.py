"""The TRIPOD+AI checklist: where the report meets each item, and what the author still owes."""

from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from reportgen.prose.formatting import words
from reportgen.prose.text import Code, Ref, Strong, Text
from reportgen.report.document import Cell, Column, Facts, Section, Table
from reportgen.report.sections.prose import cited, paragraph, sentences, text
from reportgen.results.tables import Results

PAGE_ONE = "headline"


class Entry(NamedTuple):
    number: str
    topic: str
    sections: tuple[str, ...] = ()  # the keys of what the run writes for it
    about: str = ""  # the key in which the author writes or finishes it
    needs: str = ""  # it applies only to a study that develops a model, or that has external samples


ENTRIES = (
    Entry("1", "Title", (PAGE_ONE,), "title"),
    Entry("2", "Abstract", (PAGE_ONE,), "abstract"),
    Entry("3a", "Context and rationale", about="background"),
    Entry("3b", "Target population and intended use", about="intended_use"),
    Entry("3c", "Known health inequalities", about="inequalities"),
    Entry("4", "Objectives", ("methods",), "objectives"),
    Entry("5a", "Sources of data", about="data_sources"),
    Entry("5b", "Dates of recruitment and follow-up", about="dates"),
    Entry("6a", "Setting and centres", about="setting"),
    Entry("6b", "Eligibility", about="eligibility"),
    Entry("6c", "Treatments received", about="treatments"),
    Entry("7", "Preparation and checks of the data", ("data",), "data_preparation"),
    Entry("8a", "Definition of the outcome", about="outcome_definition"),
    Entry("8b", "Assessors of the outcome", about="outcome_assessors"),
    Entry("8c", "Blinding of outcome assessment", about="outcome_blinding"),
    Entry("9a", "Choice of candidate predictors", ("model",), "predictor_choice", "fitting"),
    Entry("9b", "Definitions of the predictors", about="predictor_definitions"),
    Entry("9c", "Assessors of the predictors", about="predictor_assessors"),
    Entry("10", "Sample size", ("sample-size",), "sample_size"),
    Entry("11", "Missing data", ("methods", "missing"), "missing_data"),
    Entry("12a", "Use and partition of the data", ("methods",), needs="fitting"),
    Entry("12b", "Handling of the predictors", ("methods", "model"), needs="fitting"),
    Entry("12c", "Building and internal validation", ("methods",), "model_rationale", "fitting"),
    Entry("12d", "Methods for clusters", ("methods",), needs="clusters"),
    Entry("12e", "Measures and plots of performance", ("methods",)),
    Entry("12f", "Methods of updating", ("methods",), needs="updates"),
    Entry("12g", "How predictions were calculated", ("methods", "model")),
    Entry("13", "Class imbalance", ("methods",), "class_imbalance", "classes"),
    Entry("14", "Fairness", ("subgroup-performance",), "fairness"),
    Entry("15", "Model output and thresholds", ("model", "decisions"), "thresholds", "fitting"),
    Entry("16", "Differences between settings", ("data",), "sample_differences", "external"),
    Entry("17", "Ethical approval and consent", about="ethics"),
    Entry("18a", "Funding", about="funding"),
    Entry("18b", "Conflicts of interest", about="conflicts"),
    Entry("18c", "Protocol", about="protocol"),
    Entry("18d", "Registration", about="registration"),
    Entry("18e", "Availability of the data", about="data_sharing"),
    Entry("18f", "Availability of the code", ("provenance",), "code_sharing"),
    Entry("19", "Patient and public involvement", about="patient_involvement"),
    Entry("20a", "Flow of participants", ("data",), "participant_flow"),
    Entry("20b", "Characteristics of participants", ("characteristics",), "participant_characteristics"),
    Entry("20c", "Comparison of the samples", ("data",), needs="both"),
    Entry("21", "Numbers in each analysis", ("data", "internal")),
    Entry("22", "The full model", ("model",), "model_access", "fitting"),
    Entry("23a", "Performance, with intervals", ("internal", "external", "groups")),
    Entry("23b", "Differences between clusters", ("cluster-performance",), needs="clusters"),
    Entry("24", "Results of updating", ("updating",), "updated_performance", "updating"),
    Entry("25", "Interpretation", ("findings",), "interpretation"),
    Entry("26", "Limitations", ("limitations",), "limitations"),
    Entry("27a", "Poor or missing inputs in use", about="poor_inputs", needs="fitting"),
    Entry("27b", "What users must do and know", about="user_expertise", needs="fitting"),
    Entry("27c", "Next steps for research", about="next_steps"),
)


def _statements(results: Results) -> dict[str, str]:
    study = results.provenance.study
    return {key: value for key, value in {**study["about"], "title": study.get("title", "")}.items() if value.strip()}


def statement_sections(results: Results) -> Iterator[Section]:
    given = _statements(results)
    if pairs := tuple((entry.topic, given[entry.about]) for entry in ENTRIES[1:] if entry.about in given):
        introduction = paragraph("These are printed as the authors typed them. Nothing in them has been checked.")
        yield Section("statements", "Statements by the authors", (introduction, Facts(pairs)))


def _absent(results: Results, keys: Collection[str]) -> dict[str, str]:
    """For each need that the study does not meet, what to say."""
    external, developed = bool(results.external_samples), len(results.samples) > len(results.external_samples)
    needs = {
        "fitting": (any(not model.fixed for model in results.own_models), "No model was developed"),
        "clusters": ("cluster-performance" in keys, "No clusters were analysed"),
        "classes": (results.outcome.type == "binary", "The outcome is not binary"),
        "external": (external, "No external sample"),
        "updates": (bool(results.updates), "No updating was tried"),
        "updating": ("updating" in keys, "No update was made"),
        "both": (external and developed, "Owed: no development data" if external else "No external sample"),
    }
    return {need: reason for need, (met, reason) in needs.items() if not met}


def _status(entry: Entry, links: list[Text], given: Mapping[str, str], absent: Mapping[str, str]) -> str:
    if entry.about in given:
        return "Authors' statement given"
    if entry.needs in absent:
        return absent[entry.needs]
    return "Reported" if not entry.about else "Owed: to finish" if links else "Owed"


def _row(entry: Entry, keys: Collection[str], given: Mapping[str, str], absent: Mapping[str, str]) -> tuple[Cell, ...]:
    places = [key for key in entry.sections if key in keys and entry.needs not in absent]
    places += ["statements"] if entry.about in given and entry.about != "title" else []
    links: list[Text] = ["Page 1" if key == PAGE_ONE else Ref(key) for key in places]
    status = _status(entry, links, given, absent)
    owed = status.startswith("Owed")
    where = text(*(text(", ", link) for link in links))[1:]
    return entry.number, entry.topic, where, Strong(status) if owed else status, Code(entry.about) if owed else ""


def checklist_section(results: Results, keys: Collection[str]) -> Section:
    """`keys` are those of the document's other sections, tables and figures."""
    given, absent = _statements(results), _absent(results, keys)
    rows = tuple(_row(entry, keys, given, absent) for entry in ENTRIES)
    owed = [row[0] for row in rows if isinstance(row[3], Strong)]
    introduction = paragraph(
        cited("The table follows the items of TRIPOD+AI, in our own words.", "tripod"),
        "It shows where each is addressed; whether that is enough is for the authors and reviewers to judge.",
        sentences(
            [
                Strong(f"Still owed by the authors: item{'s' * (len(owed) > 1)} {words(owed, len(owed))}."),
                "The last column names the key of the study file that takes each: title at the top, the others under "
                "[about].",
            ]
        )
        if owed
        else "Every item that applies has an entry.",
    )
    columns = tuple(Column(heading, "left") for heading in ("Item", "Topic", "Where", "Status", "Key"))
    return Section(
        "tripod", "TRIPOD+AI checklist", (introduction, Table("checklist", "TRIPOD+AI items.", columns, rows))
    )
