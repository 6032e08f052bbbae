"""The study's own words for subjects, rows and events."""

import re
from collections.abc import Mapping

from reportgen.results.tables import Results
from reportgen.study.report import DEFAULT_WORDS

PLURALS = {"subject": "subjects", "event": "events", "row": "rows", "unit": "units"}
DEFAULT_VOCABULARY = DEFAULT_WORDS | {"unit": DEFAULT_WORDS["row"], "units": DEFAULT_WORDS["rows"]}

_VOWEL_SOUND = re.compile(r"(?i:(?!uni|us[eu]|eu|one)[aeiou]|hour|hon[eo]|heir)|[FHLMNRSX](?![a-z])")
_DEFAULT_NOUN = re.compile(r"(?P<article>\b[Aa]n? )?\b(?P<word>(?:[Ss]ubject|[Ee]vent|[Rr]ow)s?)\b")


def vocabulary(results: Results) -> dict[str, str]:
    """With `unit` and `units` for what a sample's size counts: subjects, or rows where a subject has several."""
    report = results.study.report
    words = report.vocabulary
    has_repeats = any(each.has_repeats for each in results.samples)
    names_only_rows = "row" in report.words and "subject" not in report.words
    word = "row" if has_repeats or names_only_rows else "subject"
    return words | {"unit": words[word], "units": words[PLURALS[word]]}


def indefinite(noun: str) -> str:
    """'a patient', 'an obligor' or 'an X-ray'."""
    return f"{'an' if _VOWEL_SOUND.match(noun) else 'a'} {noun}"


def reworded(text: str, words: Mapping[str, str]) -> str:
    """A measure's definition, which is no template, in these words."""

    def replacement(match: re.Match[str]) -> str:
        word = words[match["word"].lower()]
        said = indefinite(word) if match["article"] else word
        return said[0].upper() + said[1:] if match[0][0].isupper() else said

    return _DEFAULT_NOUN.sub(replacement, text)
