"""A second process, which loads the libraries that present while this one loads those that compute.

Work must change no file. If it cannot be sent or fails there, for whatever reason, it is done here, so every refusal
and traceback comes from this process.
"""

import os
import pickle
import subprocess
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from typing import NamedTuple, TypeVar

T = TypeVar("T")

_MOST_CORES = 4  # a report has too few figures for more
_TIDYING_SECONDS = 0.3


class Errand(NamedTuple):
    is_optional: bool  # it gets no reply, and waits until all others are done
    work: bytes  # pickled, so that receiving it imports nothing


class _SecondProcess:
    def __init__(self, cores: int) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "reportgen.processes.serving", str(cores)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},  # so that it runs the same code
            # Ctrl-C is for this process alone.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )

    def send(self, work: Callable[[], object], is_optional: bool) -> None:
        assert self._process.stdin
        try:
            pickle.dump(Errand(is_optional, pickle.dumps(work)), self._process.stdin)
            self._process.stdin.flush()
        except (OSError, pickle.PicklingError, AttributeError, TypeError):  # it has ended, or the work cannot be sent
            self._process.kill()

    def reply(self, work: Callable[[], T]) -> T:
        assert self._process.stdout
        with suppress(EOFError, OSError, pickle.UnpicklingError):
            return pickle.load(self._process.stdout)
        return work()

    def cut_short(self) -> None:
        """It gets a moment to tidy up, since matplotlib holds a lock file while it first lists the fonts."""
        self._process.terminate()
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(_TIDYING_SECONDS)

    def end(self) -> None:
        with suppress(OSError), self._process:
            self._process.kill()


_is_allowed = ContextVar("is_allowed", default=False)
_running: ContextVar[_SecondProcess | None] = ContextVar("running", default=None)


def allow() -> None:
    """For a program that owns its process."""
    _is_allowed.set(True)


@contextmanager
def started(warm_ups: Iterable[Callable[[], object]], jobs: int | None) -> Iterator[None]:
    """It runs `warm_ups` while it has nothing else to do. Without any, or with one core to use, it is not started."""
    warm_ups = list(warm_ups)
    cores = min(_usable_cores(), jobs or _MOST_CORES, _MOST_CORES)
    second = None
    if _is_allowed.get() and warm_ups and cores > 1:
        with suppress(OSError):
            second = _SecondProcess(cores)
    if second is None:
        yield
        return
    token = _running.set(second)
    try:
        for each in warm_ups:
            second.send(each, is_optional=True)
        yield
    except BaseException:
        second.cut_short()
        raise
    finally:
        _running.reset(token)
        second.end()


def call(work: Callable[[], T], meanwhile: Callable[[], object] = lambda: None) -> T:
    """The result of `work`, from the second process if there is one. `meanwhile` is then done in this one."""
    second = _running.get()
    if second is None:
        return work()
    second.send(work, is_optional=False)
    meanwhile()
    return second.reply(work)


def _usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
