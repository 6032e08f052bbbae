"""Settings of horizons, strata and competing events that are each valid but do not go together."""

from collections.abc import Iterator
from itertools import pairwise

from reportgen.errors import listing, setting
from reportgen.formula.syntax import parse_formula
from reportgen.study.basics import listed
from reportgen.study.schema import ModelSettings, Study


def survival_problems(study: Study) -> Iterator[str]:
    horizons = study.outcome.horizons
    for longer, shorter in pairwise(horizons):
        if longer == shorter:
            yield f"The time {longer:g} is given twice in {setting('horizon')}: give it once."
    for model in study.model:
        for problems in (_horizon_problems, _competing_problems, _strata_problems):
            yield from (f'Model "{model.name}" {problem}' for problem in problems(study, model))
    for number, criterion in enumerate(study.criterion, 1):
        if criterion.horizon is not None and criterion.horizon not in horizons:
            choices = listing((f"{each:g}" for each in sorted(horizons)), len(horizons), quote="")
            way_out = f"choose from {choices}" if horizons else "leave it out"
            yield f"Criterion {number} names the horizon {criterion.horizon:g}, which the study lacks: {way_out}."


def _horizon_problems(study: Study, model: ModelSettings) -> Iterator[str]:
    count = max(len(study.outcome.horizons), 1)
    horizons = {0: "no horizon", 1: "one horizon"}.get(len(study.outcome.horizons), f"{count} horizons")
    columns = model.prediction_columns
    holds_risks = model.gives == "predictions" and model.scale != "log-hazard"
    if len(columns) > 1 and not holds_risks:
        yield f"has one value for each subject, whatever the horizon: name one column in {setting('prediction')}."
    given = {
        "prediction": len(columns) if holds_risks else 0,
        "baseline_survival": len(listed(model.baseline_survival)),
    }
    for key, found in given.items():
        if found not in (0, count):
            wanted = f"one for each, in the order of {setting('horizon')}" if count > 1 else "one"
            yield f"has {found} in {setting(key)}, but the study has {horizons}: give {wanted}."
    if len(set(columns)) < len(columns):
        yield f"has one column twice in {setting('prediction')}: name the column of risks at each horizon."
    if count > 1 and model.method == "tree":
        yield (
            "is a tree, which is grown for one horizon, so it cannot be judged at several: give one "
            f"{setting('horizon')}, or use another {setting('method')}."
        )


def _competing_problems(study: Study, model: ModelSettings) -> Iterator[str]:
    for key in ("competing_predictors", "pool_competing"):
        if getattr(model, key) and not study.outcome.competing:
            yield f"has {setting(key)}, but no event competes: list those that do in {setting('competing')}."
        if getattr(model, key) and (model.flexible or not model.predictors):
            yield f"is not a Cox regression fitted here, so it has no hazard for each event: leave out {setting(key)}."
    if model.predictors and model.competing_predictors:
        own, competing = parse_formula(model.predictors), parse_formula(model.competing_predictors)
        if set(own.strata) != set(competing.strata):
            yield f"has other strata() in {setting('competing_predictors')} than in its formula: give both the same."


def _strata_problems(study: Study, model: ModelSettings) -> Iterator[str]:
    strata = parse_formula(model.predictors).strata if model.predictors else ()
    if not strata:
        return
    if model.flexible or not study.outcome.time:
        yield (
            f"has strata() of {listing(strata)}, but only a Cox regression has baseline hazards to give them: enter "
            f"{'it' if len(strata) == 1 else 'each'} as a predictor, without strata()."
        )
    if model.points:
        yield f"has a baseline for each stratum, so no total of points gives one risk: leave out {setting('points')}."
    if study.data.cluster in strata:
        yield (
            f'has strata() of the clusters in "{study.data.cluster}", so a cluster that is left out would have no '
            f"baseline hazard: take out strata(), or name the column in {setting('subgroups')} and not in "
            f"{setting('cluster')}."
        )
