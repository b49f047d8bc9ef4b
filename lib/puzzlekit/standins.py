"""Correct versions of earlier exercises, so that one mistake costs once."""

import inspect
from collections.abc import Callable, Sequence
from functools import cache
from itertools import combinations
from typing import Any

from . import session
from .outcome import RUNAWAY
from .syntax import used_names


def used_by(name: str) -> list[str]:
    """The earlier exercises that the student's function builds on."""
    used = used_names(name)
    return [other for other in session.tests() if other in used]


def choices(name: str) -> list[dict[str, Any]]:
    """The sets of stand-ins to try, likeliest first.

    The student's code may work round its own helper's mistake, and then needs that helper.
    """
    known = [helper for helper in used_by(name) if helper in session.stand_ins]
    outcomes = {helper: session.tests()[helper].outcome for helper in known}
    failed = [helper for helper in known if not outcomes[helper].passed]
    options: list[Sequence[str]] = [failed]
    if failed and known != failed:
        options.append(known)
    for size in range(len(failed)):
        options += combinations(failed, size)
    # A helper that ran away is never run again.
    runaways = {helper for helper in failed if RUNAWAY.intersection(outcomes[helper].kinds)}
    safe_options = [option for option in options if runaways.issubset(option)]
    return [{helper: _adapted(helper) for helper in option} for option in safe_options]


def _adapted(name: str) -> Callable[..., object]:
    """The stand-in, taking the parameter names and extra parameters that the student gave it."""
    correct = session.stand_ins[name]
    students_version = session.namespace().get(name)
    count = len(inspect.signature(correct).parameters)

    @cache  # binding every call would use up the student's time limit
    def in_order(positional: int, *keywords: str) -> tuple[str, ...]:
        """The keywords of a call, in the order of the student's parameters."""
        assert callable(students_version)
        # Each keyword gets its own name as a value, so binding puts the names in order.
        own_names = {keyword: keyword for keyword in keywords}
        bound = inspect.signature(students_version).bind(*range(positional), **own_names)
        return bound.args[positional:]

    def stand_in(*args: object, **keywords: object) -> object:
        if keywords and callable(students_version):
            for keyword in in_order(len(args), *keywords):
                args += (keywords[keyword],)
        return correct(*args[:count])

    return stand_in
