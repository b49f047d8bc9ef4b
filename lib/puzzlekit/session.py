"""What the checks of one running notebook share."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from sys import modules
from typing import Any, NamedTuple

from .outcome import Outcome


class Check(NamedTuple):
    """A test cell or a rules cell that has run. `recheck.now` gives its present outcome."""

    repeat: Callable[[], Outcome]  # gives the outcome of its visible part on the present code
    outcome: Outcome  # for grading: what the cell found, hidden groups included
    origin: list[str] | None = None  # for grading: which function it saw
    is_rules: bool = False


# By the name of the exercise and the title of the cell.
checks: dict[tuple[str, str], Check] = {}
# The names of the exercises with points: those checked so far, or all that a grader knows.
exercises: set[str] = set()
# Correct versions of functions and methods, by name. Only hidden tests provide them.
stand_ins: dict[str, Callable[..., object]] = {}
# By the code of a cell, how many empty lines IPython took off its top.
blank_lines: dict[str, int] = {}


def tests() -> dict[str, Check]:
    """The latest test cell of each exercise, by name."""
    return {name: check for (name, _), check in checks.items() if not check.is_rules}


def namespace() -> dict[str, Any]:
    """The student's global names."""
    return vars(modules["__main__"])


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
