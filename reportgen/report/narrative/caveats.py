"""The one thing that most limits what the results can be taken to show."""

import re
from collections.abc import Collection, Iterator

from reportgen.prose.speaker import Prose
from reportgen.prose.text import Text
from reportgen.report.flow import cut_from_development, flows
from reportgen.report.narrative.counts import condition
from reportgen.report.narrative.decisions import harm
from reportgen.report.narrative.external import some_of
from reportgen.report.narrative.model import CHECKS
from reportgen.report.narrative.subgroups import named_levels
from reportgen.report.printed import PrintedFinding, printed_findings
from reportgen.results.judgements import Finding
from reportgen.study.validation_methods import DEVELOPMENT

_SENTENCE_END = re.compile(r"(?<=[a-z\d)%]{2}\.) (?=[A-Z])")
_IN_THE_VERDICT = (
    "miscalibrated",
    "calibration_inconclusive",
    "worse_than_chance",
    "no_better_than_chance",
    "lower_discrimination",
    "overfitting",
    "not_validated",
)


def main_caveat(prose: Prose, covered: Collection[str] = ()) -> Text:
    """`covered` holds the codes of findings that the sentences beside it state."""
    return next(filter(None, _by_weight(prose, covered)))


def all_caveats(prose: Prose) -> list[Text]:
    """Those that this study has in particular, the gravest first."""
    flaws = (_small_validation(prose), _left_out(prose), _small_development(prose))
    found = _beyond_the_verdict(prose, covered=["harmful_cutoff"])
    serious = [_subgroups(prose, each, is_alone=True) or each.text for each in found if each.severity == "serious"]
    return [*serious, *(prose.say("narrative.caveat.flaw", flaw=flaw) for flaw in flaws if flaw)]


def _by_weight(prose: Prose, covered: Collection[str]) -> Iterator[Text]:
    results = prose.results
    model = results.models[0]
    beyond_verdict = _beyond_the_verdict(prose, covered)
    for finding in beyond_verdict:
        if finding.severity == "serious":
            yield (finding.code == "harmful_cutoff" and harm(prose, model)) or _quoted(prose, finding)
    if not results.external_samples:
        if model.fixed:
            case = "given_model"
        elif model.internal_evidence:
            case = "no_external"
        else:
            case = "apparent"
        yield prose.say(f"narrative.caveat.unproven.{case}", flaw=_small_development(prose) or _left_out(prose))
    for flaw in (_small_validation(prose), _left_out(prose), _small_development(prose)):
        yield prose.say("narrative.caveat.main", flaw=flaw) if flaw else ""
    if cut_from_development(results) == results.external_samples:
        yield prose.say("narrative.caveat.one_source")
    for finding in beyond_verdict:
        if finding.severity == "warning" and finding.code not in _IN_THE_VERDICT:
            yield _assumption(prose, finding) or _quoted(prose, finding)
    yield prose.say("narrative.caveat.settings")


def _beyond_the_verdict(prose: Prose, covered: Collection[str]) -> list[PrintedFinding]:
    """Of the first model and the data."""
    evidence = set(prose.results.models[0].evidence)
    own = [each for each in printed_findings(prose) if not each.is_of_comparator and each.code not in covered]
    return [
        each for each in own if each.code not in _IN_THE_VERDICT or (each.samples and evidence.isdisjoint(each.samples))
    ]


def _quoted(prose: Prose, finding: PrintedFinding) -> Text:
    """In one sentence."""
    first = _SENTENCE_END.split(finding.text, maxsplit=1)[0]
    return _subgroups(prose, finding) or prose.say("narrative.caveat.finding", text=first)


def _subgroups(prose: Prose, finding: PrintedFinding, is_alone: bool = False) -> Text:
    """For a finding on several subgroups, whose numbers take several sentences."""
    if finding.code != "subgroup_worse" or len(finding.findings) < 2:
        return ""
    return prose.say(
        "narrative.caveat.subgroups",
        levels=named_levels(prose, finding.findings),
        where=prose.where(finding.samples) if len(prose.results.external_samples) > 1 else "",
        is_alone=is_alone,
    )


def _assumption(prose: Prose, finding: PrintedFinding) -> Text:
    for check in (check for check, code in CHECKS.items() if code == finding.code):
        assumption = prose.plain(f"narrative.assumption.{check}")
        terms = [prose.term_noun(term) for term in finding.findings[0].values.get("terms", ())]
        flaw = prose.say("narrative.caveat.assumption", assumption=assumption, terms=terms)
        return prose.say("narrative.caveat.main", flaw=flaw)
    return ""


def _small_validation(prose: Prose) -> Text:
    results = prose.results
    every = results.external_samples
    small = [each for each in results.rows(Finding, code="few_events", model=None) if each.sample in every]
    if not small:
        return ""
    kinds = {"subjects_with_event" if each.values["among"] else each.values["kind"] for each in small}
    return prose.say(
        "narrative.caveat.small_validation",
        where=some_of(prose, [each.sample or "" for each in small], every) if len(every) > 1 else "",
        kind=kinds.pop() if len(kinds) == 1 else "mixed",
        amount=small[0].values["amount"] if len(small) == 1 else None,
        needed=small[0].values["needed"],
        condition=condition(prose),
    )


def _small_development(prose: Prose) -> Text:
    results = prose.results
    for each in results.rows(Finding, model=results.models[0].name, sample=DEVELOPMENT):
        if each.code in ("small_sample", "few_events"):
            values = each.values | {"condition": condition(prose)}
            if values.get("among"):
                values["kind"] = "subjects_with_event"
            is_short = each.values["needed"] > each.values["subjects"]
            return prose.say(f"narrative.caveat.{'small_development' if is_short else 'few_events'}", **values)
    return ""


def _left_out(prose: Prose) -> Text:
    results = prose.results
    lossy = {each.sample for each in results.rows(Finding, code="rows_dropped", severity="warning")}
    samples = [each for each in flows(results) if each.sample in lossy]
    if not samples:
        return ""
    every = [each.sample for each in results.samples]
    return prose.say(
        "narrative.caveat.left_out",
        differed=any(each.sample in lossy for each in results.rows(Finding, code="missing_follows_outcome")),
        share=sum(each.missing for each in samples) / sum(each.eligible for each in samples),
        where=some_of(prose, [each.sample for each in samples], every) if len(every) > 1 else "",
    )
