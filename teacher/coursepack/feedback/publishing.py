"""The students' pages: which are written, and which are taken away."""

from dataclasses import replace
from pathlib import Path

from ..course.errors import StudentErrors
from ..course.files import write_together
from ..course.findings import WayOut
from ..master.assignment import Assignment
from ..results import Result
from ..submission.folder import EXCHANGE_FILES, exchange_files
from .page import render

_NOT_WRITTEN = "the feedback page was not written"


def has_page(result: Result) -> bool:
    """A doubt withholds the page too. One whose file can't be graded is only told so."""
    is_told = all(doubt.cause.way_out is WayOut.OTHER_FILE for doubt in result.doubts)
    return is_told and not result.page_fault


def publish(
    assignment: Assignment, results: list[Result], is_everyone: bool = True
) -> list[Result]:
    """Write these students' pages, and remove each page that would no longer be true.

    It gives the results again, with a `page_fault` where a page could not be written.
    """
    course = assignment.course
    errors = StudentErrors()
    for result in filter(has_page, results):
        with errors.catch(result.student):
            _write(assignment, result, course.feedback(result.student, assignment.name))
    faults = {student: f"{_NOT_WRITTEN}, because {cause}" for student, cause in errors.items()}
    results = [replace(result, page_fault=faults.get(result.student, "")) for result in results]

    students = {result.student for result in results}
    if is_everyone:
        folders = (course.root / course.directory.feedback_directory).glob("*")
        students |= {folder.name for folder in folders}
    _remove_pages(assignment, students - {result.student for result in filter(has_page, results)})
    return results


def _remove_pages(assignment: Assignment, students: set[str]) -> None:
    course = assignment.course
    errors = StudentErrors()
    for student in students:
        with errors.catch(student):
            for old in course.feedback(student, assignment.name).parent.glob("*.html"):
                old.unlink()
    for student, cause in errors.items():
        course.warn_once(
            f"{student}: an outdated feedback page may still be there, because {cause}"
        )


def _write(assignment: Assignment, result: Result, path: Path) -> None:
    submitted = assignment.submitted(result.student)
    files = exchange_files(submitted)
    page = render(assignment, result).encode(errors="replace")
    if "submission_secret.txt" in files:
        # The exchange wants a page for each notebook that came through it, under its name.
        files |= {f"{notebook.stem}.html": page for notebook in submitted.glob("*.ipynb")}
    files[path.name] = page
    write_together({path.with_name(name): content for name, content in files.items()})
    for old in path.parent.iterdir():
        if old.name not in files and (old.suffix == ".html" or old.name in EXCHANGE_FILES):
            old.unlink()
