"""A student's process, watched from outside and ended when it passes a limit."""

import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from dataclasses import dataclass

import psutil

from puzzlekit.limits import ASLEEP, CLOCK_FACTOR
from puzzlekit.outcome import Kind
from puzzlekit.render import outcome_html

from ...course.errors import NotGraded
from ..limits import (
    MEMORY_BYTES,
    NOTEBOOK_SECONDS,
    PROCESSES,
    REPLY_BYTES,
    SCRATCH_BYTES,
    STEP_SECONDS,
)
from .inside.guard import bytes_in
from .inside.protocol import Plan, Reply, encode

TICK_SECONDS = 0.25


class ProcessEnded(Exception):
    """The runner ended, or had to be ended, in the middle of a step."""

    def __init__(self, kind: Kind) -> None:
        self.kind = kind


@dataclass
class _Usage:
    """What a process and all that it started use together."""

    processes: int
    cpu_seconds: float = 0
    memory_bytes: int = 0

    @classmethod
    def of(cls, family: list[psutil.Process]) -> "_Usage":
        usage = cls(processes=len(family))
        for member in family:
            with suppress(psutil.Error):
                cpu = member.cpu_times()
                usage.cpu_seconds += cpu.user + cpu.system + cpu.children_user + cpu.children_system
                usage.memory_bytes += member.memory_info().rss
        return usage


class _StepTimer:
    """Times a step by its CPU time or, for code that sleeps, by a share of the clock's."""

    def __init__(self) -> None:
        self._step = -1
        self._cpu_at_start = 0.0
        self._cpu_at_last_tick = 0.0
        self._seconds_asleep = 0.0

    def tick(self, step: int, cpu_seconds: float) -> float:
        """Gives the seconds that count against this step. Call it every TICK_SECONDS."""
        cpu_in_tick = cpu_seconds - self._cpu_at_last_tick
        self._cpu_at_last_tick = cpu_seconds
        if step != self._step:
            self._step = step
            self._cpu_at_start = cpu_seconds
            self._seconds_asleep = 0.0
        elif cpu_in_tick < ASLEEP * TICK_SECONDS:  # on a busy core it would get more
            self._seconds_asleep += TICK_SECONDS
        return max(cpu_seconds - self._cpu_at_start, self._seconds_asleep / CLOCK_FACTOR)


class Process:
    def __init__(
        self, command: list[str], folder: str, environment: dict[str, str], cancel: threading.Event
    ) -> None:
        self._popen = psutil.Popen(
            command,
            cwd=folder,
            env=environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        self._folder = folder
        self._cancel = cancel
        self._step = 0  # counts the replies, so that the watchdog sees a new step begin
        self._cause = Kind.EXIT  # of its end, unless the watchdog ends it for a limit
        self._closed = threading.Event()
        self._watchdog = threading.Thread(target=self._watch, daemon=True)
        self._watchdog.start()

    def begin(self, plan: Plan) -> None:
        """Sends the plan, and waits until the runner is ready."""
        try:
            with self._popen.stdin as pipe:
                pipe.write(encode(plan).encode())
            self.reply()
        except (OSError, ProcessEnded):
            raise NotGraded("the grading process did not start; grade again") from None

    def reply(self) -> Reply:
        """Waits for the end of the next step."""
        line = self._popen.stdout.readline(REPLY_BYTES)
        self._step += 1
        if self._cancel.is_set():
            raise NotGraded("grading was interrupted")
        try:
            reply = Reply.decode(line)
            if reply.outcome:
                outcome_html(reply.outcome, reveal=True)  # raises unless every field has its type
        except Exception:
            raise ProcessEnded(self._cause) from None
        return reply

    def _watch(self) -> None:
        """Kills the whole family once a limit is passed, the runner ends or grading is stopped."""
        timer = _StepTimer()
        deadline = time.monotonic() + NOTEBOOK_SECONDS
        while not self._closed.wait(TICK_SECONDS):
            family = self._family()
            usage = _Usage.of(family)
            step_seconds = timer.tick(self._step, usage.cpu_seconds)
            if step_seconds > STEP_SECONDS or time.monotonic() > deadline:
                self._cause = Kind.TIMEOUT
                self._kill(family)
            elif self._takes_too_much_room(usage):
                self._cause = Kind.MEMORY
                self._kill(family)
            elif self._popen.poll() is not None or self._cancel.is_set():
                self._kill(family)

    def _takes_too_much_room(self, usage: _Usage) -> bool:
        if usage.memory_bytes > MEMORY_BYTES or usage.processes > PROCESSES:
            return True
        return bytes_in(self._folder) > SCRATCH_BYTES  # under bubblewrap it stays empty

    def _family(self) -> list[psutil.Process]:
        """The runner, and every process that descends from it."""
        with suppress(psutil.Error):
            return [self._popen, *self._popen.children(recursive=True)]
        return []

    def _kill(self, family: list[psutil.Process]) -> None:
        if sys.platform != "win32":
            with suppress(OSError):
                os.killpg(self._popen.pid, signal.SIGKILL)
        for member in family:
            with suppress(psutil.Error):
                member.kill()

    def close(self, is_isolated: bool = False) -> None:
        """Ends the family. Bubblewrap takes it along, which saves a search of all processes."""
        self._closed.set()
        self._watchdog.join()
        self._kill([self._popen] if is_isolated else self._family())
        self._popen.wait()
        self._popen.stdout.close()
