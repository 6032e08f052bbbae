"""Describe an object by its class, steps and non-default parameters: never by an address, a path or data."""

import inspect
import re
import sys
from collections.abc import Mapping
from numbers import Number

import numpy as np

from reportgen.models.objects.parts import is_estimator, parameters, parts

_LEFT_OUT = "…"
_MOST_ITEMS = 30
_WORKING = {"memory", "n_jobs", "verbose", "pre_dispatch"}  # they change no prediction
_HOLDING_DATA = {"categories", "vocabulary", "test_fold", "kw_args", "inv_kw_args"}
_PATH = re.compile(r"[/\\]|\.[A-Za-z]\w{1,7}$")
_DISTRIBUTIONS = {"sklearn": "scikit-learn", "sksurv": "scikit-survival", "imblearn": "imbalanced-learn"}


def described(value: object) -> str:
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, str):
        return _LEFT_OUT if _PATH.search(value) else repr(value)
    if value is None or isinstance(value, Number):
        return str(value)
    if isinstance(value, Mapping | list | tuple | range | np.ndarray):
        return _collection(value)
    if inspect.isroutine(value) or isinstance(value, type | np.ufunc):
        return getattr(value, "__name__", _LEFT_OUT).strip("<>")
    changed = [_argument(value, name, each) for name, each in parameters(value).items() if _is_set(value, name, each)]
    return f"{type(value).__name__}({', '.join(changed)})"


def _collection(values: Mapping | list | tuple | range | np.ndarray) -> str:
    is_matrix = isinstance(values, np.ndarray) and values.ndim != 1
    if is_matrix or len(values) > _MOST_ITEMS:
        return _LEFT_OUT
    if isinstance(values, Mapping):
        return "{" + ", ".join(f"{described(key)}: {described(each)}" for key, each in values.items()) + "}"
    items = ", ".join(map(described, values))
    return f"({items})" if isinstance(values, tuple) else f"[{items}]"


def _is_set(owner: object, name: str, value: object) -> bool:
    if name in _WORKING:
        return False
    declared = inspect.signature(type(owner)).parameters.get(name)
    return repr(value) != repr(declared.default if declared else None)


def _argument(owner: object, name: str, value: object) -> str:
    """A collection in a class of the user's own could be anything, unless it holds estimators."""
    is_collection = isinstance(value, Mapping | list | tuple | np.ndarray)
    is_unknown = is_collection and not _library(owner) and not any(map(is_estimator, parts(value)))
    return f"{name}={_LEFT_OUT if name in _HOLDING_DATA or is_unknown else described(value)}"


def _library(value: object) -> dict[str, str]:
    package = type(value).__module__.partition(".")[0]
    version = getattr(sys.modules.get(package), "__version__", None)
    return {_DISTRIBUTIONS.get(package, package): str(version)} if version else {}


def libraries_of(value: object) -> dict[str, str]:
    """The version of each library that made the object or one of its steps."""
    made = [value, *filter(is_estimator, parts(value))]
    return {name: version for each in made for name, version in _library(each).items()}
