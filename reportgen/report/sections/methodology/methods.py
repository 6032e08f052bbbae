"""The methods, as prose for a paper: only what this run did."""

from collections.abc import Callable, Iterable, Iterator

from reportgen.prose.speaker import Prose
from reportgen.prose.text import Text
from reportgen.report.document import Section
from reportgen.report.narrative.internal import folds_made
from reportgen.report.sections.fits.equations import risk_scale
from reportgen.report.sections.methodology.model_methods import missing_methods, model_methods
from reportgen.report.sections.methodology.monitoring_methods import monitoring_methods
from reportgen.report.sections.methodology.score_methods import (
    accuracy_intervals,
    any_calibration,
    any_ranking,
    cutoff_methods,
    ranking_intervals,
    scale_methods,
)
from reportgen.report.sections.performance.horizons import censored_cutoff_methods, horizon_methods
from reportgen.report.sections.performance.sensitivity import sensitivity_methods
from reportgen.report.sections.samples.cohort import outcome_codes, preparation_methods, selection_methods
from reportgen.report.sections.samples.sampling import design_intervals, sampling_methods
from reportgen.report.sentences import headed
from reportgen.results.analyses import CensoringCheck
from reportgen.results.performance import FEWEST_SUBJECTS, Estimate, Heterogeneity, HypothesisTest, Resampling
from reportgen.results.samples import MANY_SUBJECTS
from reportgen.results.tables import Results
from reportgen.study.validation_methods import INTERNAL, ValidationMethod, method_of

_MOST_SUBGROUP_COLUMNS = 20


def methods_section(prose: Prose) -> Iterator[Section]:
    blocks = tuple(block for heading, topic in TOPICS.items() for block in headed(prose.plain(heading), topic(prose)))
    yield Section("methods", prose.plain("methods.heading"), blocks)


def _methods_run(results: Results) -> list[ValidationMethod]:
    run = {each.sample for each in results.resampling}
    return [method for method in INTERNAL.values() if method.name in run]


def _equations(results: Results) -> dict[str, bool]:
    """Whether all of the models, and any, are known by a linear predictor over one baseline."""
    models = [model for model in results.own_models if model.has_calibration]
    known = [model.has_equation and not (risk_scale(model) or model.strata) for model in models]
    return {"all_equations": all(known), "any_equations": any(known), "any_strata": any(each.strata for each in models)}


def _design(prose: Prose) -> Iterator[Text]:
    results = prose.results
    developed = [model for model in results.own_models if not model.fixed]
    yield prose.say("methods.design.aim", total=len(results.own_models), developed=len(developed))
    yield from outcome_methods(prose)
    if developed:
        yield prose.say("methods.design.fitting")
    if results.external_samples:
        yield prose.say("methods.design.external", where=prose.where(results.external_samples))
    yield from size_methods(prose)
    if results.shifts:
        yield prose.say("methods.design.shifts")


def outcome_methods(prose: Prose) -> Iterator[Text]:
    yield prose.say("methods.design.outcome")
    yield from outcome_codes(prose)


def size_methods(prose: Prose) -> Iterator[Text]:
    results = prose.results
    if any(method_of(each.sample).internal for each in results.sample_sizes):
        yield prose.say("methods.design.development_size")
    if any(not method_of(each.sample).internal for each in results.sample_sizes):
        yield prose.say("methods.design.validation_size")


def _internal(prose: Prose) -> Iterator[Text]:
    results = prose.results
    for method in _methods_run(results):
        run = results.rows(Resampling, sample=method.name)[0]
        made = {"run": run, "folds": folds_made(results, run), "subjects": results.sample(method.name).subjects}
        yield prose.say(f"methods.validation.{method.name}", **made)
        if method.corrected and results.rows(Estimate, name="instability"):
            yield prose.say("methods.internal.instability")
        if method.corrected and any(model.flexible for model in results.own_models):
            yield prose.say("methods.internal.flexible")
    if results.resampling and any(model.tuned for model in results.own_models):
        yield prose.say("methods.internal.tuning")
    if rescued := sum(each.rescued for each in results.resampling):
        yield prose.say("methods.internal.rescued", refits=rescued)
    if failed := sum(each.failed for each in results.resampling):
        yield prose.say("methods.internal.failed", refits=failed)


