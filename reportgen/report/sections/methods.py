"""The methods, as prose for a paper: only what this run did."""

from collections.abc import Iterator

from reportgen.prose.formatting import column_label, count, cutoff, percent, words
from reportgen.prose.text import Text
from reportgen.report.document import Section
from reportgen.report.figures.words import words_for
from reportgen.report.sections.cells import chosen_cutoffs
from reportgen.report.sections.describing import outcome_phrase
from reportgen.report.sections.measure_methods import MEASURE_METHODS
from reportgen.report.sections.model_methods import missing_methods, model_methods
from reportgen.report.sections.prose import cited, columns_text, headed, text, where
from reportgen.results.performance import HypothesisTest, Resampling
from reportgen.results.tables import Results
from reportgen.study.validation_methods import BOOTSTRAP, CROSS_VALIDATION, DEVELOPMENT, LEAVE_CLUSTER_OUT, SPLIT


def methods_section(results: Results) -> Section:
    topics = {
        "Design": _design,
        "Missing values": missing_methods,
        "Models" if len(results.own_models) > 1 else "Model": model_methods,
        "Internal validation": _internal,
        "Measures": _measures,
        "Intervals and tests": _intervals,
        "Further analyses": _further,
        "Software": _software,
    }
    return Section(
        "methods", "Methods", tuple(block for heading, say in topics.items() for block in headed(heading, say(results)))
    )


def _regressions(results: Results) -> set[str]:
    return {row.model for row in results.coefficients}


def _ran(results: Results, sample: str) -> bool:
    return bool(results.rows(Resampling, sample=sample))


def _design(results: Results) -> Iterator[Text]:
    total, fitted = len(results.own_models), sum(not model.fixed for model in results.own_models)
    models = "a prediction model" if total == 1 else f"{total} prediction models"
    share = f", of which it developed {fitted}" if 0 < fitted < total else ""
    yield f"The study {'developed and ' * (fitted == total)}evaluated {models}{share}."
    yield f"The outcome was {outcome_phrase(results)}."
    if fitted:
        yield "Fitting used all usable rows of the development data."
    if external := results.external_samples:
        yield f"Performance was assessed externally {where(external)}, without refitting."
    if any(each.sample == DEVELOPMENT for each in results.sample_sizes):
        yield cited(
            "The size of the development sample was compared with that needed to limit overfitting and to estimate "
            "the mean outcome precisely.",
            "riley_development",
        )
    if any(each.sample != DEVELOPMENT for each in results.sample_sizes):
        yield text(
            "The size of each external sample was compared with that needed for ",
            MEASURE_METHODS[words_for(results).kind].validation_size,
        )
    if results.shifts:
        yield (
            "Samples were compared by standardised differences and the population stability index, over the levels "
            "of a factor or the tenths of a number in the first sample."
        )


def _internal(results: Results) -> Iterator[Text]:
    settings = results.provenance.study["validation"]
    if _ran(results, BOOTSTRAP):
        yield cited(
            f"Optimism was estimated by refitting in {count(settings['bootstrap'], 'bootstrap resample')}, as the "
            "mean difference between a refit's "
            "performance in its resample and in the original rows, and was subtracted from the apparent performance.",
            "optimism",
            "harrell",
        )
        yield cited("The same refits showed the instability of individual predictions.", "stability")
        if any(model.method in ("tree", "estimator") for model in results.own_models):
            yield "Trees and other flexible learners were not bootstrapped, since that understates their optimism."
    if _ran(results, CROSS_VALIDATION):
        yield _cross_validation(settings)
    if _ran(results, SPLIT):
        share = settings["split"]
        rows = (
            f"the rows marked in the column {share}"
            if isinstance(share, str)
            else f"a stratified random {percent(share)} of the data"
        )
        yield f"A single split held out {rows} for testing."
    if _ran(results, LEAVE_CLUSTER_OUT):
        yield (
            "Each cluster was also left out in turn and predicted from the others; there c was taken over pairs "
            "within a cluster."
        )
    if results.resampling:
        yield from _refitting(results)


def _cross_validation(settings: dict) -> str:
    folds, repeats = settings["folds"], settings["repeats"]
    if isinstance(folds, str):
        scheme = f"the folds given in the column {folds}"
    else:
        scheme = f"{folds} folds stratified by the outcome" + f", repeated {repeats} times and averaged" * (repeats > 1)
    return (
        f"Cross-validation used {scheme}; c was taken over pairs within a fold, and other measures over the pooled "
        "held-out predictions."
    )


