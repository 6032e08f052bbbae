"""What the study gave when it was run again under other choices."""

from collections.abc import Collection, Mapping, Sequence
from typing import TypeVar

from reportgen.prose.speaker import Prose
from reportgen.prose.text import Text
from reportgen.report.narrative.passage import Passage, beside
from reportgen.results.chosen import chosen_measures
from reportgen.results.cohort import SensitivityEstimate
from reportgen.results.performance import Estimate
from reportgen.results.tables import Results

_MOST_STATED = 4  # estimates in a sentence

Estimates = Mapping[tuple[str, str], Estimate]  # of the first model, by sample and measure
AnyEstimate = TypeVar("AnyEstimate", bound=Estimate)


def compared_measures(results: Results) -> list[str]:
    """The chosen ones that need no cut-off, or else the outcome's headline."""
    names = [name for name in chosen_measures(results).names if results.definition(name).role != "classification"]
    return names or list(results.outcome.headline)


def on_page_one(results: Results, rows: Sequence[AnyEstimate]) -> dict[tuple[str, str], AnyEstimate]:
    model = results.models[0]
    known = {(row.sample, row.name): row for row in rows if row.model == model.name and row.group is None}
    keys = ((sample, name) for name in compared_measures(results) for sample in model.evidence)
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
    has_several_samples = len(prose.results.models[0].evidence) > 1
    changes = [
        prose.say(
            "narrative.sensitivity.change",
            row=again[key],
            value=passage.value(again[key]),
            main=beside(prose, main[key], again[key]),
            has_several_samples=has_several_samples,
            is_first=not place,
        )
        for place, key in enumerate(moved[:_MOST_STATED] or both[:1])
    ]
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