def _measures(prose: Prose) -> Iterator[Text]:
    results = prose.results
    yield from horizon_methods(prose)
    yield prose.say("methods.measures.lead")
    if any_ranking(results):
        yield prose.say("methods.measures.discrimination")
    if any_calibration(results):
        yield prose.say("methods.measures.calibration", **_equations(results))
        yield prose.say("methods.measures.curve", **_equations(results))
        yield prose.say("methods.measures.overall")
    yield from scale_methods(prose)
    yield from censored_cutoff_methods(prose)
    yield from censoring_methods(prose)
    if results.outcome.traits.is_risk and any_calibration(results) and prose.shows("decisions"):
        yield prose.say("methods.measures.decision")
    yield from cutoff_methods(prose)


def censoring_methods(prose: Prose) -> Iterator[Text]:
    checks: list[CensoringCheck] = prose.results.table("censoring")
    if not checks:
        return
    yield prose.say("methods.measures.censoring")
    weighted = []
    for sample in dict.fromkeys(each.sample for each in checks if each.weighted):
        times = sorted(each.horizon or 0 for each in checks if each.weighted and each.sample == sample)
        name = prose.data_name(sample)
        at_all = len(times) == len(prose.results.outcome.horizons)
        weighted.append(
            name if at_all else prose.plain("horizons.methods.weighted_at", sample=name, times=prose.times(*times))
        )
    if weighted:
        yield prose.say("methods.measures.censoring_weighted", samples=prose.words(weighted))
    else:
        yield prose.say("methods.measures.censoring_plain")


def _intervals(prose: Prose) -> Iterator[Text]:
    results = prose.results
    yield prose.say("methods.intervals.level")
    has_simple_sample = not results.study.data.is_all_sampled
    if has_simple_sample:
        yield _unresampled_intervals(prose) if any_calibration(results) else ranking_intervals(prose)
    yield design_intervals(prose)
    yield from accuracy_intervals(prose)
    yield from _internal_intervals(prose)
    if any_calibration(results):
        yield prose.say("methods.intervals.curve")
    if any(row.interval_withheld for row in results.measures):
        yield prose.say("methods.intervals.withheld")
    if tested := [each.sample for each in results.rows(HypothesisTest, name="slope")]:
        if results.imputations:
            yield prose.say("imputation.methods.calibration")
        elif all(map(results.design, tested)):
            yield prose.say("sampling.methods.calibration")
        else:
            yield prose.say("methods.intervals.tests", **_equations(results))
    if column := results.study.data.id:
        key = "methods.intervals.subjects" if has_simple_sample else "sampling.methods.subjects"
        yield prose.say(key, column=prose.noun(column))
    if any(each.subjects_as_clusters for each in results.samples):
        yield prose.say("methods.intervals.few_subjects", fewest=MANY_SUBJECTS)
    if column := results.study.data.cluster:
        yield prose.say("methods.intervals.clusters", column=prose.noun(column))


def _unresampled_intervals(prose: Prose) -> Text:
    results = prose.results
    they = prose.say(
        "methods.intervals.unresampled",
        is_fitted=any(not model.fixed for model in results.own_models),
        has_tests=any(method_of(row.sample).independent for row in results.measures),
    )
    return prose.say(
        "methods.intervals.fixed",
        they=they,
        has_repeats=bool(results.study.data.id),
    )


