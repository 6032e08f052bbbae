"""The verdicts on acceptance criteria."""

from collections.abc import Iterator, Sequence

from reportgen.analyses.monitoring.changes import Comparing
from reportgen.analyses.monitoring.previous import Previous
from reportgen.results.judgements import Verdict
from reportgen.results.monitoring import Period
from reportgen.results.performance import Band, Difference, Estimate, Group
from reportgen.results.rulings import ruling_on
from reportgen.results.samples import Shift
from reportgen.results.tables import Results
from reportgen.results.values import ValuePlace
from reportgen.study.criteria import EVERY, HERFINDAHL, INDICATORS, Criterion


def verdicts(results: Results, previous: Previous | None) -> Iterator[Verdict]:
    study = results.study
    by_horizon = {each: Comparing(results.at(each), previous) for each in results.outcome.horizons or [None]}
    for number, criterion in enumerate(study.criterion, 1):
        horizon = criterion.horizon or results.outcome.horizon
        comparing = by_horizon[horizon]
        on = "estimate" if criterion.measure in INDICATORS else criterion.on
        amber = criterion.amber
        for place in _places(comparing.results, criterion):
            found = _judged_row(comparing, place, criterion)
            verdict = ruling_on(criterion, found, on)
            yield Verdict(
                criterion=number,
                name=criterion.name,
                model=study.model_of(criterion),
                sample=criterion.sample,
                measure=place.name,
                horizon=horizon,
                at=place.at,
                group=place.group,
                column=place.column,
                against=criterion.against,
                is_change=bool(criterion.against) and not study.rival_in(criterion),
                min=criterion.min,
                max=criterion.max,
                amber_min=amber.min if amber else None,
                amber_max=amber.max if amber else None,
                on=on,
                estimate=found.estimate,
                lower=found.lower,
                upper=found.upper,
                verdict=verdict,
                met=verdict == "met",
            )


def _places(results: Results, criterion: Criterion) -> Iterator[ValuePlace]:
    model = results.study.model_of(criterion)
    name = results.outcome.traits.measure_meant(criterion.measure)
    at = criterion.at
    if at is None and not results.measure(model, criterion.sample, name):  # then the model has only one
        at = next((row.at for row in results.rows(Estimate, model=model, name=name)), None)
    is_of_data = name == HERFINDAHL or criterion.column is not None
    for column in _columns(results, criterion):
        for group in _groups(results, criterion, model):
            yield ValuePlace(None if is_of_data else model, criterion.sample, name, at, group, column)


def _columns(results: Results, criterion: Criterion) -> Sequence[str | None]:
    """Where there is none to judge, one verdict says so."""
    if criterion.column != EVERY:
        return [criterion.column]
    shifted = [row.column for row in results.rows(Shift, sample=criterion.sample, model=None)]
    return list(dict.fromkeys(shifted)) or [EVERY]


def _groups(results: Results, criterion: Criterion, model: str) -> Sequence[str | None]:
    column = criterion.each_level_of
    if column is None:
        return [criterion.group]
    data = results.study.data
    sample = criterion.sample
    groups = [each.group for each in results.rows(Group, sample=sample, column=column)]
    if column == data.period:
        groups = [each.group for each in results.rows(Period, sample=sample)]
    elif column == data.grade and (bands := results.rows(Band, model=model, sample=sample)):
        groups = [f"{column}={each.grade}" for each in bands if each.grade is not None and each.rows] or groups
    return groups or [criterion.group]


def _judged_row(comparing: Comparing, place: ValuePlace, criterion: Criterion) -> Estimate:
    """Without values, where the results lack it."""
    results = comparing.results
    found: Estimate | None
    if rival := results.study.rival_in(criterion):
        where = {"model": place.model, "sample": place.sample, "at": place.at, "group": place.group}
        found = next(iter(results.rows(Difference, name=place.name, against=rival, **where)), None)
    elif criterion.against:
        found = comparing.change(place, criterion.against)
    else:
        found = comparing.values.get(place)
    return found or Estimate(model=place.model or "", sample=place.sample, name=place.name, estimate=None)
