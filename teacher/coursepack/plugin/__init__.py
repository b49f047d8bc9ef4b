"""Routes nbgrader's commands and the Formgrader's buttons through coursepack.

nbgrader has no plug-in point for finding a submission, for the order in which results are stored,
or for what a failed release deletes, and its preprocessors run too late for all three. So
`plug_in` wraps a few of its methods. A course without it keeps nbgrader's own, and so does an
assignment that is left to nbgrader.
"""

import functools
import glob
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

import nbgrader.api
from nbgrader.apps import api
from nbgrader.converters import Autograde, GenerateAssignment, GenerateFeedback
from nbgrader.converters.base import NbGraderException
from nbgrader.exchange import ExchangeError
from nbgrader.exchange.default import Exchange, ExchangeCollect, ExchangeReleaseFeedback
from nbgrader.utils import notebook_hash, temp_attrs
from traitlets.config import Config

from ..course import Course, open_database
from ..course.errors import CourseError, explained
from ..course.messages import counted, harmless, log
from ..feedback import has_page, publish
from ..grading import grade
from ..grading.summary import broken_tests
from ..master.assignment import Assignment
from ..release import other_files, release
from ..results import Result, results
from ..results.report import Standing
from ..results.sync import sync
from ..submission.folder import EXCHANGE_FILES, exchange_files
from .exchange import choose_attempts
from .isolated import isolated

# One of nbgrader's converters or exchange actions, the course, and an assignment's name.
Action = Callable[[Any, Course, str], None]
_own_copy_feedback = ExchangeReleaseFeedback.copy_files
_GOES_WITHOUT = (
    "%s is left to nbgrader, so its submissions are not repaired, course.toml does not apply to "
    "it, and its feedback shows the hidden tests."
)


def plug_in(config: Config) -> None:
    """Switch coursepack on for this course. The last line of nbgrader_config.py calls this."""
    config.Coursepack.enabled = True
    config.ExportApp.plugin_class = "coursepack.plugin.grades_csv.Export"
    _wrap_nbgrader()


@functools.cache
def _wrap_nbgrader() -> None:
    _take_over(GenerateAssignment, "start", _generate, NbGraderException)
    _take_over(Autograde, "start", _autograde, NbGraderException)
    _take_over(GenerateFeedback, "start", _generate_feedback, NbGraderException)
    _take_over(ExchangeReleaseFeedback, "copy_files", _release_feedback, ExchangeError)
    ExchangeCollect.init_src = choose_attempts
    nbgrader.api.create_engine = open_database
    _hide_tracebacks()
    _hide_stale_scores()


def _hide_tracebacks() -> None:
    """Let the Formgrader's dialog show a refusal as its line in the log, not as a traceback."""
    nbgraders_own = api.capture_log

    def capture_log(app: Any, *arguments: Any) -> Any:
        shown = nbgraders_own(app, *arguments)
        if getattr(app, "was_refused", False):
            del shown["error"]
        return shown

    api.capture_log = capture_log


def _hide_stale_scores() -> None:
    """Let Manage Submissions say "needs autograding" in place of a score that is not current."""
    nbgraders_own = api.NbGraderAPI.get_autograded_students

    def get_autograded_students(self: Any, assignment: str) -> set[str]:
        course = Course(self.coursedir, self.config)
        if "Coursepack" not in self.config or assignment not in course.assignments():
            return set(nbgraders_own(self, assignment))
        try:
            current = results(course, assignment)
        except CourseError:  # Autograde says what is wrong
            return set()
        with self.gradebook as book:
            stored = {one.student_id for one in book.find_assignment(assignment).submissions}
        return stored & {result.student for result in current if _has_score(result)}

    api.NbGraderAPI.get_autograded_students = get_autograded_students


def _has_score(result: Result) -> bool:
    is_graded = bool(result.hand_in) and result.points is not None
    return is_graded and result.standing == Standing.CURRENT


def _take_over(owner: type, method: str, action: Action, refusal: type[Exception]) -> None:
    """Let `action` replace one of nbgrader's methods. `refusal` is the error that it may raise."""
    nbgraders_own = getattr(owner, method)

    def handle(app: Any, course: Course, assignment: str) -> None:
        if assignment in course.left_to_nbgrader():
            app.log.warning(_GOES_WITHOUT, assignment)
            if isinstance(app, Exchange):
                app.init_src()  # it has the folders of the whole pattern, and so ours too
            with _shown_by(app, refusal), ExitStack() as stack:
                if owner is Autograde:
                    stack.enter_context(isolated(course, assignment))
                nbgraders_own(app)
        else:
            with _shown_by(app, refusal):
                course.require(assignment)
                action(app, course, assignment)

    def wrapper(self: Any) -> None:
        if "Coursepack" not in self.config:
            nbgraders_own(self)
            return
        course = Course(self.coursedir, self.config)
        with _shown_by(self, refusal):
            assignments = _matching(course, needs_submissions=owner is not GenerateAssignment)
        refusals = []
        for assignment in assignments:
            try:
                with temp_attrs(self.coursedir, assignment_id=assignment):
                    handle(self, course, assignment)
            except refusal as error:  # it is in the log, and the other assignments can go on
                if isinstance(error.__context__, KeyboardInterrupt):
                    raise
                refusals.append(error)
        if refusals:
            raise refusals[0]

    setattr(owner, method, wrapper)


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
        with temp_attrs(log, parent=app.log), explained():
            yield
    except (CourseError, KeyboardInterrupt) as error:
        message = str(error) or "Interrupted. Nothing is lost; run the same command to continue."
        app.log.error("%s", harmless(message))
        app.was_refused = True
        raise refusal(message) from None


