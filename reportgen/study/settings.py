"""A one-model study from flat settings: the flags of `fit` and `score`, and the arguments of their Python twins."""

import os
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any, TypeAlias

from reportgen.errors import InputError, nearest, setting
from reportgen.formula.syntax import Computed, parse_expression, split_formula
from reportgen.study.basics import Command
from reportgen.study.fields import COMPARE, FILE, FILE_KEYS, SETTINGS, settings_of
from reportgen.study.file import make_study
from reportgen.study.inputs import Inputs, OnUnnamedColumns
from reportgen.study.schema import Study
from reportgen.study.validation_methods import DEVELOPMENT

if TYPE_CHECKING:
    import pandas as pd

DataSource: TypeAlias = "pd.DataFrame | str | os.PathLike[str] | Mapping[str, object]"
Unchecked: TypeAlias = dict[str, Any]  # keys and values as the user gave them, before the schema has seen them

SCORED = "validation"  # what `score` calls its file
DEFAULT_NAME = str(SETTINGS["name"].default)


def fit_study(data: DataSource, formula: str, settings: Mapping[str, object]) -> tuple[Study, Inputs]:
    given = _checked(settings, "fit")
    outcome, time, predictors = split_formula(str(formula))
    _derive_left_side(given, outcome, time)
    given["time"] = time and str(time)
    models = [_taken(given, "model")]
    models += [{"method": each, "name": name} for name, each in _compared(given.pop(COMPARE, []))]
    estimators = {}
    for model in models:
        model["predictors"] = predictors
        if not isinstance(model.get("method", ""), str):
            estimator = model.pop("method")
            estimators[model.get("name", DEFAULT_NAME)] = estimator
            model["estimator"] = _method_name(estimator)
    return _study(DEVELOPMENT, data, given, str(outcome), models, estimators)


def _compared(entries: list[object]) -> Iterator[tuple[str, object]]:
    """Each method with its name: the key of a dict, what stands before an equals sign, or else its own."""
    for entry in entries:
        if isinstance(entry, dict):
            yield from entry.items()
        elif isinstance(entry, str) and "=" in entry:
            name, _, method = entry.rpartition("=")
            yield name.strip(), method.strip()
        else:
            yield _method_name(entry), entry


def _derive_left_side(given: Unchecked, outcome: str, time: str | None) -> None:
    """An expression becomes a derived column that is named by its own text. A condition is true of the event."""
    computed = {str(each): str(each) for each in (time, outcome) if isinstance(each, Computed)}
    if computed and isinstance(given.setdefault("derive", {}), dict):
        given["derive"] |= computed
    is_condition = isinstance(outcome, Computed) and parse_expression(outcome).root.is_logical
    if is_condition and given.setdefault("event", 1) != 1:
        raise InputError(f"The formula says that the event is {outcome}: leave out {setting('event')}.")


def score_study(
    data: DataSource, outcome: str, named: Mapping[str, object] | None, settings: Mapping[str, object]
) -> tuple[Study, Inputs]:
    """`named` holds models by name, in place of `prediction`: each is its column, its columns, or a fitted object."""
    given = _checked(settings, "score")
    model = _taken(given, "model")
    if _has_own_units(model):
        model |= {key: given.pop(key) for key in ("cutoffs", "bands") if key in given}
    if not named:
        return _study(SCORED, data, given, outcome, _one_for_each_prediction(model, given.get("horizon")), {})
    estimators = {name: each for name, each in named.items() if not isinstance(each, str | list | tuple)}
    # Beside columns, the settings of a model say how to read those.
    of_objects = model if len(estimators) == len(named) else {}
    models = []
    for name, each in named.items():
        if name in estimators:
            models.append({**of_objects, "name": name, "estimator": _method_name(each)})
        else:
            models.append({**model, "name": name, "prediction": each})
    return _study(SCORED, data, given, outcome, models, estimators)


def _has_own_units(model: Unchecked) -> bool:
    """Whether its cut-offs and bands are other than risks."""
    scale = model.get("scale")
    return scale in ("score", "yes-no") or (scale == "log-hazard" and "baseline_survival" not in model)


