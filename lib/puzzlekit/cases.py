"""One call of a student's code, and what it should give."""

import copy
import time
from collections.abc import Callable, Sequence
from contextlib import redirect_stderr, redirect_stdout, suppress
from dataclasses import dataclass, replace
from typing import Any

from . import session, texts
from .capture import Capture
from .causes import Cause, Kind
from .diagnosis import from_error, from_result
from .excerpts import cut, first_differences, shown
from .outcome import Failure
from .values import close, is_changed, is_equal, is_number, plain, plain_type, same

# Given the result and the printed output, what is wrong with them.
Judge = Callable[[Any, Capture], Failure | None]


@dataclass
class _Expectation:
    text: str
    judge: Judge
    hint: str
    note: str


class Case:
    """One run of the student's code, made by `Test.call` or `Test.run`, with its expectations.

    Expectations chain. Each takes a `note`, which says what the case is about, and a `hint`,
    which is shown as a tip when the case fails.

    Example:
        def greet():
            name = input("Naam? ")
            print(f"Hallo, {name}!")
            return name

        test = Test("greet", points=1)
        test.call().with_input("Ada").prints("Hallo, Ada!").returns("Ada", note="Eén naam.")
        test.score()
    """

    def __init__(self, text: str, action: Callable[..., Any], args: Sequence[Any] = ()) -> None:
        self.text = text
        self._action = action
        self.args = args
        self._expectations: list[_Expectation] = []
        self._error_type: type[Exception] | None = None
        self._error_message = ""
        self._typed: Sequence[str] | None = None
        self._output_limit = Capture.LIMIT
        self.type: type | None = None  # of the right result
        self.got: Any = None  # the latest result or exception
        self.seconds = 0.0  # of CPU time, for the latest attempt
        self.changed_arguments = False
        self.is_first = False  # of its group

    def with_input(self, *lines: object) -> "Case":
        """Answer each `input()` with the next of these `lines`."""
        self._typed = [str(line) for line in lines]
        return self

    def returns(
        self, expected: Any, *others: Any, hint: str = "", any_order: bool = False, note: str = ""
    ) -> "Case":
        """Expect `expected` or one of the `others`; with `any_order`, a list of its items."""

        def judge(result: Any, output: Capture) -> Failure | None:
            if any(same(result, answer, any_order) for answer in (expected, *others)):
                return None
            value = plain(result)
            if plain_type(value) is plain_type(expected) and is_equal(value, expected):
                return Failure(Kind.WRONG_TYPE, Cause.WRONG_INNER_TYPE, result=shown(result))
            failure = from_result(result, plain_type(expected), output.getvalue())
            if any_order or others:
                return failure
            return _narrowed(failure, expected, value)

        self.type = plain_type(expected)
        text = f"{shown(expected)}  (in willekeurige volgorde)" if any_order else shown(expected)
        if others:
            text = f"{text}  (of: {', '.join(map(shown, others))})"
        return self._expect(text, judge, hint, note)

    def returns_about(
        self, expected: Any, within: float = 0, hint: str = "", note: str = ""
    ) -> "Case":
        """Expect the number or numbers in `expected`, but for rounding or a difference `within`."""

        def judge(result: Any, output: Capture) -> Failure | None:
            if close(plain(result), expected, within):
                return None
            if is_number(result) and is_number(expected):
                return Failure(Kind.WRONG_VALUE, Cause.WRONG_VALUE, result=shown(result))
            return from_result(result, plain_type(expected), output.getvalue())

        self.type = plain_type(expected)
        template = "{value}  (hoogstens {within:g} ernaast)" if within else "{value}  (ongeveer)"
        text = template.format(value=shown(expected), within=within)
        return self._expect(text, judge, hint, note)

    def prints(self, expected: str, hint: str = "", note: str = "") -> "Case":
        """Expect the output `expected`, but for blank space at the end of a line or of the text."""
        wanted = _tidy(expected)

        def judge(result: Any, output: Capture) -> Failure | None:
            printed = _tidy(output.getvalue())
            if printed == wanted:
                return None
            if printed:
                failure = Failure(Kind.WRONG_VALUE, Cause.WRONG_OUTPUT, result=shown(printed))
                return _narrowed(failure, wanted, printed)
            cause = Cause.NOTHING_PRINTED if result is None else Cause.RETURNED_NOT_PRINTED
            return Failure(Kind.WRONG_VALUE, cause, result=shown(printed))

        self._output_limit += 2 * len(expected)
        return self._expect(shown(wanted), judge, hint, note)

    def satisfies(
        self,
        kind: type,
        holds: Callable[..., bool],
        expected: str = "",
        hint: str = "",
        note: str = "",
    ) -> "Case":
        """Expect a `kind` for which `holds(result, *arguments)`. `expected` says so in words."""

        def judge(result: Any, output: Capture) -> Failure | None:
            value = plain(result)
            if plain_type(value) is kind and holds(value, *self.args):
                return None
            return from_result(result, kind, output.getvalue())

        self.type = kind
        return self._expect(expected, judge, hint, note)

    def raises(
        self, error: type[Exception], message: str, hint: str = "", note: str = ""
    ) -> "Case":
        """Expect the last line to raise `error`, with exactly this `message`."""
        self._error_type = error
        self._error_message = message
        about = {"error": error.__name__}
        failure = Failure(Kind.WRONG_VALUE, Cause.NOT_RAISED, about, result=texts.NO_ERROR)
        return self._expect(f"{error.__name__}: {message}", lambda *_: failure, hint, note)

    def succeeds(self, hint: str = "", note: str = "") -> "Case":
        """Expect any result, but no exception."""
        return self._expect(texts.NO_ERROR, lambda *_: None, hint, note)

    def _expect(self, text: str, judge: Judge, hint: str, note: str) -> "Case":
        self._expectations.append(_Expectation(text, judge, hint, note))
        return self

    def attempt(self) -> Failure | None:
        """Run the student's code once. Any exception out of here is the test's own."""
        if not self._expectations:
            raise ValueError(f"{self.text} has no expectation, such as .returns(...)")
        args = copy.deepcopy(self.args)
        action = self._action if self._typed is None else self._act_with_input
        output = Capture(self._output_limit)
        start = time.process_time()
        try:
            with redirect_stdout(output), redirect_stderr(Capture()):
                self.got = action(*args)
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            failure = self._judge_error(error, output.getvalue())
            # Without its frames, which may take up all the memory there is.
            self.got = error.with_traceback(None)
            return self._described(failure, self._expectations[0], output) if failure else None
        finally:
            self.seconds = time.process_time() - start
        self.changed_arguments = is_changed(args, self.args)
        for expectation in self._expectations:
            if failure := expectation.judge(self.got, output):
                return self._described(failure, expectation, output)
        return None

    def _act_with_input(self, *args: Any) -> Any:
        waiting = list(self._typed or ())

        def typed_line(prompt: object = "") -> str:
            if not waiting:
                raise EOFError
            return waiting.pop(0)

        with session.replaced({"input": typed_line}):
            return self._action(*args)

    def _judge_error(self, error: BaseException, printed: str) -> Failure | None:
        failure = from_error(error, printed)
        if type(error) is EOFError and self._typed is not None:
            return replace(failure, cause=Cause.NO_MORE_INPUT, result="")
        if failure.kind == Kind.NOT_STARTED:  # not this exercise, but one that it calls
            return replace(failure, kind=Kind.BLOCKED)
        in_set_up = hasattr(error, "in_set_up")  # `Test.run` marks an error before the last line
        if in_set_up or not self._error_type or not issubclass(type(error), self._error_type):
            is_refused = type(error) is AssertionError and (in_set_up or not self._error_type)
            return replace(failure, cause=Cause.REFUSED) if is_refused else failure
        with suppress(Exception):  # its `__str__` is the student's
            if same(str(error), self._error_message):
                return None
        about = {"error": self._error_type.__name__}
        # Without its line, which may be right.
        return Failure(Kind.WRONG_VALUE, Cause.WRONG_MESSAGE, about, result=failure.result)

    def _described(self, failure: Failure, expectation: _Expectation, output: Capture) -> Failure:
        """A copy of the failure with what a student needs to know of this case."""
        typed = "\n".join(self._typed or ())
        failure = replace(failure, call=self.text, typed=cut(typed))
        failure.expected = failure.expected or expectation.text
        if failure.cause != Cause.WRONG_OUTPUT:  # there it is the result
            failure.printed = output.excerpt()
        if lines := getattr(self.got, "in_set_up", ""):  # it never came to the case itself
            return replace(failure, call=lines, expected=texts.NO_ERROR)
        failure.note = expectation.note
        # A hint is about what sets its case apart. A crash on the very first has another cause.
        crashed = failure.kind in (Kind.WRONG_TYPE, Kind.EXCEPTION, Kind.RECURSION)
        if failure.kind == Kind.WRONG_VALUE or (crashed and not self.is_first):
            failure.hint = expectation.hint
        return failure


def _narrowed(failure: Failure, expected: Any, result: Any) -> Failure:
    """The failure, with only the first differences if the values are long."""
    if excerpts := first_differences(expected, result):
        failure.expected, failure.result = excerpts
        failure.is_excerpt = True
    return failure


def _tidy(text: str) -> str:
    return "\n".join(line.rstrip() for line in text.rstrip().split("\n"))
