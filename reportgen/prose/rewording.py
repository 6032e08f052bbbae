"""Check the sentences that a house has reworded."""

from pathlib import Path

from jinja2 import TemplateSyntaxError

from reportgen.errors import listing, nearest
from reportgen.prose.book import built_in, house_book
from reportgen.prose.filling import compiled, house_refusal, values_in

_IN_EVERY_SENTENCE = {
    *("outcome", "study", "several_models", "several_cutoffs", "first_model", "words", "event_means_yes"),
    *("horizon", "all_horizons", "several_horizons", "time_unit"),
}


def check_rewording(templates: Path | None) -> None:
    """Refuse a house's faulty TOML, key, Jinja or name of a value. It needs no results, so it can come first."""
    for key, sentence in house_book(templates).items():
        try:
            compiled(sentence.source)
        except (TemplateSyntaxError, RecursionError) as error:
            raise house_refusal(key, sentence, str(error)) from None
        if key.startswith("findings."):
            continue  # it may use any of the finding's values
        originals = (original for each, original in built_in().items() if each == key)
        offered = _IN_EVERY_SENTENCE.union(*map(values_in, originals))
        for name in sorted(values_in(sentence) - offered):
            cause = f'it has no value "{name}"{nearest(name, offered)}, only {listing(sorted(offered), most=20)}'
            raise house_refusal(key, sentence, cause)
