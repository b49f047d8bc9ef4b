"""Each student's grade as it stands now, and what the tests found."""

from puzzlekit.outcome import Kind

from ..assignment import Assignment
from ..course import Course
from ..gradebook import Ledger
from ..gradebook.report import Report, Standing
from .cohort import Cohort
from .result import Result
from .settling import adopt, settle, settle_for_export, settle_in
from .stored import graded_cells, outcome_of, outcomes

__all__ = [
    "Cohort",
    "Kind",
    "Report",
    "Result",
    "Standing",
    "adopt",
    "cell_points",
    "graded_cells",
    "outcome_of",
    "outcomes",
    "present",
    "results",
    "settle",
    "settle_for_export",
    "settle_in",
]


def results(course: Course, assignment: str, students: list[str] | None = None) -> list[Result]:
    """The result of each student. It changes nothing. Hand out no grade that is `held`."""
    return present(Assignment.load(course, assignment), students)


def present(assignment: Assignment, students: list[str] | None = None) -> list[Result]:
    """As `results`, for an assignment that is loaded."""
    with assignment.course.gradebook() as book:
        ledger = Ledger(assignment.course, book, assignment.name)
        return Cohort(assignment, ledger).results(students)


def cell_points(course: Course, assignment: str) -> dict[str, float]:
    """What each graded cell of the master is worth, by grade_id."""
    return Assignment.load(course, assignment).points
