"""A student's process, watched from outside and ended when it passes a limit."""

import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress

import psutil

from puzzlekit.limits import ASLEEP, CLOCK_FACTOR
from puzzlekit.outcome import Kind
from puzzlekit.render import outcome_html

from ..submissions.parsing import NotGraded
from .inside.guard import bytes_in
from .inside.protocol import Plan, Reply, encode

# For code that puzzlekit's own, shorter limit can't stop. CPU time, as there.
STEP_SECONDS = 7
NOTEBOOK_SECONDS = 300  # by the clock, so that grading ends whatever a system reports
MEMORY_BYTES = 1_000_000_000
SCRATCH_BYTES = 50_000_000
PROCESSES = 32
REPLY_BYTES = 1_000_000
TICK_SECONDS = 0.25


class ProcessEnded(Exception):
    """The runner ended, or had to be ended, in the middle of a step."""

    def __init__(self, kind: Kind) -> None:
        self.kind = kind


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
        self._folder, self._cancel = folder, cancel
        self._step = 0
        self._cause = Kind.EXIT
        self._closed = threading.Event()
        self._watchdog = threading.Thread(target=self._watch, daemon=True)
        self._watchdog.start()

    def begin(self, plan: Plan) -> None:
        try:
            with self._popen.stdin as pipe:
                pipe.write(encode(plan).encode())
            self.reply()
        except (OSError, ProcessEnded):
            raise NotGraded("the grading process did not start; grade again") from None

    def reply(self) -> Reply:
        """Wait for the end of the next step."""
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
        step, cpu_start, cpu_before, asleep = -1, 0.0, 0.0, 0.0
        deadline = time.monotonic() + NOTEBOOK_SECONDS
        while not self._closed.wait(TICK_SECONDS):
            family = self._family()
            cpu = memory = 0.0
            for member in family:
                with suppress(psutil.Error):
                    cpu += sum(member.cpu_times()[:4])
                    memory += member.memory_info().rss
            if step != self._step:
                step, cpu_start, asleep = self._step, cpu, 0.0
            elif cpu - cpu_before < ASLEEP * TICK_SECONDS:  # on a busy core it would get more
                asleep += TICK_SECONDS
            cpu_before = cpu
            is_full = bytes_in(self._folder) > SCRATCH_BYTES  # under bubblewrap it stays empty
            seconds = max(cpu - cpu_start, asleep / CLOCK_FACTOR)
            if seconds > STEP_SECONDS or time.monotonic() > deadline:
                self._cause = Kind.TIMEOUT
            elif memory > MEMORY_BYTES or len(family) > PROCESSES or is_full:
                self._cause = Kind.MEMORY
            elif self._popen.poll() is None and not self._cancel.is_set():
                continue
            self._kill(family)

    def _family(self) -> list[psutil.Process]:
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

    def close(self) -> None:
        self._closed.set()
        self._watchdog.join()
        self._kill(self._family())
        self._popen.wait()
        self._popen.stdout.close()
