"""Makes the student version of an assignment, and its two handouts."""

from pathlib import Path

import nbformat

from .assignment import Assignment
from .check.proof import cautions, prove
from .course import Course, CourseError, log
from .files import TOUR, write_together, zipped
from .gradebook import save_master
from .masters.one_file import one_file
from .results import settle_in
from .submissions.parsing import MAX_BYTES
from .unhonoured import warn_of_unhonoured


def release(course: Course, assignment: str, database: bool = True, checked: bool = True) -> Path:
    """Returns the zip; the one file lies beside it. A failure leaves the last release whole."""
    loaded = Assignment.load(course, assignment)
    warn_of_unhonoured(course)
    for warning in cautions(loaded):
        log.warning(warning)
    notebook = nbformat.writes(loaded.handout) + "\n"
    files = loaded.companions | {f"{assignment}.ipynb": notebook.encode()}
    if checked:
        _refuse_unsound(loaded)
    tour = course.root / "notebooks" / TOUR
    in_zip = files | {TOUR: tour.read_bytes()} if tour.is_file() else files
    folder = course.release(assignment)
    handout = folder.with_name(f"{assignment}.zip")
    contents = {folder / name: content for name, content in files.items()}
    contents[handout] = zipped({f"{assignment}/{name}": item for name, item in in_zip.items()})
    alone, packed = handout.with_suffix(".ipynb"), one_file(loaded.handout, loaded.companions)
    if len(packed) <= MAX_BYTES / 2:  # it comes back as a hand-in, with the student's figures
        contents[alone] = packed
    else:
        log.warning("%s has too much data for a one-file handout; hand out the zip.", assignment)
    with course.lock():
        if database:
            with course.gradebook() as book:
                save_master(book, assignment, loaded.master)
                settle_in(book, loaded, students=[])  # for the deadline
        write_together(contents)
        for old in [alone, *folder.rglob("*")]:
            if old.is_file() and old not in contents:
                old.unlink()
    return handout


def _refuse_unsound(assignment: Assignment) -> None:
    problems = prove(assignment, look_for_weakness=False).problems
    if problems:
        more = f" `coursepack check` lists all {len(problems)} problems." if problems[1:] else ""
        raise CourseError(
            f"{assignment.name} is not released: {problems[0].rstrip('.')}.{more} "
            "Mend the master; `coursepack release --unchecked` goes ahead anyway."
        )
