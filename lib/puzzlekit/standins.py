"""Correct versions of earlier exercises, so that one mistake costs once."""

import inspect
from collections.abc import Callable
from itertools import combinations
from typing import Any

from . import session
from .outcome import RUNAWAY
from .syntax import reachable


def used_by(name: str) -> list[str]:
    """The earlier exercises that the student's function builds on."""
    functions = reachable(session.namespace()[name])
    used = {alias for function in functions for alias in (function.name, *function.uses)}
    return [other for other in session.tested if other in used and other != name]


def choices(name: str) -> list[dict[str, Any]]:
    """The sets of stand-ins to try, likeliest first.

    The student's code may work round its own helper's mistake, and then needs that helper.
    """
    known = [other for other in used_by(name) if other in session.stand_ins]
    failed = [other for other in known if not session.tested[other][1].passed]
    unsafe = {other for other in failed if RUNAWAY & {*session.tested[other][1].kinds}}
    fewer = [part for size in range(len(failed)) for part in combinations(failed, size)]
    options = [failed, known, *fewer] if failed and known != failed else [failed, *fewer]
    return [{n: _as_the_students(n) for n in option} for option in options if unsafe <= {*option}]


def _as_the_students(name: str) -> Callable[..., object]:
    """The stand-in, taking the parameter names and extra parameters that the student gave it."""
    correct = session.stand_ins[name]
    own = session.namespace().get(name)
    count = len(inspect.signature(correct).parameters)

    def stand_in(*args: object, **keywords: object) -> object:
        if keywords and callable(own):
            args = inspect.signature(own).bind(*args, **keywords).args
        return correct(*args[:count])

    return stand_in
