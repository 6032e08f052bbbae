"""Refits on a real Dask scheduler with two worker processes, on this machine."""

import os
import signal
import socket
import threading
import time

import pytest
from clinic import clinic
from distributed import Client, LocalCluster

import reportgen

DATA = clinic(2000)
STUDY = {"formula": "died ~ age + sex + marker + ward", "select": "backward", "compare": "tree", "bootstrap": 1500}


@pytest.fixture(scope="module")
def cluster():
    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as running:
        yield running


@pytest.fixture(scope="module")
def serial():
    return reportgen.fit(DATA, **STUDY, jobs=1).results.provenance.results_sha256


def on(cluster):
    return reportgen.fit(DATA, **STUDY, scheduler=cluster.scheduler_address).results.provenance.results_sha256


def test_a_cluster_gives_the_numbers_of_a_serial_run(cluster, serial):
    assert on(cluster) == serial


def test_also_when_a_worker_is_killed_midway(cluster, serial):
    with Client(cluster, set_as_default=False) as client:
        processes = client.run(os.getpid)
    killed = []

    def kill_one_at_work():
        deadline = time.monotonic() + 60
        while not killed and time.monotonic() < deadline:
            for address, worker in list(cluster.scheduler.workers.items()):
                if len(worker.has_what) > 2 and worker.processing and not killed:
                    os.kill(processes[address], getattr(signal, "SIGKILL", signal.SIGTERM))
                    killed.append(address)
            time.sleep(0.002)

    killer = threading.Thread(target=kill_one_at_work)
    killer.start()
    assert on(cluster) == serial
    killer.join()
    assert killed


def test_an_address_where_nothing_answers_is_refused(monkeypatch):
    monkeypatch.setattr("reportgen.validation.workers.CONNECT_SECONDS", 0.2)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(reportgen.InputError, match="No Dask scheduler answers"):
            reportgen.fit(DATA, "died ~ age", scheduler=f"tcp://127.0.0.1:{closed.getsockname()[1]}")
