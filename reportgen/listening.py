"""Hear or silence the warnings of this thread, and leave those of all other threads as they are."""

import re
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

_ABOUT_CODE = (DeprecationWarning, PendingDeprecationWarning, FutureWarning, ResourceWarning, ImportWarning)
_DETAILS = re.compile(r"""[:\[{"/\\\n]|\s'|\.\s""")  # what follows may be a path, or values of the data


@dataclass(frozen=True)
class Heard:
    model: str
    category: str
    message: str


_speaker: ContextVar[str | None] = ContextVar("speaker", default=None)
_log: ContextVar[list[Heard] | None] = ContextVar("log", default=None)


class _WhileListening(type):
    def __subclasscheck__(cls, category: type) -> bool:
        return _speaker.get() is not None


class _InThisThread(Warning, metaclass=_WhileListening):
    """Python's filters are shared by all threads. One for this category matches only in a thread that listens."""


class _Hook:
    """Stands in for `warnings.showwarning` while any thread listens."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._listeners = 0
        self._replaced = warnings.showwarning

    def __call__(self, message: Warning | str, category: type[Warning], *place: Any, **more: Any) -> None:
        model, log = _speaker.get(), _log.get()
        if model is None:
            self._replaced(message, category, *place, **more)
        elif log is not None and not issubclass(category, _ABOUT_CODE):
            opening = _DETAILS.split(str(message).strip(), maxsplit=1)[0].rstrip(". ")
            if (heard := Heard(model, category.__name__, opening)) not in log[-1:]:
                log.append(heard)

    def __enter__(self) -> None:
        with self._lock:
            self._listeners += 1
            warnings.simplefilter("always", _InThisThread)
            if warnings.showwarning is not self:
                self._replaced = warnings.showwarning
                warnings.showwarning = self

    def __exit__(self, *error: object) -> None:
        with self._lock:
            self._listeners -= 1
            if not self._listeners:
                with suppress(ValueError):  # another thread has put its own filters back
                    warnings.filters.remove(("always", None, _InThisThread, None, 0))  # type: ignore[attr-defined]
                if warnings.showwarning is self:
                    warnings.showwarning = self._replaced


_HOOK = _Hook()


@contextmanager
def listening_to(model: str) -> Iterator[None]:
    """Warnings are put down to this model: into the log that is being kept, or else nowhere."""
    token = _speaker.set(model)
    try:
        with _HOOK:
            yield
    finally:
        _speaker.reset(token)


@contextmanager
def keeping_log() -> Iterator[list[Heard]]:
    log: list[Heard] = []
    token = _log.set(log)
    try:
        yield log
    finally:
        _log.reset(token)


@contextmanager
def unheard() -> Iterator[None]:
    """Warnings go nowhere. `warnings.catch_warnings` would silence every thread, and can do so for good."""
    token = _log.set(None)
    try:
        with listening_to(""):
            yield
    finally:
        _log.reset(token)
