"""The one grading path, behind `coursepack grade`, `nbgrader autograde` and the Formgrader."""

import threading
from collections.abc import Callable

from nbformat import NotebookNode
from nbgrader.utils import is_grade

from puzzlekit.outcome import Kind, Outcome

from . import feedback
from .assignment import Assignment
from .check.proof import cautions
from .check.trials import model_trial
from .course import Course, CourseError, log
from .execution import findings, outputs
from .execution.execute import Execution
from .execution.pool import Pool, open_pool
from .execution.sandbox import Sandbox
from .files import write_together
from .gradebook import Ledger, save_master
from .gradebook.manual import marked_work
from .gradebook.report import AS_GRADED, Report, Standing, notebook_digest, standing
from .masters.cells import grade_id
from .results import Cohort, Result, adopt, settle_in
from .results.stored import remove_notebook
from .submissions import folder as submission_folder
from .submissions.further import without_further
from .submissions.mishaps import Mishaps
from .submissions.parsing import NotGraded
from .submissions.rebuild import rebuild
from .submissions.untouched import UNTOUCHED, is_untouched
from .unhonoured import warn_of_unhonoured

Progress = Callable[[int, int], None]
_NOT_JUDGED = (Kind.NOT_STARTED, Kind.MISSING, Kind.BLOCKED)


def grade(
    course: Course,
    assignment: str,
    jobs: int | None = None,
    force: bool = False,
    students: list[str] | None = None,
    progress: Progress = lambda done, total: None,
) -> list[Result]:
    """Grade what has changed, or with `force` everything, and write the feedback."""
    loaded = Assignment.load(course, assignment)
    _warn(loaded)
    everyone = course.students(assignment) if students is None else students
    if not everyone:
        raise CourseError(
            f"Nobody has submitted {assignment}. Run `coursepack collect {assignment} PATH` first."
        )
    unstored = Mishaps()
    with course.lock():
        with course.gradebook() as book:
            save_master(book, assignment, loaded.master)
            ledger = Ledger(course, book, assignment)
            todo = _to_grade(loaded, ledger, everyone, force, unstored)
            progress(0, len(todo))
            if todo:
                _grade_all(loaded, ledger, todo, jobs, progress, unstored)
            results = settle_in(book, loaded, students)
        results = [_unless_unstored(result, unstored) for result in results]
        return feedback.publish(loaded, results, is_everyone=students is None)


def _unless_unstored(result: Result, unstored: Mishaps) -> Result:
    cause = unstored.get(result.shares or result.student)
    return result.failed(cause) if cause else result


def _warn(assignment: Assignment) -> None:
    course = assignment.course
    warn_of_unhonoured(course)
    for caution in cautions(assignment):
        log.warning(caution)
    for stray in (course.root / course.directory.submitted_directory).glob("*/*.ipynb"):
        log.warning("%s is not inside an assignment's folder, so it is not graded.", stray)


def _to_grade(
    assignment: Assignment, ledger: Ledger, students: list[str], force: bool, mishaps: Mishaps
) -> list[str]:
    """The students whose grade is not current, or may be too low by a fault on our side."""
    marks = ledger.marks()
    todo = []
    for student in students:
        with mishaps.of(student):
            state, report = standing(assignment, ledger, student, marks.get(student))
            may_be_fixed_now = report.reason or report.broken or report.lacks_package
            is_shown = assignment.live_notebook(student).is_file()
            if force or state != Standing.CURRENT or may_be_fixed_now or not is_shown:
                todo.append(student)
    return todo


def _grade_all(
    assignment: Assignment,
    ledger: Ledger,
    students: list[str],
    jobs: int | None,
    progress: Progress,
    unstored: Mishaps,
) -> None:
    with open_pool(assignment, jobs) as pool:
        cohort = Cohort(assignment, ledger)
        model: dict[str, Outcome] = {}
        waiting = (_Job(assignment, student) for student in students)
        for done, job in enumerate(pool.run(waiting), start=1):
            if not model and job.has_failure():  # the fault may be ours
                model = _grade_model(assignment, pool)
            with unstored.of(job.student):
                job.store(ledger, model)
            if job.student in unstored:
                ledger.roll_back()
            # Now, while the other cores are busy: afterwards only this one would be.
            feedback.publish(assignment, cohort.refreshed(job.student), is_everyone=False)
            progress(done, len(students))


