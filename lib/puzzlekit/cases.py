"""One call of a student's code, and what it should give."""

import copy
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import replace
from typing import Any

from . import texts
from .diagnosis import from_error, from_result, plain_type, same, shown
from .limits import Capture
from .outcome import Failure, Kind


class Blocked(BaseException):
    """Raised by a hidden test when another exercise's mistake makes a case impossible to judge."""


class Case:
    def __init__(self, text: str, action: Callable[..., Any], args: Sequence[Any] = ()) -> None:
        self.text = text
        self._action = action
        self.args = args
        self._hint = self._expected = ""
        self._judge: Callable[[Any, str], Failure | None] | None = None
        self._error: tuple[type[Exception], str] | None = None
        self.type: type | None = None  # of the right result
        self.got: Any = None  # the latest result or exception
        self.changed_arguments = self.is_first = False

    def returns(
        self, expected: Any, *others: Any, hint: str = "", any_order: bool = False
    ) -> "Case":
        """The result is `expected`, or one of the `others`."""

        def judge(result: Any, printed: str) -> Failure | None:
            if any_order and isinstance(result, list):
                if Counter(map(repr, result)) == Counter(map(repr, expected)):
                    return None
            elif any(same(result, answer) for answer in (expected, *others)):
                return None
            if plain_type(result) is plain_type(expected) and result == expected:
                return Failure(Kind.WRONG_TYPE, texts.WRONG_INNER_TYPE)
            return from_result(result, plain_type(expected), printed)

        self.type = plain_type(expected)
        text = texts.ANY_ORDER.format(value=shown(expected)) if any_order else shown(expected)
        if others:
            text = texts.ONE_OF.format(first=text, others=", ".join(map(shown, others)))
        return self._expect(judge, text, hint)

    def satisfies(
        self, kind: type, holds: Callable[..., bool], expected: str = "", hint: str = ""
    ) -> "Case":
        """The result is a `kind` for which `holds(result, *arguments)` is true."""

        def judge(result: Any, printed: str) -> Failure | None:
            if plain_type(result) is kind and holds(result, *self.args):
                return None
            return from_result(result, kind, printed)

        self.type = kind
        return self._expect(judge, expected, hint)

    def raises(self, error: type[Exception], message: str, hint: str = "") -> "Case":
        """The last line raises `error`, with exactly this message."""
        self._error = error, message
        failure = Failure(Kind.WRONG_VALUE, texts.NOT_RAISED.format(error=error.__name__))
        return self._expect(lambda *_: failure, f"{error.__name__}: {message}", hint)

    def succeeds(self, hint: str = "") -> "Case":
        """Any result will do, but no exception."""
        return self._expect(lambda *_: None, texts.NO_ERROR, hint)

    def _expect(self, judge: Callable[[Any, str], Failure | None], text: str, hint: str) -> "Case":
        self._judge, self._expected, self._hint = judge, text, hint
        return self

    def attempt(self) -> Failure | None:
        """Run the student's code once. Any exception out of here is the test's own."""
        if self._judge is None:
            raise ValueError(f"{self.text} has no expectation, such as .returns(...)")
        args = copy.deepcopy(self.args)
        output = Capture()
        failure: Failure | None
        try:
            with redirect_stdout(output), redirect_stderr(Capture()):
                self.got = self._action(*args)
        except (Blocked, KeyboardInterrupt):
            raise
        except BaseException as error:
            failure = self._judge_error(error, output.getvalue())
            # Without its frames, which may hold all the memory there is.
            self.got = error.with_traceback(None)
        else:
            self.changed_arguments = args != self.args
            if failure := self._judge(self.got, output.getvalue()):
                failure.result = texts.NO_ERROR if self._error else shown(self.got)
        if not failure:
            return None
        # A hint is about what sets its case apart. A crash on the very first has another cause.
        fits = failure.kind == Kind.WRONG_VALUE or (
            failure.kind in (Kind.WRONG_TYPE, Kind.EXCEPTION, Kind.RECURSION) and not self.is_first
        )
        hint = self._hint if fits and not hasattr(self.got, "in_set_up") else ""
        printed = output.getvalue()
        return replace(failure, call=self.text, expected=self._expected, printed=printed, hint=hint)

    def _judge_error(self, error: BaseException, printed: str) -> Failure | None:
        failure = from_error(error, printed)
        if not self._error or not isinstance(error, self._error[0]) or hasattr(error, "in_set_up"):
            return failure
        if str(error) == self._error[1]:
            return None
        message = texts.WRONG_MESSAGE.format(error=self._error[0].__name__)
        return replace(failure, kind=Kind.WRONG_VALUE, message=message)
