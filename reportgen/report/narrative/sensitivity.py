"""What the study gave when it was run again under other choices."""

from collections.abc import Collection, Mapping, Sequence
from typing import TypeVar

from reportgen.prose.formatting import digits_for
from reportgen.prose.speaker import Prose
from reportgen.prose.text import Text
from reportgen.report.narrative.passage import Passage, beside, numerals, text_digits
from reportgen.results.chosen import OF_ONE_CLASS, MeasureKey, chosen_measures, in_evidence, page_one_measures
from reportgen.results.cohort import SensitivityEstimate
from reportgen.results.performance import Estimate
from reportgen.results.tables import Results

_MOST_STATED = 4  # estimates in a sentence

Estimates = Mapping[tuple[str, MeasureKey], Estimate]  # of the first model, by sample and measure
AnyEstimate = TypeVar("AnyEstimate", bound=Estimate)


def compared_measures(results: Results) -> list[MeasureKey]:
    """Those of page one and of the criteria, and the chosen ones that need no cut-off, or else the headline."""
    model = results.models[0]
    names = [name for name in chosen_measures(results).names if results.definition(name).role != "classification"]
    judged = (each for each in results.criteria if each.model == model.name)
    keys = [
        *page_one_measures(results, model),
        *(MeasureKey(each.measure, each.at) for each in judged),
        *map(MeasureKey, names or results.outcome.headline),
    ]
    return in_evidence(results, model, dict.fromkeys(keys))


def on_page_one(
    results: Results, rows: Sequence[AnyEstimate], twin: str = ""
) -> dict[tuple[str, MeasureKey], AnyEstimate]:
    """Of the first model or its `twin`. A cut-off that was chosen anew for the target stands for the main one."""
    model = results.models[0]
    known = {
        (row.sample, MeasureKey(row.name, row.at if row.at in (None, *model.cutoffs) else model.target_cutoff)): row
        for row in rows
        if row.model == (twin or model.name) and row.group is None
    }
    keys = ((sample, key) for key in compared_measures(results) for sample in model.evidence)
    return {key: known[key] for key in keys if key in known}


def sensitivity_results(prose: Prose, shown: Collection[str] = ()) -> list[Text]:
    results = prose.results
    passage = Passage(prose, shown)
    main = on_page_one(results, results.measures)
    said = []
    for analysis in results.study.sensitivity_analysis:
        again = on_page_one(results, results.rows(SensitivityEstimate, analysis=analysis.name))
        said.append(passage.pointing(_compared(passage, analysis.name, main, again), "sensitivity-analyses"))
    return said


def _compared(passage: Passage, name: str, main: Estimates, again: Estimates) -> Text:
    """Which estimates left the main analysis's intervals. That describes them, and is no test."""
    prose = passage.prose
    both = [key for key, row in again.items() if key in main and None not in (row.estimate, main[key].estimate)]
    if not both:
        return prose.say("narrative.sensitivity.nothing", name=name)
    is_inside = {
        key: lower <= (again[key].estimate or 0) <= upper
        for key in both
        if (lower := main[key].lower) is not None and (upper := main[key].upper) is not None
    }
    moved = [key for key, stayed in is_inside.items() if not stayed]
    stated = moved[:_MOST_STATED] or _leading(both)
    changes = [_change(passage, main[key], again[key], is_first=not place) for place, key in enumerate(stated)]
    if moved:
        case = "outside"
    elif is_inside:
        case = "inside"
    else:
        case = "unjudged"
    return prose.say(
        f"narrative.sensitivity.{case}",
        name=name,
        changes=changes,
        further=len(moved[_MOST_STATED:]),
        is_every=len(is_inside) == len(main),
    )


def _leading(keys: Sequence[tuple[str, MeasureKey]]) -> list[tuple[str, MeasureKey]]:
    """The first; but sensitivity and specificity only mean something together."""
    sample, first = keys[0]
    names = OF_ONE_CLASS if first.name in OF_ONE_CLASS else (first.name,)
    return [key for name in names if (key := (sample, MeasureKey(name, first.at))) in keys]


def _change(passage: Passage, main: Estimate, again: Estimate, is_first: bool) -> Text:
    """With the table's decimals, where others would hide a change that it shows, or make one up."""
    prose = passage.prose
    model = prose.results.models[0]
    digits = text_digits(prose, again)
    before = beside(prose, main, again)
    in_table = digits_for(again, prose.results.definition(again.name).digits)
    is_changed = numerals(prose, main, in_table)[0] != numerals(prose, again, in_table)[0]
    if is_changed == (before == numerals(prose, again)[0]):
        digits = in_table
        before = numerals(prose, main, digits)[0]
    change = prose.say(
        "narrative.sensitivity.change",
        row=again,
        value=passage.value(again, digits=digits),
        main=before,
        has_several_samples=len(model.evidence) > 1,
        is_first=is_first,
    )
    is_plain = again.at is None or model.cutoffs == (again.at,)
    return change if is_plain else prose.say("sensitivity.at_cutoff", change=change, at=again.at)


def compared_label(prose: Prose, key: MeasureKey) -> str:
    """The cut-off for a target differs between the analyses, so it has no one value."""
    if key.at is not None and key.at == prose.results.models[0].target_cutoff:
        return prose.plain("sensitivity.at_target", label=prose.label(key.name))
    return prose.label(*key)
