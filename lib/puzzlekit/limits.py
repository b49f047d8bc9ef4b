"""Bounds on the time and the stack of a student's code."""

import ctypes
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from types import FrameType
from typing import Any, NoReturn

from .language import tr
from .session import namespace, replaced

# Limits count CPU time, so a busy machine changes no grade. The clock only ends code that sleeps.
CLOCK_FACTOR = 5
RECURSION_LIMIT = 3000
TICK = 0.1  # seconds between two looks at the time
ASLEEP = 0.02  # a process that got less of the CPU than this during a tick was not waiting for it
_raise_in_thread = ctypes.pythonapi.PyThreadState_SetAsyncExc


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


class TimeLimit:
    """Raises TimeUp in the `with` block, again and again until the block ends.

    It watches from another thread, which costs the student's code no time.
    """

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds
        self.expired = False

    def __enter__(self) -> "TimeLimit":
        self._tracer = sys.gettrace()
        self._clock = time.monotonic()
        self._cpu = time.process_time()
        self._used = 0.0
        self._slept = 0.0
        self._target = ctypes.c_ulong(threading.get_ident())
        self._error: type[TimeUp] = TimeUp
        self._is_over = False
        try:
            _watcher.add(self)
        except KeyboardInterrupt:  # the block is never entered, so nothing else would stop it
            self._is_over = True
            raise
        return self

    def tick(self) -> bool:
        """Add up the time since the last tick. Returns whether the limit has been passed."""
        passed = time.monotonic() - self._clock
        used = time.process_time() - self._cpu
        self._clock += passed
        self._cpu += used
        self._used += used
        if used < ASLEEP * passed:
            self._slept += min(passed, 1)  # in a longer gap the whole process was suspended
        self.expired = self._used > self.seconds or self._slept > self.seconds * CLOCK_FACTOR
        return self.expired

    def enforce(self) -> bool:
        """Returns whether the block is still running."""
        if not self._is_over and self.tick():
            _raise_in_thread(self._target, ctypes.py_object(self._error))
            self._error = _StillRunning
        return not self._is_over

    def __exit__(self, *_: object) -> None:
        self._is_over = True
        try:
            with _watcher.lock:  # it may be in the middle of `enforce`
                pass
        finally:
            if self.expired:
                # An error may still be under way. Withdrawing it would make Python 3.11 hang in
                # the next traced call, so it is replaced by one that is awaited here.
                with suppress(TimeUp):
                    _raise_in_thread(self._target, ctypes.py_object(TimeUp))
                    while True:
                        pass
            if sys.gettrace() is not self._tracer:
                sys.settrace(self._tracer)


class _Watcher:
    """One thread for all limits, since starting one takes longer than most blocks do."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self._limits: list[TimeLimit] = []  # the thread ends when it finds none left

    def add(self, limit: TimeLimit) -> None:
        with self.lock:
            if not self._limits:
                threading.Thread(target=self._watch, daemon=True).start()
            self._limits.append(limit)

    def _watch(self) -> None:
        while True:
            threading.Event().wait(TICK)  # a student may have replaced `time.sleep`
            with self.lock:
                self._limits = [limit for limit in self._limits if limit.enforce()]
                if not self._limits:
                    return


_watcher = _Watcher()


@contextmanager
def guards() -> Iterator[None]:
    """Keep the student's code from ending the kernel, waiting for keys or filling the stack."""

    def no_input(*_: object) -> NoReturn:
        raise EOFError(tr("gebruik de parameters van je functie in plaats van input()"))

    names = namespace()
    replacements = {"exit": sys.exit, "quit": sys.exit, "input": no_input}
    for name in replacements.keys() & names.keys():
        if not type(names[name]).__module__.startswith("IPython"):  # the student uses this name
            del replacements[name]
    depth = sys.getrecursionlimit()
    sys.setrecursionlimit(RECURSION_LIMIT)
    try:
        with replaced(replacements):
            yield
    finally:
        sys.setrecursionlimit(depth)
