"""Bounds on the time, the stack and the output of a student's code, on every platform."""

import ctypes
import io
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Any, NoReturn

from . import texts
from .session import namespace, replaced

# Limits count CPU time, so a busy machine changes no grade. The clock only ends code that sleeps.
CLOCK_FACTOR = 5
RECURSION_LIMIT = 3000


class TimeUp(BaseException):
    """Not an Exception, so that `except Exception` lets it through."""


class _StillRunning(TimeUp):
    """For code with a bare `except`: also raises from its next line, which is in the handler."""

    def __init__(self) -> None:
        def strike(frame: FrameType, event: str, argument: object) -> Any:
            if event == "line":
                raise TimeUp
            return strike

        frame: FrameType | None = sys._getframe(1)
        while frame:
            if frame.f_globals is namespace() and frame.f_code.co_name != "<module>":
                frame.f_trace = strike
            frame = frame.f_back
        sys.settrace(lambda *_: None)


def _raise_in(thread: int, error: type[BaseException] | None) -> None:
    raised = ctypes.py_object(error) if error else None
    ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), raised)


class TimeLimit:
    """Raises TimeUp in the `with` block, again and again until the block ends."""

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds
        self.expired = False

    def __enter__(self) -> "TimeLimit":
        self._thread = threading.get_ident()
        self._tracer = sys.gettrace()
        self._running = threading.Lock()
        self._running.acquire()
        self._watchdog = threading.Thread(target=self._watch, daemon=True)
        self._watchdog.start()
        return self

    def _watch(self) -> None:
        cpu_end = time.process_time() + self.seconds
        clock_end = time.monotonic() + self.seconds * CLOCK_FACTOR
        while not self._running.acquire(timeout=0.1):
            if time.process_time() > cpu_end or time.monotonic() > clock_end:
                error = _StillRunning if self.expired else TimeUp
                self.expired = True
                _raise_in(self._thread, error)

    def __exit__(self, *_: object) -> None:
        self._running.release()
        try:
            self._watchdog.join()
        finally:
            if self.expired:
                _raise_in(self._thread, None)
                sys.settrace(self._tracer)


class Capture(io.StringIO):
    """A stream that keeps only the start of what is written to it."""

    LIMIT = 2000

    def write(self, text: Any) -> int:
        if (room := self.LIMIT - self.tell()) > 0:
            super().write(text[:room])
        return len(text)

    def close(self) -> None:
        """Stay readable, whatever the student's code does with its output stream."""


@contextmanager
def guards() -> Iterator[None]:
    """Keep the student's code from ending the kernel, waiting for keys or filling the stack."""

    def no_input(*_: object) -> NoReturn:
        raise EOFError(texts.NO_INPUT)

    names = namespace()
    guards = {"exit": sys.exit, "quit": sys.exit, "input": no_input}
    free = {
        name: guard
        for name, guard in guards.items()
        if name not in names or type(names[name]).__module__.startswith("IPython")
    }
    depth = sys.getrecursionlimit()
    sys.setrecursionlimit(RECURSION_LIMIT)
    try:
        with replaced(free):
            yield
    finally:
        sys.setrecursionlimit(depth)
