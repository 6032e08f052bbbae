"""What the second process runs. It ends at its first failure, or with the process that started it."""

import gc
import os
import pickle
import signal
import sys
import threading
import warnings
from itertools import count
from queue import PriorityQueue
from typing import BinaryIO

from reportgen import console
from reportgen.processes import forks

_Waiting = PriorityQueue[tuple[bool, int, bytes]]  # needed work first, then in the order of arrival


def serve(cores: int) -> None:
    gc.disable()  # it is short-lived, and nearly all that it makes lasts to its end
    sys.setswitchinterval(1e-4)  # results arrive in many pieces, each of which would wait 5 ms for a warm-up
    console.use_plain_equivalents()
    warnings.simplefilter("ignore")  # those of libraries as they load and fork, which a user could not act on
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    errands, replies = _taken_from_standard_streams()
    waiting = _Waiting()
    threading.Thread(target=_receive, args=(errands, waiting), daemon=True).start()
    forks.allow(cores)
    while True:
        is_optional, _, work = waiting.get()
        result = pickle.loads(work)()
        if not is_optional:
            pickle.dump(result, replies)
            replies.flush()


def _taken_from_standard_streams() -> tuple[BinaryIO, BinaryIO]:
    """So that nothing that a library prints can pass for a reply."""
    errands = os.fdopen(os.dup(sys.stdin.fileno()), "rb")
    replies = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return errands, replies


def _receive(errands: BinaryIO, waiting: _Waiting) -> None:
    try:
        for place in count():
            errand = pickle.load(errands)
            waiting.put((errand.is_optional, place, errand.work))
    finally:
        os._exit(0)


if __name__ == "__main__":
    try:
        serve(int(sys.argv[1]))
    finally:
        os._exit(1)  # without a word: the first process does the work again, and meets the same fault
