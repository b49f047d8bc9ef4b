"""Routes nbgrader's commands and the Formgrader's buttons through coursepack.

nbgrader has no plug-in point for finding a hand-in, for the order in which results are stored,
or for what a failed release deletes, and its preprocessors run too late for all three. So
`plug_in` wraps the `start` of three converters. A course without it keeps nbgrader's own.
"""

import functools
from collections.abc import Callable
from fnmatch import fnmatchcase

from nbgrader.converters import Autograde, GenerateAssignment, GenerateFeedback
from nbgrader.converters.base import BaseConverter, NbGraderException
from traitlets.config import Config

from .course import Course, CourseError, log
from .feedback import write_pages
from .grading import grade
from .release import release

Action = Callable[[BaseConverter, Course, str], None]


def plug_in(config: Config) -> None:
    config.Coursepack.enabled = True
    config.ExportApp.plugin_class = "coursepack.lms.nbgrader_export.Export"
    _take_over(GenerateAssignment, _release)
    _take_over(Autograde, _autograde)
    _take_over(GenerateFeedback, _feedback)


@functools.cache
def _take_over(converter: type[BaseConverter], action: Action) -> None:
    own_start = converter.start

    def start(self: BaseConverter) -> None:
        if "Coursepack" not in self.config:
            own_start(self)
            return
        course, pattern = Course(self.coursedir, self.config), self.coursedir.assignment_id
        log.parent = self.log  # so that the Formgrader shows our warnings
        try:
            matches = [name for name in course.assignments() if fnmatchcase(name, pattern)]
            for assignment in matches or [pattern]:
                course.require(assignment)
                action(self, course, assignment)
        except CourseError as error:
            self.log.error("%s", error)
            raise NbGraderException(str(error)) from None

    converter.start = start


def _students(course: Course, assignment: str) -> list[str]:
    wanted, excluded = course.directory.student_id, course.directory.student_id_exclude.split(",")
    return [
        student
        for student in course.students(assignment)
        if (student == wanted or fnmatchcase(student, wanted)) and student not in excluded
    ]


def _release(converter: BaseConverter, course: Course, assignment: str) -> None:
    if course.release(assignment).exists() and not converter.force:
        converter.log.info("Skipping existing assignment %s; --force remakes it", assignment)
    else:
        handout = release(course, assignment, not getattr(converter, "no_database", False))
        converter.log.info("Released %s; its handout is %s", assignment, handout)


def _autograde(converter: BaseConverter, course: Course, assignment: str) -> None:
    found = grade(course, assignment, force=converter.force, students=_students(course, assignment))
    for result in found:
        if result.points is None and len(found) == 1:
            raise CourseError(f"{result.student} is not graded: {result.reason}")
        if result.points is None:
            converter.log.warning("%s is not graded: %s", result.student, result.reason)
        else:
            converter.log.info("%s: %g of %g", result.student, result.points, result.max_points)
        for remark in result.notes + result.concerns:
            converter.log.warning("%s: %s", result.student, remark)


def _feedback(converter: BaseConverter, course: Course, assignment: str) -> None:
    with course.lock():
        pages = write_pages(course, assignment, _students(course, assignment))
    converter.log.info("Wrote %d feedback pages for %s", len(pages), assignment)
