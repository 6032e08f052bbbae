"""A run leaves the process as it found it."""

import hashlib
import threading
import warnings
from concurrent.futures import ThreadPoolExecutor

import pytest
from reference.studies import fit
from threadpoolctl import threadpool_info, threadpool_limits

from reportgen.data.files.formats import read_raw
from reportgen.data.table import Request
from reportgen.study.data import Source
from reportgen.validation.workers import quiet_arithmetic


def blas_threads():
    return {each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"}


def test_blas_is_put_back_by_the_last_of_overlapping_runs():
    entered = threading.Event()
    first_left = threading.Event()

    def second_run():
        with quiet_arithmetic():
            entered.set()
            first_left.wait()
            return blas_threads()

    before = blas_threads()
    with ThreadPoolExecutor(1) as pool:
        with quiet_arithmetic():
            second = pool.submit(second_run)
            entered.wait()
        first_left.set()
        assert second.result() == {1}
        assert blas_threads() == before


def test_a_limit_of_the_hosts_own_gives_way_and_comes_back():
    with threadpool_limits(2):
        with quiet_arithmetic():
            assert blas_threads() == {1}
        assert blas_threads() == {2}


def test_the_hosts_warnings_are_heard_during_a_run():
    with pytest.warns(UserWarning, match="from the host"), quiet_arithmetic():
        warnings.warn("from the host", stacklevel=1)


class TakingTurns(warnings.catch_warnings):
    """pandas borrows the filters for moments, and Python restores the wrong ones if two threads do so at once."""

    turn = threading.RLock()

    def __enter__(self):
        self.turn.acquire()
        return super().__enter__()

    def __exit__(self, *error):
        super().__exit__(*error)
        self.turn.release()


def test_runs_in_threads_change_no_filter(monkeypatch):
    monkeypatch.setattr(warnings, "catch_warnings", TakingTurns)
    fit("binary")  # libraries add filters of their own when they are first imported
    before = list(warnings.filters)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda seed: fit("binary", bootstrap=10, seed=seed), range(8)))
    assert warnings.filters == before


@pytest.mark.filterwarnings("error")
def test_reading_a_file_silences_its_own_thread_alone(tmp_path, monkeypatch):
    path = tmp_path / "data.csv"
    path.write_text("x,y\n1,2\n")
    raised_elsewhere = []

    def noisy_digest(file, name):
        warnings.warn("from a library that reads", stacklevel=1)
        with ThreadPoolExecutor(1) as pool:
            raised_elsewhere.append(pool.submit(warnings.warn, "from the host").exception())
        return hashlib.new(name)

    monkeypatch.setattr(hashlib, "file_digest", noisy_digest)
    before = list(warnings.filters)
    read_raw(path, Source(), Request(required=["x"]))
    assert list(map(str, raised_elsewhere)) == ["from the host"]
    assert warnings.filters == before
