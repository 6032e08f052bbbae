"""Every table and figure of the supplement is cited in the main text, as journals ask."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from reportgen.prose.pointers import repointed
from reportgen.prose.speaker import Prose
from reportgen.prose.text import Ref, Text, spans
from reportgen.report.document import Block, Paragraph, Section, texts
from reportgen.report.sentences import keys_of, pointing


def uncited(appendices: Iterable[Section], main_text: Iterable[Block], shown: Collection[str]) -> dict[str, list[str]]:
    """By the key of their section or part. `shown` are the tables and figures that the main text has taken."""
    cited = {span for block in main_text for text in texts(block) for span in spans(text)}
    parts = (part for section in appendices for part in (section, *section.subsections))
    left = {
        part.key: [key for key in keys_of(part.blocks) if Ref(key) not in cited and key not in shown] for part in parts
    }
    return {part: keys for part, keys in left.items() if keys}


def citing(prose: Prose, text: Sequence[Block], keys: Sequence[str]) -> list[Block] | None:
    """With these beside the first pointers of the text, or else at its end. None if it is all the author's."""
    drafted = [each for each in text if isinstance(each, Paragraph) and not each.by_author]
    if not drafted:
        return None
    waiting = list(keys)

    def extended(found: list[str]) -> list[str]:
        found = [*found, *waiting]
        waiting.clear()
        return found

    said = repointed(drafted[0].text, extended, prose.words)
    changed = replace(drafted[0], text=pointing(prose, said, waiting))
    return [changed if each is drafted[0] else each for each in text]


def of_models(prose: Prose, keys: Mapping[str, Sequence[str]]) -> Iterator[Text]:
    """For what the Results have no text on: the further models, and the first one's forms for use by hand."""
    models = prose.results.own_models
    further = {each.name: keys[key] for place, each in enumerate(models[1:], 2) if (key := f"model-{place}") in keys}
    if further:
        sentence = prose.say("manuscript.further_models", models=prose.subjects(list(further)), number=len(further))
        yield pointing(prose, sentence, [key for own in further.values() for key in own])
    if "bedside" in keys:
        yield pointing(prose, prose.say("manuscript.by_hand"), keys["bedside"])
