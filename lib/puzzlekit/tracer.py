"""Records the calls that a student's code makes: for its call tree, and to say why it is slow."""

import dis
import inspect
import sys
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from types import FrameType

from . import texts
from .excerpts import written
from .language import tr
from .limits import TimeLimit, TimeUp, guards
from .session import namespace

MOST_CALLS = 30_000
SECONDS = 2


@dataclass(eq=False)
class Call:
    text: str  # with the arguments as they were passed
    parent: "Call | None"
    depth: int
    size: int = 0  # how many calls it took, itself included
    result: str | None = None  # None if it did not return


class Trace:
    """One run of the student's code. Comprehensions, generators and inner lambdas are no calls."""

    def __init__(self, action: Callable[[], object]) -> None:
        self.calls: list[Call] = []
        self.error: BaseException | None = None
        self._running: list[tuple[Call, int]] = []  # each with the number of calls before it
        try:
            with guards(), TimeLimit(SECONDS):
                try:
                    sys.setprofile(self._note)
                    action()
                finally:
                    sys.setprofile(None)
        except (Exception, TimeUp, SystemExit) as error:
            self.error = error

    def repeated_work(self) -> str:
        """A tip about the costliest call that one caller made more than once, if there is one."""
        costly = [call for call in self.calls if call.size > 3]  # not a helper for one letter
        counts = Counter((call.parent, call.text) for call in costly)
        for call in sorted(costly, key=lambda call: -call.size):
            if call.parent and counts[call.parent, call.text] > 1:
                caller, _, _ = call.parent.text.partition("(")
                return tr(texts.COMPUTED_AGAIN, caller=caller, call=call.text)
        return ""

    def _note(self, frame: FrameType, event: str, result: object) -> None:
        code = frame.f_code
        is_function = code.co_name.isidentifier() or code.co_qualname == "<lambda>"
        is_generator = code.co_flags & inspect.CO_GENERATOR
        if frame.f_globals is not namespace() or not is_function or is_generator:
            return
        if event == "call":
            if len(self.calls) == MOST_CALLS:
                raise TimeUp
            parent = self._running[-1][0] if self._running else None
            call = Call(_as_written(frame), parent, depth=len(self._running))
            self._running.append((call, len(self.calls)))
            self.calls.append(call)
        elif event == "return":
            call, before = self._running.pop()
            # An exception that leaves the frame gives this event too.
            if dis.opname[code.co_code[frame.f_lasti]].startswith("RETURN"):
                call.result = written(result)
                call.size = len(self.calls) - before


def _as_written(frame: FrameType) -> str:
    passed = inspect.getargvalues(frame)
    parameters = filter(None, [*passed.args, passed.varargs, passed.keywords])
    arguments = [written(passed.locals[name])[:1000] for name in parameters]
    return f"{frame.f_code.co_name.strip('<>')}({', '.join(arguments)})"
