"""Records the calls that a student's code makes: for their call tree, and for a review."""

import dis
import inspect
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from types import CodeType, FrameType
from typing import Any

from .limits import TimeUp, set_tracer
from .session import namespace

_RESUMABLE = inspect.CO_GENERATOR | inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR
_COMPREHENSIONS = ("<listcomp>", "<setcomp>", "<dictcomp>", "<genexpr>")


class TooManySteps(TimeUp):
    """Ends a traced run."""


@dataclass(eq=False)
class Call:
    name: str
    code: CodeType
    arguments: dict[str, str]
    parent: "Call | None"
    depth: int
    start: int  # the number of steps before it
    steps: list[int] = field(default_factory=list)  # its own, as places in Trace.lines
    result: str | None = None  # None if it did not return
    error: BaseException | None = None  # the one that it left by


class Trace:
    """One run of the student's code. A step is the start of one of its lines.

    Comprehensions, generators and nameless lambdas take steps, but are no calls: which of them
    has a frame of its own differs between versions of Python.
    """

    def __init__(
        self,
        most_steps: int,
        show: Callable[[object], str],
        look: Callable[[FrameType, int], None] = lambda frame, step: None,
    ) -> None:
        """`show` describes a value at the moment that it is passed. `look` sees each step."""
        self.calls: list[Call] = []
        self.lines: list[int] = []
        self.error: BaseException | None = None
        self.is_recursive = False
        self._names = namespace()
        self._most_steps = most_steps
        self._show = show
        self._look = look
        self._stack: list[tuple[CodeType, Call | None]] = []  # with the call that it is part of

    def run(self, action: Callable[[], object]) -> "Trace":
        before = sys.gettrace()
        try:
            set_tracer(self._enter)
            action()
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            self.error = error
        finally:
            set_tracer(before)
        return self

    def _enter(self, frame: FrameType, event: str, argument: object) -> Any:
        if frame.f_globals is not self._names:
            return None
        code = frame.f_code
        if not self.is_recursive and code.co_name not in _COMPREHENSIONS:
            self.is_recursive = any(code is running for running, _ in self._stack)
        parent = None
        if self._stack:
            _, parent = self._stack[-1]
        call = None
        if name := self._name(code):
            passed = inspect.getargvalues(frame)
            parameters = filter(None, [*passed.args, passed.varargs, passed.keywords])
            arguments = {key: self._show(passed.locals[key]) for key in parameters}
            depth = parent.depth + 1 if parent else 0
            call = Call(name, code, arguments, parent, depth=depth, start=len(self.lines))
            self.calls.append(call)
        self._stack.append((code, call or parent))
        return self._follower(call)

    def _name(self, code: CodeType) -> str:
        """The name to show for a call of this code; nothing if it does not count as a call."""
        if code.co_name == "<lambda>":
            for name, item in self._names.items():
                if inspect.isfunction(item) and item.__code__ is code:
                    return name
        is_function = code.co_flags & inspect.CO_OPTIMIZED and not code.co_flags & _RESUMABLE
        return code.co_name if is_function and code.co_name.isidentifier() else ""

    def _follower(self, call: Call | None) -> Any:
        def follow(frame: FrameType, event: str, argument: Any) -> Any:
            if event == "line":
                if len(self.lines) >= self._most_steps:
                    raise TooManySteps  # Python then stops tracing
                if call:
                    call.steps.append(len(self.lines))
                    self._look(frame, len(self.lines))
                self.lines.append(frame.f_lineno)
            elif event == "exception" and call:
                _, call.error, _ = argument
            elif event == "return":
                self._stack.pop()
                # An exception that leaves the frame gives this event too.
                if call and dis.opname[frame.f_code.co_code[frame.f_lasti]].startswith("RETURN"):
                    call.result = self._show(argument)
                    call.error = None
            return follow

        return follow
