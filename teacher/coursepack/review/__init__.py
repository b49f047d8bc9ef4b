"""`coursepack review`: a short talk with each student about their own code. It changes no grade."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from ..assignment import Assignment
from ..course import Course, CourseError, log
from ..execution.pool import open_pool
from ..files import Files, write_together, zipped
from ..gradebook import Ledger
from ..students.people import People
from ..students.roster import Roster
from ..submissions import folder as submission_folder
from ..submissions.parsing import NotGraded
from . import page
from .copies import Copies, Copy
from .own_code import OwnCode
from .talk import PACKAGES, Talk, visible_checks


@dataclass
class Review:
    page: Path
    code: Path
    questions: dict[str, int] = field(default_factory=dict)  # how many each student got
    unread: dict[str, str] = field(default_factory=dict)  # why a hand-in has no code to show
    copies: list[Copy] = field(default_factory=list)


def review(
    course: Course,
    assignment: str,
    jobs: int | None = None,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Review:
    loaded, folder = Assignment.load(course, assignment), course.root / "export"
    found = Review(folder / f"{assignment}-review.html", folder / f"{assignment}-code.zip")
    handed_in = course.students(assignment)
    if not handed_in:
        raise CourseError(
            f"Nobody has handed in {assignment}. Run `coursepack collect {assignment} PATH` first."
        )
    checks, copies, scripts = visible_checks(loaded), Copies(loaded), Files()

    def talks(students: list[str], shares: dict[str, str]) -> Iterator[Talk]:
        for student in students:
            work = _read(loaded, student if student in handed_in else shares[student], found)
            if work and work.lines and student in handed_in:
                copies.add(student, work)
                scripts[f"{student}.py"] = "\n".join([*work.lines, ""]).encode()
            yield Talk(loaded, checks, student, work)

    with course.lock():
        shares, names = _partners(loaded, handed_in), Roster(course, assignment).records
        students, sheets = sorted({*handed_in, *shares}), {}
        with open_pool(loaded, jobs, PACKAGES) as pool:
            for talk in pool.run(talks(students, shares)):
                record = names.get(talk.student)
                sheets[talk.student] = page.sheet(talk, record.name if record else "")
                progress(len(sheets), len(students))
        found.questions = {student: len(sheets[student].questions) for student in students}
        found.copies = copies.found(shares)
        html = page.render(assignment, [sheets[student] for student in students])
        write_together({found.page: html.encode(errors="replace"), found.code: zipped(scripts)})
    return found


def _partners(assignment: Assignment, handed_in: list[str]) -> dict[str, str]:
    with assignment.course.gradebook() as book:
        people = People(
            assignment, Ledger(assignment.course, book, assignment.name).people(), handed_in
        )
    for warning in people.warnings:
        log.warning(warning)
    return people.shares


def _read(assignment: Assignment, student: str, found: Review) -> OwnCode | None:
    """No hand-in stops the class."""
    try:
        folder = assignment.submitted(student)
        submission = submission_folder.read(
            folder, assignment.name, assignment.skeletons, assignment.data
        )
        return OwnCode(assignment, submission)
    except Exception as error:
        found.unread[student] = str(error) if isinstance(error, NotGraded) else repr(error)
        return None
