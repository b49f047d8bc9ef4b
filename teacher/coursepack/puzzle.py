"""`coursepack puzzle` as a function, and its parts for the debriefing."""

from pathlib import Path

from .course import Course
from .puzzle_maker import (
    MAX_CIRCLES,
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
    "Puzzle",
    "hide",
    "make_puzzle",
    "plain_letters",
    "puzzle_text",
    "split_name",
    "splits",
    "write_puzzle",
]


def write_puzzle(
    course: Course, name: str, output: Path | None = None, seed: int | None = None
) -> int:
    """Do as the command does: print what was written, and return the exit status."""
    print_puzzle(make_puzzle(course, name, output, seed))
    return 0