def _internal_intervals(prose: Prose) -> Iterator[Text]:
    results = prose.results
    methods = _methods_run(results)
    if any(method.corrected for method in methods):
        yield prose.say("methods.intervals.corrected")
    if any(method.in_folds for method in methods):
        yield prose.say("methods.intervals.folds")
    widened = {each.model for each in results.resampling if not method_of(each.sample).independent}
    if regressions := [model for model in results.own_models if model.name in widened and not model.flexible]:
        any_penalised = any(model.penalty is not None for model in regressions)
        yield prose.say("methods.intervals.overfitting", any_penalised=any_penalised)
    in_folds = {each.model for each in results.resampling if method_of(each.sample).in_folds}
    folded = [model for model in results.own_models if model.name in in_folds]
    if unstable := [model.name for model in folded if model.flexible or model.penalty is not None]:
        yield prose.say("methods.intervals.unstable", models=prose.subjects(unstable))
    if flexible := [model.name for model in folded if model.flexible]:
        yield prose.say("methods.intervals.flexible", models=prose.subjects(flexible))


def _further(prose: Prose) -> Iterator[Text]:
    results = prose.results
    data = results.study.data
    if results.differences:
        yield prose.say("methods.further.comparison", is_resampled=bool(results.resampling))
    if data.subgroups:
        columns = prose.words(map(prose.noun, data.subgroups), _MOST_SUBGROUP_COLUMNS)
        has_shares = any(model.chosen_cutoffs for model in results.own_models)
        yield prose.say("methods.further.subgroups", columns=columns, has_shares=has_shares)
    if data.cluster:
        yield from _cluster_pooling(prose, prose.noun(data.cluster))
    if any(each.withheld for each in results.groups) or any(each.unnamed for each in results.heterogeneity):
        yield prose.say("methods.further.withheld", fewest=FEWEST_SUBJECTS)
    if results.case_mix and prose.shows("external"):
        yield prose.say("case_mix.method", name=results.outcome.traits.roc_area)
    if results.pooled:
        yield prose.say("methods.further.pooled_samples")
    if any(each.grade is None for each in results.bands):
        yield prose.say("methods.further.bands")
    if results.updates and prose.shows("updating"):
        yield prose.say("methods.further.updating")
    if results.criteria:
        yield prose.say("methods.further.criteria", number=len(results.study.criterion))


def _cluster_pooling(prose: Prose, column: str) -> Iterator[Text]:
    over_rows = dict.fromkeys(each.sample for each in prose.results.rows(Heterogeneity, method="all_rows"))
    by_random_effects = bool(prose.results.rows(Heterogeneity, method="random_effects"))
    if by_random_effects:
        yield prose.say("methods.further.clusters", column=column, only_some=bool(over_rows))
    if over_rows:
        places = prose.words(map(prose.place, over_rows))
        yield prose.say("methods.further.small_clusters", column=column, only_some=by_random_effects, places=places)


def _software(prose: Prose) -> Iterator[Text]:
    provenance = prose.results.provenance
    used = {library for model in prose.results.own_models for library in model.libraries}
    libraries = [f"{name} {version}" for name, version in provenance.versions.items() if name in used]
    yield prose.say(
        "methods.software.versions",
        reportgen=provenance.versions["reportgen"],
        python=provenance.versions["python"],
        libraries=prose.words(libraries),
        seed=provenance.seed,
    )


# By the key of its heading.
TOPICS: dict[str, Callable[[Prose], Iterable[Text]]] = {
    "methods.design.heading": _design,
    "methods.preparation.heading": preparation_methods,
    "methods.selection.heading": selection_methods,
    "sampling.methods.heading": sampling_methods,
    "methods.missing.heading": missing_methods,
    "methods.models.heading": model_methods,
    "methods.internal.heading": _internal,
    "methods.measures.heading": _measures,
    "methods.intervals.heading": _intervals,
    "methods.further.heading": _further,
    "monitoring.methods.heading": monitoring_methods,
    "methods.sensitivity.heading": sensitivity_methods,
    "methods.software.heading": _software,
}
