"""A one-model study from flat settings: the flags of `fit` and `score`, and the arguments of their Python twins."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from reportgen.errors import InputError, nearest, setting
from reportgen.formula.syntax import split_formula
from reportgen.study.file import make_study
from reportgen.study.inputs import Inputs
from reportgen.study.schema import Data, Decision, Model, Outcome, Section, Study, Style, Validation
from reportgen.study.validation_methods import DEVELOPMENT

SCORED = "validation"  # what `score` calls its file
SECTIONS: dict[str, type[Section]] = {
    "data": Data,
    "outcome": Outcome,
    "model": Model,
    "validation": Validation,
    "decision": Decision,
    "style": Style,
}
_POSITIONAL = ("development", "column", "predictors", "estimator")
FILE_SETTINGS = ("sheet", "encoding", "decimal")
# Each setting, and the table of the study that it belongs in.
HOMES: dict[str, str | None] = {
    **dict.fromkeys(["title", "about", "criterion", *FILE_SETTINGS]),
    **{key: name for name, section in SECTIONS.items() for key in section.model_fields if key not in _POSITIONAL},
}
_FITTING = ("method", "select", "bootstrap", "folds", "repeats", "split", "seed")
_SCORING = ("prediction", "scale", "equation", "baseline_survival", "results", "results_model")
FIT_SETTINGS = [*(key for key in HOMES if key not in (*_SCORING, "time")), "compare"]
SCORE_SETTINGS = [key for key in HOMES if key not in _FITTING]
_LISTS = ("subgroups", "as_is", "competing", "cutoffs", "bands", "criterion", "compare", "prediction")


def _checked(settings: Mapping[str, Any], known: list[str]) -> dict[str, Any]:
    for key in settings:
        if key not in known:
            raise InputError(f'There is no argument "{key}"{nearest(key, known)}: correct it or take it out.')
    plain = {key: _plain(value) for key, value in settings.items() if value is not None}
    return {key: [value] if key in _LISTS and not isinstance(value, list) else value for key, value in plain.items()}


def _plain(value: Any) -> Any:
    """Paths, tuples and NumPy's numbers, as a study file would give them. DataFrames and estimators stay."""
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, Mapping):
        return {key: _plain(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(each) for each in value]
    return value.tolist() if hasattr(value, "tolist") else value


def fit_study(data: Any, formula: str, settings: Mapping[str, Any]) -> tuple[Study, Inputs]:
    given = _checked(settings, FIT_SETTINGS)
    outcome, time, predictors = split_formula(str(formula))
    first: dict[str, Any] = {key: given.pop(key) for key in ("name", "method", "select") if key in given}
    models: list[dict[str, Any]] = [
        first,
        *({"method": each, "name": _method_name(each)} for each in given.pop("compare", ())),
    ]
    estimators = {}
    for model in models:
        model["predictors"] = predictors
        if not isinstance(model.get("method", ""), str):
            estimators[model.get("name", "model")] = supplied = model.pop("method")
            model["estimator"] = _method_name(supplied)
    return _study(DEVELOPMENT, data, given | {"time": time}, outcome, models, estimators)


def _method_name(method: Any) -> str:
    return method if isinstance(method, str) else type(method).__name__


def score_study(data: Any, outcome: str, fitted: Any, settings: Mapping[str, Any]) -> tuple[Study, Inputs]:
    given = _checked(settings, SCORE_SETTINGS)
    shared = {key: given.pop(key) for key in ("name", *_SCORING) if key in given}
    columns = shared.pop("prediction", [None])
    if not all(column is None or isinstance(column, str) for column in columns) or not columns:
        raise InputError(f"{setting('prediction')} takes the name of a column: put the predictions in the data.")
    if fitted is not None:
        shared["estimator"] = _method_name(fitted)
    if len(columns) > 1 and "name" in shared:
        raise InputError(f"Several predictions are named after their columns: leave out {setting('name')}.")
    models = [shared | {"prediction": column} | ({"name": column} if len(columns) > 1 else {}) for column in columns]
    estimators = {} if fitted is None else {shared.get("name", "model"): fitted}
    return _study(SCORED, data, given, outcome, models, estimators)


def _study(
    first: str, data: Any, given: dict[str, Any], outcome: str, models: list[dict], estimators: dict
) -> tuple[Study, Inputs]:
    external = given.pop("external", {})
    if not isinstance(external, dict) or first in external:
        raise InputError(f'Give {setting("external")} as names, other than "{first}", each with a file or a DataFrame.')
    samples = {first: _plain(data), **external}
    frames = {name: each for name, each in samples.items() if not isinstance(each, str | dict)}
    sources = {name: _source(name, each) for name, each in samples.items()}
    for key in FILE_SETTINGS:
        chosen = given.pop(key, {})
        for name, value in (chosen if isinstance(chosen, dict) else {"": chosen}).items():
            if (name or first) not in sources:
                raise InputError(f'There is no sample "{name}"{nearest(name, sources)}: correct {setting(key)}.')
            sources[name or first][key] = value
    content: dict[str, Any] = {"data": {}, "outcome": {"column": outcome}, "model": models}
    for key, value in given.items():
        (content.setdefault(home, {}) if (home := HOMES[key]) else content)[key] = value
    if first == DEVELOPMENT:
        content["data"][DEVELOPMENT] = sources.pop(DEVELOPMENT)
    content["data"] |= {"external": sources} if sources else {}
    return make_study(content), Inputs(Path.cwd(), frames, estimators)


def _source(name: str, data: Any) -> dict[str, Any]:
    if isinstance(data, str | dict):
        return {"path": data} if isinstance(data, str) else data
    if not hasattr(data, "iloc") or not hasattr(data, "columns"):
        raise InputError(
            f'The data of "{name}" are a {type(data).__name__}: pass a pandas DataFrame or the path of a file.'
        )
    return {"path": "DataFrame"}
