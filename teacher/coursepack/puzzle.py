"""`coursepack puzzle` as a function, and its parts for the debriefing."""

from pathlib import Path

from . import dutch, puzzle_maker
from .course import Course
from .puzzle_maker import (
    MAX_CIRCLES,
    PLAIN,
    CannotHide,
    Puzzle,
    hide,
    make_puzzle,
    plain_letters,
    puzzle_text,
    split_name,
    splits,
)
from .terminal.puzzle import print_puzzle

__all__ = [
    "CannotHide",
    "MAX_CIRCLES",
    "PLAIN",
    "Puzzle",
    "REASONS",
    "hide",
    "make_puzzle",
    "plain_letters",
    "puzzle_text",
    "split_name",
    "splits",
    "write_puzzle",
]

# Why a name can't be hidden, in English and in Dutch.
REASONS = {kind: (text, dutch.CANNOT_HIDE[kind]) for kind, text in puzzle_maker.REASONS.items()}


def write_puzzle(
    course: Course, name: str, output: Path | None = None, seed: int | None = None
) -> int:
    """Do as the command does: print what was written, and return the exit status."""
    print_puzzle(make_puzzle(course, name, output, seed))
    return 0
