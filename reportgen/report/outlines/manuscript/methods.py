"""The Methods under a journal's usual headings. What few readers need goes to the supplement."""

from collections.abc import Iterator

from reportgen.prose.speaker import Prose
from reportgen.prose.text import Text
from reportgen.report.document import Section
from reportgen.report.outlines.manuscript.statements import with_statements
from reportgen.report.sections.fits.bedside import bedside_methods
from reportgen.report.sections.methodology import methods
from reportgen.report.sentences import headed

# The subsection for each topic of the common Methods. Any other topic is a paragraph of the analysis.
_SUBSECTIONS = {
    "methods.design.heading": "study_design",
    "sampling.methods.heading": "study_design",
    "methods.missing.heading": "missing_data",
    "methods.models.heading": "development",
    "methods.software.heading": "software",
}
_OF_DATA = ("methods.preparation.heading", "methods.selection.heading")
_IN_SUPPLEMENT = (*_OF_DATA, "methods.intervals.heading")
# Sentences of other topics that go to the supplement too, by the key of their heading there.
_DETAILS = {"manuscript.heading.censoring": methods.censoring_methods, "manuscript.heading.bedside": bedside_methods}
_MOST_NAMED_PREDICTORS = 30


def methods_section(prose: Prose) -> Iterator[Section]:
    details = [said for topic in _DETAILS.values() for said in topic(prose)]
    topics = {
        name: [each for each in topic(prose) if each and each not in details] for name, topic in methods.TOPICS.items()
    }
    outcome = list(methods.outcome_methods(prose))
    size = list(methods.size_methods(prose))
    design = [each for each in topics["methods.design.heading"] if each not in (*outcome, *size)]
    topics["methods.design.heading"] = [*design, *_selection(prose)]
    topics["methods.further.heading"].append(prose.say("manuscript.methods.checklists"))
    topics["methods.measures.heading"].append(prose.say("manuscript.methods.intervals"))
    drafted: dict[str, list[list[Text]]] = {
        "study_design": [],
        "outcome": [outcome],
        "predictors": [list(_predictors(prose))],
        "sample_size": [size],
        "missing_data": [],
        "development": [],
        "analysis": [],
        "software": [],
    }
    for name, said in topics.items():
        if name not in _IN_SUPPLEMENT:
            drafted[_SUBSECTIONS.get(name, "analysis")].append(said)
    is_developed = any(not model.fixed for model in prose.results.own_models)
    parts = tuple(
        Section(
            part,
            prose.plain(f"manuscript.heading.{part}", is_developed=is_developed),
            with_statements(prose, part, *groups),
        )
        for part, groups in drafted.items()
    )
    yield Section("methods", prose.plain("methods.heading"), subsections=parts)


def _selection(prose: Prose) -> Iterator[Text]:
    """By the author's reasons; the conditions themselves are in the supplement."""
    exclusions = prose.results.study.data.exclude
    reasons = [reason for reason, condition in exclusions.items() if reason != condition]
    if exclusions:
        yield prose.say("manuscript.methods.excluded", reasons=reasons if len(reasons) == len(exclusions) else [])
    elif any(said for name in _OF_DATA for said in methods.TOPICS[name](prose)):
        yield prose.say("manuscript.methods.prepared")


def _predictors(prose: Prose) -> Iterator[Text]:
    model = prose.results.models[0]
    if model.columns and model.method != "prediction":
        nouns = prose.words(map(prose.noun, model.columns), _MOST_NAMED_PREDICTORS)
        yield prose.say("manuscript.methods.predictors", model=model, nouns=nouns)


def further_methods_section(prose: Prose) -> Iterator[Section]:
    topics = {name: methods.TOPICS[name] for name in _IN_SUPPLEMENT} | _DETAILS
    blocks = tuple(block for heading, topic in topics.items() for block in headed(prose.plain(heading), topic(prose)))
    yield Section("further_methods", prose.plain("further_methods.heading"), blocks)
