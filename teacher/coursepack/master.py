"""A master notebook, for the debriefings and for a teacher's own programs."""

from nbformat import NotebookNode

from .course import Course
from .masters.cells import answer_names, grade_id, is_illustration, is_test
from .masters.further import graded_part, unlabelled
from .masters.versions import (
    companions,
    read,
    solutions,
    whole,
    without_hidden_tests,
    without_solutions,
)

__all__ = [
    "answer_names",
    "companions",
    "for_grading",
    "for_students",
    "grade_id",
    "is_illustration",
    "is_test",
    "read",
    "solutions",
]


def for_grading(course: Course, assignment: str) -> NotebookNode:
    """The master with its hidden tests, but without its solutions and its `## Verder`."""
    return graded_part(without_solutions(whole(course, assignment), course, assignment))


def for_students(course: Course, assignment: str) -> NotebookNode:
    """The master as it is handed out."""
    unsolved = without_solutions(whole(course, assignment), course, assignment)
    return unlabelled(without_hidden_tests(unsolved, course, assignment))
