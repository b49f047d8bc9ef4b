"""Runs many notebooks side by side, each in its own sandboxed process."""

import gc
import os
import tempfile
import threading
from collections.abc import Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from pathlib import Path
from typing import Protocol, TypeVar

from ...master.assignment import Assignment
from . import Sandbox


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
        running: dict[Future[None], SomeJob] = {}
        cancel = threading.Event()

        def finished() -> Iterator[SomeJob]:
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                future.result()  # raises what the job raised
                yield running.pop(future)

        with ThreadPoolExecutor(self._size) as threads:
            try:
                for job in jobs:
                    future = threads.submit(job.run, self._sandbox, cancel)
                    running[future] = job
                    if len(running) >= 2 * self._size:
                        yield from finished()
                while running:
                    yield from finished()
            finally:
                cancel.set()


@contextmanager
def open_pool(assignment: Assignment, jobs: int | None = None) -> Iterator[Pool]:
    with tempfile.TemporaryDirectory() as folder:
        sandbox = Sandbox(assignment.course, assignment.data, Path(folder))
        if sandbox.warning:
            assignment.course.warn_once(sandbox.warning)
        gc.freeze()  # so that the collector doesn't search all of nbgrader again and again
        try:
            yield Pool(sandbox, jobs)
        finally:
            gc.unfreeze()


def _cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
