"""The students' pages: which are written, and which are taken away."""

import hashlib
from pathlib import Path

from puzzlekit.render import prose
from puzzlekit.texts import KINDS

from ..assignment import Assignment
from ..course import Course
from ..files import write_together
from ..gradebook.report import Standing, grader_digest
from ..results import Result, settle
from ..submissions import folder as submission_folder
from .page import render

# The class overview words a mistake as the student's page does, with KINDS and prose.
__all__ = ["KINDS", "has_page", "prose", "publish", "write_pages"]


def write_pages(course: Course, assignment: str, students: list[str] | None = None) -> list[Result]:
    """Bring the pages up to date with the teacher's latest scores and comments."""
    loaded = Assignment.load(course, assignment)
    results = settle(loaded, students)
    publish(loaded, results, is_everyone=students is None)
    return results


def has_page(result: Result) -> bool:
    """Whether the student gets a page: with the grade, or saying why there is none yet."""
    return result.standing == Standing.CURRENT and not result.broken and not result.marks.too_high


def publish(assignment: Assignment, results: list[Result], is_everyone: bool = True) -> None:
    """Write these students' pages, and remove each page that would no longer be true."""
    course = assignment.course
    with_page = {result.student: result for result in results if has_page(result)}
    students = {result.student for result in results}
    if is_everyone:
        folders = (course.root / course.directory.feedback_directory).glob("*")
        students |= {folder.name for folder in folders}
    for student in students:
        path = course.feedback(student, assignment.name)
        if student in with_page:
            _write(assignment, with_page[student], path)
        else:
            for old in path.parent.glob("*.html"):
                old.unlink()


def _write(assignment: Assignment, result: Result, path: Path) -> None:
    submitted = assignment.submitted(result.student)
    receipts = submission_folder.receipts(submitted)
    copies = set()
    if "submission_secret.txt" in receipts:
        # The exchange wants a page for each notebook that came through it, under its name.
        copies = {path.with_name(f"{notebook.stem}.html") for notebook in submitted.glob("*.ipynb")}
    pages = [*sorted(copies - {path}), path]  # the stamp in the last one vouches for all
    old_pages = set(path.parent.glob("*.html"))
    stamp = _stamp(assignment, result, receipts)
    if old_pages == set(pages) and path.read_bytes().endswith(stamp):
        return
    page = render(assignment, result).encode(errors="replace") + stamp
    files = {path.with_name(name): content for name, content in receipts.items()}
    files |= dict.fromkeys(pages, page)
    write_together(files)
    old_receipts = {path.with_name(name) for name in submission_folder.RECEIPTS}
    for old in (old_pages | old_receipts) - files.keys():
        old.unlink(missing_ok=True)


def _stamp(assignment: Assignment, result: Result, receipts: dict[str, bytes]) -> bytes:
    """A digest of all that a page is made from, so that an unchanged one is not made again."""
    marks = result.marks
    made_from = [
        grader_digest(),
        result.student,
        result.shares,
        result.points,
        result.max_points,
        result.lateness,
        result.reveal,
        marks.penalty,
        sorted(marks.scores.items()),
        sorted(marks.comments.items()),
        sorted(marks.by_hand),
        sorted(marks.to_review),
        receipts,
    ]
    total = hashlib.sha256(repr(made_from).encode())
    graded = assignment.graded_notebook(result.shares or result.student)
    if graded.is_file():
        total.update(graded.read_bytes())
    return f"\n<!-- {total.hexdigest()[:20]} -->\n".encode()
