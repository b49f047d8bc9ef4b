"""`coursepack status`: where the course stands, and what to do next. It changes nothing."""

import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from enum import IntEnum, auto

import nbformat
from nbgrader.api import Gradebook
from nbgrader.utils import temp_attrs

from .assignment import Assignment
from .course import Course, CourseError, log
from .exporting.entries import Entry
from .exporting.history import History
from .gradebook import Ledger, is_in_gradebook, save_master
from .results import Cohort, Result, Standing
from .words import counted


class Step(IntEnum):
    """What an assignment needs, the most urgent first."""

    GRADE = auto()
    FIX_SETTINGS = auto()
    SCORE = auto()
    EXPORT = auto()
    FIX_MASTER = auto()
    RELEASE = auto()
    COLLECT = auto()
    LOOK = auto()
    COLLECT_LATER = auto()
    NOTHING = auto()


@dataclass
class Status:
    """Where one assignment stands. Each result is graded, waiting or withheld."""

    assignment: str
    remark: str = ""  # if there is nothing to count: why
    step: Step = Step.NOTHING
    release: str = ""  # "current", "outdated" or "none"
    due: datetime | None = None  # in the course's time zone
    graded: list[Result] = field(default_factory=list)  # `export` lets these go out
    waiting: list[Result] = field(default_factory=list)  # for `grade`
    withheld: list[Result] = field(default_factory=list)  # for the teacher
    unexported: int = 0  # graded, and new or changed since the last export
    changed: list[str] = field(default_factory=list)  # a line for each of those that is not new
    unused: list[str] = field(default_factory=list)  # the settings that reach nobody

    @property
    def to_look_at(self) -> list[Result]:
        return [result for result in self.graded if result.concerns]


def statuses(course: Course, assignments: list[str]) -> list[Status]:
    """The status of each of these assignments."""
    loaded = [Assignment.load(course, name) for name in assignments]
    history = History(course)
    if lacking := history.lacking_rows():
        log.warning(
            "history.csv is missing %s, which the next export will put back.",
            counted(lacking, "row"),
        )
    return [_status(assignment, history) for assignment in loaded]


def _status(assignment: Assignment, history: History) -> Status:
    try:
        release = _release(assignment)
    except CourseError as error:
        return Status(assignment.name, remark=str(error), step=Step.FIX_MASTER)
    with _gradebook(assignment) as book:
        cohort = Cohort(assignment, Ledger(assignment.course, book, assignment.name))
        results = cohort.results(None)
        for caution in cohort.cautions():
            assignment.course.warn_once(caution)
        status = Status(assignment.name, release=release, unused=cohort.unused())
    if due := cohort.deadlines.due:
        status.due = due.replace(tzinfo=UTC).astimezone(assignment.settings.timezone)
    for result in results:
        if not result.held:
            status.graded.append(result)
            _compare_with_export(status, Entry.of(assignment, result), history)
        elif result.standing in (Standing.CURRENT, Standing.UNKNOWN):
            status.withheld.append(result)
        else:
            status.waiting.append(result)
    status.step = _next_step(status)
    return status


@contextmanager
def _gradebook(assignment: Assignment) -> Iterator[Gradebook]:
    """The course's gradebook or, if that lacks the assignment, one that is only in memory."""
    course = assignment.course
    if is_in_gradebook(course, assignment.name):
        with course.gradebook() as book:
            yield book
    else:
        with temp_attrs(course.directory, db_url="sqlite://"), course.gradebook() as book:
            save_master(book, assignment.name, assignment.master)
            yield book


def _release(assignment: Assignment) -> str:
    """Whether the release's folder and its zip are what `release` would write now."""
    name = assignment.name
    notebook = nbformat.v4.writes(assignment.released) + "\n"
    files = assignment.companions | {f"{name}.ipynb": notebook.encode()}
    folder = assignment.course.release(name)
    zip_path = folder.with_name(f"{name}.zip")
    if not zip_path.exists():
        return "none"
    with suppress(OSError, KeyError, zipfile.BadZipFile), zipfile.ZipFile(zip_path) as archive:
        in_zip = {path: archive.read(f"{name}/{path}") for path in files}
        in_folder = {path: (folder / path).read_bytes() for path in files}
        if files == in_zip == in_folder:
            return "current"
    return "outdated"


def _compare_with_export(status: Status, entry: Entry, history: History) -> None:
    if history.is_up_to_date(entry):
        return
    status.unexported += 1
    earlier = history.last_sent(entry)
    if earlier and earlier.score != entry.score:
        status.changed.append(f"{entry.student}: {entry.compared_with(earlier)}")


def _next_step(status: Status) -> Step:
    has_submissions = status.graded or status.waiting or status.withheld
    is_still_open = status.due and status.due > datetime.now(UTC)
    if status.waiting:
        return Step.GRADE
    if any(result.broken for result in status.withheld):
        return Step.FIX_MASTER
    if status.unused and has_submissions:
        return Step.FIX_SETTINGS
    if any(result.points is not None for result in status.withheld):
        return Step.SCORE
    if status.unexported:
        return Step.EXPORT
    if status.release != "current":
        return Step.RELEASE
    if not has_submissions:
        return Step.COLLECT if status.due and not is_still_open else Step.COLLECT_LATER
    if status.withheld:
        return Step.LOOK
    return Step.NOTHING
