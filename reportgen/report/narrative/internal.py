"""What internal validation showed."""

from collections.abc import Collection, Iterator, Sequence

from reportgen.findings.judged import SLOPE
from reportgen.findings.tolerance import Bounded
from reportgen.prose.formatting import number
from reportgen.prose.speaker import Prose
from reportgen.prose.text import Text
from reportgen.report.narrative.passage import Passage, beside, in_units
from reportgen.report.narrative.performance import estimates, in_sample, leading_measures, remarks_on_ranking
from reportgen.report.narrative.verdicts import calibration_verdict, found
from reportgen.results.models import ModelSummary
from reportgen.results.performance import Estimate, Resampling
from reportgen.results.tables import Results
from reportgen.study.validation_methods import APPARENT, SPLIT, method_of

_MOST_MODELS = 4  # that each get a sentence
_SLIGHT_OVERFITTING = (0.9, 1 / 0.9)  # calibration slopes


def internal_results(prose: Prose, shown: Collection[str] = ()) -> list[Text]:
    results = prose.results
    passage = Passage(prose, shown)
    judged = [model for model in results.own_models if results.was_evaluated(model.name, APPARENT)]
    said: list[Text] = []
    for model in judged if len(judged) <= _MOST_MODELS else judged[:1]:
        said += _of_model(passage, model, is_in_full=model is judged[0])
    return [each for each in said if each]


def _of_model(passage: Passage, model: ModelSummary, is_in_full: bool) -> Iterator[Text]:
    prose = passage.prose
    if model.fixed:
        sentence = in_sample(passage, model, APPARENT, names_model=True)
        yield passage.pointing(sentence, "fixed-performance")
        return
    if model.internal_evidence is None:
        yield passage.pointing(_apparent(passage, model), "internal-performance")
        return
    yield passage.pointing(_validated(passage, model, model.internal_evidence), "internal-performance", "risk-groups")
    if not is_in_full:
        return
    yield from remarks_on_ranking(prose, model, model.internal_evidence)
    if overfitting := overfitting_verdict(prose.results, model):
        yield passage.pointing(prose.say(f"narrative.internal.overfitting.{overfitting}"), "calibration")
    yield _other_methods(passage, model)
    yield from _given_split(passage, model)
    yield passage.pointing(_instability(prose, model), "instability")
    yield from _troubled_fits(prose, model)


def _apparent(passage: Passage, model: ModelSummary) -> Text:
    results = passage.prose.results
    clauses = passage.clauses(estimates(results, model.name, APPARENT, leading_measures(results)), names_model=True)
    return passage.prose.say("narrative.internal.apparent", clauses=clauses) if clauses else ""


def method_phrase(prose: Prose, model: str, sample: str) -> Text:
    """'after correction for optimism in 500 bootstrap resamples'."""
    [run] = prose.results.rows(Resampling, model=model, sample=sample)
    return prose.say(f"narrative.method.{sample}", run=run, folds=folds_made(prose.results, run))


def folds_made(results: Results, run: Resampling) -> int:
    """In each repeat. They are fewer than were asked for where subjects are fewer."""
    settings = results.study.validation
    return run.fits if isinstance(settings.folds, str) else run.fits // max(settings.repeats, 1)


def _validated(passage: Passage, model: ModelSummary, sample: str) -> Text:
    prose = passage.prose
    results = prose.results
    rows = estimates(results, model.name, sample, [*leading_measures(results), results.outcome.traits.slope])
    if not rows:
        return ""
    remarks = [_as_apparent(prose, row) if row.name != results.outcome.traits.slope else "" for row in rows]
    method = method_phrase(prose, model.name, sample)
    clauses = passage.clauses(rows, remarks, names_model=True)
    return prose.say("narrative.internal.validated", method=method, clauses=clauses)


def _as_apparent(prose: Prose, validated: Estimate) -> str:
    for row in estimates(prose.results, validated.model, APPARENT, [validated.name]):
        return prose.plain("narrative.internal.as_apparent", value=beside(prose, row, validated))
    return ""


def overfitting_verdict(results: Results, model: ModelSummary) -> str | None:
    """shown, possible, horizon, slight, inconclusive or underfitted, by the internally validated slope."""
    if model.internal_evidence is None:
        return None
    if finding := found(results, model.name, model.internal_evidence, "overfitting"):
        return str(finding.values["case"])
    slope = Bounded.of(results.measure(model.name, model.internal_evidence, results.outcome.traits.slope))
    if slope is None:
        return None
    lowest, highest = _SLIGHT_OVERFITTING
    if slope.estimate < lowest:
        return "possible"
    if slope.estimate > highest and slope.lower > SLOPE.ideal:
        return "underfitted"
    return "slight" if slope.lower >= SLOPE.doubled().low else "inconclusive"


def _other_methods(passage: Passage, model: ModelSummary) -> Text:
    """Of those that use every row. A random split is too small to add anything."""
    prose = passage.prose
    results = prose.results
    name = leading_measures(results)[0]
    runs = [each.sample for each in results.rows(Resampling, model=model.name)]
    samples = [each for each in runs if each != model.internal_evidence and not method_of(each).independent]
    values = [
        prose.say("narrative.placed", value=passage.value(row), where=method_phrase(prose, model.name, sample))
        for sample in samples
        for row in estimates(results, model.name, sample, [name])
    ]
    return prose.say("narrative.internal.other_methods", name=name, values=values) if values else ""


def _given_split(passage: Passage, model: ModelSummary) -> Iterator[Text]:
    prose = passage.prose
    results = prose.results
    if verdict := calibration_verdict(results, model.name, SPLIT):
        traits = results.outcome.traits
        rows = estimates(results, model.name, SPLIT, [traits.ranking, traits.level, traits.slope])
        method = method_phrase(prose, model.name, SPLIT)
        said = verdict.predicate(prose)
        clause = prose.say("narrative.performance.calibration", verdict=verdict, said=said, quoted=passage.quoted(rows))
        yield prose.say("narrative.internal.given_split", method=method, clause=clause)


def _instability(prose: Prose, model: ModelSummary) -> Text:
    for row in prose.results.rows(Estimate, name="instability", model=model.name):
        if row.estimate is None:
            break
        if prose.results.outcome.traits.is_risk:
            distance = prose.plain("narrative.points", value=row.estimate)
        else:
            distance = in_units(prose, number(row.estimate))
        return prose.say("narrative.internal.instability", distance=distance)
    return ""


def _troubled_fits(prose: Prose, model: ModelSummary) -> Iterator[Text]:
    runs: Sequence[Resampling] = prose.results.rows(Resampling, model=model.name)
    for run in runs:
        fits = prose.plain(f"narrative.fits.{run.sample}")
        if run.rescued:
            yield prose.say("narrative.internal.rescued", amount=run.rescued, total=run.fits, fits=fits)
        if run.failed:
            yield prose.say("narrative.internal.failed", amount=run.failed, total=run.fits, fits=fits)
