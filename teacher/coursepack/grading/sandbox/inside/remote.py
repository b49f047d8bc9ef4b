"""The student's code as the judge reaches it: in another process, which may say anything."""

import functools
import io
import json
import os
import typing
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from types import NoneType
from typing import Any

import cloudpickle

from puzzlekit.attempts import Attempt, Call
from puzzlekit.causes import RUNAWAY, Kind
from puzzlekit.outcome import Failure, Outcome
from puzzlekit.replacing import StandIn
from puzzlekit.student import Answer, Student

from . import answers
from .decoding import decoded
from .orders import QUESTION
from .protocol import Pipes, checked_failure

GROWTH = 16  # a batch is this many times the last, while all of its calls turn out to be needed


class Gone(BaseException):
    """The process has ended, or talks nonsense. Not an Exception, since no test is at fault."""

    def __init__(self, kind: Kind) -> None:
        self.kind = kind


class RanAhead(BaseException):
    """The code ran away, perhaps on a case that would not have come up in a notebook."""


class Remote(Student):
    def __init__(self, pipes: Pipes) -> None:
        self._pipes = pipes
        self.scored: list[Callable[[], Outcome]] = []  # what cells have asked to be run
        self.shared: set[type] = set()  # the classes that the other process has too
        self._pickled_calls = functools.lru_cache(maxsize=1024)(self._pickled)
        self.begin(is_batched=False)

    def begin(self, is_batched: bool) -> None:
        """Starts on a check."""
        self.lent: set[str] = set()
        self._growth = GROWTH if is_batched else 1
        self._size = 1

    def examine(self, check: Callable[[], Outcome]) -> Any:
        """A cell runs once for a whole class, so it only leaves what is to run for each student."""
        self.scored.append(check)
        return check

    def path(self, file: str) -> str:
        return os.path.relpath(file)  # both processes have the same folders around them

    def ask(self, question: Callable[..., Iterable[Answer]], *args: Any) -> list[Answer]:
        return self._exchange(_reader(question), answers.asked, question, args)

    @contextmanager
    def running(
        self, likely: list[Call], stand_ins: list[StandIn], seconds: float
    ) -> Iterator[Callable[[Call], Attempt]]:
        """Sends the likely calls along with the one that is needed, to save round trips."""
        self.lent.update(stand_in.name for stand_in in stand_ins)
        unsent = dict.fromkeys(likely)
        ahead: dict[Call, Attempt] = {}

        def make(call: Call) -> Attempt:
            nonlocal seconds
            if call not in ahead:
                unsent.pop(call, None)
                batch = (call, *islice(unsent, self._size - 1))
                for sent, made in zip(batch, self._run(batch, stand_ins, seconds), strict=False):
                    unsent.pop(sent, None)
                    ahead[sent] = made
                    seconds -= made.seconds
            return ahead.pop(call)

        yield make
        if any(made.failure and made.failure.kind in RUNAWAY for made in ahead.values()):
            raise RanAhead
        if ahead:
            self._size = self._growth

    def _run(
        self, batch: tuple[Call, ...], stand_ins: list[StandIn], seconds: float
    ) -> list[Attempt]:
        calls = self._pickled_calls(batch)
        try:
            made = self._exchange(_attempt, answers.attempts, calls, stand_ins, seconds)
        except Gone:
            if len(batch) > 1:
                raise RanAhead from None
            raise
        if not made:
            raise Gone(Kind.EXIT)
        self._size = min(self._size * self._growth, GROWTH**3)
        return made

    def _exchange(self, read: Callable[[Any], Any], *question: Any) -> list[Any]:
        content = self._pickled(question)
        self._pipes.write(f"{QUESTION.decode()}{len(content)}", content)
        line = self._pipes.read()
        if isinstance(line, Kind):
            raise Gone(line)
        try:
            data = json.loads(line)
            if type(data) is not str:
                return [read(item) for item in list.__iter__(data)]
        except Exception:
            raise Gone(Kind.EXIT) from None
        raise RuntimeError(data[:300])

    def _pickled(self, value: object) -> bytes:
        """With the code of the teacher's functions and classes, and all that those use."""
        file = io.BytesIO()
        _Pickler(file, self.shared).dump(value)
        return file.getvalue()


class _Pickler(cloudpickle.Pickler):
    def __init__(self, file: io.BytesIO, shared: set[type]) -> None:
        super().__init__(file)
        self._shared = shared

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, type) and value in self._shared:
            return answers.shared_class, (value.__name__,)
        return super().reducer_override(value)


@functools.cache
def _reader(question: Callable[..., Any]) -> Callable[[Any], Any]:
    """What checks the items of the answer, by the type that the question promises."""
    (kind,) = typing.get_args(typing.get_type_hints(question)["return"])
    return checked_failure if kind is Failure else str.__str__


def _attempt(data: Any) -> Attempt:
    got, printed, seconds, changed, failure, message, line = data
    kinds = type(printed), type(seconds), type(changed), type(line)
    if kinds != (str, float, bool, int) or type(message) not in (str, NoneType):
        raise ValueError("this is no attempt")
    failure = checked_failure(failure) if failure else None
    return Attempt(decoded(got), printed, max(0.0, seconds), changed, failure, message, line)
