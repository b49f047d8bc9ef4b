"""Each student's grade as it stands now, and what the tests found."""

from puzzlekit.outcome import Kind

from ..course import Course
from ..master.assignment import Assignment
from .gradebook import AssignmentGradebook
from .one_student import Result
from .report import Standing, outcomes
from .rule import ClassResults

# What the class overview in a course folder imports.
__all__ = ["Kind", "Result", "Standing", "cell_points", "outcomes", "results"]


def results(course: Course, assignment: str) -> list[Result]:
    """The result of each student. It changes nothing. Hand out no grade that is `held`."""
    loaded = Assignment.load(course, assignment)
    with course.gradebook() as book:
        return ClassResults(loaded, AssignmentGradebook(course, book, assignment)).results(None)


def cell_points(course: Course, assignment: str) -> dict[str, float]:
    """What each graded cell of the master is worth, by grade_id."""
    return Assignment.load(course, assignment).points
