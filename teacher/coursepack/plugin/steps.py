"""What nbgrader's commands and the Formgrader's buttons do for an assignment of ours."""

import glob
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from nbgrader.exchange.default import Exchange
from nbgrader.utils import notebook_hash

from .. import patches
from ..course import Course
from ..course.errors import CourseError
from ..course.findings import in_words
from ..course.messages import counted, log
from ..feedback import has_page, publish
from ..grading import grade
from ..grading.summary import broken_tests
from ..master.assignment import Assignment
from ..release import other_files, release
from ..results import Result
from ..results.sync import sync
from ..results.ways_out import doubt_lines
from ..submission.folder import EXCHANGE_FILES, exchange_files


def _students(course: Course, assignment: str) -> list[str] | None:
    """The students that nbgrader's --student asks for. None is everyone."""
    wanted = course.directory.student_id
    if wanted in ("*", ""):
        return None
    everyone = course.students(assignment)
    return [student for student in everyone if student == wanted or fnmatchcase(student, wanted)]


def generate(app: Any, course: Course, assignment: str) -> None:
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


def autograde(app: Any, course: Course, assignment: str) -> None:
    graded = grade(course, assignment, force=app.force, students=_students(course, assignment))
    for line in broken_tests(graded):
        log.warning("Broken test %s", line)
    submitters = {result.shares or result.student for result in graded}
    doubts = doubt_lines(assignment, graded)
    if len(submitters) == 1 and graded[0].points is None:
        raise CourseError(f"Not graded: {' '.join(doubts)}")
    for result in graded:
        if not result.doubts:
            log.info("%s: %g of %g", result.title, result.points, result.max_points)
        for remark in filter(None, [result.page_fault, in_words(result.remarks)]):
            log.warning("%s: %s", result.title, remark)
    for line in doubts:
        log.warning("Withheld: %s", line)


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
    for line in doubt_lines(assignment, graded):
        log.warning("Withheld: %s", line)
    for result in graded:
        if result.page_fault:
            log.warning("%s gets no feedback: %s", result.title, result.page_fault)
    return graded


def _refuse_if_incomplete(graded: list[Result]) -> None:
    lacking = [result for result in graded if not has_page(result)]
    if lacking:
        raise CourseError(f"No feedback for {counted(len(lacking), 'student')}, named above.")


def generate_feedback(app: Any, course: Course, assignment: str) -> None:
    graded = _publish(course, assignment)
    with_page = [result for result in graded if has_page(result)]
    log.info("Up to date for %s: %s", assignment, counted(len(with_page), "feedback page"))
    _refuse_if_incomplete(graded)


def release_feedback(app: Any, course: Course, assignment: str) -> None:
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
            with patches.attributes_set(app, src_path=glob.escape(str(pages))):
                patches.RELEASE_FEEDBACK.original(app)
    _refuse_if_incomplete(graded)


def _take_back_feedback(app: Any, submitted: Path) -> None:
    """Remove from the exchange what was released for this submission before."""
    secret = exchange_files(submitted)["submission_secret.txt"].decode()
    for notebook in submitted.glob("*.ipynb"):
        name = notebook_hash(secret=secret, notebook_id=notebook.stem)
        Path(app.dest_path, f"{name}.html").unlink(missing_ok=True)
