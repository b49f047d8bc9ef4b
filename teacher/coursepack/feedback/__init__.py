"""The students' pages: which are written, and which are taken away."""

import hashlib
from dataclasses import replace
from pathlib import Path

from puzzlekit.render import prose
from puzzlekit.texts import KINDS

from ..assignment import Assignment
from ..course import Course
from ..files import write_together
from ..gradebook.report import AS_GRADED, Standing, grader_digest
from ..results import Result, settle
from ..submissions import folder as submission_folder
from ..submissions.mishaps import Mishaps
from .page import render

# The class overview words a mistake as the student's page does, with KINDS and prose.
__all__ = ["KINDS", "has_page", "prose", "publish", "write_pages"]


def write_pages(course: Course, assignment: str, students: list[str] | None = None) -> list[Result]:
    """Bring the pages up to date with the teacher's latest scores and comments."""
    loaded = Assignment.load(course, assignment)
    results = settle(loaded, students)
    return publish(loaded, results, is_everyone=students is None)


def has_page(result: Result) -> bool:
    """Whether the student gets a page: with the grade, or saying why there is none yet."""
    is_unsure = result.broken or result.marks.in_doubt
    return result.standing == Standing.CURRENT and not is_unsure and not result.page_fault


def publish(
    assignment: Assignment, results: list[Result], is_everyone: bool = True
) -> list[Result]:
    """Write these students' pages, and remove each page that would no longer be true.

    It gives the results again, with a `page_fault` where a page could not be written.
    """
    course = assignment.course
    mishaps = Mishaps()
    for result in filter(has_page, results):
        with mishaps.of(result.student):
            _write(assignment, result, course.feedback(result.student, assignment.name))
    results = [_with_fault(result, mishaps.get(result.student)) for result in results]

    students = {result.student for result in results}
    if is_everyone:
        folders = (course.root / course.directory.feedback_directory).glob("*")
        students |= {folder.name for folder in folders}
    _remove_pages(assignment, students - {result.student for result in filter(has_page, results)})
    return results


def _with_fault(result: Result, cause: str | None) -> Result:
    if not cause:
        return result
    return replace(result, page_fault=f"the feedback page was not written, because {cause}")


def _remove_pages(assignment: Assignment, students: set[str]) -> None:
    course = assignment.course
    mishaps = Mishaps()
    for student in students:
        with mishaps.of(student):
            for old in course.feedback(student, assignment.name).parent.glob("*.html"):
                old.unlink()
    for student, cause in mishaps.items():
        course.warn_once(
            f"{student}: an outdated feedback page may still be there, because {cause}"
        )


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
        result.name,
        result.shares,
        result.submitter_name,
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
    graded = assignment.autograded(result.shares or result.student) / AS_GRADED
    if graded.is_file():
        total.update(graded.read_bytes())
    return f"\n<!-- {total.hexdigest()[:20]} -->\n".encode()
