"""Keeps the Formgrader from showing a traceback for a refusal, or a score that is outdated."""

from typing import Any

from .. import patches
from ..course import Course
from ..course.errors import CourseError
from ..results import Result, results
from ..results.report import Standing


def capture_log(app: Any, *arguments: Any) -> Any:
    """Let the Formgrader's dialog show a refusal as its line in the log."""
    shown = patches.CAPTURE_LOG.original(app, *arguments)
    if getattr(app, "was_refused", False):
        del shown["error"]
    return shown


def autograded_students(formgrader: Any, assignment: str) -> set[str]:
    """Let Manage Submissions say "needs autograding" in place of a score that is not current."""
    course = Course(formgrader.coursedir, formgrader.config)
    if "Coursepack" not in formgrader.config or assignment not in course.assignments():
        return set(patches.AUTOGRADED_STUDENTS.original(formgrader, assignment))
    try:
        current = results(course, assignment)
    except CourseError:  # Autograde says what is wrong
        return set()
    with formgrader.gradebook as book:
        stored = {one.student_id for one in book.find_assignment(assignment).submissions}
    return stored & {result.student for result in current if _has_score(result)}


def _has_score(result: Result) -> bool:
    is_graded = bool(result.hand_in) and result.points is not None
    return is_graded and result.standing == Standing.CURRENT
