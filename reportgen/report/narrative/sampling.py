"""Sampling designs in numbers."""

from collections.abc import Collection, Iterator

from reportgen.prose.speaker import Prose
from reportgen.prose.text import Text

MOST_DESIGNS_IN_TURN = 3  # samples with a sentence each; more get a table
_MOST_NAMED = 4


def named_samples(prose: Prose, samples: Collection[str]) -> Text:
    """'the development data and Basel'; nothing where these are all the study's samples."""
    if len(samples) == len(prose.results.samples):
        return ""
    return prose.words(map(prose.data_name, samples), _MOST_NAMED)


def design_results(prose: Prose) -> Iterator[Text]:
    """Each design in numbers, and what weighting does to the share with the event."""
    results = prose.results
    if len(results.sampling) > MOST_DESIGNS_IN_TURN:
        shares = [each.effective_rows / results.sample(each.sample).used for each in results.sampling]
        yield prose.say("sampling.results.many", samples=len(shares), least=min(shares), most=max(shares))
        return
    for design in results.sampling:
        settings = results.study.data.samplings[design.sample]
        values = {"design": design, "settings": settings, "sample": results.sample(design.sample)}
        where = prose.place(design.sample) if len(results.samples) > 1 else ""
        if settings.prevalence is not None:
            yield prose.say("sampling.results.prevalence", where=where, **values)
        elif design.has_equal_weights:
            yield prose.say("sampling.results.units", where=where, **values)
        else:
            yield prose.say("sampling.results.weights", where=where, **values)
