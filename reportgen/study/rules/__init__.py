"""Settings that are each valid but do not go together."""

from collections import Counter
from collections.abc import Iterator

from reportgen.errors import InputError, listing, setting
from reportgen.formula.syntax import parse_equation, parse_exclusion, parse_expression, parse_formula
from reportgen.study.basics import as_level
from reportgen.study.rules.criteria import criterion_problems
from reportgen.study.rules.imputation import imputation_problems
from reportgen.study.rules.scores import decision_problems, scale_problems
from reportgen.study.rules.survival import survival_problems
from reportgen.study.schema import LIKELIHOOD_METHODS, OUTCOMES_WITH_EVENTS, TIMED_OUTCOMES, ModelSettings, Study
from reportgen.study.validation_methods import (
    DEVELOPMENT,
    INTERNAL,
)

_SOURCES = ("predictors", "prediction", "equation", "results")
_COMPANIONS = {
    "method": "predictors",
    "select": "predictors",
    "results_model": "results",
}


def problems(study: Study) -> Iterator[str]:
    """Only the first is to be taken: later rules rely on the earlier ones holding."""
    yield from _data_problems(study)
    yield from _cohort_problems(study)
    yield from _sampling_problems(study)
    yield from _sensitivity_problems(study)
    yield from _validation_problems(study)
    yield from _outcome_problems(study)
    for name, times in Counter(model.name for model in study.model).items():
        if times > 1:
            yield f'Two models are named "{name}": give each its own {setting("name")}.'
    for model in study.model:
        yield from (f'Model "{model.name}" {problem}' for problem in _model_problems(study, model))
    yield from decision_problems(study)
    yield from imputation_problems(study)
    yield from survival_problems(study)
    for number, criterion in enumerate(study.criterion, 1):
        yield from (f"Criterion {number} {problem}" for problem in criterion_problems(study, criterion))


def _data_problems(study: Study) -> Iterator[str]:
    data = study.data
    if not data.sources:
        yield "The study names no data: give `development` under [data], or a file under [data.external]."
    for name, source in data.sources.items():
        if source.path is None:
            yield f'The sample "{name}" names no file: give it a `path`.'
    for name, source in data.external.items():
        if not (source.path or source.where or source.sheet):
            yield f'The sample "{name}" would be the whole development file: give it a `path` or {setting("where")}.'
        if name.strip().casefold() in (DEVELOPMENT, *INTERNAL):
            yield f'An external sample cannot take the built-in name "{name}": choose another.'
    if data.id_within and data.id in (None, data.id_within):
        yield f"{setting('id_within')} names the sites that number the ids: name the ids' column in {setting('id')}."
    if data.id and data.id in (*data.grouping, *study.outcome.columns):
        yield (
            f'Column "{data.id}" identifies subjects, so it cannot also be an outcome, subgroup or cluster: name '
            "another."
        )
    if data.cluster in data.subgroups or len(set(data.subgroups)) < len(data.subgroups):
        yield f"A column is named twice in {setting('subgroups')} and {setting('cluster')}: name each once."
    if data.period and data.period in (*data.subgroups, data.cluster, data.grade):
        yield f'Column "{data.period}" is the {setting("period")}, which gives each level its measures: name it once.'
    if data.grade and data.grade in (data.cluster, *study.outcome.columns):
        yield f'Column "{data.grade}" cannot hold the grades and be a cluster or the outcome too: name another.'


def _expressions(study: Study) -> Iterator[tuple[str, str]]:
    """Each with the words that tell the user which it is."""
    data = study.data
    sources = data.sources
    for table in (data.derive, *(each.derive for each in sources.values())):
        yield from ((f'{setting("derive")} of "{name}"', text) for name, text in table.items())
    yield from ((f'{setting("where")} of "{name}"', each.where) for name, each in sources.items() if each.where)


def _exclusions(study: Study) -> Iterator[tuple[str, str]]:
    yield from ((f'the exclusion "{reason}"', text) for reason, text in study.data.exclude.items())
    for analysis in study.sensitivity_analysis:
        yield from ((f'the sensitivity analysis "{analysis.name}"', text) for text in analysis.exclude.values())


def _cohort_problems(study: Study) -> Iterator[str]:
    data = study.data
    for texts, parsed in ((_expressions(study), parse_expression), (_exclusions(study), parse_exclusion)):
        for place, text in texts:
            try:
                parsed(text)
            except InputError as error:
                yield f"In {place}: {error}"
    for place, text in _exclusions(study):
        if data.imputed_sets and parse_exclusion(text).finds_repeats:
            yield f"In {place}: imputed sets repeat every row, so leave the duplicates out before imputing."
    for column in data.levels:
        values = data.levels[column]
        if isinstance(values, dict):
            values = [each for own in data.level_names(column).values() for each in own]
        for value, times in Counter(map(as_level, values)).items():
            if times > 1:
                yield f'The value "{value}" of "{column}" is listed twice in {setting("levels")}: list it once.'
    if data.id and data.id in (*data.levels, *data.describe):
        yield f'Column "{data.id}" identifies subjects: take it out of {setting("levels")} and {setting("describe")}.'