def _one_for_each_prediction(model: Unchecked, horizon: object) -> list[Unchecked]:
    """With several horizons, a run of as many columns of risks makes one model."""
    if "prediction" not in model:
        return [model]
    columns = model["prediction"]
    step = 1
    if isinstance(horizon, list) and not (_has_own_units(model) or model.get("scale") == "log-hazard"):
        step = max(len(horizon), 1)
    runs = [columns[start : start + step] for start in range(0, len(columns), step)]
    predictions = [run if step > 1 else run[0] for run in runs]
    if len(runs) == 1:
        return [model | {"prediction": predictions[0]}]
    if "name" in model:
        raise InputError(f"Several predictions are named after their columns: leave out {setting('name')}.")
    return [model | {"prediction": each, "name": run[-1]} for each, run in zip(predictions, runs, strict=True)]


def _method_name(method: object) -> str:
    if isinstance(method, OnUnnamedColumns):
        return _method_name(method.fitted)
    return method if isinstance(method, str) else type(method).__name__


def _checked(settings: Mapping[str, object], command: Command) -> Unchecked:
    known = settings_of(command)
    given: Unchecked = {}
    for key, value in settings.items():
        if value is not None:
            plain = _plain(value)
            given[key] = [plain] if known[key].is_list and not isinstance(plain, list) else plain
    return given


def _plain(value: object) -> object:
    """Paths, tuples and NumPy's numbers, as a study file would give them. DataFrames and estimators stay."""
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, Mapping):
        return {key: _plain(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(each) for each in value]
    return value.tolist() if hasattr(value, "tolist") else value


def _taken(given: Unchecked, home: str) -> Unchecked:
    """Takes the settings of one table out of those given."""
    return {key: given.pop(key) for key in list(given) if SETTINGS[key].home == home}


def _study(
    first: str,
    data: DataSource,
    given: Unchecked,
    outcome: str,
    models: list[Unchecked],
    estimators: Mapping[str, object],
) -> tuple[Study, Inputs]:
    """`first` names the sample that `data` holds."""
    external = given.pop("external", {})
    if not isinstance(external, dict) or first in external:
        raise InputError(f'Give {setting("external")} as names, other than "{first}", each with a file or a DataFrame.')
    samples = {first: _plain(data), **external}
    frames = {name: each for name, each in samples.items() if not isinstance(each, str | dict)}
    sources = {name: _source(each) for name, each in samples.items()}
    _add_file_settings(sources, first, _taken(given, FILE))
    for name in [name for name, source in sources.items() if "path" not in source and name != first]:
        if first in frames:
            frames[name] = frames[first]
        if first != DEVELOPMENT:  # a study file has no way to say "the file of that external sample"
            sources[name] = _in_same_file(sources[name], sources[first])

    content: Unchecked = {"data": {}, "outcome": {"column": outcome}, "model": models}
    for key, value in given.items():
        home = SETTINGS[key].home
        table = content.setdefault(home, {}) if home else content
        table[key] = value
    if first == DEVELOPMENT:
        content["data"][DEVELOPMENT] = sources.pop(DEVELOPMENT)
    if sources:
        content["data"]["external"] = sources
    return make_study(content), Inputs(frames=frames, estimators=estimators)


def _in_same_file(source: Unchecked, first: Unchecked) -> Unchecked:
    reading = {key: value for key, value in first.items() if key != "where"}
    return reading | source | {"derive": first.get("derive", {}) | source.get("derive", {})}


def _add_file_settings(sources: dict[str, Unchecked], first: str, settings: Unchecked) -> None:
    """Each is a value for the first file, or values by the name of the sample."""
    if isinstance(settings.get("where"), dict):
        sources |= {name: {} for name in settings["where"] if name and name not in sources}
    for key, chosen in settings.items():
        by_name = chosen if isinstance(chosen, dict) else {first: chosen}
        for name, value in by_name.items():
            source = sources.get(name or first)
            if source is None:
                raise InputError(f'There is no sample "{name}"{nearest(name, sources)}: correct {setting(key)}.')
            if source.setdefault(FILE_KEYS.get(key, key), value) != value:
                raise InputError(f'{setting(key)} is given twice for the sample "{name or first}": keep one.')


def _source(data: object) -> Unchecked:
    if isinstance(data, str):
        return {"path": data}
    if isinstance(data, dict):
        return data
    return {"path": "DataFrame"}
