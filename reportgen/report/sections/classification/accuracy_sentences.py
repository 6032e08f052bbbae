"""Sentences on sensitivity and specificity: at a cut-off, against another test, and without some results."""

from collections.abc import Iterator, Sequence

from reportgen.prose.formatting import percent
from reportgen.prose.shares import in_points, stated_percent
from reportgen.prose.speaker import Prose
from reportgen.prose.text import Text
from reportgen.report.evidence import uncorrected
from reportgen.report.narrative.decisions import called
from reportgen.report.sections.cells import percent_cell
from reportgen.report.sections.closing.criteria import found_cell, requirement
from reportgen.results.chosen import OF_ONE_CLASS
from reportgen.results.compared import Comparison, test_of, verdict_on
from reportgen.results.diagnostic import Indeterminate, IndeterminateEstimate, PredictiveValue
from reportgen.results.performance import Difference, Estimate
from reportgen.results.rulings import unsettled_criteria
from reportgen.results.tables import Results
from reportgen.study.validation_methods import BOOTSTRAP, CROSS_VALIDATION, SPLIT

_RARE = 0.01  # a stated prevalence under which predictive values need a further decimal


def share_digits(prevalence: float) -> int:
    return 2 if prevalence < _RARE else 1


def _share(prose: Prose, row: Estimate, is_first: bool = False, digits: int = 1) -> str:
    cell = percent_cell(prose, row, digits)
    limits = "" if row.interval_withheld else cell.interval
    if limits and is_first:
        limits = prose.plain("accuracy.interval", limits=limits)
    return prose.bracketed(cell.value, limits)


def _pair(results: Results, model: str, sample: str, at: float | None) -> list[Estimate]:
    """Those of the two that exist."""
    rows = (results.measure(model, sample, name, at) for name in OF_ONE_CLASS)
    return [row for row in rows if row and row.estimate is not None]


def accuracy_at(prose: Prose, model: str, samples: Sequence[str], at: float | None) -> Text:
    """In one sample with intervals; in several, as ranges."""
    rows = [row for sample in samples for row in _pair(prose.results, model, sample, at)]
    found = []
    for name in OF_ONE_CLASS:
        own = [row for row in rows if row.name == name]
        if len(own) > 1:
            values = [row.estimate or 0 for row in own]
            span = prose.span(percent(min(values), 1), percent(max(values), 1))
            found.append({"name": name, "value": span, "is_range": True})
        elif own:
            found.append({"name": name, "value": _share(prose, own[0], is_first=not found), "is_range": False})
    if not found:
        return ""
    where = prose.where(list(dict.fromkeys(row.sample for row in rows)))
    return prose.say("accuracy.at", model=model, positive=called(prose, model, at), found=found, where=where)


def target_sentence(prose: Prose, model: str) -> Text:
    summary = prose.results.model(model)
    target = prose.results.study.decision.target
    if summary.target_cutoff is None or target is None:
        return ""
    [(measure, level)] = target.model_dump(exclude_none=True).items()
    return prose.say("accuracy.target", model=summary, measure=measure, level=stated_percent(level))


def rechosen_sentence(prose: Prose, model: str) -> Text:
    """What the cut-off for a target can be expected to give, where nothing else of the model was learnt here."""
    summary = prose.results.model(model)
    if not summary.fixed or summary.target_cutoff is None:
        return ""
    for sample in (BOOTSTRAP, CROSS_VALIDATION, SPLIT):
        rows = _pair(prose.results, model, sample, summary.target_cutoff)
        if len(rows) == len(OF_ONE_CLASS):
            values = {row.name: _share(prose, row) for row in rows}
            return prose.say("accuracy.rechosen", is_corrected=sample == BOOTSTRAP, sample=sample, **values)
    return ""


def predictive_sentences(prose: Prose, model: str, sample: str, at: float | None) -> Iterator[Text]:
    """One for each stated prevalence."""
    rows = prose.results.rows(PredictiveValue, model=model, sample=sample, at=at)
    for prevalence in dict.fromkeys(row.prevalence for row in rows):
        own = [row for row in rows if row.prevalence == prevalence and row.estimate is not None]
        values = {row.name: _share(prose, row, digits=share_digits(prevalence)) for row in own}
        if len(values) == 2:
            yield prose.say("accuracy.predictive", prevalence=stated_percent(prevalence), **values)


def paired_gaps(results: Results, model: str, against: str, sample: str, at: float | None) -> list[Difference]:
    gaps = Comparison(model, against).differences(results, sample)
    return [gap for gap in gaps if gap.name in OF_ONE_CLASS and gap.at == at and gap.estimate is not None]


def paired_sentence(prose: Prose, model: str, against: str, sample: str, at: float | None) -> Text:
    found = []
    for gap in paired_gaps(prose.results, model, against, sample, at):
        test = test_of(prose.results, gap)
        judged = {"verdict": verdict_on(prose.results, gap), "p": test.p_value if test else None}
        values = {"value": in_points(gap.estimate), "limits": percent_cell(prose, gap).interval}
        found.append({"name": gap.name, **judged, **values})
    return prose.say("accuracy.paired", model=model, against=against, found=found) if found else ""


def no_result_sentences(prose: Prose, model: str, sample: str, at: float | None) -> Iterator[Text]:
    """How many rows had no result, and how far they could move each measure."""
    results = prose.results
    place = {"model": model, "sample": uncorrected(sample)}
    for row in results.rows(Indeterminate, **place):
        if not row.rows:
            continue
        yield prose.say("accuracy.no_result", row=row, where=prose.place(row.sample), share=row.rows / row.tested)
        both_ways = results.rows(IndeterminateEstimate, at=at, **place)
        values = {f"{each.name}_{each.counted_as}": percent(each.estimate, 1) for each in both_ways}
        if values:
            yield prose.say("accuracy.both_ways", **values)
        yield from _unsettled(prose, model, row.sample)


def _unsettled(prose: Prose, model: str, sample: str) -> Iterator[Text]:
    found = []
    for call, ruled in unsettled_criteria(prose.results, model, sample):
        cell = found_cell(prose, ruled.worst)
        value = prose.bracketed(cell.value, cell.interval)
        found.append({"call": call, "rule": requirement(prose, ruled), "ruling": ruled.ruling, "value": value})
    if found:
        yield prose.say("accuracy.unsettled", found=found)
