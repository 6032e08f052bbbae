"""A run leaves the process as it found it."""

import threading
import warnings
from concurrent.futures import ThreadPoolExecutor

import pytest
from reference.studies import fit
from threadpoolctl import threadpool_info, threadpool_limits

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


def test_runs_in_threads_change_no_filter():
    fit("binary")  # libraries add filters of their own when they are first imported
    before = list(warnings.filters)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda seed: fit("binary", bootstrap=10, seed=seed), range(8)))
    assert warnings.filters == before
