"""Runs many notebooks side by side, each in its own sandboxed process."""

import gc
import os
import sys
import threading
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, as_completed
from itertools import islice
from typing import Protocol, TypeVar

from .rooms import Sandbox


class Job(Protocol):
    def run(self, sandbox: Sandbox, cancel: threading.Event) -> None: ...


SomeJob = TypeVar("SomeJob", bound=Job)


def run_all(
    sandbox: Sandbox, jobs: Iterable[SomeJob], most: int | None = None
) -> Iterator[SomeJob]:
    """Gives each job as it ends. It takes only a few ahead, so a class needs little memory.

    The threads only watch the processes and pass on their messages. The caller does the files.
    """
    enough = _cores() + 1  # one may be waiting for us, and more at a time is no faster
    size = min(most or enough, enough)
    waiting = iter(jobs)
    running: dict[Future[None], SomeJob] = {}
    cancel = threading.Event()
    gc.freeze()  # so that the collector doesn't search all of nbgrader again and again
    interval = sys.getswitchinterval()
    sys.setswitchinterval(0.0005)  # or each message that a thread passes on waits for the caller
    with ThreadPoolExecutor(size) as threads:
        try:
            while True:
                for job in islice(waiting, 2 * size - len(running)):
                    running[threads.submit(job.run, sandbox, cancel)] = job
                if not running:
                    return
                future = next(as_completed(running))
                future.result()  # raises what the job raised
                yield running.pop(future)
        finally:
            cancel.set()
            gc.unfreeze()
            sys.setswitchinterval(interval)


def _cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
