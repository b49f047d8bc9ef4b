"""`coursepack review`: a short talk with each student about their own code. It changes no grade."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from ..assignment import Assignment
from ..course import Course, CourseError, log
from ..execution.pool import open_pool
from ..files import Files, write_together, zipped
from ..gradebook import Ledger
from ..students.people import People
from ..students.roster import Roster
from ..submissions import folder as submission_folder
from ..submissions.mishaps import Mishaps
from . import page
from .copies import Copies, Copy
from .own_code import OwnCode
from .talk import PACKAGES, Talk
from .visible import visible_tests


@dataclass
class Review:
    page: Path
    code: Path
    questions: dict[str, int]  # how many each student got
    unread: dict[str, str]  # why a submission has no code to show
    copies: list[Copy]


def review(
    course: Course,
    assignment: str,
    jobs: int | None = None,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Review:
    """Writes a page with a sheet for each student, and a zip of their code, in export/."""
    loaded = Assignment.load(course, assignment)
    submitters = course.students(assignment)
    if not submitters:
        raise CourseError(
            f"Nobody has handed in {assignment}. Run `coursepack collect {assignment} PATH` first."
        )
    page_path = course.root / "export" / f"{assignment}-review.html"
    code_path = course.root / "export" / f"{assignment}-code.zip"
    copies = Copies(loaded)
    scripts = Files()
    sheets: dict[str, page.Sheet] = {}
    unread = Mishaps()
    with course.lock():
        shares = _shares(loaded, submitters)
        submitter_for = shares | {student: student for student in submitters}
        roster = Roster(course, assignment).records
        with open_pool(loaded, jobs, PACKAGES) as pool:
            for talk in pool.run(_talks(loaded, submitter_for, unread)):
                student = talk.student
                name = roster[student].name if student in roster else ""
                sheets[student] = page.Sheet(student)
                with unread.of(student):
                    sheets[student] = page.sheet(talk, name)
                    if student in submitters and talk.own_code and talk.own_code.lines:
                        script = talk.own_code.as_script().encode()
                        scripts[f"{student}.py".encode(errors="replace").decode()] = script
                        copies.add(student, talk.own_code)
                progress(len(sheets), len(submitter_for))
        sheets = dict(sorted(sheets.items()))
        html = page.render(assignment, list(sheets.values()))
        write_together({page_path: html.encode(errors="replace"), code_path: zipped(scripts)})
    return Review(
        page=page_path,
        code=code_path,
        questions={student: len(sheet.questions) for student, sheet in sheets.items()},
        unread=unread,
        copies=copies.found(shares),
    )


def _shares(assignment: Assignment, submitters: list[str]) -> dict[str, str]:
    """For each declared partner, the student who submits for them."""
    with assignment.course.gradebook() as book:
        ledger = Ledger(assignment.course, book, assignment.name)
        people = People(assignment, ledger.people(), submitters)
    for warning in people.warnings:
        log.warning(warning)
    return people.shares


def _talks(
    assignment: Assignment, submitter_for: dict[str, str], unread: Mishaps
) -> Iterator[Talk]:
    """A talk for each student, read only when it is due. Notes in `unread` what can't be read."""
    tests = visible_tests(assignment)
    for student, submitter in sorted(submitter_for.items()):
        own_code = None
        with unread.of(submitter):
            own_code = _read(assignment, submitter)
        yield Talk(assignment, tests, student, own_code, unread)


def _read(assignment: Assignment, student: str) -> OwnCode:
    submission = submission_folder.read(
        assignment.submitted(student), assignment.name, assignment.skeletons, assignment.data
    )
    return OwnCode(assignment, submission)
