"""The one way in which a check reaches the student's code.

In a notebook that code is in this process. A grader sets `current` to one that asks another.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, TypeVar

from . import render
from .attempts import Attempt, Call, attempt
from .capture import Capture
from .causes import Kind
from .diagnosis import runaway
from .limits import TimeLimit, guards
from .notebook import brief_stop
from .outcome import Failure, Outcome
from .replacing import StandIn, in_place

Answer = TypeVar("Answer", str, Failure)


class Student:
    def examine(self, check: Callable[[], Outcome]) -> Outcome:
        """What `score()` gives."""
        with brief_stop():
            return render.Shown(**vars(check()))

    def ask(self, question: Callable[..., Iterable[Answer]], *args: Any) -> list[Answer]:
        """Call a function of puzzlekit beside the student's code."""
        return list(question(*args))

    @contextmanager
    def running(
        self, likely: list[Call], stand_ins: list[StandIn], seconds: float
    ) -> Iterator[Callable[[Call], Attempt]]:
        """Gives a way to make calls for so many `seconds`. Right code gets the `likely` ones."""
        with guards(), in_place(stand_ins), TimeLimit(seconds) as limit:
            yield partial(_within, limit, Capture())

    def path(self, file: str) -> str:
        """Where the student's code finds a file of the test's."""
        return file


def _within(limit: TimeLimit, output: Capture, call: Call) -> Attempt:
    made = attempt(call, output)
    if limit.expired and not (made.failure and made.failure.kind == Kind.TIMEOUT):
        return made._replace(failure=runaway(Kind.TIMEOUT))  # the code caught it, and carried on
    return made


current = Student()
