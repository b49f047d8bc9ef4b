"""`coursepack collect` as a function."""

from pathlib import Path

from ..collecting.collect import collect_hand_ins
from ..course import Course
from ..terminal.lms import print_collected

__all__ = ["collect", "collect_hand_ins"]


def collect(course: Course, assignment: str, path: Path) -> int:
    """Collect as the command does: print the report, and return the exit status."""
    return print_collected(collect_hand_ins(course, assignment, path))
