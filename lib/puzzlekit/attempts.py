"""Makes one call of the student's code and notes what happens. Nothing here knows what is right."""

import ast
import builtins
import copy
import marshal
import time
from contextlib import nullcontext, redirect_stderr, redirect_stdout, suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from . import session
from .capture import Capture
from .diagnosis import from_error
from .outcome import Failure
from .values import is_changed

_IGNORED = Capture()
_UNCHANGEABLE = {str, int, float, bool}


@dataclass(eq=False)
class Call:
    """The input of a case: arguments for the function `subject`, or else lines that use it."""

    subject: str
    args: tuple[Any, ...] = ()
    code: bytes = b""  # what `compiled` makes of the lines
    values: dict[str, Any] = field(default_factory=dict)  # which the lines can use
    typed: list[str] | None = None  # the answers to `input()`
    output_limit: int = Capture.LIMIT


class Attempt(NamedTuple):
    got: Any = None  # the result or the exception
    printed: str = ""
    seconds: float = 0.0  # of CPU time
    changed_arguments: bool = False
    failure: Failure | None = None  # what the exception means
    message: str | None = None  # the exception's own
    stopped_at: int = 0  # the line of the case that raised it, if that was not the last


def compiled(lines: str) -> bytes:
    """The statements with the line on which each ends, and the expression that follows them."""
    *set_up, last = ast.parse(lines).body
    if not isinstance(last, ast.Expr):
        raise SyntaxError("the last line of a case must be an expression")
    steps = [(compile(ast.Module([one], []), "<test>", "exec"), one.end_lineno) for one in set_up]
    return marshal.dumps([*steps, (compile(ast.Expression(last.value), "<test>", "eval"), 0)])


def attempt(call: Call, output: Capture) -> Attempt:
    """Run the student's code once, on a copy of the input."""
    is_fixed = _UNCHANGEABLE.issuperset(map(type, call.args))
    args = call.args if is_fixed else copy.deepcopy(call.args)
    scope = copy.deepcopy(call.values) if call.values else {}
    steps = marshal.loads(call.code) if call.code else []
    typing = nullcontext() if call.typed is None else session.replaced(_typist(call.typed))
    output.start_over(call.output_limit)
    line = 0
    start = time.process_time()
    try:
        with redirect_stdout(output), redirect_stderr(_IGNORED), typing:
            names = session.namespace()
            if steps:  # which find the student's other names too, unless those hide a built-in
                scope |= {call.subject: names[call.subject], "__builtins__": names | vars(builtins)}
            else:
                got = names[call.subject](*args)
            for code, line in steps:  # noqa: B007 (an exception leaves `line` where it arose)
                got = eval(code, scope)
    except KeyboardInterrupt:
        raise
    except BaseException as error:
        seconds = time.process_time() - start
        failure = from_error(error, output.getvalue())
        error.__traceback__ = None  # its frames may take up all the memory there is
        return Attempt(error, output.getvalue(), seconds, False, failure, _message(error), line)
    seconds = time.process_time() - start
    return Attempt(got, output.getvalue(), seconds, is_changed(args, call.args))


def _typist(lines: list[str]) -> dict[str, Any]:
    waiting = list(lines)

    def typed_line(prompt: object = "") -> str:
        if not waiting:
            raise EOFError
        return waiting.pop(0)

    return {"input": typed_line}


def _message(error: BaseException) -> str | None:
    with suppress(Exception):  # its `__str__` may be the student's
        return str.__str__(str(error))
    return None
