"""`coursepack review`: a short talk with each student about their own code. It changes no grade."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from ..assignment import Assignment
from ..course import Course, CourseError, log
from ..execution.pool import open_pool
from ..files import Files, write_together, zipped
from ..gradebook.ledger import names_in, people_in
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
            f"Nobody has submitted {assignment}. Run `coursepack collect {assignment} PATH` first."
        )
    page_path = course.root / "export" / f"{assignment}-review.html"
    code_path = course.root / "export" / f"{assignment}-code.zip"
    copies = Copies(loaded)
    scripts = Files()
    sheets: dict[str, page.Sheet] = {}
    unread = Mishaps()
    with course.lock(), open_pool(loaded, jobs, PACKAGES) as pool:
        # As in grading, a partner's own submission does not count.
        submitter_for = {student: student for student in submitters} | _shares(loaded, submitters)
        names = _names(loaded)
        for talk in pool.run(_talks(loaded, submitter_for, unread)):
            student = talk.student
            submitter = submitter_for[student]
            with unread.of(student):
                sheets[student] = page.Sheet(talk, _title(student, names), _title(submitter, names))
                if student == submitter and talk.own_code and talk.own_code.lines:
                    script = talk.own_code.as_script().encode()
                    scripts[f"{student}.py".encode(errors="replace").decode()] = script
                    copies.add(student, talk.own_code)
            progress(len(sheets.keys() | unread.keys()), len(submitter_for))
        html = page.render(assignment, [sheets[student] for student in sorted(sheets)])
        write_together({page_path: html.encode(errors="replace"), code_path: zipped(scripts)})
    questions = {student: len(sheets[student].questions) for student in sorted(sheets)}
    return Review(page_path, code_path, questions, unread, copies.found())


def _names(assignment: Assignment) -> dict[str, str]:
    """Each student's name under Manage Students, or else on the platform."""
    records = Roster(assignment.course, assignment.name).records
    with assignment.course.gradebook() as book:
        entered = {student: name for student, name in names_in(book.db).items() if name}
    return {student: record.name for student, record in records.items()} | entered


def _title(student: str, names: dict[str, str]) -> str:
    name = names.get(student)
    return f"{name} ({student})" if name and name != student else student


def _shares(assignment: Assignment, submitters: list[str]) -> dict[str, str]:
    """For each declared partner, the student who submits for them."""
    with assignment.course.gradebook() as book:
        people = People(assignment, people_in(book.db), submitters)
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
