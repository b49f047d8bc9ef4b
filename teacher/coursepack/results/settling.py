"""Brings the gradebook in line with the results, so that the Formgrader shows nothing false."""

from nbgrader.api import Gradebook

from ..assignment import Assignment
from ..course import log
from ..gradebook import Ledger, Marks
from ..gradebook.manual import MarkedWork, marked_work
from ..gradebook.report import Report
from .cohort import Cohort
from .result import Result
from .stored import graded_cells


def settle(assignment: Assignment, students: list[str] | None = None) -> list[Result]:
    """Give the results, and make the gradebook agree with them. The caller has the lock."""
    with assignment.course.gradebook() as book:
        return settle_in(book, assignment, students)


def settle_in(book: Gradebook, assignment: Assignment, students: list[str] | None) -> list[Result]:
    """As `settle`, in a gradebook that is open."""
    ledger = Ledger(assignment.course, book, assignment.name)
    cohort = Cohort(assignment, ledger)
    for warning in cohort.warnings():
        log.warning(warning)
    results = cohort.results(students)
    cohort.deadlines.write_through()
    for student, result in cohort.own.items():
        stored = cohort.marks.get(student)
        if not stored:
            continue
        if result.points is None and not result.broken:
            _withdraw(assignment, ledger, student, stored)
        if stored.penalty != result.marks.penalty:
            ledger.charge(student, result.marks.penalty)
    ledger.db.commit()
    return results


def _withdraw(assignment: Assignment, ledger: Ledger, student: str, stored: Marks) -> None:
    """Take away the scores and the graded notebook of work that no longer counts."""
    if stored.has_scores or stored.by_hand or stored.comments:
        adopt(assignment, ledger, student)
        ledger.withdraw(student)
    assignment.graded_notebook(student).unlink(missing_ok=True)


def adopt(assignment: Assignment, ledger: Ledger, student: str) -> None:
    """Note what work the gradebook's entries are about, if release 1.0 or nbgrader made them."""
    if ledger.work(student) or not assignment.autograded(student).is_dir():
        return
    report = Report.load(assignment.autograded(student)) or Report()
    work = MarkedWork(report.hand_in)
    if cells := graded_cells(assignment.course, assignment.name, student):
        work = marked_work(cells, assignment.exercises, report.hand_in)
    ledger.remember(student, work)
    ledger.db.commit()
