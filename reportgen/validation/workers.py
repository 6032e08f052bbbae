"""Run independent tasks on this machine's cores or on a Dask cluster. No result depends on which."""

import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from reportgen.errors import InputError, setting
from reportgen.progress import stage
from reportgen.validation import memory

if TYPE_CHECKING:
    from distributed import Client
    from threadpoolctl import ThreadpoolController

T = TypeVar("T")

_BLOCK_CELLS = 2**18  # rows times resamples in a block: with fewer, threads spend their time passing on the lock
_MATRIX_CELLS = 2**22  # of the model columns, or their cross-products, where each resample has its own
_LARGEST_BLOCK = 125
_BUNDLE_CELLS = 2**23
_LARGEST_BUNDLE = 24
CONNECT_SECONDS = 10
_WORKING_BYTES = 2**30  # what all workers may hold at once
_BYTES_A_ROW = 400  # what one worker needs
_MANY_ROWS = 200_000  # from which freed memory is worth handing back


def blocks(count: int, rows: int, columns: int, most: int = _LARGEST_BLOCK) -> list[range]:
    """Sized from the data's shape alone."""
    matrix_cells = columns * max(rows, 5 * min(columns, rows))
    size = max(1, min(_BLOCK_CELLS // rows, _MATRIX_CELLS // matrix_cells, most))
    return [range(start, min(start + size, count)) for start in range(0, count, size)]


def bundles(single: Sequence[range], rows: int) -> list[range]:
    """Blocks joined into longer ones. On many rows a plain refit waits for memory, and a bundle reads it only once."""
    joined = max(1, min(_BUNDLE_CELLS // rows, _LARGEST_BUNDLE) // len(single[0]))
    return [range(single[at].start, single[at : at + joined][-1].stop) for at in range(0, len(single), joined)]


class _OneBlasThread:
    """Most builds of BLAS have one setting for the whole process, which only the thread that changed it may put back.

    So a thread of its own keeps the limit, from the start of the first of overlapping runs to the end of the last.
    """

    _keeper: ThreadPoolExecutor

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._runs = 0
        self._limits = ExitStack()

    @contextmanager
    def held(self, libraries: "ThreadpoolController") -> Iterator[None]:
        with self._lock:
            if not self._runs:
                self._keeper = ThreadPoolExecutor(1)
            self._keeper.submit(lambda: self._limits.enter_context(libraries.limit(limits=1))).result()
            self._runs += 1
        try:
            yield
        finally:
            with self._lock:
                self._runs -= 1
                if not self._runs:
                    self._keeper.submit(self._limits.close).result()
                    self._keeper.shutdown()


_ONE_BLAS_THREAD = _OneBlasThread()


@contextmanager
def quiet_arithmetic() -> Iterator[None]:
    """NaN is how "does not exist" travels, and numerical libraries keep to one thread so that sums keep their order."""
    from threadpoolctl import ThreadpoolController

    libraries = ThreadpoolController()
    # The second limit is for the libraries that have a setting for each thread.
    with np.errstate(all="ignore"), _ONE_BLAS_THREAD.held(libraries), libraries.limit(limits=1):
        memory.keep_freed()
        yield


def _in_thread(task: Callable[[range], T], item: range) -> T:
    with np.errstate(all="ignore"):
        return task(item)


def _in_process(task: Callable[[range], T], item: range) -> T:
    with quiet_arithmetic():
        return task(item)


def _unpack(packed: bytes) -> object:
    import cloudpickle

    return cloudpickle.loads(packed)


@dataclass(frozen=True)
class Workers:
    jobs: int | None = None  # all cores by default
    scheduler: str | None = None

    def map(
        self, task: Callable[[range], T], items: Sequence[range], label: str, rows: int, processes: bool = False
    ) -> Iterator[T]:
        """The results in order. `processes` is for tasks that hold the interpreter's lock."""
        if rows >= _MANY_ROWS:
            memory.release_freed()
        results = self._on_cluster(task, items) if self.scheduler else self._here(task, items, rows, processes)
        with stage(label.replace("_", " "), total=sum(map(len, items))) as counted:
            for item, result in zip(items, results, strict=True):
                counted.done += len(item)
                yield result
        if rows >= _MANY_ROWS:
            memory.release_freed()

    def _here(self, task: Callable[[range], T], items: Sequence[range], rows: int, processes: bool) -> Iterator[T]:
        if self.jobs == 1 or len(items) == 1:
            return map(task, items)
        from joblib import Parallel, cpu_count, delayed

        jobs = self.jobs or min(cpu_count(), max(2, _WORKING_BYTES // (rows * _BYTES_A_ROW)))
        backend, run = ("loky", _in_process) if processes else ("threading", _in_thread)
        parallel = Parallel(min(jobs, len(items)), backend=backend, return_as="generator")
        return parallel(delayed(run)(task, item) for item in items)

    def _on_cluster(self, task: Callable[[range], T], items: Sequence[range]) -> Iterator[T]:
        """The task is a step of the graph, not scattered, so that the scheduler can replace a lost worker's copy."""
        with self._client() as client:
            import cloudpickle

            shared = client.submit(_unpack, cloudpickle.dumps(task), pure=False)
            for future in [client.submit(_in_process, shared, item, pure=False) for item in items]:
                yield future.result()

    def _client(self) -> "Client":
        try:
            from distributed import Client
        except ImportError:
            raise InputError(
                f'{setting("scheduler")} needs Dask: install it with pip install "dask[distributed]".'
            ) from None
        try:
            return Client(self.scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError):
            raise InputError(
                f"No Dask scheduler answers at {self.scheduler}: start one, or correct {setting('scheduler')}."
            ) from None
