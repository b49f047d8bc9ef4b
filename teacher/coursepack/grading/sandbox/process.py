"""One of our programs in the sandbox, with a pipe each way: the runner or the judge."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from subprocess import DEVNULL, PIPE, Popen
from typing import Any

from puzzlekit.causes import Kind

from ...course.errors import NotGraded
from ...course.findings import Why
from ..limits import RESULT_BYTES
from .rooms import Room
from .watchdog import Watchdog

# The imports leave no garbage, so the collector need not search them, then or later.
_START = "import gc; gc.disable(); import _inside.{} as r; gc.freeze(); gc.enable(); r.main()"


class Process:
    def __init__(self, popen: Any, watchdog: Watchdog, cancel: threading.Event) -> None:
        self.watchdog = watchdog
        self.ended_by: Kind | None = None
        self._popen = popen
        self._cancel = cancel

    def send(self, message: bytes) -> None:
        with suppress(OSError):  # it has ended, which the next read shows
            self._popen.stdin.write(message)
            self._popen.stdin.flush()

    def line(self) -> bytes:
        """The next line, which gets a step's time. It is empty once the process is of no use."""
        if self.ended_by:
            return b""
        self.watchdog.step += 1
        line: bytes = self._popen.stdout.readline(RESULT_BYTES)
        if self._cancel.is_set():
            raise NotGraded(Why.INTERRUPTED.of())
        if not line.endswith(b"\n"):
            self.ended_by = Kind.MEMORY if len(line) == RESULT_BYTES else self.watchdog.cause
            return b""
        return line

    def read(self, size: int) -> bytes:
        return bytes(self._popen.stdout.read(size))


@contextmanager
def started(room: Room, program: str, cancel: threading.Event) -> Iterator[Process]:
    """The process, once it has given its sign that it is ready."""
    popen = Popen(
        [*room.bubblewrap, sys.executable, "-P", "-c", _START.format(program)],
        cwd=room.home,
        env=room.environment | {"MPLBACKEND": "agg"},
        stdin=PIPE,
        stdout=PIPE,
        stderr=DEVNULL,
        start_new_session=True,
    )
    try:
        with Watchdog(popen, room, cancel) as watchdog:
            process = Process(popen, watchdog, cancel)
            if not process.line():
                raise NotGraded(Why.NO_PROCESS.of())
            yield process
    finally:
        with suppress(OSError), popen:  # which closes the pipes, also with something unsent
            pass
