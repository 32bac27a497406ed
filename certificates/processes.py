"""Spread many files over the cores. No verdict depends on the process that gives it."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from pathlib import Path

from certificates.errors import InputError
from certificates.fields import Json
from certificates.logic.work import set_up_process

MOST_PROCESSES = 4
FILES_PER_PROCESS = 20
"""Fewer do not repay a process, which replays shared lemmas once more."""


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _set_up_worker() -> None:
    set_up_process()
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def each_checked(check: Callable[[Path], Json], files: Sequence[Path], jobs: int | None) -> Iterator[Json]:
    """In the order of the files."""
    jobs = jobs or min(os.cpu_count() or 1, MOST_PROCESSES, len(files) // FILES_PER_PROCESS)
    if jobs <= 1:
        yield from map(check, files)
        return
    with ProcessPoolExecutor(min(jobs, len(files)), initializer=_set_up_worker) as pool:
        try:
            yield from pool.map(check, files, chunksize=4)
        except BrokenProcessPool:
            raise InputError("a process was killed, perhaps for its memory; try --jobs 1") from None
