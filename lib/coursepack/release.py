"""Makes the student version of an assignment, and its handout."""

import io
import zipfile
from pathlib import Path

import nbformat

from . import master
from .course import Course, write_whole
from .gradebook import save_master

TOUR = "rondleiding.ipynb"


def release(course: Course, assignment: str, database: bool = True) -> Path:
    """Returns the handout. All is built in memory first, so a failure leaves the last release."""
    course.require(assignment)
    notebook = nbformat.writes(master.for_students(course, assignment)) + "\n"
    files = master.companions(course, assignment) | {f"{assignment}.ipynb": notebook.encode()}
    tour = course.root / "notebooks" / TOUR
    handout = _zip(assignment, files | ({TOUR: tour.read_bytes()} if tour.is_file() else {}))
    folder = course.release(assignment)
    path = folder.with_name(f"{assignment}.zip")
    with course.lock():
        if database:
            with course.gradebook() as book:
                save_master(book, assignment, master.for_grading(course, assignment))
        for name, content in files.items():
            write_whole(folder / name, content)
        for old in [old for old in folder.rglob("*") if old.is_file()]:
            if old.relative_to(folder).as_posix() not in files:
                old.unlink()
        write_whole(path, handout)
    return path


def _zip(top: str, files: dict[str, bytes]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in sorted(files.items()):
            entry = zipfile.ZipInfo(f"{top}/{name}")  # its fixed date keeps the zip reproducible
            entry.external_attr = 0o100644 << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
