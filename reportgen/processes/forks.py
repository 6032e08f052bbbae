"""Share work among copies of the second process, which have all that it has loaded.

Only Linux makes such copies safely, and only of a process whose threads hold no lock. Elsewhere tasks run in turn.
"""

import os
import signal
import sys
import threading
from collections.abc import Callable, Sequence
from contextvars import ContextVar
from typing import Any, TypeVar

T = TypeVar("T")

_cores = ContextVar("cores", default=1)
_inherited: list[Callable[[], Any]] = []  # in a copy


def allow(cores: int) -> None:
    if sys.platform == "linux":
        _cores.set(cores)


def results_of(tasks: Sequence[Callable[[], T]]) -> list[T]:
    """In order. The results must be picklable; whatever else a task makes or changes may be lost."""
    copies = min(_cores.get(), len(tasks))
    if copies < 2:
        return [task() for task in tasks]
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    with ProcessPoolExecutor(copies, get_context("fork"), _start_copy, (tasks,)) as pool:
        return list(pool.map(_run, range(len(tasks))))


def _start_copy(tasks: Sequence[Callable[[], Any]]) -> None:
    signal.signal(signal.SIGTERM, signal.SIG_DFL)  # by which a broken pool ends its copies
    _inherited.extend(tasks)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    from multiprocessing import parent_process

    if parent := parent_process():
        parent.join()
        os._exit(1)


def _run(place: int) -> Any:
    return _inherited[place]()
