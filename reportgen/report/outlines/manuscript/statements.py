"""Where each statement of `[about]` stands in a manuscript, and the gaps that mark those still to be written."""

from collections.abc import Iterable

from reportgen.prose.speaker import Prose
from reportgen.prose.text import Gap, Text, unstyled
from reportgen.report.authored import authors_blocks, typed_paragraphs
from reportgen.report.document import Block, Paragraph
from reportgen.report.sections.closing.checklist import ENTRIES, Entry, given_statements, unmet_needs
from reportgen.report.sentences import paragraph, paragraphs, sentences
from reportgen.results.tables import Results
from reportgen.study.about import About

STATEMENTS = {
    "introduction": ("background", "inequalities", "intended_use", "objectives"),
    "study_design": (
        "data_sources",
        "dates",
        "setting",
        "eligibility",
        "treatments",
        "sample_differences",
        "data_preparation",
    ),
    "outcome": ("outcome_definition", "outcome_assessors", "outcome_blinding"),
    "predictors": ("predictor_choice", "predictor_definitions", "predictor_assessors"),
    "sample_size": ("sample_size",),
    "missing_data": ("missing_data",),
    "development": ("model_rationale", "class_imbalance"),
    "analysis": ("thresholds", "fairness"),
    "participants": ("participant_flow", "participant_characteristics"),
    "final_model": ("model_access",),
    "performance": ("updated_performance",),
    "discussion": ("interpretation",),
    "limitations": ("limitations",),
    "implications": ("poor_inputs", "user_expertise", "next_steps"),
    "declarations": (
        "ethics",
        "funding",
        "conflicts",
        "protocol",
        "registration",
        "data_sharing",
        "code_sharing",
        "patient_involvement",
    ),
}
HOMES = {key: part for part, keys in STATEMENTS.items() for key in keys}
# The run's own draft can stand without these, so they leave no gap.
_ADDITIONS = {
    "objectives",
    "missing_data",
    "participant_flow",
    "participant_characteristics",
    "updated_performance",
    "limitations",
}
_AUTHOR_FIRST = ("study_design", "sample_size", "limitations")
_OF_MANY_TOPICS = ("analysis",)  # the author's sentences need not belong to the last of them
_LONGEST_JOINED = 700  # characters, of a paragraph of both the author's sentences and drafted ones
_ENTRIES = {entry.about: entry for entry in ENTRIES}


def stated(prose: Prose, key: str) -> list[str]:
    return typed_paragraphs(given_statements(prose.results).get(key, ""))


def own_paragraphs(prose: Prose, keys: Iterable[str]) -> list[Paragraph]:
    return [Paragraph(text, by_author=True) for key in keys for text in stated(prose, key)]


def _statements_in(prose: Prose, part: str) -> list[list[Text]]:
    """The sentences of each paragraph. Statements run together, and break only where the author broke one."""
    groups: list[list[Text]] = []
    for key in STATEMENTS.get(part, ()):
        for place, text in enumerate(stated(prose, key)):
            if place or not groups:
                groups.append([])
            groups[-1].append(text)
    return groups


def written_in(prose: Prose, part: str) -> str | None:
    """The section in which the author's `text` takes the place of this part's statements, if any."""
    places = (part, "discussion") if part == "implications" else (part,)
    return next((each for each in places if authors_blocks(prose, each)), None)


def knows_balance(results: Results) -> bool:
    """Whether the run fitted a model itself, so that the Methods can say that it did not rebalance the classes."""
    return any(not model.fixed and not model.estimator for model in results.own_models)


def is_owed(prose: Prose, entry: Entry) -> bool:
    is_given = entry.about in given_statements(prose.results) or written_in(prose, HOMES[entry.about])
    is_addition = entry.about in _ADDITIONS or (entry.about == "class_imbalance" and knows_balance(prose.results))
    return not (is_given or is_addition or entry.needs in unmet_needs(prose.results))


def entries_of(part: str) -> list[Entry]:
    return [_ENTRIES[key] for key in STATEMENTS.get(part, ())]


def _prompt(entry: Entry) -> str:
    return (About.model_fields[entry.about].description or "").removesuffix(".")


def gap(prose: Prose, entries: Iterable[Entry]) -> Text:
    """It asks for those of these statements that are still owed."""
    owed = [
        prose.plain("manuscript.gap.item", prompt=_prompt(entry), number=entry.number, is_first=not place)
        for place, entry in enumerate(each for each in entries if is_owed(prose, each))
    ]
    return Gap(prose.plain("manuscript.gap.items", items=owed)) if owed else ""


def gaps(prose: Prose, part: str) -> list[Paragraph]:
    asked = [gap(prose, entries_of(part))]
    is_described = stated(prose, "model_rationale") or written_in(prose, part)
    if part == "development" and prose.results.models[0].fixed and not is_described:
        asked.append(Gap(prose.plain("manuscript.gap.given_model")))
    return [Paragraph(each, by_author=True) for each in asked if each]


def with_statements(prose: Prose, part: str, *drafted: Iterable[Text]) -> tuple[Block, ...]:
    """A paragraph for each group of drafted sentences, the author's statements, and the gap."""
    drafts = paragraphs(*drafted)
    own = [Paragraph(sentences(group), by_author=True) for group in _statements_in(prose, part)]
    before, after = (own, drafts) if part in _AUTHOR_FIRST else (drafts, own)
    can_join = before and after and part not in _OF_MANY_TOPICS
    if can_join and sum(len(unstyled(each.text)) for each in (before[-1], after[0])) <= _LONGEST_JOINED:
        before, after = [*before[:-1], paragraph(before[-1].text, after[0].text)], after[1:]
    return *before, *after, *gaps(prose, part)