def _sampling_problems(study: Study) -> Iterator[str]:
    for sampling in study.data.samplings.values():
        if sampling.prevalence is not None and sampling.columns:
            yield (
                f"A prevalence in {setting('sampling')} gives the weights and strata itself: give it alone, or give "
                "weights that already lead to that prevalence."
            )
        if len(set(sampling.columns)) < len(sampling.columns):
            yield f"One column has two parts to play in {setting('sampling')}: name each once."
        if sampling.weights in (*study.outcome.columns, *filter(None, [study.data.id])):
            yield f'Column "{sampling.weights}" cannot also hold the weights: name another in {setting("sampling")}.'


def _sensitivity_problems(study: Study) -> Iterator[str]:
    names = Counter(each.name for each in study.sensitivity_analysis)
    for analysis in study.sensitivity_analysis:
        subject = f'The sensitivity analysis "{analysis.name}"'
        if names[analysis.name] > 1:
            yield f"{subject} has the name of another: give each its own."
        if not analysis.exclude and analysis.missing in (None, study.data.missing):
            yield f"{subject} is the main analysis again: give it an `exclude`, or another `missing`."
        for reason in analysis.exclude.keys() & study.data.exclude.keys():
            yield f'{subject} adds to the exclusions of the study, which has "{reason}" already: give another reason.'


def _validation_problems(study: Study) -> Iterator[str]:
    validation = study.validation
    if validation.folds == 1:
        yield f"One fold leaves nothing to fit to: give {setting('folds')} 2 or more, or 0 for none."
    if isinstance(validation.folds, str) and validation.repeats > 1:
        yield f'The folds of column "{validation.folds}" are the same each time: leave out {setting("repeats")}.'


def _outcome_problems(study: Study) -> Iterator[str]:
    outcome = study.outcome
    if outcome.time and outcome.type not in (None, *TIMED_OUTCOMES):
        timed = " or ".join(setting("type", name) for name in TIMED_OUTCOMES)
        yield f"A {outcome.type} outcome has no time: leave out {setting('time')}, or set {timed}."
    has_survival_settings = outcome.horizon or outcome.time_unit or outcome.competing or outcome.censored
    if not outcome.time and (outcome.type in TIMED_OUTCOMES or has_survival_settings):
        yield f"A survival outcome needs its column of follow-up times: give {setting('time')}."
    if outcome.time and outcome.horizon is None:
        yield (
            f"A survival outcome needs the time that risks refer to: give {setting('horizon')} in the unit of "
            f'"{outcome.time}".'
        )
    if outcome.time == outcome.column:
        yield f'Column "{outcome.time}" cannot be both the time and the status: correct {setting("time")}.'
    if outcome.type not in (None, *OUTCOMES_WITH_EVENTS) and outcome.event is not None:
        yield f"A {outcome.type} outcome has no event: leave out {setting('event')}."


def _model_problems(study: Study, model: ModelSettings) -> Iterator[str]:
    given = [key for key in _SOURCES if getattr(model, key)]
    if "/" in model.name:
        yield 'has a "/" in its name, which marks derived models: choose another name.'
    if len(given) > 1 or not (given or model.estimator):
        yield f"needs exactly one of {listing(map(setting, _SOURCES), quote='')}: it has {len(given)}."
    for key, needed in _COMPANIONS.items():
        if getattr(model, key) is not None and needed not in given:
            yield f"has {setting(key)}, which goes only with {setting(needed)}: take it out."
    yield from scale_problems(study, model)
    if model.predictors and not study.data.development:
        yield "has to be fitted, but the study has no development data: give `development` under [data]."
    if model.select and (model.estimator or model.method not in (None, *LIKELIHOOD_METHODS)):
        yield f"is not fitted by maximum likelihood, so AIC cannot select its terms: leave out {setting('select')}."
    if model.points and (not model.predictors or model.flexible):
        yield f"is not a fitted regression, so it has no coefficients to make points of: leave out {setting('points')}."
    if model.equation and model.baseline_survival is not None and not study.outcome.time:
        yield f"has {setting('baseline_survival')}, which goes only with a survival time: take it out."
    used = _columns_named(model)
    for column in used & set(study.outcome.columns):
        yield f'uses the outcome\'s own column "{column}" to predict it: take that out.'
    if study.data.id and study.data.id in used:
        yield f'uses the identifier "{study.data.id}" as a predictor: take it out.'


def _columns_named(model: ModelSettings) -> set[str]:
    if model.predictors:
        formulas = filter(None, (model.predictors, model.competing_predictors))
        return {column for formula in formulas for column in parse_formula(formula).columns}
    if model.equation:
        return set(parse_equation(model.equation).columns)
    return set(model.prediction_columns)
