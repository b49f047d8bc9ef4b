"""Bounds on the time and the stack of a student's code, on every platform."""

import dis
import functools
import io
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stderr, suppress
from types import CodeType, FrameType
from typing import Any, NoReturn

from . import texts
from .session import namespace, replaced

# Limits count CPU time, so a busy machine changes no grade. The clock only ends code that sleeps.
CLOCK_FACTOR = 5
RECURSION_LIMIT = 3000
TICK = 0.1  # seconds between two looks at the time
ASLEEP = 0.02  # a process that got less of the CPU than this during a tick was not waiting for it


class TimeUp(BaseException):
    """Not an Exception, so that `except Exception` lets it through."""


class _StillRunning(TimeUp):
    """For code with a bare `except`: also raises from its next line, which is in the handler."""

    def __init__(self) -> None:
        def strike(frame: FrameType, event: str, argument: object) -> Any:
            if event == "line":
                raise TimeUp
            return strike

        _trace_running_functions(sys._getframe(1), strike)
        sys.settrace(lambda *_: None)


def _trace_running_functions(frame: FrameType | None, tracer: Callable[..., Any]) -> None:
    """Give a tracer to the student's functions on the stack, from this frame outwards."""
    while frame:
        if frame.f_globals is namespace() and frame.f_code.co_name != "<module>":
            frame.f_trace = tracer
        frame = frame.f_back


def set_tracer(tracer: Callable[..., Any] | None) -> None:
    """`sys.settrace`, without the warning that a debugger adds to it."""
    with redirect_stderr(io.StringIO()):
        sys.settrace(tracer)


class TimeLimit:
    """Raises TimeUp in the `with` block, again and again until the block ends."""

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds
        self.expired = False

    def __enter__(self) -> "TimeLimit":
        self._tracer = sys.gettrace()
        self._clock = time.monotonic()
        self._cpu = time.process_time()
        self._used = 0.0
        self._slept = 0.0
        self._watch: _Watchdog | _Tracer
        try:
            self._watch = _Watchdog(self)
        except (ImportError, RuntimeError):  # no ctypes or no threads, as in a browser
            self._watch = _Tracer(self)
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

    def __exit__(self, *_: object) -> None:
        try:
            self._watch.stop()
        finally:
            if sys.gettrace() is not self._tracer:
                set_tracer(self._tracer)


class _Watchdog:
    """Watches from another thread, which costs the student's code no time."""

    def __init__(self, limit: TimeLimit) -> None:
        import ctypes

        self._limit = limit
        self._set_error = ctypes.pythonapi.PyThreadState_SetAsyncExc
        self._target = ctypes.c_ulong(threading.get_ident())
        self._first_error: object = ctypes.py_object(TimeUp)
        self._later_error: object = ctypes.py_object(_StillRunning)
        self._running = threading.Lock()
        self._running.acquire()
        self._thread = threading.Thread(target=self._watch, daemon=True)
        try:
            self._thread.start()
        except KeyboardInterrupt:  # the block is never entered, so nothing else would stop it
            self._running.release()
            raise

    def _watch(self) -> None:
        error = self._first_error
        while not self._running.acquire(timeout=TICK):
            if self._limit.tick():
                self._set_error(self._target, error)
                error = self._later_error

    def stop(self) -> None:
        self._running.release()
        try:
            self._thread.join()
        finally:
            if self._limit.expired:
                # An error may still be under way. Withdrawing it would make Python 3.11 hang in
                # the next traced call, so it is replaced by one that is awaited here.
                with suppress(TimeUp):
                    self._set_error(self._target, self._first_error)
                    while True:
                        pass


class _Tracer:
    """Looks at the time between the lines of the student's code, which slows that code down."""

    def __init__(self, limit: TimeLimit) -> None:
        self._limit = limit
        self._next_tick = time.monotonic() + TICK
        self._countdown = 0
        self._running = True
        sys.settrace(self._on_call)

    def _on_call(self, frame: FrameType, event: str, argument: object) -> Any:
        if frame.f_globals is not namespace():
            return None
        if sys.version_info < (3, 12):
            frame.f_trace_opcodes = _jumps_to_itself(frame.f_code)
        return self._on_line

    def _on_line(self, frame: FrameType, event: str, argument: object) -> Any:
        self._countdown -= 1
        if self._countdown < 0 and self._running and event in ("line", "opcode"):
            if time.monotonic() > self._next_tick:
                if self._limit.tick():
                    raise _TracedTimeUp(self)
                self._next_tick = time.monotonic() + TICK
            self._countdown = 50  # a browser's clock is slow to read
        return self._on_line

    def resume(self, frame: FrameType | None) -> None:
        if self._running:
            _trace_running_functions(frame, self._on_line)
            sys.settrace(self._on_call)

    def stop(self) -> None:
        self._running = False


@functools.lru_cache(maxsize=256)
def _jumps_to_itself(code: CodeType) -> bool:
    """Whether it has a loop like `while True: pass`, which gives no line events before 3.12."""
    jumps = (step for step in dis.get_instructions(code) if step.opname == "JUMP_BACKWARD")
    return any(jump.argval == jump.offset for jump in jumps)


class _TracedTimeUp(TimeUp):
    """Python drops a tracer that raises. A bare `except` that discards this puts it back."""

    def __init__(self, tracer: _Tracer) -> None:
        self._tracer = tracer

    def __del__(self) -> None:
        self._tracer.resume(sys._getframe().f_back)


@contextmanager
def guards() -> Iterator[None]:
    """Keep the student's code from ending the kernel, waiting for keys or filling the stack."""

    def no_input(*_: object) -> NoReturn:
        raise EOFError(texts.NO_INPUT)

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
