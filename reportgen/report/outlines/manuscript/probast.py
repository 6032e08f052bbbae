"""What the run shows on each of PROBAST+AI's questions about the analysis. It gives evidence, and no judgement."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from reportgen.prose.speaker import Prose
from reportgen.prose.text import Ref, Text, joined
from reportgen.report.document import Document, Section, Table
from reportgen.report.flow import cut_from_development, flows
from reportgen.report.narrative import counts
from reportgen.report.narrative.internal import method_phrase
from reportgen.report.narrative.model import assumption_results
from reportgen.report.narrative.passage import Passage
from reportgen.report.narrative.performance import estimates
from reportgen.report.narrative.predictors import predictors
from reportgen.report.narrative.sample_size import is_short
from reportgen.report.sections.cells import TableRow, grouped, text_column
from reportgen.report.sentences import paragraph, sentences
from reportgen.results.analyses import SampleSize
from reportgen.results.imputation import ImputationSummary
from reportgen.results.judgements import Finding
from reportgen.results.performance import Resampling
from reportgen.results.samples import SampleSummary
from reportgen.results.tables import Results
from reportgen.study.validation_methods import DEVELOPMENT, method_of


class _Question(NamedTuple):
    number: str
    name: str  # the key of its wording
    evidence: Callable[[Prose], Iterable[Text]]
    places: tuple[str, ...]  # the keys of what holds more


def probast_section(prose: Prose, draft: Document) -> Iterator[Section]:
    parts: dict[str, tuple[_Question, ...]] = {"evaluation": _OF_EVALUATION}
    if not prose.results.models[0].fixed:
        parts = {"development": _OF_DEVELOPMENT, **parts}
    groups = {
        prose.plain(f"probast.part.{part}"): [_row(prose, each, draft) for each in questions]
        for part, questions in parts.items()
    }
    columns = tuple(text_column(prose, f"probast.column.{name}") for name in ("question", "evidence", "where"))
    table = Table("probast-evidence", prose.say("probast.caption"), columns, grouped(groups))
    yield Section("probast", prose.plain("probast.heading"), (paragraph(prose.say("probast.introduction")), table))


def _row(prose: Prose, question: _Question, draft: Document) -> TableRow:
    asked = prose.plain(f"probast.question.{question.name}")
    places = joined((Ref(key) for key in draft.labels if key in question.places), separator=", ")
    return f"{question.number} {asked}", sentences(question.evidence(prose)), places


def _developed_in(prose: Prose) -> list[SampleSummary]:
    return [prose.results.sample(DEVELOPMENT)]


def _evaluated_in(prose: Prose) -> list[SampleSummary]:
    return [prose.results.sample(each) for each in prose.results.models[0].evidence]


def _development_size(prose: Prose) -> Iterator[Text]:
    samples = _developed_in(prose)
    model = prose.results.models[0]
    size = counts.size(prose, samples)
    events = counts.events(prose, samples)
    yield prose.say("probast.size", size=size, events=events, parameters=None if model.rules else model.parameters)
    rows = prose.results.rows(SampleSize, model=model.name)
    needed = [row.needed for row in rows if row.needed and method_of(row.sample).internal]
    yield prose.say("probast.needed", needed=max(needed)) if needed else prose.say("probast.no_calculation")


def _evaluation_size(prose: Prose) -> Iterator[Text]:
    results = prose.results
    samples = _evaluated_in(prose)
    yield prose.say(
        "probast.size", size=counts.size(prose, samples), events=counts.events(prose, samples), parameters=None
    )
    rows = [row for row in results.rows(SampleSize, model=results.models[0].name) if not method_of(row.sample).internal]
    if short := list(dict.fromkeys(row.sample for row in rows if is_short(row))):
        yield prose.say("probast.too_small", where=prose.where(short))
    elif any(row.needed for row in rows):
        yield prose.say("probast.large_enough")


def _form_of_predictors(prose: Prose) -> Iterator[Text]:
    model = prose.results.models[0]
    yield prose.say("probast.form", predictors=predictors(prose, model), is_tree=bool(model.rules))
    if model.has_equation and prose.shows("assumptions"):
        yield from assumption_results(prose)


def _gaps(prose: Prose, samples: list[SampleSummary]) -> Iterator[Text]:
    results = prose.results
    names = [each.sample for each in samples]
    steps = [each for each in flows(results) if each.sample in names]
    yield prose.say(
        "probast.missing",
        eligible=sum(each.eligible for each in steps),
        left_out=sum(each.missing for each in steps),
        kept=sum(each.with_gaps for each in samples),
        is_imputed=any(each.incomplete for each in samples),
    )
    if results.outcome.traits.is_timed:
        yield prose.say("probast.censoring", has_competing=bool(results.outcome.competing))


def _imbalance(prose: Prose) -> Iterator[Text]:
    results = prose.results
    if not results.outcome.traits.has_classes:
        yield prose.say("probast.no_classes")
    else:
        yield prose.say("probast.own_balancing" if results.models[0].estimator else "probast.no_balancing")


def _evaluated_as_read(prose: Prose) -> Iterator[Text]:
    yield prose.say("probast.as_read" if prose.results.outcome.traits.has_classes else "probast.no_classes")


def _overfitting(prose: Prose) -> Iterator[Text]:
    results = prose.results
    model = results.models[0]
    if model.rules:
        case = "pruned"
    elif model.penalty is not None or model.method == "firth":
        case = "penalised"
    else:
        case = "plain"
    if not model.estimator:
        yield prose.say(f"probast.restraint.{case}", is_selected=bool(model.select))
    if model.internal_evidence is None:
        yield prose.say("probast.not_measured")
        return
    rows = estimates(results, model.name, model.internal_evidence, [results.outcome.traits.slope])
    if clauses := Passage(prose).clauses(rows):
        method = method_phrase(prose, model.name, model.internal_evidence)
        yield prose.say("probast.slope", method=method, clause=clauses[0])


def _beyond_apparent(prose: Prose) -> Iterator[Text]:
    results = prose.results
    model = results.models[0]
    ways: list[Text] = [
        method_phrase(prose, model.name, each.sample) for each in results.rows(Resampling, model=model.name)
    ]
    if results.external_samples:
        ways.append(prose.say("probast.externally", where=prose.where(results.external_samples)))
    if ways:
        yield prose.say("probast.estimated", ways=ways)
    elif not model.fixed:
        yield prose.say("probast.apparent_only")
    if model.fixed:
        yield prose.say("probast.given_model")


def _how_rows_were_drawn(results: Results) -> str:
    data = results.study.data
    if data.id:
        return "probast.kept_together"
    sampling = data.sampling_of(DEVELOPMENT)
    return "probast.units_together" if sampling and sampling.units else "probast.no_identifier"


def _leakage(prose: Prose) -> Iterator[Text]:
    results = prose.results
    model = results.models[0]
    if results.rows(Resampling, model=model.name):
        yield prose.say(_how_rows_were_drawn(results))
    if cut := cut_from_development(results):
        yield prose.say("probast.one_file", where=prose.where(cut))
    if shared := [each.text for each in results.rows(Finding, code="shared_rows")]:
        yield from shared
    yield prose.say("probast.unseen_leakage", is_apart=bool(results.external_samples) and not model.fixed)


def _steps_repeated(prose: Prose) -> Iterator[Text]:
    results = prose.results
    model = results.models[0]
    if not results.rows(Resampling, model=model.name):
        yield prose.say("probast.no_refits")
        return
    is_repeated = {
        "imputation": bool(results.sample(DEVELOPMENT).incomplete)
        and not results.rows(ImputationSummary, sample=DEVELOPMENT, given=True),
        "selection": bool(model.select),
        "tuning": model.penalty is not None,
    }
    steps = [prose.plain(f"probast.step.{step}") for step, is_there in is_repeated.items() if is_there]
    yield prose.say("probast.repeated", steps=steps, has_knots="rcs(" in model.source)


def _measures(prose: Prose) -> Iterator[Text]:
    results = prose.results
    model = results.models[0]

    def has_curve(name: str) -> bool:
        return any(results.curve(model.name, sample, name) for sample in model.evidence)

    is_assessed = {
        "discrimination": model.has_ranking,
        "calibration": model.has_calibration,
        "classification": bool(model.chosen_cutoffs) and prose.shows("decisions"),
        "benefit": has_curve("decision") and prose.shows("decisions"),
    }
    aspects = [prose.plain(f"probast.aspect.{name}") for name, is_there in is_assessed.items() if is_there]
    yield prose.say("probast.assessed", aspects=aspects)


_OF_DEVELOPMENT = (
    _Question("4.1", "size", _development_size, ("sample-size",)),
    _Question("4.2", "predictors", _form_of_predictors, ("effects", "checks")),
    _Question("4.3", "missing", lambda prose: _gaps(prose, _developed_in(prose)), ("missing_data", "missing")),
    _Question("4.4", "imbalance", _imbalance, ("development",)),
    _Question("4.5", "overfitting", _overfitting, ("internal-performance",)),
)
_OF_EVALUATION = (
    _Question("4.1", "apparent", _beyond_apparent, ("main-performance",)),
    _Question("4.2", "size", _evaluation_size, ("sample-size",)),
    _Question("4.3", "missing", lambda prose: _gaps(prose, _evaluated_in(prose)), ("missing_data", "missing")),
    _Question("4.4", "natural_balance", _evaluated_as_read, ("characteristics",)),
    _Question("4.5", "leakage", _leakage, ("analysis",)),
    _Question("4.6", "steps", _steps_repeated, ("analysis",)),
    _Question("4.7", "measures", _measures, ("main-performance", "calibration", "usefulness")),
)
