"""Criteria that cannot be judged, as far as the study alone shows it."""

from collections.abc import Iterator

from reportgen.errors import listing, nearest, setting
from reportgen.study.criteria import HERFINDAHL, INDICATORS, PREVIOUS, PSI, Criterion
from reportgen.study.schema import ModelSettings, Study
from reportgen.study.validation_methods import (
    APPARENT,
    BOOTSTRAP,
    CROSS_VALIDATION,
    DEVELOPMENT,
    LEAVE_CLUSTER_OUT,
    SPLIT,
    method_of,
)


def criterion_problems(study: Study, criterion: Criterion) -> Iterator[str]:
    models = {model.name: model for model in study.model}
    if criterion.model is None and len(models) > 1 and not _is_of_data(criterion):
        yield f"must say which model it judges: name one of {listing(models, 10)}."
    if criterion.model and criterion.model not in models:
        yield (
            f'names the model "{criterion.model}", which the study lacks{nearest(criterion.model, models)}: choose '
            f"from {listing(models, 10)}."
        )
    model = models[study.model_of(criterion)]
    if criterion.against:
        yield from _against_problems(study, criterion, model, criterion.against)
    if criterion.sample in (APPARENT, DEVELOPMENT):
        yield "is on the apparent performance, which flatters a model: name a validation method or an external sample."
    samples = _samples_of(study, model)
    rival = study.rival_in(criterion)
    if rival and models[rival].flexible and BOOTSTRAP in samples:
        samples.remove(BOOTSTRAP)
    if criterion.sample not in samples:
        choices = f"choose from {listing(samples, 10)}" if samples else _how_to_validate(criterion)
        yield (
            f'names the sample "{criterion.sample}", which model "{model.name}" is not validated '
            f"on{nearest(criterion.sample, samples)}: {choices}."
        )
    yield from _monitoring_problems(study, criterion)
    yield from _limit_problems(criterion)
    yield from _amber_problems(criterion)


def _how_to_validate(criterion: Criterion) -> str:
    if method_of(criterion.sample).internal:
        return f"name its validation data under {setting('external')}, or fit it here and turn that method on"
    return f'name the file that it is to be judged on under {setting("external")}, as "{criterion.sample}"'


def _is_of_data(criterion: Criterion) -> bool:
    return criterion.measure == HERFINDAHL or criterion.column is not None


def _against_problems(study: Study, criterion: Criterion, model: ModelSettings, against: str) -> Iterator[str]:
    models = [each.name for each in study.model]
    baselines = [*study.data.sources, *_samples_of(study, model)]
    if study.data.development:
        baselines.append(APPARENT)
    if against == PREVIOUS and study.data.previous and against in (*models, *baselines):
        yield f'is against "{PREVIOUS}", which names the earlier run and a model or sample too: rename that.'
    if study.data.previous:
        baselines.append(PREVIOUS)
    if against in models and against in baselines:
        yield f'is against "{against}", which names a model and a sample too: give the model another name.'
    if against == model.name:
        yield f'compares model "{model.name}" with itself: name another under `against`.'
    if against == PREVIOUS and against not in (*models, *baselines):
        yield f"is against the previous run, but the study names none: give {setting('previous')}."
    if against not in (*models, *baselines):
        known = list(dict.fromkeys([*models, *baselines]))
        yield (
            f'is against "{against}", which is no model or sample of the study{nearest(against, known)}: choose from '
            f"{listing(known, 10)}."
        )
    if against in models and criterion.measure in INDICATORS:
        yield f"compares the {criterion.measure} of two models, which has no paired difference: judge each by itself."
    if against in baselines and against != PREVIOUS and _share_rows(criterion.sample, against):
        yield (
            f'judges a change from "{against}" to "{criterion.sample}", which are the same rows: name another sample '
            "under `against`."
        )


def _share_rows(sample: str, other: str) -> bool:
    return sample == other or (method_of(sample).internal and method_of(other).internal)


def _monitoring_problems(study: Study, criterion: Criterion) -> Iterator[str]:
    data = study.data
    if criterion.column and criterion.measure != PSI:
        yield f"has a `column`, which goes only with the measure {PSI}: take it out."
    if criterion.measure == HERFINDAHL and not data.grade:
        yield f"judges the concentration in grades: name their column in {setting('grade')}."
    column = criterion.group_column
    is_monitored = column is not None and column in (data.period, data.grade) and column not in data.subgroups
    if method_of(criterion.sample).internal and (is_monitored or criterion.measure in INDICATORS):
        yield (
            f'judges {criterion.group if is_monitored else criterion.measure} on "{criterion.sample}", but only an '
            f"external sample has that: name one, or make one of the later rows with {setting('where')}."
        )


def _limit_problems(criterion: Criterion) -> Iterator[str]:
    if criterion.min is None and criterion.max is None:
        yield "sets no limit: give `min`, `max` or both."
    elif criterion.limits.least > criterion.limits.most:
        yield "has its `min` above its `max`: swap them."


def _amber_problems(criterion: Criterion) -> Iterator[str]:
    amber = criterion.amber_limits
    if amber is None:
        return
    if amber == criterion.limits or amber.least > criterion.limits.least or amber.most < criterion.limits.most:
        yield (
            "has `amber` limits that are no wider than its own: give an amber `min` below its `min`, or an amber `max` "
            "above its `max`."
        )


def _samples_of(study: Study, model: ModelSettings) -> list[str]:
    validation = study.validation
    internal = {
        BOOTSTRAP: validation.bootstrap and not model.flexible,
        CROSS_VALIDATION: validation.folds and validation.repeats,
        SPLIT: validation.split,
        LEAVE_CLUSTER_OUT: study.data.cluster,
    }
    return [*(name for name, runs in internal.items() if runs and model.predictors), *study.data.external]
