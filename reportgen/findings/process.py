"""What the validation itself could not do, or did only with trouble."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from reportgen.findings.judged import Judged, evidence, in_sample
from reportgen.results.chosen import chosen_measures
from reportgen.results.judgements import Finding
from reportgen.results.models import ModelSummary
from reportgen.results.performance import Estimate, Group, Resampling
from reportgen.results.tables import Results
from reportgen.study.validation_methods import BOOTSTRAP

TROUBLED_SHARE = 0.1
_MOST_GROUPS = 4


class _Lack(NamedTuple):
    no_value: tuple[str, ...]  # names of measures
    no_interval: tuple[str, ...]
    cause: str


def only_apparent(results: Results) -> Iterator[Finding]:
    for judged in evidence(results):
        if not judged.method.validates:
            yield judged.finding("not_validated", "serious", case=_origin(judged.model))


def _origin(model: ModelSummary) -> str:
    if not model.fixed:
        return "fitted"
    return "made_elsewhere" if model.target_cutoff is None else "cutoff_chosen"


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
    """One finding for each model and sample, and one for the groups that lack the same measures for the same cause."""
    for model in results.own_models:
        lacking = defaultdict(list)
        for row in results.rows(Estimate, model=model.name):
            is_wanted = row.at is None or row.at in model.chosen_cutoffs
            if is_wanted and (row.estimate is None or _lacks_interval(results, row)):
                lacking[row.sample, row.group].append(row)
        alike = defaultdict(list)
        for (sample, group), rows in lacking.items():
            alike[sample, group is None, _lack(Judged(results, model, sample), rows)].append(group)
        for (sample, _, lack), groups in alike.items():
            yield _lack_finding(Judged(results, model, sample), lack, list(filter(None, groups)))


def _lacks_interval(results: Results, row: Estimate) -> bool:
    if row.estimate is None or row.lower is not None or row.interval_withheld:
        return False
    return results.definition(row.name).is_of_performance


def _lack(judged: Judged, rows: Sequence[Estimate]) -> _Lack:
    return _Lack(
        no_value=tuple(dict.fromkeys(row.name for row in rows if row.estimate is None)),
        no_interval=tuple(dict.fromkeys(row.name for row in rows if row.estimate is not None)),
        cause=_cause(judged, rows),
    )


def _lack_finding(judged: Judged, lack: _Lack, groups: Sequence[str]) -> Finding:
    results = judged.results
    is_chosen = not set(chosen_measures(results).names).isdisjoint(lack.no_value + lack.no_interval)
    on_page_one = is_chosen and not groups and judged.sample in judged.model.evidence
    known = {each.group: each for each in results.rows(Group, sample=judged.sample)}
    named = [known.get(group) for group in groups[:_MOST_GROUPS]]
    return judged.finding(
        "not_estimable",
        "warning" if on_page_one else "note",
        case="measures",
        no_value=list(lack.no_value),
        no_interval=list(lack.no_interval),
        cause=lack.cause,
        groups=[{"column": each and each.column, "level": each and each.level} for each in named],
    )


def _cause(judged: Judged, rows: Sequence[Estimate]) -> str:
    """For rows of one sample and group."""
    results = judged.results
    traits = results.outcome.traits
    data = results.sample(judged.sample)
    size, events = data.used, data.events
    for group in results.rows(Group, sample=judged.sample, group=rows[0].group):
        size, events = group.rows, group.events
    if events == 0 or (traits.has_classes and events == size):
        return "one_outcome"
    if any(row.name == traits.ranking and row.estimate in (0, 1) for row in rows):
        return "separation"
    if all(row.at is not None for row in rows) or not judged.model.has_ranking:
        return "empty_cell"
    if results.rows(Finding, code="certain_predictions", model=judged.model.name):
        return "certain_predictions"
    return "little_information"


RULES = (only_apparent, not_estimable, resampling, bootstrap_limits)
