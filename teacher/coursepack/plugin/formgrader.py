"""Keeps what the Formgrader shows true: its scores, its names, and our refusals."""

from contextlib import suppress
from typing import Any

from .. import patches
from ..course import Course
from ..course.errors import CourseError
from ..course.settings import CLASS_LIST, Settings
from ..master.assignment import Assignment
from ..results import Result
from ..results.class_results import class_results
from ..results.report import Standing
from ..results.sync import write_names


def capture_log(app: Any, *arguments: Any) -> Any:
    """Let the Formgrader's dialog show a refusal as its line in the log."""
    shown = patches.CAPTURE_LOG.original(app, *arguments)
    if getattr(app, "was_refused", False):
        del shown["error"]
    return shown


def autograded_students(formgrader: Any, assignment: str) -> set[str]:
    """Let Manage Submissions say "needs autograding" in place of a score that is not current."""
    course = Course(formgrader.coursedir, formgrader.config)
    is_ours = "Coursepack" in formgrader.config and assignment in course.assignments()
    _name_students(formgrader, [assignment])
    if not is_ours:
        return set(patches.AUTOGRADED_STUDENTS.original(formgrader, assignment))
    try:
        # The Formgrader's scores don't depend on course.toml, so a slip there must not hide them.
        everyone = class_results(Assignment(course, assignment, Settings()))
        if not everyone:
            return set()
        current = everyone.results(None)
    except CourseError as error:
        formgrader.log.warning("%s", error)  # Autograde shows it too
        return set()
    with formgrader.gradebook as book:
        stored = {one.student_id for one in book.find_assignment(assignment).submissions}
    return stored & {result.student for result in current if _has_score(result)}


def students(formgrader: Any) -> Any:
    """Let Manage Students have the names of the present class list."""
    course = Course(formgrader.coursedir, formgrader.config)
    _name_students(formgrader, [*course.assignments(), *course.left_to_nbgrader()])
    return patches.STUDENTS.original(formgrader)


def _name_students(formgrader: Any, assignments: list[str]) -> None:
    course = Course(formgrader.coursedir, formgrader.config)
    if "Coursepack" in formgrader.config and (course.root / CLASS_LIST).exists():
        for name in assignments:
            with suppress(CourseError):  # each command says what is wrong with the list
                write_names(Assignment(course, name, Settings()))


def _has_score(result: Result) -> bool:
    is_graded = bool(result.hand_in) and result.points is not None
    return is_graded and result.standing == Standing.CURRENT
