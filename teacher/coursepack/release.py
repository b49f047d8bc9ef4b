"""Makes the student version of an assignment, and its handouts."""

import textwrap
import zipfile
from pathlib import Path

from .check import check_master
from .check.panel import panel_slips
from .course import Course
from .course.errors import CourseError
from .course.files import write_together
from .course.ignored_settings import warn_of_ignored_settings
from .course.messages import Summary, counted, log
from .handouts import Handouts
from .master.assignment import Assignment
from .master.edition import SUFFIX, Edition
from .master.leaks import leaks
from .results.gradebook.definition import save_master
from .results.sync import sync

LISTED_PASSAGES = 20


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
        english = handout.with_stem(f"{name}{SUFFIX}")
        if english.stem not in course.assignments():
            paths = [path for path in (english, english.with_suffix(".ipynb")) if path.exists()]
            if paths:
                summary.say(f"  in English: {' and '.join(map(str, paths))}")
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
    handouts = Handouts(loaded)
    contents = handouts.contents
    if handouts.editions and f"{assignment}{SUFFIX}" in course.assignments():
        raise CourseError(
            f"{assignment}{SUFFIX} is an assignment, and also the name of the English edition "
            f"of {assignment}. Rename that assignment."
        )
    if checked:
        _refuse_unsound(loaded)

    if handouts.zip.with_suffix(".ipynb") not in contents:
        log.warning("%s has too much data for a one-file handout; hand out the zip.", assignment)

    with course.lock():
        if database:
            with course.gradebook() as book:
                save_master(book, assignment, loaded.master)
            sync(loaded, students=[])  # for the deadline
        write_together(contents)
        for old in handouts.left_over():
            old.unlink()
        for edition in handouts.editions:
            _ask_for_translations(assignment, edition)
    return handouts.zip


def _ask_for_translations(assignment: str, edition: Edition) -> None:
    if edition.is_complete:
        return
    edition.update_catalog()
    opening = f"{assignment} has no English edition for now"
    path = edition.catalog_path
    if edition.fault:
        log.warning("%s: %s can't be read (%s). Fix that file.", opening, path, edition.fault)
        return
    passages = edition.untranslated()
    count = counted(len(passages), "passage")
    log.warning("%s. Translate %s in %s, and release again:", opening, count, path)
    for passage in passages[:LISTED_PASSAGES]:
        log.warning("  %s", textwrap.shorten(passage, 90))
    if len(passages) > LISTED_PASSAGES:
        log.warning("  The catalog shows the others as empty or fuzzy.")


def other_files(zip_path: Path) -> list[str]:
    """What a handout has beside its notebook. puzzlekit's modules count as one."""
    with zipfile.ZipFile(zip_path) as archive:
        names = [name.partition("/")[2] for name in archive.namelist()]
    names.remove(f"{zip_path.stem}.ipynb")
    return [*(name for name in names if not name.startswith("puzzlekit/")), "puzzlekit/"]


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
