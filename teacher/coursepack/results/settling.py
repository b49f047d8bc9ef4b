"""Brings the gradebook in line with the results, so that the Formgrader shows nothing false."""

from typing import NamedTuple

from nbgrader.api import Gradebook

from ..assignment import Assignment
from ..course import log
from ..gradebook import Ledger, Marks
from ..gradebook.manual import MarkedWork, marked_work
from ..gradebook.report import Report, Standing
from ..submissions.mishaps import Mishaps
from .cohort import Cohort
from .result import Result
from .stored import graded_cells, remove_notebook


class Settled(NamedTuple):
    results: list[Result]
    unused: list[str]  # the settings that reach nobody


def settle(assignment: Assignment, students: list[str] | None = None) -> list[Result]:
    """Give the results, and make the gradebook agree with them. The caller has the lock."""
    with assignment.course.gradebook() as book:
        return settle_in(book, assignment, students)


def settle_in(book: Gradebook, assignment: Assignment, students: list[str] | None) -> list[Result]:
    """As `settle`, in a gradebook that is open."""
    results, unused = _settle(book, assignment, students)
    for warning in unused:
        log.warning(warning)
    return results


def settle_for_export(assignment: Assignment) -> Settled:
    """As `settle`, but the caller reports the settings that reach nobody."""
    with assignment.course.gradebook() as book:
        return _settle(book, assignment, students=None)


def _settle(book: Gradebook, assignment: Assignment, students: list[str] | None) -> Settled:
    ledger = Ledger(assignment.course, book, assignment.name)
    cohort = Cohort(assignment, ledger)
    for caution in cohort.cautions():
        log.warning(caution)
    results = cohort.results(students)
    cohort.deadlines.write_through()
    for student, result in cohort.own.items():
        stored = cohort.marks.get(student)
        if stored and result.standing != Standing.UNKNOWN:
            _settle_student(assignment, ledger, result, stored)
    ledger.db.commit()
    return Settled(results, cohort.unused())


def _settle_student(assignment: Assignment, ledger: Ledger, result: Result, stored: Marks) -> None:
    student = result.student
    waiting = stored.to_review | stored.in_doubt
    if stored.flagged != waiting:
        ledger.flag(student, waiting)
    if stored.penalty != result.marks.penalty:
        ledger.charge(student, result.marks.penalty)
    if result.points is None and not result.broken:
        ledger.db.commit()  # so that a mishap undoes only this withdrawal
        mishaps = Mishaps()
        with mishaps.of(student):
            _withdraw(assignment, ledger, student, stored)
        if mishaps:
            ledger.roll_back()
            log.warning(
                "%s: the Formgrader may still show an earlier submission, because %s",
                student,
                mishaps[student],
            )


def _withdraw(assignment: Assignment, ledger: Ledger, student: str, stored: Marks) -> None:
    """Take away the scores and the graded notebook of work that no longer counts."""
    if stored.has_scores or stored.by_hand or stored.comments:
        adopt(assignment, ledger, student)
        ledger.withdraw(student)
    remove_notebook(assignment, student)


def adopt(assignment: Assignment, ledger: Ledger, student: str) -> None:
    """Note what work the gradebook's entries are about, if release 1.0 or nbgrader made them."""
    if ledger.work(student) or not assignment.autograded(student).is_dir():
        return
    report = Report.load(assignment.autograded(student)) or Report()
    work = MarkedWork(report.hand_in)
    with Mishaps().of(student):  # without the old notebook, the entries fit only the same files
        if cells := graded_cells(assignment.course, assignment.name, student):
            work = marked_work(cells, assignment.exercises, report.hand_in)
    ledger.remember(student, work)
    ledger.db.commit()
