"""The students' pages: which are written, and which are taken away."""

import hashlib
from pathlib import Path

from ..assignment import Assignment
from ..course import Course
from ..files import write_together
from ..gradebook.report import Standing, grader_digest
from ..results import Result, settle
from ..submissions import folder as submission_folder
from .page import render


def write_pages(course: Course, assignment: str, students: list[str] | None = None) -> list[Result]:
    """Bring the pages up to date with the teacher's latest scores and comments."""
    loaded = Assignment.load(course, assignment)
    found = settle(loaded, students)
    publish(loaded, found, is_everyone=students is None)
    return found


def has_page(result: Result) -> bool:
    """A page gives the grade, or says that the hand-in is unreadable or not yet marked."""
    return result.standing == Standing.CURRENT and not result.broken and not result.marks.too_high


def publish(assignment: Assignment, results: list[Result], is_everyone: bool = True) -> None:
    """After this, each page that is there is true."""
    course = assignment.course
    pages = {result.student: result for result in results if has_page(result)}
    students = {result.student for result in results}
    if is_everyone:
        students |= {f.name for f in (course.root / course.directory.feedback_directory).glob("*")}
    for student in students:
        path = course.feedback(student, assignment.name)
        if student in pages:
            _write(assignment, pages[student], path)
        else:
            for old in path.parent.glob("*.html"):
                old.unlink()


def _write(assignment: Assignment, result: Result, path: Path) -> None:
    submitted = assignment.submitted(result.student)
    receipts = submission_folder.receipts(submitted)
    paths = {path}
    if "submission_secret.txt" in receipts:
        # The exchange wants a page for each notebook that came through it, under its name.
        paths |= {path.with_name(f"{notebook.stem}.html") for notebook in submitted.glob("*.ipynb")}
    stamp = _stamp(assignment, result, receipts)
    if set(path.parent.glob("*.html")) == paths and path.read_bytes().endswith(stamp):
        return
    page = render(assignment, result).encode(errors="replace") + stamp
    files = {path.with_name(name): content for name, content in receipts.items()}
    write_together(files | dict.fromkeys(sorted(paths - {path}), page) | {path: page})
    for old in [*path.parent.glob("*.html"), *map(path.with_name, submission_folder.RECEIPTS)]:
        if old not in paths and old not in files:
            old.unlink(missing_ok=True)


def _stamp(assignment: Assignment, result: Result, receipts: dict[str, bytes]) -> bytes:
    """Of all that a page is made from, so that an unchanged one need not be made again."""
    graded = assignment.graded_notebook(result.shares or result.student)
    marks = result.marks
    total = hashlib.sha256(graded.read_bytes() if graded.is_file() else b"")
    shown = result.student, result.points, result.max_points, result.lateness, result.shares
    entered = [sorted(marks.scores.items()), sorted(marks.comments.items()), marks.penalty]
    entered += [sorted(marks.by_hand), sorted(marks.to_review)]
    total.update(repr((grader_digest(), shown, entered, result.reveal, receipts)).encode())
    return f"\n<!-- {total.hexdigest()[:20]} -->\n".encode()
