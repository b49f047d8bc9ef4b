"""Runs many notebooks side by side, each in its own sandboxed process."""

import gc
import os
import threading
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, as_completed
from contextlib import contextmanager
from itertools import islice
from typing import Protocol, TypeVar

from ...master.assignment import Assignment
from . import Sandbox, open_sandbox


class Job(Protocol):
    def run(self, sandbox: Sandbox, cancel: threading.Event) -> None: ...


SomeJob = TypeVar("SomeJob", bound=Job)


class Pool:
    """Threads that only watch the students' processes. The caller reads and writes the files."""

    def __init__(self, sandbox: Sandbox, jobs: int | None) -> None:
        self._sandbox = sandbox
        # More at a time than there are cores is no faster.
        self._size = min(jobs or _cores(), _cores())

    def run(self, jobs: Iterable[SomeJob]) -> Iterator[SomeJob]:
        """Gives each job as it ends. It takes only a few ahead, so a class needs little memory."""
        waiting = iter(jobs)
        running: dict[Future[None], SomeJob] = {}
        cancel = threading.Event()
        with ThreadPoolExecutor(self._size) as threads:
            try:
                while True:
                    for job in islice(waiting, 2 * self._size - len(running)):
                        running[threads.submit(job.run, self._sandbox, cancel)] = job
                    if not running:
                        return
                    future = next(as_completed(running))
                    future.result()  # raises what the job raised
                    yield running.pop(future)
            finally:
                cancel.set()


@contextmanager
def open_pool(assignment: Assignment, jobs: int | None = None) -> Iterator[Pool]:
    with open_sandbox(assignment.course, assignment.data) as sandbox:
        gc.freeze()  # so that the collector doesn't search all of nbgrader again and again
        try:
            yield Pool(sandbox, jobs)
        finally:
            gc.unfreeze()


def _cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
