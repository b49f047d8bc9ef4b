"""The one grading path, behind `coursepack grade`, `nbgrader autograde` and the Formgrader."""

from tqdm import tqdm

from puzzlekit.outcome import Outcome

from .. import feedback
from ..course import Course
from ..course.errors import CourseError, NotGraded, StudentErrors
from ..course.findings import Why
from ..course.ignored_settings import warn_of_ignored_settings
from ..course.messages import log
from ..master.assignment import Assignment
from ..results import Result
from ..results.gradebook import AssignmentGradebook
from ..results.gradebook.definition import save_master
from ..results.report import Standing, standing
from ..results.sync import sync
from .execution import with_model_answers
from .job import Job
from .sandbox import Sandbox, open_sandbox
from .sandbox.pool import run_all
from .script import Script


def grade(
    course: Course,
    assignment: str,
    jobs: int | None = None,
    force: bool = False,
    students: list[str] | None = None,
) -> list[Result]:
    """Grade what has changed, or with `force` everything, and write the feedback."""
    loaded = Assignment.load(course, assignment)
    loaded.refuse_removed_helpers()
    warn_of_ignored_settings(course)
    for stray in (course.root / course.directory.submitted_directory).glob("*/*.ipynb"):
        log.warning("%s is not inside an assignment's folder, so it is not graded.", stray)
    everyone = course.submitters(assignment) if students is None else students
    if not everyone:
        raise CourseError(f"No student with that name has submitted {assignment}.")
    unstored = StudentErrors()
    with course.lock():
        with course.gradebook() as book:
            save_master(book, assignment, loaded.master)
            gradebook = AssignmentGradebook(course, book, assignment)
            todo = _to_grade(loaded, gradebook, everyone, force, unstored)
            if todo:
                _grade_all(loaded, gradebook, todo, jobs, unstored)
            else:
                log.info("Nothing has changed; add --force to grade everything again.")
        results = sync(loaded, students)
        results = [_unless_unstored(result, unstored) for result in results]
        return feedback.publish(loaded, results, is_everyone=students is None)


def _unless_unstored(result: Result, unstored: StudentErrors) -> Result:
    cause = unstored.get(result.shares or result.student)
    return result.failed(*cause.findings) if cause else result


def _to_grade(
    assignment: Assignment,
    gradebook: AssignmentGradebook,
    students: list[str],
    force: bool,
    errors: StudentErrors,
) -> list[str]:
    """The students whose grade is not current, or may be too low by a fault on our side."""
    marks = gradebook.marks()
    todo = []
    for student in students:
        with errors.catch(student):
            state, report = standing(assignment, gradebook, student, marks.get(student))
            may_be_fixed_now = not report.is_graded or any(
                finding.cause in (Why.BROKEN_TEST, Why.LACKS_MODULE) for finding in report.findings
            )
            is_shown = assignment.live_notebook(student).is_file()
            if force or state != Standing.CURRENT or may_be_fixed_now or not is_shown:
                todo.append(student)
    return todo


def _grade_all(
    assignment: Assignment,
    gradebook: AssignmentGradebook,
    students: list[str],
    jobs: int | None,
    unstored: StudentErrors,
) -> None:
    with open_sandbox(assignment.course, assignment.data) as sandbox:
        model: dict[str, Outcome] = {}
        script = Script.of(assignment.master)
        waiting = (Job(assignment, script, student) for student in students)
        done = run_all(sandbox, waiting, jobs)
        for job in tqdm(done, total=len(students), leave=False, disable=None):
            if not model and job.has_failure():  # the fault may be ours
                model = _grade_model(assignment, script, sandbox)
            with unstored.catch(job.student):
                job.store(gradebook, model)
            if job.student in unstored:
                gradebook.roll_back()


def _grade_model(assignment: Assignment, script: Script, sandbox: Sandbox) -> dict[str, Outcome]:
    """The model solution's outcomes, by grade_id."""
    try:
        (model,) = run_all(sandbox, [with_model_answers(script, assignment.model)])
    except NotGraded as error:
        raise CourseError(f"The model solution can't be graded: {error}.") from None
    return model.outcomes
