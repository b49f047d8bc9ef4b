"""Records the calls that a student's code makes: for its call tree, and to say why it is slow."""

import dis
import inspect
import sys
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from types import CodeType, FrameType
from typing import Any

from . import texts
from .limits import TimeUp, set_tracer
from .session import namespace

MOST_STEPS = 100_000
LONGEST_VALUE = 200
_RESUMABLE = inspect.CO_GENERATOR | inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR
_COMPREHENSIONS = ("<listcomp>", "<setcomp>", "<dictcomp>", "<genexpr>")


@dataclass(eq=False)
class Call:
    name: str
    code: CodeType
    arguments: dict[str, str]
    parent: "Call | None"
    depth: int
    steps: int = 0  # with those of the calls that it made, if it returned
    result: str | None = None  # None if it did not return
    error: BaseException | None = None  # the one that it left by

    def __str__(self) -> str:
        return f"{self.name}({', '.join(self.arguments.values())})"


class Trace:
    """One run of the student's code. A step is the start of one of its lines.

    Comprehensions, generators and nameless lambdas take steps, but are no calls: which of them
    has a frame of its own differs between versions of Python.
    """

    def __init__(self) -> None:
        self.calls: list[Call] = []
        self.error: BaseException | None = None
        self.is_recursive = False
        self._names = namespace()
        self._steps = 0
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

    def repeated_work(self) -> str:
        """A tip about the costliest call that one caller made more than once, if there is one."""
        costly = [call for call in self.calls if call.steps > 20]  # not a helper for one letter
        counts = Counter((call.parent, str(call)) for call in costly)
        repeated = [call for call in costly if call.parent and counts[call.parent, str(call)] > 1]
        if not repeated:
            return ""
        worst = max(repeated, key=lambda call: call.steps)
        count = counts[worst.parent, str(worst)]
        return texts.COMPUTED_AGAIN.format(caller=worst.parent, call=worst, count=count)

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
            arguments = {key: written(passed.locals[key]) for key in parameters}
            depth = parent.depth + 1 if parent else 0
            call = Call(name, code, arguments, parent, depth)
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
        start = self._steps

        def follow(frame: FrameType, event: str, argument: Any) -> Any:
            if event == "line":
                self._steps += 1
                if self._steps > MOST_STEPS:
                    raise TimeUp  # Python then stops tracing
            elif event == "exception" and call:
                _, call.error, _ = argument
            elif event == "return":
                self._stack.pop()
                # An exception that leaves the frame gives this event too.
                if call and dis.opname[frame.f_code.co_code[frame.f_lasti]].startswith("RETURN"):
                    call.result = written(argument)
                    call.error = None
                    call.steps = self._steps - start
            return follow

        return follow


def written(value: Any) -> str:
    """An argument or a result, as it is at this moment."""
    if callable(value):
        return str(getattr(value, "__name__", texts.NAMELESS_FUNCTION))
    try:
        text = repr(value)
    except Exception:
        text = type(value).__name__
    return text if len(text) <= LONGEST_VALUE else text[:LONGEST_VALUE] + "…"
