"""What the student's process does for the judge. It gets only input, and gives only data."""

import os
import pickle
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any

from puzzlekit import session
from puzzlekit.attempts import Attempt, Call
from puzzlekit.causes import RUNAWAY, Kind
from puzzlekit.diagnosis import runaway
from puzzlekit.limits import TimeUp
from puzzlekit.replacing import StandIn
from puzzlekit.student import Student

from .encoding import encoded
from .protocol import to_json

BATCH_CHARACTERS = 1_000_000  # the judge asks again for the calls beyond this


def answer(question: bytes) -> str:
    """A list in JSON, or a string if the question could not be answered."""
    try:
        function, *args = pickle.loads(question)
        return f"[{','.join(function(*args))}]"
    except (MemoryError, SystemExit):
        os._exit(0)  # which only the student's code can have caused
    except BaseException as error:
        return to_json(repr(error))


def asked(question: Callable[..., Iterable[object]], args: tuple[Any, ...]) -> list[str]:
    return [to_json(item) for item in question(*args)]


def attempts(calls: bytes, stand_ins: list[StandIn], seconds: float) -> list[str]:
    """What each call gives, up to one that runs away."""
    batch: list[Call] = pickle.loads(calls)
    lines: list[str] = []
    size = 0
    is_done = False
    with suppress(TimeUp), Student().running(batch, stand_ins, seconds) as make:
        for call in batch:
            made = _even_if_stopped(make, call)
            lines.append(_line(made))  # at once, as the next call may change this result
            size += len(lines[-1])
            if size > BATCH_CHARACTERS or (made.failure and made.failure.kind in RUNAWAY):
                break
        is_done = True
    return lines if is_done else [*lines, _line(Attempt(failure=runaway(Kind.TIMEOUT)))]


def _even_if_stopped(make: Callable[[Call], Attempt], call: Call) -> Attempt:
    try:
        return make(call)
    except KeyboardInterrupt:  # there is no stop button here, so the code raised it
        return Attempt(failure=runaway(Kind.EXIT))


def _line(made: Attempt) -> str:
    return to_json([encoded(made.got), *made[1:]])


def shared_class(name: str) -> object:
    """This process's copy of a class that the master supplies."""
    return session.namespace()[name]


def replace_answers(stand_ins: dict[str, object]) -> list[str]:
    """Puts each stand-in where its function, class or `Class.method` is, for good."""
    for name, correct in stand_ins.items():
        owner, _, method = name.partition(".")
        if method:
            setattr(session.namespace()[owner], method, correct)
        else:
            session.namespace()[owner] = correct
    return []
