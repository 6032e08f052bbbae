"""Look inside an estimator: its steps, splitters, candidates of a search, and whatever else its parameters hold."""

import inspect
from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

Foreign = Any  # an object of a library that need not be installed


def is_estimator(value: object) -> bool:
    return hasattr(value, "get_params") and not isinstance(value, type)


def parameters(value: Foreign) -> dict[str, object]:
    """What an estimator or a splitter was made with."""
    if is_estimator(value):
        return dict(value.get_params(deep=False))
    if hasattr(value, "get_n_splits"):
        names = inspect.signature(type(value)).parameters
        held = vars(value) | getattr(value, "cvargs", {})
        return {name: held[name] for name in names if name in held}
    return {}


def parts(value: Foreign, into_frozen: bool = True) -> Iterator[Foreign]:
    """The object itself and all that it holds, at any depth."""
    if not into_frozen and is_frozen(value):
        return
    yield value
    if isinstance(value, Mapping):
        held = list(value.values())
    elif isinstance(value, list | tuple):
        held = list(value)
    elif isinstance(value, partial):
        held = [value.func, value.args, value.keywords]
    elif inspect.ismethod(value):
        held = [value.__self__]
    else:
        held = list(parameters(value).values())
    for each in held:
        yield from parts(each, into_frozen)


def is_frozen(value: Foreign) -> bool:
    """Whether it is an estimator that stays as it is when cloned."""
    return hasattr(type(value), "__sklearn_clone__") and is_estimator(value) and value.__sklearn_clone__() is value


def comes_from(value: object, package: str) -> bool:
    """Whether its class is one of this package's, or derives from one."""
    return any(each.__module__.partition(".")[0] == package for each in type(value).__mro__)