def _students(course: Course, assignment: str) -> list[str] | None:
    """The students that nbgrader's --student asks for. None is everyone."""
    wanted = course.directory.student_id
    if wanted in ("*", ""):
        return None
    everyone = course.students(assignment)
    return [student for student in everyone if student == wanted or fnmatchcase(student, wanted)]


def _generate(app: Any, course: Course, assignment: str) -> None:
    if course.release(assignment).exists() and not app.force:
        log.info("Skipping existing assignment %s; --force remakes it", assignment)
        return
    handout = release(course, assignment, database=not app.no_database)
    files = ", ".join(other_files(handout))
    log.info("Generated %s. Its handout is %s, which also has %s", assignment, handout, files)
    exchange = Path(Exchange(coursedir=course.directory, config=course.config).root)
    if (exchange / course.directory.course_id / "outbound" / assignment).is_dir():
        log.warning(
            "Students still fetch the version that you released earlier. To replace it, press "
            "Unrelease and then Release, or run `nbgrader release_assignment %s --force`.",
            assignment,
        )


def _autograde(app: Any, course: Course, assignment: str) -> None:
    graded = grade(course, assignment, force=app.force, students=_students(course, assignment))
    for line in broken_tests(graded):
        log.warning("Broken test %s", line)
    submitters = {result.shares or result.student for result in graded}
    for result in graded:
        if result.points is None and len(submitters) == 1:
            raise CourseError(f"{result.title} is not graded: {result.held}")
        if not result.held:
            log.info("%s: %g of %g", result.title, result.points, result.max_points)
        for remark in result.remarks:
            log.warning("%s: %s", result.title, remark)


def _publish(course: Course, assignment: str) -> list[Result]:
    """Write the pages, and name each student whose grade is withheld."""
    loaded = Assignment.load(course, assignment)
    students = _students(course, assignment)
    with course.lock():
        graded = publish(loaded, sync(loaded, students), is_everyone=students is None)
    if not graded:
        raise CourseError(
            f"{assignment} has no submission to give feedback on. Collect the submissions first."
        )
    for result in graded:
        if why := result.page_fault or result.held:
            page = "gets feedback without a grade" if has_page(result) else "gets no feedback"
            log.warning("%s %s: %s", result.title, page, why)
    return graded


def _refuse_if_incomplete(graded: list[Result]) -> None:
    lacking = [result for result in graded if not has_page(result)]
    if lacking:
        raise CourseError(f"No feedback for {counted(len(lacking), 'student')}, named above.")


def _generate_feedback(app: Any, course: Course, assignment: str) -> None:
    graded = _publish(course, assignment)
    with_page = [result for result in graded if has_page(result)]
    log.info("Up to date for %s: %s", assignment, counted(len(with_page), "feedback page"))
    _refuse_if_incomplete(graded)


def _release_feedback(app: Any, course: Course, assignment: str) -> None:
    """Release only pages that are true now, and only to those who came through the exchange."""
    graded = _publish(course, assignment)
    elsewhere = []
    for result in graded:
        folder = course.submitted(result.student, assignment)
        if len(exchange_files(folder)) < len(EXCHANGE_FILES):
            elsewhere.append(result.student)
        elif not has_page(result):
            _take_back_feedback(app, folder)
    if elsewhere:
        log.warning(
            "These students did not submit through the exchange, so their feedback is not "
            "released there: %s. `coursepack export %s` puts it in a zip.",
            ", ".join(elsewhere),
            assignment,
        )
    for result in graded:
        if has_page(result) and result.student not in elsewhere:
            pages = course.feedback(result.student, assignment).parent
            with temp_attrs(app, src_path=glob.escape(str(pages))):
                _own_copy_feedback(app)
    _refuse_if_incomplete(graded)


def _take_back_feedback(app: Any, submitted: Path) -> None:
    """Remove from the exchange what was released for this submission before."""
    secret = exchange_files(submitted)["submission_secret.txt"].decode()
    for notebook in submitted.glob("*.ipynb"):
        name = notebook_hash(secret=secret, notebook_id=notebook.stem)
        Path(app.dest_path, f"{name}.html").unlink(missing_ok=True)
