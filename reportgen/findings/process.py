"""What the validation itself could not do, or did only with trouble."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from reportgen.findings.judged import Judged, evidence, in_sample
from reportgen.results.judgements import Finding
from reportgen.results.performance import Estimate, Resampling
from reportgen.results.tables import Results
from reportgen.study.validation_methods import BOOTSTRAP

TROUBLED_SHARE = 0.1
_ROLES_WITHOUT_INTERVALS = ("fit", "count")


def only_apparent(results: Results) -> Iterator[Finding]:
    for judged in evidence(results):
        if not judged.method.validates:
            yield judged.finding("not_validated", "serious", case="made_elsewhere" if judged.model.fixed else "fitted")


def resampling(results: Results) -> Iterator[Finding]:
    for model in results.own_models:
        for run in results.rows(Resampling, model=model.name):
            judged = Judged(results, model, run.sample)
            yield from _rows_without_measures(judged, run)
            yield from _troubled_fits(judged, run)


def _rows_without_measures(judged: Judged, run: Resampling) -> Iterator[Finding]:
    if not run.rows:
        yield judged.finding("not_estimable", "warning", case="no_rows")
    elif run.undefined and judged.method.in_folds:
        yield judged.finding("not_estimable", "note", case="no_pairs", without=run.undefined, folds=run.fits)


def _troubled_fits(judged: Judged, run: Resampling) -> Iterator[Finding]:
    troubles = {
        "rescued": run.rescued,
        "failed": run.failed,
        "undefined": run.undefined if judged.method.corrected else 0,
    }
    if troubled := sum(troubles.values()):
        is_common = troubled > TROUBLED_SHARE * run.fits
        yield judged.finding("failed_resamples", "warning" if is_common else "note", fits=run.fits, **troubles)


def bootstrap_limits(results: Results) -> Iterator[Finding]:
    if not results.study.validation.bootstrap:
        return
    for judged in in_sample(results, BOOTSTRAP):
        if judged.model.flexible:
            yield judged.finding("no_bootstrap", "note")
        elif judged.model.tuned:
            yield judged.finding("tuned", "note", case="terms" if judged.model.select else "penalty")


def not_estimable(results: Results) -> Iterator[Finding]:
    """One finding for each model and sample, and one for all its groups."""
    for model in results.own_models:
        lacking = defaultdict(list)
        for row in results.rows(Estimate, model=model.name):
            if row.estimate is None or _lacks_interval(results, row):
                lacking[row.sample, row.group is None].append(row)
        for (sample, _), rows in lacking.items():
            yield _lack(Judged(results, model, sample), rows)


def _lacks_interval(results: Results, row: Estimate) -> bool:
    if row.estimate is None or row.lower is not None or row.interval_withheld:
        return False
    return results.definition(row.name).role not in _ROLES_WITHOUT_INTERVALS


def _lack(judged: Judged, rows: Sequence[Estimate]) -> Finding:
    headline = judged.results.outcome.headline
    on_page_one = judged.sample in judged.model.evidence and any(row.name in headline and not row.group for row in rows)
    return judged.finding(
        "not_estimable",
        "warning" if on_page_one else "note",
        case="measures",
        no_value=list(dict.fromkeys(row.name for row in rows if row.estimate is None)),
        no_interval=list(dict.fromkeys(row.name for row in rows if row.estimate is not None)),
        cause=_cause(judged, rows),
        groups=list(dict.fromkeys(row.group for row in rows if row.group))[:4],
    )


def _cause(judged: Judged, rows: Sequence[Estimate]) -> str:
    results = judged.results
    traits = results.outcome.traits
    data = results.sample(judged.sample)
    if data.events == 0 or (traits.has_classes and data.events == data.used):
        return "one_outcome"
    if all(row.group for row in rows):
        return "small_groups"
    if any(row.name == traits.ranking and row.estimate in (0, 1) for row in rows):
        return "separation"
    if all(row.at for row in rows):
        return "empty_cell"
    if results.rows(Finding, code="certain_predictions", model=judged.model.name):
        return "certain_predictions"
    return "little_information"


RULES = (only_apparent, not_estimable, resampling, bootstrap_limits)
