"""Watches a student's process from outside, and ends it when it passes a limit."""

import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress

import psutil

from puzzlekit.causes import Kind
from puzzlekit.limits import ASLEEP, CLOCK_FACTOR

from .. import limits
from .inside.data import bytes_in
from .rooms import Room

TICK_SECONDS = 0.25
BUSY_TICKS = 4  # a look costs a search of all processes, so one that makes progress gets fewer


class Watchdog:
    """Watches during a `with` block, and then ends the process and all that it started."""

    def __init__(
        self,
        process: subprocess.Popen[bytes],
        room: Room,
        cancel: threading.Event,
        interrupt: Callable[[], object] = lambda: None,
    ) -> None:
        """`interrupt` is called once for a step that is about to run out of time."""
        self.step = 0  # the caller counts, so that each step gets its own time
        self.is_resting = False  # a judge between two questions, whose clock stands still
        self.cause = Kind.EXIT  # of the process's end, unless it is ended for a limit
        self._process = process
        self._first = psutil.Process(process.pid)  # which notices if its id goes to another
        self._room = room
        self._cancel = cancel
        self._interrupt = interrupt
        self._closed = threading.Event()
        self._thread = threading.Thread(target=self._watch, daemon=True)

    def __enter__(self) -> "Watchdog":
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._closed.set()
        self._thread.join()
        # Bubblewrap takes its family along, which saves a search of all processes.
        self._kill([] if self._room.bubblewrap else self._family())

    def _watch(self) -> None:
        deadline = time.monotonic() + limits.NOTEBOOK_SECONDS
        timed = interrupted = seen = -1
        ticks = 0
        cpu = cpu_at_start = asleep = 0.0
        while not self._closed.wait(TICK_SECONDS):
            if self.is_resting:
                deadline = time.monotonic() + limits.NOTEBOOK_SECONDS
                continue
            is_moving = self.step != seen
            seen = self.step
            ticks += 1
            if is_moving and ticks % BUSY_TICKS:
                continue
            family = self._family()
            cpu_before = cpu
            cpu, memory = _usage(family)
            if self.step != timed:
                timed, cpu_at_start, asleep = self.step, cpu, 0.0
            elif cpu - cpu_before < ASLEEP * TICK_SECONDS:  # on a busy core it would get more
                asleep += TICK_SECONDS
            seconds = max(cpu - cpu_at_start, asleep / CLOCK_FACTOR)
            is_crowded = memory > limits.MEMORY_BYTES or len(family) > limits.PROCESSES
            if seconds > limits.STEP_SECONDS or time.monotonic() > deadline:
                self.cause = Kind.TIMEOUT
                self._kill(family)
            elif is_crowded or bytes_in(str(self._room.folder)) > limits.SCRATCH_BYTES:
                self.cause = Kind.MEMORY
                self._kill(family)
            elif self._process.poll() is not None or self._cancel.is_set():
                self._kill(family)
            elif seconds > limits.IMPORT_SECONDS and interrupted != timed:
                interrupted = timed
                self._interrupt()

    def _family(self) -> list[psutil.Process]:
        """The process, and each one that descends from it."""
        with suppress(psutil.Error):
            return [self._first, *self._first.children(recursive=True)]
        return []

    def _kill(self, family: list[psutil.Process]) -> None:
        if sys.platform != "win32":
            with suppress(OSError):
                os.killpg(self._process.pid, signal.SIGKILL)
        for member in family:
            with suppress(psutil.Error):
                member.kill()


def _usage(family: list[psutil.Process]) -> tuple[float, int]:
    """The CPU seconds and the bytes of memory that these processes use together."""
    seconds = 0.0
    memory = 0
    for member in family:
        with suppress(psutil.Error):
            cpu = member.cpu_times()
            seconds += cpu.user + cpu.system + cpu.children_user + cpu.children_system
            memory += member.memory_info().rss
    return seconds, memory
