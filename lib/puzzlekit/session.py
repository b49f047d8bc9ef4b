"""What the checks of one running notebook share."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from .outcome import Kind, Outcome


class Tested(NamedTuple):
    subject: object  # the function or class that the test saw
    outcome: Outcome


# The latest outcome of each test cell, by title.
outcomes: dict[str, Outcome] = {}
# The latest test of each exercise, by name.
tested: dict[str, Tested] = {}
# Per test cell that ran to its end, by title: repeats its visible part on the present code.
checks: dict[str, Callable[[], Outcome]] = {}
# Per name whose cell no longer defines it: the object that was left behind, and the reason.
outdated: dict[str, tuple[object, str]] = {}
# Correct versions of the exercises so far. Only hidden tests provide them.
stand_ins: dict[str, Callable[..., object]] = {}
# Set by a grader that restarts after runaway code: the cell's outcome, or what ended the process.
# The cell then runs for its definitions and its stand-in, and leaves the student's code alone.
verdict: Outcome | Kind | None = None


def namespace() -> dict[str, Any]:
    """The student's global names."""
    return vars(sys.modules["__main__"])


@contextmanager
def replaced(replacements: dict[str, Any]) -> Iterator[None]:
    """Give global names, and the student's aliases for them, another value for a while."""
    names = namespace()
    changes = dict(replacements)
    for name, value in replacements.items():
        original = names.get(name)
        if callable(original):
            changes.update({alias: value for alias, item in names.items() if item is original})
    before = {name: names[name] for name in changes if name in names}
    names.update(changes)
    try:
        yield
    finally:
        for name in changes:
            names.pop(name, None)
        names.update(before)
