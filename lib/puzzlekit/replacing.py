"""Puts stand-ins in the place of the student's functions and methods, for a while."""

import inspect
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from typing import Any, NamedTuple

from . import session


class StandIn(NamedTuple):
    name: str  # of a function or a `Class.method`
    correct: Callable[..., object]
    ran_away: bool = False  # whether the student's version did


@contextmanager
def in_place(stand_ins: list[StandIn]) -> Iterator[None]:
    """A method goes in the student's own class."""
    with ExitStack() as undo:
        for stand_in in stand_ins:
            owner, _, method = stand_in.name.partition(".")
            subject: Any = session.namespace().get(owner)
            if not method:
                undo.enter_context(session.replaced({owner: adapted(stand_in.correct, subject)}))
                continue
            own = getattr(subject, method, None)
            new = adapted(stand_in.correct, own)
            if method == "__init__":
                new = _constructor(new, None if stand_in.ran_away else own, stand_ins)
            if method in vars(subject):
                undo.callback(setattr, subject, method, vars(subject)[method])
            undo.callback(delattr, subject, method)  # which happens first
            setattr(subject, method, new)
        yield


def _constructor(
    correct: Callable[..., object], own: Any, others: list[StandIn]
) -> Callable[..., None]:
    """The stand-in for `__init__` runs after the student's, whose other attributes so remain."""

    def stand_in(self: object, *args: object, **keywords: object) -> None:
        if own:
            with suppress(Exception):
                own(self, *args, **keywords)
        for other in others:  # an attribute with a method's name would hide its stand-in
            getattr(self, "__dict__", {}).pop(other.name.partition(".")[2], None)
        correct(self, *args, **keywords)

    return stand_in


def adapted(correct: Callable[..., object], students_version: object) -> Callable[..., object]:
    """The stand-in, taking the parameter names and extra parameters that the student gave it."""
    signature = cache(inspect.signature)  # reading it at every call would use up the time limit
    kinds = [parameter.kind for parameter in signature(correct).parameters.values()]
    count = None if inspect.Parameter.VAR_POSITIONAL in kinds else len(kinds)

    def stand_in(*args: object, **keywords: object) -> object:
        if keywords and callable(students_version):
            args = signature(students_version).bind(*args, **keywords).args
        return correct(*args[:count])

    return stand_in
