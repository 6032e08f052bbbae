"""The outline for a device or test with a fixed cut-off."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from reportgen.prose.speaker import Prose
from reportgen.report.document import Section
from reportgen.report.narrative.summary import caveat, criteria_verdict
from reportgen.report.outlines import AfterTheRest, Layout
from reportgen.report.sections.classification.accuracy import accuracy_section
from reportgen.report.sections.classification.accuracy_sentences import accuracy_at
from reportgen.report.sections.classification.accuracy_tables import tests_of
from reportgen.report.sections.classification.paired import non_inferiority_sentences
from reportgen.report.sections.closing.appendices import glossary_section
from reportgen.report.sections.closing.checklist import checklist_section
from reportgen.report.sections.closing.conclusions import conclusions_section
from reportgen.report.sections.closing.stard import STARD
from reportgen.report.sections.fits.models import described_models_section
from reportgen.report.sections.page_one.device_page import device_page
from reportgen.report.sections.performance.external import external_section
from reportgen.report.sections.performance.group_counts import counts_section
from reportgen.report.sentences import paragraphs
from reportgen.results.chosen import chosen_measures

_NOT_OF_ACCURACY = {"gini", "ks", "classification_error"}


def _external(prose: Prose) -> Iterator[Section]:
    """It adds to the section on accuracy only where there are risks, or no cut-off."""
    if prose.results.models[0].has_calibration or not tests_of(prose.results):
        yield from external_section(prose)


def _conclusions(prose: Prose) -> Iterator[Section]:
    """It opens with the accuracy at the cut-off, not with how well the test ranks."""
    tests = tests_of(prose.results)
    for section in conclusions_section(prose):
        if not tests:
            yield section
            continue
        test = tests[0]
        accuracy = accuracy_at(prose, test.name, test.evidence, test.cutoffs[0])
        said = [*criteria_verdict(prose), accuracy, *non_inferiority_sentences(prose), *caveat(prose)]
        yield replace(section, blocks=tuple(paragraphs(said)))


def _glossary(prose: Prose) -> Iterator[Section]:
    """Without the section on external validation, the measures that only it gives need no entry."""
    results = prose.results
    asked = {*chosen_measures(results).names, *(each.measure for each in results.criteria)}
    is_of_accuracy_alone = tests_of(results) and not any(model.has_calibration for model in results.own_models)
    return glossary_section(prose, unused=_NOT_OF_ACCURACY - asked if is_of_accuracy_alone else ())


LAYOUT = Layout(
    sections={
        "model": described_models_section,
        "accuracy": accuracy_section,
        "external": _external,
        "conclusions": _conclusions,
        "counts": counts_section,
        "glossary": _glossary,
        "stard": AfterTheRest(partial(checklist_section, checklist=STARD)),
    },
    page_one={"device": device_page},
)
