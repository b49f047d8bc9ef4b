"""Routes nbgrader's commands and the Formgrader's buttons through coursepack.

A course without `plug_in` keeps nbgrader's own steps, and so does an assignment that is left to
nbgrader.
"""

import functools
import glob
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from fnmatch import fnmatchcase
from typing import Any

from nbgrader.converters.base import NbGraderException
from nbgrader.exchange import ExchangeError
from nbgrader.exchange.default import Exchange
from traitlets.config import Config

from .. import patches
from ..course import Course
from ..course.errors import CourseError, explained
from ..course.messages import harmless, log
from . import formgrader, steps
from .exchange import choose_attempts
from .failed_runs import noting_failures
from .isolated import isolated
from .safe_pages import remove_students_files

# One of nbgrader's converters or exchange actions, the course, and an assignment's name.
Action = Callable[[Any, Course, str], None]
_GOES_WITHOUT = (
    "%s is left to nbgrader, so its submissions are not repaired, and course.toml does not apply."
)


def plug_in(config: Config) -> None:
    """Switch coursepack on for this course. The last line of nbgrader_config.py calls this."""
    config.Coursepack.enabled = True
    config.ExportApp.plugin_class = "coursepack.plugin.grades_csv.Export"
    config.HTMLExporter.preprocessors.append("coursepack.plugin.safe_pages.SafePage")
    _wrap_nbgrader()


@functools.cache
def _wrap_nbgrader() -> None:
    _take_over(patches.GENERATE_ASSIGNMENT, steps.generate, NbGraderException)
    _take_over(patches.AUTOGRADE, steps.autograde, NbGraderException)
    _take_over(patches.GENERATE_FEEDBACK, steps.generate_feedback, NbGraderException)
    _take_over(patches.RELEASE_FEEDBACK, steps.release_feedback, ExchangeError)
    patches.CHOOSE_ATTEMPTS.install(choose_attempts)
    patches.CREATE_ENGINE.install(patches.open_database)
    patches.STUDENTS.install(formgrader.students)
    patches.CAPTURE_LOG.install(formgrader.capture_log)
    patches.AUTOGRADED_STUDENTS.install(formgrader.autograded_students)


def _take_over(patch: patches.Patch, action: Action, refusal: type[Exception]) -> None:
    """Let `action` replace one of nbgrader's methods. `refusal` is the error that it may raise."""

    def handle(app: Any, course: Course, assignment: str) -> None:
        if assignment in course.left_to_nbgrader():
            app.log.warning(_GOES_WITHOUT, assignment)
            if isinstance(app, Exchange):
                app.init_src()  # it has the folders of the whole pattern, and so ours too
            with _shown_by(app, refusal), ExitStack() as stack:
                if patch is patches.AUTOGRADE:
                    stack.enter_context(isolated(course, assignment))
                    stack.enter_context(noting_failures(course, assignment))
                if patch is patches.GENERATE_FEEDBACK:
                    stack.callback(remove_students_files, course, assignment)
                patch.original(app)
        else:
            with _shown_by(app, refusal):
                course.require(assignment)
                action(app, course, assignment)

    def wrapper(self: Any) -> None:
        if "Coursepack" not in self.config:
            patch.original(self)
            return
        course = Course(self.coursedir, self.config)
        with _shown_by(self, refusal):
            needs_submissions = patch is not patches.GENERATE_ASSIGNMENT
            assignments = _matching(course, needs_submissions)
        refusals = []
        for assignment in assignments:
            try:
                with patches.attributes_set(self.coursedir, assignment_id=assignment):
                    handle(self, course, assignment)
            except refusal as error:  # it is in the log, and the other assignments can go on
                if isinstance(error.__context__, KeyboardInterrupt):
                    raise
                refusals.append(error)
        if refusals:
            raise refusals[0]

    patch.install(wrapper)


def _matching(course: Course, needs_submissions: bool) -> list[str]:
    """The assignments that the command names, perhaps by a pattern such as "*"."""
    pattern = course.directory.assignment_id
    names = sorted([*course.assignments(), *course.not_handled()])
    matches = [name for name in names if fnmatchcase(name, pattern)]
    if needs_submissions:  # as in nbgrader, a pattern passes over those that have none
        matches = [name for name in matches if _has_submissions(course, name)] or matches
    return matches or [pattern]


def _has_submissions(course: Course, assignment: str) -> bool:
    student = course.directory.student_id or "*"
    folders = str(course.submitted("<student>", assignment))
    return bool(glob.glob(glob.escape(folders).replace("<student>", student)))


@contextmanager
def _shown_by(app: Any, refusal: type[Exception]) -> Iterator[None]:
    """Send our warnings and refusals to nbgrader's log, which the Formgrader shows."""
    try:
        with patches.attributes_set(log, parent=app.log), explained():
            yield
    except (CourseError, KeyboardInterrupt) as error:
        message = str(error) or "Interrupted. Nothing is lost; run the same command to continue."
        app.log.error("%s", harmless(message))
        app.was_refused = True
        raise refusal(message) from None
