"""Who was analysed, who was left out, and how the samples differed."""

from collections.abc import Collection, Iterator, Sequence

from reportgen.prose.formatting import number
from reportgen.prose.speaker import Prose
from reportgen.prose.text import Text
from reportgen.report.flow import SampleFlow, flows, has_selection
from reportgen.report.narrative import counts
from reportgen.report.narrative.passage import Passage, outcome_value
from reportgen.report.narrative.sampling import design_results, named_samples
from reportgen.results.samples import Shift
from reportgen.study.validation_methods import DEVELOPMENT

_MOST_IN_TURN = 3  # samples
_SLIGHT_DIFFERENCE = 0.1  # standardised, by convention


def participants(prose: Prose, shown: Collection[str] = ()) -> list[Text]:
    passage = Passage(prose, shown)
    every = flows(prose.results)
    groups = [[each] for each in every]
    if len(every) > _MOST_IN_TURN:
        external = [each for each in every if each.sample != DEVELOPMENT]
        groups = [[each] for each in every if each.sample == DEVELOPMENT] + [external]
    *earlier, last = (_analysed(prose, group) for group in groups)
    said = [
        *earlier,
        passage.pointing(last, "flow"),
        *design_results(prose),
        passage.pointing(_outcomes(prose), "characteristics"),
        *(passage.pointing(each, "shifts") for each in _largest_shift(prose)),
        passage.pointing(_gaps(prose), "missing"),
    ]
    return [each for each in said if each]


def _analysed(prose: Prose, group: Sequence[SampleFlow]) -> Text:
    summaries = [each.summary for each in group]
    return prose.say(
        "narrative.participants.analysed",
        where=prose.where([each.sample for each in group]),
        read=sum(each.read for each in group),
        excluded=sum(each.excluded for each in group),
        missing=sum(each.missing for each in group),
        used=sum(each.used for each in summaries),
        size=counts.size(prose, summaries),
        events=counts.events(prose, summaries),
    )


def _outcomes(prose: Prose) -> Text:
    """The event rate, the risk at the horizon or the mean, with the length of follow-up."""
    results = prose.results
    given = [name for name, each in results.study.data.samplings.items() if each.prevalence is not None]
    samples = [each for each in results.samples if each.observed is not None and each.sample not in given]
    if not samples:
        return ""

    observed = {each.sample: each.observed or 0 for each in samples}
    follow_up = [each.median_follow_up for each in samples if each.median_follow_up is not None]
    if len(samples) > _MOST_IN_TURN:
        ends = min(observed, key=observed.__getitem__), max(observed, key=observed.__getitem__)
        observed = {sample: observed[sample] for sample in ends}
    values = [
        prose.say(
            "narrative.placed",
            value=outcome_value(prose, value),
            where=prose.place(sample) if len(results.samples) > 1 else "",
        )
        for sample, value in observed.items()
    ]
    weighted = [each.sample for each in samples if each.sample in results.study.data.weighted]
    return prose.say(
        "narrative.participants.outcome",
        values=values,
        is_range=len(samples) > _MOST_IN_TURN and len(values) > 1,
        is_weighted=len(weighted) == len(samples),
        weighted_in=named_samples(prose, weighted) if 0 < len(weighted) < len(samples) else "",
        condition=counts.condition(prose),
        follow_up=_follow_up(prose, follow_up) if len(follow_up) == len(samples) else "",
    )


def _follow_up(prose: Prose, medians: Sequence[float]) -> str:
    is_range = len(medians) > _MOST_IN_TURN
    stated = [number(each, 1 if 1 <= each < 100 else None) for each in medians]
    if is_range:
        stated = [prose.span(stated[medians.index(min(medians))], stated[medians.index(max(medians))])]
    return prose.plain("narrative.participants.follow_up", medians=stated, unit=prose.time_unit, is_range=is_range)


def _largest_shift(prose: Prose) -> Iterator[Text]:
    results = prose.results
    shifts = [
        each for each in results.rows(Shift, model=None, group=None) if each.column and each.standardised_difference
    ]
    if shifts:
        largest = max(shifts, key=lambda each: abs(each.standardised_difference or 0))
        is_slight = abs(largest.standardised_difference or 0) < _SLIGHT_DIFFERENCE
        yield prose.say(
            "narrative.participants.alike" if is_slight else "narrative.participants.shift",
            row=largest,
            first=prose.data_name(results.samples[0].sample),
            has_several=len(results.samples) > 2,
        )


def _gaps(prose: Prose) -> Text:
    results = prose.results
    if not results.missing:
        return prose.say("narrative.participants.none_missing", has_selection=has_selection(results))
    lacking: dict[str, int] = {}
    for each in results.missing:
        lacking[each.column] = lacking.get(each.column, 0) + each.missing
    commonest = max(lacking, key=lacking.__getitem__)
    return prose.say(
        "narrative.participants.missing",
        column=commonest,
        amount=lacking[commonest],
        is_alone=len(lacking) == 1,
        kept=sum(each.with_gaps for each in results.samples),
    )
