"""Join sentences, and name models and samples in them."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from reportgen.prose.formatting import column_label, model_name, number, p_value, place, words
from reportgen.prose.text import Cite, Ref, Span, Strong, Text, spans
from reportgen.report.document import Figure, Paragraph, Section, Table, flatten
from reportgen.results.models import ModelSummary
from reportgen.results.performance import HypothesisTest
from reportgen.results.tables import Results

_STATISTICS = {"chi2": "χ²", "F": "F", "z": "z"}


def text(*parts: Text | None) -> tuple[Span, ...]:
    """The parts that are not empty, run together."""
    return tuple(span for part in parts if part for span in spans(part))


def sentences(parts: Iterable[Text | None]) -> tuple[Span, ...]:
    return text(*(text(" ", part) for part in parts if part))[1:]


def paragraph(*parts: Text | None) -> Paragraph:
    return Paragraph(sentences(parts))


def headed(heading: str, parts: Iterable[Text | None]) -> list[Paragraph]:
    """A paragraph with a run-in heading, or none if there is nothing to say."""
    said = sentences(parts)
    return [paragraph(Strong(f"{heading}."), said)] if said else []


def cited(statement: str, *sources: str) -> tuple[Span, ...]:
    return statement, Cite(sources)


def subject(results: Results, *models: ModelSummary) -> str:
    """'the model' where the study has one; else 'model core' or 'models core and small'."""
    if len(results.own_models) == 1:
        return "the model"
    names = [each.name for each in models]
    if len(names) == 1 or "model" in names:
        return words(map(model_name, names), len(names))
    return f"models {words(names, len(names))}"


def of_first(results: Results, preposition: str = "of") -> str:
    """' of model core', or nothing where the study has one model."""
    return f" {preposition} {model_name(results.models[0].name)}" if len(results.own_models) > 1 else ""


def where(samples: Sequence[str]) -> str:
    """'in Hungary and Basel', or 'after correction for optimism'. Many or long names are only counted."""
    if len(samples) == 1:
        return place(samples[0])
    return f"in {words(samples)}" if len(samples) <= 3 and len(words(samples)) < 70 else f"in {len(samples)} samples"


def columns_text(results: Results, columns: Iterable[str], most: int = 5) -> str:
    return words((column_label(results, column) for column in columns), most)


def statistic_name(test: HypothesisTest) -> str:
    return _STATISTICS[test.distribution]


def stated(test: HypothesisTest) -> str:
    """'χ² = 3.20 on 2 df, p = 0.20', with spaces that keep each value beside its name."""
    freedom = f" on {test.df:g}\xa0{'numerator ' * (test.distribution == 'F')}df" if test.df else ""
    chance = p_value(test.p_value)
    chance = chance.replace(" ", "\xa0") if chance.startswith("<") else f"=\xa0{chance}"
    return f"{statistic_name(test)}\xa0=\xa0{number(test.statistic, 2)}{freedom}, p\xa0{chance}"


def with_pointers(section: Section) -> Section:
    """With every table and figure mentioned in the text, as journals ask."""
    blocks, subsections = list(section.blocks), tuple(map(with_pointers, section.subsections))
    paragraphs = [block for block in blocks if isinstance(block, Paragraph)]
    mentioned = {span for each in paragraphs for span in spans(each.text)}
    shown = (Ref(block.key) for block in flatten(section.blocks) if isinstance(block, Table | Figure))
    if paragraphs and (others := [each for each in shown if each not in mentioned]):
        leading = text(*(text(", ", each) for each in others[:-1]))[1:]
        pointer = text("See ", leading and text(leading, " and "), others[-1], ".")
        blocks[blocks.index(paragraphs[0])] = paragraph(paragraphs[0].text, pointer)
    return replace(section, blocks=tuple(blocks), subsections=subsections)


def clipped(statement: str, longest: int) -> str:
    statement = " ".join(statement.split())
    return statement if len(statement) <= longest else statement[: longest - 1].rstrip() + "…"
