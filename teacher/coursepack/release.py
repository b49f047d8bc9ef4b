"""Makes the student version of an assignment, and its two handouts."""

import zipfile
from pathlib import Path

import nbformat

from .check import check_master
from .check.panel import panel_slips
from .course import Course
from .course.errors import CourseError
from .course.files import TOUR, Files, write_together, zipped
from .course.ignored_settings import warn_of_ignored_settings
from .course.messages import Summary, log
from .master.assignment import Assignment
from .master.leaks import leaks
from .master.one_file import one_file
from .results.gradebook.definition import save_master
from .results.sync import sync
from .submission.parsing import MAX_BYTES


def release_all(course: Course, assignments: list[str], checked: bool) -> Summary:
    """Release each assignment that can be, and refuse the others afterwards."""
    summary = Summary()
    refusals = []
    for name in course.chosen(assignments):
        try:
            handout = release(course, name, checked=checked)
        except CourseError as error:
            refusals.append(str(error))
            continue
        summary.say(f"{name}: hand out {handout}")
        summary.say(f"  beside the notebook, students get: {', '.join(other_files(handout))}")
        if (single := handout.with_suffix(".ipynb")).exists():
            summary.say(f"  for Colab and VS Code: {single}")
    if refusals:
        summary.show()
        raise CourseError(" ".join(dict.fromkeys(refusals)))
    return summary


def release(course: Course, assignment: str, database: bool = True, checked: bool = True) -> Path:
    """Write the student version and its handouts, and give the path of the zip.

    The one-file handout lies beside the zip. A failure leaves the last release whole.
    """
    loaded = Assignment.load(course, assignment)
    loaded.refuse_removed_helpers()
    warn_of_ignored_settings(course)
    for slip in panel_slips(loaded):
        log.warning("%s, %s.", assignment, slip)
    if found := list(leaks(loaded.model, loaded.handout)):
        raise CourseError(f"{assignment} is not released: {'; '.join(found)}.")
    notebook = nbformat.writes(loaded.released) + "\n"
    files = loaded.companions | {f"{assignment}.ipynb": notebook.encode()}
    if checked:
        _refuse_unsound(loaded)

    folder = course.release(assignment)
    zip_path = folder.with_name(f"{assignment}.zip")
    one_file_path = zip_path.with_suffix(".ipynb")
    contents = {folder / name: content for name, content in files.items()}
    contents[zip_path] = _zip_with_tour(loaded, files)
    packed = one_file(loaded.released, loaded.companions)
    if len(packed) <= MAX_BYTES / 2:  # it comes back as a submission, with the student's figures
        contents[one_file_path] = packed
    else:
        log.warning("%s has too much data for a one-file handout; hand out the zip.", assignment)

    with course.lock():
        if database:
            with course.gradebook() as book:
                save_master(book, assignment, loaded.master)
            sync(loaded, students=[])  # for the deadline
        write_together(contents)
        for old in [one_file_path, *folder.rglob("*")]:
            if old.is_file() and old not in contents:
                old.unlink()
    return zip_path


def other_files(zip_path: Path) -> list[str]:
    """What a handout has beside its notebook. puzzlekit's modules count as one."""
    with zipfile.ZipFile(zip_path) as archive:
        names = [name.partition("/")[2] for name in archive.namelist()]
    names.remove(f"{zip_path.stem}.ipynb")
    return [*(name for name in names if not name.startswith("puzzlekit/")), "puzzlekit/"]


def _zip_with_tour(assignment: Assignment, files: Files) -> bytes:
    tour = assignment.course.root / "notebooks" / TOUR
    if tour.is_file():
        files = files | {TOUR: tour.read_bytes()}
    return zipped({f"{assignment.name}/{name}": content for name, content in files.items()})


def _refuse_unsound(assignment: Assignment) -> None:
    problems = check_master(assignment).problems
    if not problems:
        return
    message = f"{assignment.name} is not released: {problems[0].rstrip('.')}."
    if len(problems) > 1:
        message += f" `coursepack check` lists all {len(problems)} problems."
    anyway = f"coursepack release {assignment.name} --unchecked"
    advice = f"Fix that, or release it anyway with `{anyway}`."
    raise CourseError(f"{message} {advice}")