def _refitting(results: Results) -> Iterator[Text]:
    if any(model.select or model.penalty is not None for model in results.own_models):
        yield "Any selection, tuning or pruning was repeated in every refit."
    if rescued := sum(each.rescued for each in results.resampling):
        yield (
            f"In {count(rescued, 'refit')} without finite estimates, an absent level was given no effect, or "
            "separation was met with a weak normal prior (standard deviation 2.5) on the scaled coefficients."
        )
    if failed := sum(each.failed for each in results.resampling):
        yield f"Refits that failed ({failed:,} in all) were left out."


def _measures(results: Results) -> Iterator[Text]:
    yield from MEASURE_METHODS[words_for(results).kind].measures
    if results.outcome.link != "identity":
        yield cited("Decision curves compared net benefit with treating all and treating none.", "decision")
    if cutoffs := results.outcome.cutoffs:
        source = (
            "set by the authors"
            if chosen_cutoffs(results)
            else "the defaults: one half, and the overall risk in the first sample"
        )
        yield f"Risks were classified at {words(map(cutoff, cutoffs), 12)} ({source})."


def _intervals(results: Results) -> Iterator[Text]:
    own = MEASURE_METHODS[words_for(results).kind]
    yield "All intervals are 95%."
    yield own.intervals
    if _ran(results, BOOTSTRAP):
        yield "Intervals of corrected measures came from the spread of the optimism over the resamples."
    if _ran(results, CROSS_VALIDATION) or _ran(results, LEAVE_CLUSTER_OUT):
        yield cited(
            "Intervals of cross-validated measures came from influence functions on the pooled held-out predictions.",
            "ledell",
        )
    if any(each.sample != SPLIT and each.model in _regressions(results) for each in results.resampling):
        yield (
            "For a regression's overall measures, these were widened by the variance of the overfitting itself, "
            "taken as twice the squared optimism over the number of parameters."
        )
    if any(each.method == "tree" and each.internal_evidence not in (None, SPLIT) for each in results.own_models):
        yield "A tree's were widened by the mean squared difference between it and the trees of the folds."
    if any(each.name == "ici" for each in results.definitions):
        yield (
            "Intervals of the ICI and E measures inverted a test over draws of the curve's error, so that they can "
            "reach 0."
        )
    if results.rows(HypothesisTest, name="slope"):
        yield f"In independent rows, calibration was tested {own.tests}."
    if column := results.provenance.study["data"].get("id"):
        yield (
            f"Rows of one subject ({column_label(results, column)}) stayed together in resamples and folds; influence "
            "values were summed by subject, "
            "and likelihood-ratio and F tests were scaled by the design effect (Rao–Scott)."
        )


def _further(results: Results) -> Iterator[Text]:
    data = results.provenance.study["data"]
    if results.differences:
        yield "Models were compared with the first by paired differences on the same rows and resamples."
    if data["subgroups"]:
        yield (
            f"Performance was estimated within the levels of {columns_text(results, data['subgroups'], 20)}, and each "
            "level was compared with the precision-weighted mean of the others."
        )
    if data.get("cluster"):
        yield cited(
            f"Performance in each cluster ({column_label(results, data['cluster'])}) was pooled by random-effects "
            "meta-analysis (REML; c on the logit "
            "scale and ratios on the log scale), with Hartung–Knapp intervals no narrower than plain t intervals.",
            "knapp",
        )
    if results.bands:
        yield "In each risk band, observed events were compared with those expected by a one-sided Jeffreys test."
    if results.updates:
        yield cited(
            "In external data, a closed test at the 5% level chose among no update, a new intercept, a new intercept "
            "and slope and, where possible, a refit.",
            "updating",
        )
    if results.criteria:
        yield (
            f"The study file set {len(results.criteria)} acceptance "
            f"{'criterion' if len(results.criteria) == 1 else 'criteria'}."
        )


def _software(results: Results) -> Iterator[Text]:
    versions, methods = results.provenance.versions, {model.method for model in results.own_models}
    used = {"statsmodels": methods & {"logistic", "linear"}, "scikit-learn": methods & {"tree", "estimator"}}
    libraries = words(f"{name} {versions[name]}" for name, needed in used.items() if needed)
    yield (
        f"The analysis used reportgen {versions['reportgen']} on Python "
        f"{versions['python']}{f', with {libraries}' * bool(libraries)}; the random seed was "
        f"{results.provenance.seed}."
    )
