"""What acting on the predictions would do: at the author's cut-offs, and over all thresholds."""

from collections.abc import Collection, Iterator, Mapping, Sequence

from reportgen.prose.formatting import cutoff, number, risk_cutoff, threshold
from reportgen.prose.speaker import Prose
from reportgen.prose.text import Text
from reportgen.report.narrative.external import some_of
from reportgen.report.narrative.passage import MOST_IN_TURN, Passage
from reportgen.report.narrative.verdicts import found
from reportgen.results.chosen import chosen_measures
from reportgen.results.models import ModelSummary
from reportgen.results.performance import Band
from reportgen.results.tables import Results

_STEP = 0.05  # to which the ends of a wide range of thresholds are rounded
_WIDE = 0.2


def benefit_results(prose: Prose, shown: Collection[str] = ()) -> list[Text]:
    model = prose.results.models[0]
    passage = Passage(prose, shown)
    return [
        passage.pointing(each, "distribution", "decision")
        for each in (*gains(prose, model), harm(prose, model))
        if each
    ]


def band_results(prose: Prose, sample: str, shown: Collection[str] = ()) -> list[Text]:
    """The observed risk in the lowest and the highest band that have one."""
    bands = prose.results.rows(Band, grade=None, model=prose.results.models[0].name, sample=sample)
    bands = [each for each in bands if each.rate is not None and each.risk is not None]
    if len(bands) < 2:
        return []
    ends = [{"observed": each.rate, "predicted": each.risk} for each in (bands[0], bands[-1])]
    sentence = prose.say("narrative.decisions.bands", sample=sample, lowest=ends[0], highest=ends[1])
    return [Passage(prose, shown).pointing(sentence, "bands")]


def cutoff_measures(results: Results) -> list[str]:
    """Those of the chosen measures that need a cut-off."""
    return [name for name in chosen_measures(results).names if results.definition(name).role == "classification"]


def cutoff_phrase(prose: Prose, model: ModelSummary, at: float | None) -> str:
    """'at a cut-off of 30%'; nothing for a test that says only yes or no."""
    if at is None:
        return ""
    return prose.plain("narrative.decisions.at", cutoff=risk_cutoff(at) if model.has_calibration else cutoff(at))


def gains(prose: Prose, model: ModelSummary) -> Iterator[Text]:
    """The ranges that the findings stand by: noise lifts any curve above the defaults here and there."""
    results = prose.results
    samples = model.evidence
    ranges = {each: gain.values for each in samples if (gain := found(results, model.name, each, "net_benefit"))}
    without = [each for each in samples if found(results, model.name, each, "no_net_benefit")]
    if len(ranges) > MOST_IN_TURN:
        yield prose.say("narrative.decisions.gain_in_many", where=some_of(prose, list(ranges), samples))
    elif ranges:
        stated: list[Text] = []
        for sample, own in ranges.items():
            where = prose.place(sample) if len(samples) > 1 else ""
            ends = _widest(own["ranges"], own["highest"])
            stated.append(prose.say("narrative.decisions.thresholds", **ends, where=where, is_first=not stated))
        yield prose.say("narrative.decisions.gain", ranges=stated)
    if without:
        where = some_of(prose, without, samples) if len(samples) > 1 else ""
        yield prose.say("narrative.decisions.no_gain", where=where, model=model.name)


def _widest(ranges: Sequence[Mapping[str, float]], highest: float) -> dict[str, str | bool]:
    """Its ends, no finer than a noisy curve can place them. The `highest` threshold examined is no end of the gain."""
    widest = max(ranges, key=lambda each: each["upper"] - each["lower"])
    is_wide = widest["upper"] - widest["lower"] >= _WIDE

    def rounded(end: float) -> float:
        if end < _STEP:
            return float(f"{end:.2g}")
        return min(round(end / _STEP) * _STEP, 1 - _STEP) if is_wide and end >= 2 * _STEP else round(end, 2)

    is_open = widest["upper"] == highest
    lower = min(rounded(widest["lower"]), highest)
    upper = highest if is_open else rounded(widest["upper"])
    return {"lower": threshold(lower), "upper": threshold(upper), "is_open": is_open}


def harm(prose: Prose, model: ModelSummary) -> Text:
    """Where acting at a chosen cut-off was worse than a default strategy: the first such case, and how many more."""
    findings = [
        each for sample in model.evidence if (each := found(prose.results, model.name, sample, "harmful_cutoff"))
    ]
    if not findings:
        return ""
    worst = findings[0].values["harms"][0]
    return prose.say(
        "narrative.decisions.harm",
        sample=findings[0].sample,
        model=model.name,
        at=cutoff_phrase(prose, model, worst["cutoff"]),
        rival=worst["rival"],
        benefit=number(worst["measure"]["estimate"], 3),
        default=number(worst["default"], 3),
        further=sum(len(each.values["harms"]) for each in findings) - 1,
    )


def called(prose: Prose, model: str, at: float | None) -> str:
    """What counts as positive: 'a value of 45 or more'. Nothing for a yes-no test."""
    summary = prose.results.model(model)
    return "" if at is None else prose.plain(f"called.{summary.gives}", model=summary, at=at)