def _grade_model(assignment: Assignment, pool: Pool) -> dict[str, Outcome]:
    """The model solution's outcomes, by grade_id."""
    try:
        (model,) = pool.run([model_trial(assignment)])
    except NotGraded as error:
        raise CourseError(f"The model solution can't be graded: {error}.") from None
    return model.outcomes


class _Job:
    """One submission on its way: repaired, run and stored."""

    def __init__(self, assignment: Assignment, student: str) -> None:
        self.student = student
        self._assignment = assignment
        self._mishaps = Mishaps()  # after one, the submission is stored as not graded
        self._report = Report()
        with self._mishaps.of(student):
            self._report = Report.begin(assignment, student)
            submission = submission_folder.read(
                assignment.submitted(student),
                assignment.name,
                assignment.skeletons,
                assignment.data,
            )
            self._submission = without_further(submission, assignment.handout)
            rebuilt = rebuild(assignment.master, self._submission)
            self._execution = Execution(rebuilt, assignment.exercises)

    def run(self, sandbox: Sandbox, cancel: threading.Event) -> None:
        if not self._mishaps:
            with self._mishaps.of(self.student):
                self._execution.run(sandbox, cancel)

    def has_failure(self) -> bool:
        """Whether it could not be graded, or an answer that was attempted failed a test."""
        if self._mishaps:
            return True
        return any(map(_failed_groups, self._execution.outcomes.values()))

    def store(self, ledger: Ledger, model: dict[str, Outcome]) -> None:
        """Store the notebook, the scores and last the report. `model` has the model's outcomes."""
        folder = self._assignment.autograded(self.student)
        adopt(self._assignment, ledger, self.student)
        Report().save(folder)  # a run that is killed from here on leaves this student to do
        if not self._mishaps:
            with self._mishaps.of(self.student):
                self._fill_report(model)
                self._store_notebook()
                self._store_scores(ledger)
        if self._mishaps:
            self._report.reason = self._mishaps[self.student]
            ledger.roll_back()
            ledger.withdraw(self.student)
            remove_notebook(self._assignment, self.student)
        self._report.save(folder)

    def _store_notebook(self) -> None:
        assignment = self._assignment
        notebook = outputs.as_json(self._execution)
        self._report.notebook = notebook_digest(notebook)
        receipts = submission_folder.receipts(assignment.submitted(self.student))
        files = assignment.data | receipts
        files[f"{assignment.name}.ipynb"] = notebook
        files[AS_GRADED] = notebook
        folder = assignment.autograded(self.student)
        write_together({folder / name: content for name, content in files.items()})

    def _store_scores(self, ledger: Ledger) -> None:
        notebook = self._execution.notebook
        work = marked_work(notebook.cells, self._assignment.exercises, self._report.hand_in)
        submitted_at = submission_folder.timestamp(self._assignment.submitted(self.student))
        ledger.save(self.student, self._scores(notebook), work, submitted_at)

    def _fill_report(self, model: dict[str, Outcome]) -> None:
        execution = self._execution
        submission = self._submission
        report = self._report
        report.notes = [*submission.notes, *findings.notes(execution)]
        concerns = findings.concerns(execution, submission, self._assignment.exercises)
        report.concerns = [*submission.concerns, *concerns]
        if is_untouched(submission, self._assignment.master, self._assignment.skeletons):
            report.concerns.append(UNTOUCHED)
        report.lacks_package = findings.lacks_package(execution)
        for cell, outcome in execution.outcomes.items():
            if Kind.GRADER_FAULT in outcome.kinds:
                report.broken[cell] = findings.cause_of(outcome)
            elif model and _failed_groups(outcome) & _failed_groups(model[cell]):
                cause = findings.cause_of(model[cell])
                report.broken[cell] = f"the model solution fails too: {cause}"

    def _scores(self, notebook: NotebookNode) -> dict[str, float | None]:
        """The score of each cell. None waits for the teacher: an essay, or a broken test."""
        scores: dict[str, float | None] = {}
        for cell in filter(is_grade, notebook.cells):
            name = grade_id(cell)
            if outcome := self._execution.outcomes.get(name):
                scores[name] = min(outcome.score, cell.metadata.nbgrader.points)
            elif name in self._execution.unanswered:
                scores[name] = 0
            else:
                scores[name] = None
        return scores | dict.fromkeys(self._report.broken)


def _failed_groups(outcome: Outcome) -> set[str]:
    """The names of the groups that judged an attempt at the exercise, and failed it."""
    return {
        group.name
        for group in outcome.groups
        if group.failure and group.failure.kind not in _NOT_JUDGED
    }
