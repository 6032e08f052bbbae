"""The back-test by the author's bands of PD, which grade a model that has no column of grades."""

from collections.abc import Iterator

from reportgen.prose.speaker import Prose
from reportgen.prose.text import Text
from reportgen.report.document import Section
from reportgen.report.narrative.decisions import band_results
from reportgen.report.sections.classification.decisions import band_name, band_table, banded_samples, bands_in
from reportgen.report.sentences import paragraphs, pointing
from reportgen.results.performance import SIGNIFICANCE

_MOST_NAMED = 3


def bands_section(prose: Prose) -> Iterator[Section]:
    if samples := banded_samples(prose):
        tested = [pointing(prose, each, ["bands"]) for each in tested_bands(prose)]
        said = tested or band_results(prose, samples[-1], ["bands"])
        yield Section("risk_bands", prose.plain("risk_bands.heading"), (*paragraphs(said), band_table(prose, samples)))


def tested_bands(prose: Prose) -> Iterator[Text]:
    """In the last sample that has bands."""
    for sample in banded_samples(prose)[-1:]:
        p_values = {band_name(prose, each): each.p_value for each in bands_in(prose, sample)}
        tested = {name: p_value for name, p_value in p_values.items() if p_value is not None}
        names = [name for name, p_value in tested.items() if p_value < SIGNIFICANCE]
        if tested:
            named = prose.words(names, _MOST_NAMED)
            yield prose.say("credit.bands.tested", sample=sample, total=len(tested), rejected=len(names), names=named)
