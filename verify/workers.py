"""A process that runs one call at a time, can be killed at any moment, and does not outlive its parent."""

import ctypes
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from multiprocessing import resource_tracker
from multiprocessing.connection import Connection, wait
from typing import Any

from certificates.logic.work import set_up_process

_PR_SET_PDEATHSIG = 1
_SECONDS_TO_EXIT = 5
_LONGEST_WAIT = 86_400
"""Seconds. Polling takes no more than about 24 days."""


class WorkerLost(Exception):
    """The worker died, or was stopped at its time limit."""


class Worker:
    def __init__(self) -> None:
        # A forked worker can't use CUDA, and inherits locks held by this process's threads.
        spawn = multiprocessing.get_context("spawn")
        self._pipe, far_end = spawn.Pipe()
        self._process = spawn.Process(target=_serve, args=(far_end,))
        with _ctrl_c_held():
            self._process.start()
        far_end.close()
        self._seconds = self._deadline = float("inf")

    def start(self, call: Callable[[], object], seconds: float) -> None:
        self._seconds, self._deadline = seconds, time.monotonic() + seconds
        with suppress(OSError):  # `result` says that it died.
            self._pipe.send(call)

    def result(self) -> Any:
        """What the call returned. Ask once `finished` has given this worker."""
        if self._pipe.poll():
            with suppress(EOFError, OSError):
                return self._pipe.recv()
            self._process.join(_SECONDS_TO_EXIT)
        elif self._process.is_alive():
            raise WorkerLost(f"Stopped at the time limit of {self._seconds:g} s; --timeout raises it.")
        raise WorkerLost(f"The worker died with exit code {self._process.exitcode}.")

    def stop(self) -> None:
        self._process.kill()
        self._process.join()
        self._pipe.close()


def finished(workers: Sequence[Worker]) -> Iterator[Worker]:
    """Wait, and give those that have answered, died or run out of time."""
    seconds = min(worker._deadline for worker in workers) - time.monotonic()
    ready = wait([worker._pipe for worker in workers], min(seconds, _LONGEST_WAIT))
    now = time.monotonic()
    return (worker for worker in workers if worker._pipe in ready or worker._deadline <= now)


@contextmanager
def _ctrl_c_held() -> Iterator[None]:
    """A process started in the block never sees Ctrl-C, which would end its first imports in a traceback."""
    if sys.platform == "win32":
        yield
        return
    resource_tracker.ensure_running()  # Starting it lifts the mask.
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)


def _serve(pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to answer.
    _end_with_parent()
    set_up_process()
    # What a lemma prints must not land in the JSON on standard output, or be lost when the worker is killed.
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    # A float sum depends on the number of threads, which so must not depend on the number of workers.
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    with suppress(EOFError, ConnectionError):
        while True:
            pipe.send(pipe.recv()())


def _end_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None

    def follow() -> None:
        parent.join()
        os._exit(1)

    if sys.platform == "linux":
        # A thread would not get to run during one long call, like a vast power of an integer.
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
        if not parent.is_alive():
            follow()
    else:
        threading.Thread(target=follow, daemon=True).start()
