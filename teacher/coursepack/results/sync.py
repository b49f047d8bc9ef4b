"""Brings the gradebook in line with the results, so that the Formgrader shows nothing false."""

from ..course.errors import StudentErrors
from ..course.messages import Summary, log
from ..master.assignment import Assignment
from ..students.collected import Collected
from ..students.lookup import People
from .class_results import ClassResults
from .gradebook import AssignmentGradebook, Marks, is_in_gradebook
from .gradebook.manual import MarkedWork, marked_work
from .gradebook.registered import Registered
from .report import Report, Standing, graded_cells, remove_notebook
from .result import Result

UNUSED = "These settings have no effect, so a grade may be wrong"


def sync(
    assignment: Assignment, students: list[str] | None = None, summary: Summary | None = None
) -> list[Result]:
    """Give the results, and make the gradebook agree with them. The caller has the lock.

    A setting that reaches nobody fails the `summary`, or else is a warning.
    """
    course = assignment.course
    with course.gradebook() as book:
        gradebook = AssignmentGradebook(course, book, assignment.name)
        everyone = ClassResults(assignment, gradebook)
        results = everyone.results(students)
        cautions = everyone.cautions()
        everyone.deadlines.write_through()
        everyone.seen.note_decisions()
        # A cell that waits for the teacher says so in the Formgrader.
        in_doubt = {one.student: _cells_in_doubt(one) for one in results if not one.shares}
        for student, result in everyone.own.items():
            if result.standing == Standing.UNKNOWN:
                continue
            everyone.registered.write_name(student, result.person)
            if stored := everyone.marks.get(student):
                _sync_student(assignment, gradebook, result, stored, in_doubt.get(student, set()))
        gradebook.db.commit()
    if summary:
        summary.fail(UNUSED, *everyone.unused())
    else:
        cautions += everyone.unused()
    for caution in cautions:
        log.warning(caution)
    return results


def note_decisions(assignment: Assignment) -> None:
    """Before new work comes in, note what the decisions are about. The caller has the lock."""
    course = assignment.course
    if assignment.settings.decided and is_in_gradebook(course, assignment.name):
        with course.gradebook() as book:
            gradebook = AssignmentGradebook(course, book, assignment.name)
            ClassResults(assignment, gradebook).seen.note_decisions()
            book.db.commit()


def write_names(assignment: Assignment) -> None:
    """Give those who submitted their names in the gradebook, also if nbgrader grades them."""
    with assignment.course.gradebook() as book:
        registered = Registered(book.db)
        people = People(Collected(assignment), registered.entered)
        for student in people.submitters:
            registered.write_name(student, people.person(student))
        book.db.commit()


def _cells_in_doubt(result: Result) -> set[str]:
    return {cell for doubt in result.doubts for cell in doubt.cells}


def _sync_student(
    assignment: Assignment,
    gradebook: AssignmentGradebook,
    result: Result,
    stored: Marks,
    in_doubt: set[str],
) -> None:
    student = result.student
    waiting = stored.to_review | stored.in_doubt | (in_doubt - stored.by_hand)
    if stored.flagged != waiting:
        gradebook.flag(student, waiting)
    if stored.penalty != result.marks.penalty:
        gradebook.charge(student, result.marks.penalty)
    if result.lateness.time and result.lateness.time != stored.time:
        gradebook.stamp(student, result.lateness.time)
    if result.points is None and not result.broken:
        gradebook.db.commit()  # so that an error undoes only this withdrawal
        errors = StudentErrors()
        with errors.catch(student):
            _withdraw(assignment, gradebook, student, stored)
        if errors:
            gradebook.roll_back()
            log.warning(
                "%s: the Formgrader may still show an earlier submission, because %s",
                student,
                errors[student],
            )


def _withdraw(
    assignment: Assignment, gradebook: AssignmentGradebook, student: str, stored: Marks
) -> None:
    """Take away the scores and the graded notebook of work that no longer counts."""
    if stored.has_scores or stored.by_hand or stored.comments:
        adopt(assignment, gradebook, student)
        gradebook.withdraw(student)
    remove_notebook(assignment, student)


def adopt(assignment: Assignment, gradebook: AssignmentGradebook, student: str) -> None:
    """Note what work the gradebook's entries are about, if release 1.0 or nbgrader made them."""
    if gradebook.work(student) or not assignment.autograded(student).is_dir():
        return
    report = Report.load(assignment.autograded(student)) or Report()
    work = MarkedWork(report.hand_in)
    # Without the old notebook, the entries fit only the same files.
    with StudentErrors().catch(student):
        if cells := graded_cells(assignment.course, assignment.name, student):
            work = marked_work(cells, assignment.exercises, report.hand_in)
    gradebook.remember(student, work)
    gradebook.db.commit()
