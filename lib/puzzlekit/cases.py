"""One call of a student's code, and what it should give."""

import copy
from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

from . import texts
from .attempts import Attempt, Call
from .capture import excerpt
from .causes import Cause, Kind
from .diagnosis import from_result
from .excerpts import cut, first_differences, shown
from .language import tr
from .outcome import Failure
from .values import close, is_equal, is_number, plain, plain_type, same

# Given the result and the printed output, what is wrong with them.
Judge = Callable[[Any, str], Failure | None]
COMPARED_OUTPUT = 100_000  # characters


class _Expectation(NamedTuple):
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

    def __init__(self, text: str, call: Call, is_first: bool) -> None:
        self.text = text
        self.call = call
        self.type: type | None = None  # of the right result
        self._is_first = is_first  # of its group
        self._expectations: list[_Expectation] = []
        self._error_type: type[Exception] | None = None
        self._error_message: str | None = None

    def with_input(self, *lines: object) -> "Case":
        """Answer each `input()` with the next of these `lines`."""
        self.call.typed = [str(line) for line in lines]
        return self

    def returns(
        self, expected: Any, *others: Any, hint: str = "", any_order: bool = False, note: str = ""
    ) -> "Case":
        """Expect `expected` or one of the `others`; with `any_order`, a list of its items."""

        def judge(result: Any, output: str) -> Failure | None:
            if any(same(result, answer, any_order) for answer in (expected, *others)):
                return None
            value = plain(result)
            if plain_type(value) is plain_type(expected) and is_equal(value, expected):
                return Failure(Kind.WRONG_TYPE, Cause.WRONG_INNER_TYPE, result=shown(result))
            failure = from_result(result, plain_type(expected), output)
            if any_order or others:
                return failure
            return _narrowed(failure, expected, value)

        self.type = plain_type(expected)
        text = shown(expected)
        if any_order:
            text = tr("{value}  (in willekeurige volgorde)", value=text)
        if others:
            text = tr("{value}  (of: {others})", value=text, others=", ".join(map(shown, others)))
        return self._expect(text, judge, hint, note)

    def returns_about(
        self, expected: Any, within: float = 0, hint: str = "", note: str = ""
    ) -> "Case":
        """Expect the number or numbers in `expected`, but for rounding or a difference `within`."""

        def judge(result: Any, output: str) -> Failure | None:
            if close(plain(result), expected, within):
                return None
            if is_number(result) and is_number(expected):
                return Failure(Kind.WRONG_VALUE, Cause.WRONG_VALUE, result=shown(result))
            return from_result(result, plain_type(expected), output)

        self.type = plain_type(expected)
        template = (
            tr("{value}  (hoogstens {within} ernaast)") if within else tr("{value}  (ongeveer)")
        )
        text = template.format(value=shown(expected), within=f"{within:g}")
        return self._expect(text, judge, hint, note)

    def prints(self, expected: str, hint: str = "", note: str = "") -> "Case":
        """Expect the output `expected`, but for blank space at the end of a line or of the text."""
        wanted = _tidy(expected)
        self.call.output_limit = 2 * len(expected)
        return self._expect_output(wanted.__eq__, shown(wanted), hint, note, wanted)

    def prints_containing(self, *parts: str, hint: str = "", note: str = "") -> "Case":
        """Expect output in which each of these texts occurs."""
        text = tr(texts.CONTAINING, parts=", ".join(map(repr, parts)))
        return self._expect_output(
            lambda printed: all(_tidy(part) in printed for part in parts), text, hint, note
        )

    def prints_satisfying(
        self, holds: Callable[..., bool], expected: str = "", hint: str = "", note: str = ""
    ) -> "Case":
        """Expect output for which `holds(output, *arguments)`. `expected` says so in words."""
        return self._expect_output(lambda text: self._holds(holds, text), expected, hint, note)

    def _expect_output(
        self, holds: Callable[[str], bool], text: str, hint: str, note: str, whole: str = ""
    ) -> "Case":
        def judge(result: Any, output: str) -> Failure | None:
            printed = _tidy(output)
            if holds(printed):
                return None
            if printed:
                failure = Failure(Kind.WRONG_VALUE, Cause.WRONG_OUTPUT, result=shown(printed))
                return _narrowed(failure, whole, printed) if whole else failure
            cause = Cause.NOTHING_PRINTED if result is None else Cause.RETURNED_NOT_PRINTED
            return Failure(Kind.WRONG_VALUE, cause, result=shown(printed))

        self.call.output_limit = max(self.call.output_limit, COMPARED_OUTPUT)
        return self._expect(text, judge, hint, note)

    def _holds(self, holds: Callable[..., bool], value: Any) -> bool:
        return holds(value, *copy.deepcopy(self.call.args))

    def satisfies(
        self,
        kind: type,
        holds: Callable[..., bool],
        expected: str = "",
        hint: str = "",
        note: str = "",
    ) -> "Case":
        """Expect a `kind` for which `holds(result, *arguments)`. `expected` says so in words."""

        def judge(result: Any, output: str) -> Failure | None:
            value = plain(result)
            if plain_type(value) is kind and self._holds(holds, value):
                return None
            return from_result(result, kind, output)

        self.type = kind
        return self._expect(expected, judge, hint, note)

    def raises(
        self, error: type[Exception], message: str | None = None, hint: str = "", note: str = ""
    ) -> "Case":
        """Expect the last line to raise `error`, with exactly this `message` if you give one."""
        self._error_type = error
        self._error_message = message
        about = {"error": error.__name__}

        def judge(result: Any, output: str) -> Failure:
            cause = Cause.ERROR_RETURNED if isinstance(result, error) else Cause.NOT_RAISED
            return Failure(Kind.WRONG_VALUE, cause, about, result=tr(texts.NO_ERROR))

        text = error.__name__ if message is None else f"{error.__name__}: {message}"
        return self._expect(text, judge, hint, note)

    def succeeds(self, hint: str = "", note: str = "") -> "Case":
        """Expect any result, but no exception."""
        return self._expect(tr(texts.NO_ERROR), lambda *_: None, hint, note)

    def _expect(self, text: str, judge: Judge, hint: str, note: str) -> "Case":
        self._expectations.append(_Expectation(text, judge, hint, note))
        return self

    def judge(self, made: Attempt) -> Failure | None:
        """What is wrong with an attempt. Any exception out of here is the test's own."""
        if not self._expectations:
            raise ValueError(f"{self.text} has no expectation, such as .returns(...)")
        if made.failure:
            failure = self._judge_error(made, made.failure)
            return self._described(failure, self._expectations[0], made) if failure else None
        for expectation in self._expectations:
            if failure := expectation.judge(made.got, made.printed):
                return self._described(failure, expectation, made)
        return None

    def _judge_error(self, made: Attempt, failure: Failure) -> Failure | None:
        raised = type(made.got)
        if failure.kind == Kind.TIMEOUT:
            return failure
        if raised is EOFError and self.call.typed is not None:
            return replace(failure, cause=Cause.NO_MORE_INPUT, result="")
        if failure.kind == Kind.NOT_STARTED:  # not this exercise, but one that it calls
            return replace(failure, kind=Kind.BLOCKED)
        if made.stopped_at or not self._error_type:
            return replace(failure, cause=Cause.REFUSED) if raised is AssertionError else failure
        if not issubclass(raised, self._error_type):
            return failure
        if self._error_message in (None, made.message):
            return None
        about = {"error": self._error_type.__name__}
        # Without its line, which may be right.
        return Failure(Kind.WRONG_VALUE, Cause.WRONG_MESSAGE, about, result=failure.result)

    def _described(self, failure: Failure, expectation: _Expectation, made: Attempt) -> Failure:
        """A copy of the failure with what a student needs to know of this case."""
        typed = "\n".join(self.call.typed or ())
        failure = replace(failure, call=self.text, typed=cut(typed))
        failure.expected = failure.expected or expectation.text
        if failure.cause != Cause.WRONG_OUTPUT:  # there it is the result
            failure.printed = excerpt(made.printed)
        if made.stopped_at:  # it never came to the case itself
            lines = "\n".join(self.text.split("\n")[: made.stopped_at])
            return replace(failure, call=lines, expected=tr(texts.NO_ERROR))
        failure.note = expectation.note
        # A hint is about what sets its case apart. A crash on the very first has another cause.
        crashed = failure.kind in (Kind.WRONG_TYPE, Kind.EXCEPTION, Kind.RECURSION)
        if failure.kind == Kind.WRONG_VALUE or (crashed and not self._is_first):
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
