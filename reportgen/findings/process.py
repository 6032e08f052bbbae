"""What the validation itself could not do, or did only with trouble."""

from collections import defaultdict
from collections.abc import Iterator

from reportgen.findings.data import scarcer
from reportgen.findings.wording import Judged, in_sample, measure_label
from reportgen.prose.formatting import count, place, sample_name, words
from reportgen.results.judgements import Finding
from reportgen.results.models import ModelSummary
from reportgen.results.performance import Estimate, Resampling
from reportgen.results.samples import SampleSummary
from reportgen.results.tables import Results
from reportgen.study.validation_methods import APPARENT, BOOTSTRAP, DEVELOPMENT, INTERNAL

TROUBLED_SHARE = 0.1
FEWEST_SIMULATED, FEW_FOR_KS = 5, 80  # events per parameter, and events: see the table of coverage in the docs


def only_apparent(results: Results) -> Iterator[Finding]:
    for judged in in_sample(results, APPARENT):
        if judged.model.evidence != (APPARENT,):
            continue
        if judged.model.fixed:
            text = (
                f"{judged.subject} was made elsewhere and is only described on the development data: list the file as "
                "an external sample to validate it."
            )
        else:
            text = (
                f"{judged.subject} has not been validated: its apparent performance, on the rows that it was fitted "
                "to, flatters it."
            )
        yield judged.finding("not_validated", "serious", text)


def resampling(results: Results) -> Iterator[Finding]:
    models = {model.name: model for model in results.own_models}
    for each in results.resampling:
        judged, undefined = (
            Judged(results, models[each.model], each.sample),
            each.undefined * (each.sample == BOOTSTRAP),
        )
        if not each.rows:
            yield judged.finding(
                "not_estimable",
                "warning",
                f"{judged.subject} has no measures {judged.place}: no fit predicted any row.",
            )
        elif each.undefined and not undefined:
            text = (
                f"{judged.place} c does not exist in {each.undefined:,} of {count(each.fits, 'fold')}, which add only "
                f"to the pooled measures of {judged.subject}."
            )
            yield judged.finding("not_estimable", "note", text)
        troubles = [
            f"{amount:,} {what}"
            for amount, what in (
                (each.rescued, "needed help (a weak penalty for infinite estimates, or no effect for an absent level)"),
                (each.failed, "could not be fitted"),
                (undefined, "lacked some measure, which leaves them out"),
            )
            if amount
        ]
        if troubles:
            text = f"{sample_name(each.sample)}: of {count(each.fits, 'refit')} of {judged.subject}, {words(troubles)}."
            many = each.rescued + each.failed + undefined > TROUBLED_SHARE * each.fits
            yield judged.finding("failed_resamples", "warning" if many else "note", text)


def bootstrap_limits(results: Results) -> Iterator[Finding]:
    if not results.provenance.study["validation"]["bootstrap"]:
        return
    for judged in in_sample(results, BOOTSTRAP):
        model = judged.model
        if not model.fixed and not judged.rows(Resampling):
            text = (
                f"{judged.subject} gets no bootstrap correction: a flexible learner can learn by heart the rows that "
                "a resample shares with the original data."
            )
            yield judged.finding("no_bootstrap", "note", text)
        elif model.select or model.penalty is not None:
            chosen = "terms" if model.select else "penalty"
            text = (
                f"the data chose the {chosen} of {judged.subject}, so its coefficients have no valid intervals or "
                "p-values, and the bootstrap keeps some optimism."
            )
            yield judged.finding("tuned", "note", text)


def _narrow_intervals(results: Results, model: ModelSummary) -> str | None:
    """What the simulations say of this model's internal validation."""
    amount, noun = scarcer(results, results.rows(SampleSummary, sample=DEVELOPMENT)[0])
    each = amount / (model.parameters or 1)
    if model.method == "estimator":
        return "its intervals leave out how much the fits differ, and may be too narrow"
    if model.method == "tree":
        return "the intervals of its calibration, and in small samples of its classification, can cover under 90%"
    if each < FEWEST_SIMULATED:
        return f"with {each:.1f} {noun}s per parameter, its intervals may cover under 90%"
    if each < 2 * FEWEST_SIMULATED and results.measure(model.name, APPARENT, "emax"):
        return f"with {each:.1f} {noun}s per parameter, the interval of Emax can cover under 90%"
    return None


def low_coverage(results: Results) -> Iterator[Finding]:
    for model in results.own_models:
        if model.internal_evidence and (doubt := _narrow_intervals(results, model)):
            judged = Judged(results, model, model.internal_evidence)
            yield judged.finding("low_coverage", "note", f"in the internal validation of {judged.subject}, {doubt}.")
    small = [
        each.sample for each in results.samples if each.sample != DEVELOPMENT and scarcer(results, each)[0] < FEW_FOR_KS
    ]
    if small and any(each.name == "ks" for each in results.definitions):
        text = f"The interval of the Kolmogorov–Smirnov statistic can cover under 90% {words(map(place, small))}."
        yield Finding(code="low_coverage", severity="note", text=text)


def _lacks(results: Results, row: Estimate) -> str | None:
    if row.estimate is None:
        return "estimate"
    return "interval" if row.lower is None and results.definition(row.name).role not in ("fit", "count") else None


def _cause(results: Results, sample: str, rows: list[Estimate]) -> str:
    [summary] = results.rows(SampleSummary, sample=DEVELOPMENT if sample in INTERNAL else sample)
    if summary.events == 0 or (summary.events == summary.used and results.outcome.time is None):
        return "all rows have the same outcome"
    if any(row.name == "c" and row.estimate in (0, 1) and row.group is None for row in rows):
        return "the predictions separate the outcomes perfectly"
    if all(row.group for row in rows):
        return "too few subjects or events in " + words(dict.fromkeys(row.group for row in rows), 3)
    if all(row.at for row in rows):
        return "a cell of the confusion matrix is empty"
    if any(each.code == "certain_predictions" and each.model == rows[0].model for each in results.findings):
        return "some predictions are exactly 0 or 1"
    return "too few events, or predictions that hardly vary or that separate the outcomes"


def not_estimable(results: Results) -> Iterator[Finding]:
    models, absent = {model.name: model for model in results.own_models}, defaultdict(list)
    for row in results.measures:
        if row.model in models and _lacks(results, row):
            absent[row.model, row.sample, row.group is None].append(row)
    for (model, sample, whole), rows in absent.items():
        judged, parts = Judged(results, models[model], sample), []
        for lack, opening in (("estimate", "no value for"), ("interval", "no interval for")):
            if names := dict.fromkeys(measure_label(results, row.name) for row in rows if _lacks(results, row) == lack):
                parts.append(f"{opening} {words(names, 4)}")
        vital = whole and sample in judged.model.evidence and any(row.name in results.outcome.headline for row in rows)
        text = f"{judged.place} {judged.subject} has {', and '.join(parts)}: {_cause(results, sample, rows)}."
        yield judged.finding("not_estimable", "warning" if vital else "note", text)


RULES = (only_apparent, not_estimable, resampling, bootstrap_limits, low_coverage)
