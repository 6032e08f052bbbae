"""Ctrl-C ends the command promptly, even inside a long call to a numerical library, where Python cannot raise."""

import os
import signal
import socket
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import click

from reportgen.cli.shared import INTERRUPTED
from reportgen.progress import showing

GRACE_SECONDS = 1.0  # for the run to end in the ordinary way


def say_interrupted() -> None:
    click.echo("Interrupted; no file was changed.", err=True)


@contextmanager
def long_work() -> Iterator[None]:
    """It shows progress in a terminal. It must change no file, since the process can end at any point of it."""
    with _ending_on_interrupt(), showing(bool(sys.stderr and sys.stderr.isatty())):
        yield


@contextmanager
def _ending_on_interrupt() -> Iterator[None]:
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    heard, signals = socket.socketpair()  # Python writes each signal's number there at once, whatever it is running
    signals.setblocking(False)
    left = threading.Event()
    interrupted = threading.Event()
    watcher = threading.Thread(target=_watch, args=(heard, interrupted, left), name="interrupts", daemon=True)
    earlier = signal.set_wakeup_fd(signals.fileno())
    watcher.start()
    try:
        yield
    finally:
        left.set()
        signal.set_wakeup_fd(earlier)
        signals.send(b"\0")
        watcher.join()
        signals.close()
        heard.close()
    if interrupted.is_set():  # a library swallowed the exception
        raise KeyboardInterrupt


def _watch(heard: socket.socket, interrupted: threading.Event, left: threading.Event) -> None:
    while (number := heard.recv(1)[0]) != signal.SIGINT:
        if number == 0:
            return
    interrupted.set()
    if not left.wait(GRACE_SECONDS):
        click.echo(err=True)
        say_interrupted()
        os._exit(INTERRUPTED)
